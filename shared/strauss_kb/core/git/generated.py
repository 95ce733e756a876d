"""Which changed files a tool wrote. A change cannot declare that of a file that already existed."""

from collections.abc import Callable, Iterable
from posixpath import basename, dirname

from strauss_kb.core.code.file_classes import BANNER_BYTES, BANNER_LINES, banner_in
from strauss_kb.core.format.anchor import Side
from strauss_kb.core.format.text import few
from strauss_kb.core.git.changes import Diff, FileChange, Version

ATTRIBUTE = "linguist-generated"


def generated_among(version: Version, paths: Iterable[str]) -> set[str]:
    unchanged = Diff([FileChange(path, []) for path in paths], version, version)
    return set(generated_files(unchanged, notice=lambda _: None))


def generated_files(diff: Diff, notice: Callable[[str], None]) -> dict[str, str]:
    """The reason, for each path that is generated."""
    marked = diff.new.git.attribute(ATTRIBUTE, [change.path for change in diff.files])
    openings = _openings(diff.new, (change.path for change in diff.files))
    marking = [dirname(change.path) for change in diff.files if _marks_files(change)]
    suspects = [
        change
        for change in diff.files
        if marked.get(change.path, change.path not in openings or banner_in(openings[change.path]))
    ]
    before = _openings(diff.old, (change.old_path for change in suspects)) if diff.old else {}
    reasons, doubted, added = {}, [], []
    for change in suspects:
        now = openings.get(change.path)
        was = before.get(change.old_path) if diff.old else _before(change, now)
        if now is None:
            now = (was or "") if diff.old else _opening_lines(change, "new")
        claims = {}  # each reason, and whether it held before the change
        if banner := banner_in(now):
            claims[f"generated-header {banner}"] = bool(banner_in(was or ""))
        if marked.get(change.path):
            claims[ATTRIBUTE] = not any(not d or change.path.startswith(f"{d}/") for d in marking)
        if reason := next((r for r, held in claims.items() if held or was is None), None):
            reasons[change.path] = reason
            added += [] if any(claims.values()) else [change.path]
        elif claims:
            doubted.append(change.path)
    if doubted:
        notice(f"not classed as generated, as the change itself marks them so: {few(doubted)}")
    if added:
        notice(f"new files that are generated only on the change's own word: {few(added)}")
    return reasons


def _openings(version: Version, paths: Iterable[str]) -> dict[str, str]:
    return {
        path: b"\n".join(data[:BANNER_BYTES].split(b"\n")[:BANNER_LINES]).decode(errors="replace")
        for path, data in version.contents(paths)
    }


def _opening_lines(change: FileChange, side: Side) -> str:
    return "\n".join(
        line
        for hunk in change.hunks
        if hunk.side == side
        for line in hunk.lines[: max(BANNER_LINES + 1 - hunk.start_line, 0)]
    )


def _before(change: FileChange, now: str | None) -> str | None:
    """The file's old opening, as far as the hunks tell. None if the file looks new."""
    added = set(_opening_lines(change, "new").splitlines())
    kept = [line for line in (now or "").splitlines() if line.strip() and line not in added]
    if kept or any(hunk.side == "old" for hunk in change.hunks):
        return "\n".join([*kept, _opening_lines(change, "old")])
    return None


def _marks_files(change: FileChange) -> bool:
    added = (line for hunk in change.hunks if hunk.side == "new" for line in hunk.lines)
    return basename(change.path) == ".gitattributes" and any(ATTRIBUTE in line for line in added)
