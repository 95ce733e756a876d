"""Text to index terms. Records and queries are cut by the same rules.

A word is a run of parts: `setStatus`, `set_status` and `set.status` all have the parts `set` and
`status`, and in a script written without spaces every character is a part. A word's terms are its
parts, each adjacent pair, and the whole. So `a.py` is found inside `src/a.py`, and the exact name
outranks its parts scattered through a sentence.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

_JOINERS = "_-./\\:#'’"
# Thai and Lao, Myanmar, Khmer, then Han, kana and Hangul.
_UNSPACED = (
    (0x0E00, 0x0EFF),
    (0x1000, 0x109F),
    (0x1780, 0x17FF),
    (0x3005, 0x9FFF),
    (0xAC00, 0xD7AF),
    (0xF900, 0xFAFF),
    (0x20000, 0x3FFFF),
)
# Latin, Greek and Cyrillic accents, Hebrew points, Arabic vowels. Indic marks are letters.
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]")

# `re` has no classes for case or marks, so these two read a text's shape, not the text.
_WORD = re.compile(r"[Aas0]+(?:-+[Aas0]+)*|C+")
# In order: URLs, the HTTP of HTTPServer, Server or sha256, HTTP, one unspaced character.
_PART = re.compile(r"A{2,}s(?![as])|A+(?=A[as])|A*[as0]+|A+|C")

_STEMMER = (
    TextAnalyzerBuilder(Tokenizer.raw())
    .filter(Filter.ascii_fold())
    .filter(Filter.stemmer("english"))
    .build()
)


class Term(NamedTuple):
    """An index term, made of its word's parts from `first` to `last`."""

    text: str
    first: int
    last: int


class Word(NamedTuple):
    text: str
    parts: list[tuple[int, int]]
    """Where each part starts and ends in `text`."""
    unspaced: bool

    def spelling(self, first: int, last: int) -> str:
        return self.text[self.parts[first][0] : self.parts[last][1]]

    def terms(self) -> Iterator[Term]:
        folded = [_fold(self.text[start:end]) for start, end in self.parts]
        count = len(folded)
        spans = [(at, at) for at in range(count)] + [(at, at + 1) for at in range(count - 1)]
        if count > 2 and not self.unspaced:
            spans.append((0, count - 1))
        for first, last in spans:
            joined = "".join(folded[first : last + 1])
            # Stemmed, `a.py` would be `api`.
            is_short_file_name = self.spelling(first, last)[1:2] == "."
            if joined:
                yield Term(joined if is_short_file_name else _stem(joined), first, last)


def words(text: str) -> Iterator[Word]:
    text = unicodedata.normalize("NFKC", text)
    shape = "".join(map(_shape, text))
    for word in _WORD.finditer(shape):
        parts = [part.span() for part in _PART.finditer(word[0])]
        yield Word(text[word.start() : word.end()], parts, unspaced=word[0][0] == "C")


class Analyzer(dict[str, str]):
    """Turns text into its terms, space-separated.

    Prose repeats itself, so remembering each run of non-spaces is what makes a build quick.
    Use one for a batch of records, then let it go.
    """

    def __call__(self, text: str) -> str:
        return " ".join(map(self.__getitem__, text.split()))

    def __missing__(self, run: str) -> str:
        plain = run.rstrip(".,")
        if plain.isascii() and plain.isalpha() and plain[1:].islower():
            terms = _stem(plain.lower())
        else:
            terms = " ".join([term.text for word in words(run) for term in word.terms()])
        self[run] = terms
        return terms


@lru_cache(maxsize=8192)
def _shape(character: str) -> str:
    """A: capital. a: other letter. s: itself, for plurals. 0: digit. C: unspaced. -: joiner."""
    if character in _JOINERS:
        return "-"
    kind = unicodedata.category(character)
    if kind[0] not in "LMN" or "\ufe00" <= character <= "\ufe0f":  # emoji selectors are marks
        return " "
    if any(low <= ord(character) <= high for low, high in _UNSPACED):
        return "C"
    if kind[0] == "N":
        return "0"
    return "A" if kind == "Lu" else "s" if character == "s" else "a"


def _fold(part: str) -> str:
    if part.isascii():
        return part.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFD", part.casefold()))
    return unicodedata.normalize("NFC", bare)


def _stem(folded: str) -> str:
    return _STEMMER.analyze(folded)[0]
