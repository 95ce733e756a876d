"""Uncommitted edits to code that moved unsettled. The ledger has its drift at the old address."""

from collections.abc import Iterable, Iterator

from strauss_kb.core.code.outlines.table import family_of
from strauss_kb.core.drift.codebase import Codebase
from strauss_kb.core.drift.comparison import AnchorCheck
from strauss_kb.core.drift.moved_in import moved_into
from strauss_kb.core.git import reflog
from strauss_kb.core.verb.bases import OpenBase
from strauss_kb.features.agents import news
from strauss_kb.features.agents.ledger import NO_CODE, code_of
from strauss_kb.features.agents.session import Drift, Ledger


def excuse(base: OpenBase, ledger: Ledger) -> None:
    """Those that are there by now are the person's."""
    edits = _edits(base, ledger, _edited_files(base.checker.codebase, ledger))
    ledger.excused.update(change for _, change in edits)


def claim(base: OpenBase, ledger: Ledger, by: str, files: Iterable[str]) -> list[Drift]:
    """Any other in these files makes the drift the agent's. Returns what was nobody's."""
    claimed = []
    for drift, change in _edits(base, ledger, files):
        is_new = drift.by is None and change not in ledger.excused
        if is_new and not reflog.position(base.checker.codebase.git).is_merging:
            drift.by, drift.is_known = by, False
            claimed.append(drift)
    return claimed


def review(base: OpenBase, ledger: Ledger, by: str, began: int) -> None:
    """At a stop: an edit may have been undone, or made by a command."""
    claimed = [drift for drift in _lost(ledger) if drift.by is not None]
    found = news.assessed(base, claimed) if claimed else {}
    for drift in claimed:
        if drift.place in found and found[drift.place].gravest == "moved":
            drift.by = None
            ledger.owned.pop(drift.change, None)
    tree, files = base.checker.codebase.tree, _edited_files(base.checker.codebase, ledger)
    claim(base, ledger, by, (path for path in files if not tree.is_unchanged_since(path, began)))


def _lost(ledger: Ledger) -> list[Drift]:
    """The anchors that name nothing, through no doing of an agent's."""
    return [each for each in ledger.drift if each.code == NO_CODE and each.change in ledger.excused]


def _edited_files(codebase: Codebase, ledger: Ledger) -> Iterator[str]:
    for family in {family_of(each.place.file) for each in _lost(ledger)}:
        yield from sorted(codebase.changed_since("HEAD", family))


def _edits(
    base: OpenBase, ledger: Ledger, files: Iterable[str]
) -> Iterator[tuple[Drift, tuple[str, ...]]]:
    """Each with its `change`, for the code at the new place."""
    lost = {(each.place.concept_id, each.place.label): each for each in _lost(ledger)}
    codebase = base.checker.codebase
    for path in files if lost else ():
        for record, check, arrival in moved_into(base.checker, path):
            drift = lost.get((record.id, check.anchor.label))
            if drift and (arrival.has_drifted or arrival.nearby):
                now = code_of(codebase.check(arrival.baseline))
                if now != code_of(_as_committed(codebase, arrival)):
                    yield drift, (*drift.change, now)


def _as_committed(codebase: Codebase, check: AnchorCheck) -> AnchorCheck:
    source = codebase.source_at(codebase.git.head or "", check.anchor.path)
    return codebase.comparer.compare(check.baseline, source)
