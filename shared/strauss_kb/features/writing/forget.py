"""`forget`: retracting records without deleting them."""

from typing import Annotated

from strauss_kb.core.format.anchor import Text
from strauss_kb.core.format.record import Record
from strauss_kb.core.store.snapshot import Snapshot
from strauss_kb.core.verb.command import BaseParams, PathText, Result, arg, command
from strauss_kb.core.verb.request import Request
from strauss_kb.core.verb.sources import SourceHash, records_from, require_source, stale_among
from strauss_kb.errors import KbError
from strauss_kb.features.writing.api import retire


class Forget(BaseParams):
    concept_id: Annotated[
        Text | None, arg("The record to retract.", word="one", completes="id")
    ] = None
    source: Annotated[
        PathText | None, arg("Retract the live records from this source.", completes="path")
    ] = None
    only_stale: Annotated[bool, arg("Only those from an older version of the source.")] = False
    source_hash: SourceHash = None
    reason: Annotated[Text | None, arg("Why, for the log.")] = None


class Forgotten(Result):
    forgotten_count: int
    forgotten_ids: list[str]


@command(view="forgotten", effect="writes")
def forget(request: Request, params: Forget) -> Forgotten:
    """Retract a record, or all that came from a source.

    Each becomes rejected and is tagged `forgotten`, so briefs and hooks leave it out. No file is
    deleted.
    """
    if bool(params.concept_id) == bool(params.source):
        raise KbError("invalid-input", "forget: give either a record's id or --source")
    require_source(params.source, params.source_hash)
    if params.only_stale and not params.source:
        raise KbError("invalid-input", "forget: --only-stale goes with --source")
    if params.source_hash and not params.only_stale:
        raise KbError("invalid-input", "forget: --source-hash goes with --only-stale")
    with request.transaction(params.bundle_path) as change:
        records, reason = _chosen(request, change.snapshot, params)
        for record in records:
            retire(change, record.id, params.reason or reason)
    return Forgotten(len(records), [record.id for record in records])


def _chosen(request: Request, snapshot: Snapshot, params: Forget) -> tuple[list[Record], str]:
    if params.source:
        name, records = records_from(request, snapshot.graph, params.source)
        if not params.only_stale:
            return records, f"its source {name} was forgotten"
        stale = stale_among(request, request.checker(snapshot), records, name, params.source_hash)
        return stale, f"its source {name} has changed"
    record = snapshot.record(params.concept_id or "")
    if record.forgotten or record.standing == "superseded":
        request.notice(
            f"{record.id} is already {'forgotten' if record.forgotten else 'superseded'}"
        )
        return [], ""
    return [record], "forgotten on request"
