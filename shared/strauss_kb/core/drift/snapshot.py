"""What is new since the last look at a base: for `watch`, `stamp --since` and the hooks."""

import hashlib
from collections.abc import Iterable
from typing import NamedTuple

import msgspec
from msgspec import Struct

from strauss_kb.core.code.answers import key_of
from strauss_kb.core.drift.areas import AREA_HASH
from strauss_kb.core.drift.checker import RecordChecker, stamped_records, watched_records
from strauss_kb.core.drift.comparison import AnchorCheck
from strauss_kb.core.drift.governing import records_on
from strauss_kb.core.format.anchor import Anchor
from strauss_kb.core.format.fingerprints import Baseline
from strauss_kb.core.format.paths import canonical
from strauss_kb.core.format.record import Record
from strauss_kb.core.graph.derived import once_per_graph, once_per_page
from strauss_kb.core.graph.graph import Graph
from strauss_kb.core.graph.pages import Page
from strauss_kb.core.graph.provenance import by_hashed_file
from strauss_kb.core.graph.warnings import SourceChange

GRACE_SECONDS = 0.3  # past a deadline, for looking up what is known of a whole base


class FailingPlace(Struct, frozen=True, rename="camel", order=True):
    """An anchor that has drifted, or a source that has changed."""

    concept_id: str
    file: str
    label: str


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


def doubts(
    checker: RecordChecker, paths: list[str] | None
) -> dict[FailingPlace, AnchorCheck | SourceChange]:
    """All that is to be said of live records, in these files or in all."""
    found: dict[FailingPlace, AnchorCheck | SourceChange] = {}
    records = watched_records(checker.graph) if paths is None else records_on(checker, paths)
    for record in checker.studied(record for record in records if record.live):
        is_late = paths is None and checker.codebase.pace.is_late(by=GRACE_SECONDS)
        for check in checker.put_off(record) if is_late else checker.notable(record):
            file = checker.codebase.path_of(check.anchor)
            found[FailingPlace(record.id, file, check.anchor.label)] = check
        for change in checker.changed_sources(record):
            file = canonical(change.resource)
            found[FailingPlace(record.id, file, f"source {change.resource}")] = change
    wanted = {*(paths or ())}
    return {place: why for place, why in found.items() if paths is None or place.file in wanted}


def mark_of_all(checker: RecordChecker) -> bytes | None:
    """While it stays the same, so do the doubts. It takes a stat of each file, and no read.

    None while a file is so new that it could change again unseen.
    """
    graph, codebase = checker.graph, checker.codebase
    stamps = [codebase.tree.stamp(path) for path in _in_order(graph)]
    areas = [codebase.check(Baseline(anchor)).state for anchor in _areas(graph)]
    return None if None in stamps else key_of(records_mark(graph), stamps, areas)


@once_per_graph
def records_mark(graph: Graph) -> bytes:
    return key_of(*map(_page_mark, graph.records.pages))


@once_per_page
def _page_mark(page: Page) -> bytes:
    return key_of([(record.id, record.digest) for record in page])


@once_per_graph
def _in_order(graph: Graph) -> list[str]:
    return sorted(files_to_watch(graph))


@once_per_graph
def _areas(graph: Graph) -> list[Anchor]:
    return [a for r in stamped_records(graph) for a in r.meta.anchors if a.hash == AREA_HASH]


def packed_versions(graph: Graph) -> list[bytes]:
    return [*map(_packed, graph.records.pages)]


def version(record: Record) -> str:
    """Of what it says, however its file is laid out."""
    return hashlib.sha256(record.canonical + record.body.encode()).hexdigest()[:16]


@once_per_graph
def files_to_watch(graph: Graph) -> frozenset[str]:
    anchors = (a for record in stamped_records(graph) if record.live for a in record.meta.anchors)
    return frozenset((*(anchor.path for anchor in anchors if anchor.hash), *by_hashed_file(graph)))


@once_per_page
def _packed(page: Page) -> bytes:
    return msgspec.msgpack.encode({record.id: version(record) for record in page})


def _versions(pages: list[bytes], but: list[bytes]) -> dict[str, str]:
    shared = set(but)
    unpacked = (msgspec.msgpack.decode(page) for page in pages if page not in shared)
    return {id_: version for page in unpacked for id_, version in page.items()}


def _ids(places: Iterable[FailingPlace]) -> list[str]:
    return sorted({place.concept_id for place in places})
