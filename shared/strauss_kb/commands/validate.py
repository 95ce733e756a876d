"""`validate`: everything that is wrong with a base's files."""

from collections.abc import Iterator

from strauss_kb.commands.command import BaseParams, command
from strauss_kb.commands.request import Request
from strauss_kb.errors import KbError
from strauss_kb.graph.validation import Problem, problems
from strauss_kb.store.files import printable
from strauss_kb.store.owned import owned_file_faults
from strauss_kb.store.publish import STAGING_NAME
from strauss_kb.store.snapshot import Snapshot


class Validate(BaseParams, kw_only=True):
    pass


def has_errors(found: list[Problem]) -> bool:
    return any(problem.severity == "error" for problem in found)


@command(exit_code=lambda params, result: has_errors(result))
def validate(request: Request, params: Validate) -> list[Problem]:
    """Find unreadable files, broken pointers and half-done writes.

    Exits 1 on an error; warnings alone pass.
    """
    return problems_of(existing_snapshot(request, params.bundle_path))


def existing_snapshot(request: Request, bundle: str | None) -> Snapshot:
    snapshot = request.warm(bundle).base.snapshot_between_writes()
    if not snapshot.exists:
        raise KbError("not-found", snapshot.absence)
    return snapshot


def problems_of(snapshot: Snapshot) -> list[Problem]:
    return [*_file_problems(snapshot), *problems(snapshot.graph)]


def _file_problems(snapshot: Snapshot) -> Iterator[Problem]:
    for each in snapshot.unreadable:
        yield Problem("parse", each.file[:-3], str(each), "error", each.file, each.line)
    for name, fault in owned_file_faults(snapshot.path).items():
        yield Problem("store_file", name, f"{name}: {fault}", "error", name)
    for name in map(printable, snapshot.staging):
        target = STAGING_NAME.sub(r"\1", name)
        note = f"{name} was left by a write to {target} that was cut short, and may not be logged"
        yield Problem("staging", target.removesuffix(".md"), note, "error", name)
