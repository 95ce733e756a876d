"""All of a record's warnings: those of the base, then those of the code. Computed, never stored."""

from collections.abc import Callable, Iterable
from datetime import datetime
from functools import cached_property
from itertools import takewhile
from typing import TYPE_CHECKING

from strauss_kb.core.drift.codebase import Codebase
from strauss_kb.core.drift.comparer import Scout
from strauss_kb.core.drift.comparison import AnchorCheck
from strauss_kb.core.drift.sources import Reported, change_in, current_hash
from strauss_kb.core.format.fingerprints import Baseline, stamps_of
from strauss_kb.core.format.record import Citation, Record
from strauss_kb.core.graph.derived import records_where
from strauss_kb.core.graph.graph import Graph
from strauss_kb.core.graph.provenance import by_hashed_file
from strauss_kb.core.graph.warnings import AnchorDrift, Grade, RecordWarning, SourceChange, warnings

if TYPE_CHECKING:
    from strauss_kb.core.drift.moves import Moves

_FILES_ASKED_OF_GIT = 50
WRONG_ROOT = "root-elsewhere"


def _is_stamped(record: Record) -> bool:
    return any(anchor.hash for anchor in record.meta.anchors)


def _is_watched(record: Record) -> bool:
    """Whether a change in the work tree can put it in doubt."""
    return _is_stamped(record) or any(source.file_hash for source in record.meta.sources)


stamped_records = records_where(_is_stamped)
watched_records = records_where(_is_watched)


