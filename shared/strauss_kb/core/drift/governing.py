"""Which records speak for a piece of code, most urgent first."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from strauss_kb.core.code.locators.located import Located
from strauss_kb.core.drift.areas import AREA_HASH
from strauss_kb.core.drift.checker import RecordChecker
from strauss_kb.core.drift.moved_in import moved_into, new_name
from strauss_kb.core.format.anchor import Anchor, Span
from strauss_kb.core.format.fingerprints import baseline_of
from strauss_kb.core.format.paths import canonical, covers, is_glob
from strauss_kb.core.format.record import Record
from strauss_kb.core.graph.chains import heads
from strauss_kb.core.graph.derived import once_per_graph, once_per_page
from strauss_kb.core.graph.graph import Graph
from strauss_kb.core.graph.index import grouped
from strauss_kb.core.graph.pages import Page
from strauss_kb.core.graph.provenance import by_hashed_file

_STANDINGS = ("open", "current", "unsettled", "rejected")
_MATERIALITY = ("blocking", "important", None, "non-blocking")
_TYPES = {"risk": 0, "constraint": 1, "contract": 2, "decision": 3}


class Anchored(NamedTuple):
    record: Record
    anchor: Anchor
    now: Anchor | None = None  # where its code has moved to

    @property
    def label(self) -> str:
        return (
            f"{self.now.label} (moved from {self.anchor.label})" if self.now else self.anchor.label
        )


class Governing(NamedTuple):
    record: Record
    at: tuple[str, ...]  # the anchors that brought it here
    replaces: tuple[str, ...]  # superseded records, anchored here, that it stands in for


def governing(checker: RecordChecker, targets: Iterable[Anchor]) -> list[Governing]:
    """A target is a file, a part of one, or a folder. A superseded record yields to its heads."""
    graph, found = checker.graph, []
    for each in (each for target in targets for each in _anchored(checker, target)):
        record = each.record
        for id_ in heads(graph, record) if record.standing == "superseded" else [record.id]:
            found.append((id_, (each.label, record.id)))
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


def anchored_in(checker: RecordChecker, path: str) -> Iterator[Anchored]:
    """Every anchor on this file of this repository, with its record, whatever the standing."""
    graph, codebase, path = checker.graph, checker.codebase, canonical(path)
    spellings = [path, f"{codebase.root}/{path}", *_folders_around(path)]
    spellings += (glob for glob in _globs(graph) if glob != path and covers(glob, path))
    for spelled in spellings:
        for record in (graph.records[id_] for id_ in graph.by_file.get(spelled, ())):
            for anchor in record.meta.anchors:
                if anchor.path == spelled and not codebase.is_foreign(anchor):
                    yield Anchored(record, anchor)


def bearing_on(checker: RecordChecker, path: str) -> Iterator[Anchored]:
    """Also the anchors whose code has moved into this file."""
    yield from anchored_in(checker, path)
    yield from (Anchored(r, c.anchor, now.anchor) for r, c, now in moved_into(checker, path))


def place_of(checker: RecordChecker, found: Anchored) -> Anchor:
    """An address that names the anchor's code as the work tree has it now."""
    record, anchor, now = found
    if now or not (anchor.hash and (anchor.symbol or anchor.span)):
        return now or anchor
    check = checker.codebase.check(baseline_of(record, anchor))
    if record.live and check.has_drifted and (arrival := checker.moves.arrival(check)):
        check = arrival
    if not check.located:
        return anchor
    span = anchor.span and Span(check.located.start, check.located.end)
    return Anchor(check.anchor.file, check.located.address or check.anchor.symbol, span)


def _folders_around(path: str) -> list[str]:
    return [".", *(path[:at] for at, mark in enumerate(path) if mark == "/" and at)]


@once_per_page
def _globs_on(page: Page) -> set[str]:
    anchors = (a for record in page for a in record.meta.anchors if is_glob(a.file))
    return {a.path for a in anchors if a.hash in (None, AREA_HASH) and not (a.symbol or a.span)}


@once_per_graph
def _globs(graph: Graph) -> list[str]:
    return sorted(set[str]().union(*map(_globs_on, graph.records.pages)))


def taken_from(checker: RecordChecker, path: str) -> list[Record]:
    """The records that cite this file as a source, and watch it."""
    return by_hashed_file(checker.graph).get(canonical(path), [])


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


def _anchored(checker: RecordChecker, target: Anchor) -> Iterator[Anchored]:
    graph, root = checker.graph, checker.codebase.root
    if (root / target.path).is_dir():
        paths = [*_files_under(graph, target.path), *_files_under(graph, f"{root}/{target.path}")]
        paths += (g for g in _globs(graph) if covers(g, target.path, is_folder=True))
        for path in dict.fromkeys([target.path, *paths]):
            yield from anchored_in(checker, path)
            yield from (Anchored(record, Anchor(path)) for record in taken_from(checker, path))
    elif target.symbol or target.span:
        found = _as_named_now(checker, target.path)
        yield from (each for each in found if _overlaps(checker, place_of(checker, each), target))
    else:
        yield from _as_named_now(checker, target.path)
        yield from (Anchored(record, target) for record in taken_from(checker, target.path))


def _as_named_now(checker: RecordChecker, path: str) -> Iterator[Anchored]:
    for record, anchor, now in bearing_on(checker, path):
        yield Anchored(record, anchor, now or new_name(checker, record, anchor))


def _overlaps(checker: RecordChecker, anchor: Anchor, target: Anchor) -> bool:
    if not (anchor.symbol or anchor.span):
        return True
    if checker.codebase.path_of(anchor) != target.path:
        return False
    one, other = map(checker.codebase.tree.locate, (anchor, target))
    if isinstance(one, Located) and isinstance(other, Located):
        return one.overlaps(other)
    if anchor.symbol and target.symbol:  # by name, then: Till covers Till.charge, as charge does
        short, long = sorted((f".{anchor.symbol}.", f".{target.symbol}."), key=len)
        return short in long
    return True
