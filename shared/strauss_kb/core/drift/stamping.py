"""What `anchor-resolve` finds for each anchor, and the baseline it leaves."""

from typing import Literal, NamedTuple

from msgspec import UNSET, Struct, UnsetType, structs

from strauss_kb.core.drift.verdict import UNCHECKED_REASONS, Verdict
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


def resolve(verdict: Verdict, policy: Policy, at: str) -> tuple[AnchorResult, Baseline]:
    anchor, result = verdict.anchor, _describe(verdict)
    if policy.read_only or verdict.state == "unresolved":
        return result, verdict.baseline
    if verdict.state == "unstamped":
        result.state, result.outcome = "stamped", "applied"
        return result, stamped(verdict, at)
    if policy.rebaseline and verdict.remote_state == "drifted-on-default":
        result.outcome, result.outcome_reason = "skipped", "pinned-ref"
    elif policy.rebaseline and (verdict.state == "drifted" or _hash_is_behind(verdict)):
        result.outcome = "applied"
        result.rebaselined, result.refreshed = verdict.state == "drifted", verdict.state == "match"
        fresh = stamped(verdict, at)
        result.current_hash, result.hash_kind = fresh.anchor.hash, fresh.anchor.hash_kind
        return result, fresh
    if verdict.state == "drifted":
        return result, verdict.baseline
    fingerprint = verdict.baseline.fingerprint
    if policy.rebaseline and not fingerprint and (fingerprint := verdict.current_fingerprint):
        result.refreshed = True
    if policy.restamp or not anchor.resolved_at:
        anchor = structs.replace(anchor, resolved_at=at)
    return result, Baseline(anchor, fingerprint)


def stamped(verdict: Verdict, at: str) -> Baseline:
    anchor = structs.replace(verdict.anchor, resolved_at=at)
    if found := verdict.located:
        anchor = structs.replace(
            anchor,
            hash=found.hash,
            hash_kind=found.hash_kind,
            lines=found.lines,
            resolver=found.resolver,
        )
    return Baseline(anchor, verdict.current_fingerprint)


def _hash_is_behind(verdict: Verdict) -> bool:
    return verdict.current_hash not in (None, verdict.anchor.hash)


def _describe(verdict: Verdict) -> AnchorResult:
    anchor, found = verdict.anchor, verdict.located
    result = AnchorResult(
        file=anchor.file,
        symbol=anchor.symbol,
        span=anchor.span,
        side="old" if anchor.side == "old" else None,
        stored_hash=anchor.hash,
        repo=anchor.repo,
        state=verdict.state,
        diff_size=verdict.diff_size if verdict.state == "drifted" else UNSET,
        reason=verdict.reason,
        candidates=verdict.candidates,
        remote_state=verdict.remote_state,
    )
    if found:
        result.current_hash = verdict.current_hash if anchor.hash else found.hash
        result.hash_kind = found.hash_kind if result.current_hash == found.hash else "raw"
        result.resolver = found.resolver
    return result
