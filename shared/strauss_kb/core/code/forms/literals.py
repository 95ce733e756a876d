"""The values of literals, whichever way they are spelled."""

import re
import sys
from collections.abc import Callable
from typing import NamedTuple


class Quoting(NamedTuple):
    """How to read one string literal."""

    opener: int  # characters before the content
    closer: int  # and after it
    decode: Callable[[str], str]
    kind: str = ""  # literals of different kinds differ even when their content is equal


_CONTROLS = {"a": "\a", "b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v", "\n": ""}
_HEX = "[0-9a-fA-F]"
_BYTES = rf"""[abfnrtv\n\\'"]|[0-7]{{1,3}}|x{_HEX}{{2}}"""
_BYTES_ESCAPE = re.compile(rf"\\({_BYTES})")
_PYTHON_ESCAPE = re.compile(rf"\\({_BYTES}|u{_HEX}{{4}}|U{_HEX}{{8}}|N\{{[^}}]*\}})")
_JAVASCRIPT_ESCAPE = re.compile(
    rf"\\([0-3][0-7]{{0,2}}|[4-7][0-7]?|x{_HEX}{{2}}|u{_HEX}{{4}}|u\{{{_HEX}+\}}|.)", re.DOTALL
)
_ANY_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_NAMED = "\udfff"  # marks a character given by name; no source file can hold this code point


def _escaped(match: re.Match[str]) -> str:
    escape = match[1]
    if escape[0] in "01234567":
        return chr(int(escape, 8))
    if len(escape) == 1:
        return _CONTROLS.get(escape, escape)
    if escape[0] == "N":
        return _NAMED + escape.upper()
    code = int(escape[1:].strip("{}"), 16)
    return chr(code) if code <= sys.maxunicode else match[0]


def _python(literal: str) -> Quoting | None:
    opening = re.match(r"""(\w*)('''|\"\"\"|'|")""", literal)
    if not opening:
        return None
    prefix = set(opening[1].lower())
    escape = _BYTES_ESCAPE if "b" in prefix else _PYTHON_ESCAPE

    def decode(content: str) -> str:
        if prefix & {"f", "t"}:
            content = content.replace("{{", "{").replace("}}", "}")
        return content if "r" in prefix else escape.sub(_escaped, content)

    return Quoting(opening.end(), len(opening[2]), decode, "".join(sorted(prefix - set("fru"))))


def _javascript(literal: str) -> Quoting:
    def escaped(match: re.Match[str]) -> str:
        return "a" if match[1] == "a" else _escaped(match)

    return Quoting(1, 1, lambda content: _JAVASCRIPT_ESCAPE.sub(escaped, content))


def _simple(literal: str, escapes: str) -> Quoting | None:
    """Reads a quoted literal only if it has no escapes but these and its own quote."""
    if literal[0] not in "'\"" or not set(_ANY_ESCAPE.findall(literal)) <= {literal[0], *escapes}:
        return None
    return Quoting(1, 1, lambda content: _ANY_ESCAPE.sub(_escaped, content))


def _plain(literal: str) -> Quoting | None:
    """For languages in which the kind of quote decides what is an escape or a variable."""
    interpolates = literal[0] == '"' and re.search(r"\$|#[{@]", literal)
    return None if interpolates else _simple(literal, "\\")


_C_ESCAPE = re.compile(rf"\\(x{_HEX}+|[0-7]{{1,3}}|.)", re.DOTALL)
_RUBY_OPENER = re.compile(r"""['"]|%[qQ]?[^\w\s]""")
_PHP_ESCAPE = re.compile(r"""\\([\\"$nrtvef0-7]|x(?=[0-9a-fA-F])|u(?=\{))""")


def _marking(escape: re.Pattern[str], themselves: str) -> Callable[[str], str]:
    """Decodes escapes that stand for their own character, and marks the others as escapes."""

    def marked(match: re.Match[str]) -> str:
        return match[1] if match[1] in themselves else f"{_NAMED}{match[1]}{_NAMED}"

    return lambda content: escape.sub(marked, content)


def _raw(quotes: str) -> Callable[[str], str]:
    """Only a quote or a backslash can be escaped."""
    return lambda content: re.sub(rf"\\([\\{re.escape(quotes)}])", r"\1", content)


def _escaping(literal: str) -> Quoting | None:
    """As in C and Java. Each escape stays whole, so literals can be joined."""
    opening = re.match(r"""(\w*)(?:'|"(?!""))""", literal)
    return opening and Quoting(opening.end(), 1, _marking(_C_ESCAPE, "\\'\""), opening[1])


def _ruby(literal: str) -> Quoting | None:
    if not (opening := _RUBY_OPENER.match(literal)):
        return None
    quotes = opening[0][-1] + literal[-1]
    if literal.startswith(("'", "%q")):
        return Quoting(opening.end(), 1, _raw(quotes))
    if re.search(r"#[@$]|\\[cCM]", literal):
        return None
    return Quoting(opening.end(), 1, _marking(_C_ESCAPE, f"\\'\"#{quotes}"))


def _php(literal: str) -> Quoting | None:
    if literal[0] == "'":
        return Quoting(1, 1, _raw("'"))
    if literal[0] != '"' or re.search(r"\$[\w{]|\$[^\0-\x7f]|\{\$", _ANY_ESCAPE.sub(" ", literal)):
        return None
    return Quoting(1, 1, _marking(_PHP_ESCAPE, '\\"$'))


# None from one of these leaves the literal as it is written.
QUOTING: dict[str, Callable[[str], Quoting | None]] = {
    "python": _python,
    "javascript": _javascript,
    "c": lambda literal: _simple(literal, "\\'\"nrt"),
    "plain": _plain,
    "escaping": _escaping,
    "ruby": _ruby,
    "php": _php,
}

MARKUP_QUOTING = Quoting(
    1, 1, lambda content: content.replace("&quot;", '"').replace("&apos;", "'"), "markup"
)

_DECIMAL = re.compile(r"(\d*)(?:\.(\d*))?(?:e(?:\+|(-))?(\d+))?([a-z%]*)")


def number(literal: str) -> str:
    """One spelling for `1.50`, `1.5` and `1.5E+0`. The radix is kept."""
    literal = literal.lower().replace("_", "")
    decimal = _DECIMAL.fullmatch(literal)
    if not decimal or re.match("0[box]", literal):
        return literal
    whole, fraction, minus, exponent, suffix = decimal.groups("")
    fraction, exponent = fraction.rstrip("0"), exponent.lstrip("0")
    return f"{whole or 0}{fraction and '.'}{fraction}{exponent and 'e' + minus}{exponent}{suffix}"


def markup_text(text: str) -> str:
    """JSX text as it renders: space around a line break counts only between words."""
    pieces = re.split(r"([ \t\r\n]+)", text)
    for index in range(1, len(pieces), 2):
        at_edge = not (pieces[index - 1] and pieces[index + 1])
        pieces[index] = "" if at_edge and "\n" in pieces[index] else " "
    return "".join(pieces)


_UNPARSED = re.compile(
    r"""("(?:\\.|[^"\\])*"?|'(?:\\.|[^'\\])*'?)|(?:\s|\\\n|//[^\n]*|/\*.*?(?:\*/|\Z))+""", re.DOTALL
)


def unparsed(text: str) -> str:
    """The body of a C macro, with one space for each run of space and comments."""
    return _UNPARSED.sub(lambda match: match[1] or " ", text).strip()
