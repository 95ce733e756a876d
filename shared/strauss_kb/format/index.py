"""The text of INDEX.md."""

import re
from collections.abc import Sequence

from strauss_kb.format.record import Record
from strauss_kb.format.text import flatten, link_text

HEADING = "# KB Index"


def index_line(record: Record) -> str:
    meta = record.meta
    parts = [flatten(meta.type), meta.status]
    if meta.tags:
        parts.append(f"tags: {flatten(', '.join(meta.tags))}")
    if meta.description:
        parts.append(flatten(meta.description))
    return f"- [{link_text(meta.title or record.id)}]({record.id}.md) — {' · '.join(parts)}"


def index_bytes(lines: Sequence[bytes]) -> bytes:
    return b"\n".join([HEADING.encode(), b"", *(lines or [b""]), b""])


def is_generated(start: bytes) -> bool:
    """Whether a file that starts so is ours to replace. A merge may put markers first."""
    heading = rb"\A(?:\xef\xbb\xbf)?(?:<{7}.*\n|\s)*" + HEADING.encode() + rb"\s*$"
    return not start.strip(b" \r\n\0") or re.search(heading, start, re.M) is not None
