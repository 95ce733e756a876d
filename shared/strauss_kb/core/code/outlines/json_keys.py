"""JSON, with the comments and trailing commas that many tools allow."""

import json
import re

from strauss_kb.core.code.forms.literals import number
from strauss_kb.core.code.outlines.outline import Outline
from strauss_kb.core.code.outlines.values import (
    Entry,
    Value,
    ValueOutline,
    check_depth,
    mapping,
    scalar,
    sequence,
)

_TOKEN = re.compile(
    r"""(?:[ \t\r\n]++|//[^\n]*+|/\*.*?\*/)*+
    (?: (?P<string>"(?:[^"\\\n]++|\\.)*+")
      | (?P<word>true|false|null|NaN|-?Infinity|-?(?:0|[1-9][0-9]*+)(?![.eE]))
      | (?P<float>-?(?:0|[1-9][0-9]*+)(?:\.[0-9]++)?(?:[eE][-+]?[0-9]++)?)
      | (?P<mark>[][{}:,]|\Z) )""",
    re.DOTALL | re.VERBOSE,
)
_ORDERED_IN_A_PACKAGE = ("exports", "imports")  # Node takes the first condition that holds


class _Reader:
    def __init__(self, text: str, ordered_keys: tuple[str, ...]) -> None:
        self._text, self._ordered_keys = text, ordered_keys
        self._end = 0
        self.take()

    def take(self, expected: str | None = None) -> None:
        if expected is not None and self._token != expected:
            raise ValueError(f"expected {expected}")
        match = _TOKEN.match(self._text, self._end)
        if not (match and match.lastgroup):
            raise ValueError("not JSON")
        self._type, self._last_end = match.lastgroup, self._end
        self._token: str = match[self._type]
        self._start, self._end = match.span(self._type)

    def value(self, depth: int = 0, ordered: bool = False) -> Value:
        token, type_name = self._token, self._type
        self.take()
        if type_name == "string":
            return scalar(type_name, _decoded(token))
        if type_name == "float":
            return scalar(type_name, "-" * token.startswith("-") + number(token.lstrip("-")))
        if type_name == "word":
            return scalar(type_name, token)
        if token not in ("[", "{"):
            raise ValueError("expected a value")
        check_depth(depth)
        entries: list[Entry] = []
        closer = "]" if token == "[" else "}"
        while self._token != closer:
            start, key = self._start, str(len(entries)) if token == "[" else self._key()
            value = self.value(depth + 1, ordered or (not depth and key in self._ordered_keys))
            entries.append(Entry(key, value, start, self._last_end))
            if self._token != closer:
                self.take(",")
        self.take()
        return sequence(entries) if token == "[" else mapping(entries, ordered=ordered)

    def _key(self) -> str:
        if self._type != "string":
            raise ValueError("expected a key")
        key = _decoded(self._token)
        self.take()
        self.take(":")
        return key


def _decoded(string: str) -> str:
    """Half of a surrogate pair is spelled out, as it could be neither printed nor parsed."""
    if "\\" not in string:
        return string[1:-1]
    return str(json.loads(string)).encode(errors="backslashreplace").decode()


def read(text: str, ordered_keys: tuple[str, ...] = ()) -> Value:
    """Raises ValueError."""
    reader = _Reader(text, ordered_keys)
    root = reader.value()
    reader.take("")
    return root


def outline(text: str, kind: str) -> Outline:
    try:
        return ValueOutline(text, read(text, _ORDERED_IN_A_PACKAGE if kind == "package" else ()))
    except ValueError:
        return Outline(text)
