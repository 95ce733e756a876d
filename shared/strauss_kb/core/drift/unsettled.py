"""Drift as a person judges it: each change to the code once, with all the records on it."""

import re
from collections.abc import Iterable
from functools import partial
from typing import Any, NamedTuple, get_args

from msgspec import Struct

from strauss_kb.core.code.answers import key_of
from strauss_kb.core.code.source import Unresolved
from strauss_kb.core.drift.areas import AREA_HASH
from strauss_kb.core.drift.assessment import Assessment, Assessor
from strauss_kb.core.drift.codebase import Codebase
from strauss_kb.core.drift.comparison import AnchorCheck
from strauss_kb.core.drift.diffs import code_of, diff_of, shortened
from strauss_kb.core.drift.summary import summed_up
from strauss_kb.core.format.anchor import Anchor, Span
from strauss_kb.core.format.record import Record
from strauss_kb.core.format.text import few
from strauss_kb.core.format.vocabulary import Standing
from strauss_kb.core.graph.index import grouped
from strauss_kb.core.graph.warnings import Grade

UNKNOWN = "The code that was stamped is not in this clone's history, so there is no diff."
NO_FILE_FITS = "No file fits it any more."
MAX_KEPT_DIFF = 20_000  # characters
_LINES: Any = list[str] | None
_WEIGHTY_TYPES = ("risk", "constraint")
_NAME_OR_LITERAL = re.compile(r"\d+(?:\.\d+)?|[^\W\d]\w{2,}")
# Words that code and prose share by chance.
_COMMON = frozenset(
    re.findall(
        r"\w+",
        """0 1 and any all are but case class const def else end false for from function get has
        import int its let new nil none not null one only return self set str string than that the
        then this true try type use value var void when where while with""",
    )
)


class _Part(Struct, kw_only=True, rename="camel", omit_defaults=True):
    pass


class Claim(_Part, kw_only=True):
    concept_id: str
    title: str | None
    why: str | None
    standing: Standing
    mentions: list[str] = []  # names and literals of the changed lines that its text has
    accepted: list[str] = []  # the reason of each side of a merge that stamped it differently


class CodeChange(_Part, kw_only=True):
    file: str
    symbol: str | None
    span: Span | None = None
    anchor: str
    grade: Grade
    what: str
    now: str | None = None
    helpers: tuple[str, ...] = ()  # that changed; a light or moved answer leaves them to judge
    urgent: str | None = None  # why it comes first
    diff: str | None
    note: str | None = None
    code: str | None = None  # as it is now, where there is no diff
    candidates: tuple[str, ...] = ()
    names_nothing: bool = False  # it is not gone, yet there is nothing at its address to stamp
    records: list[Claim]


class Unsettled(NamedTuple):
    change: CodeChange
    findings: list[Assessment]  # one for each of its records


def changes_behind(assessor: Assessor, findings: Iterable[Assessment]) -> list[Unsettled]:
    """What most needs a reader comes first."""

    codebase = assessor.checker.codebase

    def diffed(found: Assessment) -> tuple[str, ...] | None:
        codebase.pace.progress(f"comparing {found.check.anchor.label}")
        work = partial(diff_of, assessor.history, found)
        if not codebase.in_work_tree(found.check.anchor) or found.check.anchor.ref:
            lines = work()
        else:
            code = (each.source and each.source.identity for each in (found.check, found.now))
            about = found.kind, found.check.baseline, found.now.baseline, *code
            key = key_of("diff", codebase.history_mark, about)
            lines = codebase.answers.recall(key, _LINES, work, partial(_is_worth_keeping, codebase))
        return None if lines is None else tuple(lines)

    findings = [each for each in findings if each.kind != "unchecked"]
    first: dict[object, Assessment] = {}  # thousands of records may share one stamp
    for each in findings:
        first.setdefault((each.check, each.kind), each)
    # File by file, while its tree is still kept.
    in_turn = sorted(first.values(), key=lambda each: each.check.anchor.path)
    diffs = {(each.check, each.kind): diffed(each) for each in in_turn}
    groups = grouped(
        ((e.check.anchor.address, e.grade, e.what_happened, diffs[e.check, e.kind]), e)
        for e in findings
    )
    found = [
        Unsettled(_described(assessor, group, key[-1]), group) for key, group in groups.items()
    ]
    return sorted(found, key=_urgency)


def _is_worth_keeping(codebase: Codebase, lines: list[str] | None) -> bool:
    return not codebase.has_stumbled and sum(map(len, lines or ())) <= MAX_KEPT_DIFF


def _note(found: Assessment) -> str | None:
    """Why there is no diff."""
    if found.check.anchor.hash == AREA_HASH:
        return NO_FILE_FITS
    return None if found.kind == "wrong-code" else UNKNOWN


def _described(
    assessor: Assessor, group: list[Assessment], diff: tuple[str, ...] | None
) -> CodeChange:
    found, anchor = group[0], group[0].check.anchor
    changed = _words("\n".join(line for line in diff or () if line[0] in "+-"))
    changed = changed if found.grade in ("changed", "nearby") else set()
    changed -= _words(anchor.symbol or "")
    records = [
        summed_up(Claim, assessor.checker, each.record, mentions=_mentioned(each.record, changed))
        for each in group
    ]
    return CodeChange(
        file=anchor.file,
        symbol=anchor.symbol,
        span=anchor.span,
        anchor=anchor.label,
        grade=found.grade,
        what=found.what_happened,
        now=found.destination.label if found.destination else None,
        helpers=found.now.nearby,
        urgent=_why_first(group, records) if found.grade in ("changed", "gone", "nearby") else None,
        diff=None if diff is None else shortened([*diff]),
        note=_note(found) if diff is None else None,
        code=shortened(code_of(found)) or None if diff is None else None,
        candidates=_places(assessor, found.now),
        names_nothing=found.grade != "gone" and isinstance(found.now.meant, Unresolved),
        records=records,
    )


def _places(assessor: Assessor, check: AnchorCheck) -> tuple[str, ...]:
    """Each as `--to` takes it, so a near name has its file too."""
    return tuple(
        Anchor(check.anchor.path, each).label if each in check.candidates else each
        for each in assessor.moves.candidates(check)
    )


def _words(text: str) -> set[str]:
    return {word for word in _NAME_OR_LITERAL.findall(text) if word.lower() not in _COMMON}


def _mentioned(record: Record, changed: set[str]) -> list[str]:
    if not changed:
        return []
    said = _words(f"{record.meta.title} {record.meta.description} {record.body}".lower())
    return sorted(word for word in changed if word.lower() in said)


def _why_first(group: list[Assessment], records: list[Claim]) -> str | None:
    if telling := next((each for each in records if each.mentions), None):
        return f"{telling.concept_id} mentions {few(telling.mentions, 4)}, which the change touches"
    weighty = (each.record for each in group if each.record.meta.type in _WEIGHTY_TYPES)
    return next((f"{record.id} is a {record.meta.type}" for record in weighty), None)


def _urgency(each: Unsettled) -> tuple[int, bool, bool, str]:
    change = each.change
    rank = get_args(Grade).index("changed" if change.grade == "gone" else change.grade)
    mentioned = any(record.mentions for record in change.records)
    return rank, not mentioned, not change.urgent, change.anchor
