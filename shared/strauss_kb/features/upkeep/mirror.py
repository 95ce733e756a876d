"""`mirror-links`: turn an older base's prose citations into links that walks can follow."""

from typing import Annotated

from strauss_kb.core.format.compose import MAX_LINKS
from strauss_kb.core.format.record import Link
from strauss_kb.core.format.text import counted
from strauss_kb.core.graph.graph import Graph
from strauss_kb.core.graph.validation import citing_in_prose, unlinked_citations
from strauss_kb.core.verb.command import BaseParams, Result, arg, command
from strauss_kb.core.verb.request import Request


class Mirror(BaseParams, kw_only=True):
    dry_run: Annotated[bool, arg("Say what would be linked, and write nothing.")] = False


class Linked(Result):
    concept_id: str
    added: list[str]


class Mirrored(Result):
    dry_run: bool
    mirrored: list[Linked]


def as_text(result: Mirrored) -> str:
    links = counted(sum(len(each.added) for each in result.mirrored), "link")
    rows = (f"- {each.concept_id} → {', '.join(each.added)}" for each in result.mirrored)
    return "\n".join([f"{'Would add' if result.dry_run else 'Added'} {links}.", *rows])


@command(effect="writes", idempotent=True, text=as_text)
def mirror_links(request: Request, params: Mirror) -> Mirrored:
    """Add a related_to link for each record that is cited only in prose.

    Bases from before typed links need this once. Bodies are not changed.
    """
    if params.dry_run:
        return Mirrored(True, _plan(request, request.snapshot(params.bundle_path).graph))
    with request.transaction(params.bundle_path) as change:
        planned = _plan(request, change.snapshot.graph)
        for each in planned:
            links = change.record(each.concept_id).fields.get("strauss_links", [])
            links += [Link(target, "related_to") for target in each.added]
            change.revise(each.concept_id, {"strauss_links": links})
            change.log("mirror-links", each.concept_id)
    return Mirrored(False, planned)


def _plan(request: Request, graph: Graph) -> list[Linked]:
    planned = []
    for record in citing_in_prose(graph):
        cited, room = unlinked_citations(record), max(MAX_LINKS - len(record.meta.links), 0)
        if cited[room:]:
            left = counted(len(cited[room:]), "citation")
            request.notice(f"{record.id}: {left} left as prose; a record holds {MAX_LINKS} links")
        if cited[:room]:
            planned.append(Linked(record.id, cited[:room]))
    return planned
