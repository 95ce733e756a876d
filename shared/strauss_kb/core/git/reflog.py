"""Where HEAD has been, read from git's own log of it. A hook asks, so no process is started."""

import os
from contextlib import suppress
from typing import NamedTuple

from strauss_kb.core.disk.files import open_regular
from strauss_kb.core.git.layout import git_folder, top_of
from strauss_kb.core.git.repository import Git

_UNDER_WAY = ("MERGE_HEAD", "rebase-merge", "rebase-apply", "CHERRY_PICK_HEAD", "SQUASH_MSG")
_MADE_HERE = ("commit:", "commit (amend):", "commit (initial):", "revert:")


class Position(NamedTuple):
    log_size: int | None = None  # None where git keeps no such file
    is_merging: bool = False


class Step(NamedTuple):
    before: str
    after: str
    is_own_work: bool  # a commit of what the work tree held, and not code from elsewhere


def position(git: Git) -> Position:
    if not (top := top_of(git)):
        return Position()
    folder = git_folder(top)
    is_merging = any(os.path.lexists(f"{folder}/{name}") for name in _UNDER_WAY)
    with suppress(OSError):
        return Position(os.stat(f"{folder}/logs/HEAD").st_size, is_merging)
    return Position(0, is_merging)  # there may be no commit yet


def steps_since(git: Git, then: Position) -> list[Step] | None:
    """None if they cannot be told, as after the log was pruned."""
    top, size = top_of(git), position(git).log_size
    if not top or size is None or then.log_size is None or size < then.log_size:
        return None
    with suppress(OSError), open(open_regular(git_folder(top) / "logs/HEAD"), "rb") as log:
        log.seek(then.log_size)
        entries = [line.decode(errors="replace").partition("\t") for line in log]
        return [
            Step(ids[0], ids[1], why.startswith(_MADE_HERE))
            for facts, _, why in entries
            if len(ids := facts.split()) > 1 and ids[0] != ids[1]
        ]
    return None
