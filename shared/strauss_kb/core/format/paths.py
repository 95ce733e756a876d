"""How a path in the repository is spelled wherever two are compared. Stored text stays as it is."""

import posixpath
import re
import unicodedata
from fnmatch import fnmatchcase
from itertools import islice, product

_MAX_SPELLINGS = 16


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
    return "*" in path or "?" in path


def covers(pattern: str, path: str, *, is_folder: bool = False) -> bool:
    """Whether a file, folder or glob takes in the path, or anything in it if it is a folder."""
    names = _names(path)
    reached = {0}  # how many of the names the pattern so far can account for
    for part in _names(pattern):
        if not reached or (is_folder and len(names) in reached):
            break
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            ahead = ((at, names[at]) for at in reached if at < len(names))
            reached = {at + 1 for at, name in ahead if _fits(name, part)}
    return bool(reached)


def _names(path: str) -> list[str]:
    return [name for name in path.split("/") if name not in ("", ".")]


def _fits(name: str, part: str) -> bool:
    if choice := re.fullmatch(r"([^{}]*)\{([^{}]*,[^{}]*)}([^{}]*)", part):
        return any(fnmatchcase(name, choice[1] + each + choice[3]) for each in choice[2].split(","))
    return name == part or fnmatchcase(name, part)
