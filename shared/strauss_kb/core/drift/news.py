"""What happened to a base and its drift between two looks at it."""

import hashlib
from typing import NamedTuple

from strauss_kb.core.drift.checker import RecordChecker, stamped_records, watched_records
from strauss_kb.core.format.record import Record
from strauss_kb.core.graph.derived import once_per_graph
from strauss_kb.core.graph.graph import Graph
from strauss_kb.core.graph.provenance import by_hashed_file


class Look(NamedTuple):
    graph: Graph
    drift: dict[str, set[str]]
    """For each drifted record, which of its anchors and sources are."""


def look(checker: RecordChecker) -> Look:
    live = (record for record in watched_records(checker.graph) if record.live)
    drift = {record.id: places for record in live if (places := _drifted_places(checker, record))}
    return Look(checker.graph, drift)


def news(before: Look, now: Look) -> dict[str, list[str]]:
    old, new = before.graph.records, now.graph.records
    come = [record.id for record in new.not_in(old)]
    return {
        "added": sorted(id_ for id_ in come if id_ not in old),
        "changed": sorted(i for i in come if i in old and version(old[i]) != version(new[i])),
        "removed": sorted(record.id for record in old.not_in(new) if record.id not in new),
        "drifted": sorted(id_ for id_ in now.drift if now.drift[id_] != before.drift.get(id_)),
        "settled": sorted(id_ for id_ in before.drift if id_ in new and id_ not in now.drift),
    }


@once_per_graph
def files_to_watch(graph: Graph) -> frozenset[str]:
    anchors = (a for record in stamped_records(graph) if record.live for a in record.meta.anchors)
    return frozenset((*(anchor.path for anchor in anchors if anchor.hash), *by_hashed_file(graph)))


def version(record: Record) -> str:
    # Not the record's digest, which leaves out the body of a superseded record.
    return hashlib.sha256(record.canonical + record.body.encode()).hexdigest()[:16]


def _drifted_places(checker: RecordChecker, record: Record) -> set[str]:
    anchors = (check.anchor.label for check in checker.drifted(record))
    return {*anchors, *(change.resource for change in checker.changed_sources(record))}
