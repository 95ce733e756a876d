"""A markdown text's sections and links. What stands in code is an example, never a fact."""

import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from strauss_kb.core.format.body import commonmark

if TYPE_CHECKING:
    from markdown_it.token import Token

# The parser gives no positions within a line, and a rewrite must leave every other byte alone.
_CODE_OR_DESTINATION = re.compile(
    r"(?<!`)(`+)(?!`).{1,500}?(?<!`)\1(?!`)"
    r"|(?P<lead>]\([ \t]*|^ {0,3}\[[^]^][^]]*]:[ \t]*)"
    r"(?P<to><[^<>]+>|(?:[^\s()]|\([^\s()]*\)){1,2000})"
)
_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.S)
_TAG = re.compile(r"</?(?:a|b|i|br|em|strong|span|img|sup|small|code)\b[^>]*>|<!--.*-->")
_LOOSE_HEADING = re.compile(r"^(#{1,6})(?:[^\S\n]+|(?=[A-ZÀ-Ý]|\d+\. ))", re.M)


def _as_meant(text: str) -> str:
    """People type a heading with no space after its marks, or with one that does not break."""
    return _LOOSE_HEADING.sub(r"\1 ", text)


def _shown(html: str) -> str:
    """A row of two cells reads as a label and its value. Pictures stay, as one may be a badge."""
    rows = re.sub(r"(?i):?\s*</t[dh]>\s*<td[^>]*>\s*", ": ", _COMMENT.sub("", html))
    return re.sub(r"<(?!img|/?(?:del|s|strike)>)[^<>]*>", "", rows.replace("</tr>", "\n")).strip()


class Section(NamedTuple):
    level: int  # 0 for the text before any heading
    heading: str
    paragraphs: list[str]


class Markup:
    def __init__(self, text: str) -> None:
        self.sections = [Section(0, "", [])]
        self._lines = text.split("\n")
        self.visible = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)
        self._code: set[int] = set()
        self._references: dict[str, Any] = {}
        tokens: list[Token] = []
        # Blocks only: inline parsing is most of the cost, and few lines need it.
        commonmark().block.parse(_as_meant(text), commonmark(), self._references, tokens)
        for at, token in enumerate(tokens):
            if token.type in ("fence", "code_block") and token.map:
                self._code.update(range(*token.map))
            elif token.type == "inline" and tokens[at - 1].type == "heading_open":
                self.sections.append(Section(int(tokens[at - 1].tag[1]), token.content, []))
            elif token.type == "inline":
                self.sections[-1].paragraphs.append(token.content)
            elif token.type == "html_block" and (shown := _shown(token.content)):
                self.sections[-1].paragraphs.append(shown)

    def plain(self, text: str) -> str:
        """Without emphasis, links and tags. Code keeps its ticks."""
        tokens = commonmark().parseInline(text, self._references)[0].children or ()
        return "".join(
            f"`{each.content}`" if each.type == "code_inline" else each.content
            for each in tokens
            if each.type != "image" and not _TAG.fullmatch(each.content)
        ).strip()

    def inline(self, text: str) -> tuple[str, list[str]]:
        """The words outside links, and where the links lead."""
        words, targets, in_link = [], [], False
        for token in commonmark().parseInline(text, self._references)[0].children or ():
            if token.type in ("link_open", "link_close"):
                in_link = token.type == "link_open"
                targets += [str(token.attrs["href"])] if in_link else []
            elif not in_link:
                words.append(token.content)
        return " ".join(words), targets

    def destinations(self) -> Iterator[str]:
        for at, line in enumerate(self.visible.split("\n")):
            if "]" in line and at not in self._code:
                found = _CODE_OR_DESTINATION.finditer(line)
                yield from (match["to"].strip("<>") for match in found if match["to"])

    def relinked(self, replacement: Callable[[str], str | None]) -> str:
        def replace(match: re.Match[str]) -> str:
            new = match["to"] and replacement(match["to"].strip("<>"))
            return match["lead"] + new if new else match[0]

        return "\n".join(
            _CODE_OR_DESTINATION.sub(replace, line)
            if "]" in line and at not in self._code
            else line
            for at, line in enumerate(self._lines)
        )
