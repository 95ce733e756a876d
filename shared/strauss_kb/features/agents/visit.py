"""One event of one agent: the bases that it concerns, and what there is to tell of them."""

import os
import time
from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path

from strauss_kb.core.drift.governing import bearing_on, taken_from
from strauss_kb.core.drift.snapshot import records_mark
from strauss_kb.core.format.fingerprints import stamps_of
from strauss_kb.core.verb.all_bases import tracked_bases
from strauss_kb.core.verb.bases import OpenBase, for_file, open_bases
from strauss_kb.core.verb.request import Request
from strauss_kb.errors import KbError
from strauss_kb.features.agents import moved_code, news
from strauss_kb.features.agents.backlog import changed_and_waiting
from strauss_kb.features.agents.ledger import Look, ledger_of, take_in
from strauss_kb.features.agents.runtimes.event import Event
from strauss_kb.features.agents.session import (
    MAIN,
    Drift,
    Ledger,
    SessionDrift,
    SessionMemory,
    SessionRecords,
    remembered,
)


def spelled_both_ways(request: Request, given: list[str]) -> list[Path]:
    """By the name given, and by the real one if that is a symlink."""
    named = [request.path(path) for path in given if "\0" not in path]
    return [*dict.fromkeys([*named, *(Path(os.path.realpath(path)) for path in named)])]


def _has_records(base: OpenBase, path: str) -> bool:
    return bool(taken_from(base.checker, path)) or any(bearing_on(base.checker, path))


def _is_still_claimed(base: OpenBase, drift: Drift) -> bool:
    """It may have been settled since there was last time for its file."""
    record = base.snapshot.graph.records.get(drift.place.concept_id)
    if not (record and record.live):
        return False
    stamps = ((each.anchor.label, each.mark) for each in stamps_of(record))
    return not drift.stamp or (drift.place.label, drift.stamp) in stamps


def _is_a_first_stop(base: OpenBase, ledger: Ledger, drift: Drift) -> bool:
    """It notes the stop. Neither a formatter nor a move makes an old change a new one."""
    if drift.change in ledger.stopped_for:
        return False
    keys, codebase = {drift.change}, base.checker.codebase
    for check in [] if codebase.pace.must_hurry else news.checks_of(base, drift):
        if check.located:
            form = str(codebase.comparer.form(check))
            keys.add((drift.place.concept_id, drift.stamp, form, *check.nearby))
    is_first = ledger.stopped_for.isdisjoint(keys)
    ledger.stopped_for |= keys
    return is_first


