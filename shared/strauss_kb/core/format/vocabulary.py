"""The closed vocabularies: record types, statuses and rels."""

import re
from typing import Literal, NamedTuple

SLUG = r"[a-z0-9]+(?:-[a-z0-9]+)*"
CONCEPT_ID = re.compile(rf"{SLUG}\.{SLUG}")
NO_DECISION = "decision.none"
FORGOTTEN_TAG = "forgotten"

TypeName = Literal[
    "fact",
    "requirement",
    "constraint",
    "decision",
    "assumption",
    "open-question",
    "risk",
    "contract",
    "flow",
    "affected-system",
    "source-note",
]
Status = Literal["draft", "proposed", "accepted", "open", "resolved", "rejected", "superseded"]
Standing = Literal["current", "open", "unsettled", "rejected", "superseded"]
Materiality = Literal["blocking", "important", "non-blocking"]
Confidence = Literal["low", "medium", "high"]
RelName = Literal[
    "depends_on",
    "constrains",
    "informs",
    "blocks",
    "invalidates",
    "verified_by",
    "satisfies",
    "related_to",
]


class RecordType(NamedTuple):
    purpose: str
    sections: tuple[str, ...]
    initial_status: Status


_CLAIM = ("Claim", "Evidence", "Implication")

TYPES: dict[str, RecordType] = {
    "fact": RecordType("Something observed, or taken from a source", _CLAIM, "accepted"),
    "requirement": RecordType("What the system has to do or achieve", _CLAIM, "proposed"),
    "constraint": RecordType("A limit or policy that work must stay within", _CLAIM, "accepted"),
    "decision": RecordType(
        "A direction taken, and what was turned down",
        ("Decision", "Rationale", "Rejected", "Impact"),
        "accepted",
    ),
    "assumption": RecordType(
        "Something we act on without a source",
        ("Claim", "Why we think so", "What would falsify it"),
        "draft",
    ),
    "open-question": RecordType(
        "Something that still needs an answer",
        ("Question", "Why it matters", "Default assumption"),
        "open",
    ),
    "risk": RecordType(
        "A way things could fail",
        ("Risk", "Why it matters", "Mitigation", "Verification"),
        "open",
    ),
    "contract": RecordType(
        "What a producer promises its consumers: an API, schema, event or permission",
        ("Contract", "Producer", "Consumer", "Compatibility"),
        "proposed",
    ),
    "flow": RecordType(
        "How something proceeds, step by step or state by state",
        ("Flow", "Trigger", "Steps", "Failure modes"),
        "accepted",
    ),
    "affected-system": RecordType(
        "A component or outside system that the work touches",
        ("System", "How it is affected", "Blast radius"),
        "accepted",
    ),
    "source-note": RecordType(
        "A point noted from a document or conversation",
        ("Note", "Where it came from"),
        "accepted",
    ),
}

STANDING: dict[Status, Standing] = {
    "accepted": "current",
    "resolved": "current",
    "open": "open",
    "draft": "unsettled",
    "proposed": "unsettled",
    "rejected": "rejected",
    "superseded": "superseded",
}


class Rel(NamedTuple):
    phrase: str
    dependant: Literal["source", "target"] | None  # the end that breaks when the other changes


RELS: dict[str, Rel] = {
    "depends_on": Rel("Depends on", "source"),
    "constrains": Rel("Constrains", "target"),
    "informs": Rel("Informs", "target"),
    "blocks": Rel("Blocks", "target"),
    "invalidates": Rel("Invalidates", "target"),
    "verified_by": Rel("Verified by", "source"),
    "satisfies": Rel("Satisfies", "source"),
    "related_to": Rel("Relates to", None),
}
# Other tools' words. They are accepted wherever a link is written, and never stored.
RelAlias = Literal[
    "implements", "guarded_by", "decided_by", "relates_to", "recurs_with", "presents", "warns_about"
]
REL_ALIASES: dict[str, RelName] = {
    "implements": "satisfies",
    "guarded_by": "verified_by",
    "decided_by": "depends_on",
    **dict.fromkeys(("relates_to", "recurs_with", "presents", "warns_about"), "related_to"),
}
CAUSAL_RELS = frozenset(name for name, rel in RELS.items() if rel.dependant)
