"""Records in tantivy.

A document is known by its key, a hash of everything indexed from its record. So the index alone
says what it holds, and a record whose key is there needs no work.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b
from typing import cast

import msgspec
from tantivy import DocAddress, Document, Index, Occur, Query, SchemaBuilder, Searcher

from strauss_kb.format.record import Record
from strauss_kb.search.words import Analyzer

_WRITER_HEAP_BYTES = 30_000_000
_EXACT_SCORE_BITS = 24  # of a 32-bit float
_MOST_KEYS_NAMED = 500  # past this, looking at every document is quicker
# Scored apart at equal weight, which ranks better than boosting the title.
_TEXT_FIELDS = ("head", "body")
_SCHEMA = (
    SchemaBuilder()
    .add_text_field("head", tokenizer_name="whitespace", index_option="freq")
    .add_text_field("body", tokenizer_name="whitespace", index_option="freq")
    .add_integer_field("label", indexed=True)
    .add_integer_field("key", indexed=True, fast=True)
    .build()
)


class Entry:
    """What search derives from a record, kept for as long as its file is unchanged."""

    def __init__(self, record: Record) -> None:
        self.record = record
        content = (record.id, record.meta.type, record.meta.tags, _texts(record))
        self.key = _hash(msgspec.msgpack.encode(content))
        self._terms: tuple[str, ...] = ()

    def document(self, analyze: Analyzer) -> Document:
        # Analysis is most of a build's time, and a rebuild repeats nearly every record.
        self._terms = self._terms or tuple(map(analyze, _texts(self.record)))
        document = Document()
        document.add_integer("key", self.key)
        for label in _labels(self.record.meta.type, self.record.meta.tags):
            document.add_integer("label", label)
        for field, terms in zip(_TEXT_FIELDS, self._terms, strict=True):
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
        self._clauses = [
            (term, Query.term_query(_SCHEMA, field, term, "freq"))
            for term in terms
            for field in _TEXT_FIELDS
            if searcher.doc_freq(field, term)
        ]
        self._query = _sum([clause for _, clause in self._clauses])
        if labels := _labels(type, tags):
            required = _all([Query.term_query(_SCHEMA, "label", label) for label in labels])
            self._query = _all([self._query, Query.const_score_query(required, 0.0)])

    def best(self, limit: int) -> tuple[int, list[tuple[float, int]]]:
        """How many match, and (score, key) for the best `limit` and all that tie with the last."""
        wanted = 2 * limit + 1
        while True:
            result = self._searcher.search(self._query, wanted)
            hits = result.hits
            if len(hits) < wanted or hits[-1][0] < hits[limit - 1][0]:
                break
            wanted *= 8
        hits[limit:] = [hit for hit in hits[limit:] if hit[0] == hits[limit - 1][0]]
        keys = self._keys(hits)
        total: int = result.count  # type: ignore[attr-defined]  # missing from the stubs
        return total, [(score, key) for (score, _), key in zip(hits, keys, strict=True)]

    def terms_in(self, keys: Sequence[int]) -> dict[int, frozenset[str]]:
        """Which of the terms each of these documents has."""
        if len(keys) > _MOST_KEYS_NAMED:
            among, count = Query.all_query(), self._searcher.num_docs
        else:
            # Not a term set query, which takes longer to compile than this takes to run.
            among = _any(Query.term_query(_SCHEMA, "key", key, "basic") for key in keys)
            count = len(keys)
        found: dict[int, list[str]] = defaultdict(list)
        for start in range(0, len(self._clauses), _EXACT_SCORE_BITS):
            clauses = self._clauses[start : start + _EXACT_SCORE_BITS]
            for key, terms in self._matches(clauses, among, count):
                found[key] += terms
        return {key: frozenset(found[key]) for key in keys}

    def _matches(
        self, clauses: list[tuple[str, Query]], among: Query, count: int
    ) -> Iterator[tuple[int, list[str]]]:
        """Each clause scores its own power of two, so a document's score spells out its terms."""
        query = Query.boolean_query(
            [(Occur.Must, Query.const_score_query(among, 0))]
            + [
                (Occur.Should, Query.const_score_query(clause, 1 << bit))
                for bit, (_, clause) in enumerate(clauses)
            ]
        )
        hits = self._searcher.search(query, count, count=False).hits
        terms = {
            score: [term for bit, (term, _) in enumerate(clauses) if int(score) >> bit & 1]
            for score in {score for score, _ in hits}
        }
        return zip(self._keys(hits), (terms[score] for score, _ in hits), strict=True)

    def _keys(self, hits: list[tuple[float, DocAddress]]) -> list[int]:
        addresses = [address for _, address in hits]
        return cast("list[int]", self._searcher.fast_field_values("key", addresses))


def _sum(clauses: Sequence[Query]) -> Query:
    """Any of the clauses, their scores added two at a time.

    In a flat union tantivy adds in an order that depends on the segments, and float addition of
    three numbers depends on the order. In pairs, every layout gives the same bits.
    """
    if len(clauses) < 2:
        return clauses[0] if clauses else Query.empty_query()
    half = len(clauses) // 2
    return _any([_sum(clauses[:half]), _sum(clauses[half:])])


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
