"""A knowledge base for coding agents and their people. What is named here is the public API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from strauss_kb.core.format.draft import Draft as Draft
    from strauss_kb.core.format.finding import Finding as Finding
    from strauss_kb.core.format.log import Log as Log
    from strauss_kb.core.graph.warnings import RecordWarning as RecordWarning
    from strauss_kb.core.verb.resolving import Resolution as Resolution
    from strauss_kb.errors import KbError as KbError
    from strauss_kb.features.anchors.anchor_set import AnchorsSet as AnchorsSet
    from strauss_kb.features.anchors.reassess import Reassessment as Reassessment
    from strauss_kb.features.anchors.text import Settled as Settled
    from strauss_kb.features.briefing.text import Brief as Brief
    from strauss_kb.features.changes.match import MatchedHunk as MatchedHunk
    from strauss_kb.features.changes.match import MatchedRecord as MatchedRecord
    from strauss_kb.features.changes.review_text import Reviewed as Reviewed
    from strauss_kb.features.changes.text import Checked as Checked
    from strauss_kb.features.reading.edges import Backlink as Backlink
    from strauss_kb.features.reading.records import Listed as Listed
    from strauss_kb.features.reading.records import Loaded as Loaded
    from strauss_kb.features.reading.records import Shown as Shown
    from strauss_kb.features.reading.walks import ImpactSet as ImpactSet
    from strauss_kb.features.reading.walks import Step as Step
    from strauss_kb.features.search.query import Hit as Hit
    from strauss_kb.features.upkeep.doctor import Health as Health
    from strauss_kb.features.writing.api import Written as Written
    from strauss_kb.features.writing.lifecycle import StatusSet as StatusSet
    from strauss_kb.features.writing.remember import Remembered as Remembered
    from strauss_kb.library import KnowledgeBase as KnowledgeBase
    from strauss_kb.library import match_to_diff as match_to_diff
    from strauss_kb.library import open_base as open_base

_HOMES = {
    "AnchorsSet": "features.anchors.anchor_set",
    "Backlink": "features.reading.edges",
    "Brief": "features.briefing.text",
    "Checked": "features.changes.text",
    "Draft": "core.format.draft",
    "Finding": "core.format.finding",
    "Health": "features.upkeep.doctor",
    "Hit": "features.search.query",
    "ImpactSet": "features.reading.walks",
    "KbError": "errors",
    "KnowledgeBase": "library",
    "Listed": "features.reading.records",
    "Loaded": "features.reading.records",
    "Log": "core.format.log",
    "MatchedHunk": "features.changes.match",
    "MatchedRecord": "features.changes.match",
    "Reassessment": "features.anchors.reassess",
    "RecordWarning": "core.graph.warnings",
    "Remembered": "features.writing.remember",
    "Resolution": "core.verb.resolving",
    "Reviewed": "features.changes.review_text",
    "Settled": "features.anchors.text",
    "Shown": "features.reading.records",
    "StatusSet": "features.writing.lifecycle",
    "Step": "features.reading.walks",
    "Written": "features.writing.api",
    "match_to_diff": "library",
    "open_base": "library",
}
__all__ = [*_HOMES]


def __getattr__(name: str) -> Any:
    # On first use, so that a command run in process imports only what it needs.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
