"""The live records that say nearly what a new one says."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, takewhile

from strauss_kb.core.format.record import Record
from strauss_kb.core.graph.derived import once_per_page
from strauss_kb.core.graph.index import grouped
from strauss_kb.core.graph.pages import Page, Records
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

# A word's first letters, or one character of a script that has no spaces.
_START = re.compile(r"[\u0e00-\U0003ffff]|(?<![^\W_])[^\W_]{1,3}")


def by_meaning(
    request: Request, cached: CachedBase, records: Records, title: str
) -> Iterator[Record]:
    """None where that would mean waiting for a build. `query` and `doctor` name a broken model."""
    if is_on(request.caller):
        with suppress(Unusable):
            index = vector_index(request, cached, records)
            if closeness := index.closeness(records, title, PASSAGES_A_WRITE_AWAITS):
                yield from closeness.nearest(MEANING_FROM)


def by_words(records: Records, title: str) -> Iterator[Record]:
    """It does without the search index, which a write would have to wait for.

    The starts of words pick a few titles, and only those are stemmed and compared.
    """
    starts = _starts(" ".join(word for word in title.casefold().split() if word not in STOP_WORDS))
    having = (_by_start(page).get(start, ()) for page in records.pages for start in sorted(starts))
    shared = Counter(chain.from_iterable(having)).most_common(_TITLES_COMPARED)
    likely = takewhile(lambda each: each[1] >= SHARED_WORDS_FROM * len(starts), shared)
    own = Question(title).stems
    overlaps = {
        id_: len(own & other) / (len(own | other) or 1)
        for id_, _ in likely
        for other in [Question(records[id_].meta.title or "").stems]
    }
    close = [id_ for id_, overlap in overlaps.items() if overlap >= SHARED_WORDS_FROM]
    return (records[id_] for id_ in sorted(close, key=lambda id_: (-overlaps[id_], id_)))


@once_per_page
def _by_start(page: Page) -> dict[str, list[str]]:
    live = (record for record in page if record.live)
    return grouped((start, each.id) for each in live for start in _starts(each.meta.title or ""))


def _starts(text: str) -> set[str]:
    return set(_START.findall(text.casefold()))
