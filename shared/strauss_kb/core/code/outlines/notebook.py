"""A Jupyter notebook is its cells' source. Outputs, counts and metadata are no part of it."""

import re
from typing import NamedTuple

from strauss_kb.core.code.digests import digest
from strauss_kb.core.code.outlines import json_keys
from strauss_kb.core.code.outlines.embedded import EmbeddedOutline, placed
from strauss_kb.core.code.outlines.markdown import MarkdownOutline
from strauss_kb.core.code.outlines.outline import Definition, Digests, Leaf, Outline
from strauss_kb.core.code.outlines.syntax import SyntaxOutline
from strauss_kb.core.code.outlines.values import LineNumbers, Value

_LANGUAGES = ("python", "javascript", "typescript", "ruby", "go", "rust", "scala", "kotlin", "java")
_MAGIC = re.compile(r"([ \t]*+(?:\w[\w, ]*+=[ ]*+)?)((?:%%?[A-Za-z]|![^=]|\?).*|[\w.]+\?\??)")
_OTHER_LANGUAGE = re.compile(r"\s*%%(?!time|capture|prun)")


class _Cell(NamedTuple):
    type: str
    text: str
    places: list[int]  # the line of the file for each of its rows


class NotebookOutline(EmbeddedOutline):
    def __init__(self, text: str, cells: list[_Cell], language: str) -> None:
        self._cells, self._language = cells, language
        code = [each for each in cells if each.type == "code"]
        program = self._outline("code", "\n".join(each.text for each in code))
        super().__init__(text, program, [line for each in code for line in each.places])

    def _outline(self, cell_type: str, text: str) -> Outline:
        if cell_type == "code" and self._language in _LANGUAGES:
            return SyntaxOutline(text, self._language)
        return MarkdownOutline(text) if cell_type == "markdown" else Outline(text)

    def whole(self) -> Digests:
        cells = self._cells
        return Digests(digest(c.type + self._outline(c.type, c.text).whole().form for c in cells))

    def leaves(self, within: Definition | None) -> list[Leaf]:
        if within:
            return super().leaves(within)
        each = (placed(self._outline(c.type, c.text).leaves(None), c.places) for c in self._cells)
        return [leaf for leaves in each for leaf in leaves]


def _without_magics(source: str) -> str:
    """What is not Python becomes a call with its text, so that it parses and still counts."""
    rows = source.split("\n")
    if _OTHER_LANGUAGE.match(source):
        return "\n".join(f"get_ipython({row!r})" for row in rows)
    continues, indent = False, ""
    for at, row in enumerate(rows):
        magic = _MAGIC.fullmatch(row)
        if continues:
            rows[at] = f"{indent}get_ipython({row!r})"
        elif magic:
            indent = row.removesuffix(row.lstrip())
            rows[at] = f"{magic[1]}get_ipython({magic[2].rstrip()!r})"
        continues = bool(continues or magic) and row.endswith("\\")
    return "\n".join(rows)


def _cell(cell: Value, lines: LineNumbers, language: str) -> _Cell:
    source = next((each for each in cell.entries if each.key == "source"), None)
    if source is None:
        raise ValueError("a cell with no source")
    text, places = "", list[int]()
    for piece in source.value.entries or [source]:
        line = lines(piece.start, piece.end)[1]
        if not text or text.endswith("\n"):
            places[-1:] = [line]
        places += [line] * piece.value.text.count("\n")
        text += piece.value.text
    text, cell_type = text.rstrip().replace("\r\n", "\n"), cell.at("cell_type").text
    if cell_type == "code" and language == "python":
        text = _without_magics(text)
    return _Cell(cell_type, text, places[: text.count("\n") + 1])


def outline(text: str, kind: str) -> Outline:
    try:
        root, lines = json_keys.read(text), LineNumbers(text)
        stated = root.at("metadata", "kernelspec", "language").text
        language = (stated or root.at("metadata", "language_info", "name").text or "python").lower()
        cells = [_cell(each.value, lines, language) for each in root.at("cells").entries]
    except ValueError:
        return Outline(text)
    if root.at("cells").type != "list":  # the format before version 4
        return json_keys.outline(text, "json")
    return NotebookOutline(text, [each for each in cells if each.text], language)
