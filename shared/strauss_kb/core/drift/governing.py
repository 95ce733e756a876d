"""Which records speak for a piece of code, most urgent first."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from strauss_kb.core.code.locators.located import Located
from strauss_kb.core.drift.checker import RecordChecker
from strauss_kb.core.format.anchor import Anchor
from strauss_kb.core.format.paths import canonical
from strauss_kb.core.format.record import Record
from strauss_kb.core.graph.chains import heads
from strauss_kb.core.graph.derived import once_per_page
from strauss_kb.core.graph.graph import Graph
from strauss_kb.core.graph.index import grouped
from strauss_kb.core.graph.pages import Page
from strauss_kb.core.graph.provenance import by_hashed_file

_STANDINGS = ("open", "current", "unsettled", "rejected")
_MATERIALITY = ("blocking", "important", None, "non-blocking")
_TYPES = {"risk": 0, "constraint": 1, "contract": 2, "decision": 3}


class Governing(NamedTuple):
    record: Record
    at: tuple[str, ...]  # the anchors that brought it here
    replaces: tuple[str, ...]  # superseded records, anchored here, that it stands in for


def governing(checker: RecordChecker, targets: Iterable[Anchor]) -> list[Governing]:
    """A target is a file, a part of one, or a folder. A superseded record yields to its heads."""
    graph, found = checker.graph, []
    for record, anchor in (pair for target in targets for pair in _anchored(checker, target)):
        for id_ in heads(graph, record) if record.standing == "superseded" else [record.id]:
            found.append((id_, (anchor.label, record.id)))
    records = [
        Governing(
            record,
            tuple(dict.fromkeys(label for label, _ in through)),
            tuple(dict.fromkeys(old for _, old in through if old != id_)),
        )
        for id_, through in grouped(found).items()
        if (record := graph.records[id_]).standing != "superseded" and not record.forgotten
    ]
    return sorted(records, key=lambda each: urgency(each.record))


def anchored_in(checker: RecordChecker, path: str) -> Iterator[tuple[Record, Anchor]]:
    """Every anchor in this file of this repository, with its record, whatever the standing."""
    graph, codebase = checker.graph, checker.codebase
    for spelled in (canonical(path), f"{codebase.root}/{path}"):
        for record in (graph.records[id_] for id_ in graph.by_file.get(spelled, ())):
            for anchor in record.meta.anchors:
                if anchor.path == spelled and not codebase.is_foreign(anchor):
                    yield record, anchor


def taken_from(checker: RecordChecker, path: str) -> list[Record]:
    """The records that cite this file as a source, and watch it."""
    return by_hashed_file(checker.graph).get(canonical(path), [])


def records_on(checker: RecordChecker, paths: Iterable[str]) -> list[Record]:
    found = {
        record.id: record
        for path in paths
        for record in (*(r for r, _ in anchored_in(checker, path)), *taken_from(checker, path))
    }
    return list(found.values())


def urgency(record: Record) -> tuple[int, int, int]:
    meta = record.meta
    kind = _TYPES.get(meta.type, len(_TYPES)) if meta.status != "resolved" else len(_TYPES) + 1
    return _STANDINGS.index(record.standing), kind, _MATERIALITY.index(meta.materiality)


@once_per_page
def _files(page: Page) -> list[str]:
    anchored = (anchor.path for record in page for anchor in record.meta.anchors)
    hashed = (each.path for record in page for each in record.meta.sources if each.file_hash)
    return sorted({*anchored, *hashed})


def _files_under(graph: Graph, folder: str) -> list[str]:
    found = set()
    for files in map(_files, graph.records.pages):
        start, end = (bisect_left(files, folder + mark) for mark in "/0")  # neighbours in ASCII
        found.update(files if folder == "." else files[start:end])
    return sorted(found)


def _anchored(checker: RecordChecker, target: Anchor) -> Iterator[tuple[Record, Anchor]]:
    is_folder = (checker.codebase.root / target.path).is_dir()
    for path in _files_under(checker.graph, target.path) if is_folder else [target.path]:
        for record, anchor in anchored_in(checker, path):
            if _overlaps(checker, anchor, target):
                yield record, anchor
        if not (target.symbol or target.span):
            yield from ((record, Anchor(path)) for record in taken_from(checker, path))


def _overlaps(checker: RecordChecker, anchor: Anchor, target: Anchor) -> bool:
    if not (target.symbol or target.span) or not (anchor.symbol or anchor.span):
        return True
    one, other = map(checker.codebase.tree.locate, (anchor, target))
    if isinstance(one, Located) and isinstance(other, Located):
        return one.overlaps(other)
    if anchor.symbol and target.symbol:  # by name, then: Till covers Till.charge, as charge does
        short, long = sorted((f".{anchor.symbol}.", f".{target.symbol}."), key=len)
        return short in long
    return True
