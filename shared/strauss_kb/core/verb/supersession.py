"""The two pointers of a supersession, set within a transaction."""

from strauss_kb.core.format.record import Record
from strauss_kb.core.format.text import few
from strauss_kb.core.format.vocabulary import STANDING, TYPES
from strauss_kb.core.graph.chains import reachable
from strauss_kb.core.store.log_reader import LogReader, Wanted
from strauss_kb.core.store.transaction import Transaction
from strauss_kb.core.verb.request import Request
from strauss_kb.errors import KbError


def mark_superseded(request: Request, change: Transaction, old: str, new: str) -> None:
    if old == new:
        raise KbError("refused", f"{old} cannot supersede itself; name its replacement")
    if old in reachable(change.snapshot.graph, new):
        raise KbError(
            "refused",
            f"{old} already replaces {new}, so this would make a cycle; write a new record instead",
        )
    name_other_replacements(request, change, old, new)
    marks: dict[str, object] = {"strauss_status": "superseded", "strauss_superseded_by": new}
    if (record := change.record(old)).meta.status != "superseded":
        kept = None if record.meta.status == _first_status(record) else record.meta.status
        if kept != record.meta.status_before:
            marks["strauss_status_before"] = kept
    change.revise(old, marks)
    change.log("supersede", old, target=new)
    watched = [anchor.label for anchor in change.record(old).meta.anchors if anchor.hash]
    if watched and change.has_record(new) and not change.record(new).meta.anchors:
        request.notice(
            f"{new} has no anchors, so changes to {few(watched)} are no longer flagged; "
            "`strauss-kb anchor-set` adds them"
        )


def take_back(request: Request, change: Transaction, old: str, new: str) -> None:
    """Undo the old record's end of a supersession. It stays superseded if another replaces it."""
    record, successors = change.record(old), change.snapshot.graph.successors(old)
    if new not in successors or record.meta.superseded_by not in (new, None):
        return
    heir = next((each for each in successors if each != new), None)
    marks: dict[str, object] = {"strauss_superseded_by": heir}
    if heir:
        request.notice(f"{heir} still replaces {old}")
    else:
        marks["strauss_status_before"] = None
        if record.meta.status == "superseded":
            marks["strauss_status"] = status = _status_before(change, record)
            request.notice(f"{old} is {status} again")
    change.revise(old, marks)
    change.log("edit", old, reason=f"is no longer superseded by {new}")


def _status_before(change: Transaction, record: Record) -> str:
    """Where another tool or an earlier version superseded it, only the log can tell."""
    known = [record.meta.status_before]
    for line in reversed(LogReader(change.snapshot.path).read(Wanted(record.id), None)[0].entries):
        if line["conceptId"] == record.id:
            operation = line["operation"]
            implied = {
                "answer": "resolved",
                "forget": "rejected",
                "overwrite": _first_status(record),
            }
            known.append(implied.get(operation, operation.removeprefix("status:")))
    usable = (each for each in known if each and each in STANDING and each != "superseded")
    return next(usable, _first_status(record))


def _first_status(record: Record) -> str:
    return TYPES[record.meta.type].initial_status if record.meta.type in TYPES else "draft"


def name_other_replacements(
    request: Request, change: Transaction, old: str, new: str | None
) -> None:
    for other in change.snapshot.graph.successors(old):
        if other != new:
            undo = f"strauss-kb edit {other} --remove-supersedes {old}"
            request.notice(f"{other} still claims to replace {old}; `{undo}` withdraws that")


def list_superseded(change: Transaction, old: str, new: str) -> None:
    listed = change.record(new).meta.supersedes
    if old not in listed:
        change.revise(new, {"strauss_supersedes": [*listed, old]})
    change.log("supersedes", new, target=old)
