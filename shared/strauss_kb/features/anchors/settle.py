"""`settle`: judge each change to anchored code, and say why."""

from collections import Counter
from collections.abc import Iterator
from typing import Annotated

from msgspec import field, structs

from strauss_kb.core.code.locators.located import Located
from strauss_kb.core.drift.assessment import Assessment, Assessor
from strauss_kb.core.drift.checker import RecordChecker, stamped_records
from strauss_kb.core.drift.governing import anchored_in
from strauss_kb.core.drift.since import BranchChanges
from strauss_kb.core.drift.unsettled import Unsettled, changes_behind
from strauss_kb.core.format.anchor import Anchor, Text
from strauss_kb.core.format.fingerprints import Baseline, baselines
from strauss_kb.core.format.log import stamps_settled
from strauss_kb.core.format.paths import covers
from strauss_kb.core.format.record import Record
from strauss_kb.core.format.text import few
from strauss_kb.core.store.log_reader import LogReader, Wanted
from strauss_kb.core.store.snapshot import Snapshot
from strauss_kb.core.verb.all_bases import AllBases, each_base
from strauss_kb.core.verb.command import BaseParams, PathText, RepoRoot, arg, command
from strauss_kb.core.verb.problems import existing_snapshot
from strauss_kb.core.verb.request import Request
from strauss_kb.core.verb.shorthand import parse_anchor
from strauss_kb.errors import KbError, offering
from strauss_kb.features.anchors.judgements import Judge, Judged
from strauss_kb.features.anchors.text import Settled, as_text


class Settle(BaseParams):
    concept_ids: Annotated[list[Text], arg("These records.", word="rest", completes="id")] = []
    at: Annotated[list[PathText], arg("The anchors on FILE or FILE#SYMBOL.", completes="path")] = []
    light: Annotated[bool, arg("The light changes. They need no reason.")] = False
    moved: Annotated[bool, arg("Follow all code that only moved.")] = False
    since: Annotated[PathText | None, arg("What changed since this branch left that ref.")] = None
    list_: Annotated[bool, arg("Only show the changes.", flag="list")] = field(
        default=False, name="list"
    )
    holds: Annotated[bool, arg("The records are still true of the new code.")] = False
    to: Annotated[
        PathText | None, arg("Their code is now at this FILE#SYMBOL.", completes="path")
    ] = None
    retire: Annotated[bool, arg("They no longer hold, and nothing replaces them.")] = False
    reason: Annotated[Text | None, arg("Why. The change's reviewer reads it.")] = None
    replace: Annotated[bool, arg("Write one record's successor, on the same code.")] = False
    title: Annotated[Text | None, arg("The successor's claim.")] = None
    why: Annotated[Text | None, arg("What breaks if the successor is wrong.")] = None
    repo_root: RepoRoot = None
    all_bases: AllBases = False

    @property
    def answers(self) -> bool:
        return not self.list_ and (
            self.holds or self.moved or self.retire or self.replace or bool(self.to)
        )


@command(
    view="settled",
    text=as_text,
    effect="writes",
    exit_code=lambda params, result: params.answers and bool(result.changes),
)
def settle(request: Request, params: Settle) -> Settled:
    """Judge changes to anchored code: say that a record holds, or replace or retire it.

    With no answer it shows each change's diff and claims, and on a terminal it asks.
    """
    _check(params)
    if not params.all_bases:
        return _settle(request, params).in_base(params.bundle_path)
    parts = [_settle(each, own).in_base(name) for name, each, own in _bases_meant(request, params)]
    return Settled(
        [change for part in parts for change in part.changes],
        [judged for part in parts for judged in part.settled],
        sum(part.skipped for part in parts),
    )


