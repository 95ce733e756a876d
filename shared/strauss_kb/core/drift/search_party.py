"""Searching for many anchors' code in workers, starting while others are still being compared."""

from collections.abc import Iterable
from contextlib import ExitStack
from functools import lru_cache
from pathlib import Path

from strauss_kb.core.code.outlines.table import forget_outlines
from strauss_kb.core.code.worktree import SourceCache
from strauss_kb.core.disk.workers import Crew, cores_to_oneself
from strauss_kb.core.drift.codebase import Codebase
from strauss_kb.core.drift.comparison import AnchorCheck
from strauss_kb.core.drift.moves import Moves
from strauss_kb.core.format.fingerprints import Baseline
from strauss_kb.core.git.repository import Git
from strauss_kb.core.graph.index import grouped

# Each worker first reads all that changed, which a few searches do not repay.
WORTH_A_PARTY = 8  # files that have lost anchored code
FILES_FOR_EACH_WORKER = 16

Place = tuple[Path, tuple[tuple[str, str], ...]]  # a root, and the caller's environment


class SearchParty(ExitStack):
    """What it finds goes into the kept answers."""

    def __init__(self, moves: Moves) -> None:
        super().__init__()
        self._moves, self._codebase = moves, moves.codebase
        self._crew = self.enter_context(Crew(_search, is_urgent=True))  # or it would finish last
        self._sent: set[Baseline] = set()

    def scout(self, checks: Iterable[AnchorCheck]) -> None:
        """One worker begins on those whose code is gone."""
        if not self._codebase.pace.has_a_deadline:
            # Only the codebase can tell a file that is gone from one that is not checked out.
            judged = (c if c.source else self._codebase.check(c.baseline) for c in checks)
            self._send(self._unsent(judged))

    def finish(self, checks: Iterable[AnchorCheck]) -> None:
        due = self._unsent(checks)
        if not self._sent:
            if len({each.anchor.path for each in due}) < WORTH_A_PARTY:
                return
            self.enter_context(cores_to_oneself)
        self._send(self._unsent(due))  # whoever had the cores may have searched for them
        self._crew.grow_to(1 + self._crew.backlog // FILES_FOR_EACH_WORKER)
        for done, (_, learned) in enumerate(self._crew.results(), 1):
            self._codebase.answers.take_in(learned)
            self._codebase.pace.progress(f"searched for the code that left {done} files")

    def _unsent(self, checks: Iterable[AnchorCheck]) -> list[AnchorCheck]:
        return self._moves.unsearched(each for each in checks if each.baseline not in self._sent)

    def _send(self, checks: list[AnchorCheck]) -> None:
        place = self._codebase.root, tuple(self._codebase.git.env.items())
        by_file = grouped((each.anchor.path, each.baseline) for each in checks)
        if checks and not self._sent:
            self.enter_context(cores_to_oneself)
        for path in sorted(by_file):
            self._crew.give((place, by_file[path]))
        self._crew.grow_to(1)
        self._sent.update(each.baseline for each in checks)


def _search(job: tuple[Place, list[Baseline]]) -> dict[bytes, bytes]:
    moves = _moves_in(job[0])
    forget_outlines()
    for baseline in job[1]:
        moves.arrival(moves.codebase.check(baseline))
    return moves.codebase.answers.hand_over()


@lru_cache(maxsize=1)
def _moves_in(place: Place) -> Moves:
    """A worker serves one request."""
    root, env = place
    return Moves(Codebase(Git(root, dict(env)), SourceCache()))
