"""The two pointers of a supersession, set within a transaction."""

from strauss_kb.core.format.text import few
from strauss_kb.core.graph.chains import reachable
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
    change.revise(old, {"strauss_status": "superseded", "strauss_superseded_by": new})
    change.log("supersede", old, target=new)
    watched = [anchor.label for anchor in change.record(old).meta.anchors if anchor.hash]
    if watched and change.has_record(new) and not change.record(new).meta.anchors:
        request.notice(
            f"{new} has no anchors, so changes to {few(watched)} are no longer flagged; "
            "`strauss-kb anchor-set` adds them"
        )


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
