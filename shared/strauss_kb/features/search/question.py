"""What a query's text asks for, and how to say which of it a record has."""

import re
from collections import defaultdict
from collections.abc import Iterable

from strauss_kb.features.search.words import Term, Word, words

# Records keep these, so a query made of nothing else still finds them.
STOP_WORDS = frozenset(
    """
    a about am an and any are as at be been but by can could did do does for from had has have
    how i if in into is it its me my no not of on or our should so such than that the their them
    then there these they this those to was we were what when where which who whom whose why
    will with would you your
    aren couldn d didn doesn don hasn haven isn ll m re s shouldn t ve wasn weren won wouldn
    """.split()  # noqa: SIM905
)

MAX_NAMES = 8
# What prose does not have: snake_case, camelCase, a dot or a slash inside a word, or DEC-0054.
_AS_IN_CODE = re.compile(r"[_:#\\]|[a-z][A-Z]|\w\w[./]|[./]\w\w|-\d")


class Question:
    def __init__(self, text: str) -> None:
        every = {word.text: word for word in words(text)}.values()
        telling = [(word, terms) for word in every if (terms := _telling_terms(word))]
        asked = telling or [(word, word.terms()) for word in every]
        self._words = [word for word, _ in asked]
        self._uses: dict[str, list[tuple[int, Term]]] = defaultdict(list)
        for position, (_, terms) in enumerate(asked):
            for term in terms:
                self._uses[term.text].append((position, term))
        # Sorted, so that word order cannot change a score.
        self.terms = sorted(self._uses)

    @property
    def is_one_word(self) -> bool:
        return len(self._words) == 1

    @property
    def names(self) -> list[Word]:
        """Its identifiers, paths and ids. A word that stands alone is taken for one."""
        if self.is_one_word:
            return self._words
        return [word for word in self._words if _AS_IN_CODE.search(word.text)][:MAX_NAMES]

    @property
    def stems(self) -> set[str]:
        """Its terms, without the pairs and wholes."""
        uses = (term for each in self._uses.values() for _, term in each)
        return {term.text for term in uses if term.first == term.last} or set(self.terms)

    def is_all(self, pieces: list[str]) -> bool:
        """Whether these, as `as_typed` gave them, are the whole of it."""
        return bool(pieces) and {word.text for word in self._words} <= set(pieces)

    def as_typed(self, matched: Iterable[str]) -> list[str]:
        """The pieces of the query that the `matched` index terms stand for, in its order."""
        by_word: dict[int, list[Term]] = defaultdict(list)
        for text in matched:
            for position, term in self._uses[text]:
                by_word[position].append(term)
        pieces = (
            piece for at in sorted(by_word) for piece in _pieces(self._words[at], by_word[at])
        )
        return list(dict.fromkeys(pieces))


def _telling_terms(word: Word) -> list[Term]:
    """A word's terms, without those that would match nearly anything."""
    count = len(word.parts)
    if word.unspaced and count > 1:
        return [term for term in word.terms() if term.first < term.last]
    is_stop = [word.spelling(at, at).lower() in STOP_WORDS for at in range(count)]
    if all(is_stop) and ("'" in word.text or "’" in word.text):
        return []
    return [term for term in word.terms() if term.first < term.last or not is_stop[term.first]]


def _pieces(word: Word, matched: list[Term]) -> list[str]:
    """The whole word if every part matched, else each stretch of it that did."""
    if len(word.parts) == 1:
        return [word.text]
    stretches: list[list[int]] = []
    for first, last in sorted((term.first, term.last) for term in matched):
        if stretches and first <= stretches[-1][1]:
            stretches[-1][1] = max(last, stretches[-1][1])
        else:
            stretches.append([first, last])
    if sum(last - first + 1 for first, last in stretches) == len(word.parts):
        return [word.text]
    return [word.spelling(first, last) for first, last in stretches]
