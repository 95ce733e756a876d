"""Asking the locators about a piece of text."""

from strauss_kb.core.code.locators import table
from strauss_kb.core.format.anchor import Anchor


def locate(source, symbol, span=None):
    return table.locate(source, Anchor(source.path, symbol, span))


def fingerprint_in(source, symbol):
    return table.fingerprint(source, Anchor(source.path, symbol))
