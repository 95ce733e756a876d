"""What `anchor-resolve` finds for each anchor, and the baseline it leaves."""

from typing import Literal, NamedTuple

from msgspec import UNSET, Struct, UnsetType, structs

from strauss_kb.core.drift.comparison import UNCHECKED_REASONS, AnchorCheck
from strauss_kb.core.format.anchor import Span
from strauss_kb.core.format.fingerprints import Baseline


class Policy(NamedTuple):
    rebaseline: bool = False
    restamp: bool = False
    read_only: bool = False


class AnchorResult(Struct, kw_only=True, rename="camel", omit_defaults=True):
    file: str
    symbol: str | None = None
    span: Span | None = None
    side: Literal["old"] | None = None
    stored_hash: str | None = None
    repo: str | None = None
    state: Literal["stamped", "unstamped", "match", "drifted", "unresolved"]
    current_hash: str | None = None
    hash_kind: str | None = None
    diff_size: int | UnsetType | None = UNSET
    resolver: str | None = None
    reason: str | None = None
    candidates: tuple[str, ...] = ()
    remote_state: str | None = None
    outcome: Literal["applied", "skipped", "failed"] | None = None
    outcome_reason: str | None = None
    rebaselined: bool = False
    refreshed: bool = False  # it matched, and its hash or fingerprint was brought up to date

    @property
    def unresolved(self) -> bool:
        return self.state == "unresolved" and self.reason not in UNCHECKED_REASONS

    @property
    def fails(self) -> bool:
        return (
            self.outcome in ("failed", "skipped")
            or (self.state == "drifted" and self.outcome != "applied")
            or (self.unresolved and self.stored_hash is not None)
        )

    def did_not_land(self, reason: str) -> None:
        if self.outcome == "applied" or self.refreshed:
            self.outcome, self.outcome_reason = "failed", reason
            self.rebaselined = self.refreshed = False
            self.state = "unstamped" if self.state == "stamped" else self.state


def resolve(check: AnchorCheck, policy: Policy, at: str) -> tuple[AnchorResult, Baseline]:
    anchor, result = check.anchor, _describe(check)
    if policy.read_only or check.state in ("unresolved", "unchecked"):
        return result, check.baseline
    if check.state == "unstamped":
        result.state, result.outcome = "stamped", "applied"
        return result, stamped(check, at)
    if policy.rebaseline and check.remote_state == "drifted-on-default":
        result.outcome, result.outcome_reason = "skipped", "pinned-ref"
    elif policy.rebaseline and (check.state == "drifted" or _hash_is_behind(check)):
        result.outcome = "applied"
        result.rebaselined, result.refreshed = check.state == "drifted", check.state == "match"
        fresh = stamped(check, at)
        result.current_hash, result.hash_kind = fresh.anchor.hash, fresh.anchor.hash_kind
        return result, fresh
    if check.state == "drifted":
        return result, check.baseline
    fingerprint = check.baseline.fingerprint
    if policy.rebaseline and not fingerprint and (fingerprint := check.current_fingerprint):
        result.refreshed = True
    if policy.restamp or not anchor.resolved_at:
        anchor = structs.replace(anchor, resolved_at=at)
    return result, Baseline(anchor, fingerprint)


def stamped(check: AnchorCheck, at: str) -> Baseline:
    anchor = structs.replace(check.anchor, resolved_at=at)
    if found := check.located and check.located.hashed:
        anchor = structs.replace(
            anchor,
            hash=found.hash,
            hash_kind=found.hash_kind,
            lines=found.lines,
            resolver=found.resolver,
        )
    return Baseline(anchor, check.current_fingerprint)


def _hash_is_behind(check: AnchorCheck) -> bool:
    return check.current_hash not in (None, check.anchor.hash)


def _describe(check: AnchorCheck) -> AnchorResult:
    anchor, found = check.anchor, check.located and check.located.hashed
    result = AnchorResult(
        file=anchor.file,
        symbol=anchor.symbol,
        span=anchor.span,
        side="old" if anchor.side == "old" else None,
        stored_hash=anchor.hash,
        repo=anchor.repo,
        state="unresolved" if check.state == "unchecked" else check.state,
        diff_size=check.diff_size if check.state == "drifted" else UNSET,
        reason=check.reason,
        candidates=check.candidates,
        remote_state=check.remote_state,
    )
    if found:
        result.current_hash = check.current_hash if anchor.hash else found.hash
        result.hash_kind = found.hash_kind if result.current_hash == found.hash else "raw"
        result.resolver = found.resolver
    return result
