"""The markdown files of a folder that someone else wrote, and what kind of folder it is."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, NamedTuple

from strauss_kb.core.disk.files import printable, read_regular
from strauss_kb.core.drift.sources import file_hash
from strauss_kb.core.format import document
from strauss_kb.core.format.record import MAX_RECORD_BYTES, is_text
from strauss_kb.core.format.yaml_text import ParseError

Format = Literal["madr", "nygard", "log4brains", "okf"]

_NUMBERED = re.compile(r"(?:[a-z]{0,3}dr[-_ ]?)?(\d{4}-\d\d-\d\d|\d{1,14})(?:[-_. ]+|$)", re.I)
_MARKDOWN = (".md", ".markdown", ".mdx")
_OTHER_MARKUP = (".adoc", ".asciidoc", ".rst", ".org")
_INDEXES = ("index", "readme", "toc", "summary", "sidebar", "log", "changelog")
_OPTIONS = re.compile(r"^#* *(?:decision outcome|considered options)", re.I | re.M)


class LeftOut(NamedTuple):
    file: str
    reason: str


class Original(NamedTuple):
    file: str  # from the folder
    hash: str
    fields: dict[str, Any]
    body: str
    fault: str | None = None  # of frontmatter that could not be read, and so stayed in the body

    @property
    def stem(self) -> str:
        """A numbered folder names the README inside it."""
        path = Path(self.file)
        in_own_folder = path.stem.lower() in _INDEXES and _NUMBERED.match(path.parent.name)
        return path.parent.name if in_own_folder else path.stem

    @property
    def number(self) -> str:
        """The number or date that the name starts with, if any."""
        return match[1] if (match := _NUMBERED.match(self.stem)) else ""

    @property
    def name(self) -> str:
        return self.stem[match.end() :] if (match := _NUMBERED.match(self.stem)) else self.stem


class Folder:
    def __init__(self, path: Path, base: Path) -> None:
        self.path = path
        self.skipped: list[LeftOut] = []
        self.failed: list[LeftOut] = []
        found = [each for file in self._files(base) if (each := self._read(file))]
        self.format = _format_of(found)
        self.originals: list[Original] = []
        for each in found:
            if reason := _why_skipped(each, self.format):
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
            return _original(self._name(path), read_regular(path, MAX_RECORD_BYTES + 1))
        except ParseError as error:
            self.failed.append(LeftOut(self._name(path), error.cause))
        except OSError as error:
            self._unreadable(error)
        return None

    def _unreadable(self, error: OSError) -> None:
        self.failed.append(LeftOut(self._name(Path(error.filename)), str(error.strerror)))

    def _name(self, path: Path) -> str:
        return printable(path.relative_to(self.path).as_posix())


def _original(file: str, data: bytes) -> Original:
    if len(data) > MAX_RECORD_BYTES:
        raise ParseError("it is over the limit of 1 MiB; split it")
    text = re.sub(r"\r\n?", "\n", document.decode(data).removeprefix("\ufeff"))
    if "\0" in text:
        raise ParseError("the text is not UTF-8; save the file as UTF-8")
    try:
        parts = document.split(text.encode())
    except ParseError:
        return Original(file, file_hash(data), {}, text)
    try:
        return Original(file, file_hash(data), parts.load(is_text), parts.body)
    except ParseError as error:
        return Original(file, file_hash(data), {}, f"{parts.head}\n{parts.body}", error.cause)


def _format_of(found: list[Original]) -> Format:
    pages = [each for each in found if each.stem.lower() not in _INDEXES]
    typed = sum("type" in each.fields and not each.number for each in pages)
    if 2 * typed > len(pages) or any("okf_version" in each.fields for each in found):
        return "okf"
    if 2 * sum(len(each.number) >= len("YYYYMMDD") for each in pages) >= max(len(pages), 1):
        return "log4brains"
    with_options = sum(bool(_OPTIONS.search(each.body)) for each in pages)
    return "madr" if 2 * with_options >= len(pages) else "nygard"


def _why_skipped(original: Original, format: Format) -> str | None:
    if format == "okf":
        if Path(original.file).name.lower() in ("index.md", "log.md"):
            return "an index or log"
        return None if original.fields.get("type") or original.fault else "has no `type`"
    words = re.findall(r"[a-z]+", original.name.lower())
    # 0007-email-template.md is a decision; 0000-template.md is not.
    only_that = set(words) <= {"template", "adr", "madr", "decision", "record"}
    in_templates = "templates" in Path(original.file).parts
    if ("template" in words and (only_that or not original.number)) or (
        in_templates and not original.number
    ):
        return "a template"
    is_first = not original.number.strip("0-")
    return "an index" if is_first and original.name.lower().strip("_") in _INDEXES else None
