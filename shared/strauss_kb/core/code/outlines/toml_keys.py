"""TOML. `tomllib` gives the values, and a scan finds where each is written."""

import re
import tomllib
from collections import Counter
from typing import Any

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

Path = tuple[str, ...]

_QUOTED = r""""(?:[^"\\\n]++|\\.)*+"|'[^'\n]*+'"""
_NAME = re.compile(rf"[\w-]++|{_QUOTED}")
_KEY = re.compile(rf"(\[*)[ \t]*+((?:(?:{_NAME.pattern})[ \t.]*+)++)(?:=[ \t]*+|]]?)")
_SCALAR = re.compile(
    rf"""(?s:"{{3}}(?:[^\\]|\\.)*?"{{3,5}}|'{{3}}.*?'{{3,5}})|{_QUOTED}|[^]}},#\n]+"""
)
_GAP = re.compile(r"(?:[\s,]++|#.*)*+")


class _Places:
    """From the first mention of each path to the last."""

    def __init__(self, text: str) -> None:
        self._text, self._at = text, 0
        self.spans: dict[Path, list[int]] = {}
        self._lengths: Counter[Path] = Counter()  # of the arrays of tables
        table: Path = ()
        while self._next():
            table = self._statement(table)

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str]:
        if not (match := pattern.match(self._text, self._at)):
            raise ValueError("not TOML")
        self._at = match.end()
        return match

    def _next(self) -> str:
        self._take(_GAP)
        return self._text[self._at : self._at + 1]

    def _statement(self, table: Path) -> Path:
        """Gives the table that the next statement is in."""
        key = self._take(_KEY)
        names = [_unquoted(name) for name in _NAME.findall(key[2])]
        check_depth(len(table) + len(names))
        if not key[1]:
            self._value((*table, *names), key.start())
            return table
        table = ()
        for left, name in enumerate(names, 1 - len(names)):
            table += (name,)
            self._lengths[table] += not left and key[1] == "[["
            if length := self._lengths[table]:
                table += (str(length - 1),)
        self._mention(table, key.start())
        return table

    def _value(self, path: Path, start: int) -> None:
        check_depth(len(path))
        if (opener := self._next()) in ("[", "{"):
            self._at, place = self._at + 1, 0
            while self._next() not in ("]", "}"):
                if opener == "[":
                    self._value((*path, str(place)), self._at)
                    place += 1
                else:
                    self._statement(path)
            self._at += 1
        else:
            self._take(_SCALAR)
        self._mention(path, start)

    def _mention(self, path: Path, start: int) -> None:
        for length in range(len(path), 0, -1):
            span = self.spans.setdefault(path[:length], [start, 0])
            span[:] = min(span[0], start), self._at


def _unquoted(name: str) -> str:
    if name[0] == '"' and "\\" in name:
        return next(iter(tomllib.loads(f"{name}=0")))
    return name[1:-1] if name[0] in "'\"" else name


def _value(data: Any, path: Path, spans: dict[Path, list[int]]) -> Value:
    if not isinstance(data, dict | list):
        return scalar(type(data).__name__, str(data))
    entries = []
    for key, item in data.items() if isinstance(data, dict) else enumerate(data):
        inner = (*path, str(key))
        start, end = spans[inner]
        entries.append(Entry(inner[-1], _value(item, inner, spans), start, end))
    return mapping(entries) if isinstance(data, dict) else sequence(entries)


def outline(text: str, kind: str) -> Outline:
    try:
        spans = _Places(text).spans  # first, as it refuses nesting that `tomllib` would choke on
        return ValueOutline(text, _value(tomllib.loads(text), (), spans))
    except (ValueError, RecursionError):
        return Outline(text)
