"""A base's search index, which follows whichever snapshot it is asked about."""

import threading
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import chain, islice
from typing import NamedTuple

from msgspec import Struct
from tantivy import Index, Searcher

from strauss_kb.core.format.record import Record
from strauss_kb.core.graph.pages import Records
from strauss_kb.core.graph.selection import selected_on
from strauss_kb.errors import KbError
from strauss_kb.features.search import bm25, substring
from strauss_kb.features.search.question import Question
from strauss_kb.features.search.saved import SavedIndex
from strauss_kb.features.search.words import Analyzer, Word

MAX_QUERY_CHARACTERS = 4_000
# A request that took its snapshot just before a write should not cost a rebuild.
_VIEWS_KEPT = 3


class Match(Struct, frozen=True):
    id: str
    terms: list[str]
    """The pieces of the query that this record has, as they were typed."""


class Found(Struct, frozen=True):
    total: int
    """How many records match within the filters, before the limit."""
    matches: list[Match]


class _View(NamedTuple):
    """One snapshot and the index as it was when it held exactly that snapshot."""

    records: Mapping[str, Record]
    entries: dict[int, bm25.Entry]
    """By key. Later views add to it while this one is in use, so look up and never iterate."""
    tantivy: Index | None
    """None once nothing can be added to it."""
    searcher: Searcher


def checked(text: str) -> str:
    text = text.strip()
    if len(text) > MAX_QUERY_CHARACTERS:
        raise KbError(
            "too-large",
            f"The query has {len(text):,} characters and the limit is "
            f"{MAX_QUERY_CHARACTERS:,}. Search for its key words instead.",
        )
    return text


class SearchIndex:
    """One per base, shared by threads. Scores always equal those of a freshly built index."""

    def __init__(self, saved_index: SavedIndex | None = None) -> None:
        self._saved_index = saved_index
        self._catching_up = threading.Lock()
        self._views: tuple[_View, ...] = ()  # newest first

    def search(
        self,
        records: Mapping[str, Record],
        text: str,
        *,
        type: str | None = None,
        tags: Sequence[str] = (),
        limit: int | None = None,
    ) -> Found:
        """The best matches first, ties by id. Empty text and substring matches keep base order.

        `records` must never change: the same object is taken to mean the same snapshot.
        """
        text = checked(text)
        limit = len(records) if limit is None else min(limit, len(records))
        if text:
            found = _ranked(self._view_of(records), Question(text), type, tags, limit)
            if found.total:
                return found
        return _unranked(Records.of(records), text, type, tags, limit)

    def matches(
        self, records: Mapping[str, Record], ids: Iterable[str], question: Question
    ) -> list[Match]:
        """What each of these records has of the question, which may be nothing."""
        return _matches(self._entries(records, ids), question)

    def holding(self, records: Mapping[str, Record], ids: Iterable[str], name: Word) -> list[str]:
        """Those of these records that have the name's parts side by side."""
        span = min(len(name.parts) - 1, 1)
        terms = tuple(term.text for term in name.terms() if term.last - term.first == span)
        analyze = Analyzer()
        entries = self._entries(records, ids)
        return [entry.record.id for entry in entries if entry.having(terms, analyze) == terms]

    def is_behind(self, records: Mapping[str, Record]) -> bool:
        return bool(self._views) and not self._kept_view(records)

    def catch_up(self, records: Mapping[str, Record]) -> None:
        """Do now the indexing that the first search of this snapshot would wait for."""
        self._view_of(records)

    def _entries(self, records: Mapping[str, Record], ids: Iterable[str]) -> list[bm25.Entry]:
        """The index's own, which have their terms already."""
        held = self._view_of(records).entries
        return [held[bm25.Entry(records[id_]).key] for id_ in ids]

    def _view_of(self, records: Mapping[str, Record]) -> _View:
        if view := self._kept_view(records):
            return view
        with self._catching_up:
            if view := self._kept_view(records):
                return view
            view = _next_view(self._views[0] if self._views else None, records, self._saved_index)
            self._views = (view, *self._views[: _VIEWS_KEPT - 1])
            return view

    def _kept_view(self, records: Mapping[str, Record]) -> _View | None:
        return next((view for view in self._views if view.records is records), None)


def _next_view(
    last: _View | None, records: Mapping[str, Record], saved_index: SavedIndex | None
) -> _View:
    old, new = Records.of(last.records if last else {}), Records.of(records)
    held = last.entries if last else {}
    come = {entry.key: entry for entry in map(bm25.Entry, new.not_in(old))}
    gone = {bm25.Entry(record).key for record in old.not_in(new)} - come.keys()
    missing = [entry for key, entry in come.items() if key not in held]

    if last and not (gone or missing):
        held |= come
        return last._replace(records=records)
    if not last and saved_index and (saved := saved_index.index_of(come)):
        return _View(records, come, None, saved.searcher())

    # Deleted documents would stay in BM25's statistics, so an index only ever grows. The count
    # differs if an earlier addition was interrupted after its commit.
    index = last.tantivy if last and not gone else None
    if index is None or bm25.size(index) != len(held):
        held = {key: entry for key, entry in held.items() if key not in gone}
        index, missing = bm25.new_index(), [*held.values(), *missing]
    if missing:
        bm25.add(index, missing)
    held |= come
    return _View(records, held, index, index.searcher())


def _ranked(
    view: _View, question: Question, type: str | None, tags: Sequence[str], limit: int
) -> Found:
    search = bm25.Search(view.searcher, question.terms, type, tags)
    total, scores = search.best(max(limit, 1))
    best = sorted(scores, key=lambda key: (-scores[key], view.entries[key].record.id))[:limit]
    return Found(total, _matches(map(view.entries.__getitem__, best), question))


def _matches(entries: Iterable[bm25.Entry], question: Question) -> list[Match]:
    analyze = Analyzer()
    as_typed = cache(question.as_typed)  # most hits have the same terms
    return [
        Match(entry.record.id, list(as_typed(entry.having(question.terms, analyze))))
        for entry in entries
    ]


def _unranked(
    records: Records, text: str, type: str | None, tags: Sequence[str], limit: int
) -> Found:
    needle = substring.caseless(text)
    found = [
        substring.holders(page, selected_on(page, type, tags), needle) for page in records.pages
    ]
    first = islice(chain(*found), limit)
    return Found(sum(map(len, found)), [Match(each.id, [text] if text else []) for each in first])
