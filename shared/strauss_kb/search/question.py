"""What a query's text asks for, and how to say which of it a record has."""

from collections.abc import Container, Iterator

from strauss_kb.search.words import Term, Word, words

# Records keep these, so a query made of nothing else still finds them.
_STOP_WORDS = frozenset(
    """
    a about am an and any are as at be been but by can could did do does for from had has have
    how i if in into is it its me my no not of on or our should so such than that the their them
    then there these they this those to us was we were what when where which who whom whose why
    will with would you your
    aren couldn d didn doesn don hasn haven isn ll m re s shouldn t ve wasn weren won wouldn
    """.split()  # noqa: SIM905
)


class Question:
    def __init__(self, text: str) -> None:
        every = list(words(text))
        telling = [(word, terms) for word in every if (terms := _telling_terms(word))]
        self._words = telling or [(word, list(word.terms())) for word in every]
        # Sorted, so that word order cannot change a score.
        self.terms = sorted({term.text for _, terms in self._words for term in terms})

    def as_typed(self, matched: Container[str]) -> list[str]:
        """The pieces of the query that the `matched` index terms stand for, in its order."""
        pieces = (
            piece
            for word, terms in self._words
            for piece in _pieces(word, [term for term in terms if term.text in matched])
        )
        return list(dict.fromkeys(pieces))


def _telling_terms(word: Word) -> list[Term]:
    """A word's terms, without those that would match nearly anything."""
    count = len(word.parts)
    if word.unspaced and count > 1:
        return [term for term in word.terms() if term.first < term.last]
    is_stop = [word.spelling(at, at).lower() in _STOP_WORDS for at in range(count)]
    if all(is_stop) and ("'" in word.text or "’" in word.text):
        return []
    return [term for term in word.terms() if term.first < term.last or not is_stop[term.first]]


def _pieces(word: Word, matched: list[Term]) -> Iterator[str]:
    """The whole word if every part matched, else each stretch of it that did."""
    stretches: list[list[int]] = []
    for first, last in sorted((term.first, term.last) for term in matched):
        if stretches and first <= stretches[-1][1]:
            stretches[-1][1] = max(last, stretches[-1][1])
        else:
            stretches.append([first, last])
    if sum(last - first + 1 for first, last in stretches) == len(word.parts):
        yield word.text
    else:
        yield from (word.spelling(first, last) for first, last in stretches)
