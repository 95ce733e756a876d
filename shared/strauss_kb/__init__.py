"""A knowledge base for coding agents and their people. What is named here is the public API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from strauss_kb.core.format.draft import Draft
    from strauss_kb.core.graph.warnings import RecordWarning
    from strauss_kb.errors import KbError
    from strauss_kb.features.changes.match import MatchedHunk, MatchedRecord
    from strauss_kb.features.reading.edges import Backlink
    from strauss_kb.features.reading.records import Loaded, Shown
    from strauss_kb.features.reading.walks import ImpactSet, Step
    from strauss_kb.features.search.query import Hit
    from strauss_kb.features.writing.api import Written
    from strauss_kb.library import KnowledgeBase, match_to_diff, open_base

__all__ = [
    "Backlink",
    "Draft",
    "Hit",
    "ImpactSet",
    "KbError",
    "KnowledgeBase",
    "Loaded",
    "MatchedHunk",
    "MatchedRecord",
    "RecordWarning",
    "Shown",
    "Step",
    "Written",
    "match_to_diff",
    "open_base",
]
_HOMES = (
    "errors",
    "library",
    "features.changes.match",
    "features.search.query",
    "features.reading.records",
    "features.reading.walks",
    "features.writing.write",
)


def __getattr__(name: str) -> Any:
    # On first use, so that a command run in process imports only what it needs.
    for home in _HOMES if name in __all__ else ():
        if found := getattr(import_module(f"{__name__}.{home}"), name, None):
            return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
