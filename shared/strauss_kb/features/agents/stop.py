"""What an agent is told when it would finish with drift of its own unsettled."""

from collections.abc import Iterator

import msgspec

from strauss_kb.core.drift.assessment import Assessor
from strauss_kb.core.drift.diffs import shortened
from strauss_kb.core.drift.unsettled import CodeChange, Unsettled, changes_behind
from strauss_kb.core.drift.unsettled_text import claim_line, heading
from strauss_kb.core.format.text import counted, flatten
from strauss_kb.core.git.layout import is_linked_work_tree, top_of
from strauss_kb.core.verb.bases import OpenBase
from strauss_kb.features.agents import news
from strauss_kb.features.agents.runtimes.runtime import MAX_ANSWER
from strauss_kb.features.agents.session import Drift

MAX_CHANGES = 12
MAX_DIFF_LINES = 14
MAX_CLAIMS = 6
_LEAD = (
    "your changes put {records} in doubt. Before you finish, judge each change below. "
    "If its records are still true, make the kb_settle call under it, with your own reason. "
    "If you broke a decision or a constraint, do not settle that away: restore the code, or tell "
    "your person and let them decide. You will not be stopped again for these changes."
)


def reason(owed: list[tuple[OpenBase, list[Drift]]]) -> str:
    blocks, total = [], 0
    for base, drift in owed:
        described = base.checker.codebase.pace.in_time(lambda: _described(base, drift))  # noqa: B023
        own = described or [news.drift_line(base, each) for each in drift]
        blocks += own[:MAX_CHANGES]
        total += len({each.place.label for each in drift}) if described else len(own)
    records = {(base.name, each.place.concept_id) for base, drift in owed for each in drift}
    lead = _LEAD.format(records=counted(len(records), "record"))
    lines = news.fitting(blocks, MAX_ANSWER - 2_000)
    return news.framed(lead, lines, total, "kb_settle with no arguments lists them")


def _described(base: OpenBase, drift: list[Drift]) -> list[str]:
    labels = [*dict.fromkeys(each.place.label for each in drift)][:MAX_CHANGES]
    found = news.assessed(base, [each for each in drift if each.place.label in labels])
    return [
        "\n".join(_lines(base, each))
        for each in changes_behind(Assessor(base.checker), found.values())
    ]


def _lines(base: OpenBase, unsettled: Unsettled) -> Iterator[str]:
    change = unsettled.change
    yield heading(change)
    if code := change.diff or change.code:
        yield from [] if change.diff else ["There is no diff. This is the code now:"]
        yield from (
            f"    {line[:120]}" for line in shortened(code.split("\n"), MAX_DIFF_LINES).split("\n")
        )
    yield from (f"- {claim_line(each)}" for each in change.records[:MAX_CLAIMS])
    if rest := change.records[MAX_CLAIMS:]:
        yield f"- and {len(rest)} more, which kb_settle with no arguments lists"
    call = _which(unsettled) | _answer(change) | _where(base)
    yield flatten(f"kb_settle {msgspec.json.encode(call).decode()}")


def _which(unsettled: Unsettled) -> dict[str, object]:
    """Ids alone would also accept a record's other anchors."""
    change, shown = unsettled.change, unsettled.findings[:MAX_CLAIMS]
    ids: dict[str, object] = {"conceptIds": [each.record.id for each in shown]}
    has_others = any(len(each.record.meta.anchors) > 1 for each in shown)
    return ids | {"at": [change.anchor]} if has_others else ids


def _answer(change: CodeChange) -> dict[str, object]:
    if change.grade == "moved":
        return {"moved": True}
    if change.grade == "gone":
        return {"to": "FILE#SYMBOL", "reason": "WHY"}
    return {"holds": True, "reason": "WHY"}


def _where(base: OpenBase) -> dict[str, object]:
    """The server may stand in another work tree, or beside another base."""
    top = top_of(base.checker.codebase.git)
    is_plain = (
        base.name is None and top == base.checker.codebase.root and not is_linked_work_tree(top)
    )
    return {} if is_plain else {"bundlePath": str(base.snapshot.path)}
