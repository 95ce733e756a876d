"""`fold-log`: a team's many small log files, back into one."""

import os

from strauss_kb.core.disk.files import read_regular
from strauss_kb.core.disk.lock import locked
from strauss_kb.core.disk.publish import FileUpdate, publish
from strauss_kb.core.format.text import counted
from strauss_kb.core.store.owned import LOG, log_files
from strauss_kb.core.verb.command import BaseParams, Result, command
from strauss_kb.core.verb.problems import existing_snapshot
from strauss_kb.core.verb.request import Request


class Folded(Result):
    files: int


def _text(result: Folded) -> str:
    if not result.files:
        return "There is nothing to fold."
    return f"Folded {counted(result.files, 'file')} into {LOG}. Commit that by itself."


@command(effect="writes", idempotent=True, cli_only=True, text=_text)
def fold_log(request: Request, params: BaseParams) -> Folded:
    """Move the entries in a team's log folder into log.jsonl.

    Do it on one branch at a time. Open branches only add files, so they still merge.
    """
    base = existing_snapshot(request, params.bundle_path).path
    request.refuse_if_frozen(params.bundle_path)
    with locked(base):
        whole, *parts = log_files(base)
        before = read_regular(whole) if os.path.lexists(whole) else None
        held = {path: read_regular(path) for path in parts}
        known = set((before or b"").splitlines())
        added = {line for data in held.values() for line in data.splitlines()}
        # A line starts with its time, so these sort by it.
        lines = [*(before or b"").splitlines(), *sorted(added - known)]
        # The whole comes first, so that a crash between the two loses nothing.
        updates = {whole: FileUpdate(before, b"".join(line + b"\n" for line in lines))}
        updates |= {path: FileUpdate(data, None) for path, data in held.items()}
        publish(updates if parts else {}, request.caller.umask)
    return Folded(len(parts))
