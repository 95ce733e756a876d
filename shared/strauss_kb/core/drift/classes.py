"""Sorting drift into what a machine can settle (moved, cosmetic) and what a reader must."""

from typing import Literal, NamedTuple

from strauss_kb.core.drift.checker import RecordChecker
from strauss_kb.core.drift.comparison import AnchorCheck
from strauss_kb.core.drift.history import AnchorHistory
from strauss_kb.core.drift.moves import Moves
from strauss_kb.core.format.anchor import Anchor
from strauss_kb.core.format.fingerprints import baselines
from strauss_kb.core.format.record import Record
from strauss_kb.core.format.text import headline

DriftClass = Literal["moved", "cosmetic", "gone", "changed"]


class Classified(NamedTuple):
    check: AnchorCheck
    drift_class: DriftClass
    destination: Anchor | None = None

    @property
    def is_open(self) -> bool:
        return self.drift_class in ("gone", "changed")


class Classifier:
    def __init__(self, checker: RecordChecker) -> None:
        self.checker = checker
        self.history = AnchorHistory(checker.codebase)
        self.moves = Moves(checker.codebase, self.history)

    def of_record(self, record: Record) -> list[Classified]:
        return [self.classify(record, v) for v in self.checker.drifted(record)]

    def classify(self, record: Record, check: AnchorCheck) -> Classified:
        if self.checker.codebase.in_work_tree(check.anchor):
            place = self.moves.destination(check)
            if place and not self._is_taken(record, place):
                return Classified(check, "moved", place)
            if self._is_cosmetic(check):
                return Classified(check, "cosmetic")
        return Classified(check, check.drift_class or "changed")

    def _is_taken(self, record: Record, place: Anchor) -> bool:
        """By another of the record's anchors, which is not moving on itself."""
        return any(
            not self.moves.destination(self.checker.codebase.check(baseline))
            for baseline in baselines(record)
            if baseline.anchor.address == place.address
        )

    def _is_cosmetic(self, check: AnchorCheck) -> bool:
        """For an anchor with no fingerprint, work out from history what it would have been."""
        if check.state != "drifted" or check.baseline.fingerprint:
            return False
        now = check.current_fingerprint
        then = self.history.when_stamped(check.baseline) if now else None
        if then is None or then.check.current_fingerprint != now:
            return False
        return then.check.state == "match" or then.check.reason == "resolver-changed"


def what_happened(classifier: Classifier, record: Record, check: AnchorCheck) -> tuple[str, str]:
    if check.unchecked:
        return "unchecked", f"could not be checked ({check.reason})"
    _, kind, place = classifier.classify(record, check)
    if place:
        return kind, f"moved to {place.label}; `strauss-kb reassess {record.id}` follows it"
    if kind == "cosmetic":
        accept = f"strauss-kb anchor-resolve {record.id} --rebaseline"
        return kind, f"was only reformatted; `{accept}` accepts that"
    what = "is gone" if kind == "gone" else "has changed" if check.state == "drifted" else "fails"
    reason = f" ({check.reason})" if check.reason else ""
    claim = f"“{headline(record.meta.title or record.id)}” may no longer hold"
    return kind, f"{what}{reason}, so {claim}; see `strauss-kb reassess {record.id} --with-diff`"
