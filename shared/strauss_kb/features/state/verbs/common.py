"""What all the `state` verbs share."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from functools import cache
from typing import Annotated, Any

from strauss_kb.core.format.anchor import Text
from strauss_kb.core.format.record import Record
from strauss_kb.core.verb.command import Command, P, Params, R, Result, arg
from strauss_kb.core.verb.request import Request
from strauss_kb.features.state import derived, transaction
from strauss_kb.features.state.reader import Entity, StateReader
from strauss_kb.features.state.references import Records, Reference, references


def kind_names(request: Request) -> Iterable[str]:
    return reader_of(request).kinds


KindWord = Annotated[
    Text, arg("A kind of state; `state kinds` lists them.", word="one", completes=kind_names)
]
IdWord = Annotated[Text | None, arg("Its id. A kind with one file takes none.", word="one")]


def state_verb(**options: Any) -> Callable[[Callable[[Request, P], R]], Command[P, R]]:
    """`state_put` becomes `state put`. Agents reach these through two tools, not one each."""
    return lambda run: Command(run, cli_only=True, subverb=True, **options)


def reader_of(request: Request) -> StateReader:
    return StateReader(request.workspace)


def records_of(request: Request) -> Records:
    @cache
    def graphs() -> list[Any]:
        return [request.snapshot(str(base)).graph for base in request.known_bases()]

    def find(concept_id: str) -> Record | None:
        return next((g.records[concept_id] for g in graphs() if concept_id in g.records), None)

    return find


def changing(request: Request) -> AbstractContextManager[transaction.StateTransaction]:
    umask = request.caller.umask
    return transaction.changing(
        request.workspace, request.actor, umask, records_of(request), request.notice
    )


class One(Params, kw_only=True):
    kind: KindWord
    id: IdWord = None


class State(Result):
    kind: str
    id: str
    path: str
    status: str | None
    data: dict[str, Any]
    body: str = ""
    references: list[Reference] = []


def shown(request: Request, reader: StateReader, entity: Entity) -> State:
    data = entity.data | derived.computed(reader, entity.kind, entity.id, entity.data)
    resolved = list(references(reader, entity, records_of(request)))
    return State(
        entity.kind.name, entity.id, entity.path, entity.status, data, entity.body, resolved
    )


def name_unreadable(request: Request, reader: StateReader, *kinds: str) -> None:
    for kind in kinds:
        for unreadable in reader.scan(reader.kind(kind)).unreadable:
            request.notice(f"skipped {unreadable}")