class RecordChecker:
    def __init__(
        self,
        graph: Graph,
        now: datetime,
        codebase: Codebase,
        doubt_root: Callable[[str], None] | None,
        *,
        base_is_elsewhere: bool = False,
    ) -> None:
        """`doubt_root` is given when the root was guessed, and is told if the guess looks wrong."""
        self.graph, self.now, self.codebase = graph, now, codebase
        self._doubt_root = doubt_root
        self._base_is_elsewhere = base_is_elsewhere
        # By the file that their code went to, once every anchor that is gone has been followed.
        self.lost_to: dict[str, list[tuple[Record, AnchorCheck]]] | None = None
        self.graded: dict[Baseline, Grade] = {}  # of code found elsewhere
        self.doubt: str | None = None  # set once missing files have been excused for that

    def warnings(self, record: Record, reported: Reported | None = None) -> list[RecordWarning]:
        return warnings(self.graph, record, self.now) + self.code_warnings(record, reported)

    def code_warnings(
        self, record: Record, reported: Reported | None = None
    ) -> list[RecordWarning]:
        found = self._anchor_warnings(record)
        if changes := self.changed_sources(record, reported):
            found.append(RecordWarning("source-changed", sources=changes))
        return found

    def changed_sources(
        self, record: Record, reported: Reported | None = None
    ) -> tuple[SourceChange, ...]:
        return tuple(
            SourceChange(source.id, source.resource, reason)
            for source in record.meta.sources
            if (reason := self.source_change(source, reported))
        )

    def source_change(self, source: Citation, reported: Reported | None) -> str | None:
        reason = change_in(self.codebase.tree, source, reported)
        is_excused = reason == "file-missing" and (
            self._sources_are_elsewhere or self.codebase.is_left_out(source.resource)
        )
        return None if is_excused else reason

    @cached_property
    def _sources_are_elsewhere(self) -> bool:
        """The base is another project's, and not one of its source files is here."""
        if not (self._doubt_root and self._base_is_elsewhere):
            return False
        if any(current_hash(self.codebase.tree, path) for path in by_hashed_file(self.graph)):
            return False
        self._doubt_root(f"sources were not checked: none of them is under {self.codebase.root}")
        return True

    def _anchor_warnings(self, record: Record) -> list[RecordWarning]:
        if not (failing := self.failing(record)):
            return []
        found = [
            RecordWarning(
                "drifted", anchors=tuple(self._summary(c) for c in failing if c.has_drifted)
            ),
            RecordWarning(
                "unchecked", anchors=tuple(self._summary(c) for c in failing if not c.has_drifted)
            ),
        ]
        return [warning for warning in found if warning.anchors]

    def studied(self, records: Iterable[Record], scout: Scout | None = None) -> list[Record]:
        """Pass many records through this before checking them, and no file is parsed twice."""
        listed = [*records]
        self.codebase.study((stamp for each in listed for stamp in self._in_doubt(each)), scout)
        return listed

    def _in_doubt(self, record: Record) -> list[Baseline]:
        """Its stamps, less those that held in a file which has not changed since."""
        is_quiet = self.codebase.tree.is_quiet
        return [each for each in stamps_of(record) if not is_quiet(each.anchor.path, each)]

    def checks(self, record: Record) -> list[AnchorCheck]:
        """Of its stamped anchors."""
        return self._checked(stamps_of(record))

    def _checked(self, stamps: Iterable[Baseline]) -> list[AnchorCheck]:
        return [
            check._replace(state="unchecked", reason=WRONG_ROOT) if self._excused(check) else check
            for check in map(self.codebase.check, stamps)
        ]

    def failing(self, record: Record) -> list[AnchorCheck]:
        """Those that do not match. A wrong root is said once, and not for each of them."""
        return [c for c in self.notable(record) if c.state != "match"]

    def notable(self, record: Record) -> list[AnchorCheck]:
        """Also those that match, and of which something is to be said."""
        found = self._checked(self._in_doubt(record))
        return [c for c in found if not c.is_quiet and c.reason != WRONG_ROOT]

    @cached_property
    def moves(self) -> "Moves":
        from strauss_kb.core.drift.moves import Moves

        return Moves(self.codebase)

    def drifted(self, record: Record) -> list[AnchorCheck]:
        return [check for check in self.notable(record) if check.has_drifted]

    def drifted_records(self) -> list[Record] | None:
        """Retired ones too, as `stamp` counts them. None when the code is not here to check.

        A hook that is late gets only the first of them.
        """
        stamped, pace = self.studied(stamped_records(self.graph)), self.codebase.pace
        found = [*filter(self.drifted, takewhile(lambda _: not pace.is_late, stamped))]
        return None if self.doubt and not found else found

    def _excused(self, check: AnchorCheck) -> bool:
        missing = check.reason == "file-missing" and self.codebase.in_work_tree(check.anchor)
        return missing and self._root_looks_wrong

    @cached_property
    def _root_looks_wrong(self) -> bool:
        """Not one anchored file is there, and git has never heard of them either."""
        if self._doubt_root is None:
            return False
        paths = []
        for anchor in (a for r in stamped_records(self.graph) for a in r.meta.anchors if a.hash):
            if self.codebase.in_work_tree(anchor):
                found = self.codebase.tree.source(anchor.path)
                if getattr(found, "reason", None) != "file-missing":
                    return False
                paths.append(anchor.path)
        git = self.codebase.git
        if git.commits_touching(*paths[:_FILES_ASKED_OF_GIT], most=1):
            return False
        if not self._base_is_elsewhere and git.is_shallow():  # so git would not have heard
            return False
        is_a_clone = not self._base_is_elsewhere and (git.root / ".git").exists()
        if is_a_clone and self._first_has_moved():
            return False
        self.doubt = (
            f"drift was not checked: no anchored file is under {self.codebase.root}; "
            "if the code is elsewhere, pass --repo-root"
        )
        self._doubt_root(self.doubt)
        return True

    def _first_has_moved(self) -> bool:
        """As when the only anchored file is renamed before anything is committed."""
        record = stamped_records(self.graph)[0]
        found = map(self.codebase.check, stamps_of(record))
        return any(map(self.moves.arrival, found))

    def _summary(self, check: AnchorCheck) -> AnchorDrift:
        anchor = check.anchor
        return AnchorDrift(
            file=anchor.file,
            symbol=anchor.symbol,
            span=anchor.span,
            diff_size=self.codebase.comparer.diff_size(check),
            reason=check.reason,
            repo=anchor.repo,
            remote_state=check.remote_state,
            drift_class=check.drift_class,
            candidates=check.candidates,
            grade="light" if check.light else self.graded.get(check.baseline),
        )
