"""The lines of log.jsonl. Any version may have written them, so unknown keys are kept."""

import re
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from strauss_kb.format.anchor import Text

_CONFLICT_MARKERS = (b"<" * 7, b"|" * 7, b"=" * 7, b">" * 7)
_UTC = r"^\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])T([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d+)?Z$"
_IS_UTC = re.compile(_UTC).fullmatch
MAX_MALFORMED_SHOWN = 500


class LogEntry(Struct, rename="camel", omit_defaults=True):
    at: Annotated[str, Meta(pattern=_UTC)]
    by: Text
    operation: Text
    concept_id: Text
    target: str | None = None
    reason: str | None = None
    anchors: list[dict[str, Any]] | None = None


class MalformedLine(Struct):
    line: int
    text: str


class Log(Struct):
    entries: list[dict[str, Any]]
    malformed: list[MalformedLine]
    conflicted: bool


def encode_log(entries: list[LogEntry]) -> bytes:
    return msgspec.json.Encoder().encode_lines(entries)


def parse_log(data: bytes) -> Log:
    """In time order and without repeats, which a union merge leaves behind."""
    log = Log([], [], False)
    decode = msgspec.json.Decoder(dict[str, Any]).decode
    identity = msgspec.json.Encoder(order="sorted").encode
    unique: dict[bytes, dict[str, Any]] = {}
    for number, line in enumerate(data.removeprefix(b"\xef\xbb\xbf").split(b"\n"), 1):
        if line.startswith(_CONFLICT_MARKERS):
            log.conflicted = True
        elif line.strip():
            try:
                entry = _whole(decode(line))
                unique.setdefault(identity(entry), entry)
            except (ValueError, RecursionError):
                text = line.decode(errors="replace").rstrip("\r")[:MAX_MALFORMED_SHOWN]
                log.malformed.append(MalformedLine(number, text))
    log.entries = sorted(unique.values(), key=lambda entry: entry["at"])
    return log


def _whole(entry: dict[str, Any]) -> dict[str, Any]:
    required = [entry.get(key) for key in ("at", "by", "operation", "conceptId")]
    if not all(value and isinstance(value, str) for value in required) or not _IS_UTC(entry["at"]):
        raise ValueError
    return entry
