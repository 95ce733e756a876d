"""Holding one anchor's baseline against one version of its file."""

from typing import Literal, NamedTuple

from strauss_kb.core.code.legacy.stamps import Hashed
from strauss_kb.core.code.locators.located import Located, Remark, Shift, Verdict
from strauss_kb.core.code.locators.table import fingerprint, hash_of, judge, locate
from strauss_kb.core.code.outlines.table import family_of
from strauss_kb.core.code.source import SourceFile, Unresolved
from strauss_kb.core.format.anchor import Anchor
from strauss_kb.core.format.fingerprints import Baseline, Fingerprint

# Nothing was learned about the code, so these are neither drift nor a match.
UNCHECKED_REASONS = {
    "remote-unreachable",
    "repo-unauthorized",
    "default-branch-unknown",
    "ref-unavailable",
    "resolver-unavailable",
}
_GONE_REASONS = {
    "file-missing",
    "symbol-not-found",
    "span-out-of-range",
    "span-removed",
    "nothing-matches",
    "ref-unreadable",
}
_NOT_THERE = ("file-missing", "symbol-not-found")

State = Literal["unstamped", "match", "drifted", "unresolved", "unchecked"]


class Outcome(NamedTuple):
    """A check less its stamp and its file: small enough to keep."""

    state: State
    located: Located | None
    reason: str | None
    candidates: tuple[str, ...]
    remote_state: str | None
    shifts: tuple[Shift, ...]
    nearby: tuple[str, ...]
    remark: Remark
    light: bool

    def of(self, baseline: Baseline, source: SourceFile) -> "AnchorCheck":
        return AnchorCheck(baseline, self.state, source, *self[1:])


class AnchorCheck(NamedTuple):
    baseline: Baseline
    state: State
    source: SourceFile | None = None
    located: Located | None = None
    reason: str | None = None
    candidates: tuple[str, ...] = ()
    remote_state: str | None = None
    shifts: tuple[Shift, ...] = ()  # the code is the same, and these make it drift
    nearby: tuple[str, ...] = ()
    remark: Remark = None
    light: bool = False

    @property
    def anchor(self) -> Anchor:
        return self.baseline.anchor

    @property
    def outcome(self) -> Outcome:
        return Outcome(self.state, *self[3:])

    @property
    def drift_class(self) -> Literal["changed", "gone", None]:
        if self.state == "drifted":
            return "changed"
        return "gone" if self.reason in _GONE_REASONS else None

    @property
    def may_have_left(self) -> bool:
        """A C++ body that is taken out of its header leaves a prototype behind."""
        if self.state == "drifted" and self.located and self.located.kind == "prototype":
            return family_of(self.anchor.path) == "cpp"
        return self.reason in _NOT_THERE

    @property
    def has_drifted(self) -> bool:
        """Whether a stamp is known not to hold."""
        return self.state in ("drifted", "unresolved") and self.anchor.hash is not None

    @property
    def is_quiet(self) -> bool:
        return self.state == "match" and not (self.nearby or self.remark)

    @property
    def hashed(self) -> Hashed | None:
        if not (self.source and self.located):
            return None
        return hash_of(self.source, self.anchor, self.located)

    @property
    def current_hash(self) -> str | None:
        """In the kind that the anchor stores."""
        return hashed.hash_in(self.anchor.hash_kind or "raw") if (hashed := self.hashed) else None

    @property
    def meant(self) -> Located | Unresolved:
        """What a new stamp would take. An earlier release's may be on something else."""
        if not (self.source and self.located):
            return Unresolved(self.reason or "", self.candidates)
        anchor = self.anchor
        if self.baseline.is_current and not self.remark:
            return self.located
        return self.located if self._is_pinned else locate(self.source, anchor)

    @property
    def _is_pinned(self) -> bool:
        return bool(self.located and self.located.address and self.remark != "overloaded")

    @property
    def current_fingerprint(self) -> Fingerprint | None:
        if self.source and isinstance(meant := self.meant, Located):
            return fingerprint(self.source, self.anchor, meant)
        return None

    @property
    def lines(self) -> list[str]:
        """The code that the anchor covers."""
        if not (self.source and self.located):
            return []
        rows = {row for start, end in self.located.parts for row in range(start - 1, end)}
        return [self.source.lines[row] for row in sorted(rows)]

    @property
    def diff_size(self) -> int | None:
        hashed, lines = self.hashed, self.anchor.lines
        return None if hashed is None or lines is None else abs(hashed.lines - lines)


def compare(baseline: Baseline, source: SourceFile | Unresolved) -> AnchorCheck:
    if isinstance(source, Unresolved):
        return _not_found(baseline, None, source)
    found = concluded(baseline, source, judge(source, baseline))
    for rival in () if found.is_quiet else baseline.rivals:
        other = concluded(baseline, source, judge(source, rival))
        found = other if other.is_quiet or other.state == "match" != found.state else found
    return found


def concluded(baseline: Baseline, source: SourceFile, verdict: Verdict) -> AnchorCheck:
    located, same, shifts, nearby, remark, light = verdict
    if isinstance(located, Unresolved):
        return _not_found(baseline, source, located)
    if not baseline.anchor.hash:
        return AnchorCheck(baseline, "unstamped", source, located)
    found = AnchorCheck(baseline, "match", source, located, nearby=nearby)
    if same and not shifts:
        return found._replace(remark=remark)
    reason = "context-changed" if shifts else remark
    return found._replace(state="drifted", reason=reason, shifts=shifts, light=light)


def _not_found(baseline: Baseline, source: SourceFile | None, why: Unresolved) -> AnchorCheck:
    unchecked = why.reason in UNCHECKED_REASONS
    return AnchorCheck(baseline, "unchecked" if unchecked else "unresolved", source, None, *why)
