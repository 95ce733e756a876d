"""The text of INDEX.md."""

import re
from collections.abc import Iterable

from strauss_kb.core.format.record import Record
from strauss_kb.core.format.text import flatten, link_text

HEADING = "# KB Index"


def index_line(record: Record) -> str:
    meta = record.meta
    parts = [flatten(meta.type), meta.status]
    if meta.tags:
        parts.append(f"tags: {flatten(', '.join(meta.tags))}")
    if meta.description:
        parts.append(flatten(meta.description))
    return f"- [{link_text(meta.title or record.id)}]({record.id}.md) — {' · '.join(parts)}"


def index_lines(records: Iterable[Record]) -> bytes:
    return "".join(f"{index_line(record)}\n" for record in records).encode()


def index_parts(lines: Iterable[bytes]) -> list[bytes]:
    """The file, in pieces: a large one is never held whole."""
    return [f"{HEADING}\n\n".encode(), *([each for each in lines if each] or [b"\n"])]


def is_generated(start: bytes) -> bool:
    """Whether a file that starts so is ours to replace. A merge may put markers first."""
    heading = rb"\A(?:\xef\xbb\xbf)?(?:<{7}.*\n|\s)*" + HEADING.encode() + rb"\s*$"
    return not start.strip(b" \r\n\0") or re.search(heading, start, re.M) is not None
