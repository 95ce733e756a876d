"""One markdown file that someone else wrote."""

import re
from pathlib import Path
from typing import Any, NamedTuple

from strauss_kb.core.drift.sources import file_hash
from strauss_kb.core.format import document
from strauss_kb.core.format.record import MAX_RECORD_BYTES, is_text
from strauss_kb.core.format.yaml_text import ParseError

IMPORTED = "strauss_imported"
EXPORT_MARK = "<!-- strauss-kb export: "
_NUMBERED = re.compile(r"(?:[a-z]{0,3}dr[-_ ]?)?(\d{4}-\d\d-\d\d|\d{1,14})(?:[-_. ]+|$)", re.I)


INDEXES = ("index", "readme", "toc", "summary", "sidebar", "log", "changelog")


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
        in_own_folder = path.stem.lower() in INDEXES and _NUMBERED.match(path.parent.name)
        return path.parent.name if in_own_folder else path.stem

    @property
    def number(self) -> str:
        """The number or date that the name starts with, if any."""
        return match[1] if (match := _NUMBERED.match(self.stem)) else ""

    @property
    def name(self) -> str:
        return self.stem[match.end() :] if (match := _NUMBERED.match(self.stem)) else self.stem


def read_original(file: str, data: bytes) -> Original:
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
