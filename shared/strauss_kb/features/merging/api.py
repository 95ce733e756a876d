"""Finishing a merge that ran without the driver."""

import os
from contextlib import suppress
from pathlib import Path

from strauss_kb.core.disk.files import read_regular
from strauss_kb.core.disk.lock import locked
from strauss_kb.core.disk.publish import FileUpdate, publish
from strauss_kb.core.format.markers import Sides, sections, sides_of
from strauss_kb.core.format.yaml_text import ParseError
from strauss_kb.core.git.process import GitError
from strauss_kb.core.store.owned import log_files
from strauss_kb.core.store.transaction import refresh_generated
from strauss_kb.core.verb.request import Request
from strauss_kb.errors import KbError
from strauss_kb.features.merging.files import merged_file

_COMMON_ANCESTOR = ":1"


def resolve_conflicts(request: Request, bundle: str | None) -> None:
    """Those that the driver would have resolved. The rest are named, and left as they are."""
    base, umask = request.cached(bundle).base, request.caller.umask
    if not base.exists():
        return
    request.refuse_if_frozen(bundle)
    with locked(base.path):
        updates = {}
        for path in [base.path / each.file for each in base.snapshot().unreadable]:
            with suppress(OSError):
                if (sides := sides_of(data := read_regular(path))) and (
                    resolved := _resolved(request, path, sides)
                ):
                    updates[path] = FileUpdate(data, resolved)
        for path in log_files(base.path):
            with suppress(OSError):
                if sides_of(data := read_regular(path)):
                    lines = sections(data.splitlines(keepends=True))
                    updates[path] = FileUpdate(data, b"".join(t for at, t in lines if at != b"|"))
        publish(updates, umask)
        refresh_generated(base, umask, request.notice)
    for path in updates:
        request.notice(f"fixed: merged both sides of {path.name}; `git add` it")


def _resolved(request: Request, path: Path, sides: Sides) -> bytes | None:
    try:
        data, disagreements = merged_file(
            request, path, _ancestor(request, path, sides), *sides[1:3]
        )
    except (KbError, ParseError) as error:
        data, disagreements = b"", [str(error)]
    for each in disagreements:
        request.notice(f"{path.name} needs a person: {each}")
    return None if disagreements else data


def _ancestor(request: Request, path: Path, sides: Sides) -> bytes:
    """Without one, nothing can be known to have been removed, and any difference is a change."""
    git = request.codebase(None).git
    with suppress(GitError):
        for _, data in git.blobs(_COMMON_ANCESTOR, [os.path.relpath(path, git.root)]):
            return data
    return sides.base if sides.has_base else b""
