"""Searching for many anchors' code at once, on all cores."""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from strauss_kb.core.code.worktree import SourceCache
from strauss_kb.core.disk.workers import cores_to_oneself, spread
from strauss_kb.core.drift.codebase import Codebase
from strauss_kb.core.drift.comparison import AnchorCheck
from strauss_kb.core.drift.moves import Moves
from strauss_kb.core.format.fingerprints import Baseline
from strauss_kb.core.git.repository import Git
from strauss_kb.core.graph.index import grouped

# Each worker first reads all that changed, which a few searches do not repay.
WORTH_A_PARTY = 8  # files that have lost anchored code

Place = tuple[Path, tuple[tuple[str, str], ...]]  # a root, and the caller's environment


def search_ahead(moves: Moves, checks: Iterable[AnchorCheck]) -> None:
    codebase, checks = moves.codebase, [*checks]
    if len({each.anchor.path for each in moves.unsearched(checks)}) < WORTH_A_PARTY:
        return
    with cores_to_oneself:
        place = codebase.root, tuple(codebase.git.env.items())
        by_file = grouped((each.anchor.path, each.baseline) for each in moves.unsearched(checks))
        jobs = [(place, by_file[path]) for path in sorted(by_file)]
        for done, (_, learned) in enumerate(spread(_search, jobs), 1):
            codebase.answers.take_in(learned)
            codebase.pace.progress(f"searched for the code that left {done} of {len(jobs)} files")


def _search(job: tuple[Place, list[Baseline]]) -> dict[bytes, bytes]:
    moves = _moves_in(job[0])
    for baseline in job[1]:
        moves.arrival(moves.codebase.check(baseline))
    return moves.codebase.answers.hand_over()


@lru_cache(maxsize=1)
def _moves_in(place: Place) -> Moves:
    """A worker serves one request."""
    root, env = place
    return Moves(Codebase(Git(root, dict(env)), SourceCache()))
