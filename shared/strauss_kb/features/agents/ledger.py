"""Keeping up with a base's drift during a session, and with whose doing it is."""

import time
from collections.abc import Container, Iterable
from functools import cached_property, partial
from typing import NamedTuple

from strauss_kb.core.code.answers import key_of
from strauss_kb.core.code.digests import digest
from strauss_kb.core.code.outlines.table import family_of
from strauss_kb.core.disk.workers import cores_to_oneself
from strauss_kb.core.drift.checker import RecordChecker
from strauss_kb.core.drift.codebase import Codebase
from strauss_kb.core.drift.comparer import STILL_CHECKING, Comparer
from strauss_kb.core.drift.comparison import AnchorCheck
from strauss_kb.core.drift.snapshot import Doubts, FailingPlace, doubts
from strauss_kb.core.drift.watched import files_to_watch, marks_of_parts
from strauss_kb.core.git import reflog
from strauss_kb.core.graph.warnings import SourceChange
from strauss_kb.core.verb.bases import OpenBase
from strauss_kb.features.agents.backlog import batches_in_time, files_due, judge_again
from strauss_kb.features.agents.session import Drift, Ledger, SessionDrift

FEW_TO_TRACE = 10
MANY_TO_TRACE = 200  # with no daemon, finding more would leave no time to trace any
TRACING_SECONDS = 0.15  # even past the deadline, so that every event gets further


class Look(NamedTuple):
    by: str | None  # who has been at work since the last one; None for the person
    files: list[str] | None = None  # all, unless given
    after_an_edit: bool = False  # of those files


def ledger_of(session: SessionDrift, base: OpenBase) -> Ledger:
    name, codebase = str(base.snapshot.path), base.checker.codebase
    if name not in session.ledgers:
        waiting = dict.fromkeys(files_to_watch(base.snapshot.graph), session.began)
        head = reflog.position(codebase.git)
        session.ledgers[name] = Ledger(str(codebase.root), session.began, head, waiting)
    return session.ledgers[name]


def take_in(base: OpenBase, ledger: Ledger, look: Look) -> list[Drift]:
    """Bring the ledger up to date, and return the drift that is new."""
    checker, now = base.checker, time.time_ns()
    marks = marks_of_parts(checker) if look.files is None else []
    if marks and all(marks) and marks == ledger.marks and not ledger.waiting:
        return []
    changed, others = files_due(base, ledger, marks) if look.files is None else (look.files, [])
    batches = batches_in_time(checker, changed, others) if look.files is None else [look.files]
    known = {(each.place, each.stamp): each for each in ledger.drift}
    found, judged, seen = _judged(checker, batches, known, is_traced=look.by is not None)
    unread = {*changed, *others} - judged
    unread |= {p.file for p, why in found.items() if why.reason == STILL_CHECKING}
    seen = [(drift, why) for drift, why in seen if drift.place.file not in unread]
    owned = ledger.owned if look.by is not None else {}
    new = [(d, why) for d, why in seen if (d.place, d.stamp) not in known and d.change not in owned]
    is_the_agents = _Origins(checker.codebase, ledger, look).traced(new)
    unread |= {drift.place.file for drift, _ in new if drift.place not in is_the_agents}
    kept = [d for d in ledger.drift if d.place.file in unread or d.place.file not in judged]
    fresh = []
    for drift in (drift for drift, _ in seen if drift.place.file not in unread):
        if before := known.get((drift.place, drift.stamp)):
            drift.by, drift.is_known = before.by, before.is_known
            if look.after_an_edit and drift.by is not None:
                drift.by = look.by  # another agent's step may have come upon it first
        else:
            fresh.append(drift)
            drift.by = look.by if is_the_agents.get(drift.place) else owned.get(drift.change)
        if drift.by is None:
            ledger.excused.add(drift.change)
        else:
            ledger.owned[drift.change] = drift.by
        kept.append(drift)
    is_different, ledger.drift = kept != ledger.drift, kept
    failed = {p.file for p, why in found.items() if _failed_for_now(checker.codebase, why)}
    _note_progress(ledger, look, unread | failed, ledger.looked if look.by is not None else now)
    has_more = ledger.is_partial and look.files is not None and bool(ledger.waiting)
    ledger.is_partial = bool(unread) or has_more
    if look.files is None:
        ledger.looked, ledger.head, ledger.marks = now, reflog.position(checker.codebase.git), marks
    elif is_different:
        judge_again(base, ledger, look.files)
    if checker.codebase.has_stumbled:
        judge_again(base, ledger, {place.file for place in found})
    return fresh


def _judged(
    checker: RecordChecker,
    batches: Iterable[list[str]],
    known: Container[tuple[FailingPlace, str]],
    *,
    is_traced: bool,
) -> tuple[Doubts, set[str], list[tuple[Drift, AnchorCheck | SourceChange]]]:
    """The doubts, the files that they were sought in, and those doubts that are drift."""
    found, files, seen = Doubts(), set[str](), []
    is_limited = is_traced and not checker.codebase.pace.in_a_daemon
    for batch in batches:
        found |= (of_batch := doubts(checker, batch))
        files.update(batch)
        seen += [(_as_drift(p, why), why) for p, why in of_batch.items() if _is_unsettled(why)]
        if is_limited and sum((d.place, d.stamp) not in known for d, _ in seen) > MANY_TO_TRACE:
            break
    return found, files, seen


