"""One ranking from words and meaning.

Records that hold a name from the query come first, since a model does not tell `get_user` from
`get_users`. The rest go by similarity, with a bonus for their rank by words.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING, Literal, NamedTuple

from strauss_kb.core.format.record import Record
from strauss_kb.core.graph.pages import Records
from strauss_kb.features.search.index import Found, Match, SearchIndex
from strauss_kb.features.search.meaning.passages import passages
from strauss_kb.features.search.question import Question

if TYPE_CHECKING:
    from strauss_kb.features.search.meaning.vectors import Closeness

POOL = 50  # from each side; the other matches by words follow in their own order
WORDS_BONUS = 0.08
BONUS_HALVED_AT = 3
RELATED_FROM = 0.2
STRONG_FROM = 0.32

FoundBy = Literal["name", "words", "meaning"]


class Evidence(NamedTuple):
    """Why a record is a hit."""

    found_by: list[FoundBy]
    similarity: float
    passage: str
    weak: bool


class Blend:
    """One query against one snapshot. The order does not depend on how many hits are asked for."""

    def __init__(
        self,
        index: SearchIndex,
        closeness: Closeness,
        records: Records,
        text: str,
        type: str | None,
        tags: Sequence[str],
    ) -> None:
        self._index, self._closeness, self._records = index, closeness, records
        self._text, self._type, self._tags = text.strip(), type, tags
        self._question = question = Question(text)
        by_words = self._by_words(text, POOL)
        ranks = {match.id: rank for rank, match in enumerate(by_words.matches)}
        self._named = self._holding_a_name(by_words)
        near = islice(filter(self._passes, closeness.nearest(RELATED_FROM)), POOL)
        others = {*self._named, *(record.id for record in near)} - ranks.keys()
        pool = [*by_words.matches, *index.matches(records, others, question)]
        self._total = by_words.total + sum(not match.terms for match in pool)

        def place(match: Match) -> tuple[int, float, str]:
            rank = ranks.get(match.id)
            if match.id in self._named and question.is_one_word:
                return self._named[match.id], POOL if rank is None else rank, match.id
            bonus = 0 if rank is None else WORDS_BONUS / (1 + rank / BONUS_HALVED_AT)
            return self._named.get(match.id, 0), -closeness.of(match.id) - bonus, match.id

        self._pool = sorted(pool, key=place)

    def best(self, limit: int | None) -> Found:
        matches = self._pool
        if len(matches) < self._total and (limit is None or limit > len(matches)):
            pooled = {match.id for match in matches}
            rest = self._by_words(self._text, limit and limit + len(pooled)).matches
            matches = [*matches, *(match for match in rest if match.id not in pooled)]
        return Found(max(self._total, len(matches)), matches[:limit])

    def evidence(self, match: Match) -> Evidence:
        cosines = self._closeness.of_passages(match.id)
        similarity = self._closeness.of(match.id)
        by: dict[FoundBy, object] = {
            "name": match.id in self._named,
            "words": match.terms,
            "meaning": similarity >= RELATED_FROM,
        }
        title, *texts = passages(self._records[match.id])
        terms = [] if by["meaning"] and not by["name"] else [t.casefold() for t in match.terms]
        _, _, passage = max(
            (
                (sum(term in text.casefold() for term in terms), cosine, text)
                for text, cosine in zip(texts, cosines[1:], strict=True)
            ),
            default=(0, 0, title),
        )
        is_strong = by["name"] or similarity >= STRONG_FROM or self._question.is_all(match.terms)
        found_by = [way for way, holds in by.items() if holds]
        return Evidence(found_by, round(similarity, 3), passage, not is_strong)

    def _holding_a_name(self, by_words: Found) -> dict[str, int]:
        """Each with its tier: an id's own record goes before those that mention a name."""
        records, question = self._records, self._question
        named: dict[str, int] = {}
        for name in question.names:
            found = by_words if question.is_one_word else self._by_words(name.text, POOL)
            ids = [match.id for match in found.matches]
            named |= dict.fromkeys(self._index.holding(records, ids, name), -1)
        own = (records.get(word.text.removesuffix(".md")) for word in question.names)
        return named | {record.id: -2 for record in own if record and self._passes(record)}

    def _by_words(self, text: str, limit: int | None) -> Found:
        return self._index.search(
            self._records, text, type=self._type, tags=self._tags, limit=limit
        )

    def _passes(self, record: Record) -> bool:
        return self._type in (None, record.meta.type) and {*self._tags} <= {*record.meta.tags}