def _bases_meant(request: Request, params: Settle) -> list[tuple[str, Request, Settle]]:
    """Each with the ids and places that are its own. Nothing is written if one is in doubt."""
    meant, holders = [], Counter[str]()
    for name, each, own in each_base(request, params):
        records = existing_snapshot(each, own.bundle_path).graph.records
        ids = [id_ for id_ in dict.fromkeys(params.concept_ids) if id_ in records]
        at = [word for word in params.at if _can_name(each, word)]
        if (ids or not params.concept_ids) and (at or not params.at):
            holders.update(ids)
            meant.append((name, each, structs.replace(own, concept_ids=ids, at=at)))
    if missing := [id_ for id_ in params.concept_ids if not holders[id_]]:
        raise KbError("not-found", f"settle: no base has {few(missing)}")
    if not meant:
        raise KbError("invalid-input", f"settle: no base covers {few(params.at)}")
    is_shared = max(holders.values(), default=0) > 1 and not params.at
    if params.answers and len(meant) > 1 and (is_shared or params.replace or params.to):
        names = few([name for name, _, _ in meant])
        raise KbError("invalid-input", f"settle: say with --bundle which base you mean: {names}")
    return meant


def _can_name(request: Request, word: str) -> bool:
    try:
        parse_anchor(request, word)
    except KbError:
        return False
    return True


def _settle(request: Request, params: Settle) -> Settled:
    walks = not (params.answers or params.list_) and request.can_ask()
    snapshot = existing_snapshot(request, params.bundle_path)
    assessor = Assessor(request.checker(snapshot, params.repo_root))
    findings, judge = (
        list(_chosen(request, snapshot, assessor, params)),
        Judge(request, params.bundle_path, assessor),
    )
    if unchecked := [each.check.anchor.label for each in findings if each.kind == "unchecked"]:
        request.notice(f"could not be checked: {few(unchecked)}; `strauss-kb check` says why")
    findings = [each for each in findings if each.kind != "unchecked"]
    judged: list[Judged] = []
    if params.to and not (findings or params.replace):
        findings = _misplaced(request, snapshot, assessor.checker, params)
    if params.answers:
        judged, findings = _answer(request, snapshot, judge, params, findings)
    changes = changes_behind(assessor, findings)
    _add_reasons(request.cached(params.bundle_path).base.log, changes)
    if walks and changes:
        from strauss_kb.features.anchors.walk import walk

        return walk(request, judge, changes)
    return Settled([each.change for each in changes], judged)


def _add_reasons(log: LogReader, changes: list[Unsettled]) -> None:
    for change, findings in changes:
        for claim, found in zip(change.records, findings, strict=True):
            if rivals := found.check.baseline.rivals:
                lines = log.read(Wanted(claim.concept_id), None)[0].entries
                said = {a.get("stamp"): line for line in lines for a in stamps_settled(line)}
                sides = (said.get(each.mark) for each in (found.check.baseline, *rivals))
                claim.accepted = [
                    f"{line['reason']} ({line['by']})" if line else "no reason was given"
                    for line in sides
                ]


def _check(params: Settle) -> None:
    if problem := next(_mistakes(params), None):
        raise KbError("invalid-input", f"settle: {problem}")


def _mistakes(params: Settle) -> Iterator[str]:
    holds = params.holds or bool(params.to and not params.replace)
    if (holds or params.moved) + params.retire + params.replace > 1:
        yield "give only one of --holds, --retire and --replace"
    if params.list_ and (holds or params.retire or params.replace):
        yield "--list writes nothing; drop it or the answer"
    if params.replace != bool(params.title) or params.replace != bool(params.why):
        yield "--replace, --title and --why go together"
    if params.reason and not (params.answers and not params.replace):
        yield "--reason goes with --holds, --to or --retire"
    needs_no_reason = (params.light or params.moved) and not (
        params.to or params.retire or params.replace
    )
    if params.answers and not needs_no_reason:
        if not (params.concept_ids or params.at):
            yield "name the records or give --at FILE#SYMBOL; `strauss-kb settle --list` shows them"
        if not (params.replace or (params.reason or "").strip()):
            yield "say why with --reason; the change's reviewer will read it"


def _chosen(
    request: Request, snapshot: Snapshot, assessor: Assessor, params: Settle
) -> Iterator[Assessment]:
    checker, ids = assessor.checker, dict.fromkeys(params.concept_ids)
    records = [*map(snapshot.record, ids)] or stamped_records(snapshot.graph)
    places = [_anchored_place(request, checker, word) for word in params.at]
    branch = params.since and BranchChanges(
        checker.codebase, snapshot.path, params.since, request.notice
    )
    grades = [grade for grade in ("light", "moved") if getattr(params, grade)]
    if params.answers and params.moved and not params.holds:
        grades = ["moved"]
    for found in assessor.of_all(records, branch or None):
        is_named = not places or any(_names(checker, each, found) for each in places)
        if is_named and (not grades or found.grade in grades):
            yield found


