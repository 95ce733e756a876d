"""Sorting drift into what a machine can settle (moved, cosmetic) and what a reader must."""

from typing import Literal, NamedTuple

from strauss_kb.core.drift.judge import Judge
from strauss_kb.core.drift.moves import Moves
from strauss_kb.core.drift.past import Past
from strauss_kb.core.drift.verdict import Verdict
from strauss_kb.core.format.anchor import Anchor
from strauss_kb.core.format.fingerprints import baselines
from strauss_kb.core.format.record import Record
from strauss_kb.core.format.text import headline

DriftClass = Literal["moved", "cosmetic", "gone", "changed"]


class Classified(NamedTuple):
    verdict: Verdict
    drift_class: DriftClass
    destination: Anchor | None = None

    @property
    def is_open(self) -> bool:
        return self.drift_class in ("gone", "changed")


class Classifier:
    def __init__(self, judge: Judge) -> None:
        self.judge = judge
        self.past = Past(judge.codebase)
        self.moves = Moves(judge.codebase, self.past)

    def of_record(self, record: Record) -> list[Classified]:
        return [self.classify(record, v) for v in self.judge.drifted(record)]

    def classify(self, record: Record, verdict: Verdict) -> Classified:
        if self.judge.codebase.in_work_tree(verdict.anchor):
            place = self.moves.destination(verdict)
            if place and not self._is_taken(record, place):
                return Classified(verdict, "moved", place)
            if self._is_cosmetic(verdict):
                return Classified(verdict, "cosmetic")
        return Classified(verdict, verdict.drift_class or "changed")

    def _is_taken(self, record: Record, place: Anchor) -> bool:
        """By another of the record's anchors, which is not moving on itself."""
        return any(
            not self.moves.destination(self.judge.codebase.check(baseline))
            for baseline in baselines(record)
            if baseline.anchor.address == place.address
        )

    def _is_cosmetic(self, verdict: Verdict) -> bool:
        """For an anchor with no fingerprint, work out from history what it would have been."""
        if verdict.state != "drifted" or verdict.baseline.fingerprint:
            return False
        now = verdict.current_fingerprint
        then = self.past.when_stamped(verdict.baseline) if now else None
        if then is None or then.verdict.current_fingerprint != now:
            return False
        return then.verdict.state == "match" or then.verdict.reason == "resolver-changed"


def what_happened(classifier: Classifier, record: Record, verdict: Verdict) -> tuple[str, str]:
    if verdict.unchecked:
        return "unchecked", f"could not be checked ({verdict.reason})"
    _, kind, place = classifier.classify(record, verdict)
    if place:
        return kind, f"moved to {place.label}; `strauss-kb reassess {record.id}` follows it"
    if kind == "cosmetic":
        accept = f"strauss-kb anchor-resolve {record.id} --rebaseline"
        return kind, f"was only reformatted; `{accept}` accepts that"
    what = "is gone" if kind == "gone" else "has changed" if verdict.state == "drifted" else "fails"
    reason = f" ({verdict.reason})" if verdict.reason else ""
    claim = f"“{headline(record.meta.title or record.id)}” may no longer hold"
    return kind, f"{what}{reason}, so {claim}; see `strauss-kb reassess {record.id} --with-diff`"
