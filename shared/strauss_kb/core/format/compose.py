"""From what a writer supplies to a new record. Writing is strict where reading is tolerant."""

import re
from collections.abc import Iterable, Mapping
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct, field

from strauss_kb.core.format import document
from strauss_kb.core.format.anchor import Anchor, Text
from strauss_kb.core.format.body import footnote, link_sentence
from strauss_kb.core.format.draft import Draft
from strauss_kb.core.format.record import Authorship, Citation, Frontmatter, Link, in_key_order
from strauss_kb.core.format.shapes import plain
from strauss_kb.core.format.text import flatten, slugify
from strauss_kb.core.format.times import check_date
from strauss_kb.core.format.vocabulary import (
    CONCEPT_ID,
    REL_ALIASES,
    SLUG,
    TYPES,
    Confidence,
    Materiality,
    RelAlias,
    RelName,
)
from strauss_kb.errors import KbError, did_you_mean

MAX_LINKS = 64
MAX_SUPERSEDES = 32
MAX_SLUG = 200  # file names end at 255 bytes, and the staging name is longer than the record's


class NewLink(Struct, forbid_unknown_fields=True):
    target: Text
    rel: Literal[RelName, RelAlias]

    def __post_init__(self) -> None:
        self.rel = REL_ALIASES.get(self.rel, self.rel)


class NewSource(Citation, frozen=True, forbid_unknown_fields=True):
    pass


class _Input(Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    slug: Annotated[
        Text,
        Meta(description="Kebab-case; the id is <type>.<slug>."),
        Meta(extra_json_schema={"pattern": f"^{SLUG}$"}),  # enforced in _check, in plain words
    ]
    title: Annotated[Text, Meta(description="The claim, in one line.")]
    why: Annotated[Text, Meta(description="What breaks if this is wrong.")]
    anchors: list[Anchor] = []
    sources: list[NewSource] = []
    assumption: Annotated[bool, Meta(description="True when no source exists.")] = False
    stale_after: Annotated[Text | None, Meta(description="YYYY-MM-DD.")] = None
    verify: Annotated[list[Text], Meta(description="Checks that would confirm it.")] = []
    tags: list[Text] = []
    related: list[Text] = field(default=[], name="relatedConceptIds")
    links: Annotated[list[NewLink], Meta(max_length=MAX_LINKS)] = []
    supersedes: Annotated[list[Text], Meta(max_length=MAX_SUPERSEDES)] = []
    materiality: Materiality | None = None
    confidence: Confidence | None = None
    owner: Text | None = None


class RecordInput(_Input, kw_only=True):
    sections: Annotated[dict[str, str], Meta(description="Text by the type's headings.")] = {}


class DecisionInput(_Input, kw_only=True):
    alternative: Annotated[str, Meta(description="What was rejected, and why.")] = ""
    impact: Annotated[str, Meta(description="What follows from the decision.")] = ""

    def as_record(self) -> RecordInput:
        fields = msgspec.structs.asdict(self)
        sections = {
            "Decision": flatten(self.title),
            "Rationale": self.why,
            "Rejected": fields.pop("alternative"),
            "Impact": fields.pop("impact"),
        }
        return RecordInput(**fields, sections=sections)


def compose(
    type_name: str,
    given: RecordInput,
    generated: Authorship,
    extra: Mapping[str, object] = {},
    *,
    body: str | None = None,
) -> Draft:
    """`extra` holds top-level keys that a writer's input has no place for.

    `body` is text that was written elsewhere. It stands in for the sections.
    """
    concept_id = f"{type_name}.{given.slug}"
    _check(type_name, given)
    links = list(dict.fromkeys(Link(link.target, link.rel) for link in given.links))
    linked = {concept_id, *(link.target for link in links)}
    links += [Link(id_, "related_to") for id_ in dict.fromkeys(given.related) if id_ not in linked]
    check_links(concept_id, links)
    meta = Frontmatter(
        type=type_name,
        title=given.title,
        description=given.why,
        tags=tuple(dict.fromkeys(given.tags)),
        sources=tuple(given.sources),
        generated=generated,
        stale_after=given.stale_after,
        anchors=tuple(given.anchors),
        verify=tuple(given.verify),
        links=tuple(links),
        supersedes=tuple(id_ for id_ in dict.fromkeys(given.supersedes) if id_ != concept_id),
        materiality=given.materiality,
        confidence=given.confidence,
        owner=given.owner,
        assumption=given.assumption,
    )
    always: dict[str, object] = {"verified": [], "strauss_status": TYPES[type_name].initial_status}
    fields = in_key_order(plain(meta) | always | plain(dict(extra)))
    return Draft.of(concept_id, document.render(fields, body or _body(type_name, given)))


def _body(type_name: str, given: RecordInput) -> str:
    blocks = [
        f"## {heading}\n\n{given.sections[heading]}"
        for heading in TYPES[type_name].sections
        if given.sections.get(heading, "").strip()
    ] or [given.why]
    blocks += [link_sentence("related_to", target) for target in given.related]
    blocks += [link_sentence(link.rel, link.target) for link in given.links]
    if given.sources:
        blocks.append("\n".join(footnote(s.id, s.title or s.resource) for s in given.sources))
    return "\n\n".join(blocks) + "\n"


def check_slug(slug: str, name: str = "slug") -> None:
    if len(slug) > MAX_SLUG:
        raise _invalid(f"{name}: is longer than the limit of {MAX_SLUG} characters")
    if not re.fullmatch(SLUG, slug):
        raise _invalid(f"{name}: {slug!r} is not kebab-case; try {slugify(slug)!r}")


def _check(type_name: str, given: RecordInput) -> None:
    check_slug(given.slug)
    for name, text in (
        ("title", given.title),
        ("why", given.why),
        *(("tags", t) for t in given.tags),
    ):
        if not text.strip():
            raise _invalid(f"{name}: must not be blank")
    headings = TYPES[type_name].sections
    for heading in given.sections:
        if heading not in headings:
            raise _invalid(
                f"sections: {type_name} has no section {heading!r}; "
                f"use {', '.join(headings)}.{did_you_mean(heading, headings)}"
            )
    if given.stale_after:
        check_date(given.stale_after, "stale_after")
    if given.assumption and given.sources:
        raise _invalid("assumption: means that no source exists; drop it or the sources")
    _check_ids("supersedes", given.supersedes)
    _check_ids("relatedConceptIds", given.related)
    check_anchors(given.anchors)


def check_links(concept_id: str, links: list[Link], beside: int = 0) -> None:
    _check_ids("links", (link.target for link in links))
    if any(link.target == concept_id for link in links):
        raise _invalid(f"links: {concept_id} cannot link to itself; drop that link")
    if beside + len(links) > MAX_LINKS:
        raise _invalid(f"links: a record holds at most {MAX_LINKS}; keep the ones that matter")


def check_anchors(anchors: Iterable[Anchor]) -> None:
    seen = set()
    for anchor in anchors:
        for _, cause in anchor.faults():
            raise _invalid(f"anchors: {anchor.label} {cause}")
        if anchor.address in seen:
            raise _invalid(f"anchors: {anchor.label} is a duplicate; give each address once")
        seen.add(anchor.address)


def _check_ids(name: str, ids: Iterable[str]) -> None:
    for id_ in ids:
        if not CONCEPT_ID.fullmatch(id_):
            raise _invalid(f"{name}: {id_!r} is not a concept id; write <type>.<slug>")


def _invalid(message: str) -> KbError:
    return KbError("invalid-input", message)
