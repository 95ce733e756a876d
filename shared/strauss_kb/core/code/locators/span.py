"""An anchor on a run of lines."""

from strauss_kb.core.code.locators.located import Located, raw_hashed
from strauss_kb.core.code.source import SourceFile, Unresolved
from strauss_kb.core.format.anchor import Anchor


def fits(anchor: Anchor) -> bool:
    return anchor.span is not None


def locate(source: SourceFile, anchor: Anchor) -> Located | Unresolved:
    span = anchor.span
    if not (span and 1 <= span.start <= span.end <= len(source.lines)):
        return Unresolved("span-out-of-range")
    return Located(span.start, span.end, raw_hashed(source, span.start, span.end, "span"))


def fingerprint(source: SourceFile, anchor: Anchor) -> str | None:
    return None
