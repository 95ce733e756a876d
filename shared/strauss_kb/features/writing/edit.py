"""`edit`: the changes that leave a record's meaning as it is."""

from functools import partial
from typing import Annotated, Any

from strauss_kb.core.format.anchor import Text
from strauss_kb.core.format.body import link_sentences, reworded
from strauss_kb.core.format.compose import check_links
from strauss_kb.core.format.record import Link, Record
from strauss_kb.core.format.text import flatten
from strauss_kb.core.format.times import check_date
from strauss_kb.core.format.vocabulary import REL_ALIASES
from strauss_kb.core.store.transaction import Transaction
from strauss_kb.core.verb.command import BaseParams, ConceptId, Result, arg, command
from strauss_kb.core.verb.request import Request
from strauss_kb.core.verb.shorthand import parse_link
from strauss_kb.core.verb.supersession import take_back
from strauss_kb.errors import KbError
from strauss_kb.features.writing.rewriting import id_for, move, repoint, rewrite_body


class Edit(BaseParams):
    concept_id: ConceptId
    add_tags: Annotated[list[Text], arg("Tags to add.", flag="add-tag")] = []
    remove_tags: Annotated[list[Text], arg("Tags to remove.", flag="remove-tag")] = []
    add_links: Annotated[
        list[Text], arg("Links to add, as REL:ID.", flag="add-link", completes="link")
    ] = []
    remove_links: Annotated[
        list[Text],
        arg("Links to remove, as REL:ID, or ID for any rel.", flag="remove-link", completes="link"),
    ] = []
    remove_supersedes: Annotated[
        list[Text], arg("Ids that it wrongly replaced. Each gets its status back.", completes="id")
    ] = []
    owner: Annotated[Text | None, arg("The new owner.")] = None
    clear_owner: Annotated[bool, arg("Remove the owner.")] = False
    stale_after: Annotated[Text | None, arg("The new expiry date, YYYY-MM-DD.")] = None
    clear_stale_after: Annotated[bool, arg("Remove the expiry date.")] = False
    title: Annotated[Text | None, arg("The title, with a typo mended.")] = None
    why: Annotated[Text | None, arg("The why, with a typo mended.")] = None
    rename: Annotated[Text | None, arg("A new slug. Every reference in the base follows.")] = None


class Edited(Result):
    concept_id: str
    changed: list[str]


@command(view="edited", effect="writes")
def edit(request: Request, params: Edit) -> Edited:
    """Change a record's tags, links, owner, expiry date or slug, or mend a typo.

    Anything that changes its meaning takes a new record that supersedes it.
    """
    _check(params)
    with request.transaction(params.bundle_path) as change:
        record = change.record(params.concept_id)
        fields = record.fields
        dropped, added = _link_changes(request, record, params)
        pairs = zip(record.meta.links, fields.get("strauss_links", ()), strict=True)
        new_id = id_for(change, record, params.rename) if params.rename else record.id
        wanted: dict[str, Any] = {
            **_wording(record, params),
            "tags": _tags(request, record, params),
            "stale_after": None
            if params.clear_stale_after
            else params.stale_after or record.meta.stale_after,
            "strauss_links": [stored for link, stored in pairs if link not in dropped] + [*added],
            "strauss_supersedes": _supersedes(request, change, record, params),
            "strauss_owner": None if params.clear_owner else params.owner or record.meta.owner,
            "strauss_former_ids": [
                id_ for id_ in dict.fromkeys([*record.meta.former_ids, record.id]) if id_ != new_id
            ],
        }
        changes = {
            k: v or None for k, v in wanted.items() if (v or None) != (fields.get(k) or None)
        }
        if changes:
            sentences = [each for each in link_sentences(added) if each not in record.body]
            change.revise(record.id, changes, drop=link_sentences(dropped), append=sentences)
            change.log("edit", record.id, reason=f"changed {', '.join(changes)}")
        if new_id != record.id:
            for other in repoint(change, dict.fromkeys(_old_ids(change, record), new_id)):
                if other != record.id:
                    change.log("edit", other, reason=f"follows {record.id} to {new_id}")
        if changes.keys() & {"title", "description"}:
            _mend_copies(change, record)
        if new_id != record.id:
            move(change, record.id, new_id)
    return Edited(new_id, ["id" if key == "strauss_former_ids" else key for key in changes])


def _old_ids(change: Transaction, record: Record) -> list[str]:
    return [record.id, *(id_ for id_ in record.meta.former_ids if not change.holds(id_))]


def _check(params: Edit) -> None:
    if params == Edit(concept_id=params.concept_id, bundle_path=params.bundle_path):
        raise KbError("invalid-input", "edit: nothing to change; see `strauss-kb edit --help`")
    for name, text in (("title", params.title), ("why", params.why)):
        if text and not text.strip():
            raise KbError("invalid-input", f"{name}: must not be blank")
    if params.owner and params.clear_owner:
        raise KbError("invalid-input", "edit: set the owner or clear it, not both")
    if params.stale_after and params.clear_stale_after:
        raise KbError("invalid-input", "edit: set stale_after or clear it, not both")
    if params.stale_after:
        check_date(params.stale_after, "stale_after")


def _tags(request: Request, record: Record, params: Edit) -> list[str]:
    for tag in params.remove_tags:
        if tag not in record.meta.tags:
            request.notice(f"{record.id} has no tag {tag}")
    kept = [tag for tag in record.meta.tags if tag not in params.remove_tags]
    return kept + [tag for tag in dict.fromkeys(params.add_tags) if tag not in kept]


def _supersedes(request: Request, change: Transaction, record: Record, params: Edit) -> list[str]:
    for old in dict.fromkeys(params.remove_supersedes):
        if old in change.snapshot.graph.predecessors(record.id):
            take_back(request, change, old, record.id)
        elif old not in record.meta.supersedes:
            request.notice(f"{record.id} does not supersede {old}")
    return [old for old in record.meta.supersedes if old not in params.remove_supersedes]


def _wording(record: Record, params: Edit) -> dict[str, str | None]:
    """`remember` writes its one text as both."""
    title, why = record.meta.title, record.meta.description
    follows = params.title if why == title else None
    return {"title": params.title or title, "description": params.why or follows or why}


def _mend_copies(change: Transaction, before: Record) -> None:
    old, new = before.meta, change.record(before.id).meta
    title = old.title or "", flatten(new.title or "")
    why = old.description or "", new.description or ""
    rewrite_body(change, before.id, partial(reworded, title=title, why=why))


def _link_changes(request: Request, record: Record, params: Edit) -> tuple[list[Link], list[Link]]:
    dropped = []
    for word in params.remove_links:
        rel, _, target = word.rpartition(":")
        rels = (rel, REL_ALIASES.get(rel))
        named = [x for x in record.meta.links if x.target == target and (not rel or x.rel in rels)]
        if not named:
            request.notice(f"{record.id} has no link {word}")
        dropped += named
    kept = [link for link in record.meta.links if link not in dropped]
    asked = dict.fromkeys(Link(new.target, new.rel) for new in map(parse_link, params.add_links))
    added = [link for link in asked if link not in kept]
    if added:
        check_links(record.id, added, beside=len(kept))
    return dropped, added
