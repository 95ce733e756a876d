"""All of a record's warnings: those of the base, then those of the code. Computed, never stored."""

from collections.abc import Callable
from datetime import datetime
from functools import cached_property

from strauss_kb.drift.codebase import Codebase
from strauss_kb.drift.verdict import Verdict
from strauss_kb.format.fingerprints import baseline_of
from strauss_kb.format.record import Record
from strauss_kb.graph.graph import Graph, once_per_graph
from strauss_kb.graph.warnings import AnchorDrift, RecordWarning, warnings

_FILES_ASKED_OF_GIT = 50


@once_per_graph
def stamped_records(graph: Graph) -> list[Record]:
    return [r for r in graph.records.values() if any(anchor.hash for anchor in r.meta.anchors)]


class Judge:
    def __init__(
        self,
        graph: Graph,
        now: datetime,
        codebase: Codebase,
        doubt_root: Callable[[str], None] | None,
    ) -> None:
        """`doubt_root` is given when the root was guessed, and is told if the guess looks wrong."""
        self.graph, self.now, self.codebase = graph, now, codebase
        self._doubt_root = doubt_root
        self.doubted_root = False  # whether missing files have been excused for that

    def warnings(self, record: Record) -> list[RecordWarning]:
        return warnings(self.graph, record, self.now) + self.code_warnings(record)

    def code_warnings(self, record: Record) -> list[RecordWarning]:
        if not (failing := self.failing(record)):
            return []
        drifted = tuple(_summary(verdict) for verdict in failing if not verdict.unchecked)
        unchecked = tuple(_summary(verdict) for verdict in failing if verdict.unchecked)
        found = [
            RecordWarning("drifted", anchors=drifted),
            RecordWarning("unchecked", anchors=unchecked),
        ]
        return [warning for warning in found if warning.anchors]

    def failing(self, record: Record) -> list[Verdict]:
        """The stamped anchors that do not match."""
        found = []
        for anchor in record.meta.anchors:
            if anchor.hash:
                verdict = self.codebase.check(baseline_of(record, anchor))
                if verdict.state != "match" and not self._excused(verdict):
                    found.append(verdict)
        return found

    def _excused(self, verdict: Verdict) -> bool:
        missing = verdict.reason == "file-missing" and self.codebase.in_work_tree(verdict.anchor)
        return missing and self._root_looks_wrong

    @cached_property
    def _root_looks_wrong(self) -> bool:
        """Not one anchored file is there, and git has never heard of them either."""
        if self._doubt_root is None:
            return False
        paths = []
        for anchor in (a for r in stamped_records(self.graph) for a in r.meta.anchors if a.hash):
            if self.codebase.in_work_tree(anchor):
                found = self.codebase.tree.source(anchor.path)
                if getattr(found, "reason", None) != "file-missing":
                    return False
                paths.append(anchor.path)
        if self.codebase.git.line("rev-list", "-1", "HEAD", "--", *paths[:_FILES_ASKED_OF_GIT]):
            return False
        self.doubted_root = True
        self._doubt_root(
            f"drift was not checked: no anchored file is under {self.codebase.root}; "
            "if the code is elsewhere, pass --repo-root"
        )
        return True


def _summary(verdict: Verdict) -> AnchorDrift:
    anchor = verdict.anchor
    return AnchorDrift(
        file=anchor.file,
        symbol=anchor.symbol,
        span=anchor.span,
        diff_size=verdict.diff_size,
        reason=verdict.reason,
        repo=anchor.repo,
        remote_state=verdict.remote_state,
        drift_class=verdict.drift_class,
        candidates=verdict.candidates,
    )
