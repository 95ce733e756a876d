"""What handing records to a model costs, and a digest that changes when they do."""

import hashlib
from collections.abc import Iterable, Mapping

import msgspec
from msgspec import Struct

from strauss_kb.format.record import Record
from strauss_kb.graph.chains import heads
from strauss_kb.graph.derived import once_per_graph
from strauss_kb.graph.graph import Graph, selected

DEFAULT_BUDGET = 25_000


class Stub(Struct, rename="camel"):
    """A superseded record without its body, which would outlive the warning in a long session."""

    concept_id: str
    title: str | None
    superseded_by: list[str]
    at: str | None


def stub(graph: Graph, record: Record) -> Stub:
    return Stub(record.id, record.meta.title, heads(graph, record), record.written_at)


def text_tokens(text: str) -> int:
    """A quarter of the length in UTF-16 units, as the TypeScript tool estimates."""
    units = len(text) if text.isascii() else len(text.encode("utf-16-le")) // 2
    return -(-units // 4)


def tokens(graph: Graph, records: Iterable[Record]) -> int:
    return sum(text_tokens(_handed_over(graph, record).decode()) for record in records)


def record_digest(graph: Graph, record: Record) -> str:
    state = "superseded" if record.standing == "superseded" else "current"
    return f"{state}:{hashlib.sha256(_handed_over(graph, record)).hexdigest()}"


@once_per_graph
def digest(graph: Graph, type_name: str | None) -> str:
    records = selected(graph, type_name)
    return combined({record.id: record_digest(graph, record) for record in records})


@once_per_graph
def weight(graph: Graph, type_name: str | None) -> tuple[int, int]:
    """How many records there are of this type, or of any, and their tokens."""
    records = selected(graph, type_name)
    return len(records), tokens(graph, records)


def combined(digests: Mapping[str, str]) -> str:
    lines = (f"{concept_id}:{digests[concept_id]}" for concept_id in sorted(digests))
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()


def _handed_over(graph: Graph, record: Record) -> bytes:
    if record.standing == "superseded":
        return msgspec.json.encode(stub(graph, record))
    return record.canonical + record.body.encode()
