"""The kinds of anchor. Each is a module with the three functions of `Locator`, and a row here."""

from contextlib import suppress
from typing import Protocol

from strauss_kb.core.code.grammar import GrammarUnavailable
from strauss_kb.core.code.locators import span, symbol, whole_file
from strauss_kb.core.code.locators.located import Located
from strauss_kb.core.code.source import SourceFile, Unresolved
from strauss_kb.core.format.anchor import Anchor


class Locator(Protocol):
    def fits(self, anchor: Anchor) -> bool: ...

    def locate(self, source: SourceFile, anchor: Anchor) -> Located | Unresolved: ...

    def fingerprint(self, source: SourceFile, anchor: Anchor) -> str | None:
        """None where there is no safe rule, so that the hash decides."""


LOCATORS: tuple[Locator, ...] = (span, symbol, whole_file)  # the first that fits


def locate(source: SourceFile | Unresolved, anchor: Anchor) -> Located | Unresolved:
    if isinstance(source, Unresolved):
        return source
    question = "locate", anchor.symbol, anchor.span
    return source.once(question, lambda: _locator(anchor).locate(source, anchor))


def fingerprint(source: SourceFile, anchor: Anchor) -> str | None:
    def work() -> str | None:
        with suppress(GrammarUnavailable):
            return _locator(anchor).fingerprint(source, anchor)
        return None

    return source.once(("fingerprint", anchor.symbol, anchor.span), work)


def _locator(anchor: Anchor) -> Locator:
    return next(each for each in LOCATORS if each.fits(anchor))
