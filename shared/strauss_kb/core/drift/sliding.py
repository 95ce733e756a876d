"""Following a span that has only a hash, as an earlier release or the TypeScript tool left it."""

from collections.abc import Iterator

from msgspec import structs

from strauss_kb.core.code.digests import hash_text
from strauss_kb.core.code.source import SourceFile
from strauss_kb.core.drift.comparison import AnchorCheck, compare
from strauss_kb.core.format.anchor import Anchor, Span
from strauss_kb.core.format.fingerprints import Baseline


def slid(today: AnchorCheck, source: SourceFile) -> AnchorCheck | None:
    """At other lines of its file. `today` has a new stamp, if history had its code to make one."""
    anchor, found = today.anchor, today.located if today.baseline.is_current else None
    copies = [s for s in _windows(source, anchor) if not found or found.touches(s.start, s.end)]
    if len(copies) == 1 and (not found or today.state == "match"):  # with its comments
        return compare(Baseline(structs.replace(anchor, span=copies[0])), source)
    if not found or (span := Span(found.start, found.end)) == anchor.span:
        return None
    return today._replace(baseline=today.baseline.at(structs.replace(anchor, span=span)))


def _windows(source: SourceFile, anchor: Anchor) -> Iterator[Span]:
    assert anchor.span
    size = anchor.lines or anchor.span.end - anchor.span.start + 1
    lines = source.lossy.lines
    for start in range(len(lines) - size + 1):
        if hash_text("\n".join(lines[start : start + size])) == anchor.hash:
            yield Span(start + 1, start + size)
