"""The kinds of anchor. Each is a module with the functions of `Locator`, and a row here."""

from typing import Protocol

from strauss_kb.core.code.grammar import GrammarUnavailable
from strauss_kb.core.code.legacy.stamps import Hashed, hashed, raw_hashed
from strauss_kb.core.code.locators import earlier, span, symbol, whole_file
from strauss_kb.core.code.locators.located import Located, Verdict
from strauss_kb.core.code.source import SourceFile, Unresolved
from strauss_kb.core.format.anchor import Anchor
from strauss_kb.core.format.fingerprints import Baseline, Fingerprint

_UNAVAILABLE = Unresolved("resolver-unavailable")


class Locator(Protocol):
    def fits(self, anchor: Anchor) -> bool: ...

    def locate(self, source: SourceFile, anchor: Anchor) -> Located | Unresolved:
        """What the address names, whatever was stamped."""

    def fingerprint(self, source: SourceFile, anchor: Anchor, located: Located) -> Fingerprint: ...

    def judge(self, source: SourceFile, anchor: Anchor, stored: Fingerprint) -> Verdict: ...


LOCATORS: tuple[Locator, ...] = (span, symbol, whole_file)  # the first that fits


def locate(source: SourceFile | Unresolved, anchor: Anchor) -> Located | Unresolved:
    if isinstance(source, Unresolved):
        return source

    try:
        return _located(source, anchor)
    except GrammarUnavailable:
        return _UNAVAILABLE


def _located(source: SourceFile, anchor: Anchor) -> Located | Unresolved:
    question = "locate", anchor.symbol, anchor.span
    return source.once(question, lambda: _locator(anchor).locate(source, anchor))


def fingerprint(source: SourceFile, anchor: Anchor, located: Located) -> Fingerprint:
    question = "fingerprint", anchor.symbol, bool(anchor.span), located
    return source.once(question, lambda: _locator(anchor).fingerprint(source, anchor, located))


def judge(source: SourceFile, baseline: Baseline) -> Verdict:
    anchor, stored = baseline

    try:
        if stored and stored.is_current:
            return _locator(anchor).judge(source, anchor, stored)
        found = _located(source, anchor)
        return earlier.judge(source, baseline, found) if anchor.hash else Verdict(found)
    except GrammarUnavailable:
        return Verdict(_UNAVAILABLE)


def hash_of(source: SourceFile, anchor: Anchor, located: Located) -> Hashed:
    """The TypeScript tool's, wherever that tool has one."""
    if anchor.span:
        return raw_hashed(source, located.start, located.end, "span")
    found = hashed(source, anchor)
    if isinstance(found, Hashed):
        return found
    return raw_hashed(source, located.start, located.end, "tree-sitter")


def _locator(anchor: Anchor) -> Locator:
    return next(each for each in LOCATORS if each.fits(anchor))
