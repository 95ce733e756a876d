"""Which anchors' code has moved into one file. A hook asks, so it must not check them all."""

from collections.abc import Iterator
from posixpath import basename

from strauss_kb.core.code.digests import marks_in, may_hold, sketch
from strauss_kb.core.code.outlines.table import family_of
from strauss_kb.core.code.source import SourceFile
from strauss_kb.core.drift.checker import RecordChecker
from strauss_kb.core.drift.comparison import AnchorCheck
from strauss_kb.core.format.fingerprints import Baseline, baselines
from strauss_kb.core.format.paths import canonical
from strauss_kb.core.format.record import Record
from strauss_kb.core.graph.derived import indexed

MAX_SHARING_A_MARK = 40  # a word that more anchors have says nothing about any of them


def moved_into(
    checker: RecordChecker, path: str
) -> Iterator[tuple[Record, AnchorCheck, AnchorCheck]]:
    """Each record, with its check at the old address and at the new."""
    codebase, path, index = checker.codebase, canonical(path), _by_mark(checker.graph)
    if not (index and isinstance(source := codebase.tree.source(path), SourceFile)):
        return
    family = family_of(path)
    sharing = (index.get(f"{family} {mark}", ()) for mark in (*source.marks, basename(path)))
    suspects = {
        each for holders in sharing if len(holders) <= MAX_SHARING_A_MARK for each in holders
    }
    for id_, number, words in sorted(suspects):
        record = checker.graph.records[id_]
        if may_hold(source.marks, words) and record.meta.anchors[number].path != path:
            check = codebase.check(baselines(record)[number])
            arrival = checker.moves.arrival(check) if check.drift_class == "gone" else None
            if arrival and arrival.anchor.path == path:
                yield record, check, arrival


def _marks(record: Record) -> Iterator[tuple[str, tuple[str, int, str]]]:
    for number, baseline in enumerate(baselines(record) if record.live else ()):
        anchor, words = baseline.anchor, _words(baseline)
        if anchor.hash and anchor.side != "old":
            for mark in set(marks_in(words)) or [basename(anchor.path)]:
                yield f"{family_of(anchor.path)} {mark}", (record.id, number, words)


def _words(baseline: Baseline) -> str:
    """An earlier release's stamp has only its symbol to go by."""
    stored = baseline.fingerprint
    return (stored and stored.words) or sketch(baseline.anchor.symbol or "")


_by_mark = indexed(_marks)
