"""Blanks what the preprocessor would rewrite, so that the grammar can read the rest.

Offsets are kept, and so is every blanked token, as an edit to one is still an edit.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from strauss_kb.core.code.grammar import ENCODING, encoded
from strauss_kb.core.code.outlines.macros import Token, closers_of, stray_macros
from strauss_kb.core.code.outlines.rules import OutlineRules

_COMMENT = r"/\*.*?(?:\*/|\Z)|//(?:\\\r?\n|[^\n])*+"
_STRING = r""""(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'?"""
_RAW_STRING = r'(?:u8|[uUL])?R"(?P<end>\w*)\(.*?(?:\)(?P=end)"|\Z)'
_PLAIN = rf"{_RAW_STRING}|{_STRING}|\d[\w.']*|[\w$]+|::|->|[^\s\\]"
_TOKEN = re.compile(rf"(?P<comment>{_COMMENT})|{_PLAIN}", re.S)
_DIRECTIVE = rf"^[ \t]*+\#[ \t]*(?P<word>\w*)(?:{_COMMENT}|{_STRING}|\\\r?\n|[^\n])*+"
_EMPTY_MACRO = re.compile(r"\s*#\s*define\s+\w++(?:\([^()]*\))?+(?P<rest>[\s\\]+)")


class Hidden(NamedTuple):
    owner: int  # a place within the definition that it belongs to
    start: int
    end: int
    text: str
    is_macro: bool = True  # or else it is in a body that the grammar could not read


@dataclass
class _Conditional:
    start: int  # where its current branch starts, among the tokens that are kept
    is_dead: bool  # under `#if 0`
    is_settled: bool = False  # it has a branch that no other can follow


