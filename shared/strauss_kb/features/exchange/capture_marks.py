"""Telling a trailer that was captured before, under whatever sha, from a new one."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from strauss_kb.core.code.digests import digest
from strauss_kb.core.format.record import Record
from strauss_kb.core.format.trailers import Claim
from strauss_kb.core.git.repository import Commit

KEY = "strauss_capture"
_SHORT = 12


class Mark(NamedTuple):
    """What a record keeps of its origin, so that later edits to it change nothing here."""

    sha: str
    authored: str
    title: str  # a digest, with the type
    details: str  # a digest

    @classmethod
    def of(cls, commit: Commit, claim: Claim) -> "Mark":
        details = (f"{key} {value}" for key, values in claim.details.items() for value in values)
        title = _digest([claim.type, claim.title])
        return cls(commit.sha[:_SHORT], str(commit.authored), title, _digest(details))

    def __str__(self) -> str:
        return "/".join(self)


class Captured:
    """The marks in a base, whatever their records' standing."""

    def __init__(self, records: Iterable[Record], history: Callable[[], list[Mark]]) -> None:
        """`history` gives the marks of the commits that stand today."""
        self._history = history
        self._by_title: dict[str, dict[Mark, str]] = defaultdict(dict)
        for record in records:
            text = str(record.fields.get(KEY)) if KEY.encode() in record.canonical else ""
            if parts := re.fullmatch(r"(\w+)/(\w+)/(\w+)/(\w+)", text):
                self.add(Mark(*parts.groups()), record.id)

    def add(self, mark: Mark, concept_id: str) -> None:
        self._by_title[mark.title][mark] = concept_id

    def find(self, mark: Mark) -> tuple[Mark, str] | None:
        known = self._by_title[mark.title]
        if mark in known:
            return mark, known[mark]
        likeliest = sorted(
            known, key=lambda old: (old.authored != mark.authored, old.details != mark.details)
        )
        return next(((old, known[old]) for old in likeliest if self._became(old, mark)), None)

    def _became(self, old: Mark, new: Mark) -> bool:
        same_date, same_details = old.authored == new.authored, old.details == new.details
        if same_date and same_details:
            return True
        if not same_date and not same_details:
            return False
        # An amend may change the details, and a squash or --reset-author the date. Either takes
        # the old trailer out of the history, which a commit that only reuses a title does not.
        return all(standing[1:] != old[1:] for standing in self._history())


def _digest(lines: Iterable[str]) -> str:
    return digest("\n".join(lines), _SHORT)
