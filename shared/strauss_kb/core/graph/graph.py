"""A base's records, and the indexes over them. An index is built when first needed."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

from strauss_kb.core.format.record import Citation, Record
from strauss_kb.core.graph.index import Index, K, V, grouped
from strauss_kb.core.graph.pages import Page, Records, in_base_order

PROMOTED_SOURCE = "promoted"
_MOST_CHANGES_FOLLOWED = 1_000  # past this, what is needed again is built afresh

_ByPage = dict[Page, dict[object, Any]]


class Edge(NamedTuple):
    source: str
    target: str
    rel: str


class Graph:
    def __init__(self, records: Mapping[str, Record]) -> None:
        self.records = Records.of(records)
        self.derived: dict[object, Any] = {}
        # What earlier states knew of each page, and the ids that changes have touched since.
        self._inherited: tuple[_ByPage, set[str]] = ({}, set())
        self._indexes: dict[Callable[[Record], Any], Index[Any, Any]] = {}

    def existing(self, ids: Iterable[str | None]) -> list[str]:
        return [id_ for id_ in dict.fromkeys(ids) if id_ and id_ in self.records]

    def successors(self, concept_id: str) -> list[str]:
        """The records that replace this one, by either pointer."""
        record = self.records.get(concept_id)
        named = record.meta.superseded_by if record else None
        return self.existing([named, *self.replacers.get(concept_id, ())])

    def predecessors(self, concept_id: str) -> list[str]:
        record = self.records.get(concept_id)
        listed = record.meta.supersedes if record else ()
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

    @cached_property
    def by_key(self) -> Mapping[str, list[Record]]:
        """Live records."""
        return self.index(_by_key)

    def index(self, entries_of: Callable[[Record], Iterable[tuple[K, V]]]) -> Mapping[K, list[V]]:
        """Each key's values are in base order. The order of the keys means nothing.

        A value is the record, its id or an edge from it. Pass the same function each time.
        """
        if entries_of not in self._indexes:
            entries = chain.from_iterable(map(entries_of, self.records.values()))
            self._indexes[entries_of] = Index(grouped(entries))
        return self._indexes[entries_of]

    def neighbours(self, ids: Collection[str]) -> set[str]:
        """The ids that a link, a key or a supersession ties to these, either way."""
        records = [self.records[id_] for id_ in self.existing(ids)]
        keys = {record.meta.key for record in records if record.meta.key}
        return {
            *(edge.target for record in records for edge in _edges(record)),
            *(edge.source for id_ in ids for edge in self.inbound.get(id_, ())),
            *(record.id for key in keys for record in self.by_key.get(key, ())),
            *(other for id_ in ids for other in self.successors(id_) + self.predecessors(id_)),
        }

    @cached_property
    def derived_by_page(self) -> _ByPage:
        """What still holds. A change reaches all along its chain, which a write need not walk."""
        known, touched = self._inherited
        reached, seen = list(touched), set(touched)
        for id_ in reached:
            fresh = {*self.successors(id_), *self.predecessors(id_)} - seen
            seen |= fresh
            reached += fresh
        disturbed = set(map(self.records.page_of, reached))
        return {
            page: {} if page in disturbed else known.get(page, {}) for page in self.records.pages
        }

    def after(self, changes: Mapping[str, Record | None]) -> "Graph":
        """The next state of the base. It takes over what is known here."""
        graph = Graph(self.records.after(changes))
        if len(changes) > _MOST_CHANGES_FOLLOWED:
            return graph
        was_asked = "derived_by_page" in vars(self)
        known, touched = (self.derived_by_page, set[str]()) if was_asked else self._inherited
        if known:  # first, so that the indexes this needs are handed on
            touched = touched.union(changes, self.neighbours(changes))
        old, new = ([each.records[id_] for id_ in each.existing(changes)] for each in (self, graph))
        for entries_of, index in self._indexes.copy().items():
            graph._indexes[entries_of] = _mended(index, entries_of, old, new)
        if known and len(touched) <= _MOST_CHANGES_FOLLOWED:
            shared = {page: known[page] for page in graph.records.pages if page in known}
            graph._inherited = shared, touched | graph.neighbours(changes)
        return graph


def _mended(
    index: Index[Any, Any],
    entries_of: Callable[[Record], Any],
    old: list[Record],
    new: list[Record],
) -> Index[Any, Any]:
    lists: dict[object, list[Any]] = {}
    for record, stays in [*((each, False) for each in old), *((each, True) for each in new)]:
        place = in_base_order(record.id)
        for key, own in grouped(entries_of(record)).items():
            if key not in lists:
                lists[key] = list(index.get(key, ()))
            start, end = (
                find(lists[key], place, key=_place) for find in (bisect_left, bisect_right)
            )
            lists[key][start:end] = own if stays else ()
    return index.after(lists)


def _place(value: Record | Edge | str) -> str:
    if isinstance(value, str):
        return in_base_order(value)
    return in_base_order(value.source if isinstance(value, Edge) else value.id)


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


def _by_key(record: Record) -> list[tuple[str, Record]]:
    return [(record.meta.key, record)] if record.meta.key and record.live else []


def source_key(source: Citation) -> tuple[str, str]:
    """Every promotion uses the same source id, so there the resource tells sources apart."""
    return source.id, source.resource if source.id == PROMOTED_SOURCE else ""
