"""`sweep`: the one deletion."""

from typing import Annotated

from strauss_kb.core.format.anchor import Text
from strauss_kb.core.format.record import Record
from strauss_kb.core.format.text import counted, flatten
from strauss_kb.core.format.vocabulary import CONCEPT_ID
from strauss_kb.core.graph.graph import Graph
from strauss_kb.core.graph.selection import selected
from strauss_kb.core.graph.validation import citing_in_prose, unlinked_citations
from strauss_kb.core.store.owned import drop_foreign_search_index
from strauss_kb.core.store.snapshot import Snapshot
from strauss_kb.core.verb.command import BaseParams, Result, arg, command
from strauss_kb.core.verb.request import Request
from strauss_kb.errors import KbError

_TERMINAL = ("resolved", "rejected", "superseded")


class Sweep(BaseParams, kw_only=True):
    tag: Annotated[Text, arg("Only records with this tag.")]
    terminal: Annotated[bool, arg("Must be set: only resolved, rejected or superseded records.")]
    dry_run: Annotated[bool, arg("Say what would go, and delete nothing.")] = False


class Spared(Result):
    concept_id: str
    held_by: list[str]


class NotDeleted(Result):
    concept_id: str
    reason: str


class Swept(Result):
    tag: str
    dry_run: bool
    deleted: list[str]
    candidates: list[str]
    skipped: list[Spared]
    failed: list[NotDeleted]


def as_text(swept: Swept) -> str:
    verb, ids = ("would delete", swept.candidates) if swept.dry_run else ("deleted", swept.deleted)
    return "\n".join(
        [
            f"{verb.capitalize()} {counted(len(ids), 'record')} tagged {flatten(swept.tag)}.",
            *(f"- {id_}" for id_ in ids),
            *(f"- {s.concept_id}: kept for {', '.join(s.held_by)}" for s in swept.skipped),
            *(f"- {f.concept_id}: not deleted: {f.reason}" for f in swept.failed),
        ]
    )


@command(effect="deletes", text=as_text)
def sweep(request: Request, params: Sweep) -> Swept:
    """Delete tagged records that are resolved, rejected or superseded.

    A record that a surviving one points at is kept. Only git can bring the others back.
    """
    if not params.terminal:
        raise KbError("invalid-input", "sweep: terminal must be true; live records are never swept")
    if params.dry_run:
        return _plan(request.snapshot(params.bundle_path), params)
    with request.transaction(params.bundle_path) as change:
        swept = _plan(change.snapshot, params)
        for concept_id in swept.candidates:
            change.delete(concept_id)
            change.log("sweep", concept_id)
    swept.deleted = swept.candidates
    if swept.deleted:
        drop_foreign_search_index(change.snapshot.path)
    return swept


def _plan(snapshot: Snapshot, params: Sweep) -> Swept:
    records = snapshot.graph.records
    tagged = [r.id for r in selected(records, None, [params.tag]) if r.meta.status in _TERMINAL]
    holders: dict[str, list[str]] = {id_: [] for id_ in tagged}
    survivors = list(_near(snapshot.graph, tagged).difference(tagged)) if tagged else []
    for id_ in survivors:
        for held in holders.keys() & _pointed_at(records[id_]):
            if not holders[held]:
                survivors.append(held)
            holders[held].append(id_)
    doomed = [id_ for id_ in tagged if not holders[id_]]
    skipped = [Spared(id_, sorted(holders[id_])) for id_ in tagged if holders[id_]]
    for each in snapshot.unreadable:
        if CONCEPT_ID.fullmatch(each.file.removesuffix(".md")):
            reason = f"{each.file} cannot be read and may point at it; repair that file first"
            failed = [NotDeleted(id_, reason) for id_ in sorted(doomed)]
            return Swept(params.tag, params.dry_run, [], [], skipped, failed)
    return Swept(params.tag, params.dry_run, [], sorted(doomed), skipped, [])


def _near(graph: Graph, ids: list[str]) -> set[str]:
    """Every record that may point at one of these."""
    return {*graph.existing(graph.neighbours(ids)), *(each.id for each in citing_in_prose(graph))}


def _pointed_at(record: Record) -> set[str]:
    meta = record.meta
    ids = {*(link.target for link in meta.links), *meta.supersedes, meta.superseded_by or record.id}
    # Bases older than typed links cite in prose only.
    return ids.union(unlinked_citations(record)) - {record.id}
