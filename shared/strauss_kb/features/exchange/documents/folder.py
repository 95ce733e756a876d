"""The documents of a folder that someone else wrote, and what kind of folder it is."""

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from strauss_kb.core.disk.files import printable, read_regular
from strauss_kb.core.format.record import MAX_RECORD_BYTES
from strauss_kb.core.format.yaml_text import ParseError
from strauss_kb.features.exchange.formats.markups.table import SUFFIXES
from strauss_kb.features.exchange.formats.original import Original, read_original, with_sidecar
from strauss_kb.features.exchange.formats.table import format_of

_OTHER_MARKUP = (".org", ".textile", ".docx", ".odt")
_SIDECARS = ("kep.yaml", "kep.yml", "metadata.yaml", "metadata.yml")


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
        below = Counter(folder for each in found for folder in Path(each.file).parents)
        for each in found:
            if below[Path(each.file).parent] == 1 and not self.format.typed:
                each = each._replace(is_alone=True)
            if reason := self.format.why_skipped(each):
                self.skipped.append(LeftOut(each.file, reason))
            elif whole := self._with_sidecar(each):
                self.originals.append(whole)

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
                is_document = path.suffix.lower() in SUFFIXES and not name.startswith(".")
                if (is_document or name in folders) and path.is_symlink():
                    self.skipped.append(LeftOut(self._name(path), "a symlink, not followed"))
                elif is_document and name not in folders:
                    yield path
                elif path.suffix.lower() in _OTHER_MARKUP:
                    self.skipped.append(
                        LeftOut(self._name(path), "not Markdown, reStructuredText or AsciiDoc")
                    )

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

    def _with_sidecar(self, original: Original) -> Original | None:
        """A proposal in a folder of its own may keep its status in a YAML file beside it."""
        beside = (self.path / original.file).parent.iterdir() if original.has_own_folder else ()
        if not (path := min((e for e in beside if e.name.lower() in _SIDECARS), default=None)):
            return original
        try:
            if path.is_symlink():
                raise ParseError("a symlink, not followed")
            data = read_regular(path, MAX_RECORD_BYTES + 1)
            return with_sidecar(original, self._name(path), data)
        except (ParseError, OSError) as error:  # without it, a withdrawn one could pass for current
            cause = error.cause if isinstance(error, ParseError) else error.strerror
            self.failed.append(LeftOut(original.file, f"{path.name}: {cause}"))
            return None

    def _unreadable(self, error: OSError) -> None:
        self.failed.append(LeftOut(self._name(Path(error.filename)), str(error.strerror)))

    def _name(self, path: Path) -> str:
        return printable(path.relative_to(self.path).as_posix())
