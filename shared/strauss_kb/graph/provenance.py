"""Records by where they came from, and by the key of what they claim."""

from itertools import islice

from strauss_kb.format.record import Record, Source
from strauss_kb.graph.graph import Graph, grouped, once_per_graph

MAX_RIVALS_NAMED = 20

Claim = tuple[str | None, str | None]


def claim_of(record: Record) -> Claim:
    """Equal for records that say the same."""
    return record.meta.title, record.meta.text_hash


def is_named(source: Source, name: str) -> bool:
    return name in (source.id, source.resource)


@once_per_graph
def by_source_name(graph: Graph) -> dict[str, list[Record]]:
    """Live records. A source answers to its id and to its resource."""
    return grouped(
        (name, record)
        for record in graph.records.values()
        if record.meta.sources and record.live
        for name in {name for each in record.meta.sources for name in (each.id, each.resource)}
    )


@once_per_graph
def by_hashed_file(graph: Graph) -> dict[str, list[Record]]:
    return grouped(
        (path, record)
        for record in graph.records.values()
        if record.meta.sources
        for path in dict.fromkeys(each.resource for each in record.meta.sources if each.file_hash)
    )


@once_per_graph
def by_key(graph: Graph) -> dict[str, dict[Claim, list[Record]]]:
    """Live records."""
    keyed = grouped((r.meta.key, r) for r in graph.records.values() if r.meta.key and r.live)
    return {key: grouped((claim_of(r), r) for r in records) for key, records in keyed.items()}


def rivals(graph: Graph, record: Record) -> tuple[str, ...]:
    """Live records that say something else under this one's key."""
    if not (record.meta.key and record.live):
        return ()
    claims, own = by_key(graph).get(record.meta.key, {}), claim_of(record)
    others = (other.id for claim, records in claims.items() if claim != own for other in records)
    return tuple(islice(others, MAX_RIVALS_NAMED))
