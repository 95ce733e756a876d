"""What is new since the last look at a base: for `watch`, `stamp --since` and the hooks."""

import hashlib
from collections.abc import Iterable
from typing import NamedTuple

import msgspec
from msgspec import Struct

from strauss_kb.core.code.answers import key_of
from strauss_kb.core.drift.checker import RecordChecker, watched_records
from strauss_kb.core.drift.comparison import AnchorCheck
from strauss_kb.core.drift.watched import records_watching
from strauss_kb.core.format.paths import canonical
from strauss_kb.core.format.record import Record
from strauss_kb.core.graph.derived import once_per_graph, once_per_page
from strauss_kb.core.graph.graph import Graph
from strauss_kb.core.graph.pages import Page
from strauss_kb.core.graph.warnings import SourceChange


class FailingPlace(Struct, frozen=True, rename="camel", order=True):
    """An anchor that has drifted, or a source that has changed."""

    concept_id: str
    file: str
    label: str


Doubts = dict[FailingPlace, AnchorCheck | SourceChange]


class News(NamedTuple):
    added: list[str]
    changed: list[str]
    removed: list[str]
    drifted: list[str]  # in a place where they had not
    settled: list[str]


class DriftSnapshot(Struct):
    """It can be saved. A part that is left out of two snapshots gives no news."""

    # The version of each record, packed page by page: only pages that differ are unpacked.
    pages: list[bytes] = []
    places: frozenset[FailingPlace] = frozenset()
    unreadable: frozenset[str] = frozenset()  # ids, which are neither removed nor added

    def since(self, before: "DriftSnapshot") -> News:
        now, then = _versions(self.pages, but=before.pages), _versions(before.pages, but=self.pages)
        then |= dict.fromkeys(before.unreadable, "")
        removed = then.keys() - now.keys() - self.unreadable
        return News(
            added=sorted(now.keys() - then.keys()),
            changed=sorted(id_ for id_ in now if then.get(id_, now[id_]) != now[id_]),
            removed=sorted(removed),
            drifted=_ids(self.places - before.places),
            settled=sorted({*before.drifted} - {*self.drifted} - removed - self.unreadable),
        )

    @property
    def drifted(self) -> list[str]:
        return _ids(self.places)


def failing_places(checker: RecordChecker) -> list[FailingPlace]:
    found = doubts(checker, None).items()
    return [p for p, why in found if not isinstance(why, AnchorCheck) or why.has_drifted]


def doubts(checker: RecordChecker, paths: list[str] | None) -> Doubts:
    """All that is to be said of live records, in these files or in all."""
    found = Doubts()
    records = watched_records(checker.graph) if paths is None else records_watching(checker, paths)
    for record in checker.studied(record for record in records if record.live):
        for check in checker.notable(record):
            file = checker.codebase.path_of(check.anchor)
            found[FailingPlace(record.id, file, check.anchor.label)] = check
        for change in checker.changed_sources(record):
            file = canonical(change.resource)
            found[FailingPlace(record.id, file, f"source {change.resource}")] = change
    wanted = {*(paths or ())}
    return {place: why for place, why in found.items() if paths is None or place.file in wanted}


@once_per_graph
def records_mark(graph: Graph) -> bytes:
    return key_of(*map(_page_mark, graph.records.pages))


@once_per_page
def _page_mark(page: Page) -> bytes:
    return key_of([(record.id, record.digest) for record in page])


def packed_versions(graph: Graph) -> list[bytes]:
    return [*map(_packed, graph.records.pages)]


def version(record: Record) -> str:
    """Of what it says, however its file is laid out."""
    return hashlib.sha256(record.canonical + record.body.encode()).hexdigest()[:16]


@once_per_page
def _packed(page: Page) -> bytes:
    return msgspec.msgpack.encode({record.id: version(record) for record in page})


def _versions(pages: list[bytes], but: list[bytes]) -> dict[str, str]:
    shared = set(but)
    unpacked = (msgspec.msgpack.decode(page) for page in pages if page not in shared)
    return {id_: version for page in unpacked for id_, version in page.items()}


def _ids(places: Iterable[FailingPlace]) -> list[str]:
    return sorted({place.concept_id for place in places})
