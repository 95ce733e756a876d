"""What `check` says of anchors that have no stamp. A base from another tool may have thousands."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from strauss_kb.core.code.worktree import FOLDER, NO_FILE
from strauss_kb.core.drift.checker import RecordChecker
from strauss_kb.core.drift.codebase import Codebase
from strauss_kb.core.drift.since import BranchChanges
from strauss_kb.core.format.anchor import Anchor
from strauss_kb.core.format.finding import Finding, Severity
from strauss_kb.core.format.fingerprints import Baseline
from strauss_kb.core.format.paths import is_glob
from strauss_kb.core.format.record import Record
from strauss_kb.core.graph.derived import once_per_page
from strauss_kb.core.graph.graph import Graph
from strauss_kb.core.graph.index import grouped
from strauss_kb.core.graph.pages import Page
from strauss_kb.errors import offering
from strauss_kb.features.changes.text import CheckFinding


class Asked(NamedTuple):
    base: Path
    root: Path  # where the findings' paths start
    requires_stamps: bool


class _Unstamped:
    """One page's, with what was last said of them."""

    def __init__(self, page: Page) -> None:
        self.pairs = [(r, a) for r in page if r.live for a in r.meta.anchors if not a.hash]
        anchors = [anchor for _, anchor in self.pairs]
        self.by_top = grouped((each.path.partition("/")[0] or "/", each.path) for each in anchors)
        # What is said of these depends on more than their own file.
        self.is_plain = not any(a.repo or a.side == "old" or is_glob(a.path) for a in anchors)
        self.said: tuple[object, list[CheckFinding]] = None, []


_unstamped = once_per_page(_Unstamped)


def unstamped_count(graph: Graph) -> int:
    return sum(len(_unstamped(page).pairs) for page in graph.records.pages)


def unwatched(
    checker: RecordChecker, branch: BranchChanges | None, asked: Asked
) -> list[CheckFinding]:
    codebase = checker.codebase
    pages = [each for page in checker.graph.records.pages if (each := _unstamped(page)).pairs]
    stamp, marks = cache(codebase.tree.stamp), {}
    kept: dict[_Unstamped, list[CheckFinding]] = {}
    for page in pages:
        stamps = [stamp(p) for top, ps in page.by_top.items() if stamp(top) != NO_FILE for p in ps]
        if page.is_plain and not branch and None not in stamps and FOLDER not in stamps:
            tops = [stamp(top) == NO_FILE for top in page.by_top]
            marks[page] = asked, codebase.root, codebase.absentees, tops, stamps
            mark, said = page.said
            kept |= {page: said} if mark == marks[page] else {}
    due = [page for page in pages if page not in kept]
    codebase.study({Baseline(anchor) for page in due for _, anchor in page.pairs})
    for page in due:
        found = _findings(codebase, page.pairs, branch, asked.requires_stamps)
        kept[page] = [CheckFinding.of(each, asked.base, asked.root) for each in found]
        if not codebase.has_stumbled:
            page.said = marks.get(page), kept[page]
    return [finding for page in pages for finding in kept[page]]


def _findings(
    codebase: Codebase,
    pairs: list[tuple[Record, Anchor]],
    branch: BranchChanges | None,
    required: bool,
) -> Iterator[Finding]:
    severity: Severity = "error" if required else "warning"
    for record, anchor in pairs:
        check = codebase.check(Baseline(anchor))
        if check.state != "unresolved" and not required:
            continue
        if branch and not branch.answers_for(record, check):
            continue
        if check.state == "unresolved":
            note = f"{anchor.label} points at nothing ({check.reason}).{offering(check.candidates)}"
            step = f"`strauss-kb anchor-set {record.id}` corrects it"
            yield Finding("unresolved", record.id, f"{note} {step}", severity)
        else:
            step = f"run `strauss-kb anchor-resolve {record.id}`"
            yield Finding("unstamped", record.id, f"{anchor.label} has no stamp; {step}", severity)
