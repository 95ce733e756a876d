"""`query`: ranked search, every hit with its standing."""

from collections import Counter
from math import fsum, log
from typing import Annotated

from msgspec import structs

from strauss_kb.core.disk.files import describe
from strauss_kb.core.drift.checker import RecordChecker
from strauss_kb.core.drift.sources import Reported
from strauss_kb.core.drift.summary import summed_up
from strauss_kb.core.format.text import counted
from strauss_kb.core.format.vocabulary import Standing, TypeName
from strauss_kb.core.graph.chains import heads
from strauss_kb.core.graph.graph import Graph
from strauss_kb.core.graph.warnings import RecordWarning, is_stale
from strauss_kb.core.verb.all_bases import each_base
from strauss_kb.core.verb.command import (
    BaseParams,
    Count,
    PathText,
    RepoRoot,
    Result,
    Tags,
    arg,
    command,
)
from strauss_kb.core.verb.request import Request
from strauss_kb.core.verb.sources import SourceHash, name_mixed_sources, reported_hash
from strauss_kb.errors import KbError
from strauss_kb.features.search.blend import WORDS_BONUS, Blend, FoundBy
from strauss_kb.features.search.cached import search_index
from strauss_kb.features.search.forgotten import forgotten_last
from strauss_kb.features.search.index import Found, Match, checked
from strauss_kb.features.search.meaning.cached import closeness_to

DEFAULT_LIMIT = 20


class Query(BaseParams, kw_only=True):
    text: Annotated[str, arg("Words, names or a whole question.", word="rest")] = ""
    type: Annotated[TypeName | None, arg("Only this type.")] = None
    tags: Tags = []
    limit: Annotated[Count | None, arg("At most this many hits. Default: 20.")] = None
    all: Annotated[bool, arg("Every hit.")] = False
    lexical: Annotated[bool, arg("By words alone, even after `setup search`.")] = False
    include_non_current: Annotated[
        bool, arg("Keep a superseded hit beside its replacement, as the CLI always does.")
    ] = False
    source: Annotated[PathText | None, arg("The source that the hash is of.", completes="path")] = (
        None
    )
    source_hash: SourceHash = None
    exclude_stale: Annotated[bool, arg("Drop hits that expired or whose source changed.")] = False
    repo_root: RepoRoot = None
    all_bases: Annotated[bool, arg("Every base in the work tree, and the pinned.")] = False


class Hit(Result):
    concept_id: str
    title: str | None
    description: str | None
    standing: Standing
    superseded_by: list[str]
    warnings: list[RecordWarning]
    body: str
    matched_terms: list[str]
    forgotten: bool = False
    bundle_path: str | None = None  # with --all-bases
    # With search by meaning:
    found_by: list[FoundBy] = []
    similarity: float | None = None
    passage: str | None = None
    weak: bool = False


@command(view="hits", cli_defaults={"includeNonCurrent": True})
def query(request: Request, params: Query) -> list[Hit]:
    """Search the base; the best match comes first.

    Read each hit's standing before its text: only `current` is what the team holds, `rejected` is
    what it decided against, and `superseded` names the replacement. A hit that is `weak`, or
    has few matchedTerms and no `passage`, may not answer the question.
    """
    if params.all and params.limit:
        raise KbError("invalid-input", "query: give a limit or `all`, not both")
    limit = None if params.all else params.limit or DEFAULT_LIMIT
    hits, cut = (_in_all if params.all_bases else _in_one)(request, params, limit)
    if _are_weak(hits):
        request.notice("every hit is weak, so the base may hold no answer to this")
    if cut:
        request.notice(
            f"showing the best {len(hits)} of {len(hits) + cut} hits; "
            f"use --limit N or --all (limit, all) for the other {cut}"
        )
    return hits


