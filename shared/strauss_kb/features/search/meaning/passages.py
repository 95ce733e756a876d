"""The pieces of a record that each get a vector."""

import re
from hashlib import blake2b
from itertools import islice

import msgspec

from strauss_kb.core.format.body import is_generated_line
from strauss_kb.core.format.record import Record

MAX_PASSAGES = 128
PASSAGE_CHARACTERS = 300
# Part of every key. Raise it when a record would be cut or embedded differently.
_SCHEME = 1

_PASSAGE = re.compile(
    rf"\S.{{0,{PASSAGE_CHARACTERS - 1}}}(?= |$)|\S.{{{PASSAGE_CHARACTERS - 1}}}"  # or mid-word
)
_MARKUP = re.compile(r"^#+ |\]\([^()\s]*\)|[\[\]]", re.M)


def title_of(record: Record) -> str:
    return record.meta.title or record.id


def passages(record: Record) -> list[str]:
    """The title, and then the text in pieces of about fifty words."""
    lines = record.body[: 2 * MAX_PASSAGES * PASSAGE_CHARACTERS].splitlines()
    body = "\n".join(line for line in lines if not is_generated_line(line))
    body, why = (" ".join(_MARKUP.sub("", text).split()) for text in (body, _why(record)))
    pieces = _PASSAGE.finditer(body if why in body else f"{why} {body}")
    return [title_of(record), *(piece[0] for piece in islice(pieces, MAX_PASSAGES))]


def content_key(record: Record) -> bytes:
    """The same after a change of status, tags or anchors, and in every clone."""
    content = (_SCHEME, title_of(record), _why(record), record.body)
    return blake2b(msgspec.msgpack.encode(content), digest_size=16).digest()


def _why(record: Record) -> str:
    return record.meta.description or ""
