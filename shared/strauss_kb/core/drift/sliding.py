"""Following a span that has only a hash, as an earlier release or the TypeScript tool left it."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from msgspec import structs

from strauss_kb.core.code.digests import hash_text
from strauss_kb.core.code.source import SourceFile
from strauss_kb.core.drift.comparison import AnchorCheck, compare
from strauss_kb.core.drift.history import AnchorHistory
from strauss_kb.core.format.anchor import Anchor, Span
from strauss_kb.core.format.fingerprints import Baseline

_ALIKE = 0.6


def slid(check: AnchorCheck, history: AnchorHistory) -> AnchorCheck | None:
    """The one run of lines in its file that has its hash, unless that is a twin or a new copy."""
    assert check.source
    spans = list(_windows(check.source, check.anchor))
    if len(spans) != 1:
        return None
    copy = compare(Baseline(structs.replace(check.anchor, span=spans[0])), check.source)
    then = history.when_stamped(check.baseline)
    if not (then and then.check.source):
        return copy
    had_twins = len(list(_windows(then.check.source, check.anchor))) > 1
    in_place = _line_above(check) == _line_above(then.check) != _line_above(copy)
    return None if had_twins or (in_place and _is_an_edited_copy(check, copy)) else copy


def _line_above(check: AnchorCheck) -> list[str]:
    start = check.located.start if check.located else 1
    return check.source.lines[: start - 1][-1:] if check.source else []


def _is_an_edited_copy(one: AnchorCheck, other: AnchorCheck) -> bool:
    if not (one.located and other.located) or one.located.overlaps(other.located):
        return False
    these, those = (re.findall(r"\w+|\S", "\n".join(each.lines)) for each in (one, other))
    return SequenceMatcher(None, these, those).quick_ratio() >= _ALIKE


def _windows(source: SourceFile, anchor: Anchor) -> Iterator[Span]:
    assert anchor.span
    size = anchor.lines or anchor.span.end - anchor.span.start + 1
    lines = source.lossy.lines
    for start in range(len(lines) - size + 1):
        if hash_text("\n".join(lines[start : start + size])) == anchor.hash:
            yield Span(start + 1, start + size)
