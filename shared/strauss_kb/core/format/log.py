"""The lines of log.jsonl. Any version may have written them, so unknown keys are kept."""

from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, islice
from operator import itemgetter
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from strauss_kb.core.format import shapes
from strauss_kb.core.format.anchor import Text
from strauss_kb.core.format.text import flatten

_CONFLICT_MARKERS = ("<" * 7, "|" * 7, "=" * 7, ">" * 7)
_UTC = r"^\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])T([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d+)?Z$"
_TRIMMED_AT_ONCE = 10_000
MAX_MALFORMED_SHOWN = 500
SETTLE = "settle"  # the operation that accepts changed code, with a reason


class LogEntry(Struct, rename="camel", omit_defaults=True):
    at: Annotated[str, Meta(pattern=_UTC)]
    by: Text
    operation: Text
    concept_id: Text
    target: str | None = None
    reason: str | None = None
    anchors: list[dict[str, Any]] | None = None
    stamps: list[dict[str, Any]] | None = None  # the TypeScript tool has its own form for `anchors`


class Gist(Struct, rename="camel", gc=False):
    """What every line must have, and all that a reader chooses by."""

    at: Annotated[str, Meta(pattern=rf"{_UTC}\Z")]
    by: Text
    operation: Text
    concept_id: Text
    target: Any = None


class MalformedLine(Struct):
    line: int
    text: str
    cause: str


class Log(Struct):
    entries: list[dict[str, Any]]
    malformed: list[MalformedLine]
    conflicted: bool


_Held = tuple[str, int, bytes]  # a line, after its time and its number
_gist_of = msgspec.json.Decoder(Gist).decode
_entry_of = msgspec.json.Decoder(dict[str, Any]).decode
_identity = msgspec.json.Encoder(order="sorted").encode


def encode_log(entries: list[LogEntry]) -> bytes:
    return msgspec.json.Encoder().encode_lines(entries)


def stamps_settled(line: dict[str, Any]) -> list[dict[str, Any]]:
    listed = line.get("stamps") if line["operation"] == SETTLE and line.get("reason") else None
    return [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []


def gist_of(line: bytes) -> Gist | None:
    try:
        return _gist_of(line.removeprefix(BOM_UTF8).decode())
    except (ValueError, RecursionError):
        return None


def parse_log(lines: Iterable[bytes], newest: int | None = None) -> tuple[Log, bool]:
    return parse_numbered(enumerate(lines, 1), None, newest)


def parse_numbered(
    lines: Iterable[tuple[int, bytes]],
    wanted: Callable[[Gist], bool] | None,
    newest: int | None,
) -> tuple[Log, bool]:
    """In time order and without repeats, and whether older entries were left out.

    A union merge leaves lines out of order, so all are read, but only those to return are kept.
    """
    log, held = Log([], [], False), list[_Held]()
    most = newest + 1 if newest else None
    trim_at = 2 * most + _TRIMMED_AT_ONCE if most else None
    in_base = False  # of a diff3 conflict, which shows what both sides replaced
    for number, line in lines:
        if (gist := gist_of(line)) is None:
            _pass_over(log, number, line)
            in_base = line.startswith(b"|" * 7) or (in_base and not line.startswith(b"=" * 7))
        elif in_base:
            continue
        elif wanted is None or wanted(gist):
            held.append((gist.at, number, line))
            if len(held) == trim_at:
                held = [each for each, _ in islice(_newest_first(held, log), most)]
    entries = [entry for _, entry in islice(_newest_first(held, log), most)]
    log.entries = entries[:newest][::-1]
    log.malformed.sort(key=lambda each: each.line)
    return log, len(entries) > len(log.entries)


def _newest_first(held: list[_Held], log: Log) -> Iterator[tuple[_Held, dict[str, Any]]]:
    for _, same_moment in groupby(sorted(held, reverse=True), itemgetter(0)):
        distinct: dict[bytes, tuple[_Held, dict[str, Any]]] = {}
        for each in same_moment:
            _, number, line = each
            try:
                entry = _entry_of(line.removeprefix(BOM_UTF8))
                distinct.setdefault(_identity(entry), (each, entry))
            except (ValueError, RecursionError):  # in a key that the gist skips
                _pass_over(log, number, line)
        yield from distinct.values()


def _pass_over(log: Log, number: int, line: bytes) -> None:
    text = line.decode("utf-8-sig", errors="replace").rstrip("\r\n")
    if text.startswith(_CONFLICT_MARKERS):
        log.conflicted = True
    elif text.strip():
        log.malformed.append(MalformedLine(number, text[:MAX_MALFORMED_SHOWN], _cause(line)))


def _cause(line: bytes) -> str:
    if b"\0" in line:
        return "the text is not UTF-8"
    if b"}\r{" in line:
        return "lines end in a bare carriage return; save the file with LF or CRLF"
    try:
        _gist_of(line.removeprefix(BOM_UTF8).decode())
    except msgspec.ValidationError as error:
        if shapes.path_of(error) == ["at"]:
            return "at: is not a time in UTC, spelled as 2026-03-14T09:00:00Z"
        return flatten(shapes.explain(error, Gist))
    except UnicodeDecodeError:
        return "the text is not UTF-8"
    except (ValueError, RecursionError):
        pass
    return "it is not one whole JSON object"
