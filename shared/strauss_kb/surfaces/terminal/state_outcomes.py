"""What a write to workflow state did, in a line."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rich.text import Text

from strauss_kb.core.format.text import counted, few, flatten
from strauss_kb.core.verb.terminal import View, done, indented, line, name, quiet
from strauss_kb.surfaces.terminal.state import entity, status

if TYPE_CHECKING:
    from strauss_kb.commands.parts.state import State
    from strauss_kb.commands.state_derived import Instantiated, Recomputed
    from strauss_kb.commands.state_migrate import Migration
    from strauss_kb.commands.state_writing import Enabled


def enabled(result: Enabled) -> View:
    what = "Turned state on in" if result.created else "State is already on in"
    yield done(what, name(result.path))


def written(state: State) -> View:
    details = ", ".join(filter(None, [state.status, state.path]))
    yield done("Wrote", entity(state.kind, state.id), quiet(f"({details})"))


def moved(state: State) -> View:
    yield done(entity(state.kind, state.id), "is now", status(state.status))


def claimed(state: State) -> View:
    holder = flatten(str(state.data.get("claimed_by")))
    yield done("Claimed", entity(state.kind, state.id), f"for {holder}")


def released(state: State) -> View:
    yield done("Released", entity(state.kind, state.id), quiet(f"({state.status})"))


def fired(marker: State) -> View:
    data = marker.data
    where = [quiet(f"({key} {data[key]})") for key in ("step", "branch") if key in data]
    yield done("Recorded", status(data["outcome"]), "for", entity("gate", data["gate"]), *where[:1])


def instantiated(result: Instantiated) -> View:
    yield done("Made", entity("stack", result.stack), f"with {counted(len(result.steps), 'step')}")
    if result.steps:
        yield indented(name(few(result.steps)))


def recomputed(results: list[Recomputed]) -> View:
    for each in results:
        what = f"Changed {', '.join(each.changed)} in" if each.changed else "Nothing to change in"
        yield done(what, entity(each.kind, each.id))
    if not results:
        yield quiet("Nothing to recompute.")


def migrated(results: list[Migration]) -> View:
    """The notices say why one failed. Most workspaces lack some kind, so that is no news."""
    found = [each for each in results if each.outcome != "missing"]
    for each in found:
        what = entity(each.kind, each.id)
        if each.outcome == "migrated":
            yield done("Migrated", what, "to", name(each.path or ""))
            yield indented(quiet(f"The original is {each.original}"))
        elif each.outcome == "already-json":
            yield done(what, "is already JSON")
        else:
            yield line(Text(f"✗ {each.outcome}", "red"), what)
    if not found:
        yield quiet("Nothing to migrate.")
