"""What other features ask of search."""

from collections.abc import Collection, Iterator
from itertools import chain, islice

from strauss_kb.core.format.record import Record
from strauss_kb.core.format.text import headline
from strauss_kb.core.verb.all_bases import aimed
from strauss_kb.core.verb.request import Request
from strauss_kb.features.search.meaning.cached import model_of
from strauss_kb.features.search.meaning.setting import Unusable, is_on, read_setting

MOST_CLOSE_NAMED = 3
_TITLE_COMPARED = 1_000  # characters


def name_close_records(
    request: Request, bundle: str | None, concept_id: str, known: Collection[str] = ()
) -> list[str]:
    """Tell a record's writer of live records that may be its twins, other than those `known`."""
    from strauss_kb.features.search import close  # which loads the stemmer

    cached = request.cached(bundle)
    graph = cached.base.snapshot().graph
    records = graph.records
    new = records.get(concept_id)
    if not (new and new.live and new.meta.title):
        return []
    title = new.meta.title[:_TITLE_COMPARED]
    found = chain(close.by_words(graph, title), close.by_meaning(request, cached, records, title))
    meant = {concept_id, *known, *(link.target for link in new.meta.links)}
    twins = list(islice(_live_and_new(found, meant), MOST_CLOSE_NAMED))
    for twin in twins:
        step = aimed(f"strauss-kb supersede {twin.id} {concept_id}", bundle)
        request.notice(
            f'{twin.id} is very close: "{headline(twin.meta.title or "")}"; '
            f"if the new record replaces it, run `{step}`"
        )
    return [twin.id for twin in twins]


def model_hints(request: Request) -> Iterator[str]:
    """What keeps search by meaning from running, if it is on."""
    try:
        if is_on(request.caller):
            model_of(read_setting(request.caller))
    except Unusable as reason:
        yield f"Search by meaning cannot run: {reason}."


def _live_and_new(records: Iterator[Record], seen: set[str]) -> Iterator[Record]:
    for record in records:
        if record.live and record.id not in seen:
            seen.add(record.id)
            yield record
