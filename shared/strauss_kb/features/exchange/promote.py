"""`promote`: copy settled records into a base that outlives this one."""

import builtins
from typing import Annotated, Literal

from msgspec import Meta

from strauss_kb.core.disk.files import describe
from strauss_kb.core.format.anchor import Text
from strauss_kb.core.format.body import footnote, link_sentences
from strauss_kb.core.format.draft import Draft
from strauss_kb.core.format.record import Citation, Link, Record
from strauss_kb.core.format.text import counted, flatten, headline
from strauss_kb.core.format.vocabulary import CONCEPT_ID, NO_DECISION
from strauss_kb.core.graph.graph import PROMOTED_SOURCE, Graph
from strauss_kb.core.store.snapshot import Snapshot
from strauss_kb.core.store.transaction import read_draft
from strauss_kb.core.verb.command import BaseParams, PathText, Result, arg, command
from strauss_kb.core.verb.request import Request
from strauss_kb.core.workspace.root import BASE, FOLDER
from strauss_kb.errors import KbError

MAX_PROMOTED = 64


class Promote(BaseParams, kw_only=True):
    concept_ids: Annotated[
        builtins.list[Text],
        Meta(max_length=MAX_PROMOTED),
        arg("The records to copy.", word="rest", completes="id"),
    ] = []
    to: Annotated[PathText | None, arg("The base to copy them into.", completes="path")] = None
    source: Annotated[Text | None, arg("A URL to cite on each, such as the pull request.")] = None
    force: Annotated[bool, arg("Overwrite a record that the other base already holds.")] = False
    list: Annotated[bool, arg("Copy nothing; list the records worth promoting.")] = False


class Copied(Result):
    concept_id: str
    dropped_links: list[Link]


class Candidate(Result):
    concept_id: str
    type: str
    title: str | None
    why: str


class Promotion(Result):
    mode: Literal["promote", "list"]
    to: str | None = None
    promoted: list[Copied] | None = None
    candidates: list[Candidate] | None = None


def as_text(result: Promotion) -> str:
    if result.candidates is not None:
        rows = [f"- {c.concept_id} — {headline(c.title or '')}: {c.why}" for c in result.candidates]
        return "\n".join([f"{counted(len(rows), 'candidate')} for promotion.", *rows])
    rows = []
    for copy in result.promoted or ():
        links = ", ".join(f"{link.rel} {link.target}" for link in copy.dropped_links)
        rows.append(
            f"- {copy.concept_id}" + (f" (links dropped: {flatten(links)})" if links else "")
        )
    return "\n".join([f"Promoted {counted(len(rows), 'record')} to {result.to}.", *rows])


@command(effect="deletes", text=as_text)
def promote(request: Request, params: Promote) -> Promotion:
    """Copy settled records into a longer-lived base.

    The copies are accepted and unverified, and keep only their links to each other.
    """
    source = request.snapshot(params.bundle_path)
    if params.list:
        return Promotion("list", candidates=_candidates(source.graph))
    if not (params.concept_ids and params.to):
        raise KbError("invalid-input", "promote: give ids and --to BASE, or --list for candidates")
    target = request.cached(params.to).base.path
    if target == source.path:
        raise KbError("invalid-input", "promote: --to names the same base; name another one")
    if (target / ".git").exists() or (target / FOLDER).exists() or target.name == FOLDER:
        problem = f"{params.to} is a workspace, not a base; its base is {BASE}"
        raise KbError("invalid-input", f"promote: {problem}")
    ids = list(dict.fromkeys(params.concept_ids))
    copies = [_copy(source, record, ids, params.source) for record in _promotable(source, ids)]
    request.refuse_if_frozen(params.bundle_path)  # its log is written only after the copies land
    with request.transaction(params.to, create=True) as change:
        for draft, _ in copies:
            if change.holds(draft.record.id) and not params.force:
                already = f"{target} already holds {draft.record.id}; --force overwrites it"
                raise KbError("conflict", f"promote: {already}")
            if replaced_by := change.snapshot.graph.successors(draft.record.id):
                problem = f"in {target}, {replaced_by[0]} has replaced {draft.record.id}"
                raise KbError("refused", f"promote: {problem}; write a new record there instead")
            change.create(draft, overwrite=params.force)
            change.log("promote-in", draft.record.id, target=str(source.path))
    try:
        with request.transaction(params.bundle_path) as change:
            for concept_id in ids:
                change.log("promote-out", concept_id, target=str(target))
    except (OSError, KbError) as error:
        cause = describe(error)
        request.notice(f"the copies landed, but this base's log does not say so: {cause}")
    return Promotion("promote", str(request.bundle(params.to)), [copied for _, copied in copies])


def _promotable(source: Snapshot, ids: list[str]) -> list[Record]:
    for id_ in ids:
        if not CONCEPT_ID.fullmatch(id_):
            raise KbError("invalid-input", f"promote: {id_[:80]!r} is not a concept id")
    records = [source.record(id_) for id_ in ids]
    for record in records:
        if not record.live:
            problem = f"{record.id} is {record.meta.status}; promote only what still holds"
            raise KbError("refused", f"promote: {problem}")
    return records


def _copy(base: Snapshot, record: Record, ids: list[str], url: str | None) -> tuple[Draft, Copied]:
    meta, fields = record.meta, record.fields
    dropped = [link for link in meta.links if link.target not in ids]
    changes = {
        "verified": None,
        "strauss_supersedes": None,
        "strauss_former_ids": None,
        "strauss_superseded_by": None,
        "strauss_status": "accepted" if record.standing == "unsettled" else meta.status,
        "tags": [tag for tag in meta.tags if tag.partition(":")[0] != "review"] or None,
        "strauss_links": [x for x in fields.get("strauss_links", ()) if x["target"] in ids] or None,
    }
    drop, append = link_sentences(dropped), []
    if url and not meta.assumption:  # an assumption with a source would not validate
        others = [each for each in fields.get("sources", ()) if each["id"] != PROMOTED_SOURCE]
        changes["sources"] = [*others, Citation(PROMOTED_SOURCE, url)]
        drop += [line for line in record.body.split("\n") if line.startswith("[^promoted]: ")]
        append.append(footnote(PROMOTED_SOURCE, url))
    draft = read_draft(base, record).revised(changes, drop=drop, append=append)
    return draft, Copied(record.id, dropped)


def _candidates(graph: Graph) -> list[Candidate]:
    return [
        Candidate(record.id, record.meta.type, record.meta.title, why)
        for record in graph.records.values()
        if record.live and (why := _why_promote(graph, record))
    ]


def _why_promote(graph: Graph, record: Record) -> str | None:
    meta = record.meta
    match meta.type:
        case "decision" if record.id != NO_DECISION and "review" not in meta.tags:
            return "a decision that outlasts the review"
        case "constraint" if meta.status == "proposed":
            return "a proposed constraint, which promotion accepts"
        case "contract":
            return "a contract that others build on"
        case "requirement" if any(e.rel == "satisfies" for e in graph.inbound.get(record.id, ())):
            return "a requirement that a record satisfies"
        case "risk" if meta.materiality == "blocking" and meta.status != "resolved":
            return "a blocking risk that is not resolved"
    return None