def _note_progress(ledger: Ledger, look: Look, unread: set[str], since: int) -> None:
    still = {path: ledger.waiting.get(path, since) for path in unread}
    for path in [*ledger.waiting] if look.files is None else look.files:
        ledger.waiting.pop(path, None)
    ledger.waiting |= still
    if look.by is None:  # whatever is there by now was there before this run
        ledger.waiting = dict.fromkeys(ledger.waiting, since)


def _as_drift(place: FailingPlace, why: AnchorCheck | SourceChange) -> Drift:
    return Drift(place, why.baseline.mark if isinstance(why, AnchorCheck) else "", _code(why))


def _failed_for_now(codebase: Codebase, why: AnchorCheck | SourceChange) -> bool:
    return codebase.has_stumbled and why.reason == "resolver-unavailable"


def _is_unsettled(why: AnchorCheck | SourceChange) -> bool:
    return not isinstance(why, AnchorCheck) or why.has_drifted or bool(why.nearby)


def _code(why: AnchorCheck | SourceChange) -> str:
    if not isinstance(why, AnchorCheck):
        return ""
    return digest(f"{each}\n" for each in (*why.lines, *why.shifts, *why.nearby))


class _Origins:
    """Whether new drift was made here, or was there already, or came by git from elsewhere."""

    def __init__(self, codebase: Codebase, ledger: Ledger, look: Look) -> None:
        self._codebase, self._ledger, self._look = codebase, ledger, look

    def traced(
        self, new: list[tuple[Drift, AnchorCheck | SourceChange]]
    ) -> dict[FailingPlace, bool]:
        """Whether each is the agent's, for as many as there is time for. Each may take a parse."""
        found: dict[FailingPlace, bool] = {}

        def trace() -> None:
            for drift, why in new:
                found[drift.place] = self._is_the_agents(drift, why)

        def trace_in_turn() -> None:
            with cores_to_oneself:
                trace()

        if not new or self._look.by is None:
            trace()
        else:
            work = trace if len(new) <= FEW_TO_TRACE else trace_in_turn
            self._codebase.pace.in_time(work, at_least=TRACING_SECONDS)
        return found.copy()

    def _is_the_agents(self, drift: Drift, why: AnchorCheck | SourceChange) -> bool:
        ledger, look = self._ledger, self._look
        if look.by is None or not isinstance(why, AnchorCheck) or drift.change in ledger.excused:
            return False
        is_unchanged_since = partial(self._codebase.tree.is_unchanged_since, drift.place.file)
        if (since := ledger.waiting.get(drift.place.file)) is not None:
            is_old = is_unchanged_since(since) and not look.after_an_edit
            return not is_old and self._was_written_meanwhile(drift, why)
        if look.after_an_edit:
            return True
        if is_unchanged_since(ledger.looked):
            return False  # the record is what changed
        is_merging = reflog.position(self._codebase.git).is_merging
        if is_merging and (self._steps or not ledger.head.is_merging):
            return False
        return self._is_uncommitted(drift, why) or self._was_committed(drift, why)

    def _was_written_meanwhile(self, drift: Drift, check: AnchorCheck) -> bool:
        """For a file that has waited, whose history since then is not known."""
        if self._is_uncommitted(drift, check):
            return not self._merged or self._code_at(self._merged, drift.place, check) != drift.code
        # A pull or a checkout would have touched the file too.
        only_committed = all(is_own_work for *_, is_own_work in self._steps or ())
        is_new = not self._codebase.tree.is_unchanged_since(drift.place.file, self._ledger.looked)
        return only_committed and is_new and self._was_committed(drift, check)

    @cached_property
    def _merged(self) -> str | None:
        git = self._codebase.git
        return git.commit("MERGE_HEAD") if reflog.position(git).is_merging else None

    def _was_committed(self, drift: Drift, check: AnchorCheck) -> bool:
        """Here, since the last look."""
        return not self._codebase.submodule_of(drift.place.file) and any(
            self._code_at(before, drift.place, check) != self._code_at(after, drift.place, check)
            for before, after, is_own_work in self._steps or ()
            if is_own_work
        )

    @cached_property
    def _steps(self) -> list[reflog.Step] | None:
        return reflog.steps_since(self._codebase.git, self._ledger.head)

    def _is_uncommitted(self, drift: Drift, check: AnchorCheck) -> bool:
        return self._code_at(None, drift.place, check) != drift.code

    def _code_at(self, revision: str | None, place: FailingPlace, check: AnchorCheck) -> str:
        """None stands for HEAD."""
        codebase, path = self._codebase, place.file
        if submodule := codebase.submodule_of(path):
            codebase, path = codebase.within(submodule), path[len(submodule) + 1 :]
        if not (commit := revision or codebase.git.head):
            return ""

        def work() -> str:
            if path not in codebase.changed_since(commit, family_of(path)):
                return _code(check)
            then = codebase.source_at(commit, path)
            return _code(Comparer(codebase.answers).compare(check.baseline, then))

        def is_lasting(_: str) -> bool:
            return codebase.tree.is_as_read(path) and not codebase.has_stumbled

        key = key_of("code at", commit, path, check.baseline, _code(check))
        return codebase.answers.recall(key, str, work, is_lasting)
