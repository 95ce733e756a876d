"""What handing records to a model costs, and a digest that changes when they do."""

import hashlib
from collections.abc import Iterable
from operator import attrgetter

import msgspec
from msgspec import Struct

from strauss_kb.core.format.record import Record
from strauss_kb.core.graph.chains import heads
from strauss_kb.core.graph.derived import once_per_graph, page_by_page
from strauss_kb.core.graph.graph import Graph
from strauss_kb.core.graph.pages import Page
from strauss_kb.core.graph.selection import selected_on

DEFAULT_BUDGET = 25_000


class Stub(Struct, rename="camel"):
    """A superseded record without its body, which would outlive the warning in a long session."""

    concept_id: str
    title: str | None
    superseded_by: list[str]
    at: str | None


class RecordDigest(Struct, rename="camel", gc=False):
    concept_id: str
    digest: str


def stub(graph: Graph, record: Record) -> Stub:
    return Stub(record.id, record.meta.title, heads(graph, record), record.written_at)


def text_tokens(text: str) -> int:
    """A quarter of the length in UTF-16 units, as the TypeScript tool estimates."""
    units = len(text) if text.isascii() else len(text.encode("utf-16-le")) // 2
    return -(-units // 4)


def tokens(graph: Graph, records: Iterable[Record]) -> int:
    return sum(text_tokens(_handed_over(graph, record).decode()) for record in records)


@once_per_graph
def record_digests(graph: Graph, type_name: str | None) -> list[RecordDigest]:
    return sorted(
        (each for on_page in _digests_on_pages(graph, type_name) for each in on_page),
        key=attrgetter("concept_id"),
    )


@once_per_graph
def digest(graph: Graph, type_name: str | None) -> str:
    lines = (f"{each.concept_id}:{each.digest}" for each in record_digests(graph, type_name))
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()


def weight(graph: Graph, type_name: str | None) -> tuple[int, int]:
    """How many records there are of this type, or of any, and their tokens."""
    counts, costs = zip(*_weights(graph, type_name), strict=True)
    return sum(counts), sum(costs)


@page_by_page
def _weights(graph: Graph, page: Page, type_name: str | None) -> tuple[int, int]:
    records = selected_on(page, type_name)
    return len(records), tokens(graph, records)


@page_by_page
def _digests_on_pages(graph: Graph, page: Page, type_name: str | None) -> list[RecordDigest]:
    return [RecordDigest(r.id, _digest_of(graph, r)) for r in selected_on(page, type_name)]


def _digest_of(graph: Graph, record: Record) -> str:
    state = "superseded" if record.standing == "superseded" else "current"
    return f"{state}:{hashlib.sha256(_handed_over(graph, record)).hexdigest()}"


def _handed_over(graph: Graph, record: Record) -> bytes:
    if record.standing == "superseded":
        return msgspec.json.encode(stub(graph, record))
    return record.canonical + record.body.encode()
