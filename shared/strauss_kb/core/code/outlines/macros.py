"""Finds the macros that stand in a C or C++ declaration where the grammar allows no name.

The head of each declaration is spelled with a letter for each part, for `_STRAY` to match:

    m  a name that looks like a macro    w  any other name       t  a built-in type
    x  an attribute                      s  a specifier          q  a qualifier
    k  struct, union or enum             K  class                a  a visibility label
    p  parentheses                       b  square brackets      *  a pointer or a reference

It ends with one of `; { } = : ,`, and the end of the file counts as `}`.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

_MAX_PARTS = 200
_MAX_TEMPLATE_TOKENS = 400
_MACRO = re.compile(r"_*[A-Z][A-Z\d_]+|[A-Z]\w*_[A-Z][A-Z\d_]+|__\w+|_[A-Z]\w*")
_ATTRIBUTE = re.compile(r"__attribute(__)?|__declspec|__asm(__)?|\w*GUARDED_BY")
_LETTERS = {
    word: letter
    for letter, words in {
        "t": "void char short int long float double signed unsigned bool auto",
        "s": "static inline extern virtual explicit typedef friend constexpr consteval constinit "
        "mutable thread_local register using namespace template typename static_assert",
        "q": "const volatile noexcept override final restrict throw",
        "k": "struct union enum",
        "K": "class",
        "a": "public protected private",
        "*": "* &",
        "p": "(",
        "b": "[",
    }.items()
    for word in words.split()
}
# The group is hidden. It belongs to what follows it, unless it is called `after` or `alone`.
_STRAY = [
    re.compile(pattern)
    for pattern in (
        r"^(xp?)",
        r"(?P<after>xp?)",
        r"^(?P<alone>mp?)(?=(?:mp?)*[}a])",  # Q_OBJECT
        r"^(?P<alone>mp|m(?=;))(?=(?:mp)*;)",  # NO_COPIES(Pool);
        r"[kK](mp?)(?=(?:mp?)*(?:wm|[wm]q?)[{:])",  # class API Pool {
        r"K(mp?)(?=[wm];)",
        r"[kK]w(?P<after>m)(?=[{:])",
        r"(?:[wp]p|[tw*]mp)(?:qp?|\*)*(?P<after>mp?)(?=(?:[mq]p?)*[;{=:,-])",  # f() NO_THROW;
        r"[tw*]q*wb*(?P<after>mp?)(?=(?:mp?)*[;={,])",  # int count UNUSED;
        r"^[sqb]*(mp?)(?=(?:mp?|[qb])*(?:[stkK~]|w[*q]*[wm]|w[*q]*pp))",  # API int f(
        r"^[sb]*(mp?)(?=(?:mp?)*wpq?:)",  # CONSTEXPR Pool() : size(0) {
        r"^[sq]*(w)(?=q*(?:[stk]|w[*q]*w))",  # local int count;
        r"^[sqb]*(?:t+|[kK]?[wm])[*q]*(m)(?=[*qs]*(?:[wm][mwpb;=,:{*]|pp))",  # int WINAPI f(
        r"^[sqb]*(?:t+|[kK]?w)[*q]*(mp)(?=[*q]*w)",
        r"^[sqb]*(mp)(?=mp?[*q]*[wm])",
        r"^[sqb]*m(p)(?=[*q]*[wm][pb;=,])",  # API(int) f(
        r"^[sqb]*w(p)(?=[*q]*w[pb;=,])",
    )
]
_AFTER_A_BODY = re.compile(r"^(?P<after>xp?|m(?=[wm*])|mp)|[wm]b*(?P<after_name>[xm]p?)")
_IN_AN_ENUM = re.compile(r"^(?P<alone>mp)|^[wm](?P<after>[xm]p?)")
_HOLDS_DECLARATIONS = re.compile(r"[kK]b*(?:[wm]q?)?[{:]$")


class Token(NamedTuple):
    text: str
    start: int
    end: int


class _Part(NamedTuple):
    letter: str
    first: int
    last: int


def closers_of(tokens: list[Token]) -> dict[int, int]:
    """For each opening bracket that has one."""
    closers: dict[int, int] = {}
    stacks: dict[str, list[int]] = {"(": [], "[": [], "{": []}
    openers = {")": stacks["("], "]": stacks["["], "}": stacks["{"]}
    for at, (text, _, _) in enumerate(tokens):
        if text in stacks:
            stacks[text].append(at)
        elif stack := openers.get(text):
            closers[stack.pop()] = at
    return closers


def stray_macros(
    tokens: list[Token], closers: dict[int, int], text: str
) -> Iterator[tuple[int, int]]:
    """The index of each token to hide, with that of the token that it belongs with."""
    texts = [*(each.text for each in tokens), "}", "}"]
    scopes, classes, at, follows_body = list[str](), set[str](), 0, False
    while at < len(tokens):
        in_enum = scopes[-1:] == ["enum"]
        parts = _head(texts, at, closers, classes)
        rules = [_IN_AN_ENUM] if in_enum else [_AFTER_A_BODY] if follows_body else _STRAY
        for gone, place in _removed(parts, rules):
            first, last = gone[0].first, gone[-1].last
            owner = next(each.first for each in parts if each.first > last)
            if place.startswith("after"):
                owner = max((each.last for each in parts if each.last < first), default=at - 1)
            elif place or owner == len(tokens) or _is_apart(text, tokens[last], tokens[owner]):
                owner = first
            yield from ((each, owner) for each in range(first, last + 1))
        yield from _calling_conventions(parts, texts)
        letters, words = "".join(p.letter for p in parts), [texts[p.first] for p in parts]
        if letters in (";", ",") and parts[0].first > at and not follows_body:  # a macro's own
            yield parts[0].first, parts[0].first
        at = parts[-1].last
        ends = (",", "}") if in_enum else (":",) if letters == "a:" else (";", "{", "}")
        while texts[at] not in ends and at < len(tokens):
            at = closers.get(at, at) + 1
        if "template" in words[:2] and texts[parts[words.index("template")].first + 1] != "<":
            last = min(at, len(tokens) - 1)  # an instantiation, which defines no name
            yield from (
                (i, i) for part in parts[:-1] for i in range(part.first, min(part.last, last) + 1)
            )
        follows_body = texts[at] == "}" and bool(scopes) and scopes.pop() != "namespace"
        if texts[at] == "{":
            if _HOLDS_DECLARATIONS.search(letters):
                scopes.append("enum" if "enum" in words else "class")
                classes.update(words[-2:-1])
            elif "namespace" in words or words[-2:] == ["extern", "{"]:
                scopes.append("namespace")
            else:
                at = closers.get(at, at)
        at += 1


def _head(texts: list[str], at: int, closers: dict[int, int], classes: set[str]) -> list[_Part]:
    parts: list[_Part] = []
    while not parts or parts[-1].letter not in ";{}=:,":
        text, last = texts[at], at
        letter = _LETTERS.get(text, text[0])
        if len(parts) > _MAX_PARTS:
            letter = ","
        elif text in ("(", "["):
            last = closers.get(at, at)
        elif text == "template" or (text == "extern" and texts[at + 1][0] == '"'):
            last = at + 1 if text == "extern" else _end_of_arguments(texts, at, closers)
        elif text not in _LETTERS and (text.isidentifier() or text == "::"):
            last = _end_of_name(texts, at, closers)
            is_macro = last == at and text not in classes and _MACRO.fullmatch(text)
            letter = "x" if _ATTRIBUTE.fullmatch(text) else "m" if is_macro else "w"
        parts.append(_Part(letter, at, last))
        at = last + 1
    return parts


def _end_of_name(texts: list[str], at: int, closers: dict[int, int]) -> int:
    """With its scopes and its template arguments."""
    while True:
        if texts[at] == "operator":
            ahead = texts[at + 2 : at + 12]
            return at + 1 + ahead.index("(") if "(" in ahead else at
        if texts[at] in ("decltype", "alignas"):
            return closers.get(at + 1, at)
        goes_on = texts[at + 1].isidentifier() or texts[at + 1] == "~"
        if not (texts[at] in ("::", "~") and goes_on):
            at = _end_of_arguments(texts, at, closers)
            if texts[at + 1] != "::":
                return at
        at += 1


def _end_of_arguments(texts: list[str], name: int, closers: dict[int, int]) -> int:
    depth, at = 0, name + 1
    while at < name + _MAX_TEMPLATE_TOKENS and texts[at] not in (";", "}"):
        depth += (texts[at] == "<") - (texts[at] == ">")
        if depth <= 0:
            return at if at > name + 1 else name
        at = closers.get(at, at) + 1
    return name


def _removed(parts: list[_Part], rules: list[re.Pattern[str]]) -> Iterator[tuple[list[_Part], str]]:
    """Takes each stray macro out of `parts`, and says where it stood."""
    while True:
        letters = "".join(each.letter for each in parts)
        found = next(filter(None, (rule.search(letters) for rule in rules)), None)
        if not found:
            return
        span = slice(*found.span(found.lastindex or 0))
        gone = parts[span]
        del parts[span]
        yield gone, found.lastgroup or ""


def _calling_conventions(parts: list[_Part], texts: list[str]) -> Iterator[tuple[int, int]]:
    """As in `int (WINAPI *handler)(int)`."""
    for part, following in pairwise(parts):
        at = part.first + 1
        if (
            part.letter == following.letter == "p"
            and texts[at + 1] == "*"
            and _MACRO.fullmatch(texts[at])
        ):
            yield at, at


def _is_apart(text: str, one: Token, other: Token) -> bool:
    """Whether a blank line stands between them."""
    return bool(re.search(r"\n[ \t\r]*\n", text[one.end : other.start]))