class Visit:
    def __init__(self, request: Request, runtime: str, event: Event) -> None:
        self.request, self.event, self.agent = request, event, event.agent_id or MAIN
        self._session = event.session_id and f"{runtime} {event.session_id}"
        self._own = self._session and f"{self._session} {self.agent}"

    def memory(self) -> AbstractContextManager[SessionMemory]:
        return remembered(self.request.cache, self._own, SessionMemory)

    def _drift(self) -> AbstractContextManager[SessionDrift]:
        return remembered(self.request.cache, self._session, SessionDrift)

    def has_read_the_records(self, *, after_the_person: bool) -> bool:
        """Thousands of them, read for the first time, can take longer than a hook has."""
        try:
            base = self.request.cached(None).base
            is_read = base.latest.exists or not self._own
            if is_read or self.request.pace.in_time(base.snapshot) is not None:
                return True
        except (OSError, KbError):  # whatever opens it next says why
            return True
        with self.memory() as memory, self._drift() as session:  # this notes when it began
            if after_the_person:
                session.began, session.ledgers = time.time_ns(), {}  # all so far is excused
            memory.lacks_context |= self.event.hook_event_name.endswith("Start")
        return False

    def is_owed_the_context(self) -> bool:
        with self.memory() as memory:
            is_owed, memory.lacks_context = memory.lacks_context, False
        return is_owed

    def files(self, given: list[str]) -> list[Path]:
        return spelled_both_ways(self.request, given)

    def bases_on(self, paths: list[Path]) -> list[OpenBase]:
        """Those with records on the files. Each file decides its workspace."""
        owners = [(for_file(self.request, path), path) for path in paths]
        found: dict[Path, OpenBase] = {}
        for own in {own.workspace: own for own, _ in owners}.values():
            files = [path for each, path in owners if each.workspace == own.workspace]
            files = [path for path in files if path.is_relative_to(own.top)]
            for base in open_bases(own, over=files, or_default=False) if files else ():
                if any(_has_records(base, path) for path in base.spelled(files)):
                    found.setdefault(base.snapshot.path, base)
        return [*found.values()]

    @cached_property
    def bases_here(self) -> list[OpenBase]:
        return open_bases(self.request, over=[self.request.workspace], or_default=False)

    def _all_bases(self, session: SessionDrift, also: list[OpenBase]) -> list[OpenBase]:
        """A command can reach every base of the work tree, and any that the agent has been to."""
        request = self.request
        found = {str(base.snapshot.path): base for base in (*also, *self.bases_here)}
        others = {str(base): request for base in tracked_bases(request)}
        others |= {
            name: request.in_workspace(Path(ledger.workspace))
            for name, ledger in session.ledgers.items()
            if name not in found and name not in others
        }
        for name, own in others.items():
            if name not in found and os.path.isdir(name):
                found |= {str(base.snapshot.path): base for base in open_bases(own, name)}
        return [*found.values()]

    def look(
        self,
        by: str | None,
        cause: str | None,
        bases: list[OpenBase],
        files: list[Path] | None = None,
    ) -> list[str]:
        """Tell of the drift that this agent has not heard of. With no `cause`, only note it."""
        is_edit = self.event.edits and self.event.hook_event_name == "PostToolUse"
        lines, unread = [], 0
        with self._drift() as session:
            is_behind = any(ledger.is_partial for ledger in session.ledgers.values())
            steps = [(b, Look(by, b.spelled(files), is_edit)) for b in bases] if files else []
            if files is None or is_behind:
                steps += [(base, Look(by)) for base in self._all_bases(session, bases)]
            for base, look in steps:
                untold = take_in(base, ledger := ledger_of(session, base), look)
                untold += moved_code.claim(base, ledger, look)
                if self.agent == MAIN:
                    untold = [each for each in ledger.drift if not each.is_known]
                for each in untold:
                    each.is_known = self.agent == MAIN
                lines += news.drift_lines(base, untold) if cause else []
                unread += len(ledger.waiting) if ledger.is_partial and look.files is None else 0
        notice = news.drift_notice("something" if is_behind else cause or "", lines)
        return [notice, news.still_checking(unread)]

    def owed(self) -> tuple[list[tuple[OpenBase, list[Drift]]], int]:
        """The drift to stop this agent for, and how many changed files are unread. Each once."""
        owed, unread = [], 0
        with self._drift() as session:
            for base in self._all_bases(session, []):
                ledger = ledger_of(session, base)
                take_in(base, ledger, Look(self.agent))
                moved_code.release(base, ledger)
                ours = [each for each in ledger.drift if self._answers_for(each)]
                ours = [each for each in ours if _is_still_claimed(base, each)]
                due = [each for each in ours if _is_a_first_stop(base, ledger, each)]
                waiting = {(p, str(ledger.waiting[p])) for p in changed_and_waiting(base, ledger)}
                unread += len(waiting - ledger.stopped_for)
                ledger.stopped_for |= waiting
                for each in due:
                    each.is_known |= self.agent == MAIN
                owed += [(base, due)] if due else []
        return owed, unread

    def _answers_for(self, drift: Drift) -> bool:
        """The main agent answers for its sub-agents, once they have finished."""
        is_in_charge = self.agent == MAIN and not self.event.background_tasks
        return drift.by is not None and (drift.by == self.agent or is_in_charge)

    def changed_records(self) -> str:
        """Since this agent last looked. Most often one mark says that none has."""
        bases = self.bases_here
        marks = {
            str(snapshot.path): records_mark(snapshot.graph) + bytes([bool(snapshot.unreadable)])
            for _, snapshot, _ in bases
        }
        with self.memory() as memory:
            if marks.items() <= memory.records.items():
                return ""
            memory.records |= marks
        with remembered(self.request.cache, self._own, SessionRecords) as seen:
            return news.changed_records(bases, seen)
