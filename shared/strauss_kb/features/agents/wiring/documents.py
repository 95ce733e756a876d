"""Someone else's configuration file, opened for a change and written back in its own style."""

import json
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from strauss_kb.errors import KbError

BOM = "\ufeff"
_LINE_WIDTH = 80  # prettier's
_FLAT_LIST = re.compile(r"^(.*)\[\n((?:.*[^\[{\n]\n)+?)[ \t]*](?=(,?)$)", re.M)
_STRING = r'("(?:[^"\\]|\\.)*")'
_COMMENT = re.compile(rf"{_STRING}|//[^\n]*|/\*.*?(?:\*/|\Z)", re.S)
_LAST_COMMA = re.compile(rf"{_STRING}|,(?=\s*[]}}])")

Keys = tuple[str, ...]


class Document:
    """`text` is the file with plain newlines and no BOM, and empty when there is no file."""

    def __init__(self, name: str, data: bytes | None) -> None:
        self.name = name
        with self._readable():
            raw = (data or b"").decode()
        self._mark = BOM if raw.startswith(BOM) else ""
        self._newline = "\r\n" if 0 < raw.count("\r\n") == raw.count("\n") else "\n"
        self.text = raw.removeprefix(BOM).replace(self._newline, "\n")

    def encoded(self) -> bytes:
        # A lone surrogate can only have come from a JSON escape, and goes back as one.
        text = self._mark + self.text.replace("\n", self._newline)
        return text.encode(errors="backslashreplace")

    def get(self, keys: Keys) -> Any:
        with self._readable():
            value: Any = self._parse(self.text)
        for place, key in zip(("the top level", *keys), keys, strict=False):
            if not isinstance(value, dict):
                raise self.unusable(f"{place} does not hold keys and values")
            if key not in value:
                return None
            value = value[key]
        return value

    def set(self, keys: Keys, value: object) -> None:
        """None takes the key out, and with it the tables that held nothing else."""
        root = _edited(self._parse(self.text), keys, value)
        if self.name.endswith(".toml"):
            self.text = self._as_toml(root, keys, value)
            return
        if _without(_COMMENT, self.text) != self.text:
            raise KbError(
                "invalid-input",
                f"{self.name} has comments, which an edit would lose; nothing was changed. "
                "Take them out, run setup again, and put them back",
            )
        indent = re.search(r"^[ \t]+(?=\S)", self.text, re.M)
        ending = self.text[len(self.text.rstrip()) :] if self.text.strip() else "\n"
        text = json.dumps(root, indent=indent[0] if indent else 2, ensure_ascii=False)
        self.text = _with_short_lists_joined(text, self.text) + ending if root else ""

    def unusable(self, cause: str) -> KbError:
        return KbError(
            "invalid-input",
            f"cannot use {self.name}: {cause}; nothing was changed, mend it and run setup again",
        )

    def _parse(self, text: str) -> Any:
        if self.name.endswith(".toml"):
            return tomllib.loads(text)
        text = _without(_LAST_COMMA, _without(_COMMENT, text))  # VS Code and others allow both
        return json.loads(text, object_pairs_hook=_unique) if text.strip() else {}

    def _as_toml(self, wanted: object, keys: Keys, value: object) -> str:
        """Each edit is read back: tomlkit can move a key into another table, or drop a comment."""
        comments = re.findall(r"^[ \t]*#.*", self.text, re.M)
        for text in self._toml_edits(keys, value):
            with suppress(tomllib.TOMLDecodeError):
                found = tomllib.loads(text)
                if value is None and found.get(keys[0]) == {}:
                    del found[keys[0]]  # the user's own empty table
                if found == wanted and all(comment in text for comment in comments):
                    return text
        raise self.unusable(f"{'.'.join(keys)} cannot be edited without disturbing the rest")

    def _toml_edits(self, keys: Keys, value: object) -> Iterator[str]:
        """First as a block of its own, which touches no other byte. An inline table forbids it."""
        block = tomlkit.dumps(_edited({}, keys, self.get(keys) if value is None else value))
        if value is None:
            yield self.text.replace(f"\n{block}", "\n" * (not self.text.endswith(block)), 1)
            yield self.text.removeprefix(block)
        else:
            yield f"{self.text}\n{block}" if self.text else block
        with self._readable():
            edited = tomlkit.dumps(_edited(tomlkit.parse(self.text), keys, value))
        yield edited

    @contextmanager
    def _readable(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, RecursionError, TOMLKitError) as error:
            raise self.unusable(str(error)[:200]) from None


def _without(pattern: re.Pattern[str], text: str) -> str:
    """Blanked outside strings, so that an error still names the right line and column."""
    return pattern.sub(lambda found: found[1] or re.sub(".", " ", found[0]), text)


def _with_short_lists_joined(text: str, before: str) -> str:
    """As prettier lays them out. A list that was spread over lines before stays so."""

    def joined(found: re.Match[str]) -> str:
        items = " ".join(item.strip() for item in found[2].split("\n")[:-1])
        line = f"{found[1]}[{items}]"
        return line if len(line + found[3]) <= _LINE_WIDTH and found[0] not in before else found[0]

    return _FLAT_LIST.sub(joined, text)


def _edited(table: Any, keys: Keys, value: object) -> Any:
    key, deeper = keys[0], keys[1:]
    if deeper and key in table:
        if not _edited(table[key], deeper, value):
            del table[key]
    elif value is None:
        del table[key]
    else:
        table[key] = _edited({}, deeper, value) if deeper else value
    return table


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Writing back an object with a repeated key would drop one of its values."""
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"the key {key!r} appears twice")
        found[key] = value
    return found
