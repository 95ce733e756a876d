"""Work that is still to do, and the files that it affects."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from strauss_kb.features.state.reader import Entity

# Also as untidy files say it, whatever their lifecycle calls it.
_DROPPED = {"abandoned", "cancelled"}
_CLOSED = {"completed", "done", "resolved", "merged", "closed", *_DROPPED}


def is_open(entity: Entity) -> bool:
    """A file that was moved to `completed/` is finished, whatever status it still has."""
    lifecycle, status = entity.kind.lifecycle, entity.status or ""
    final = lifecycle and status in lifecycle.statuses and not lifecycle.moves.get(status)
    return not (final or status in _CLOSED or PurePosixPath(entity.path).parent.name == "completed")


def is_done(entity: Entity) -> bool:
    """Whether work that depends on it may start."""
    return not is_open(entity) and entity.status not in _DROPPED


def affects(entity: Entity, path: str, *, is_folder: bool) -> bool:
    """An entry is a file, a folder or a glob. A folder is affected by whatever lies in it."""
    names = PurePosixPath(path).parts
    patterns = (PurePosixPath(each.lstrip("/")).parts for each in entity.names("affects") if each)
    return any(_overlap(pattern, names, is_folder) for pattern in patterns)


def _overlap(pattern: Sequence[str], names: Sequence[str], is_folder: bool) -> bool:
    reached = {0}  # how many of the names the pattern so far can account for
    for part in pattern:
        if not reached or (is_folder and len(names) in reached):
            break
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:  # equality first, since a folder may well be called [id]
            ahead = ((at, names[at]) for at in reached if at < len(names))
            reached = {at + 1 for at, name in ahead if name == part or fnmatchcase(name, part)}
    return bool(reached)
