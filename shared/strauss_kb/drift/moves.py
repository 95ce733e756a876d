"""Finding where anchored code went. A wrong guess would hide an edit, so any doubt means no."""

import re
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import PurePosixPath

from msgspec import structs

from strauss_kb.code.grammar import language_of
from strauss_kb.code.source import Source
from strauss_kb.code.tokens import hash_text
from strauss_kb.drift.codebase import Codebase
from strauss_kb.drift.past import Past
from strauss_kb.drift.verdict import Verdict, compare
from strauss_kb.format.anchor import Anchor, Span
from strauss_kb.format.fingerprints import Baseline

MAX_RENAMES_TRIED = 40


class Moves:
    def __init__(self, codebase: Codebase, past: Past) -> None:
        self._codebase, self._past = codebase, past
        self._read = cache(codebase.tree.read)

    def destination(self, verdict: Verdict) -> Anchor | None:
        """The one new place that holds the stamped code."""
        if verdict.drift_class not in (("gone", "changed") if verdict.anchor.span else ("gone",)):
            return None  # it is still where it was, changed; a copy elsewhere is only a twin
        baseline = verdict.baseline
        places = [
            place
            for place, source in self._places(verdict)
            if compare(baseline._replace(anchor=place), source).state == "match"
        ]
        arrivals = [place for place in places if not self._was_a_twin(baseline, place)]
        return arrivals[0] if len(arrivals) == 1 else None

    def new_name(self, verdict: Verdict) -> str | None:
        """A symbol of the same file that is the stamped code in all but its name."""
        anchor, source = verdict.anchor, verdict.source
        if not (source and anchor.symbol and verdict.reason == "symbol-not-found"):
            return None
        old_name = anchor.symbol.rpartition(".")[2]
        defined = sorted(
            source.definitions(), key=lambda d: abs(d.end - d.start + 1 - (anchor.lines or 0))
        )
        near = [each.symbol for each in defined[:MAX_RENAMES_TRIED]]
        for symbol in dict.fromkeys([*verdict.candidates, *near]):
            scope, dot, name = symbol.rpartition(".")
            text = re.sub(rf"\b{re.escape(name)}\b", lambda _: old_name, source.text)
            as_before = structs.replace(anchor, symbol=scope + dot + old_name)
            undone = compare(verdict.baseline._replace(anchor=as_before), Source(source.path, text))
            if undone.state == "match":
                return symbol
        return None

    def _places(self, verdict: Verdict) -> Iterator[tuple[Anchor, Source]]:
        anchor = verdict.anchor
        if anchor.span and verdict.source:
            for span in _windows(verdict.source, anchor):
                yield structs.replace(anchor, span=span), verdict.source
            return
        name = (anchor.symbol or "").rpartition(".")[2]
        needle = name.encode()
        for path in self._files_by_kind.get(_kind(anchor.path), ()):
            data = self._read(path)
            if not isinstance(data, bytes) or needle not in data:
                continue
            source = Source.of(path, data)
            if anchor.symbol:
                defined = [each.symbol for each in source.definitions() if each.name == name]
                for symbol in dict.fromkeys(defined or [anchor.symbol]):
                    yield structs.replace(anchor, file=path, symbol=symbol), source
            elif anchor.span or _may_be_whole(verdict.baseline, source):
                yield structs.replace(anchor, file=path), source

    def _was_a_twin(self, baseline: Baseline, place: Anchor) -> bool:
        """Whether the code stood at `place` already while the original was still there."""
        then = self._past.when_stamped(baseline)
        if then is None or then.verdict.state != "match":
            return False
        if place.span and place.path == baseline.anchor.path and then.verdict.source:
            return len(list(_windows(then.verdict.source, baseline.anchor))) > 1
        # The twin may have been committed after the original's file last changed.
        stamped_at = baseline.anchor.resolved_at or "now"
        head_then = self._codebase.git.line("rev-list", "-1", f"--before={stamped_at}", "HEAD")
        return any(
            self._past.at(commit, baseline).state == "match"
            and self._past.at(commit, baseline._replace(anchor=place)).state == "match"
            for commit in {then.ref, head_then or then.ref}
        )

    @cached_property
    def _files_by_kind(self) -> dict[str, list[str]]:
        kinds: dict[str, list[str]] = {}
        for path in self._codebase.git.files():
            kinds.setdefault(_kind(path), []).append(path)
        return kinds


def _kind(path: str) -> str:
    return language_of(path) or PurePosixPath(path).suffix.lower()


def _may_be_whole(baseline: Baseline, source: Source) -> bool:
    """Hashing every file is quick and parsing them is not, so only a namesake gets parsed."""
    anchor = baseline.anchor
    same_name = PurePosixPath(source.path).name == PurePosixPath(anchor.path).name
    return same_name or compare(Baseline(anchor), source).state == "match"


def _windows(source: Source, anchor: Anchor) -> Iterator[Span]:
    """Every run of lines that has the anchor's hash."""
    assert anchor.span
    size = anchor.lines or anchor.span.end - anchor.span.start + 1
    lines = source.lines
    for start in range(len(lines) - size + 1):
        if hash_text("\n".join(lines[start : start + size])) == anchor.hash:
            yield Span(start + 1, start + size)
