"""`remember`: a record from one line of text."""

from contextlib import suppress
from typing import Annotated, Literal, get_args

from msgspec import structs

from strauss_kb.core.code.digests import hash_text
from strauss_kb.core.code.source import Unresolved
from strauss_kb.core.code.worktree import WorkTree
from strauss_kb.core.drift.sources import current_hash
from strauss_kb.core.format.anchor import Text
from strauss_kb.core.format.body import footnote
from strauss_kb.core.format.compose import NewSource, RecordInput, compose
from strauss_kb.core.format.draft import Draft
from strauss_kb.core.format.record import Authorship, Citation, Record
from strauss_kb.core.format.shapes import plain
from strauss_kb.core.format.text import MAX_TITLE_SHOWN, few, slugify
from strauss_kb.core.format.times import timestamp
from strauss_kb.core.format.vocabulary import FORGOTTEN_TAG, TYPES, Confidence, TypeName
from strauss_kb.core.graph.graph import Graph
from strauss_kb.core.graph.provenance import (
    by_claim,
    claim_of,
    claims_under,
    forgotten_by_claim,
    is_named,
)
from strauss_kb.core.store.transaction import Transaction
from strauss_kb.core.verb.command import BaseParams, PathText, Result, arg, command
from strauss_kb.core.verb.request import Request
from strauss_kb.core.verb.shorthand import AnchorWords, parse_anchor
from strauss_kb.core.verb.sources import require_source, source_name
from strauss_kb.core.verb.supersession import list_superseded, mark_superseded
from strauss_kb.errors import KbError
from strauss_kb.features.search.api import name_close_records
from strauss_kb.features.writing.api import add_record, with_stamps

MEDIUM_FROM, HIGH_FROM = 0.4, 0.8


class Remember(BaseParams):
    text: Annotated[Text, arg("What to remember.", word="rest")]
    type: Annotated[TypeName, arg("What kind of record.")] = "fact"
    why: Annotated[Text | None, arg("What breaks if this is wrong.")] = None
    key: Annotated[Text | None, arg("Its subject. New text under a key replaces the old.")] = None
    source: Annotated[
        PathText | None, arg("Where it is from: a file, URL or name.", completes="path")
    ] = None
    source_hash: Annotated[Text | None, arg("Your hash of the source. A file needs none.")] = None
    source_revision: Annotated[Text | None, arg("The source's commit, version or date.")] = None
    anchors: AnchorWords = []
    tags: Annotated[list[Text], arg("A label.", flag="tag")] = []
    confidence: Annotated[str | float | None, arg("low, medium, high, or 0 to 1.")] = None


class Remembered(Result):
    concept_id: str
    action: Literal["created", "superseded-prior", "unchanged", "refreshed", "restored"]
    superseded_ids: list[str]
    conflict_ids: list[str]
    close_ids: list[str] = []


@command(view="remembered", effect="writes", idempotent=True)
def remember(request: Request, params: Remember) -> Remembered:
    """Keep a fact in one line, with where it came from.

    Saying it again makes no second record.
    """
    require_source(params.source, params.source_hash)
    if params.source_revision and not params.source:
        raise KbError("invalid-input", "a revision needs a source; name the source that it is of")
    codebase = request.codebase(None)
    source = _source(request, codebase.tree, params)
    given, extra = _input(request, params, source)

    def drafted(given: RecordInput) -> Draft:
        return compose(params.type, given, Authorship(request.actor, timestamp(request.now)), extra)

    wanted = drafted(given).record  # bad input is refused before a base is made for it
    with request.transaction(params.bundle_path, create=True) as change:
        graph = change.snapshot.graph
        known = _duplicate(graph, wanted)
        forgotten = None if known else _forgotten(graph, wanted, source)
        claims = claims_under(graph, wanted.meta.key or (forgotten.meta.key if forgotten else None))
        others = [r for claim, said in claims.items() if claim != claim_of(wanted) for r in said]
        outdated = [r.id for r in others if not source or not r.meta.sources or _is_from(r, source)]
        if forgotten:
            known = _restore(change, forgotten)
        if known:
            same_source = [r.id for r in others if source and _is_from(r, source)]
            replaced = outdated if forgotten else same_source
            for old in replaced:
                mark_superseded(request, change, old, known.id)
                list_superseded(change, old, known.id)
            refreshed = _refresh(change, codebase.tree, known, wanted)
            _name_what_is_not_taken(request, known, wanted, params)
            result = Remembered(known.id, "refreshed" if refreshed else "unchanged", replaced, [])
            if forgotten:
                result.action = "restored"
        else:
            replaced = outdated
            slug = change.free_slug(params.type, given.slug)
            draft = drafted(structs.replace(given, slug=slug, supersedes=replaced))
            add_record(request, change, with_stamps(request, draft, codebase)[0])
            result = Remembered(draft.record.id, "created", replaced, [])
        result.conflict_ids = [r.id for r in others if change.record(r.id).live]
    if replaced:
        result.action = "superseded-prior"
    if result.conflict_ids:
        request.notice(
            f"{result.concept_id} conflicts with {few(result.conflict_ids)}; "
            "`strauss-kb supersede OLD NEW` settles it"
        )
    if not known:
        result.close_ids = name_close_records(
            request, params.bundle_path, result.concept_id, result.conflict_ids
        )
    return result


