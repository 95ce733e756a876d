"""Work that is still to do, and the files that it affects."""

from pathlib import PurePosixPath

from strauss_kb.core.format.paths import covers
from strauss_kb.features.state.reader import Entity

# Also as untidy files say it, whatever their lifecycle calls it.
_DROPPED = {"abandoned", "cancelled"}
_CLOSED = {"completed", "done", "resolved", "merged", "closed", *_DROPPED}
BLOCKED = "blocked"  # a field and no status, so that blocked work keeps its place and its holder


def is_open(entity: Entity) -> bool:
    """A file that was moved to `completed/` is finished, whatever status it still has."""
    lifecycle, status = entity.kind.lifecycle, entity.status or ""
    final = lifecycle and status in lifecycle.statuses and not lifecycle.moves.get(status)
    return not (final or status in _CLOSED or PurePosixPath(entity.path).parent.name == "completed")


def is_done(entity: Entity) -> bool:
    """Whether work that depends on it may start."""
    return not is_open(entity) and entity.status not in _DROPPED


def blocker(entity: Entity) -> str | None:
    """Why open work cannot go on."""
    if not (entity.kind.lifecycle and entity.data.get(BLOCKED) and is_open(entity)):
        return None
    return "no reason given" if entity.data[BLOCKED] is True else ", ".join(entity.names(BLOCKED))


def affects(entity: Entity, path: str, *, is_folder: bool) -> bool:
    """An entry is a file, a folder or a glob. A folder is affected by whatever lies in it."""
    return any(covers(each, path, is_folder=is_folder) for each in entity.names("affects") if each)
