"""Records in tantivy.

A document is known by its key, a hash of everything indexed from its record. So the index alone
says what it holds, and a record whose key is there needs no work.
"""

from collections.abc import Iterable, Sequence
from hashlib import blake2b
from typing import cast

import msgspec
from tantivy import Document, Index, Occur, Query, SchemaBuilder, Searcher

from strauss_kb.core.format.record import Record
from strauss_kb.features.search.words import Analyzer

_WRITER_HEAP_BYTES = 30_000_000
# Scored apart at equal weight, which ranks better than boosting the title.
_TEXT_FIELDS = ("head", "body")
_SCHEMA = (
    SchemaBuilder()
    .add_text_field("head", tokenizer_name="whitespace", index_option="freq")
    .add_text_field("body", tokenizer_name="whitespace", index_option="freq")
    .add_integer_field("label", indexed=True)
    .add_integer_field("key", fast=True)
    .build()
)


class Entry:
    """What search derives from a record, kept for as long as its file is unchanged."""

    def __init__(self, record: Record) -> None:
        self.record = record
        content = (record.id, record.meta.type, record.meta.tags, _texts(record))
        self.key = _hash(msgspec.msgpack.encode(content))
        self._terms: tuple[str, ...] = ()

    def terms(self, analyze: Analyzer) -> tuple[str, ...]:
        """Each field's, between spaces. Kept, since analysis is most of a build's time."""
        self._terms = self._terms or tuple(f" {analyze(text)} " for text in _texts(self.record))
        return self._terms

    def having(self, terms: Iterable[str], analyze: Analyzer) -> tuple[str, ...]:
        own = "".join(self.terms(analyze))
        return tuple([term for term in terms if f" {term} " in own])

    def document(self, analyze: Analyzer) -> Document:
        document = Document()
        document.add_integer("key", self.key)
        for label in _labels(self.record.meta.type, self.record.meta.tags):
            document.add_integer("label", label)
        for field, terms in zip(_TEXT_FIELDS, self.terms(analyze), strict=True):
            document.add_text(field, terms)
        return document


def new_index(folder: str | None = None) -> Index:
    """In memory, or in a folder, where it opens what is there."""
    index = Index(_SCHEMA, folder)
    index.config_reader("manual")
    return index


def size(index: Index) -> int:
    """How many documents are committed."""
    index.reload()
    return index.searcher().num_docs


def add(index: Index, entries: Iterable[Entry]) -> None:
    """Searchers taken earlier keep seeing what they saw."""
    analyze = Analyzer()
    # A live writer holds six threads, so each batch has its own.
    writer = index.writer(_WRITER_HEAP_BYTES, num_threads=1)
    for entry in entries:
        writer.add_document(entry.document(analyze))
    writer.commit()
    writer.wait_merging_threads()
    index.reload()


class Search:
    """One query against one state of the index: any of `terms`, within the filters."""

    def __init__(
        self, searcher: Searcher, terms: Iterable[str], type: str | None, tags: Sequence[str]
    ) -> None:
        self._searcher = searcher
        # Tantivy adds the scores in this order whatever its segments, and a test holds it to that.
        self._query = _any(
            Query.term_query(_SCHEMA, field, term, "freq")
            for term in terms
            for field in _TEXT_FIELDS
            if searcher.doc_freq(field, term)
        )
        if labels := _labels(type, tags):
            required = _all([Query.term_query(_SCHEMA, "label", label) for label in labels])
            self._query = _all([self._query, Query.const_score_query(required, 0.0)])

    def best(self, limit: int) -> tuple[int, dict[int, float]]:
        """How many match, and by key the scores of the best `limit` and all that tie with them."""
        wanted = 2 * limit + 1
        while True:
            result = self._searcher.search(self._query, wanted)
            hits = result.hits
            if len(hits) < wanted or hits[-1][0] < hits[limit - 1][0]:
                break
            wanted *= 8
        hits[limit:] = [hit for hit in hits[limit:] if hit[0] == hits[limit - 1][0]]
        keys = self._searcher.fast_field_values("key", [address for _, address in hits])
        scores = dict(zip(cast("list[int]", keys), (score for score, _ in hits), strict=True))
        total: int = result.count  # type: ignore[attr-defined]  # missing from the stubs
        return total, scores


def _any(queries: Iterable[Query]) -> Query:
    return Query.boolean_query([(Occur.Should, query) for query in queries])


def _all(queries: Iterable[Query]) -> Query:
    return Query.boolean_query([(Occur.Must, query) for query in queries])


def _texts(record: Record) -> tuple[str, str]:
    meta = record.meta
    anchors = [f"{anchor.file} {anchor.symbol or ''}" for anchor in meta.anchors]
    return (
        " ".join([record.id, meta.title or "", *meta.tags]),
        " ".join([meta.description or "", *anchors, record.body]),
    )


def _labels(type: str | None, tags: Sequence[str]) -> list[int]:
    """Hashed, so that a filter is exact whatever its length or characters."""
    names = {f"tag {tag}" for tag in tags} | (set() if type is None else {f"type {type}"})
    return [_hash(name.encode(errors="surrogatepass")) for name in names]


def _hash(data: bytes) -> int:
    return int.from_bytes(blake2b(data, digest_size=8).digest(), signed=True)
