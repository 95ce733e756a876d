"""How a path in the repository is spelled wherever two are compared. Stored text stays as it is."""

import posixpath
import re
import unicodedata
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import islice, product

_MAX_SPELLINGS = 16
_MAX_ALTERNATIVES = 1_000
_CHOICE = re.compile(r"\{([^{},]*,[^{}]*)}")


def canonical(path: str) -> str:
    """One spelling for `./src/a.py`, `src//a.py` and `src/../src/a.py`, and for each accent."""
    if "\0" in path:  # some Pythons cut the text there
        return path
    return posixpath.normpath(path if path.isascii() else unicodedata.normalize("NFC", path))


def spellings(path: str) -> list[str]:
    """What it may be called on disk or in git: macOS writes an accent as a character of its own."""
    if path.isascii():
        return [path]
    names = (dict.fromkeys([name, unicodedata.normalize("NFD", name)]) for name in path.split("/"))
    return ["/".join(each) for each in islice(product(*names), _MAX_SPELLINGS)]


def leaves_root(path: str) -> bool:
    return f"{canonical(path)}/".startswith(("/", "../"))


def is_glob(path: str) -> bool:
    """Brackets alone make none, since a folder may well be called [id]."""
    return "*" in path or "?" in path or bool(_CHOICE.search(path))


def covers(pattern: str, path: str, *, is_folder: bool = False) -> bool:
    """Whether a file, folder or glob takes in the path, or anything in it if it is a folder."""
    names = _names(path)
    return any(_covers(each, names, is_folder) for each in _alternatives(pattern))


@lru_cache(maxsize=1024)
def _alternatives(pattern: str) -> list[str]:
    """Itself, and what its braces stand for."""
    choices = (
        part.split(",") if at % 2 else [part] for at, part in enumerate(_CHOICE.split(pattern))
    )
    spelled = filter(_names, map("".join, islice(product(*choices), _MAX_ALTERNATIVES)))
    return [*dict.fromkeys([pattern, *spelled])]


def _covers(pattern: str, names: list[str], is_folder: bool) -> bool:
    reached = {0}  # how many of the names the pattern so far can account for
    for part in _names(pattern):
        if not reached or (is_folder and len(names) in reached):
            break
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            ahead = ((at, names[at]) for at in reached if at < len(names))
            reached = {at + 1 for at, name in ahead if name == part or fnmatchcase(name, part)}
    return bool(reached)


def _names(path: str) -> list[str]:
    return [name for name in path.split("/") if name not in ("", ".")]
