"""Reading workflow state."""

from typing import Annotated, Any

from strauss_kb.core.format.anchor import Text
from strauss_kb.core.format.finding import Finding
from strauss_kb.core.verb.command import Params, Result, arg
from strauss_kb.core.verb.problems import has_errors
from strauss_kb.core.verb.request import Request
from strauss_kb.errors import KbError
from strauss_kb.features.state import derived, work
from strauss_kb.features.state.findings import findings
from strauss_kb.features.state.kinds import Kind, Lifecycle
from strauss_kb.features.state.reader import Entity, StateReader
from strauss_kb.features.state.schema import schema_of
from strauss_kb.features.state.verbs.common import (
    KindWord,
    One,
    State,
    kind_names,
    name_unreadable,
    reader_of,
    records_of,
    shown,
    state_verb,
)


@state_verb(view="shown")
def state_get(request: Request, params: One) -> State:
    """One entity, with its references resolved.

    For a write-once one that was corrected, this is the latest correction.
    """
    reader = reader_of(request)
    kind = reader.kind(params.kind)
    if not kind.path:
        if not params.id:
            raise KbError("invalid-input", "gate: give an id; `state list gate` has them")
        fired = [
            gate for gate in derived.gates(reader) if params.id in (gate.id, gate.data.get("gate"))
        ]
        if not fired:
            raise KbError("not-found", f"no gate {params.id} has fired; see `state list gate`")
        return shown(request, reader, fired[-1])
    entity = reader.get(kind, params.id)
    latest = reader.latest(entity)
    if latest.id != entity.id:
        request.notice(f"{entity.id} was corrected by {latest.id}, which is shown")
    return shown(request, reader, latest)


class ListState(Params, kw_only=True):
    kind: Annotated[Text | None, arg("Only this kind.", word="one", completes=kind_names)] = None
    status: Annotated[Text | None, arg("Only this status.")] = None
    all: Annotated[bool, arg("Include write-once entities that were corrected.")] = False


class Row(Result):
    kind: str
    id: str
    path: str
    status: str | None
    title: str | None = None
    claimed_by: str | None = None
    blocked: str | None = None


@state_verb(view="listed")
def state_list(request: Request, params: ListState) -> list[Row]:
    """The entities of one kind, or of all."""
    reader = reader_of(request)
    kinds = [reader.kind(params.kind)] if params.kind else reader.kinds.values()
    rows = [
        _row(e)
        for kind in kinds
        for e in _entities(request, reader, kind, corrected=params.all)
        if params.status in (None, e.status) or (params.status == work.BLOCKED and work.blocker(e))
    ]
    lifecycle = reader.kind(params.kind).lifecycle if params.kind else None
    if lifecycle and not rows and params.status not in (None, work.BLOCKED, *lifecycle.statuses):
        known = ", ".join(lifecycle.statuses)
        request.notice(f"{params.status} is no status of a {params.kind}; these are: {known}")
    return rows


def _row(entity: Entity) -> Row:
    title, holder = (next(iter(entity.names(key)), None) for key in ("title", "claimed_by"))
    return Row(
        entity.kind.name, entity.id, entity.path, entity.status, title, holder, work.blocker(entity)
    )


def _entities(
    request: Request, reader: StateReader, kind: Kind, *, corrected: bool
) -> list[Entity]:
    if not kind.path:
        return derived.gates(reader)
    name_unreadable(request, reader, kind.name)
    return reader.scan(kind).entities if corrected else reader.standing(kind)


class KindRow(Result):
    kind: str
    path: str | None
    shape: str | None
    write_once: bool
    lifecycle: Lifecycle | None = None


@state_verb(view="kinds")
def state_kinds(request: Request, params: Params) -> list[KindRow]:
    """Each kind's location, storage shape and lifecycle."""
    return [
        KindRow(k.name, k.path or None, k.shape if k.path else None, k.write_once, k.lifecycle)
        for k in reader_of(request).kinds.values()
    ]


class OneKind(Params, kw_only=True):
    kind: KindWord


@state_verb(view="schema")
def state_schema(request: Request, params: OneKind) -> dict[str, Any]:
    """The JSON Schema that a kind's data must fit."""
    reader = reader_of(request)
    return schema_of(reader, reader.kind(params.kind))


@state_verb(view="validated", exit_code=lambda params, result: has_errors(result))
def state_validate(request: Request, params: Params) -> list[Finding]:
    """Check every state file: its schema, references and derived fields.

    Exits 1 on an error.
    """
    return findings(reader_of(request), records_of(request))
