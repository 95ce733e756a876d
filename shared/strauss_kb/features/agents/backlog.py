"""Which files a session has yet to judge, and how many of them a hook has time for."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest

from strauss_kb.core.drift.checker import RecordChecker
from strauss_kb.core.drift.watched import files_in, files_to_watch, part_of, records_watching
from strauss_kb.core.graph.index import grouped
from strauss_kb.core.verb.bases import OpenBase
from strauss_kb.features.agents.session import Ledger

# Between two looks at the clock. A daemon studies all the files first, and may be busy with that.
FILES_AT_ONCE, FILES_AT_ONCE_IN_A_DAEMON = 200, 20


def judge_again(base: OpenBase, ledger: Ledger, files: Iterable[str]) -> None:
    """At the next look at everything, even if they then look as they did at the last."""
    for path in files if ledger.marks else ():
        ledger.marks[part_of(base.checker.codebase.root, path)] = None


def files_due(
    base: OpenBase, ledger: Ledger, marks: list[bytes | None]
) -> tuple[list[str], list[str]]:
    """The files to judge again: first those that the agent may have changed, then the others."""
    pairs = enumerate(zip_longest(marks, ledger.marks))
    differing = files_in(base.checker, (n for n, (now, then) in pairs if not now or now != then))
    unwatched = {each.place.file for each in ledger.drift} - files_to_watch(base.snapshot.graph)
    due = dict.fromkeys((*ledger.waiting, *differing, *unwatched))
    is_unchanged = base.checker.codebase.tree.is_unchanged_since
    by_age = grouped((is_unchanged(p, ledger.waiting.get(p, ledger.looked)), p) for p in due)
    return by_age.get(False, []), by_age.get(True, [])


def batches_in_time(
    checker: RecordChecker, changed: list[str], others: list[str]
) -> Iterator[list[str]]:
    pace, files = checker.codebase.pace, [*changed, *others]
    for each in (changed, others) if pace.in_a_daemon else ():  # it goes on after the answer
        checker.studied(records_watching(checker, each))
    step = FILES_AT_ONCE_IN_A_DAEMON if pace.in_a_daemon else FILES_AT_ONCE
    for done in range(0, len(files), step):
        # Without a daemon, nothing gets further unless each event judges some.
        if pace.is_late and (done or pace.in_a_daemon):
            return
        yield files[done : done + step]


def changed_and_waiting(base: OpenBase, ledger: Ledger) -> list[str]:
    """The files that may hold drift of the agent's own that it has not been told of."""
    tree = base.checker.codebase.tree
    return [p for p, since in ledger.waiting.items() if not tree.is_unchanged_since(p, since)]
