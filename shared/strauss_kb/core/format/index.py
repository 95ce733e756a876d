"""The text of INDEX.md."""

import re
from collections.abc import Iterable
from functools import lru_cache

from strauss_kb.core.format.record import Record
from strauss_kb.core.format.text import flatten, link_text

HEADING = "# KB Index"


def index_line(record: Record) -> str:
    meta = record.meta
    return _line(record.id, meta.title, meta.type, meta.status, (*meta.tags,), meta.description)


@lru_cache(maxsize=1024)  # each write asks again for the hundreds of lines around its own
def _line(
    id_: str, title: str | None, type_: str, status: str, tags: tuple[str, ...], why: str | None
) -> str:
    parts = [flatten(type_), status]
    if tags:
        parts.append(f"tags: {flatten(', '.join(tags))}")
    if why:
        parts.append(flatten(why))
    return f"- [{link_text(title or id_)}]({id_}.md) — {' · '.join(parts)}"


def index_lines(records: Iterable[Record]) -> bytes:
    return "".join(f"{index_line(record)}\n" for record in records).encode()


def index_parts(lines: Iterable[bytes]) -> list[bytes]:
    """The file, in pieces: a large one is never held whole."""
    return [f"{HEADING}\n\n".encode(), *([each for each in lines if each] or [b"\n"])]


def is_generated(start: bytes) -> bool:
    """Whether a file that starts so is ours to replace. A merge may put markers first."""
    heading = rb"\A(?:\xef\xbb\xbf)?(?:<{7}.*\n|\s)*" + HEADING.encode() + rb"\s*$"
    return not start.strip(b" \r\n\0") or re.search(heading, start, re.M) is not None
