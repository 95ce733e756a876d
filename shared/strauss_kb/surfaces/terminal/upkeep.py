"""Views of a base as a whole: its log, its problems and its health."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import msgspec
from rich.text import Text

from strauss_kb.core.format.text import counted, few, flatten
from strauss_kb.core.verb import terminal as parts
from strauss_kb.core.verb.terminal import View, columns, done, indented, line, name, quiet, severity

if TYPE_CHECKING:
    from strauss_kb.commands.describe import TypeDescription
    from strauss_kb.commands.doctor import Health
    from strauss_kb.core.format.log import Log
    from strauss_kb.core.graph.health import Group
    from strauss_kb.core.graph.validation import Problem

ORPHANS_NAMED = 3


def log(found: Log) -> View:
    width = max((len(flatten(entry["operation"])) for entry in found.entries), default=0)
    for entry in found.entries:
        yield line(
            quiet(entry["at"][:19].replace("T", " ")),
            Text(flatten(entry["operation"]).ljust(width), style="bold"),
            name(entry["conceptId"]),
            flatten(f"→ {entry['target']}") if "target" in entry else None,
            quiet(f"by {entry['by']}"),
            flatten(str(entry.get("reason", ""))),
        )
    for bad in found.malformed:
        yield Text(f"⚠ line {bad.line} is malformed: {flatten(bad.text)}", style="yellow")
    if not found.entries:
        yield quiet("No entries.")




def health(report: Health) -> View:
    if report.packets is not None:
        from strauss_kb.commands.doctor import as_text

        yield from parts.report(as_text(report), wrap=True)
        return
    for group in report.groups:
        if group.count:
            yield line(Text(f"⚠ {group.check} ({group.count})", "yellow"), quiet(group.headline))
            yield from (*map(indented, _findings(group)), "")
    if clear := [group.check for group in report.groups if not group.count]:
        yield done(quiet(f"Clear: {', '.join(clear)}"))
    verdict = "nothing to repair" if report.healthy else counted(report.finding_count, "finding")
    yield Text(f"{counted(report.record_count, 'record')}, {verdict}.", style="bold")


def _findings(group: Group) -> View:
    if group.check != "orphaned":
        return [line(name(each.concept_id), flatten(each.note)) for each in group.findings]
    # Nearly every record of a young base is one, and each has the same note.
    ids = [each.concept_id for each in group.findings]
    rest = quiet("(--json has all)") if len(ids) > ORPHANS_NAMED else None
    return [line(name(few(ids, ORPHANS_NAMED)), rest, between=" ")]


def schemas(found: dict[str, Any]) -> View:
    """As JSON, since a schema is there to be copied."""
    return parts.report(msgspec.json.format(msgspec.json.encode(found)).decode(), wrap=False)


def types(described: dict[str, TypeDescription]) -> View:
    yield columns(
        (
            name(type_name),
            line(
                each.purpose,
                quiet(f"{' · '.join(each.sections)}; starts as {each.initial_status}"),
                between="\n",
            ),
        )
        for type_name, each in described.items()
    )
