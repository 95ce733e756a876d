"""Breadth-first walks: a record's neighbourhood, and what depends on it."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator
from typing import Literal, NamedTuple, get_args

from strauss_kb.core.format.vocabulary import RELS
from strauss_kb.core.graph.graph import Edge, Graph, source_key

EdgeKind = Literal["typed-link", "supersession", "anchor", "source"]
EDGE_KINDS: tuple[EdgeKind, ...] = get_args(EdgeKind)


class Reached(NamedTuple):
    depth: int
    via: list[EdgeKind]


class Neighbourhood:
    """Grows one hop at a time, so that the caller decides how far is enough."""

    def __init__(
        self, graph: Graph, seed: str, rels: Collection[str], kinds: Iterable[EdgeKind] = EDGE_KINDS
    ) -> None:
        self._graph, self._rels, self._kinds = graph, rels, list(dict.fromkeys(kinds))
        self._visits: Counter[Hashable] = Counter()
        self.reached = {seed: Reached(0, [])}
        self.frontier = [seed]
        self.depth = 0

    def grow(self) -> None:
        self.depth += 1
        expanding, self.frontier = self.frontier, []
        for origin in expanding:
            for kind in self._kinds:
                for id_ in self._neighbours(origin, kind):
                    if id_ not in self.reached:
                        self.reached[id_] = Reached(self.depth, [])
                        self.frontier.append(id_)
                    depth, via = self.reached[id_]
                    if depth and id_ != origin and kind not in via:
                        via.append(kind)

    def _neighbours(self, origin: str, kind: EdgeKind) -> Iterable[str]:
        graph = self._graph
        if kind == "typed-link":
            return graph.existing(e.target for e in graph.outbound(origin) if e.rel in self._rels)
        if kind == "supersession":
            return [*graph.successors(origin), *graph.predecessors(origin)]
        groups = dict(self._groups(origin, kind))
        self._visits.update(groups.keys())
        # Two visits reach every member of a group, the first visitor too; more would be quadratic.
        return [id_ for key, members in groups.items() if self._visits[key] <= 2 for id_ in members]

    def _groups(self, origin: str, kind: EdgeKind) -> Iterator[tuple[Hashable, list[str]]]:
        graph, meta = self._graph, self._graph.records[origin].meta
        if kind == "source":
            for source in meta.sources:
                yield (kind, source_key(source)), graph.by_source[source_key(source)]
            return
        for anchor in meta.anchors:
            if anchor.symbol is None:
                yield anchor.path, graph.by_file[anchor.path]
            else:
                for key in ((anchor.path, anchor.symbol), (anchor.path, None)):
                    yield key, graph.by_symbol.get(key, [])


class Dependant(NamedTuple):
    depth: int
    via: list[Edge]


class Dependants(NamedTuple):
    found: dict[str, Dependant]
    stopped: list[str]  # superseded or rejected, so nothing propagates through them
    unexpanded: list[str]  # at the depth limit


def dependants(graph: Graph, root: str, rels: Collection[str], limit: int | None) -> Dependants:
    found: dict[str, Dependant] = {}
    stopped: list[str] = []
    frontier, depth = [root], 0
    while frontier and depth != limit:
        depth += 1
        expanding, frontier = frontier, []
        for origin in expanding:
            for id_, edge in _depending_on(graph, origin, rels):
                if id_ == root:
                    continue
                if id_ not in found:
                    found[id_] = Dependant(depth, [])
                    (frontier if graph.records[id_].live else stopped).append(id_)
                found[id_].via.append(edge)
    return Dependants(found, sorted(stopped), sorted(frontier))


def _depending_on(graph: Graph, origin: str, rels: Collection[str]) -> Iterator[tuple[str, Edge]]:
    for edge in graph.inbound.get(origin, ()):
        if edge.rel in rels and RELS[edge.rel].dependant == "source":
            yield edge.source, edge
    for edge in graph.outbound(origin):
        binds_target = edge.rel in rels and RELS[edge.rel].dependant == "target"
        if binds_target and edge.target in graph.records:
            yield edge.target, edge
