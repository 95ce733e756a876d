"""Following supersession to its surviving heads."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import NamedTuple, TypeVar

from strauss_kb.core.format.record import Record
from strauss_kb.core.graph.derived import once_per_graph
from strauss_kb.core.graph.graph import Graph

T = TypeVar("T", bound=Hashable)


class Chain(NamedTuple):
    heads: tuple[str, ...]
    missing: tuple[str, ...]
    cycle: tuple[str, ...]  # every id reached, when the walk comes round to one of them


def heads(graph: Graph, record: Record) -> list[str]:
    return list(chain(graph, record.id).heads) if record.meta.status == "superseded" else []


def chain(graph: Graph, start: str) -> Chain:
    # Records along an unbranched run share one answer, so a long chain is walked once in all.
    known = _known_chains(graph)
    run: dict[str, None] = {}
    at = start
    while at not in known and at not in run:
        successors = graph.successors(at)
        if len(successors) != 1 or _dangling(graph, at):
            break
        run[at] = None
        at = successors[0]
    found = known.get(at) or _walk(graph, at)
    known.update(dict.fromkeys([*run, at], found))
    return found._replace(heads=()) if found.heads == (start,) else found


def reachable(graph: Graph, start: str) -> list[str]:
    """`start` and all that replaces it, directly or not, nearest first."""
    return list(reached_from(start, graph.successors))


def reached_from(start: T, following: Callable[[T], Iterable[T]]) -> Iterator[T]:
    """`start` and all that it leads to, each once and nearest first."""
    reached, seen = [start], {start}
    for each in reached:
        yield each
        for next_ in following(each):
            if next_ not in seen:
                seen.add(next_)
                reached.append(next_)


def replacements(graph: Graph, record: Record) -> list[str]:
    """The records that `strauss_superseded_by` leads through, nearest first."""
    found: dict[str, None] = {record.id: None}
    while (id_ := record.meta.superseded_by) and id_ in graph.records and id_ not in found:
        found[id_] = None
        record = graph.records[id_]
    return list(found)[1:]


@once_per_graph
def _known_chains(graph: Graph) -> dict[str, Chain]:
    return {}


def _walk(graph: Graph, start: str) -> Chain:
    successors = {id_: graph.successors(id_) for id_ in reachable(graph, start)}
    return Chain(
        heads=tuple(id_ for id_, following in successors.items() if not following),
        missing=tuple(dict.fromkeys(gone for id_ in successors if (gone := _dangling(graph, id_)))),
        cycle=tuple(sorted(successors)) if _has_cycle(successors) else (),
    )


def _dangling(graph: Graph, concept_id: str) -> str | None:
    named = graph.records[concept_id].meta.superseded_by
    return None if named in graph.records else named


def _has_cycle(successors: dict[str, list[str]]) -> bool:
    """Peel off what nothing leads to; a cycle is what remains. Branches that rejoin are none."""
    leading_in = Counter(id_ for following in successors.values() for id_ in following)
    peeled = [id_ for id_ in successors if not leading_in[id_]]
    for id_ in peeled:
        leading_in.subtract(successors[id_])
        peeled += [next_ for next_ in successors[id_] if not leading_in[next_]]
    return len(peeled) < len(successors)
