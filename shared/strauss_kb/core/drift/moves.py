"""Finding where anchored code went. A wrong guess would hide an edit, so any doubt means no."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import cache, cached_property
from pathlib import PurePosixPath

from msgspec import structs

from strauss_kb.core.code.grammar import language_of
from strauss_kb.core.code.locators.symbol import (
    definitions,
)
from strauss_kb.core.code.source import SourceFile
from strauss_kb.core.code.tokens import hash_text
from strauss_kb.core.drift.codebase import Codebase
from strauss_kb.core.drift.comparison import AnchorCheck, compare
from strauss_kb.core.drift.history import AnchorHistory
from strauss_kb.core.format.anchor import Anchor, Span
from strauss_kb.core.format.fingerprints import Baseline

MAX_RENAMES_TRIED = 40
MAX_NAMESAKES = 5
ALIKE = 0.6
_WORD = re.compile(r"\w+")


class Moves:
    def __init__(self, codebase: Codebase, history: AnchorHistory) -> None:
        self._codebase, self._history = codebase, history
        self._stamped = cache(history.when_stamped)
        self._read = cache(codebase.tree.read)
        # Thousands of records may share one anchor.
        self.destination, self.new_name = cache(self._destination), cache(self._new_name)
        self._elsewhere = cache(self._compared_elsewhere)

    def _destination(self, check: AnchorCheck) -> Anchor | None:
        """The one new place that holds the stamped code."""
        if check.drift_class not in (("gone", "changed") if check.anchor.span else ("gone",)):
            return None  # it is still where it was, changed; a copy elsewhere is only a twin
        baseline, found = check.baseline, self._elsewhere(check)
        arrivals = [
            v for v in found if v.state == "match" and not self._was_a_twin(baseline, v.anchor)
        ]
        if len(arrivals) != 1 or self._was_edited_instead(check, arrivals[0], found):
            return None
        return arrivals[0].anchor

    def namesakes(self, check: AnchorCheck) -> tuple[str, ...]:
        """Where a symbol that is gone may have gone to, edited."""
        if check.drift_class != "gone" or not check.anchor.symbol:
            return ()
        return tuple(v.anchor.label for v in self._elsewhere(check) if v.located)[:MAX_NAMESAKES]

    def _new_name(self, check: AnchorCheck) -> str | None:
        """A symbol of the same file that is the stamped code in all but its name."""
        anchor, source = check.anchor, check.source
        if not (source and anchor.symbol and check.reason == "symbol-not-found"):
            return None
        old_name = anchor.symbol.rpartition(".")[2]
        defined = sorted(
            definitions(source), key=lambda d: abs(d.end - d.start + 1 - (anchor.lines or 0))
        )
        near = [each.symbol for each in defined[:MAX_RENAMES_TRIED]]
        for symbol in dict.fromkeys([*check.candidates, *near]):
            scope, dot, name = symbol.rpartition(".")
            text = re.sub(rf"\b{re.escape(name)}\b", lambda _: old_name, source.text)
            as_before = structs.replace(anchor, symbol=scope + dot + old_name)
            undone = compare(
                check.baseline._replace(anchor=as_before), SourceFile(source.path, text)
            )
            if undone.state == "match":
                return symbol
        return None

    def _compared_elsewhere(self, check: AnchorCheck) -> list[AnchorCheck]:
        baseline = check.baseline
        return [compare(baseline._replace(anchor=at), source) for at, source in self._places(check)]

    def _was_edited_instead(
        self, here: AnchorCheck, copy: AnchorCheck, found: list[AnchorCheck]
    ) -> bool:
        """Whether a near copy has appeared too, which may be the original with an edit."""
        then = self._stamped(here.baseline)
        if then is None:
            return False
        if here.anchor.span:
            in_place = _line_above(here) == _line_above(then.check) != _line_above(copy)
            return in_place and _alike(here, copy) and not _overlap(here, copy)
        return any(
            self._history.at(then.ref, other.baseline).located is None
            for other in found
            if other.state == "drifted" and other.anchor.symbol and _alike(other, copy)
        )

    def _places(self, check: AnchorCheck) -> Iterator[tuple[Anchor, SourceFile]]:
        anchor = check.anchor
        if anchor.span and check.source:
            for span in _windows(check.source, anchor):
                yield structs.replace(anchor, span=span), check.source
            return
        name = (anchor.symbol or "").rpartition(".")[2]
        needle = name.encode()
        for path in self._files_by_kind.get(_kind(anchor.path), ()):
            data = self._read(path)
            if not isinstance(data, bytes) or needle not in data:
                continue
            source = SourceFile.of(path, data)
            if anchor.symbol:
                defined = [each.symbol for each in definitions(source) if each.name == name]
                for symbol in dict.fromkeys(defined or [anchor.symbol]):
                    yield structs.replace(anchor, file=path, symbol=symbol), source
            elif anchor.span or self._may_be_whole(check.baseline, source):
                yield structs.replace(anchor, file=path), source

    def _was_a_twin(self, baseline: Baseline, place: Anchor) -> bool:
        """Whether the code stood at `place` already while the original was still there."""
        then = self._stamped(baseline)
        if then is None or then.check.state != "match":
            return False
        if place.span and place.path == baseline.anchor.path and then.check.source:
            return len(list(_windows(then.check.source, baseline.anchor))) > 1
        # The twin may have been committed after the original's file last changed.
        stamped_at = baseline.anchor.resolved_at or "now"
        head_then = self._codebase.git.commits_touching(before=stamped_at, most=1)
        return any(
            self._history.at(commit, baseline).state == "match"
            and self._history.at(commit, baseline._replace(anchor=place)).state == "match"
            for commit in {then.ref, *head_then}
        )

    def _may_be_whole(self, baseline: Baseline, source: SourceFile) -> bool:
        """Hashing every file is quick and parsing them is not, so few get as far as that."""
        anchor = baseline.anchor
        if compare(Baseline(anchor), source).state == "match":
            return True
        then = self._stamped(baseline)
        old_text = then.check.source.text if then and then.check.source else ""
        same_words = set(_WORD.findall(old_text)) == set(_WORD.findall(source.text))
        return same_words or PurePosixPath(source.path).name == PurePosixPath(anchor.path).name

    @cached_property
    def _files_by_kind(self) -> dict[str, list[str]]:
        kinds: dict[str, list[str]] = {}
        for path in self._codebase.git.files():
            kinds.setdefault(_kind(path), []).append(path)
        return kinds


def _kind(path: str) -> str:
    return language_of(path) or PurePosixPath(path).suffix.lower()


def _line_above(check: AnchorCheck) -> list[str]:
    start = check.located.start if check.located else 1
    return check.source.lines[: start - 1][-1:] if check.source else []


def _alike(one: AnchorCheck, other: AnchorCheck) -> bool:
    if not (one.located and other.located):
        return False
    these, those = (re.findall(r"\w+|\S", "\n".join(each.lines)) for each in (one, other))
    return SequenceMatcher(None, these, those).quick_ratio() >= ALIKE


def _overlap(one: AnchorCheck, other: AnchorCheck) -> bool:
    return bool(one.located and other.located and one.located.overlaps(other.located))


def _windows(source: SourceFile, anchor: Anchor) -> Iterator[Span]:
    """Every run of lines that has the anchor's hash."""
    assert anchor.span
    size = anchor.lines or anchor.span.end - anchor.span.start + 1
    lines = source.lines
    for start in range(len(lines) - size + 1):
        if hash_text("\n".join(lines[start : start + size])) == anchor.hash:
            yield Span(start + 1, start + size)
