"""What is wrong between records, or within one that still parses."""

import re
from collections.abc import Iterator

from strauss_kb.core.format.anchor import is_remote_url
from strauss_kb.core.format.body import citations
from strauss_kb.core.format.finding import Finding
from strauss_kb.core.format.record import KEYS, Record
from strauss_kb.core.format.shapes import misspelt
from strauss_kb.core.format.text import few, headline
from strauss_kb.core.format.times import parse_moment
from strauss_kb.core.format.vocabulary import CONCEPT_ID, RELS, TYPES
from strauss_kb.core.graph.chains import chain, heads
from strauss_kb.core.graph.derived import page_by_page, records_where
from strauss_kb.core.graph.graph import Graph
from strauss_kb.core.graph.pages import Page
from strauss_kb.core.graph.renames import renamed_twice, renames


def problems(graph: Graph) -> list[Finding]:
    return [*(problem for on_page in _problems(graph) for problem in on_page), *_old_ids(graph)]


def _old_ids(graph: Graph) -> Iterator[Finding]:
    """A branch that began before a rename still uses the old id."""
    for old, twins in renamed_twice(graph).items():
        note = f"{few(twins)} were all called {old}; if they are one record, delete all but one"
        yield Finding("renamed", twins[0], note, "warning")
    for old, new in renames(graph).items():
        if behind := sorted(graph.neighbours([old])):
            note = f"is still called {old} in {few(behind)}; `validate --fix` mends that"
            yield Finding("renamed", new, note, "warning")


@page_by_page
def _problems(graph: Graph, page: Page) -> list[Finding]:
    checks = (
        _type,
        supersession_problems,
        _cycle,
        _links,
        _citations,
        _anchors,
        _assumption,
        _expiry,
        _spelling,
    )
    return [problem for record in page for check in checks for problem in check(graph, record)]


def supersession_problems(graph: Graph, record: Record) -> Iterator[Finding]:
    if record.meta.status == "superseded":
        named = record.meta.superseded_by
        if not named:
            note = "is superseded but names no replacement; use `supersede` or change its status"
            yield Finding("superseded_by", record.id, note, "error")
        elif named not in graph.records:
            note = f"its replacement {named} is missing"
            yield Finding("superseded_by", record.id, note, "error")
        elif named not in graph.replacers.get(record.id, ()):
            note = f"replaces {record.id} but does not list it; `validate --fix` completes this"
            yield Finding("backlink", named, note, "error")
    for old in record.meta.supersedes:
        if old not in graph.records:
            yield Finding("supersedes", record.id, f"supersedes {old}, which is missing", "error")
        elif graph.records[old].meta.status != "superseded":
            note = f"supersedes {old}, which is not marked superseded; `validate --fix` marks it"
            yield Finding("supersedes", record.id, note, "error")


def forks(graph: Graph) -> list[Finding]:
    """Rivals that each stand as the one successor of a record, as two branches leave them."""
    return [finding for on_page in _forks(graph) for finding in on_page]


@page_by_page
def _forks(graph: Graph, page: Page) -> list[Finding]:
    found = []
    for record in page:
        if record.meta.status == "superseded" and len(graph.successors(record.id)) > 1:
            rivals = [id_ for id_ in heads(graph, record) if graph.records[id_].live]
            # An imported decision may say that it was split in two.
            if len(rivals) > 1 and "strauss_imported" not in record.fields:
                keep = f"`strauss-kb supersede {rivals[0]} {rivals[1]}` keeps {rivals[1]}"
                note = f"has rival successors, {' and '.join(rivals)}; keep one, as {keep}"
                found.append(Finding("fork", record.id, note, "error"))
    return found


def _type(graph: Graph, record: Record) -> Iterator[Finding]:
    if record.meta.type not in TYPES:
        note = f"{record.meta.type} is not a known type; `strauss-kb types` lists them"
        yield Finding("type", record.id, note, "error")


def _cycle(graph: Graph, record: Record) -> Iterator[Finding]:
    if record.meta.status == "superseded" and chain(graph, record.id).cycle:
        note = "its supersession chain runs in a cycle; remove one step's pointers by hand"
        yield Finding("supersession_cycle", record.id, note, "error")


def _links(graph: Graph, record: Record) -> Iterator[Finding]:
    for link in record.meta.links:
        if link.rel not in RELS:
            note = f"the rel {link.rel} is not one of {', '.join(RELS)}"
            yield Finding("link_rel", record.id, note, "error")
        if link.target == record.id:
            yield Finding("link_target", record.id, "links to itself", "warning")
        elif link.target in graph.records:
            continue
        elif CONCEPT_ID.fullmatch(link.target):
            note = f"links to {link.target}, which is not in this base"
            yield Finding("link_target", record.id, note, "warning")
        else:
            note = f"the link target {link.target} is not a concept id"
            yield Finding("link_target", record.id, note, "error")


def unlinked_citations(record: Record) -> list[str]:
    return citations(record.body, {record.id, *(link.target for link in record.meta.links)})


citing_in_prose = records_where(unlinked_citations)


def _citations(graph: Graph, record: Record) -> Iterator[Finding]:
    for target in unlinked_citations(record):
        note = f"cites {target} in prose only, which no walk follows; `mirror-links` adds a link"
        yield Finding("body_link", record.id, note, "warning")


def _anchors(graph: Graph, record: Record) -> Iterator[Finding]:
    for anchor in record.meta.anchors:
        for check, cause in anchor.faults():
            yield Finding(check, record.id, f"the anchor {anchor.label} {cause}", "error")
        if anchor.repo and not is_remote_url(anchor.repo):
            note = f"the anchor's repo {anchor.repo} is not a full URL, so it cannot be fetched"
            yield Finding("anchor_repo", record.id, note, "warning")


def _expiry(graph: Graph, record: Record) -> Iterator[Finding]:
    if (written := record.meta.stale_after) and not parse_moment(written):
        note = (
            f"its stale_after, {headline(written)}, is not a date, so it never goes stale; "
            "`edit --stale-after YYYY-MM-DD` sets one"
        )
        yield Finding("stale_after", record.id, note, "warning")


def _spelling(graph: Graph, record: Record) -> Iterator[Finding]:
    """What parses, but not as its author meant."""
    notes = list(misspelt(record.fields, KEYS))
    for tag in record.meta.tags:
        if re.match(r"#[^\W\d]", tag):  # #12 is a number, and no note-taker's spelling
            bare = headline(tag[1:])
            notes.append(f"`--tag {bare}` does not find its tag #{bare}; drop the #")
    if (written := record.written_at) and not parse_moment(written):
        notes.append(f"its generated.at, {headline(written)}, is not a date; write YYYY-MM-DD")
    return (Finding("spelling", record.id, note, "warning") for note in notes)


def _assumption(graph: Graph, record: Record) -> Iterator[Finding]:
    if record.meta.assumption and record.meta.sources:
        note = "is marked as an assumption but has sources; drop one or the other"
        yield Finding("assumption", record.id, note, "error")
