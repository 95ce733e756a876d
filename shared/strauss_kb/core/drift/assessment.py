"""Has an anchor drifted, and how badly? Its class, severity and words, for every verb."""

from typing import Literal, NamedTuple

from strauss_kb.core.drift.checker import RecordChecker
from strauss_kb.core.drift.comparison import AnchorCheck
from strauss_kb.core.drift.history import AnchorHistory
from strauss_kb.core.drift.moves import Moves
from strauss_kb.core.format.anchor import Anchor
from strauss_kb.core.format.finding import Severity
from strauss_kb.core.format.fingerprints import baselines
from strauss_kb.core.format.record import Record
from strauss_kb.core.format.text import flatten, headline

DriftClass = Literal["moved", "cosmetic", "gone", "changed"]


class Assessment(NamedTuple):
    record: Record
    check: AnchorCheck
    kind: DriftClass | Literal["unchecked"]
    destination: Anchor | None = None

    @property
    def is_open(self) -> bool:
        """Whether it takes a reader to settle it."""
        return self.kind in ("gone", "changed")

    @property
    def severity(self) -> Severity:
        return "error" if self.is_open else "warning"

    @property
    def can_be_accepted(self) -> bool:
        return self.check.state == "drifted" and self.kind != "moved"

    @property
    def sentence(self) -> str:
        return flatten(f"{self.check.anchor.label} {self._what_happened()}")

    def _what_happened(self) -> str:
        record, check = self.record, self.check
        if self.kind == "unchecked":
            return f"could not be checked ({check.reason})"
        if self.destination:
            return (
                f"moved to {self.destination.label}; `strauss-kb reassess {record.id}` follows it"
            )
        if self.kind == "cosmetic":
            accept = f"strauss-kb anchor-resolve {record.id} --rebaseline"
            return f"was only reformatted; `{accept}` accepts that"
        what = (
            "has changed"
            if check.state == "drifted"
            else "is gone"
            if check.drift_class
            else "fails"
        )
        reason = f" ({check.reason})" if check.reason else ""
        step = f"see `strauss-kb reassess {record.id} --with-diff`"
        return f"{what}{reason}, so {in_doubt(record)}; {step}"


def in_doubt(record: Record) -> str:
    return f"“{headline(record.meta.title or record.id)}” may no longer hold"


class Assessor:
    def __init__(self, checker: RecordChecker) -> None:
        self.checker = checker
        self.history = AnchorHistory(checker.codebase)
        self.moves = Moves(checker.codebase, self.history)

    def of_record(self, record: Record) -> list[Assessment]:
        return [self.assess(record, check) for check in self.checker.failing(record)]

    def assess(self, record: Record, check: AnchorCheck) -> Assessment:
        """This may search the repository and its history, which the checker alone never does."""
        if check.state == "unchecked":
            return Assessment(record, check, "unchecked")
        if self.checker.codebase.in_work_tree(check.anchor):
            place = self.moves.destination(check)
            if place and not self._is_taken(record, place):
                return Assessment(record, check, "moved", place)
            if self._is_cosmetic(check):
                return Assessment(record, check, "cosmetic")
        return Assessment(record, check, check.drift_class or "changed")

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
