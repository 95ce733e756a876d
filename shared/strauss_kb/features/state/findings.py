"""What is wrong with a workspace's state. One bad file never hides the rest."""

from collections.abc import Iterator

from strauss_kb.core.format.finding import Finding
from strauss_kb.core.format.shapes import misspelt
from strauss_kb.core.format.text import flatten, headline
from strauss_kb.core.format.times import parse_moment
from strauss_kb.errors import KbError
from strauss_kb.features.state import derived, storage
from strauss_kb.features.state.circles import Circles
from strauss_kb.features.state.kinds import SETTINGS, Kind
from strauss_kb.features.state.reader import Entity, StateReader
from strauss_kb.features.state.references import Records, loose_ends, references
from strauss_kb.features.state.schema import checker, schema_of


def findings(reader: StateReader, records: Records, only_path: str | None = None) -> list[Finding]:
    try:
        kinds = list(reader.kinds.values())
    except KbError as error:
        return [Finding("state_settings", "state", error.message, "error", SETTINGS)]
    if only_path:
        kinds = [at[0]] if (at := reader.kind_at(only_path)) else []
    found: list[Finding] = []
    for kind in kinds:
        try:
            found += _of_kind(reader, kind, records)
        except KbError as error:
            found.append(Finding("state_settings", kind.name, error.message, "error", SETTINGS))
    return [each for each in found if not only_path or each.file in (only_path, SETTINGS)]


def _of_kind(reader: StateReader, kind: Kind, records: Records) -> Iterator[Finding]:
    entities, unreadable = reader.scan(kind)
    for each in unreadable:
        yield Finding("state_parse", kind.name, str(each), "error", each.file, each.line)
    if not entities:
        return
    violations, circles = checker(reader, kind), Circles(reader, kind)
    fields = schema_of(reader, kind)["properties"]
    for entity in entities:
        if entity.path.endswith(".marker") or (kind.view and entity.path.endswith(".md")):
            if not entity.id.startswith("migration/"):
                advice = "`state migrate` converts it" if kind.view else "`state fire` writes JSON"
                yield _problem("state_legacy", entity, f"is free text; {advice}", warning=True)
            continue
        for violation in violations(entity.data):
            yield _problem("state_schema", entity, violation)
        for reference in references(reader, entity, records):
            if reference.problem:
                yield _problem("state_reference", entity, f"references: {reference.problem}")
        for note in loose_ends(reader, entity):
            yield _problem("state_reference", entity, note, warning=True)
        for note in circles.faults(entity):
            yield _problem("state_circle", entity, note)
        for note in (*misspelt(entity.data, fields), *_misread(entity)):
            yield _problem("state_spelling", entity, note, warning=True)
        yield from _derivation(reader, entity)
        yield from _view(reader, entity)


def _misread(entity: Entity) -> Iterator[str]:
    at, gate, folder = entity.data.get("at"), entity.data.get("gate"), entity.id.partition("/")[0]
    if entity.kind.write_once and isinstance(at, str) and not parse_moment(at):
        yield f"at: {headline(at)} is not a date, so it counts as the oldest; write YYYY-MM-DD"
    if entity.kind.name == "marker" and isinstance(gate, str) and gate != folder:
        yield f"gate: it counts for {headline(repr(gate))}, though its folder is {folder}"


def _derivation(reader: StateReader, entity: Entity) -> Iterator[Finding]:
    if "derived_from" not in entity.data:
        return
    expected = derived.recomputed(reader, entity)
    if expected is None:
        note = f"has derived_from, but a {entity.kind.name} has no rule to recompute it by"
        yield _problem("state_derived", entity, note, warning=True)
    elif differing := [key for key, value in expected.items() if entity.data.get(key) != value]:
        note = f"{', '.join(differing)} no longer follows from its sources; run `state recompute`"
        yield _problem("state_derived", entity, note)


def _view(reader: StateReader, entity: Entity) -> Iterator[Finding]:
    if not entity.kind.view:
        return
    path = entity.kind.view.replace("{id}", entity.id)
    try:
        there = reader.read(path)
    except OSError as error:
        yield _problem("state_view", entity, f"its view {path} cannot be read: {error.strerror}")
        return
    if there and there.replace(b"\r\n", b"\n") != storage.view(entity.id, entity.data):
        note = f"{path} does not show this data; `state set` rewrites a view that is ours"
        yield _problem("state_view", entity, note, warning=True)


def _problem(check: str, entity: Entity, note: str, *, warning: bool = False) -> Finding:
    name = entity.kind.name if entity.kind.is_singleton else f"{entity.kind.name}/{entity.id}"
    text = flatten(f"{entity.path}: {note}")
    return Finding(check, name, text, "warning" if warning else "error", entity.path)
