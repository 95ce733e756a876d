"""A base's records, and the indexes over them. An index is built when first needed."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple, TypeVar

from strauss_kb.format.record import Record, Source

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")

PROMOTED_SOURCE = "promoted"
_MOST_CHANGES_FOLLOWED = 1_000  # past this, an index is built afresh if it is needed again


class Edge(NamedTuple):
    source: str
    target: str
    rel: str


class Graph:
    def __init__(self, records: Mapping[str, Record]) -> None:
        self.records = records  # in base order: by file name
        self.derived: dict[object, Any] = {}
        self._indexes: dict[Callable[[Record], Any], dict[Any, list[Any]]] = {}

    def existing(self, ids: Iterable[str | None]) -> list[str]:
        return [id_ for id_ in dict.fromkeys(ids) if id_ and id_ in self.records]

    def successors(self, concept_id: str) -> list[str]:
        """The records that replace this one, by either pointer."""
        record = self.records.get(concept_id)
        named = record.meta.superseded_by if record else None
        return self.existing([named, *self.replacers.get(concept_id, ())])

    def predecessors(self, concept_id: str) -> list[str]:
        listed = self.records[concept_id].meta.supersedes
        return self.existing([*listed, *self.index(_by_replacement).get(concept_id, ())])

    def outbound(self, concept_id: str) -> list[Edge]:
        return _edges(self.records[concept_id])

    @cached_property
    def inbound(self) -> Mapping[str, list[Edge]]:
        return self.index(_by_target)

    @cached_property
    def replacers(self) -> Mapping[str, list[str]]:
        """For an id, the records that list it in `strauss_supersedes`."""
        return self.index(_by_superseded)

    @cached_property
    def by_file(self) -> Mapping[str, list[str]]:
        return self.index(_by_file)

    @cached_property
    def by_symbol(self) -> Mapping[tuple[str, str | None], list[str]]:
        return self.index(_by_symbol)

    @cached_property
    def by_source(self) -> Mapping[tuple[str, str], list[str]]:
        return self.index(_by_source)

    def index(self, entries_of: Callable[[Record], Iterable[tuple[K, V]]]) -> Mapping[K, list[V]]:
        """Each key's values are in base order. The order of the keys means nothing.

        A value is the record, its id or an edge from it. Pass the same function each time.
        """
        if entries_of not in self._indexes:
            entries = chain.from_iterable(map(entries_of, self.records.values()))
            self._indexes[entries_of] = grouped(entries)
        return self._indexes[entries_of]

    def after(self, records: Mapping[str, Record], changed: Collection[str]) -> "Graph":
        """The next state of the base, with copies of these indexes, mended where it changed."""
        graph = Graph(records)
        if len(changed) > _MOST_CHANGES_FOLLOWED:
            return graph
        old, new = ([each.records[id_] for id_ in each.existing(changed)] for each in (self, graph))
        for entries_of, earlier in self._indexes.copy().items():
            index = graph._indexes[entries_of] = earlier.copy()
            added = grouped(entry for record in new for entry in entries_of(record))
            for key in {key for record in old for key, _ in entries_of(record)} | added.keys():
                values = [each for each in index.pop(key, ()) if _owner(each) not in changed]
                if values := values + added.get(key, []):
                    index[key] = sorted(values, key=lambda each: f"{_owner(each)}.md")
        return graph


def _owner(value: Record | Edge | str) -> str:
    if isinstance(value, str):
        return value
    return value.source if isinstance(value, Edge) else value.id


def _edges(record: Record) -> list[Edge]:
    links = dict.fromkeys(record.meta.links)
    return [Edge(record.id, link.target, link.rel) for link in links if link.target != record.id]


def _by_target(record: Record) -> list[tuple[str, Edge]]:
    return [(edge.target, edge) for edge in _edges(record)] if record.meta.links else []


def _by_superseded(record: Record) -> list[tuple[str, str]]:
    return [(old, record.id) for old in record.meta.supersedes]


def _by_replacement(record: Record) -> list[tuple[str, str]]:
    return [(record.meta.superseded_by, record.id)] if record.meta.superseded_by else []


def _by_file(record: Record) -> set[tuple[str, str]]:
    return {(anchor.path, record.id) for anchor in record.meta.anchors}


def _by_symbol(record: Record) -> list[tuple[tuple[str, str | None], str]]:
    return [((anchor.path, anchor.symbol), record.id) for anchor in record.meta.anchors]


def _by_source(record: Record) -> list[tuple[tuple[str, str], str]]:
    return [(source_key(source), record.id) for source in record.meta.sources]


def selected(graph: Graph, type_name: str | None, tags: Iterable[str] = ()) -> list[Record]:
    return list(matching(graph.records.values(), type_name, tags))


def matching(
    records: Collection[Record], type_name: str | None, tags: Iterable[str]
) -> Collection[Record]:
    if type_name is not None:
        records = [record for record in records if record.meta.type == type_name]
    for tag in set(tags):
        records = [record for record in records if tag in record.meta.tags]
    return records


def source_key(source: Source) -> tuple[str, str]:
    """Every promotion uses the same source id, so there the resource tells sources apart."""
    return source.id, source.resource if source.id == PROMOTED_SOURCE else ""


def grouped(pairs: Iterable[tuple[K, V]]) -> dict[K, list[V]]:
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return dict(groups)
