"""The search index that an engine keeps for a base."""

import time
from functools import partial

from strauss_kb.core.store.base import Base
from strauss_kb.core.verb.caches import CachedBase
from strauss_kb.features.search.index import SearchIndex
from strauss_kb.features.search.saved import SavedIndex

PAUSE_SECONDS = 0.15
_MOST_PAUSES_AWAITED = 10


def search_index(cached: CachedBase) -> SearchIndex:
    index = SearchIndex(SavedIndex(cached.cache, str(cached.base.path), saves=not cached.resident))
    cached.when_idle.append(partial(_catch_up, index, cached.base))
    return index


def _catch_up(index: SearchIndex, base: Base) -> None:
    """Do the indexing that the next search would wait for, once changes pause."""
    if base.watched_by != "inotify":
        return
    records = base.snapshot().graph.records
    for _ in range(_MOST_PAUSES_AWAITED):
        if not index.is_behind(records):
            return
        time.sleep(PAUSE_SECONDS)
        earlier, records = records, base.snapshot().graph.records
        if records is earlier:
            index.catch_up(records)
