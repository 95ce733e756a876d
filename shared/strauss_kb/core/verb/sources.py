"""How every verb names a source, and finds the records taken from it."""

import os
from collections.abc import Iterable
from typing import Annotated

from strauss_kb.core.drift.checker import RecordChecker
from strauss_kb.core.drift.sources import Reported
from strauss_kb.core.format.anchor import Text
from strauss_kb.core.format.record import Record
from strauss_kb.core.format.text import counted, few
from strauss_kb.core.graph.graph import Graph
from strauss_kb.core.graph.provenance import ANY_SOURCE, by_source_name, is_named
from strauss_kb.core.verb.command import arg
from strauss_kb.core.verb.request import Request
from strauss_kb.errors import KbError

SourceHash = Annotated[Text | None, arg("The source's hash now, made your own way.")]


def require_source(source: str | None, source_hash: str | None) -> None:
    if source_hash and not source:
        raise KbError("invalid-input", "a hash needs a source; name the source that it is of")


def source_name(request: Request, given: str) -> str:
    """A file in the repository is named by its path from the root; anything else, as given."""
    return next((p for p in _as_paths(request, given) if _is_file(request, p)), given)


def records_from(request: Request, graph: Graph, given: str) -> tuple[str, list[Record]]:
    """The source's name in the base, and its live records. Its file may be gone."""
    index, name = by_source_name(graph), source_name(request, given)
    spellings = [name] if _is_file(request, name) else [name, *_as_paths(request, given)]
    for spelling in spellings:
        if spelling in index:
            return spelling, index[spelling]
    request.notice(f"no live record has the source {name[:200]}")
    return name, []


def reported_hash(
    request: Request, graph: Graph, source: str | None, source_hash: str | None
) -> Reported | None:
    """A hash with no source is held against every source that has one."""
    if source_hash:
        name = records_from(request, graph, source)[0] if source else ANY_SOURCE
        return Reported(name, source_hash)
    if source:
        request.notice("--source narrows nothing: it only says what --source-hash is the hash of")
    return None


def name_mixed_sources(request: Request, hits: Iterable[Record], reported: Reported | None) -> None:
    if reported and reported.name == ANY_SOURCE:
        names = sorted({each.id for hit in hits for each in hit.meta.sources if each.hash})
        if len(names) > 1:
            request.notice(f"one hash was held against {few(names)}; --source says whose it is")


def stale_among(
    request: Request,
    checker: RecordChecker,
    records: list[Record],
    name: str | None,
    now: str | None,
) -> list[Record]:
    """Those whose source of that name has changed; with no name, any source."""
    reported = Reported(name, now) if name and now else None
    stale, unknown = [], 0
    for record in records:
        sources = [each for each in record.meta.sources if not name or is_named(each, name)]
        if any(checker.source_change(each, reported) for each in sources):
            stale.append(record)
        elif not any(each.file_hash or (reported and each.hash) for each in sources):
            unknown += 1
    if unknown:
        request.notice(
            f"{counted(unknown, 'record')} could not be compared: that takes a watched file, "
            "or a hash given both to `remember` and here"
        )
    return stale


def _as_paths(request: Request, given: str) -> list[str]:
    """From the caller's directory, then from the root."""
    root, near = request.code_root, request.path(given)
    paths = (near, request.path(os.path.realpath(near)), request.path(str(root / given)))
    return [path.relative_to(root).as_posix() for path in paths if path.is_relative_to(root)]


def _is_file(request: Request, path: str) -> bool:
    return os.path.isfile(request.code_root / path)
