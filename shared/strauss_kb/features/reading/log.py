"""`log`: who did what to which record, and when."""

from datetime import datetime, timedelta
from typing import Annotated

from strauss_kb.core.format.anchor import Text
from strauss_kb.core.format.log import Log
from strauss_kb.core.format.text import counted
from strauss_kb.core.format.times import parse_moment
from strauss_kb.core.graph.renames import renames
from strauss_kb.core.store.log_reader import Wanted
from strauss_kb.core.store.owned import LOG
from strauss_kb.core.verb.command import BaseParams, Count, arg, command
from strauss_kb.core.verb.request import Request
from strauss_kb.errors import KbError


class ReadLog(BaseParams):
    concept_id: Annotated[
        Text | None, arg("Only entries about this record.", word="one", completes="id")
    ] = None
    actor: Annotated[Text | None, arg("Only this actor, or this kind of actor.")] = None
    since: Annotated[Text | None, arg("From this date or time on, in UTC.")] = None
    until: Annotated[Text | None, arg("Up to and including this date or time.")] = None
    limit: Annotated[Count | None, arg("Only the newest entries, this many.")] = None


@command(view="log")
def log(request: Request, params: ReadLog) -> Log:
    """Who did what to which record, oldest first."""
    since, until = _moment(params.since, "since"), _moment(params.until, "until")
    if until and len(params.until or "") <= len("YYYY-MM-DD"):
        until += timedelta(days=1, microseconds=-1)

    cached = request.cached(params.bundle_path)
    base = cached.base
    if not base.path.exists():
        request.notice(base.latest.absence)
    wanted = Wanted(params.concept_id, params.actor, since, until)
    if params.concept_id:
        graph = base.snapshot().graph
        if record := graph.records.get(renames(graph).get(params.concept_id, params.concept_id)):
            wanted = wanted._replace(concept_id=record.id, former_ids=record.meta.former_ids)
    found, cut = base.log.read(wanted, params.limit)
    if params.concept_id and not found.entries:
        snapshot = base.snapshot()
        if params.concept_id not in snapshot.graph.records:
            request.notice(snapshot.not_found(params.concept_id).message)
    if cut:
        request.notice(f"showing the newest {params.limit}; raise --limit for older entries")
    if found.conflicted:
        request.notice(f"{LOG} holds conflict markers; both sides were read")
    if found.malformed:
        request.notice(f"{LOG} has {counted(len(found.malformed), 'malformed line')}")
    return found


def _moment(text: str | None, name: str) -> datetime | None:
    moment = parse_moment(text)
    if text and not moment:
        raise KbError(
            "invalid-input", f"log: {name}: {text[:80]!r} is not a real date; write YYYY-MM-DD"
        )
    return moment
