"""One document that someone else wrote, as frontmatter and markdown."""

import re
import tomllib
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from strauss_kb.core.drift.sources import file_hash
from strauss_kb.core.format import document
from strauss_kb.core.format.record import MAX_RECORD_BYTES, is_text
from strauss_kb.core.format.yaml_text import ParseError
from strauss_kb.features.exchange.formats.markups.table import as_markdown

IMPORTED = "strauss_imported"
EXPORT_MARK = "<!-- strauss-kb export: "
INDEXES = ("index", "readme", "toc", "summary", "sidebar", "log", "changelog")

# Any prefix will do before a padded number. Before another, use-http-2 would have one.
_NUMBERED = re.compile(
    r"(?:(?:[a-z]+[-_ ]){0,2}?(?P<any>[a-z]+)[-_ ]?(?=0\d)"
    r"|(?P<known>[a-z]{0,3}dr|rf[cd]|[a-z]ep|[bce]ip)[-_ ]?)?"
    r"(?P<number>\d{4}-\d\d-\d\d|\d{1,14})(?:v\d+(?:r\d+)?)?(?:[-_. ]+|$)",
    re.I,
)
_MAIN_FILES = (*INDEXES, "adr", "decision", "record", "proposal", "rfc")
_TOML = re.compile(r"\s*\+\+\+[ \t]*\n(.*?)^\+\+\+[ \t]*(?:\n|\Z)", re.S | re.M)


class Original(NamedTuple):
    file: str  # from the folder
    hashes: dict[str, str]  # by file: its own, then that of the metadata beside it
    fields: dict[str, Any]
    body: str
    fault: str | None = None  # of frontmatter that could not be read, and so stayed in the body
    labels: tuple[str, ...] = ()  # by which other documents refer to it
    is_alone: bool = False  # the only document in its folder

    @property
    def hash(self) -> str:
        return self.hashes[self.file]

    @property
    def has_own_folder(self) -> bool:
        path = Path(self.file)
        stem, folder = path.stem.lower().strip("_"), path.parent.name.lower()
        if number := _NUMBERED.match(folder):
            return stem in (*_MAIN_FILES, folder, folder[number.end() :])
        return bool(folder) and self.is_alone and stem in _MAIN_FILES

    @property
    def stem(self) -> str:
        """A folder names the README inside it."""
        return Path(self.file).parent.name if self.has_own_folder else Path(self.file).stem

    @property
    def number(self) -> str:
        """The number or date that the name starts with, if any."""
        return match["number"] if (match := _NUMBERED.match(self.stem)) else ""

    @property
    def prefix(self) -> str:
        match = _NUMBERED.match(self.stem)
        return (match["any"] or match["known"] or "").lower() if match else ""

    @property
    def name(self) -> str:
        return self.stem[match.end() :] if (match := _NUMBERED.match(self.stem)) else self.stem


def read_original(file: str, data: bytes) -> Original:
    fields, text, fault = _split(_text_of(data))
    body, labels = as_markdown(file, text)
    return Original(file, {file: file_hash(data)}, fields, body, fault, labels)


def with_sidecar(original: Original, file: str, data: bytes) -> Original:
    fields = document.Document("", _text_of(data), "", "").load(is_text)
    hashes = original.hashes | {file: file_hash(data)}
    return original._replace(fields=original.fields | fields, hashes=hashes)


def _text_of(data: bytes) -> str:
    if len(data) > MAX_RECORD_BYTES:
        raise ParseError("it is over the limit of 1 MiB; split it")
    text = re.sub(r"\r\n?", "\n", document.decode(data).removeprefix("\ufeff"))
    if "\0" in text:
        raise ParseError("the text is not UTF-8; save the file as UTF-8")
    return text


def _split(text: str) -> tuple[dict[str, Any], str, str | None]:
    """Frontmatter that cannot be read stays in the text, and the fault is named."""
    if toml := _TOML.match(text):
        try:
            return msgspec.to_builtins(tomllib.loads(toml[1])), text[toml.end() :], None
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            return {}, f"{toml[1]}\n{text[toml.end() :]}", f"not TOML: {error}"
    try:
        parts = document.split(text.encode())
    except ParseError:
        return {}, text, None
    try:
        return parts.load(is_text), parts.body, None
    except ParseError as error:
        return {}, f"{parts.head}\n{parts.body}", error.cause
