"""The digests that stamps store."""

import hashlib
import re
import sys
import zlib
from collections.abc import Iterable

SKETCH_WORDS = 6
_WORD = re.compile(r"\w{4,}")


def hash_text(text: str) -> str:
    """As the TypeScript tool writes a `hash`."""
    return "sha256:" + hashlib.sha256(text.replace("\r\n", "\n").encode()).hexdigest()


def digest(pieces: str | Iterable[str], digits: int = 16) -> str:
    text = pieces if isinstance(pieces, str) else "".join(pieces)
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:digits]


def checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="surrogatepass"))


def sketch(text: str) -> str:
    """A mark for each of the longest words. Wherever the text goes, most of them go too."""
    longest = sorted(set(_WORD.findall(text)), key=lambda word: (-len(word), word))
    return "".join(sorted(map(_mark, longest[:SKETCH_WORDS])))


def marks_in(sketched: str) -> list[str]:
    return re.findall("....", sketched)


def marks_of(text: str) -> frozenset[str]:
    return frozenset(map(_mark, set(_WORD.findall(text))))


def may_hold(marks: frozenset[str], sketched: str) -> bool:
    return 8 * len(marks.intersection(marks_in(sketched))) >= len(sketched)  # half of them


def _mark(word: str) -> str:
    return sys.intern(f"{checksum(word) & 0xFFFF:04x}")  # thousands of files share each
