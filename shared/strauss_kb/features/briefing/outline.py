"""What a newcomer should hear of first in a base."""

from collections import Counter
from heapq import nsmallest
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

from strauss_kb.core.drift.governing import urgency
from strauss_kb.core.format.record import Record
from strauss_kb.core.format.vocabulary import NO_DECISION
from strauss_kb.core.graph.derived import once_per_graph, page_by_page
from strauss_kb.core.graph.graph import Graph
from strauss_kb.core.graph.pages import Page

OVERVIEW_MOST = 8

_Ranked = tuple[tuple[int, ...], Record]


class Outline(NamedTuple):
    types: Counter[str]
    open_count: int
    # The first few of each: the most urgent, then the most relied on.
    open: list[_Ranked]
    in_force: list[_Ranked]


@once_per_graph
def outline_of(graph: Graph) -> Outline:
    types, counts, *ranked = zip(*_outlines(graph), strict=True)
    first = (nsmallest(OVERVIEW_MOST, chain(*each), key=itemgetter(0)) for each in ranked)
    return Outline(sum(types, Counter[str]()), sum(counts), *first)


@page_by_page
def _outlines(graph: Graph, page: Page) -> Outline:
    live = [record for record in page if record.live and record.id != NO_DECISION]
    ranked: list[_Ranked] = [((*urgency(r), -len(graph.inbound.get(r.id, ()))), r) for r in live]
    ranked.sort(key=itemgetter(0))
    count = sum(record.standing == "open" for record in live)  # they sort first
    types = Counter(record.id.partition(".")[0] for record in live)
    return Outline(types, count, ranked[:count][:OVERVIEW_MOST], ranked[count:][:OVERVIEW_MOST])
