"""`usage`: which records get read, which never do, and what was looked for in vain."""

from collections import Counter
from typing import Annotated

from strauss_kb.core.format.text import counted, flatten
from strauss_kb.core.verb.command import BaseParams, Count, Result, arg, command
from strauss_kb.core.verb.request import Request
from strauss_kb.core.workspace.access_log import AccessLog
from strauss_kb.errors import KbError


class AskUsage(BaseParams, kw_only=True):
    enable: Annotated[bool, arg("Start keeping the access log, for this user.")] = False
    disable: Annotated[bool, arg("Stop, and delete the log.")] = False
    limit: Annotated[Count, arg("At most this many rows in each list.")] = 20


class Surfaced(Result):
    concept_id: str
    count: int


class Missed(Result):
    query: str
    count: int


class Usage(Result):
    enabled: bool
    since: str | None
    reads: int
    surfaced: list[Surfaced]
    never_surfaced: list[str]
    missed_queries: list[Missed]


def as_text(usage: Usage) -> str:
    if not usage.enabled:
        return "The access log is off. `strauss-kb usage --enable` starts it, for you alone."
    if not usage.reads:
        return "The access log is on, and holds no read of this base yet."
    sections = {
        "Surfaced": [f"{each.count:>6}  {each.concept_id}" for each in usage.surfaced],
        "Never surfaced": [f"        {concept_id}" for concept_id in usage.never_surfaced],
        "Found nothing": [f"{m.count:>6}  {flatten(m.query)}" for m in usage.missed_queries],
    }
    blocks = ["\n".join([f"## {heading}", *rows]) for heading, rows in sections.items() if rows]
    return "\n\n".join([f"{counted(usage.reads, 'read')} since {usage.since}.", *blocks])


@command(effect="deletes", idempotent=True, text=as_text)
def usage(request: Request, params: AskUsage) -> Usage:
    """Which records get surfaced, which never do, and which queries found nothing.

    It reads your own access log, which is off until enabled. Usage never affects ranking.
    """
    log = AccessLog(request.caller)
    if params.enable and params.disable:
        raise KbError("invalid-input", "usage: give --enable or --disable, not both")
    if params.enable or params.disable:
        request.needs_own_process()
        log.enable() if params.enable else log.disable()
    if not log.enabled:
        return Usage(False, None, 0, [], [], [])
    snapshot = request.snapshot(params.bundle_path)
    records, base = snapshot.graph.records, str(snapshot.path)
    reads = [entry for entry in log.entries() if entry.base == base]
    counts = Counter(id_ for entry in reads for id_ in entry.ids if id_ in records)
    misses = Counter(flatten(entry.missed).casefold() for entry in reads if entry.missed)
    never = [record.id for record in records.values() if record.live and record.id not in counts]
    for name, rows in (("surfaced", counts), ("never surfaced", never), ("found nothing", misses)):
        if len(rows) > params.limit:
            request.notice(f"{name}: showing {params.limit} of {len(rows)}; raise --limit for more")
    return Usage(
        enabled=True,
        since=flatten(reads[0].at) if reads else None,
        reads=len(reads),
        surfaced=[Surfaced(*row) for row in counts.most_common(params.limit)],
        never_surfaced=never[: params.limit],
        missed_queries=[Missed(*row) for row in misses.most_common(params.limit)],
    )
