"""Has an anchor drifted, and how badly? Its class, severity and words, for every verb."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal, NamedTuple

from msgspec import structs

from strauss_kb.core.code.locators.located import Located
from strauss_kb.core.drift.checker import RecordChecker
from strauss_kb.core.drift.codebase import NOT_CHECKED_OUT
from strauss_kb.core.drift.comparison import AnchorCheck
from strauss_kb.core.format.anchor import Anchor
from strauss_kb.core.format.finding import Severity
from strauss_kb.core.format.fingerprints import baselines
from strauss_kb.core.format.record import Record
from strauss_kb.core.format.text import few, flatten, headline
from strauss_kb.core.graph.warnings import Grade

if TYPE_CHECKING:
    from strauss_kb.core.drift.since import BranchChanges

DriftClass = Literal["moved", "cosmetic", "gone", "changed"]
Kind = DriftClass | Literal["unchecked", "nearby", "overloaded", "wrong-code"]

_FOR_ALL = {"light": "--light --holds", "moved": "--moved"}


class Assessment(NamedTuple):
    record: Record
    check: AnchorCheck
    kind: Kind
    arrival: AnchorCheck | None = None  # at the code's new address
    light: bool = False

    @classmethod
    def of_arrival(cls, record: Record, check: AnchorCheck, arrival: AnchorCheck) -> "Assessment":
        kind: Kind = "moved" if arrival.state == "match" else "changed"
        return cls(record, check, kind, arrival, arrival.light)

    @property
    def grade(self) -> Grade:
        """What it takes to settle it."""
        if self.light or self.kind == "cosmetic":
            return "light"
        return "moved" if self.kind == "overloaded" else self.kind

    @property
    def gravest(self) -> Grade:
        """For a reader with room for one word: moved code may also use a helper that changed."""
        return (
            "nearby" if self.grade == "moved" and self.arrival and self.now.nearby else self.grade
        )

    @property
    def next_step(self) -> str:
        return f"strauss-kb settle {_FOR_ALL.get(self.grade, self.record.id)}"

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
        now = self.now
        return isinstance(now.meant, Located) and now.remote_state != "drifted-on-default"

    @property
    def sentence(self) -> str:
        if self.check.reason == NOT_CHECKED_OUT:
            return flatten(f"{self.check.anchor.label} is not checked out here, so it was not read")
        if self.kind == "unchecked":
            step = "check --fetch" if self.check.anchor.repo else "doctor"
            return flatten(
                f"{self.check.anchor.label} {self.what_happened}; run `strauss-kb {step}`"
            )
        doubt = f", so {in_doubt(self.record)}" if self.grade in ("changed", "gone") else ""
        return flatten(
            f"{self.check.anchor.label} {self.what_happened}{doubt}; run `{self.next_step}`"
        )

    @property
    def what_happened(self) -> str:
        check, place = self.check, self.destination
        match self.kind:
            case "unchecked":
                return f"could not be checked ({check.reason})"
            case "moved" if place:
                also = f", and it uses {few(self.now.nearby)}, which changed" * bool(
                    self.now.nearby
                )
                return (
                    f"moved to {place.label}{also}"
                    if place.label != check.anchor.label
                    else "is in a renamed function"
                )
            case "overloaded" if place:
                return f"is the same, and an overload was added beside {place.symbol}"
            case "cosmetic":
                return "was only reformatted"
            case "nearby":
                return f"is the same, but it uses {few(check.nearby)}, which changed"
            case "wrong-code":
                return _on_the_wrong_code(check)
        what = _LIGHTLY if self.light else _what_changed(self.now)
        if self.light and self.now.nearby:
            what += f", and it uses {few(self.now.nearby)}, which changed more"
        return f"moved to {place.label} and {what}" if place else what


_LIGHTLY = "has changed only in type annotations or local names"


def _what_changed(check: AnchorCheck) -> str:
    if check.shifts:
        return f"is written as before, but {few([*map(str, check.shifts)], 3)}"
    what = (
        "has changed" if check.state == "drifted" else "is gone" if check.drift_class else "fails"
    )
    return f"{what} ({check.reason})" if check.reason else what


def _on_the_wrong_code(check: AnchorCheck) -> str:
    taken, meant = check.located and check.located.start, check.meant
    truth = f"it is on line {meant.start}" if isinstance(meant, Located) else "the file has none"
    return f"was stamped on the wrong code, at line {taken}, while {truth}"


def in_doubt(record: Record) -> str:
    return f"“{headline(record.meta.title or record.id)}” may no longer hold"


class Assessor:
    def __init__(self, checker: RecordChecker) -> None:
        self.checker, self.moves, self.history = checker, checker.moves, checker.moves.history

    def of_record(self, record: Record) -> list[Assessment]:
        return [self.assess(record, check) for check in self.checker.notable(record)]

    def of_all(
        self, records: Iterable[Record], branch: "BranchChanges | None" = None
    ) -> list[Assessment]:
        """Of the live ones. With a branch, only what it answers for."""
        from strauss_kb.core.drift.search_party import SearchParty

        with SearchParty(self.moves) as party:
            scout = None if branch else party.scout
            live = self.checker.studied((record for record in records if record.live), scout)
            found = [(record, check) for record in live for check in self.checker.notable(record)]
            if branch:
                found = branch.its_share(found, self.moves)
            party.finish(check for _, check in found)
        return [self.assess(*pair) for pair in found]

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
            return Assessment.of_arrival(record, check, arrival)
        regraded = self.history.as_if_stamped_today(check) if check.state == "drifted" else check
        if regraded.state == "match":
            return Assessment(record, check, "cosmetic")
        return Assessment(record, check, check.drift_class or "changed", light=regraded.light)
