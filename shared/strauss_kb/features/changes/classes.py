"""What kind of change each file and hunk is."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from strauss_kb.core.code import file_classes as rules
from strauss_kb.core.git.changes import FileChange
from strauss_kb.features.changes.placing import Place, Placer


class FileClass(NamedTuple):
    class_: rules.Class
    reason: str


def classes_of(
    change: FileChange, placer: Placer, generated: str | None, notice: Callable[[str], None]
) -> tuple[FileClass, list[FileClass]]:
    """The file's class, and one for each of its hunks."""
    overrides = list(_overrides(change, placer, notice))
    whole = (v for place, v in overrides if not place.ranges and place.anchor.side != "old")
    of_file = next(whole, None) or _by_rule(change, generated)
    return of_file, [
        next((class_ for place, class_ in overrides if place.covers(hunk)), of_file)
        for hunk in change.hunks
    ]


def _overrides(
    change: FileChange, placer: Placer, notice: Callable[[str], None]
) -> Iterator[tuple[Place, FileClass]]:
    for record, places in placer.placed(change):
        tag = next((tag for tag in record.meta.tags if tag in rules.OVERRIDE_TAGS), None)
        if not tag or record.meta.type != "fact" or record.standing != "current":
            continue
        for place in places:
            if place.lost:
                notice(f"{record.id} is not applied: {place.anchor.label} was not found")
            else:
                yield place, FileClass(rules.OVERRIDE_TAGS[tag], f"kb-override {record.id}")


def _by_rule(change: FileChange, generated: str | None) -> FileClass:
    if generated:
        return FileClass("generated", generated)
    if class_ := rules.class_of_path(change.path):
        return FileClass(class_, f"{class_}-path")
    similar = change.similarity >= rules.MIN_RENAME_SIMILARITY
    if change.renamed_from and similar and not change.hunks:
        return FileClass("rename", f"rename {change.renamed_from}")
    lines = [text for hunk in change.hunks for line in hunk.lines if (text := line.strip())]
    boilerplate = rules.boilerplate_in(change.path)
    percent = 100 * sum(bool(boilerplate.match(line)) for line in lines) / max(len(lines), 1)
    if percent >= rules.MIN_BOILERPLATE_PERCENT:
        return FileClass("boilerplate", f"boilerplate {int(percent + 0.5)}%")
    return FileClass("source", "default")
