"""Keeping what is worked out from a graph with that graph.

Requests share the results, so never change one. None may hold the graph, or a base's old states
would wait for the cycle collector.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import TypeVarTuple

from strauss_kb.format.record import Record
from strauss_kb.graph.graph import Graph, K, V

Rest = TypeVarTuple("Rest")


def once_per_graph(derive: Callable[[Graph, *Rest], V]) -> Callable[[Graph, *Rest], V]:
    def remembered(graph: Graph, *rest: *Rest) -> V:
        if (derive, rest) not in graph.derived:
            graph.derived[derive, rest] = derive(graph, *rest)
        result: V = graph.derived[derive, rest]
        return result

    return remembered


def indexed(
    entries_of: Callable[[Record], Iterable[tuple[K, V]]],
) -> Callable[[Graph], Mapping[K, list[V]]]:
    """Turns what one record adds to an index into the function that gives a graph's index."""
    return lambda graph: graph.index(entries_of)


def records_where(holds: Callable[[Record], object]) -> Callable[[Graph], list[Record]]:
    """An index with one key."""
    index = indexed(lambda record: [(None, record)] if holds(record) else [])
    return lambda graph: index(graph).get(None, [])
