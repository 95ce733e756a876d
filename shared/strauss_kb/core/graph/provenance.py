"""Records by where they came from, and by the key of what they claim."""

from itertools import islice

from strauss_kb.core.format.record import Citation, Record
from strauss_kb.core.graph.derived import indexed, once_per_graph
from strauss_kb.core.graph.graph import Graph
from strauss_kb.core.graph.index import grouped

MAX_RIVALS_NAMED = 20
ANY_SOURCE = ""  # the name that every source answers to

Claim = tuple[str | None, str | None]


def claim_of(record: Record) -> Claim:
    """Equal for records that say the same."""
    return record.meta.title, record.meta.text_hash


def is_named(source: Citation, name: str) -> bool:
    return name in (source.id, source.resource, ANY_SOURCE)


def _under_source_names(record: Record) -> list[tuple[str, Record]]:
    """Live records. A source answers to its id and to its resource."""
    names = {name for each in record.meta.sources for name in (each.id, each.resource)}
    return [(name, record) for name in names if record.live]


def _under_hashed_files(record: Record) -> list[tuple[str, Record]]:
    paths = {each.path for each in record.meta.sources if each.file_hash}
    return [(path, record) for path in paths]


def _under_claim(record: Record) -> list[tuple[Claim, Record]]:
    return [(claim_of(record), record)] if record.live else []


def _forgotten_under_claim(record: Record) -> list[tuple[Claim, Record]]:
    return [(claim_of(record), record)] if record.forgotten else []


by_source_name = indexed(_under_source_names)
by_hashed_file = indexed(_under_hashed_files)
by_claim = indexed(_under_claim)
forgotten_by_claim = indexed(_forgotten_under_claim)


@once_per_graph
def claims_under(graph: Graph, key: str | None) -> dict[Claim, list[Record]]:
    """Live records with this key, by what they say."""
    return grouped((claim_of(record), record) for record in graph.by_key.get(key or "", ()))


def rivals(graph: Graph, record: Record) -> tuple[str, ...]:
    """Live records that say something else under this one's key."""
    if not (record.meta.key and record.live):
        return ()
    claims, own = claims_under(graph, record.meta.key), claim_of(record)
    others = (other.id for claim, records in claims.items() if claim != own for other in records)
    return tuple(islice(others, MAX_RIVALS_NAMED))
