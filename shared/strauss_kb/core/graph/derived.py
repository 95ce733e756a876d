"""Keeping what is worked out from records and code for as long as it holds.

Requests share the results, so never change one. None may hold its graph or page, or a base's old
states would wait for the cycle collector.
"""

from collections.abc import Callable, Iterable, Mapping
from itertools import chain
from typing import Any, TypeVarTuple

from strauss_kb.core.format.record import Record
from strauss_kb.core.graph.graph import Graph
from strauss_kb.core.graph.index import K, V
from strauss_kb.core.graph.pages import Page

Rest = TypeVarTuple("Rest")

_UNKNOWN: Any = object()
_MOST_KEPT = 64  # for a page, which may outlive any number of callers and their arguments


def once_per_graph(derive: Callable[[Graph, *Rest], V]) -> Callable[[Graph, *Rest], V]:
    """Kept until any record changes."""
    return lambda graph, *rest: _kept(graph.derived, (derive, rest), derive, graph, *rest)


def once_per_page(derive: Callable[[Page, *Rest], V]) -> Callable[[Page, *Rest], V]:
    """Kept until one of the page's records changes."""
    return lambda page, *rest: _kept(_capped(page.derived), (derive, rest), derive, page, *rest)


def once_per_object(derive: Callable[[K, *Rest], V]) -> Callable[[K, *Rest], V]:
    """For a method. `cache` around a bound one is a cycle, which keeps all that its object read."""
    return lambda self, *rest: _kept(
        vars(self).setdefault("_derived", {}), (derive, rest), derive, self, *rest
    )


def page_by_page(derive: Callable[[Graph, Page, *Rest], V]) -> Callable[[Graph, *Rest], list[V]]:
    """Each page's result, kept until one of its records changes or one of their neighbours does.

    So `derive` may ask the graph only about `Graph.neighbours`, and whole chains of supersession.
    """
    return lambda graph, *rest: [
        _kept(_capped(derived), (derive, rest), derive, graph, page, *rest)
        for page, derived in graph.derived_by_page.items()
    ]


def indexed(
    entries_of: Callable[[Record], Iterable[tuple[K, V]]],
) -> Callable[[Graph], Mapping[K, list[V]]]:
    """Turns what one record adds to an index into the function that gives a graph's index."""
    return lambda graph: graph.index(entries_of)


def records_where(holds: Callable[[Record], object]) -> Callable[[Graph], list[Record]]:
    on_page = once_per_page(lambda page: list(filter(holds, page)))
    return once_per_graph(lambda graph: [*chain(*map(on_page, graph.records.pages))])


def _kept(store: dict[object, Any], key: object, derive: Callable[..., V], *arguments: object) -> V:
    result: V = store.get(key, _UNKNOWN)
    if result is _UNKNOWN:
        result = store[key] = derive(*arguments)
    return result


def _capped(store: dict[object, Any]) -> dict[object, Any]:
    if len(store) > _MOST_KEPT:
        store.clear()
    return store
