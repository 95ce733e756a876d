"""A short diff of one change, against the code that was really stamped."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from textwrap import dedent

from strauss_kb.core.code.locators.located import Located, Shift
from strauss_kb.core.code.locators.table import locate
from strauss_kb.core.code.outlines.outline import AROUND
from strauss_kb.core.code.source import SourceFile
from strauss_kb.core.drift.assessment import Assessment
from strauss_kb.core.drift.history import AnchorHistory
from strauss_kb.core.format.anchor import Anchor
from strauss_kb.core.format.text import counted

CONTEXT_LINES = 2
MAX_LINES = 60
MAX_LINE_LENGTH = 300

Numbered = list[tuple[int, str]]


def diff_of(history: AnchorHistory, found: Assessment) -> list[str] | None:
    """None if the stamped code cannot be found."""
    now = found.now
    if found.only_moved:
        return []
    if now.shifts:  # the stamp itself has their earlier wording
        return [line for shift in now.shifts for line in _shifted(shift)]
    then = found.kind != "wrong-code" and history.when_stamped(found.check.baseline)
    if not then:
        return None
    if found.kind != "nearby":
        return [*_hunks(_numbered(then.check.source, then.check.located), _now(found))] or None
    if not set(then.check.nearby).isdisjoint(now.nearby):
        return None
    pairs = ((_helper(then.check.source, name), _helper(now.source, name)) for name in now.nearby)
    return [line for pair in pairs for line in _hunks(*pair)]


def code_of(found: Assessment) -> list[str]:
    """As it is now."""
    now = found.now
    helpers = [line for name in now.nearby for line in _helper(now.source, name)]
    return [text for _, text in (helpers if found.kind == "nearby" else _now(found))]


def shortened(lines: list[str], most: int = MAX_LINES) -> str:
    rest = [f"… {counted(len(lines) - most, 'more line')}"] if len(lines) > most else []
    cut = (line[:MAX_LINE_LENGTH] + "…" * (len(line) > MAX_LINE_LENGTH) for line in lines[:most])
    return "\n".join([*cut, *rest])


def _now(found: Assessment) -> Numbered:
    return _numbered(found.now.source, found.now.meant)


def _helper(source: SourceFile | None, name: str) -> Numbered:
    return _numbered(source, source and locate(source, Anchor(source.path, name)))


def _numbered(source: SourceFile | None, located: object) -> Numbered:
    if not (source and isinstance(located, Located)):
        return []
    numbers = sorted({row for start, end in located.parts for row in range(start, end + 1)})
    return [(number, source.lines[number - 1]) for number in numbers]


def _hunks(old: Numbered, new: Numbered) -> Iterator[str]:
    """A definition that was only indented further does not differ on every line."""
    before, after = (dedent("\n".join(text for _, text in each)).split("\n") for each in (old, new))
    matcher = SequenceMatcher(None, before[: len(old)], after[: len(new)])
    for group in matcher.get_grouped_opcodes(CONTEXT_LINES):
        (_, old_from, _, new_from, _), (_, _, old_to, _, new_to) = group[0], group[-1]
        yield f"@@ -{_range(old[old_from:old_to])} +{_range(new[new_from:new_to])} @@"
        for tag, old_from, old_to, new_from, new_to in group:
            if tag != "equal":
                yield from (f"-{text}" for _, text in old[old_from:old_to])
            yield from (f"{' ' if tag == 'equal' else '+'}{t}" for _, t in new[new_from:new_to])


def _range(lines: Numbered) -> str:
    return f"{lines[0][0] if lines else 0},{len(lines)}"


def _shifted(shift: Shift) -> Iterator[str]:
    for mark, text in (("-", shift.before), ("+", shift.after)):
        if text:
            yield mark + (text if shift.key == AROUND else f"import {text}")
