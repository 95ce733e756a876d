"""What `review` answers, as text and as a pull request's comment."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import get_args

from strauss_kb.core.drift.unsettled import CodeChange
from strauss_kb.core.format.text import counted, few, flatten, headline
from strauss_kb.core.verb.all_bases import (
    aimed,
)
from strauss_kb.core.verb.command import Result
from strauss_kb.features.changes.fates import Fate

# GitHub refuses a comment of over 65,536 characters.
MAX_MARKDOWN_BYTES = 60_000
MAX_PROSE = 600

_MEANINGS: dict[Fate, str] = {
    "deleted": "the record's file is gone, or can no longer be read",
    "unsettled": "its code changed, and nobody has said whether it holds",
    "unanchored": "an anchor or a stamp was removed, so that code is no longer watched",
    "restamped": "its code changed, and that was accepted with no reason",
    "superseded": "another record replaces it",
    "retired": "it no longer holds, and nothing replaces it",
    "holds": "its code changed, and it is said to hold",
    "reworded": "its text was edited in place",
    "moved": "its code moved, or gained an overload",
    "added": "it is new",
}


class ReviewedRecord(Result, kw_only=True):
    concept_id: str
    fate: Fate
    also: list[Fate] = []
    blocking: bool = False  # under --strict
    title: str | None
    why: str | None = None
    reason: str | None = None
    actor: str | None = None
    rewording: str | None = None  # a diff of its text
    dropped: list[str] = []
    replaced_by: dict[str, str | None] = {}  # titles by id
    changes: list[CodeChange] = []
    bundle_path: str | None = None  # with --all-bases

    @property
    def where(self) -> str:
        return f" (in {flatten(self.bundle_path)})" if self.bundle_path else ""

    @property
    def needs_a_person(self) -> bool:
        """A reason is a claim too, unless the change was light."""
        is_light = self.fate == "holds" and all(c.grade in ("light", "moved") for c in self.changes)
        is_routine = is_light or self.fate in ("moved", "added", "deleted")
        return self.blocking or not is_routine or "reworded" in self.also


class Reviewed(Result):
    since: str
    ok: bool
    records: list[ReviewedRecord]

    @property
    def summary(self) -> str:
        counts = Counter(each.fate for each in self.records)
        tally = ", ".join(f"{counts[fate]} {fate}" for fate in get_args(Fate) if counts[fate])
        return (
            f"{counted(len(self.records), 'record')}: {tally}."
            if tally
            else "No record is affected."
        )


def rank(record: ReviewedRecord) -> tuple[object, ...]:
    urgent = any(change.urgent for change in record.changes)
    order = get_args(Fate).index(record.fate)
    return not record.blocking, not record.needs_a_person, order, not urgent, record.concept_id


def _facts(record: ReviewedRecord, text: Callable[[str], str]) -> Iterator[str]:
    """`text` makes what people wrote safe to show."""
    yield "; ".join(_MEANINGS[fate] for fate in (record.fate, *record.also)).capitalize() + "."
    if record.why and record.why != record.title:
        yield f"Why it matters: {text(record.why)}"
    if record.reason:
        by = f", from {text(record.actor)}" if record.actor and record.actor != "unknown" else ""
        yield f"Reason{by}: {text(record.reason)}"
    if record.dropped:
        yield f"No longer watched: {text(few(record.dropped))}"
    for concept_id, title in record.replaced_by.items():
        yield f"Replaced by {concept_id}: {text(title or '')}"
    if record.fate == "unsettled":
        is_light = all(change.grade == "light" for change in record.changes)
        step = f"strauss-kb settle {'--light --holds' if is_light else record.concept_id}"
    elif record.fate == "restamped":
        step = f"strauss-kb settle {record.concept_id} --holds --since REF --reason WHY"
    else:
        return
    yield f"Next: `{aimed(step, record.bundle_path).replace('`', '')}`"


def _diffs(record: ReviewedRecord, shown: dict[str, str]) -> Iterator[tuple[str, str]]:
    """Words, and the diff that goes under them. None is given twice."""
    if record.rewording:
        yield "The record's own text:", record.rewording
    for change in record.changes:
        words, diff = f"{change.anchor} {change.what}.", change.diff or ""
        if diff and shown.setdefault(diff, record.concept_id) != record.concept_id:
            yield f"{words} The diff is under {shown[diff]}.", ""
        else:
            yield f"{words} {change.note or ''}".rstrip(), diff


def _clipped(text: str) -> str:
    flat = flatten(text)
    return flat if len(flat) <= MAX_PROSE else flat[: MAX_PROSE - 1] + "…"


def as_text(result: Reviewed) -> str:
    shown: dict[str, str] = {}
    blocks = []
    for record in result.records:
        name = record.concept_id + record.where
        lines = [f"{record.fate}: {name} {headline(record.title or '')}".rstrip()]
        if record.needs_a_person:
            lines += (f"  {fact}" for fact in _facts(record, _clipped))
            for words, diff in _diffs(record, shown):
                lines += [f"  {flatten(words)}", *(f"    {row}" for row in diff.splitlines())]
        blocks.append("\n".join(lines) + "\n" * record.needs_a_person)
    return "\n".join([*blocks, result.summary])


def as_markdown(result: Reviewed) -> str:
    shown: dict[str, str] = {}
    room = MAX_MARKDOWN_BYTES
    open_, folded = list[str](), list[str]()
    for record in result.records:
        # Once half the room is gone, a record gets one line, so that more of them are named.
        in_full = record.needs_a_person and room > MAX_MARKDOWN_BYTES // 2
        block = _section(record, shown) if in_full else _row(record)
        block = block if len(block.encode()) < MAX_MARKDOWN_BYTES // 4 else _row(record)
        if (room := room - len(block.encode()) - 1) < 0:
            break
        (open_ if record.needs_a_person else folded).append(block)
    lines = ["## What this change does to the knowledge base", "", result.summary, "", *open_]
    if folded:
        summary = f"<summary>{counted(len(folded), 'routine change')}</summary>"
        lines += ["", "<details>", summary, "", *folded, "", "</details>"]
    if left_out := len(result.records) - len(open_) - len(folded):
        lines += ["", f"{left_out} more do not fit here; `strauss-kb review` lists all."]
    return "\n".join(lines)


def _name(record: ReviewedRecord) -> str:
    return f"`{record.concept_id}` {_as_text(record.where)}".rstrip()


def _row(record: ReviewedRecord) -> str:
    return f"- **{record.fate}** {_name(record)} {_as_text(headline(record.title or ''))}"


def _section(record: ReviewedRecord, shown: dict[str, str]) -> str:
    mark = "✗" if record.blocking else "•"
    blocks = [
        f"### {mark} {record.fate}: {_name(record)}",
        f"> {_as_text(record.title or '')}",
    ]
    blocks.append("\n".join(f"- {fact}" for fact in _facts(record, _as_text)))
    for words, diff in _diffs(record, shown):
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", diff))])
        blocks += [_as_text(words), *([f"{fence}diff\n{diff}\n{fence}"] if diff else [])]
    return "\n" + "\n\n".join(blocks) + "\n"


def _as_text(text: str) -> str:
    """Nothing in it is markup. A space of no width breaks mentions, references and bare links."""
    escaped = re.sub(r"[\\`*_\[\]!|~$]|^[-+#=]|(?<=^\d)[.)]", r"\\\g<0>", _clipped(text))
    escaped = escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return re.sub(r"@|#(?=\d)|:(?=//|\w+:)|(?<=www)\.|(?<=GH)-", "\\g<0>\u200b", escaped)
