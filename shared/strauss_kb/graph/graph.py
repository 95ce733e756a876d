"""A base's records, and the indexes over them. Each index is built once, when first needed."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import cached_property, wraps
from typing import Any, NamedTuple, TypeVar

from strauss_kb.format.record import Record, Source

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")

PROMOTED_SOURCE = "promoted"


class Edge(NamedTuple):
    source: str
    target: str
    rel: str


class Graph:
    def __init__(self, records: Mapping[str, Record]) -> None:
        self.records = records  # in base order: by file name
        self.derived: dict[object, Any] = {}

    def existing(self, ids: Iterable[str | None]) -> list[str]:
        return [id_ for id_ in dict.fromkeys(ids) if id_ and id_ in self.records]

    def successors(self, concept_id: str) -> list[str]:
        """The records that replace this one, by either pointer."""
        record = self.records.get(concept_id)
        named = record.meta.superseded_by if record else None
        return self.existing([named, *self.replacers.get(concept_id, ())])

    def predecessors(self, concept_id: str) -> list[str]:
        listed = self.records[concept_id].meta.supersedes
        return self.existing([*listed, *self._replaced.get(concept_id, ())])

    def outbound(self, concept_id: str) -> list[Edge]:
        links = dict.fromkeys(self.records[concept_id].meta.links)
        return [Edge(concept_id, x.target, x.rel) for x in links if x.target != concept_id]

    @cached_property
    def inbound(self) -> Mapping[str, list[Edge]]:
        sources = (id_ for id_, record in self.records.items() if record.meta.links)
        return grouped((edge.target, edge) for id_ in sources for edge in self.outbound(id_))

    @cached_property
    def replacers(self) -> Mapping[str, list[str]]:
        """For an id, the records that list it in `strauss_supersedes`."""
        return grouped((old, r.id) for r in self.records.values() for old in r.meta.supersedes)

    @cached_property
    def _replaced(self) -> Mapping[str, list[str]]:
        records = self.records.values()
        return grouped((r.meta.superseded_by, r.id) for r in records if r.meta.superseded_by)

    @cached_property
    def by_file(self) -> Mapping[str, list[str]]:
        return grouped(
            (path, record.id)
            for record in self.records.values()
            for path in {anchor.path for anchor in record.meta.anchors}
        )

    @cached_property
    def by_symbol(self) -> Mapping[tuple[str, str | None], list[str]]:
        records = self.records.values()
        return grouped(((a.path, a.symbol), r.id) for r in records for a in r.meta.anchors)

    @cached_property
    def by_source(self) -> Mapping[tuple[str, str], list[str]]:
        return grouped((source_key(s), r.id) for r in self.records.values() for s in r.meta.sources)


def source_key(source: Source) -> tuple[str, str]:
    """Every promotion uses the same source id, so there the resource tells sources apart."""
    return source.id, source.resource if source.id == PROMOTED_SOURCE else ""


def grouped(pairs: Iterable[tuple[K, V]]) -> dict[K, list[V]]:
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return dict(groups)


def once_per_graph(derive: Callable[[Graph], V]) -> Callable[[Graph], V]:
    """Keep a function's result with the graph, which never changes."""

    @wraps(derive)
    def remembered(graph: Graph) -> V:
        if derive not in graph.derived:
            graph.derived[derive] = derive(graph)
        result: V = graph.derived[derive]
        return result

    return remembered
