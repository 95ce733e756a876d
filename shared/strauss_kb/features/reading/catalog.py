"""A base at one line a record: `catalog` with standing, `index` as INDEX.md has it."""

from collections import Counter
from datetime import datetime
from typing import get_args

from strauss_kb.core.disk.files import describe
from strauss_kb.core.disk.lock import locked
from strauss_kb.core.format.record import Record
from strauss_kb.core.format.text import counted, flatten, headline
from strauss_kb.core.format.vocabulary import Standing
from strauss_kb.core.graph.chains import heads
from strauss_kb.core.graph.graph import Graph
from strauss_kb.core.graph.selection import selected
from strauss_kb.core.graph.warnings import is_stale
from strauss_kb.core.store import owned
from strauss_kb.core.verb.command import BaseParams, Selection, command
from strauss_kb.core.verb.request import Request
from strauss_kb.errors import KbError


@command()
def catalog(request: Request, params: Selection) -> str:
    """Every record in one line: id, type, title and standing.

    It has no budget, so start here when the base is too big to load.
    """
    graph = request.snapshot(params.bundle_path).graph
    records = selected(graph.records, params.type, params.tags)
    records.sort(key=lambda record: (record.meta.type, record.meta.title or "", record.id))
    filters = [params.type, f"tags: {flatten(', '.join(params.tags))}" if params.tags else None]
    standings = Counter(record.standing for record in records)
    tally = " · ".join(f"{standings[s]} {s}" for s in get_args(Standing) if standings[s])
    stale = sum(is_stale(record, request.now) for record in records)
    lines = [
        " — ".join(filter(None, ["# KB Catalog", " · ".join(filter(None, filters))])),
        f"bundle: {request.bundle_as_given(params.bundle_path)}",
        f"{counted(len(records), 'record')}: {tally or 'none'}",
        *([f"{stale} stale — check before relying on them"] if stale else []),
        "",
        *([_row(graph, record, request.now) for record in records] or ["(no records here)"]),
        "",
        "Read on with kb_show or kb_query; or kb_pack (a neighbourhood), kb_load (everything) and "
        "kb_trace. In a shell, kb_show is `strauss-kb show`, and so on.",
    ]
    return "\n".join(lines) + "\n"


def _row(graph: Graph, record: Record, now: datetime) -> str:
    standing: str = record.standing
    if standing == "superseded":
        standing += f" → {', '.join(heads(graph, record)) or '(no surviving head)'}"
    title = headline(record.meta.title or "") or "(untitled)"
    stale = " · stale" if is_stale(record, now) else ""
    return f"- {record.id} · {flatten(record.meta.type)} · {title} · {standing}{stale}"


@command()
def index(request: Request, params: BaseParams) -> str:
    """Print INDEX.md, rebuilding the file if it disagrees with the records.

    It shows status; catalog shows standing.
    """
    base = request.cached(params.bundle_path).base
    snapshot = request.noticing(base.snapshot())
    if not snapshot.exists:
        raise KbError("not-found", snapshot.absence)
    with locked(base.path):
        parts = base.index_parts()
        try:
            owned.write_index(base.path, parts, request.caller.umask)
        except OSError as error:
            request.notice(f"not updated: {describe(error)}")
    return b"".join(parts).decode()
