"""What follows from other state. It is computed on each call, so it cannot drift."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from strauss_kb.core.format.times import in_time_order
from strauss_kb.features.state import roadmaps
from strauss_kb.features.state.kinds import Kind
from strauss_kb.features.state.reader import Entity, StateReader
from strauss_kb.features.state.storage import Data

_WORST_FIRST = ("fail", "skip", "pass")
MET = ("pass", "skip")


def markers(reader: StateReader) -> list[Entity]:
    """The standing firings, oldest first. A migration leaves a marker too, but is no gate."""
    standing = reader.standing(reader.kind("marker"))
    return [each for each in standing if not each.id.startswith("migration/")]


def subject(marker: Entity) -> tuple[str, str, str]:
    """The gate, and the step or else the branch that it fired for."""
    step = _text(marker, "step")
    gate = _text(marker, "gate") or marker.id.partition("/")[0]
    return gate, step, "" if step else _text(marker, "branch")


def gates(reader: StateReader) -> list[Entity]:
    """Each gate's latest firing for each step or branch, oldest first."""
    kind, found = reader.kind("gate"), []
    for marker in _latest(markers(reader)):
        data = marker.data | {"status": _outcome(marker), "marker": marker.id}
        found.append(Entity(kind, "/".join(filter(None, subject(marker))), marker.path, data))
    return found


def unmet_gates(reader: StateReader, entity: Entity) -> list[str]:
    if not (wanted := entity.names("gates")):
        return []
    met = _outcomes(each for each in markers(reader) if _text(each, "step") == entity.id)
    return [gate for gate in wanted if met.get(gate) not in MET]


class Sitting(NamedTuple):
    """A session, or a branch for the markers that name no session."""

    session: str
    branch: str
    outcomes: dict[str, str]


def sittings(reader: StateReader) -> list[Sitting]:
    """Oldest first. A session on record that fired nothing is one too."""
    fired: dict[tuple[str, str], list[Entity]] = {}
    times: dict[tuple[str, str], str] = {}
    for entity in reader.scan(reader.kind("session")).entities:
        if not entity.names("supersedes"):
            times[entity.id, ""] = _text(entity, "at")
    for marker in markers(reader):
        session = _text(marker, "session")
        key = session, "" if session else _text(marker, "branch")
        fired.setdefault(key, []).append(marker)
        times[key] = max(times.get(key, ""), _text(marker, "at"), key=in_time_order)
    ordered = sorted(times, key=lambda key: (in_time_order(times[key]), key))
    return [Sitting(*key, _outcomes(fired.get(key, []))) for key in ordered]


def computed(reader: StateReader, kind: Kind, id_: str, data: Data) -> Data:
    """Fields laid over an entity's own, on every read and write."""
    return _chronicle(reader, Entity(kind, id_, "", data)) if kind.name == "chronicle" else {}


def recomputed(reader: StateReader, entity: Entity) -> Data | None:
    """The fields that a file with `derived_from` must hold, where None means absent."""
    rule = RULES.get(entity.kind.name)
    if rule is None:
        return None
    is_corrected = reader.latest(entity).id != entity.id
    return {} if is_corrected else rule.fields(reader, entity)


def followers(kind: Kind) -> list[str]:
    """The kinds that, once derived, are recomputed whenever one of this kind is written."""
    gives = {kind.name, "claims"} if kind.lifecycle and kind.lifecycle.claimed else {kind.name}
    return [name for name in ("whereami", "roadmap") if gives & set(RULES[name].sources)]


def _whereami(reader: StateReader, entity: Entity) -> Data:
    steps = reader.standing(reader.kind("step"))
    holders = {
        holder
        for kind in reader.kinds.values()
        if kind.lifecycle and kind.lifecycle.claimed
        for each in reader.standing(kind)
        if each.status == kind.lifecycle.claimed
        for holder in each.names("claimed_by")
    }
    return {
        "iteration_bet": _active_bet(reader, entity.data.get("iteration_bet")),
        "active_agents": sorted(holders),
        "step_counts": dict(sorted(Counter(str(step.status) for step in steps).items())),
    }


def _active_bet(reader: StateReader, named: Any) -> Any:
    """The one named by hand while it is active; else the last by id, as ids start with a date."""
    bets = reader.standing(reader.kind("iteration-bet"))
    status = next((bet.status for bet in bets if named in (bet.id, bet.path)), None)
    if status == "active":
        return named
    kept = None if status in ("closed", "abandoned") else named
    return max((bet.id for bet in bets if bet.status == "active"), default=kept)


def _preview_state(reader: StateReader, entity: Entity) -> Data:
    history = entity.data.get("escalation_history")
    fields: Data = {}
    for event in history if isinstance(history, list) else ():
        if isinstance(event, dict):
            fields |= {field: event[key] for key, field in _ESCALATED.items() if key in event}
    return fields


_ESCALATED = {"to": "current_tier", "selected_variant": "selected_variant"}


def _chronicle(reader: StateReader, entity: Entity) -> Data:
    session = _session_of(reader, entity)
    fired = (each for each in markers(reader) if _text(each, "session") == session)
    return {"gates_fired": sorted(_outcomes(fired))}


def _session_of(reader: StateReader, chronicle: Entity) -> str:
    """The one it names; else that of the chronicle it corrects; else its own id."""
    if named := _text(chronicle, "session") or _text(chronicle, "session_id"):
        return named
    if not chronicle.names("supersedes"):
        return chronicle.id
    others = {each.id: each for each in reader.scan(chronicle.kind).entities}
    while not named and _text(chronicle, "supersedes") in others:
        chronicle = others.pop(_text(chronicle, "supersedes"))
        named = _text(chronicle, "session") or _text(chronicle, "session_id")
    return named or chronicle.id


class Rule(NamedTuple):
    sources: list[str]  # what goes in `derived_from`
    fields: Callable[[StateReader, Entity], Data]


RULES = {
    "whereami": Rule(["iteration-bet", "step", "claims"], _whereami),
    "preview-state": Rule(["escalation_history"], _preview_state),
    "roadmap": Rule(roadmaps.SOURCES, roadmaps.projected),
    "chronicle": Rule(["marker"], _chronicle),
}


def _latest(fired: Iterable[Entity]) -> list[Entity]:
    latest: dict[tuple[str, str, str], Entity] = {}
    for marker in fired:
        latest.pop(subject(marker), None)
        latest[subject(marker)] = marker
    return list(latest.values())


def _outcomes(fired: Iterable[Entity]) -> dict[str, str]:
    """By gate. A pass on one step does not hide a failure on another."""
    best_first = sorted(_latest(fired), key=lambda each: -_WORST_FIRST.index(_outcome(each)))
    return {subject(each)[0]: _outcome(each) for each in best_first}


def _outcome(marker: Entity) -> str:
    """A free-text marker passes by being there. A word that we do not know opens no gate."""
    outcome = _text(marker, "outcome") or "pass"
    return outcome if outcome in _WORST_FIRST else "fail"


def _text(entity: Entity, key: str) -> str:
    return str(entity.data.get(key) or "")