def _in_all(request: Request, params: Query, limit: int | None) -> tuple[list[Hit], int]:
    """Scores of two indexes do not compare: a word is rare in one and common in the other.

    So hits go by the terms that they match, weighed by rarity among all the hits, and then by
    their rank in their own base. Similarities do compare, and lead where every hit has one.
    """
    pooled, cut = list[tuple[int, Hit]](), 0
    for name, each, own in each_base(request, params, pinned=True):
        try:
            hits, more = _in_one(each, own, limit and max(limit, DEFAULT_LIMIT))
        except (OSError, KbError) as error:
            if isinstance(error, KbError) and error.code == "too-large":
                raise
            request.notice(f"skipped {name}: {describe(error)}")
            continue
        pooled += enumerate(structs.replace(hit, bundle_path=name) for hit in hits)
        cut += more
    having = Counter(term for _, hit in pooled for term in hit.matched_terms)
    weight = {term: log(1 + len(pooled) / count) for term, count in having.items()}
    whole = fsum(weight.values()) or 1
    by_meaning = all(hit.found_by for _, hit in pooled)

    def place(ranked: tuple[int, Hit]) -> tuple[bool, float, int]:
        rank, hit = ranked
        words = fsum(weight[term] for term in hit.matched_terms)
        if not by_meaning:
            return False, -words, rank
        if "name" in hit.found_by:
            return False, rank, 0
        return True, -(hit.similarity or 0) - WORDS_BONUS * words / whole, rank

    pooled.sort(key=lambda ranked: (ranked[1].forgotten, place(ranked)))
    best = [hit for _, hit in pooled[:limit]]
    return best, cut + len(pooled) - len(best)


def _in_one(request: Request, params: Query, limit: int | None) -> tuple[list[Hit], int]:
    """The hits, and how many more there are."""
    cached = request.cached(params.bundle_path)
    snapshot = request.noticing(cached.base.snapshot())
    checker = request.checker(snapshot, params.repo_root)
    graph = checker.graph
    reported = reported_hash(request, graph, params.source, params.source_hash)
    asked = None if params.exclude_stale else limit  # every stale hit is counted
    index, text = cached.slot(search_index), checked(params.text)
    blend = None
    if text and not params.lexical:
        closeness = closeness_to(request, cached, graph.records, text)
        blend = closeness and Blend(index, closeness, graph.records, text, params.type, params.tags)

    def by_words(most: int | None) -> Found:
        return index.search(graph.records, text, type=params.type, tags=params.tags, limit=most)

    while True:
        found = forgotten_last(blend.best if blend else by_words, graph.records, asked)
        kept = found.matches if params.include_non_current else _unreplaced(graph, found.matches)
        if not (limit and asked) or len(kept) >= limit or asked >= found.total:
            break
        asked += limit - len(kept)
    cut = found.total - len(found.matches)
    name_mixed_sources(request, (graph.records[match.id] for match in kept), reported)
    if params.exclude_stale:
        fresh = _fresh(request, checker, kept, reported)
        kept = fresh[:limit]
        cut = len(fresh) - len(kept)
    hits = [
        summed_up(
            Hit,
            checker,
            record,
            warnings=checker.warnings(record, reported),
            matched_terms=match.terms,
            forgotten=record.forgotten,
            **(blend.evidence(match)._asdict() if blend else {}),
        )
        for match in kept
        for record in [graph.records[match.id]]
    ]
    is_a_gap = (not found.total or _are_weak(hits)) and not (params.type or params.tags)
    request.surfaced(snapshot, (m.id for m in kept), missed=params.text if is_a_gap else None)
    return hits, cut


def _are_weak(hits: list[Hit]) -> bool:
    return bool(hits) and all(hit.weak for hit in hits)


def _fresh(
    request: Request, checker: RecordChecker, matches: list[Match], reported: Reported | None
) -> list[Match]:
    fresh = [
        match
        for match in matches
        for record in [checker.graph.records[match.id]]
        if not is_stale(record, request.now) and not checker.changed_sources(record, reported)
    ]
    if left_out := len(matches) - len(fresh):
        request.notice(f"left out {counted(left_out, 'stale record')}")
    return fresh


def _unreplaced(graph: Graph, matches: list[Match]) -> list[Match]:
    """A superseded hit is dropped only when its replacement is there to be read instead."""
    present = {match.id for match in matches}
    return [m for m in matches if present.isdisjoint(heads(graph, graph.records[m.id]))]