def _misplaced(
    request: Request, snapshot: Snapshot, checker: RecordChecker, params: Settle
) -> list[Assessment]:
    """An anchor may need pointing elsewhere without any drift, as when it was mistyped."""
    places = [parse_anchor(request, word) for word in params.at]
    found = [
        Assessment(record, checker.codebase.check(baseline), "gone")
        for record in map(snapshot.record, params.concept_ids)
        if record.live
        for baseline in baselines(record)
    ]
    if places:
        return [each for each in found if any(_names(checker, place, each) for place in places)]
    return [each for each in found if each.check.state == "unresolved"] or found


def _restamped(request: Request, snapshot: Snapshot, params: Settle) -> list[Record]:
    """Those that the branch has touched, and whose stamps all hold."""
    checker = request.checker(snapshot, params.repo_root)
    branch = BranchChanges(checker.codebase, snapshot.path, params.since or "", request.notice)
    records = (snapshot.record(id_) for id_ in params.concept_ids if branch.touched_record(id_))
    found = [record for record in records if record.live and not checker.notable(record)]
    if not found:
        request.notice(f"this branch has not changed {few(params.concept_ids)}")
    return found


def _anchored_place(request: Request, checker: RecordChecker, word: str) -> Anchor:
    """A slip of the keys must not pass for "nothing to settle"."""
    place, codebase = parse_anchor(request, word), checker.codebase
    anchors = (each.anchor for each in anchored_in(checker, place.path))
    if any(
        (each.symbol, each.span) == (place.symbol, place.span) or not place.symbol
        for each in anchors
    ):
        return place
    found = codebase.check(Baseline(place))
    if found.state == "unresolved":
        problem = f"{place.label} names no anchor and no code."
        raise KbError("not-found", f"settle: {problem}{offering(found.candidates)}")
    return place


def _names(checker: RecordChecker, place: Anchor, found: Assessment) -> bool:
    """By its old address, its new one, or the helper that changed. A class names no method."""
    if found.kind == "nearby" and found.check.nearby == (place.symbol,):
        return place.path == checker.codebase.path_of(found.check.anchor)
    for check in (found.check, found.now):
        anchor, path = check.anchor, checker.codebase.path_of(check.anchor)
        if not (place.symbol or place.span):
            if place.path == path or covers(place.path, path):
                return True
        elif place.path == path:
            there = checker.codebase.tree.locate(place)
            is_there = (
                isinstance(there, Located) and check.located and there.parts == check.located.parts
            )
            if is_there or (place.symbol, place.span) == (anchor.symbol, anchor.span):
                return True
    return False


def _answer(
    request: Request, snapshot: Snapshot, judge: Judge, params: Settle, findings: list[Assessment]
) -> tuple[list[Judged], list[Assessment]]:
    """What was done, and what this answer cannot settle."""
    place, reason = params.to and parse_anchor(request, params.to), (params.reason or "").strip()
    by_id = params.concept_ids and not (params.at or params.light or params.since)
    records = [*map(snapshot.record, params.concept_ids)] if by_id else [f.record for f in findings]
    if params.replace:
        if len(ids := {record.id for record in records}) != 1:
            raise KbError("invalid-input", f"settle: --replace takes one record, not {len(ids)}")
        return judge.replace(ids.pop(), params.title or "", params.why or "", place or None), []
    if params.retire and records:
        return judge.retire(records, reason), []
    if not findings and params.holds and reason and params.since and params.concept_ids:
        return judge.explain(_restamped(request, snapshot, params), reason), []
    if not findings:
        if params.concept_ids or params.at:
            request.notice(
                f"nothing of that kind is unsettled at {few([*params.concept_ids, *params.at])}"
            )
        return [], []
    if place:
        if len(lost := {each.check.anchor.label for each in findings}) > len(params.at or [0]):
            raise KbError(
                "invalid-input", f"settle: say with --at which to point: {few(sorted(lost))}"
            )
        return judge.point(findings, place, reason), []
    judged = judge.holds((each for each in findings if each.can_be_accepted), reason or None)
    return judged, [each for each in findings if not each.can_be_accepted]
