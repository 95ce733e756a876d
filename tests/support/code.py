"""Asking the locators about a piece of text."""

from strauss_kb.core.code.legacy.stamps import v1_fingerprint
from strauss_kb.core.code.locators import table
from strauss_kb.core.code.source import SourceFile
from strauss_kb.core.drift.comparison import compare
from strauss_kb.core.drift.stamping import stamped
from strauss_kb.core.format.anchor import Anchor
from strauss_kb.core.format.fingerprints import Baseline


def locate(source, symbol, span=None):
    return table.locate(source, Anchor(source.path, symbol, span))


def v1_of(source, symbol):
    return v1_fingerprint(source, Anchor(source.path, symbol))


def stamp(path, text, symbol=None, span=None):
    """The baseline that `anchor-resolve` would write."""
    check = compare(Baseline(Anchor(path, symbol, span)), SourceFile(path, text))
    assert check.state == "unstamped", (symbol, check.reason, check.candidates)
    return stamped(check, "2026-01-01T00:00:00.000Z")


def after_edit(path, before, after, symbol=None, span=None):
    """The check of `after` against a stamp of `before`."""
    return compare(stamp(path, before, symbol, span), SourceFile(path, after))
