"""Text to index terms. Records and queries are cut by the same rules.

A word is a run of parts: `setStatus`, `set_status` and `set.status` all have the parts `set` and
`status`, and in a script written without spaces every character is a part. A word's terms are its
parts, each adjacent pair, and the whole. So `a.py` is found inside `src/a.py`, and the exact name
outranks its parts scattered through a sentence.
"""

import operator
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct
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
# In order: status, URLs, the HTTP of HTTPServer, Server or SHA256, HTTP, an unspaced character.
_PART = re.compile(r"[as0]+|A{2,}s(?![as])|A+(?=A[as])|A+[as0]+|A+|C")

_STEMMER = (
    TextAnalyzerBuilder(Tokenizer.whitespace())
    .filter(Filter.ascii_fold())
    .filter(Filter.stemmer("english"))
    .build()
)


class Term(NamedTuple):
    """An index term, made of its word's parts from `first` to `last`."""

    text: str
    first: int
    last: int


class Word(Struct, gc=False):
    text: str
    parts: list[tuple[int, int]]
    """Where each part starts and ends in `text`."""
    unspaced: bool

    def spelling(self, first: int, last: int) -> str:
        return self.text[self.parts[first][0] : self.parts[last][1]]

    def forms(self) -> list[str]:
        """The parts, then the pairs, then the whole, each ready to be stemmed."""
        fold = str.lower if self.text.isascii() else _fold
        text = self.text
        parts = [fold(text[start:end]) for start, end in self.parts]
        if len(parts) == 1:
            return parts
        # One letter keeps its dot, or `a.py` would stem to `api` and `a.ts` to `at`.
        firsts = [
            part + "." if len(part) == 1 and text.startswith(".", end) else part
            for part, (_, end) in zip(parts, self.parts, strict=True)
        ]
        whole = ["".join(firsts)] if len(parts) > 2 and not self.unspaced else []
        return [*parts, *map(operator.add, firsts, parts[1:]), *whole]

    def terms(self) -> list[Term]:
        last = len(self.parts) - 1
        spans = [(at, at) for at in range(last + 1)] + [(at, at + 1) for at in range(last)]
        return [
            Term(stem, *span)
            for form, span in zip(self.forms(), [*spans, (0, last)], strict=False)
            for stem in _STEMMER.analyze(form)
        ]


def words(text: str) -> Iterator[Word]:
    text = unicodedata.normalize("NFKC", text)
    for word in _WORD.finditer(text.translate(_SHAPES)):
        shape = word[0]
        parts = list(map(re.Match.span, _PART.finditer(shape)))
        yield Word(text[word.start() : word.end()], parts, unspaced=shape[0] == "C")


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
            forms = plain.lower()
        else:
            forms = " ".join([" ".join(word.forms()) for word in words(run)])
        terms = self[run] = " ".join(_STEMMER.analyze(forms))
        return terms


class _Shapes(dict[int, str]):
    """A table for `str.translate`, filled in as characters are met."""

    def __missing__(self, code: int) -> str:
        shape = self[code] = _shape(chr(code))
        return shape


_SHAPES = _Shapes()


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
    bare = _ACCENTS.sub("", unicodedata.normalize("NFD", part.casefold()))
    return unicodedata.normalize("NFC", bare)
