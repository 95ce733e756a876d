"""`reassess`: follow code that moved, and hand a reader what is left to judge."""

from strauss_kb.core.drift.assessment import Assessor
from strauss_kb.core.drift.packet import Packet, packet
from strauss_kb.core.drift.packet_text import packet_lines
from strauss_kb.core.drift.stamping import carried
from strauss_kb.core.format.anchor import Anchor, Span
from strauss_kb.core.format.text import counted, flatten
from strauss_kb.core.verb.command import BaseParams, ConceptId, RepoRoot, Result, WithDiff, command
from strauss_kb.core.verb.request import Request
from strauss_kb.core.verb.resolving import Restamps, restamp
from strauss_kb.errors import KbError


class Reassess(BaseParams):
    concept_id: ConceptId
    with_diff: WithDiff = False
    repo_root: RepoRoot = None


class Moved(Result, kw_only=True):
    file: str
    symbol: str | None = None
    span: Span | None = None
    to_file: str
    to_symbol: str | None = None
    to_span: Span | None = None


class Reassessment(Result):
    concept_id: str
    packet: Packet | None
    rebaselined: list[Moved]
    cosmetic: int
    frozen: bool = False
    note: str | None = None


def as_text(result: Reassessment) -> str:
    lines = [
        flatten(
            f"moved: {Anchor(m.file, m.symbol, m.span).label} → "
            f"{Anchor(m.to_file, m.to_symbol, m.to_span).label}"
        )
        for m in result.rebaselined
    ]
    if result.cosmetic:
        lines.append(
            f"cosmetic: {counted(result.cosmetic, 'anchor')} only reformatted; "
            "`strauss-kb settle --light --holds` accepts that"
        )
    lines += [flatten(result.note)] if result.note else []
    lines += (
        packet_lines(result.packet)
        if result.packet
        else [f"{result.concept_id}: nothing to judge."]
    )
    return "\n".join(lines)


@command(effect="writes", idempotent=True, text=as_text)
def reassess(request: Request, params: Reassess) -> Reassessment:
    """What to weigh for one drifted record: its claim, the change and its dependants.

    An anchor whose code only moved is pointed at its new place. Nothing else is written.
    """
    snapshot = request.snapshot(params.bundle_path)
    record = snapshot.record(params.concept_id)
    assessor = Assessor(request.checker(snapshot, params.repo_root))
    for warning in assessor.checker.code_warnings(record):
        if warning.kind == "unchecked":
            request.notice(str(warning))
    found = assessor.of_record(record)
    result = Reassessment(
        concept_id=record.id,
        packet=packet(assessor, record, found, with_diff=params.with_diff),
        rebaselined=[],
        cosmetic=sum(each.kind == "cosmetic" for each in found),
    )
    moves = {each.check.baseline: carried(each.now) for each in found if each.only_moved}
    try:
        result.rebaselined = _move(request, params, moves) if moves else []
    except KbError as error:
        if error.code != "frozen":
            raise
        result.frozen, result.note = True, f"Moved code was not followed: {error.message}"
    return result


def _move(request: Request, params: Reassess, moves: Restamps) -> list[Moved]:
    with request.transaction(params.bundle_path) as change:
        restamp(change, params.concept_id, moves)
    return [
        Moved(
            file=old.file,
            symbol=old.symbol,
            span=old.span,
            to_file=new.file,
            to_symbol=new.symbol,
            to_span=new.span,
        )
        for (old, _), (new, _) in moves.items()
    ]
