"""YAML in and out. Values are built from parser events, by the 1.2 core rules and within limits."""

import re
import sys
from collections.abc import Callable
from functools import cache
from typing import Any

from strauss_kb.core.format.yaml_errors import (
    MAX_DEPTH,
    NO_BREAK_SPACE,
    TOO_DEEP,
    diagnose,
    line_at,
)

MAX_ALIASED_SIZE = 100_000  # values plus characters that aliases may add

KeyPath = tuple[str, ...]
IsText = Callable[[KeyPath], bool]

_NULLS = {"", "~", "null", "Null", "NULL"}
_BOOLEANS = {word: word[0] in "tT" for word in "true True TRUE false False FALSE".split()}  # noqa: SIM905
_INTEGER = re.compile(r"[-+]?[0-9]{1,18}|0o[0-7]{1,20}|0x[0-9a-fA-F]{1,15}")
_FLOAT = re.compile(r"[-+]?(?:\.[0-9]+|[0-9]{1,18}(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]{1,2})?")
# What some reader, of YAML 1.1 or 1.2, would take for a number, date, boolean or null.
_LOOKALIKE = re.compile(r"[-+.]*[0-9][0-9a-fox_.:+-]*|[-+]?\.(?:inf|nan)|[yn]|yes|no|on|off", re.I)
_NEEDS_ESCAPES = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]|^\s(?<! )")


class ParseError(Exception):
    def __init__(self, cause: str, line: int = 1) -> None:
        super().__init__(cause)
        self.cause = cause
        self.line = line


def load(text: str, is_text: IsText = lambda path: False) -> Any:
    import yaml  # a third of a direct call's start-up, and not needed while the cache is warm

    builder = _Builder(text, yaml.CBaseLoader(text), is_text)
    try:
        return builder.document()
    except yaml.MarkedYAMLError as error:
        raise ParseError(*diagnose(error, text, builder.last_value)) from None
    except yaml.reader.ReaderError as error:
        line = text.encode().count(b"\n", 0, error.position) + 1
        raise ParseError("a control character is not allowed in YAML; remove it", line) from None


class _Builder:
    def __init__(self, text: str, parser: Any, is_text: IsText) -> None:
        self.last_value: Any = None
        self._text = text
        self._next = parser.get_event
        self._is_text = is_text
        self._anchored: dict[str, Any] = {}
        self._aliased_size = 0

    def document(self) -> Any:
        self._next()
        if _kind(self._next()) == "StreamEndEvent":
            return None
        value = self._value(self._next(), (), 0)
        self._next()
        if _kind(event := self._next()) != "StreamEndEvent":
            raise self._at(event, "only one YAML document is allowed")
        return value

    def _value(self, event: Any, path: KeyPath, depth: int) -> Any:
        self._check_depth(event, depth)
        self.last_value = event
        kind = _kind(event)
        if kind == "AliasEvent":
            if event.anchor not in self._anchored:
                raise self._at(event, f"*{event.anchor} is not a defined alias; put text in quotes")
            return self._copy(self._anchored[event.anchor], event, depth)
        if event.tag not in (None, "tag:yaml.org,2002:str"):
            raise self._at(event, f"the YAML tag {event.tag} is not supported; put text in quotes")
        value: Any
        if kind == "ScalarEvent":
            value = event.value if event.style or event.tag else self._plain(event.value, path)
        elif kind == "SequenceStartEvent":
            value = []
            while _kind(item := self._next()) != "SequenceEndEvent":
                value.append(self._value(item, path, depth + 1))
        else:
            value = self._mapping(path, depth)
        if event.anchor:
            self._anchored[event.anchor] = value
        return value

    def _mapping(self, path: KeyPath, depth: int) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        while _kind(key := self._next()) != "MappingEndEvent":
            if _kind(key) != "ScalarEvent":
                raise self._at(key, "a key must be plain text; quote values that start with { or [")
            if "\xa0" in key.value and not key.style and key.value != key.value.strip():
                raise self._at(key, NO_BREAK_SPACE)
            if key.value in mapping:
                raise self._at(key, f"duplicate key {key.value}; keep one")
            mapping[key.value] = self._value(self._next(), (*path, key.value), depth + 1)
        return mapping

    def _plain(self, text: str, path: KeyPath) -> Any:
        if text in _NULLS:
            return None
        if text[0] not in "0123456789+-.tTfF" or self._is_text(path):
            return text
        if _INTEGER.fullmatch(text):
            return int(text, 0 if text[1:2] in ("o", "x") else 10)
        return float(text) if _FLOAT.fullmatch(text) else _BOOLEANS.get(text, text)

    def _copy(self, value: Any, alias: Any, depth: int) -> Any:
        self._check_depth(alias, depth)
        self._aliased_size += 1 + (len(value) if isinstance(value, str) else 0)
        if self._aliased_size > MAX_ALIASED_SIZE:
            raise self._at(
                alias, f"aliases expand past the limit of {MAX_ALIASED_SIZE:,} characters"
            )
        if isinstance(value, list):
            return [self._copy(item, alias, depth + 1) for item in value]
        if isinstance(value, dict):
            return {
                self._copy(key, alias, depth): self._copy(item, alias, depth + 1)
                for key, item in value.items()
            }
        return value

    def _at(self, event: Any, cause: str) -> ParseError:
        return ParseError(cause, line_at(self._text, event.start_mark.index))

    def _check_depth(self, event: Any, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise self._at(event, TOO_DEEP)


def _kind(event: object) -> str:
    return type(event).__name__


def dump(value: Any, *, flow: bool = False) -> str:
    """Block style, every scalar on one line, no final newline."""
    import yaml

    text: str = yaml.dump(
        value,
        Dumper=_dumper(),
        sort_keys=False,
        allow_unicode=True,
        default_flow_style=flow,
        width=sys.maxsize,
    )
    return text.removesuffix("\n...\n").removesuffix("\n")


@cache
def _dumper() -> Any:
    import yaml

    class Dumper(yaml.SafeDumper):
        def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
            super().increase_indent(flow, False)

        def ignore_aliases(self, data: Any) -> bool:
            return True

    def represent_text(dumper: Dumper, text: str) -> yaml.ScalarNode:
        style = '"' if _NEEDS_ESCAPES.search(text) else "'" if _LOOKALIKE.fullmatch(text) else None
        return dumper.represent_scalar("tag:yaml.org,2002:str", text, style)

    Dumper.add_representer(str, represent_text)
    return Dumper
