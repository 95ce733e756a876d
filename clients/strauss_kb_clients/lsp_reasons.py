"""Asking for a reason in an editor. LSP has no text input, so it is typed into a file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from strauss_kb.core.format.text import flatten

Answer = Literal["holds", "retire"]

_CUT = "# ------------------------ >8 ------------------------"
_QUESTIONS = {"holds": "Why does {} still hold?", "retire": "Why is {} retired?"}


class Target(NamedTuple):
    """One anchor of one record. These are the arguments of each action's command."""

    workspace: str
    bundle: str
    concept_id: str
    anchor: str


@dataclass
class Question:
    page: Path
    target: Target
    answer: Answer
    shown: object  # the claim and the code that the page is about
    autosaved: bool = False  # so the reason may be half typed

    def write(self, change: str, earlier_reason: str) -> None:
        """An earlier reason goes below the cut, since it was given for other code."""
        notes = [
            _QUESTIONS[self.answer].format(self.target.concept_id),
            "Type the reason on the first line, keep the line above, and save.",
            "To cancel, leave it empty.",
            *([f"Before this changed again, you wrote: {earlier_reason}"] * bool(earlier_reason)),
        ]
        lines = ["", _CUT, *(f"# {flatten(note)}" for note in notes), "", change]
        self.page.write_text("\n".join(lines), encoding="utf-8")

    def reason(self) -> str:
        """Empty while the page is gone or half written."""
        try:
            text = self.page.read_text(encoding="utf-8-sig", errors="replace")
        except OSError:
            return ""
        reason, cut, _ = text.partition(_CUT)
        return " ".join(reason.split()) if cut else ""
