"""`strauss_fingerprints`: a stronger baseline kept beside each anchor's hash.

The TypeScript tool refuses unknown keys in an anchor, so they stand in a list of their own. Tied to
the hash, an entry follows a pointer that another tool moves and goes inert when it rebaselines.
"""

from collections.abc import Iterable
from hashlib import sha256
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import msgspec
from msgspec import Struct, field, structs

from strauss_kb.core.format.anchor import Anchor
from strauss_kb.core.format.record import Record

V1, V2 = "v1:", "v2:"


class Fingerprint(Struct, frozen=True, omit_defaults=True):
    """A `v1` one has only its value."""

    value: str = field(name="fingerprint")  # of the code, less its layout and its own name
    tokens: str = ""  # stands in for the value where a grammar cannot parse one of two versions
    shape: str = ""  # the same less type annotations and the names of local variables
    means: str = ""  # the whole address of a symbol given in part; the definition around a span
    by: str = ""  # "pattern" for a symbol, or "lines" for a span, where there is nothing better
    place: str = ""  # how to find a span again
    text: str = ""  # of all that is watched, exactly as written: while it holds, all else does
    words: str = ""  # a sketch, to tell which files the code may have moved to
    context: dict[str, str] = {}  # the imports that it uses and what stands around it, in words
    uses: dict[str, str] = {}  # a digest of each function and constant of its file that it names
    rivals: tuple["Fingerprint", ...] = ()  # what the other sides of a merge stamped

    def __hash__(self) -> int:
        return hash(self.value)

    @property
    def is_current(self) -> bool:
        return self.value.startswith(V2)


class Baseline(NamedTuple):
    anchor: Anchor
    fingerprint: Fingerprint | None = None

    @property
    def is_current(self) -> bool:
        return self.fingerprint is not None and self.fingerprint.is_current

    @property
    def mark(self) -> str:
        """What the log calls this stamp. It is the same for the same code, wherever that is."""
        found = self.fingerprint
        parts = (found.value, found.context, found.uses) if found else self.anchor.hash
        return sha256(msgspec.json.encode(parts, order="sorted")).hexdigest()[:12]

    @property
    def rivals(self) -> list["Baseline"]:
        found = self.fingerprint.rivals if self.fingerprint else ()
        return [Baseline(self.anchor, each) for each in found]

    @property
    def words(self) -> str:
        """The sketch of its code's words. An earlier release's stamp has none."""
        return self.fingerprint.words if self.fingerprint else ""

    def at(self, place: Anchor) -> "Baseline":
        """The same stamp, for another address."""
        found = self.fingerprint
        if found and bool(place.span) != bool(self.anchor.span):
            return Baseline(place)
        if found and place.symbol != self.anchor.symbol:
            found = structs.replace(found, means="", rivals=())
        return Baseline(place, found)


# Weak, or a daemon would keep every past version of a record that is edited.
_stamps = WeakKeyDictionary[Record, tuple[Baseline, ...]]()


def stamps_of(record: Record) -> tuple[Baseline, ...]:
    if (known := _stamps.get(record)) is None:
        stamped = (anchor for anchor in record.meta.anchors if anchor.hash)
        known = _stamps[record] = tuple(baseline_of(record, anchor) for anchor in stamped)
    return known


def baseline_of(record: Record, anchor: Anchor) -> Baseline:
    entries = [e for e in _entries(record) if e.get("hash") == anchor.hash and _is_ours(e)]
    address = _address(anchor)
    if own := [e for e in entries if all(e.get(key) == address.get(key) for key in _ADDRESS)]:
        return Baseline(anchor, _read(max(own, key=lambda entry: entry["fingerprint"])))
    if len(entries) == 1 == sum(other.hash == anchor.hash for other in record.meta.anchors):
        (entry,) = entries
        if ("span" in entry) == bool(anchor.span):
            before = structs.replace(anchor, symbol=entry.get("symbol"))
            return Baseline(before, _read(entry)).at(anchor)
    return Baseline(anchor)


def baselines(record: Record) -> list[Baseline]:
    return [baseline_of(record, anchor) for anchor in record.meta.anchors]


def as_fields(record: Record, wanted: Iterable[Baseline]) -> dict[str, object]:
    """The record's two keys for these anchors. Entries of other schemes stay with their hash."""
    anchors, entries = [], []
    for anchor, fingerprint in wanted:
        anchors.append(anchor)
        if fingerprint:
            entry = _address(anchor) | {"hash": anchor.hash} | msgspec.to_builtins(fingerprint)
            entries += [entry] if entry not in entries else []
    hashes = [anchor.hash for anchor in anchors]
    entries += [e for e in _entries(record) if not _is_ours(e) and e.get("hash") in hashes]
    return {"strauss_anchors": anchors, "strauss_fingerprints": entries or None}


_ADDRESS = ("file", "symbol", "span")


def _address(anchor: Anchor) -> dict[str, Any]:
    values = anchor.file, anchor.symbol, anchor.span and f"{anchor.span.start}-{anchor.span.end}"
    return {key: value for key, value in zip(_ADDRESS, values, strict=True) if value}


def _read(entry: dict[str, Any]) -> Fingerprint | None:
    try:
        return msgspec.convert(entry, Fingerprint)
    except msgspec.ValidationError:
        return None


def _entries(record: Record) -> list[dict[str, Any]]:
    stored = record.meta.fingerprints
    return [e for e in stored if isinstance(e, dict)] if isinstance(stored, list) else []


def _is_ours(entry: dict[str, Any]) -> bool:
    return str(entry.get("fingerprint")).startswith((V1, V2))
