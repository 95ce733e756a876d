"""A markdown file with YAML frontmatter, cut so that its parts rejoin into the same bytes."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from strauss_kb.core.format import yaml_text
from strauss_kb.core.format.outline import Outline
from strauss_kb.core.format.yaml_errors import line_at
from strauss_kb.core.format.yaml_text import IsText, ParseError

_OPENING = re.compile(r"\ufeff?(?:[ \t]*\r?\n)*---[ \t]*\r?\n")
_CLOSING = re.compile(r"^---[ \t]*(?:\r?\n|\Z)", re.M)
_CONFLICT = re.compile(r"^(?:<{7}|>{7})(?: |\r?$)", re.M)


class Document(NamedTuple):
    opening: str
    head: str
    closing: str
    body: str

    @property
    def newline(self) -> str:
        return "\r\n" if self.opening.endswith("\r\n") else "\n"

    @property
    def clean_body(self) -> str:
        body = self.body.replace("\r\n", "\n")
        return body if body.endswith("\n") or not body else body + "\n"

    def load(self, is_text: IsText) -> dict[str, Any]:
        offset = self.opening.count("\n")
        try:
            fields = yaml_text.load(self.head, is_text)
        except ParseError as error:
            raise ParseError(error.cause, error.line + offset) from None
        if fields is not None and not isinstance(fields, dict):
            raise ParseError("the frontmatter must be `key: value` lines", offset + 1)
        return fields or {}

    def line_of(self, path: Iterable[str | int]) -> int:
        return self.opening.count("\n") + line_at(self.head, Outline(self.head).find(path))

    def with_body(self, body: str) -> "Document":
        closing = self.closing if self.closing.endswith("\n") else self.closing + self.newline
        return self._replace(closing=closing, body=body)

    def encode(self) -> bytes:
        return "".join(self).encode()


def decode(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ParseError("the text is not UTF-8; save the file as UTF-8", line) from None


def split(data: bytes) -> Document:
    text = decode(data)
    if ("<<<<<<<" in text or ">>>>>>>" in text) and (marker := _CONFLICT.search(text)):
        cause = (
            "git conflict markers; finish the merge (`strauss-kb validate --fix` may), "
            "or indent them if they are an example"
        )
        raise ParseError(cause, line_at(text, marker.start()))
    opening = _OPENING.match(text)
    if not opening:
        raise ParseError(_why_no_frontmatter(text.lstrip("\ufeff \t\r\n")))
    closing = _CLOSING.search(text, opening.end())
    if not closing:
        cause = "the frontmatter fence is not closed; end the YAML with a line of ---"
        raise ParseError(cause, opening[0].count("\n"))
    head = text[opening.end() : closing.start()]
    return Document(opening[0], head, closing[0], text[closing.end() :])


def render(fields: dict[str, Any], body: str) -> bytes:
    return Document("---\n", yaml_text.dump(fields) + "\n", "---\n", body).encode()


def _why_no_frontmatter(text: str) -> str:
    if not text:
        return "the file is empty; restore it or delete it"
    if re.match(r"---[ \t]*\w", text):
        return "only YAML frontmatter is accepted; open it with a line of --- alone"
    if text.startswith("---\r"):
        return "lines end in a bare carriage return; save the file with LF or CRLF"
    if "\0" in text:
        return "the text is not UTF-8; save the file as UTF-8"
    return "no frontmatter; start the file with YAML between two lines of ---"
