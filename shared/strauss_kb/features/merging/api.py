"""Finishing a merge that ran without the driver."""

from contextlib import suppress
from pathlib import Path

from strauss_kb.core.disk.files import read_regular
from strauss_kb.core.disk.lock import locked
from strauss_kb.core.disk.publish import FileUpdate, publish
from strauss_kb.core.format.markers import sections, sides_of
from strauss_kb.core.format.yaml_text import ParseError
from strauss_kb.core.store.owned import conflicted_files, is_shared, log_files
from strauss_kb.core.store.transaction import refresh_generated
from strauss_kb.core.verb.conflicts import versions_in
from strauss_kb.core.verb.request import Request
from strauss_kb.errors import KbError
from strauss_kb.features.merging.files import merged_file


def resolve_conflicts(request: Request, bundle: str | None) -> None:
    """Those that the driver would have resolved. The rest are named, and left as they are."""
    base, umask = request.cached(bundle).base, request.caller.umask
    if not base.exists():
        return
    request.refuse_if_frozen(bundle)
    if request.uses_state:
        from strauss_kb.features.state.api import finish_merge

        finish_merge(request)
    with locked(base.path):
        updates = {}
        for path in [base.path / each.file for each in base.snapshot().unreadable]:
            with suppress(OSError):
                if (versions := versions_in(request, path, data := read_regular(path))) and (
                    resolved := _resolved(request, path, *versions)
                ):
                    updates[path] = FileUpdate(data, resolved)
        for path in log_files(base.path):
            with suppress(OSError):
                if sides_of(data := read_regular(path)):
                    lines = sections(data.splitlines(keepends=True))
                    updates[path] = FileUpdate(data, b"".join(t for at, t in lines if at != b"|"))
        if updates:
            publish(updates, umask)
        # Git does not merge a team's index at all.
        if updates or conflicted_files(base.path) or is_shared(base.path):
            refresh_generated(base, umask, request.notice)
    for path in updates:
        request.notice(f"fixed: merged both sides of {path.name}; `git add` it")


def _resolved(request: Request, path: Path, *versions: bytes) -> bytes | None:
    try:
        data, disagreements = merged_file(request, path, *versions)
    except (KbError, ParseError) as error:
        data, disagreements = b"", [str(error)]
    for each in disagreements:
        request.notice(f"{path.name} needs a person: {each}")
    return None if disagreements else data
