"""Comparing stamps with code, so that each comparison is made once."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any

from strauss_kb.core.code.answers import Answers, key_of
from strauss_kb.core.code.grammar import language_of, watch_loading
from strauss_kb.core.code.outlines.table import forget_outlines
from strauss_kb.core.code.source import SourceFile, Unresolved
from strauss_kb.core.disk.workers import WORTH_SPREADING, cores_to_oneself, spread
from strauss_kb.core.drift.comparison import AnchorCheck, Outcome, compare
from strauss_kb.core.drift.pace import Pace
from strauss_kb.core.format.fingerprints import Baseline

STILL_CHECKING = "still-being-checked"

Job = tuple[SourceFile, list[Baseline]]
Scout = Callable[[Iterable[AnchorCheck]], None]  # told early of code that is, or seems, gone


class Comparer:
    def __init__(self, answers: Answers, pace: Pace | None = None) -> None:
        self._answers, self._pace = answers, pace or Pace()

    def compare(self, baseline: Baseline, source: SourceFile | Unresolved) -> AnchorCheck:
        if isinstance(source, Unresolved):
            return compare(baseline, source)
        if outcome := source.outcomes.get(baseline):
            return Outcome.of(outcome, baseline, source)
        if self._pace.must_hurry and _key(baseline, source) not in self._answers:
            return AnchorCheck(baseline, "unchecked", reason=STILL_CHECKING)
        return self._learn(baseline, source).of(baseline, source)

    def _learn(self, baseline: Baseline, source: SourceFile) -> Outcome:
        def work() -> Outcome:
            return compare(baseline, source).outcome

        outcome = self._answers.recall(key := _key(baseline, source), Outcome, work)
        if key in self._answers:
            source.outcomes[baseline] = outcome
        return outcome

    def diff_size(self, check: AnchorCheck) -> int | None:
        """It takes a parse by the TypeScript tool's rules."""
        if not (check.source and check.located):
            return None
        key, kind = key_of("size", _key(check.baseline, check.source)), _SIZE
        if self._pace.must_hurry and key not in self._answers:
            return None
        size: int | None = self._answers.recall(key, kind, lambda: check.diff_size)
        return size

    def form(self, check: AnchorCheck) -> object:
        """What the code is, however it is laid out."""

        def work() -> str:
            found = check.current_fingerprint
            helpers = found and check.state == "match" and found.uses
            return key_of(found and (found.value, found.context, helpers)).hex()

        if not (check.source and check.located):
            return None
        return self._answers.recall(key_of("form", _key(check.baseline, check.source)), str, work)

    def knows(self, baseline: Baseline, source: SourceFile | Unresolved) -> bool:
        if isinstance(source, Unresolved):
            return False
        return baseline in source.outcomes or _key(baseline, source) in self._answers

    def study(
        self, pairs: Iterable[tuple[Baseline, SourceFile | Unresolved]], scout: Scout | None = None
    ) -> None:
        """Get ready for many comparisons. Each file is parsed once, and on any core."""
        by_file: dict[SourceFile, list[Baseline]] = {}
        fileless = []
        for baseline, source in pairs:
            if isinstance(source, Unresolved):
                fileless.append(compare(baseline, source))
            else:
                by_file.setdefault(source, []).append(baseline)
        jobs = self._unknown(by_file.items())
        most = WORTH_SPREADING // 8 if self._pace.must_hurry else WORTH_SPREADING
        if sum(len(source.text) for source, _ in jobs) > most:
            self._pace.in_time(lambda: self._spread(jobs, scout, fileless))
            return
        for source, baselines in jobs:
            for baseline in baselines:
                self._learn(baseline, source)

    def _unknown(self, jobs: Iterable[Job]) -> list[Job]:
        return [
            (source, unknown)
            for source, baselines in jobs
            if (unknown := [b for b in {*baselines} if not self.knows(b, source)])
        ]

    def _spread(self, jobs: list[Job], scout: Scout | None, lost: list[AnchorCheck]) -> None:
        with cores_to_oneself:
            jobs = sorted(self._unknown(jobs), key=lambda job: -len(job[0].text))
            gone = chain(lost, *map(_seemingly_gone, jobs))
            results = spread(_outcomes, jobs, lambda: scout and scout(gone))
            for done, ((source, baselines), outcomes) in enumerate(results, 1):
                found = [*zip(baselines, outcomes, strict=False)]
                for baseline, outcome in found:
                    self._answers.keep(_key(baseline, source), outcome)
                if scout:
                    scout(each.of(baseline, source) for baseline, each in found if not each.located)
                self._pace.progress(f"read {done} of {len(jobs)} anchored files")


_SIZE: Any = int | None


def _seemingly_gone(job: Job) -> Iterator[AnchorCheck]:
    """The search for it takes longest, so it should not wait for a parse."""
    source, baselines = job
    for each in baselines if language_of(source.path) else ():  # a heading is not its slug
        if any(name not in source.text for name in re.findall(r"\w+", each.anchor.symbol or "")):
            yield AnchorCheck(each, "unresolved", source, reason="symbol-not-found")


def _outcomes(job: Job) -> list[Outcome]:
    """Empty if they are not fit to keep."""
    source, baselines = job
    forget_outlines()
    all_loaded = watch_loading()
    found = [compare(baseline, source).outcome for baseline in baselines]
    return found if all_loaded() else []


def _key(baseline: Baseline, source: SourceFile) -> bytes:
    anchor, stored = baseline
    stamp = anchor.hash, anchor.hash_kind, anchor.resolver, stored
    return source.once(baseline, lambda: key_of(source.identity, anchor.symbol, anchor.span, stamp))
