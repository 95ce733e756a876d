"""The vectors that an engine keeps for a base. The model's libraries load on first use."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from strauss_kb.core.graph.pages import Records
from strauss_kb.core.verb.caches import CachedBase
from strauss_kb.core.verb.request import Request
from strauss_kb.features.search.meaning.setting import (
    INSTALL,
    Setting,
    Unusable,
    is_on,
    read_setting,
)

if TYPE_CHECKING:
    from strauss_kb.features.search.meaning.model import Model
    from strauss_kb.features.search.meaning.vectors import Closeness, VectorIndex

MAX_RECORDS = 100_000
PASSAGES_A_QUERY_AWAITS = 300  # a second or two


def model_of(setting: Setting) -> Model:
    try:
        from strauss_kb.features.search.meaning.model import loaded
    except ImportError as error:
        raise Unusable(f"its libraries do not load ({error}); {INSTALL}") from None
    return loaded(setting)


def vectors_folder(request: Request) -> Path:
    return request.cache.folder / "vectors"


def vector_index(request: Request, cached: CachedBase, records: Records) -> VectorIndex:
    """Raises Unusable."""
    if len(records) > MAX_RECORDS:
        raise Unusable(f"it is for bases of at most {MAX_RECORDS:,} records; pass --lexical")
    model = model_of(read_setting(request.caller))
    from strauss_kb.features.search.meaning.store import Store
    from strauss_kb.features.search.meaning.vectors import VectorIndex

    path = vectors_folder(request) / f"{model.setting.digest}.sqlite"
    kept = cached.slot(_kept)
    index = kept.get(path)
    if index is None or index.model is not model:
        kept.clear()
        index = kept[path] = VectorIndex(model, Store(path))
    return index


def closeness_to(
    request: Request, cached: CachedBase, records: Records, text: str
) -> Closeness | None:
    """None where words must do alone. Unless that is the user's choice, a notice says why."""
    caller = request.caller
    if not is_on(caller):
        return None
    try:
        index = vector_index(request, cached, records)
    except Unusable as reason:
        request.notice(f"searched by words alone, as search by meaning cannot run: {reason}")
        return None
    if closeness := index.closeness(records, text, PASSAGES_A_QUERY_AWAITS):
        return closeness
    if cached.resident:
        index.build_in_background(records, lambda: is_on(caller))
        rest = "the daemon is doing the rest"
    else:
        index.build_some(records, PASSAGES_A_QUERY_AWAITS)
        rest = "each query does more, and `strauss-kb setup search` does the rest"
    done = len(records) - sum(1 for _ in index.missing(records))
    request.notice(
        f"searched by words alone, as only {done:,} of {len(records):,} records "
        f"are indexed by meaning so far; {rest}"
    )
    return None


def _kept(cached: CachedBase) -> dict[Path, VectorIndex]:
    return {}
