"""`edit`: the changes that leave a record's meaning as it is."""

from typing import Annotated, Any

from strauss_kb.core.format.anchor import Text
from strauss_kb.core.format.body import link_sentences
from strauss_kb.core.format.compose import check_links
from strauss_kb.core.format.record import Link, Record
from strauss_kb.core.format.times import check_date
from strauss_kb.core.format.vocabulary import REL_ALIASES
from strauss_kb.core.store.transaction import Transaction
from strauss_kb.core.verb.command import BaseParams, ConceptId, Result, arg, command
from strauss_kb.core.verb.request import Request
from strauss_kb.core.verb.shorthand import parse_link
from strauss_kb.errors import KbError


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
        list[Text], arg("Ids that it was wrongly said to replace.", completes="id")
    ] = []
    owner: Annotated[Text | None, arg("The new owner.")] = None
    clear_owner: Annotated[bool, arg("Remove the owner.")] = False
    stale_after: Annotated[Text | None, arg("The new expiry date, YYYY-MM-DD.")] = None
    clear_stale_after: Annotated[bool, arg("Remove the expiry date.")] = False


class Edited(Result):
    concept_id: str
    changed: list[str]


@command(view="edited", effect="writes")
def edit(request: Request, params: Edit) -> Edited:
    """Change a record's tags, links, owner or expiry date.

    Anything that changes its meaning takes a new record that supersedes it.
    """
    _check(params)
    with request.transaction(params.bundle_path) as change:
        record = change.record(params.concept_id)
        fields = record.fields
        dropped, added = _link_changes(request, record, params)
        pairs = zip(record.meta.links, fields.get("strauss_links", ()), strict=True)
        wanted: dict[str, Any] = {
            "tags": _tags(request, record, params),
            "stale_after": None
            if params.clear_stale_after
            else params.stale_after or record.meta.stale_after,
            "strauss_links": [stored for link, stored in pairs if link not in dropped] + [*added],
            "strauss_supersedes": _supersedes(change, record, params),
            "strauss_owner": None if params.clear_owner else params.owner or record.meta.owner,
        }
        changes = {
            k: v or None for k, v in wanted.items() if (v or None) != (fields.get(k) or None)
        }
        if changes:
            sentences = [each for each in link_sentences(added) if each not in record.body]
            change.revise(record.id, changes, drop=link_sentences(dropped), append=sentences)
            change.log("edit", record.id, reason=f"changed {', '.join(changes)}")
    return Edited(record.id, list(changes))


def _check(params: Edit) -> None:
    if params == Edit(concept_id=params.concept_id, bundle_path=params.bundle_path):
        raise KbError("invalid-input", "edit: nothing to change; see `strauss-kb edit --help`")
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


def _supersedes(change: Transaction, record: Record, params: Edit) -> list[str]:
    for old in params.remove_supersedes:
        if change.has_record(old) and change.record(old).meta.superseded_by == record.id:
            if change.record(old).meta.status == "superseded":
                problem = f"{old} would be left with no replacement; change its status first"
                raise KbError("refused", f"edit: {problem}")
            change.revise(old, {"strauss_superseded_by": None})
            change.log("edit", old, reason="changed strauss_superseded_by")
    return [old for old in record.meta.supersedes if old not in params.remove_supersedes]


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
