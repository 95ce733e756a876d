"""`anchor-set`: say where a record's code is after a refactor."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from strauss_kb.core.drift.stamping import AnchorResult, Policy
from strauss_kb.core.format.anchor import Anchor, Text
from strauss_kb.core.format.compose import check_anchors
from strauss_kb.core.format.fingerprints import Baseline, as_fields, baselines
from strauss_kb.core.format.record import Record
from strauss_kb.core.format.shapes import convert, plain
from strauss_kb.core.format.text import few
from strauss_kb.core.verb.command import (
    NOT_A_FLAG,
    BaseParams,
    ConceptId,
    Offline,
    RepoRoot,
    Result,
    Shorthand,
    arg,
    command,
)
from strauss_kb.core.verb.request import Request
from strauss_kb.core.verb.resolving import resolve_records
from strauss_kb.core.verb.shorthand import AnchorWords, parse_anchor
from strauss_kb.errors import KbError

_NOTES = {
    "unchanged": "Baselines are as given. `anchor-resolve` stamps new anchors and reports drift.",
    "stamped": "Every anchor now has the current code as its baseline.",
    "incomplete": "The set is written, but some anchors could not be stamped; see `resolved`.",
}


class NewSet(Struct, forbid_unknown_fields=True):
    reason: Annotated[Text, Meta(description="Why the pointers change. It goes in the log.")]
    anchors: Annotated[
        list[Anchor],
        Meta(
            min_length=1, description="The whole new set. Carry a hash over to keep its baseline."
        ),
    ]


class SetFlags(Shorthand, kw_only=True):
    reason: Annotated[Text, arg("Why the pointers change. It goes in the log.")]
    anchors: AnchorWords

    def as_input(self, request: Request, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """An address that the record already has keeps its stamp."""
        record = request.snapshot(arguments.get("bundlePath")).record(arguments["conceptId"])
        held = {anchor.address: anchor for anchor in record.meta.anchors}
        given = [parse_anchor(request, word) for word in self.anchors]
        return {"reason": self.reason, "anchors": plain([held.get(a.address, a) for a in given])}


class SetAnchors(BaseParams, kw_only=True):
    concept_id: ConceptId
    input: Annotated[NewSet, NOT_A_FLAG]
    resolve: Annotated[bool, arg("Then accept the code behind every anchor as it is.")] = False
    offline: Offline = False
    repo_root: RepoRoot = None


class AnchorsSet(Result, kw_only=True):
    concept_id: str
    reason: str
    changes: list[dict[str, Any]]
    anchors: Sequence[Anchor]
    baseline: Literal["unchanged", "stamped", "incomplete"]
    resolved: list[AnchorResult] | None = None
    note: str


def _fails(params: SetAnchors, result: AnchorsSet) -> bool:
    return any(each.fails or each.unresolved for each in result.resolved or ())


@command(
    view="anchors_set",
    effect="writes",
    fetches=True,
    stdin="input",
    shorthand=SetFlags,
    exit_code=_fails,
)
def anchor_set(request: Request, params: SetAnchors) -> AnchorsSet:
    """Replace a record's anchors after a rename or extraction that you have read.

    It neither verifies the record nor changes its standing.
    """
    reason, anchors = params.input.reason.strip(), params.input.anchors
    if not reason:
        raise KbError("invalid-input", "anchor-set: input.reason: must not be blank")
    check_anchors(anchors)
    fetching = anchors if params.resolve and not params.offline else ()
    codebase = request.codebase(params.repo_root, fetching=fetching)
    with request.transaction(params.bundle_path) as change:
        record = change.record(params.concept_id)
        changes = _changes(record.meta.anchors, anchors)
        change.revise(record.id, as_fields(record, [_carried(record, each) for each in anchors]))
        change.log("anchor-set", record.id, reason=reason, anchors=changes)
    if dropped := [convert(c["from"], Anchor, "").label for c in changes if c["op"] == "drop"]:
        request.notice(f"no longer watched, as the new set replaces the old: {few(dropped)}")
    baseline: Any = "unchanged"
    resolved = None
    if params.resolve:
        records, policy = [change.record(record.id)], Policy(rebaseline=True)
        (found,) = resolve_records(request, params.bundle_path, records, codebase, policy, reason)
        resolved = found.results
        settled = all(each.state == "match" or each.outcome == "applied" for each in resolved)
        baseline = "stamped" if settled else "incomplete"
        anchors = list(request.snapshot(params.bundle_path).record(record.id).meta.anchors)
    return AnchorsSet(
        concept_id=record.id,
        reason=reason,
        changes=changes,
        anchors=anchors,
        baseline=baseline,
        resolved=resolved,
        note=_NOTES[baseline],
    )


def _carried(record: Record, anchor: Anchor) -> Baseline:
    """A fingerprint goes where its hash goes."""
    held = [each for each in baselines(record) if anchor.hash and each.anchor.hash == anchor.hash]
    held.sort(key=lambda each: each.anchor.address != anchor.address)
    return held[0].at(anchor) if held else Baseline(anchor)


def _changes(before: Sequence[Anchor], after: Sequence[Anchor]) -> list[dict[str, Any]]:
    had, has = {a.address for a in before}, {a.address for a in after}
    left = [anchor for anchor in before if anchor.address not in has]
    changes = []
    for anchor in after:
        if anchor.address in had:
            continue
        if origin := next((old for old in left if anchor.hash and old.hash == anchor.hash), None):
            left.remove(origin)
            changes.append({"op": "move", "from": _address(origin), "to": _address(anchor)})
        else:
            changes.append({"op": "add", "to": _address(anchor)})
    return changes + [{"op": "drop", "from": _address(anchor)} for anchor in left]


def _address(anchor: Anchor) -> Any:
    return plain(
        Anchor(anchor.file, anchor.symbol, anchor.span, anchor.side, anchor.repo, anchor.ref)
    )
