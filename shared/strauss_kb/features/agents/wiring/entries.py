"""The kinds of thing that setup puts in a file.

An entry is ours only while it is as setup wrote it. One that a person wrote or changed stands in
for ours, and is neither replaced nor removed. So no list of what was installed has to be kept.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from strauss_kb.core.code.digests import digest
from strauss_kb.features.agents.wiring.documents import Document, Keys

Owner = Literal["nobody", "setup", "user"]

_SEAL = re.compile(r"\n(?:// )?<!-- strauss-kb setup (\w+) -->\s*\Z")


class Entry(Protocol):
    @property
    def file(self) -> str: ...

    @property
    def label(self) -> str: ...

    def owner(self, document: Document) -> Owner: ...

    def add(self, document: Document) -> None:
        """Put it in, or bring it up to date. Not called when the user owns it."""

    def remove(self, document: Document) -> None:
        """Called only when setup owns it."""


@dataclass(frozen=True)
class Setting:
    """The value under a path of keys."""

    file: str
    label: str
    keys: Keys
    value: object

    def owner(self, document: Document) -> Owner:
        if (found := document.get(self.keys)) is None:
            return "nobody"
        return "setup" if found == self.value else "user"

    def add(self, document: Document) -> None:
        if self.owner(document) == "nobody":
            document.set(self.keys, self.value)

    def remove(self, document: Document) -> None:
        document.set(self.keys, None)


@dataclass(frozen=True)
class Version:
    """The number that a file must carry. It goes only when nothing else is left."""

    file: str
    number: int
    label: str = "version"

    def owner(self, document: Document) -> Owner:
        return "setup" if document.get(()) == {"version": self.number} else "nobody"

    def add(self, document: Document) -> None:
        if document.get(("version",)) is None:
            document.set(("version",), self.number)

    def remove(self, document: Document) -> None:
        document.set(("version",), None)


@dataclass(frozen=True)
class Item:
    """One member of the list under a path of keys."""

    file: str
    label: str
    keys: Keys
    value: object
    does_its_job: Callable[[Any], bool]
    variants: tuple[object, ...] = ()  # what other flags, or earlier releases, have setup write

    def owner(self, document: Document) -> Owner:
        items = self._items(document)
        if any(map(self._is_ours, items)):
            return "setup"
        return "user" if any(map(self.does_its_job, items)) else "nobody"

    def add(self, document: Document) -> None:
        items = self._items(document)
        if [*filter(self._is_ours, items)] != [self.value]:
            # In the old one's place, since Codex trusts the user's hooks by their position.
            at = next((at for at, item in enumerate(items) if self._is_ours(item)), len(items))
            document.set(self.keys, [*items[:at], self.value, *self._others(items[at:])])

    def remove(self, document: Document) -> None:
        document.set(self.keys, self._others(self._items(document)) or None)

    def _is_ours(self, item: object) -> bool:
        return item in (self.value, *self.variants)

    def _others(self, items: list[Any]) -> list[Any]:
        return [item for item in items if not self._is_ours(item)]

    def _items(self, document: Document) -> list[Any]:
        if (items := document.get(self.keys)) is None:
            return []
        if not isinstance(items, list):
            raise document.unusable(f"{'.'.join(self.keys)} is not a list")
        return items


@dataclass(frozen=True)
class Page:
    """A whole file. Its last line seals it, so any version's can be told from an edit."""

    file: str
    label: str
    text: str
    released: tuple[str, ...] = ()  # the digests of its words in releases that sealed exact text

    def owner(self, document: Document) -> Owner:
        if not document.text:
            return "nobody"
        if not (seal := _SEAL.search(document.text)):
            return "user"
        text = document.text[: seal.start()]
        known = (seal[1], _digest(_words(self.text)), *self.released)
        return "setup" if _digest(_words(text)) in known or _digest(text) == seal[1] else "user"

    def add(self, document: Document) -> None:
        comment = "// " if self.file.endswith(".js") else ""
        sealed = f"{self.text}\n{comment}<!-- strauss-kb setup {_digest(_words(self.text))} -->\n"
        if _words(document.text) != _words(sealed):
            document.text = sealed

    def remove(self, document: Document) -> None:
        document.text = ""


def _words(text: str) -> str:
    """Without what a formatter changes: spaces, bullets, emphasis, rules, quotes and escapes."""
    return re.sub(r"""[-\s*_+|\\'"]+|(?<!\S)\d+\.(?= )""", "", text)


def _digest(text: str) -> str:
    return digest(text, 12)
