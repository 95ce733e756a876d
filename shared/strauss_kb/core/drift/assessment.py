"""Has an anchor drifted, and how badly? Its class, severity and words, for every verb."""

from typing import Literal, NamedTuple

from msgspec import structs

from strauss_kb.core.drift.checker import RecordChecker
from strauss_kb.core.drift.comparison import AnchorCheck
from strauss_kb.core.format.anchor import Anchor
from strauss_kb.core.format.finding import Severity
from strauss_kb.core.format.fingerprints import baselines
from strauss_kb.core.format.record import Record
from strauss_kb.core.format.text import few, flatten, headline

DriftClass = Literal["moved", "cosmetic", "gone", "changed"]
Kind = DriftClass | Literal["unchecked", "nearby", "overloaded", "wrong-code"]


class Assessment(NamedTuple):
    record: Record
    check: AnchorCheck
    kind: Kind
    arrival: AnchorCheck | None = None  # at the code's new address

    @property
    def destination(self) -> Anchor | None:
        return self.arrival.anchor if self.arrival else None

    @property
    def now(self) -> AnchorCheck:
        return self.arrival or self.check

    @property
    def is_open(self) -> bool:
        """Whether it takes a reader to settle it."""
        return self.kind in ("gone", "changed")

    @property
    def only_moved(self) -> bool:
        return self.kind in ("moved", "overloaded")

    @property
    def severity(self) -> Severity:
        return "error" if self.is_open else "warning"

    @property
    def can_be_accepted(self) -> bool:
        return self.now.located is not None and not self.only_moved

    @property
    def sentence(self) -> str:
        return flatten(f"{self.check.anchor.label} {self._what_happened()}")

    def _what_happened(self) -> str:
        record, check, place = self.record, self.check, self.destination
        follow = f"`strauss-kb reassess {record.id}`"
        accept = f"`strauss-kb anchor-resolve {record.id} --rebaseline`"
        match self.kind:
            case "unchecked":
                return f"could not be checked ({check.reason})"
            case "moved" if place:
                return f"moved to {place.label}; {follow} follows it"
            case "overloaded" if place:
                return f"is the same, and an overload was added; {follow} points at {place.label}"
            case "cosmetic":
                return f"was only reformatted; {accept} accepts that"
            case "nearby":
                helpers = f"it uses {few(check.nearby)}, which changed"
                return f"is the same, but {helpers}; if the record still holds, {accept}"
            case "wrong-code":
                return _on_the_wrong_code(check, record, accept)
        what = _what_changed(self.now)
        if place:
            what = f"moved to {place.label} and {what}"
        return f"{what}, so {in_doubt(record)}; see `strauss-kb reassess {record.id} --with-diff`"


def _what_changed(check: AnchorCheck) -> str:
    if check.shifts:
        return f"is written as before, but {few([*map(str, check.shifts)], 3)}"
    what = (
        "has changed" if check.state == "drifted" else "is gone" if check.drift_class else "fails"
    )
    return f"{what} ({check.reason})" if check.reason else what


def _on_the_wrong_code(check: AnchorCheck, record: Record, accept: str) -> str:
    taken, meant = check.located and check.located.start, getattr(check.meant, "start", None)
    if meant:
        step = f"it is on line {meant}. Read that, then {accept}"
    else:
        step = f"this file has no such definition. `strauss-kb anchor-set {record.id}` corrects it"
    return f"was stamped on the wrong code, at line {taken}; {step}"


def in_doubt(record: Record) -> str:
    return f"“{headline(record.meta.title or record.id)}” may no longer hold"


class Assessor:
    def __init__(self, checker: RecordChecker) -> None:
        self.checker, self.moves, self.history = checker, checker.moves, checker.moves.history

    def of_record(self, record: Record) -> list[Assessment]:
        return [self.assess(record, check) for check in self.checker.notable(record)]

    def assess(self, record: Record, check: AnchorCheck) -> Assessment:
        """This may search the repository and its history, which the checker alone never does."""
        if check.state == "unchecked":
            return Assessment(record, check, "unchecked")
        if check.remark == "overloaded" and check.located:
            place = structs.replace(check.anchor, symbol=check.located.address)
            alone = check._replace(baseline=check.baseline.at(place), remark=None)
            return Assessment(record, check, "overloaded", alone)
        if check.state == "match":
            return Assessment(record, check, "wrong-code" if check.remark else "nearby")
        if arrival := self.moves.free_arrival(check, baselines(record)):
            return Assessment(
                record, check, "moved" if arrival.state == "match" else "changed", arrival
            )
        if self.checker.codebase.in_work_tree(check.anchor) and self._is_cosmetic(check):
            return Assessment(record, check, "cosmetic")
        return Assessment(record, check, check.drift_class or "changed")

    def _is_cosmetic(self, check: AnchorCheck) -> bool:
        """For an earlier release's stamp, work out from history what today's would have been."""
        if check.state != "drifted" or check.baseline.is_current:
            return False
        then = self.history.when_stamped(check.baseline)
        if not (then and not then.check.remark and (stamp := then.check.current_fingerprint)):
            return False
        return (
            self.checker.codebase.check(check.baseline._replace(fingerprint=stamp)).state == "match"
        )
