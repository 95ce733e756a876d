"""Edits to code that had moved unsettled. The ledger knows its drift only at the old address."""

from strauss_kb.core.drift.moved_in import moved_into
from strauss_kb.core.verb.bases import OpenBase
from strauss_kb.features.agents import news
from strauss_kb.features.agents.ledger import Look
from strauss_kb.features.agents.session import Drift, Ledger


def claim(base: OpenBase, ledger: Ledger, look: Look) -> list[Drift]:
    """The drift that becomes the agent's, as its code was intact only until this edit."""
    if look.files is None:  # anyone may have been at work
        ledger.intact = {}
        return []
    nobodys = {(d.place.concept_id, d.place.label): d for d in ledger.drift if d.by is None}
    claimed: list[Drift] = []
    for path in look.files if nobodys else ():
        before = ledger.intact.pop(path, set())
        ledger.intact[path] = now = {
            (record.id, check.anchor.label)
            for record, check, arrival in moved_into(base.checker, path)
            if not (arrival.has_drifted or arrival.nearby)
        }
        if look.after_an_edit and not base.checker.codebase.pace.must_hurry:
            claimed += (nobodys[key] for key in sorted(before - now) if key in nobodys)
    for drift in claimed:
        drift.by, drift.is_known = look.by, False
    return claimed


def release(base: OpenBase, ledger: Ledger) -> None:
    """An edit that was undone leaves only the move, which was nobody's."""
    claimed = [d for d in ledger.drift if d.by is not None and d.change in ledger.excused]
    found = news.assessed(base, claimed) if claimed else {}
    for drift in claimed:
        if drift.place in found and found[drift.place].gravest == "moved":
            drift.by = None
            ledger.owned.pop(drift.change, None)
