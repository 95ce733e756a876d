"""The live records that say nearly what a new one says."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

from strauss_kb.core.format.record import Record
from strauss_kb.core.graph.derived import indexed
from strauss_kb.core.graph.graph import Graph
from strauss_kb.core.graph.pages import Records
from strauss_kb.core.verb.caches import CachedBase
from strauss_kb.core.verb.request import Request
from strauss_kb.features.search.meaning.cached import vector_index
from strauss_kb.features.search.meaning.passages import MAX_PASSAGES
from strauss_kb.features.search.meaning.setting import Unusable, is_on
from strauss_kb.features.search.question import STOP_WORDS, Question

SHARED_WORDS_FROM = 0.6  # of the words that either title has
MEANING_FROM = 0.65
PASSAGES_A_WRITE_AWAITS = MAX_PASSAGES + 1  # the longest record's
_TITLES_COMPARED = 10

# A word, or one character of a script that has no spaces.
_WORD = re.compile(r"[\u0e00-\U0003ffff]|[^\W_]+")


def by_meaning(
    request: Request, cached: CachedBase, records: Records, title: str
) -> Iterator[Record]:
    """None where that would mean waiting for a build. `query` and `doctor` name a broken model."""
    if is_on(request.caller):
        with suppress(Unusable):
            index = vector_index(request, cached, records)
            if closeness := index.closeness(records, title, PASSAGES_A_WRITE_AWAITS):
                yield from closeness.nearest(MEANING_FROM)


def by_words(graph: Graph, title: str) -> Iterator[Record]:
    """It does without the search index, which a write would have to wait for.

    The starts of words pick a few titles, and only those are stemmed and compared.
    """
    starts, by_start = _starts(title), _by_start(graph)
    shared = Counter(chain.from_iterable(by_start.get(start, ()) for start in sorted(starts)))
    overlaps = {}
    for concept_id, count in shared.most_common(_TITLES_COMPARED):
        other = graph.records[concept_id].meta.title or ""
        if count < SHARED_WORDS_FROM * len(starts):
            break
        if _overlap(starts, _starts(other)) >= SHARED_WORDS_FROM:
            overlaps[concept_id] = _overlap(Question(title).stems, Question(other).stems)
    close = [id_ for id_, overlap in overlaps.items() if overlap >= SHARED_WORDS_FROM]
    return (graph.records[id_] for id_ in sorted(close, key=lambda id_: (-overlaps[id_], id_)))


@indexed
def _by_start(record: Record) -> list[tuple[str, str]]:
    return [(start, record.id) for start in _starts(record.meta.title or "") if record.live]


def _starts(title: str) -> set[str]:
    return {word[:3] for word in _WORD.findall(title.casefold()) if word not in STOP_WORDS}


def _overlap(ours: set[str], theirs: set[str]) -> float:
    return len(ours & theirs) / (len(ours | theirs) or 1)
