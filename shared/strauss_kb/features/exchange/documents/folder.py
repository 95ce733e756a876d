"""The markdown files of a folder that someone else wrote, and what kind of folder it is."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from strauss_kb.core.disk.files import printable, read_regular
from strauss_kb.core.format.record import MAX_RECORD_BYTES
from strauss_kb.core.format.yaml_text import ParseError
from strauss_kb.features.exchange.formats.original import Original, read_original
from strauss_kb.features.exchange.formats.table import format_of

_MARKDOWN = (".md", ".markdown", ".mdx")
_OTHER_MARKUP = (".adoc", ".asciidoc", ".rst", ".org")


class LeftOut(NamedTuple):
    file: str
    reason: str


class Folder:
    def __init__(self, path: Path, base: Path) -> None:
        self.path = path
        self.skipped: list[LeftOut] = []
        self.failed: list[LeftOut] = []
        found = [each for file in self._files(base) if (each := self._read(file))]
        self.format = format_of(found)
        self.originals: list[Original] = []
        for each in found:
            if reason := self.format.why_skipped(each):
                self.skipped.append(LeftOut(each.file, reason))
            else:
                self.originals.append(each)

    def _files(self, base: Path) -> Iterator[Path]:
        for parent, folders, names in os.walk(self.path, onerror=self._unreadable):
            here = Path(parent)
            folders[:] = sorted(
                name
                for name in folders
                if not name.startswith(".") and name != "node_modules" and here / name != base
            )
            for name in sorted([*names, *folders]):
                path = here / name
                is_markdown = path.suffix.lower() in _MARKDOWN and not name.startswith(".")
                if (is_markdown or name in folders) and path.is_symlink():
                    self.skipped.append(LeftOut(self._name(path), "a symlink, not followed"))
                elif is_markdown and name not in folders:
                    yield path
                elif path.suffix.lower() in _OTHER_MARKUP:
                    self.skipped.append(LeftOut(self._name(path), "not markdown"))

    def _read(self, path: Path) -> Original | None:
        try:
            if printable(path.as_posix()) != path.as_posix():
                raise ParseError("its path is not UTF-8; rename it")
            return read_original(self._name(path), read_regular(path, MAX_RECORD_BYTES + 1))
        except ParseError as error:
            self.failed.append(LeftOut(self._name(path), error.cause))
        except OSError as error:
            self._unreadable(error)
        return None

    def _unreadable(self, error: OSError) -> None:
        self.failed.append(LeftOut(self._name(Path(error.filename)), str(error.strerror)))

    def _name(self, path: Path) -> str:
        return printable(path.relative_to(self.path).as_posix())
