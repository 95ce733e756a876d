"""`stamp`: a base's digest and drift, to tell later whether either has changed."""

import os
import re
from collections.abc import Iterable
from typing import Annotated

import msgspec

from strauss_kb.core.disk.files import printable, read_regular
from strauss_kb.core.drift.snapshot import DriftSnapshot, FailingPlace, failing_places
from strauss_kb.core.format.text import flatten
from strauss_kb.core.format.times import in_time_order
from strauss_kb.core.graph import budget
from strauss_kb.core.graph.budget import RecordDigest
from strauss_kb.core.graph.derived import once_per_page
from strauss_kb.core.graph.pages import Page
from strauss_kb.core.store.snapshot import Snapshot
from strauss_kb.core.verb.bases import pinned_snapshot, report_problems
from strauss_kb.core.verb.command import Params, PathText, Result, arg, command
from strauss_kb.core.verb.request import Request
from strauss_kb.errors import KbError

MAX_BASELINE_BYTES = 256 * 1024 * 1024


class Stamping(Params, kw_only=True):
    bundle_path: Annotated[
        PathText | None,
        arg("The base. Default: every pinned one.", flag="bundle", completes="path"),
    ] = None
    since: Annotated[
        PathText | None, arg("Only what differs from a digest, or from a file of earlier stamps.")
    ] = None


class BaseDigest(Result):
    path: str
    digest: str
    record_count: int
    superseded: int
    newest_at: str | None
    records: list[RecordDigest]
    drifted: int | None
    drifted_ids: list[str]
    failing_places: list[FailingPlace]
    changed: list[str] | None
    newly_drifted: list[str] = []


class _Earlier(Result):
    path: str
    digest: str
    records: list[RecordDigest] = []
    drifted: int | None = None
    drifted_ids: list[str] | None = None  # the TypeScript tool keeps only the count
    failing_places: frozenset[FailingPlace] | None = None  # which version 0.1 did not keep


class _Wrapped(Result):
    stamps: list[_Earlier]


def as_text(stamps: list[BaseDigest]) -> str:
    lines = []
    for each in stamps:
        lines.append(
            f"{flatten(each.path)}  {each.digest}  "
            f"{each.record_count} record(s), {each.superseded} superseded"
            + (f", {each.drifted} drifted" if each.drifted else "")
            + (f"  newest {flatten(each.newest_at)}" if each.newest_at else "")
        )
        for label, ids in (("changed", each.changed), ("newly drifted", each.newly_drifted)):
            if ids:
                lines.append(f"  {label}: {flatten(', '.join(ids))}")
    return "\n".join(lines)


@command(text=as_text)
def stamp(request: Request, params: Stamping) -> list[BaseDigest]:
    """Each pinned base's digest and drift, to tell whether it has changed.

    With `since`, a base that is as it was is left out.
    """
    if params.bundle_path:
        stamps = [_stamp(request, params.bundle_path, request.snapshot(params.bundle_path))]
    else:
        report_problems(request, request.pins)
        stamps = [
            _stamp(request, printable(str(pin.absolute)), pinned_snapshot(request, pin))
            for pin in request.pins.winners
        ]
    if not params.since:
        return stamps
    if re.fullmatch("[0-9a-f]{64}", params.since):
        return _since_digest(request, stamps, params.since)
    earlier = {request.path(each.path): each for each in _baseline(request, params.since)}
    return [each for each in stamps if _note_changes(each, earlier.get(request.path(each.path)))]


@once_per_page
def _superseded(page: Page) -> int:
    return sum(record.standing == "superseded" for record in page)


@once_per_page
def _newest_at(page: Page) -> str:
    return max((record.written_at or "" for record in page), key=in_time_order, default="")


def _stamp(request: Request, path: str, snapshot: Snapshot) -> BaseDigest:
    graph, checker = snapshot.graph, request.checker(snapshot)
    drifted = checker.drifted_records()
    return BaseDigest(
        path=path,
        digest=budget.digest(graph, None),
        record_count=len(graph.records),
        superseded=sum(map(_superseded, graph.records.pages)),
        newest_at=max(map(_newest_at, graph.records.pages), key=in_time_order) or None,
        records=budget.record_digests(graph, None),
        drifted=None if drifted is None else len(drifted),
        drifted_ids=sorted(record.id for record in drifted or ()),
        failing_places=sorted(failing_places(checker)),
        changed=None,
    )


def _since_digest(request: Request, stamps: list[BaseDigest], digest: str) -> list[BaseDigest]:
    if len(stamps) > 1:
        problem = f"a digest is of one base, and {len(stamps)} are pinned"
        raise KbError("invalid-input", f"stamp: {problem}; add --bundle, or give a file of stamps")
    for each in stamps:
        in_doubt = {*each.drifted_ids, *(place.concept_id for place in each.failing_places)}
        if each.digest == digest and in_doubt:
            request.notice(
                f"the records are unchanged, but {len(in_doubt)} of them drifted; a digest cannot "
                "say since when, so give --since a file that `stamp --json` wrote"
            )
    return [each for each in stamps if each.digest != digest]


def _baseline(request: Request, file: str) -> Iterable[_Earlier]:
    try:
        data = read_regular(os.path.realpath(request.path(file)), MAX_BASELINE_BYTES)
        found = msgspec.json.decode(data.decode("utf-8-sig"), type=list[_Earlier] | _Wrapped)
    except (OSError, ValueError, RecursionError, msgspec.DecodeError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise KbError(
            "invalid-input",
            f"stamp: --since {file} is neither a digest nor a file of stamps ({cause}); "
            "make one with `strauss-kb stamp --json`",
        ) from None
    earlier: list[_Earlier] = found.stamps if isinstance(found, _Wrapped) else found
    return [each for each in earlier if "\0" not in each.path]


def _note_changes(now: BaseDigest, then: _Earlier | None) -> bool:
    """Fill in what differs, and say whether anything does."""
    then = then or _Earlier(now.path, "", drifted_ids=[], failing_places=frozenset())
    now.changed = []
    if now.digest != then.digest:
        old, new = ({(r.concept_id, r.digest) for r in each.records} for each in (then, now))
        now.changed = sorted({concept_id for concept_id, _ in old ^ new})
    if then.drifted_ids is None:
        more_drift = then.drifted is not None and (now.drifted or 0) > then.drifted
    else:
        newly = set(now.drifted_ids).difference(then.drifted_ids)
        if then.failing_places is not None:
            seen = DriftSnapshot(places=frozenset(now.failing_places))
            newly.update(seen.since(DriftSnapshot(places=then.failing_places)).drifted)
        now.newly_drifted = sorted(newly)
        more_drift = bool(now.newly_drifted)
    return now.digest != then.digest or more_drift
