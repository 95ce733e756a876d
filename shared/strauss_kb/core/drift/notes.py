"""A record in one line, as a brief or a hook hands it to an agent."""

from msgspec import Struct

from strauss_kb.core.drift.checker import RecordChecker
from strauss_kb.core.drift.governing import Governing
from strauss_kb.core.drift.summary import summed_up
from strauss_kb.core.format.roles import section_for
from strauss_kb.core.format.text import few, flatten, headline
from strauss_kb.core.format.vocabulary import Standing
from strauss_kb.core.graph.warnings import RecordWarning

MAX_WHY = 400
_SAID_BY_STANDING = ("unverified", "rejected", "unsettled", "unresolved-question")


class Note(Struct, kw_only=True, rename="camel", omit_defaults=True):
    concept_id: str
    bundle_path: str | None = None  # left out for the default base
    title: str | None
    standing: Standing
    why: str | None
    warnings: list[RecordWarning]
    at: tuple[str, ...] = ()
    replaces: tuple[str, ...] = ()
    resolved: bool = False  # a risk or question that is over; its standing is current
    rejected: str | None = None  # the alternative that a decision turned down

    @property
    def name(self) -> str:
        return self.concept_id + (f" (in {flatten(self.bundle_path)})" if self.bundle_path else "")

    def __str__(self) -> str:
        if self.rejected:
            return f"- By {self.name}: {clipped(self.rejected)}"
        alerts = [f"⚠ {each}" for each in self.warnings if each.kind not in _SAID_BY_STANDING]
        state = "resolved" if self.resolved else self.standing
        parts = [
            f"- {self.name} [{state}] {headline(self.title or '(untitled)')}",
            f"why: {clipped(self.why)}" if self.why and self.why != self.title else "",
            f"at: {flatten(few(self.at))}" if self.at else "",
            f"replaces: {few(self.replaces)}" if self.replaces else "",
        ]
        return " · ".join(filter(None, [*parts, *alerts]))


def note_of(checker: RecordChecker, found: Governing, bundle: str | None) -> Note:
    record, at, replaces = found
    resolved = record.meta.status == "resolved"
    return summed_up(
        Note, checker, record, bundle_path=bundle, at=at, replaces=replaces, resolved=resolved
    )


def alternative_of(found: Governing) -> str | None:
    section = section_for("rejected", found.record) if found.record.live else None
    return section.text if section else None


def clipped(text: str) -> str:
    flat = flatten(text)
    return flat if len(flat) <= MAX_WHY else flat[: MAX_WHY - 1] + "…"
