"""Where things stand in a file's text: lines, and a record's keys, anchors and ids."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from msgspec import Struct

from strauss_kb.core.format import document
from strauss_kb.core.format.anchor import Anchor
from strauss_kb.core.format.outline import Outline
from strauss_kb.core.format.record import parse_record
from strauss_kb.core.format.vocabulary import CONCEPT_ID
from strauss_kb.core.format.yaml_text import ParseError

_ID = re.compile(rf"(?<![\w.-]){CONCEPT_ID.pattern}(?![\w-])")


class Place(Struct, frozen=True, rename="camel"):
    """Lines and columns count from 1, columns in code points. `end_column` is just past the end."""

    line: int
    column: int
    end_line: int
    end_column: int


class Places:
    def __init__(self, text: str) -> None:
        self.text = text
        self._starts = [0, *(found.end() for found in re.finditer("\n", text))]

    def between(self, start: int, end: int) -> Place:
        return Place(*self._at(start), *self._at(end))

    def lines(self, first: int, last: int) -> Place:
        """Less the indent. A line past the end stands for the last one."""
        first, last = (min(max(line, 1), len(self._starts)) for line in (first, last))
        opening = self._line(first)
        indent = len(opening) - len(opening.lstrip("\ufeff \t"))
        return Place(first, indent + 1, last, len(self._line(last)) + 1)

    def ids(self) -> Iterator[tuple[str, Place]]:
        """Whatever is spelled like a record's id."""
        return ((found[0], self.between(*found.span())) for found in _ID.finditer(self.text))

    def key(self, name: str) -> Place | None:
        found = re.search(rf"^{name}(?=:)", self.text, re.M)
        return self.between(*found.span()) if found else None

    def anchors(self) -> list[tuple[Anchor, Place]]:
        """None while the text is not a whole record."""
        data = self.text.encode()
        try:
            anchors, parts = parse_record("", data).meta.anchors, document.split(data)
        except ParseError:
            return []
        nodes = [
            node
            for entry in Outline(parts.head).root.entries
            if entry.key == "strauss_anchors"
            for node in [e.value for e in entry.value.entries if e.key is None] or [entry.value]
            if node.start < node.end
        ]
        offset = len(parts.opening)
        return [
            (anchor, self.between(offset + node.start, offset + node.end))
            for anchor, node in zip(anchors, nodes, strict=False)
        ]

    def _at(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._starts, offset)
        return line, offset - self._starts[line - 1] + 1

    def _line(self, line: int) -> str:
        end = self._starts[line] if line < len(self._starts) else None
        return self.text[self._starts[line - 1] : end].rstrip("\r\n")
