"""The symbols that a commit changed."""

from collections.abc import Iterable, Iterator

from strauss_kb.core.code.source import SourceFile, Unresolved
from strauss_kb.core.code.symbols import Symbol, symbols_in
from strauss_kb.core.git.changes import Diff, FileChange, Hunk


def changed_symbols(diff: Diff, change: FileChange) -> Iterator[str]:
    """The innermost definition around each changed line, if the new version still has it."""
    new = diff.new.source(change.path)
    if isinstance(new, Unresolved):
        return
    now = symbols_in(new) or []
    touched = list(_around(now, (hunk for hunk in change.hunks if hunk.side == "new")))
    removals = [hunk for hunk in change.hunks if hunk.side == "old"]
    if removals and diff.old and isinstance(old := diff.old.source(change.old_path), SourceFile):
        left = {each.address for each in now}
        touched += (each for each in _around(symbols_in(old) or [], removals) if each in left)
    yield from dict.fromkeys(touched)


def _around(symbols: list[Symbol], hunks: Iterable[Hunk]) -> Iterable[str]:
    # Inner definitions come later, and so take their lines over.
    lasting = (each for each in symbols if not each.is_local_value)
    owners = {n: each.address for each in lasting for n in range(each.start, each.end + 1)}
    return dict.fromkeys(
        owners[number]
        for hunk in hunks
        for number, line in enumerate(hunk.lines, hunk.start_line)
        if line.strip() and number in owners
    )
