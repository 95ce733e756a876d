"""Markdown: sections by their headings, compared by what they render as."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

from strauss_kb.core.code.grammar import TooComplex
from strauss_kb.core.code.outlines import yaml_keys
from strauss_kb.core.code.outlines.listed import ListedOutline, exact_lines
from strauss_kb.core.code.outlines.outline import Definition, Leaf

MAX_NESTING = 60  # the parser drops whatever lies deeper
MAX_LINES_AND_LINKS = 100_000
_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\n(?!\n)((?:.*\n)*?)\1[ \t]*$", re.MULTILINE)
_WORD = re.compile(r"([ \t\n]*+)([^ \t\n]+|$)")
_LETTERS = re.compile(r"[^\W_]+")
_MARKUP = re.compile(r"[\\`*_~\[<&]| \n")
_LOOK_AHEAD = 500


@cache
def _parser() -> MarkdownIt:
    """Of blocks. What is in a paragraph is parsed when it is asked for."""
    parser = MarkdownIt("commonmark", {"maxNesting": MAX_NESTING})
    parser.enable(["table", "strikethrough"]).core.ruler.disable("inline")
    return parser


class MarkdownOutline(ListedOutline):
    """A definition's `content` is the range of its tokens."""

    def __init__(self, text: str, kind: str = "") -> None:
        super().__init__(text)
        self._front = _FRONT_MATTER.match(text)
        self._references: dict[str, Any] = {}

    @cached_property
    def _tokens(self) -> list[Token]:
        if len(self.rows) + self.text.count("[") > MAX_LINES_AND_LINKS:
            raise TooComplex("the text has too many lines and links")
        front = self._front[0] if self._front else ""
        body = "\n" * front.count("\n") + self.text[len(front) :].replace("\r", " ")
        tokens = _parser().parse(f"{body.rstrip()}\n", self._references)
        if any(token.level >= MAX_NESTING - 1 for token in tokens):
            raise TooComplex(f"blocks nest more than {MAX_NESTING} deep")
        return tokens

    def _inline(self, text: str) -> list[Token]:
        if not _MARKUP.search(text):
            return [Token("text", "", 0, content=text)]
        joined: list[Token] = []
        for token in _parser().inline.parse(text, _parser(), self._references, []):
            token.type = token.type.removesuffix("_special")  # an escape or an entity
            if joined and joined[-1].type == token.type == "text":
                joined[-1].content += token.content
            else:
                joined.append(token)
        return joined

    @cached_property
    def definitions(self) -> Sequence[Definition]:
        tokens, found = self._tokens, list[Definition]()
        around: list[tuple[str, Definition]] = []

        def close(level: str, at: int, line: int) -> None:
            while around and around[-1][0] >= level:
                section = around.pop()[1]
                while line > section.start and not self.rows[line - 1].strip():
                    line -= 1
                section.content, section.end = range(section.content, at), line

        for at, token in enumerate(tokens):
            if token.type == "heading_open" and token.level == 0 and token.map:
                close(token.tag, at, token.map[0])
                if name := self._title(tokens[at + 1].content):
                    chain = (*(each.name for _, each in around), name)
                    found.append(Definition(chain, "section", token.map[0] + 1, 0, at))
                    around.append((token.tag, found[-1]))
        close("", len(tokens), len(self.rows))
        _add_addresses(found)
        return found

    def _title(self, heading: str) -> str:
        shown = (
            each for each in self._inline(heading) if each.type not in ("html_inline", "image")
        )
        return " ".join("".join(t.content or " " * ("break" in t.type) for t in shown).split())

    def leaves(self, within: Definition | None) -> list[Leaf]:
        if within:
            heading, _, _, *body = self._tokens[within.content.start : within.content.stop]
            return list(self._blocks(body, int(heading.tag[1])))
        return self._all_leaves

    @cached_property
    def _all_leaves(self) -> list[Leaf]:
        front: list[Leaf] = []
        if self._front and self._front[1] == "---":
            front = yaml_keys.outline(f"\n{self._front[2]}", "yaml").leaves(None)
        elif self._front:
            front = exact_lines(self._front[0].split("\n"), 1)
        return [*front, *self._blocks(self._tokens, 0)]

    def _blocks(self, tokens: list[Token], top: int) -> Iterator[Leaf]:
        """Headings count from level `top`. The blocks around a leaf go into its joint."""
        joint, line = "", 1
        for token in tokens:
            line = token.map[0] + 1 if token.map else line
            leaves: Sequence[Leaf] = ()
            if token.type == "inline":
                leaves = list(self._words(token.content, line))
            elif token.type in ("fence", "code_block", "html_block"):
                joint += f"<{token.tag} {token.info.strip()}>"
                rows = map(str.rstrip, token.content.removesuffix("\n").split("\n"))
                leaves = exact_lines(rows, line + (token.type == "fence"))
            elif token.type == "hr":
                leaves = [Leaf("<hr>", line, line)]
            else:
                tag = int(token.tag[1]) - top if token.type.startswith("heading") else token.tag
                joint += f"<{token.nesting} {tag} {token.attrs or ''}>"
            if leaves:
                yield leaves[0]._replace(joint=joint)
                yield from leaves[1:]
                joint = ""

    def _words(self, text: str, line: int) -> Iterator[Leaf]:
        """Inline tokens have no lines, so each word is looked for in the text."""
        joint, position = "", 0
        for token in self._inline(text):
            if token.type == "softbreak":
                joint = " "
            elif token.type == "text":
                for space, word in _WORD.findall(token.content):
                    joint = " " if space else joint
                    if word:
                        letters = (_LETTERS.search(word) or word)[0]
                        if (at := text.find(letters, position, position + _LOOK_AHEAD)) >= 0:
                            line += text.count("\n", position, at)
                            position = at + len(letters)
                        yield Leaf(word, line, line, joint)
                        joint = ""
            else:
                shown = f"<{token.type} {token.attrs or ''} {token.content}>".replace("\n", " ")
                yield Leaf(shown, line, line, joint)
                joint = ""
            if token.type.endswith("break") and (at := text.find("\n", position)) >= 0:
                position, line = at + 1, line + 1


def _add_addresses(sections: list[Definition]) -> None:
    """The title of the whole page can be left out, and a link's `#slug` will do for a heading."""
    has_title = sum(len(each.chain) == 1 for each in sections) == 1
    slugs = [re.sub(r"[^\w -]", "", each.name.lower()).replace(" ", "-") for each in sections]
    counts = Counter(slugs)
    for each, slug in zip(sections, slugs, strict=True):
        each.namespaces = int(has_title and len(each.chain) > 1)
        each.alias = slug if counts[slug] == 1 else ""


outline = MarkdownOutline
