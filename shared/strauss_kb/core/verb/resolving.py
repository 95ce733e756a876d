"""Holding records' anchors against the code, and writing the stamps that are due."""

from collections.abc import Iterable

from strauss_kb.core.disk.files import describe
from strauss_kb.core.drift.codebase import Codebase
from strauss_kb.core.drift.comparison import UNCHECKED_REASONS
from strauss_kb.core.drift.moves import Moves
from strauss_kb.core.drift.stamping import AnchorResult, Policy, resolve
from strauss_kb.core.format.fingerprints import Baseline, as_fields, baselines
from strauss_kb.core.format.log import SETTLE
from strauss_kb.core.format.record import Record
from strauss_kb.core.format.text import counted
from strauss_kb.core.format.times import timestamp
from strauss_kb.core.store.transaction import Transaction
from strauss_kb.core.verb.command import Result
from strauss_kb.core.verb.request import Request
from strauss_kb.errors import KbError

Restamps = dict[Baseline, Baseline]
GRAMMAR_HINT = "A grammar would not load; reinstall strauss-kb to restore it."


class Resolution(Result):
    concept_id: str
    results: list[AnchorResult]
    note: str | None = None
    frozen: bool = False
    hints: list[str] = []

    @property
    def ok(self) -> bool:
        return not any(anchor.fails for anchor in self.results)


def resolve_records(
    request: Request,
    bundle: str | None,
    records: list[Record],
    codebase: Codebase,
    policy: Policy,
    reason: str | None = None,
) -> list[Resolution]:
    """`reason` is logged where changed code is accepted."""
    at = timestamp(request.now)
    # Parsing and fetching happen here, before the lock; under it, their answers are remembered.
    moves = Moves(codebase)
    plans: dict[str, tuple[Resolution, Restamps]] = {}
    for record in sorted(records, key=_files_of):  # so that each file is parsed once
        request.progress(f"compared {len(plans)} of {len(records)} records with the code")
        plans[record.id] = plan(record, moves, policy, at)
    plans = {record.id: plans[record.id] for record in records}
    due = [concept_id for concept_id, (_, changes) in plans.items() if changes]
    try:
        if due:
            with request.transaction(bundle) as change:
                for concept_id in due:
                    request.progress(f"stamping {concept_id}")
                    plans[concept_id] = plan(change.record(concept_id), moves, policy, at)
                    found, restamps = plans[concept_id]
                    accepts = any(each.rebaselined for each in found.results)
                    restamp(change, concept_id, restamps, reason if accepts else None)
    except OSError as error:
        _did_not_land((plans[id_][0] for id_ in due), policy, "write-failed", describe(error))
    except KbError as error:
        if error.code != "frozen":
            raise
        _did_not_land((plans[id_][0] for id_ in due), policy, "frozen", error.message)
    return [resolution for resolution, _ in plans.values()]


def _files_of(record: Record) -> list[str]:
    return [anchor.path for anchor in record.meta.anchors]


def plan(record: Record, moves: Moves, policy: Policy, at: str) -> tuple[Resolution, Restamps]:
    before = baselines(record)
    outcomes = [_resolved(baseline, before, moves, policy, at) for baseline in before]
    found, after = Resolution(record.id, [r for r, _ in outcomes]), [b for _, b in outcomes]
    reasons = [result.reason for result in found.results if result.reason in UNCHECKED_REASONS]
    if not before:
        found.note = "This record has no anchors."
    elif reasons:
        found.note = f"{counted(len(reasons), 'anchor')} could not be reached, so not checked."
    if "resolver-unavailable" in reasons:
        found.hints = [GRAMMAR_HINT]
    return found, {old: new for old, new in zip(before, after, strict=True) if old != new}


def restamped(record: Record, restamps: Restamps) -> dict[str, object]:
    """The keys to change."""
    before = baselines(record)
    if not restamps.keys() <= set(before):
        raise KbError("conflict", f"the anchors of {record.id} changed meanwhile; look again")
    # By address, since two anchors can turn out to mean the same code.
    after = {new.anchor.address: new for new in (restamps.get(old, old) for old in before)}
    return as_fields(record, after.values())


def restamp(
    change: Transaction,
    concept_id: str,
    restamps: Restamps,
    reason: str | None = None,
    grade: str | None = None,
) -> None:
    """Every stamp is changed here. A reason is logged with the stamps that it speaks for."""
    if not restamps:
        return
    change.revise(concept_id, restamped(change.record(concept_id), restamps))
    if reason is None:
        change.log("anchor-resolve", concept_id)
        return
    stamps = [
        {"from": old.anchor.label, "to": new.anchor.label, "was": old.mark, "stamp": new.mark}
        | ({"grade": grade} if grade else {})
        for old, new in restamps.items()
    ]
    change.log(SETTLE, concept_id, reason=reason, stamps=stamps)


def _resolved(
    baseline: Baseline, others: list[Baseline], moves: Moves, policy: Policy, at: str
) -> tuple[AnchorResult, Baseline]:
    """A rebaseline accepts the code where it is now."""
    check = moves.codebase.check(baseline)
    arrival = moves.free_arrival(check, others) if policy.rebaseline else None
    if arrival is None:
        return resolve(check, policy, at)
    result, fresh = resolve(arrival._replace(state="drifted"), policy, at)
    old = baseline.anchor
    result.file, result.symbol, result.span = old.file, old.symbol, old.span
    result.now = fresh.anchor.label
    return result, fresh


def _did_not_land(
    resolutions: Iterable[Resolution], policy: Policy, reason: str, cause: str
) -> None:
    for resolution in resolutions:
        for result in resolution.results:
            result.did_not_land(reason, was_due=policy.restamp and result.state == "match")
        if any(result.outcome == "failed" for result in resolution.results):
            resolution.note, resolution.frozen = f"Not written: {cause}", reason == "frozen"
