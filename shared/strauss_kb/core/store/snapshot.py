"""A base at one instant. A request works on one snapshot from start to end."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from strauss_kb.core.format.record import Record
from strauss_kb.core.graph.derived import once_per_page
from strauss_kb.core.graph.graph import Graph
from strauss_kb.core.graph.pages import in_base_order
from strauss_kb.core.graph.renames import renames
from strauss_kb.errors import KbError, did_you_mean, offering

_MOST_COMPARED = 200

_ids_on = once_per_page(lambda page: " ".join(page.records))


class Unreadable(Struct, frozen=True):
    file: str
    line: int
    cause: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.cause}"


class Snapshot(NamedTuple):
    path: Path
    exists: bool
    graph: Graph
    unreadable: Sequence[Unreadable] = ()
    staging: Sequence[str] = ()  # files of a write that is under way, or was cut short

    def record(self, concept_id: str) -> Record:
        if record := self.graph.records.get(concept_id):
            return record
        raise self.not_found(concept_id)

    def not_found(self, concept_id: str) -> KbError:
        for each in self.unreadable:
            if each.file == f"{concept_id}.md":
                return KbError("not-found", f"{concept_id} cannot be read: {each}")
        if not self.exists:
            return KbError("not-found", f"no record {concept_id}: {self.absence}")
        if new := renames(self.graph).get(concept_id):
            return KbError("not-found", f"{concept_id} was renamed to {new}; use that id")
        hint = self._near(concept_id) or " `strauss-kb catalog` lists the ids."
        return KbError("not-found", f"no record {concept_id[:250]}.{hint}")

    @property
    def absence(self) -> str:
        where = "" if self.path.parts[-2:] == (".strauss", "kb") else " --bundle PATH"
        return f"there is no base at {self.path}; run `strauss-kb init{where}`, or check --bundle"

    def _near(self, wanted: str) -> str:
        # Comparing spellings is slow, so only ids that share the most fragments are compared.
        wanted = wanted[:250].lower()
        slug = wanted.removesuffix(".md").rpartition(".")[2]
        fragments = {slug[i : i + 3] for i in range(0, max(len(slug) - 2, 1), 2)}
        shared = Counter(
            id_
            for page in self.graph.records.pages
            for fragment in fragments
            if fragment in _ids_on(page)
            for id_ in page.records
            if fragment in id_
        )
        ids = sorted(
            {*shared, *islice(self.graph.records, _MOST_COMPARED)},
            key=lambda id_: (-shared[id_], in_base_order(id_)),
        )[:_MOST_COMPARED]
        containing = [id_ for id_ in ids if slug and slug in id_][:3]
        return offering(containing) or did_you_mean(wanted, ids, most=3)
