"""The files that a shell command plainly names. What it changed is never taken from here."""

import re
import shlex
from collections.abc import Iterator
from itertools import pairwise
from posixpath import basename, join
from typing import NamedTuple

MAX_COMMAND = 4_000
MAX_FILES = 20
_READERS = "cat head tail nl less more bat sed awk grep egrep rg ag perl view type get-content"
_WRITERS = "tee rm mv truncate set-content"
_WRAPPERS = "sudo env time command exec bash sh zsh do then"


class Named(NamedTuple):
    read: list[str]
    written: list[str]


def files_named(command: str) -> Named:
    """Some of the words are no files, and a path counts from the folder of the command's start."""
    named, folder = Named([], []), ""
    for words in _simple_commands(command[:MAX_COMMAND]):
        while words and (
            basename(words[0]) in _WRAPPERS.split() or words[0][0] == "-" or "=" in words[0]
        ):
            words = words[1:]
        if len(words) == 1 and " " in words[0]:  # as in `bash -c "cat a.py"`
            inner = files_named(words[0]) if len(words[0]) < len(command) else Named([], [])
            named.read.extend(inner.read)
            named.written.extend(inner.written)
            continue
        program = basename(words[0]).lower() if words else ""
        operands = [join(folder, word) for word in words[1:] if word[0] not in "-<>"]
        if program == "cd":
            folder = next(iter(operands), "")
        in_place = program in ("sed", "perl") and any(map(_asks_in_place, words))
        named.read.extend(operands if program in _READERS.split() else ())
        named.written.extend(operands if in_place or program in _WRITERS.split() else ())
        redirected = (b for a, b in pairwise(words) if a in (">", ">>"))
        named.written.extend(join(folder, word) for word in redirected)
    return Named(named.read[:MAX_FILES], named.written[:MAX_FILES])


def _asks_in_place(word: str) -> bool:
    return re.match(r"--in-place|-[a-zE]{0,3}i", word) is not None


def _simple_commands(command: str) -> Iterator[list[str]]:
    lexer = shlex.shlex(command, posix=True, punctuation_chars="();<>|&\n")
    lexer.whitespace, lexer.whitespace_split = " \t\r", True
    words: list[str] = []
    try:
        for word in filter(None, lexer):
            if word.strip("();|&\n"):
                words.append(word)
            else:
                yield words
                words = []
    except ValueError:  # an open quote, as in a here-document
        pass
    yield words
