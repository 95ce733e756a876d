"""What `settle` answers, and its text."""

from msgspec import structs

from strauss_kb.core.drift.unsettled import CodeChange
from strauss_kb.core.drift.unsettled_text import change_lines, next_step
from strauss_kb.core.format.text import counted, few, flatten
from strauss_kb.core.verb.all_bases import aimed
from strauss_kb.core.verb.command import Result
from strauss_kb.features.anchors.judgements import Judged


class ChangeInBase(CodeChange, kw_only=True):
    bundle_path: str


class JudgedInBase(Judged, kw_only=True):
    bundle_path: str


class Settled(Result):
    changes: list[CodeChange]  # that are still to judge
    settled: list[Judged] = []
    skipped: int = 0  # on a terminal

    def in_base(self, name: str | None) -> "Settled":
        if not name:
            return self
        return Settled(
            [ChangeInBase(**structs.asdict(each), bundle_path=name) for each in self.changes],
            [JudgedInBase(**structs.asdict(each), bundle_path=name) for each in self.settled],
            self.skipped,
        )


def step_for(change: CodeChange) -> str:
    return aimed(next_step(change), getattr(change, "bundle_path", None))


def outcome(judged: Judged) -> str:
    at = few(judged.anchors)
    words = {
        "holds": f"holds at {at}",
        "moved": f"now points at {at}",
        "pointed": f"now points at {at}",
        "replaced": f"is replaced by {judged.replaced_by}",
        "retired": "is retired",
    }
    where = f" (in {judged.bundle_path})" if isinstance(judged, JudgedInBase) else ""
    return flatten(f"{judged.concept_id}{where} {words[judged.outcome]}")


def as_text(result: Settled) -> str:
    shown: dict[str, str] = {}
    blocks = ["\n".join(map(outcome, result.settled))] if result.settled else []
    for change in result.changes:
        step = f"If it holds: `{step_for(change)}`"
        blocks.append("\n".join([*change_lines(change, shown), step]))
    if left := len(result.changes) + result.skipped:
        blocks.append(
            f"{counted(left, 'change')} to judge. For a record that no longer holds, "
            "`strauss-kb settle ID --replace --title … --why …` or `--retire --reason …`."
        )
    return "\n\n".join(blocks) or "Nothing to settle."
