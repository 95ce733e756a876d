"""`strauss_fingerprints`: a stronger baseline kept beside each anchor's hash.

The TypeScript tool refuses unknown keys in an anchor, so they stand in a list of their own. Tied to
the hash, an entry follows a pointer that another tool moves and goes inert when it rebaselines.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

from strauss_kb.core.format.anchor import Anchor
from strauss_kb.core.format.record import Record

SCHEME = "v1:"


class Baseline(NamedTuple):
    anchor: Anchor
    fingerprint: str | None = None


def baseline_of(record: Record, anchor: Anchor) -> Baseline:
    if anchor.span or not record.meta.fingerprints:
        return Baseline(anchor)
    entries = [e for e in _entries(record) if e.get("hash") == anchor.hash and _is_ours(e)]
    for entry in entries:
        if (entry.get("file"), entry.get("symbol")) == (anchor.file, anchor.symbol):
            return Baseline(anchor, entry["fingerprint"])
    unique = len(entries) == 1 == sum(other.hash == anchor.hash for other in record.meta.anchors)
    return Baseline(anchor, entries[0]["fingerprint"] if unique else None)


def baselines(record: Record) -> list[Baseline]:
    return [baseline_of(record, anchor) for anchor in record.meta.anchors]


def as_fields(record: Record, wanted: Iterable[Baseline]) -> dict[str, object]:
    """The record's two keys for these anchors. Entries of other schemes stay with their hash."""
    anchors, entries = [], []
    for anchor, fingerprint in wanted:
        anchors.append(anchor)
        address = {"file": anchor.file} | ({"symbol": anchor.symbol} if anchor.symbol else {})
        entry = address | {"hash": anchor.hash, "fingerprint": fingerprint}
        if fingerprint and entry not in entries:
            entries.append(entry)
    hashes = [anchor.hash for anchor in anchors]
    entries += [e for e in _entries(record) if not _is_ours(e) and e.get("hash") in hashes]
    return {"strauss_anchors": anchors, "strauss_fingerprints": entries or None}


def _entries(record: Record) -> list[dict[str, Any]]:
    stored = record.meta.fingerprints
    return [e for e in stored if isinstance(e, dict)] if isinstance(stored, list) else []


def _is_ours(entry: dict[str, Any]) -> bool:
    return str(entry.get("fingerprint")).startswith(SCHEME)
