"""The symbols that a commit changed."""

from collections.abc import Iterable, Iterator

from strauss_kb.core.code.definitions import Definition
from strauss_kb.core.code.locators.symbol import (
    definition,
    definitions,
    extent_of,
    symbol_for,
)
from strauss_kb.core.code.source import SourceFile, Unresolved
from strauss_kb.core.git.changes import Diff, FileChange, Hunk


def changed_symbols(diff: Diff, change: FileChange) -> Iterator[str]:
    """The innermost definition around each changed line, if the new version still has it."""
    new = diff.new.source(change.path)
    if isinstance(new, Unresolved):
        return
    touched = list(_around(new, (hunk for hunk in change.hunks if hunk.side == "new")))
    removals = [hunk for hunk in change.hunks if hunk.side == "old"]
    if removals and diff.old and isinstance(old := diff.old.source(change.old_path), SourceFile):
        touched += filter(None, (definition(new, each.symbol) for each in _around(old, removals)))
    yield from dict.fromkeys(filter(None, (symbol_for(new, each) for each in touched)))


def _around(source: SourceFile, hunks: Iterable[Hunk]) -> Iterable[Definition]:
    # Inner definitions come later, and so take their lines over.
    extents = ((each, *extent_of(source, each)) for each in definitions(source))
    owners = {n: each for each, start, end in extents for n in range(start, end + 1)}
    return dict.fromkeys(
        owners[number]
        for hunk in hunks
        for number, line in enumerate(hunk.lines, hunk.start_line)
        if line.strip() and number in owners
    )