@dataclass
class Mask:
    """Places count characters of UTF-16, which are half the offsets of a tree."""

    data: bytes
    hidden: list[Hidden] = field(default_factory=list)
    words: list[int] = field(default_factory=list)
    braces: list[tuple[int, int]] = field(default_factory=list)
    line_ends: list[int] = field(default_factory=list)

    def line_at(self, place: int) -> int:
        return bisect_left(self.line_ends, place) + 1

    def within(self, start_byte: int, end_byte: int) -> list[Hidden]:
        first, last = (bisect_left(self.hidden, (at // 2,)) for at in (start_byte, end_byte))
        return self.hidden[first:last]

    def without(self, bodies: list[tuple[int, int]]) -> "Mask":
        """With all that is between these pairs of braces hidden too."""
        data, hidden = bytearray(self.data), list(self.hidden)
        for start, end in bodies:
            inside = slice(2 * start + 2, 2 * end - 2)
            text = _narrow(data[inside].decode(ENCODING))
            for each in _TOKEN.finditer(text):
                first, last = (start + 1 + at for at in each.span())
                if not each["comment"]:
                    written = data[2 * first : 2 * last].decode(ENCODING, "replace")
                    hidden.append(Hidden(first, first, last, written, is_macro=False))
            data[inside] = re.sub("[^\n]", " ", text).encode(ENCODING)
        return replace(self, data=bytes(data), hidden=sorted(hidden))

    def spelled(self, start_byte: int, end_byte: int, *, bodies: bool) -> list[str]:
        """Each hidden token with the number of words before it, which no layout changes."""
        first = bisect_left(self.words, start_byte // 2)
        return [
            f"{max(bisect_left(self.words, each.start) - first, 0)} {each.text}\0"
            for each in self.within(start_byte, end_byte)
            if bodies or each.is_macro
        ]


def masked(text: str, rules: OutlineRules) -> Mask:
    data = bytearray(encoded(text))
    text = _narrow(text)
    hidden: list[Hidden] = []

    def blank(start: int, end: int, *, continued: bool = False) -> None:
        spaces = re.sub("[^\n]", " ", text[start:end])
        spaces = spaces.replace(" \n", "\\\n") if continued else spaces
        data[2 * start : 2 * end] = spaces.encode(ENCODING)

    def hide(token: Token, owner: int) -> None:
        written = data[2 * token.start : 2 * token.end].decode(ENCODING)
        parts = (each[0] for each in _TOKEN.finditer(written) if not each["comment"])
        hidden.append(Hidden(owner, token.start, token.end, " ".join(parts)))
        blank(token.start, token.end)

    tokens: list[Token] = []
    for token, word in _one_reading(text, tokens, rules):
        if word != "define":
            hide(token, token.start)
            continue
        # The grammars end a macro at its first `/*`, even one in a string.
        for each in _TOKEN.finditer(text, token.start, token.end) if "/*" in token.text else ():
            if each["comment"]:
                blank(*each.span(), continued=True)
            elif "/*" in each[0]:
                hide(Token(each[0], *each.span()), each.start())
        # And where only spaces follow its name, they take the next line for its value.
        if empty := _EMPTY_MACRO.fullmatch(data[2 * token.start : 2 * token.end].decode(ENCODING)):
            at = token.start + empty.start("rest")
            filler = "\r" if len(empty["rest"].partition("\n")[0]) == 1 else "//"
            blank(at, token.end)
            data[2 * at : 2 * (at + len(filler))] = filler.encode(ENCODING)
    closers = closers_of(tokens)
    for at, owner in stray_macros(tokens, closers, text) if rules.preprocessed else ():
        hide(tokens[at], tokens[owner].start)
    for token in _after_a_comma_in_decltype(tokens, closers):
        if data[2 * token.start : 2 * token.end].decode(ENCODING).strip():  # not hidden yet
            hide(token, token.start)
    return Mask(
        bytes(data),
        sorted(hidden),
        [each.start for each in tokens if each.text[0].isalnum() or each.text[0] == "_"],
        sorted(
            (tokens[a].start, tokens[b].end) for a, b in closers.items() if tokens[a].text == "{"
        ),
        [each.start() for each in re.finditer("\n", text)],
    )


def _after_a_comma_in_decltype(tokens: list[Token], closers: dict[int, int]) -> Iterator[Token]:
    """The grammar allows only one expression there."""
    for opener, closer in closers.items():
        if opener and tokens[opener - 1].text == "decltype":
            at, angles = opener + 1, 0
            while at < closer and (tokens[at].text != "," or angles):
                angles += (tokens[at].text == "<") - (tokens[at].text == ">")
                at = closers.get(at, at) + 1
            yield from tokens[at:closer]


def _narrow(text: str) -> str:
    """With a character for each unit of UTF-16."""
    return re.sub("[\U00010000-\U0010ffff]", "__", text)


def _one_reading(
    text: str, kept: list[Token], rules: OutlineRules
) -> Iterator[tuple[Token, str | None]]:
    """Fills `kept` with the code. Yields each `#define`, and all that must be hidden.

    Branches stand one after another if each is whole. Otherwise only the first stays.
    """
    stack: list[_Conditional] = []
    dead = 0
    lexer = rf"(?P<comment>{_COMMENT})|{_DIRECTIVE}|{rules.long_strings}|{_PLAIN}"
    for found in re.finditer(lexer, text, re.S | re.M):
        if found["comment"]:
            continue
        token, word = Token(found[0], *found.span()), found["word"]
        if word is None and not dead:
            kept.append(token)
            continue
        if word and word.startswith("if"):
            stack.append(
                _Conditional(len(kept), bool(re.match(r"\s*#\s*if\s+0\s*(/|$)", found[0])))
            )
            dead += stack[-1].is_dead
        elif stack and word and word.startswith(("el", "endif")):
            last = stack.pop()
            dead -= last.is_dead
            if word != "endif":
                settled = last.is_settled or not _is_whole(kept, last.start)
                stack.append(_Conditional(len(kept), settled, settled))
                dead += settled
        elif not (dead or rules.preprocessed):
            continue  # the grammar reads the other directives
        yield token, word


def _is_whole(tokens: list[Token], start: int) -> bool:
    """Whether the tokens from `start` on are whole statements, or whole items of a list."""
    branch = [each.text for each in tokens[start:]]
    if any(branch.count(opener) != branch.count(closer) for opener, closer in ("{}", "()")):
        return False
    before = tokens[start - 1].text if start else ""
    if not branch or branch[-1] == ",":
        return True
    return branch[-1] in (";", "}") and before not in ("=", ",", "(")
