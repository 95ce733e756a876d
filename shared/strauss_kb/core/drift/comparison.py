"""Holding one anchor's baseline against one version of its file."""

from typing import Literal, NamedTuple

from strauss_kb.core.code.locators.located import Located
from strauss_kb.core.code.locators.symbol import (
    definitions,
    hash_before_grammar,
)
from strauss_kb.core.code.locators.table import fingerprint, locate
from strauss_kb.core.code.source import SourceFile, Unresolved
from strauss_kb.core.format.anchor import Anchor
from strauss_kb.core.format.fingerprints import Baseline

# Nothing was learned about the code, so these are neither drift nor a match.
UNCHECKED_REASONS = {
    "remote-unreachable",
    "repo-unauthorized",
    "default-branch-unknown",
    "ref-unavailable",
    "resolver-unavailable",
}
_GONE_REASONS = {"file-missing", "symbol-not-found", "span-out-of-range", "ref-unreadable"}


class AnchorCheck(NamedTuple):
    baseline: Baseline
    state: Literal["unstamped", "match", "drifted", "unresolved", "unchecked"]
    source: SourceFile | None = None
    located: Located | None = None
    reason: str | None = None
    candidates: tuple[str, ...] = ()
    remote_state: str | None = None

    @property
    def anchor(self) -> Anchor:
        return self.baseline.anchor

    @property
    def drift_class(self) -> Literal["changed", "gone", None]:
        if self.state == "drifted":
            return "changed"
        return "gone" if self.reason in _GONE_REASONS else None

    @property
    def has_drifted(self) -> bool:
        """Whether a stamp is known not to hold."""
        return self.state in ("drifted", "unresolved") and self.anchor.hash is not None

    @property
    def current_hash(self) -> str | None:
        """In the kind that the anchor stores."""
        return self.located.hashed.hash_in(self.anchor.hash_kind or "raw") if self.located else None

    @property
    def current_fingerprint(self) -> str | None:
        return fingerprint(self.source, self.anchor) if self.source else None

    @property
    def lines(self) -> list[str]:
        """The code that the anchor covers."""
        found = self.located
        return self.source.lines[found.start - 1 : found.end] if self.source and found else []

    @property
    def diff_size(self) -> int | None:
        if self.located is None or self.anchor.lines is None:
            return None
        return abs(self.located.hashed.lines - self.anchor.lines)


def compare(baseline: Baseline, source: SourceFile | Unresolved) -> AnchorCheck:
    anchor, stored = baseline
    if isinstance(source, Unresolved):
        return _not_found(baseline, None, source)
    located = locate(source, anchor)
    if _left_its_scope(anchor, source, located):
        return AnchorCheck(baseline, "unresolved", source, reason="symbol-not-found")
    current = fingerprint(source, anchor) if stored else None
    if isinstance(located, Unresolved):
        # A formatter can take away the `;` that the regex resolver needs to find a constant.
        if current and located.reason == "symbol-not-found":
            return AnchorCheck(baseline, "match" if current == stored else "drifted", source)
        return _not_found(baseline, source, located)
    if not anchor.hash:
        return AnchorCheck(baseline, "unstamped", source, located)
    if current:
        return AnchorCheck(baseline, "match" if current == stored else "drifted", source, located)
    if located.hashed.hash_in(anchor.hash_kind or "raw") == anchor.hash:
        return AnchorCheck(baseline, "match", source, located)
    reason = "resolver-changed" if _only_resolver_changed(anchor, source, located) else None
    return AnchorCheck(baseline, "drifted", source, located, reason)


def _not_found(baseline: Baseline, source: SourceFile | None, why: Unresolved) -> AnchorCheck:
    unchecked = why.reason in UNCHECKED_REASONS
    return AnchorCheck(baseline, "unchecked" if unchecked else "unresolved", source, None, *why)


def _left_its_scope(anchor: Anchor, source: SourceFile, located: Located | Unresolved) -> bool:
    """The regex resolver would take `B.limit` for `A.limit`, as it goes by the last name."""
    by_pattern = isinstance(located, Located) and located.hashed.resolver == "regex"
    if anchor.resolver != "tree-sitter" or not by_pattern:
        return False
    name = (anchor.symbol or "").rpartition(".")[2]
    return any(each.name == name for each in definitions(source))


def _only_resolver_changed(anchor: Anchor, source: SourceFile, located: Located) -> bool:
    return (
        anchor.resolver in ("regex", None)
        and located.hashed.resolver == "tree-sitter"
        and hash_before_grammar(source, anchor.symbol or "") == anchor.hash
    )