def _input(
    request: Request, params: Remember, source: NewSource | None
) -> tuple[RecordInput, dict[str, str]]:
    title, extra = " ".join(params.text.split()), {}
    if not title:
        raise KbError("invalid-input", "text: must not be blank")
    if len(title) > MAX_TITLE_SHOWN:
        extra["strauss_text_hash"] = hash_text(title)
        title = title[: MAX_TITLE_SHOWN - 1] + "…"
    if params.key:
        if not params.key.strip():
            raise KbError("invalid-input", "key: must not be blank")
        extra["strauss_key"] = params.key.strip()
    sections = {TYPES[params.type].sections[0]: params.text.strip()}
    if params.type == "decision" and params.why:
        sections["Rationale"] = params.why
    return RecordInput(
        slug=slugify(title),
        title=title,
        why=params.why or title,
        sections=sections,
        sources=[source] if source else [],
        anchors=list(dict.fromkeys(parse_anchor(request, word) for word in params.anchors)),
        tags=params.tags,
        confidence=None if params.confidence is None else _confidence(params.confidence),
    ), extra


def _confidence(given: str | float) -> Confidence:
    words: tuple[Confidence, ...] = get_args(Confidence)
    with suppress(ValueError):
        return words[words.index(str(given).lower())]
    with suppress(ValueError):
        if 0 <= (number := float(given)) <= 1:
            return "high" if number >= HIGH_FROM else "medium" if number >= MEDIUM_FROM else "low"
    problem = f"{str(given)[:40]!r} is not low, medium, high or a number from 0 to 1"
    raise KbError("invalid-input", f"confidence: {problem}")


def _source(request: Request, tree: WorkTree, params: Remember) -> NewSource | None:
    if not params.source:
        return None
    if not params.source.strip():
        raise KbError("invalid-input", "source: must not be blank")
    name = source_name(request, params.source)
    source = NewSource(name, name, hash=params.source_hash, revision=params.source_revision)
    if params.source_hash:
        return source
    found = tree.source(name)
    if not isinstance(found, Unresolved):
        return structs.replace(source, file_hash=found.text_hash)
    if "://" not in name:
        request.notice(f"{name} is not watched ({found.reason}); --source-hash can stand for it")
    return source


def _duplicate(graph: Graph, wanted: Record) -> Record | None:
    """A live record that says the same, under the same key or else where one of them has none."""
    key, claim = wanted.meta.key, claim_of(wanted)
    if same := claims_under(graph, key).get(claim):
        return same[0]
    return next((r for r in by_claim(graph).get(claim, ()) if _can_stand_for(r, wanted)), None)


def _can_stand_for(record: Record, wanted: Record) -> bool:
    keys = {record.meta.key, wanted.meta.key} - {None}
    return record.meta.type == wanted.meta.type and len(keys) <= 1


def _forgotten(graph: Graph, wanted: Record, source: Citation | None) -> Record | None:
    """One that says the same. Another source's would bring back what was retracted."""
    alike = forgotten_by_claim(graph).get(claim_of(wanted), ())
    own = (r for r in alike if not r.meta.sources or (source and _is_from(r, source)))
    return min((r for r in own if _can_stand_for(r, wanted)), key=lambda r: r.id, default=None)


def _restore(change: Transaction, record: Record) -> Record:
    tags = [tag for tag in record.meta.tags if tag != FORGOTTEN_TAG]
    status = TYPES[record.meta.type].initial_status
    change.revise(record.id, {"strauss_status": status, "tags": tags or None})
    change.log(f"status:{status}", record.id, reason="it was remembered again")
    return change.record(record.id)


def _is_from(record: Record, source: Citation) -> bool:
    return any(is_named(each, source.id) for each in record.meta.sources)


def _refresh(change: Transaction, tree: WorkTree, known: Record, wanted: Record) -> bool:
    """Take the key, and the source as it is now. Says whether any of that was news."""
    logged = len(change.entries)
    if wanted.meta.key and not known.meta.key:
        change.revise(known.id, {"strauss_key": wanted.meta.key})
        change.log("key", known.id, reason=wanted.meta.key)
    for source in wanted.meta.sources:
        entries = known.fields.get("sources", [])
        at = next((n for n, s in enumerate(known.meta.sources) if is_named(s, source.id)), None)
        if at is None:
            note = footnote(source.id, source.resource)
            change.revise(known.id, {"sources": [*entries, source]}, append=[note])
            change.log("source:add", known.id, reason=source.id)
        elif (newer := _newer(tree, known.meta.sources[at], source)) != known.meta.sources[at]:
            entries[at].pop("strauss_revision", None)
            entries[at] |= plain(newer)
            change.revise(known.id, {"sources": entries})
            version = source.hash or source.file_hash or newer.revision
            change.log("source:refresh", known.id, reason=f"{source.id} is now {version}")
    return len(change.entries) > logged


def _newer(tree: WorkTree, old: Citation, given: Citation) -> Citation:
    watched = current_hash(tree, old.resource) if old.file_hash else given.file_hash
    new = structs.replace(old, hash=given.hash or old.hash, file_hash=watched or old.file_hash)
    # The old revision named the old text.
    return structs.replace(new, revision=given.revision or (old.revision if new == old else None))


def _name_what_is_not_taken(
    request: Request, known: Record, wanted: Record, params: Remember
) -> None:
    old, new = known.meta, wanted.meta
    differs = {
        "why": params.why not in (None, old.description),
        "tags": not set(new.tags) <= set(old.tags),
        "confidence": new.confidence not in (None, old.confidence),
        "anchors": not {a.address for a in new.anchors} <= {a.address for a in old.anchors},
    }
    if names := [name for name, different in differs.items() if different]:
        request.notice(
            f"{known.id} already says this, and keeps its own {', '.join(names)}; "
            "`edit` and `anchor-set` change those"
        )
