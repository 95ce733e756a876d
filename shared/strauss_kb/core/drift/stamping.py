"""What `anchor-resolve` finds for each anchor, and the baseline it leaves."""

from typing import Literal, NamedTuple

from msgspec import UNSET, Struct, UnsetType, structs

from strauss_kb.core.code.locators.located import Located
from strauss_kb.core.code.locators.table import hash_of
from strauss_kb.core.code.outlines.addresses import without_scopes
from strauss_kb.core.code.source import Unresolved
from strauss_kb.core.drift.areas import AREA_HASH
from strauss_kb.core.drift.comparison import UNCHECKED_REASONS, AnchorCheck
from strauss_kb.core.format.anchor import Span
from strauss_kb.core.format.fingerprints import Baseline
from strauss_kb.core.format.text import few, headline


class Policy(NamedTuple):
    rebaseline: bool = False
    restamp: bool = False
    read_only: bool = False


class Took(Struct, rename="camel", omit_defaults=True):
    """What a new stamp covers, so that its author can see that it is the code they meant."""

    lines: list[tuple[int, int]]
    first: str
    kind: str = ""

    def __str__(self) -> str:
        ranges = [f"{start}-{end}" if end > start else str(start) for start, end in self.lines]
        noun = "line" if ranges == [str(self.lines[0][0])] else "lines"
        return f"{noun} {few(ranges)}: {self.first}"

    @property
    def caution(self) -> str | None:
        return _CAUTIONS.get(self.kind)


_CAUTIONS = {
    "pattern": "matched by a pattern, as no definition has that name; check its lines",
    "prototype": "only a declaration; to watch its body, anchor the file that has it",
}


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
    upgraded: bool = False  # it matched, and an earlier release's stamp became today's
    took: Took | None = None
    now: str | None = None  # its new address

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

    def did_not_land(self, reason: str, *, was_due: bool) -> None:
        """`was_due`: a new date was asked for, which has no outcome when it lands."""
        self.upgraded = False
        if self.outcome == "applied" or self.refreshed or was_due:
            self.outcome, self.outcome_reason = "failed", reason
            self.rebaselined = self.refreshed = False
            self.state = "unstamped" if self.state == "stamped" else self.state


def resolve(check: AnchorCheck, policy: Policy, at: str) -> tuple[AnchorResult, Baseline]:
    anchor, result = check.anchor, _describe(check)
    if policy.read_only or check.state in ("unresolved", "unchecked"):
        return result, check.baseline
    if check.state == "unstamped":
        result.state, result.outcome, result.took = "stamped", "applied", _took(check)
        return result, stamped(check, at)
    if policy.rebaseline and check.remote_state == "drifted-on-default":
        result.outcome, result.outcome_reason = "skipped", "pinned-ref"
    elif policy.rebaseline and (not check.is_quiet or _hash_is_behind(check)):
        if isinstance(meant := check.meant, Unresolved):
            result.state, result.reason, result.candidates = "unresolved", *meant
            return result, check.baseline
        result.outcome, result.took = "applied", _took(check)
        result.rebaselined, result.refreshed = not check.is_quiet, check.is_quiet
        fresh = stamped(check, at)
        if policy.restamp:
            fresh = fresh._replace(anchor=structs.replace(fresh.anchor, resolved_at=at))
        result.current_hash, result.hash_kind = fresh.anchor.hash, fresh.anchor.hash_kind
        return result, fresh
    if check.state == "drifted":
        return result, check.baseline
    fingerprint = check.baseline.fingerprint
    if check.is_quiet and not check.baseline.is_current and (current := check.current_fingerprint):
        result.refreshed, result.upgraded = policy.rebaseline and not fingerprint, True
        fingerprint, result.took = current, _took(check) if current.by == "pattern" else None
    if policy.restamp or not anchor.resolved_at:
        anchor = structs.replace(anchor, resolved_at=at)
    return result, Baseline(anchor, fingerprint)


def stamped(check: AnchorCheck, at: str | None) -> Baseline:
    """An anchor keeps its first date, so that two branches which accept one change agree."""
    first = check.anchor.hash and check.anchor.resolved_at
    anchor, meant = structs.replace(check.anchor, resolved_at=first or at), check.meant
    if not (check.source and isinstance(meant, Located)):
        return Baseline(structs.replace(anchor, hash=AREA_HASH, hash_kind="raw"))
    found = hash_of(check.source, anchor, meant)
    anchor = structs.replace(
        anchor,
        span=anchor.span and Span(meant.start, meant.end),
        hash=found.hash,
        hash_kind=found.hash_kind,
        lines=found.lines,
        resolver=found.resolver,
    )
    return Baseline(anchor, check.current_fingerprint)


def carried(arrival: AnchorCheck) -> Baseline:
    """For code that moved or changed lightly. Its helpers were not read, and keep their digests."""
    if isinstance(arrival.meant, Unresolved) or arrival.remark == "wrong-code":
        return arrival.baseline
    (anchor, now), then = stamped(arrival, None), arrival.baseline.fingerprint
    if now and then:
        uses = _as_last_read(then.uses, now.uses, arrival.nearby)
        now = structs.replace(now, uses=uses, text=now.text if uses == now.uses else "")
    return Baseline(anchor, now)


def _as_last_read(
    then: dict[str, str], now: dict[str, str], changed: tuple[str, ...]
) -> dict[str, str]:
    """A helper is known by its address, or by its own name if its class has a new one."""
    renamed = {without_scopes(name): value for name, value in then.items() if name not in now}
    uses = {name: renamed.get(without_scopes(name), value) for name, value in now.items()}
    return uses | {name: value for name, value in then.items() if name in now or name in changed}


def _took(check: AnchorCheck) -> Took | None:
    meant = check.meant
    if not (check.source and isinstance(meant, Located)):
        return None
    first = next(filter(str.strip, check.source.lines[meant.start - 1 : meant.end]), "")
    return Took(meant.parts, headline(first), meant.kind)


def _hash_is_behind(check: AnchorCheck) -> bool:
    span, found = check.anchor.span, check.located
    has_slid = span and found and (span.start, span.end) != (found.start, found.end)
    return bool(has_slid) or check.current_hash not in (None, check.anchor.hash)


def _describe(check: AnchorCheck) -> AnchorResult:
    anchor, found = check.anchor, check.hashed
    result = AnchorResult(
        file=anchor.file,
        symbol=anchor.symbol,
        span=anchor.span,
        side="old" if anchor.side == "old" else None,
        stored_hash=anchor.hash,
        repo=anchor.repo,
        state="unresolved" if check.state == "unchecked" else check.state,
        diff_size=check.diff_size if check.state == "drifted" else UNSET,
        reason=check.reason or check.remark,
        candidates=check.candidates,
        remote_state=check.remote_state,
    )
    if found:
        result.current_hash = check.current_hash if anchor.hash else found.hash
        result.hash_kind = found.hash_kind if result.current_hash == found.hash else "raw"
        result.resolver = found.resolver
    return result
