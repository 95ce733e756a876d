"""The `v1` fingerprint. It is judged, and no longer written."""

from __future__ import annotations

import re
from collections.abc import Iterable

from strauss_kb.core.code.digests import digest
from strauss_kb.core.code.forms.canonical import Canonicaliser, label_of, serialise
from strauss_kb.core.code.forms.pieces import Piece
from strauss_kb.core.code.forms.rules import NOTHING, v1_rules, whole_file_language
from strauss_kb.core.code.grammar import encoded, language_of, parse
from strauss_kb.core.code.legacy.extent import broken_text
from strauss_kb.core.format.fingerprints import V1


def of_file(path: str, text: str) -> str | None:
    if not (language := language_of(path) or whole_file_language(path)):
        return None
    root = parse(language, text).root_node
    if root.has_error:
        return _of_broken(text)
    keep_comments = bool(re.search(v1_rules(language).comments_are_code, text))
    return _of_forms(language, text, [Piece(root, label_of(root), NOTHING)], keep_comments)


def of_pieces(language: str, text: str, pieces: list[Piece]) -> str:
    if parse(language, text).root_node.has_error:
        broken = broken_text(text.removesuffix("\n").split("\n"), pieces)
        if broken is not None:
            return _of_broken(broken)
    return _of_forms(language, text, pieces, keep_comments=False)


def _of_broken(text: str) -> str:
    """A tree with errors is a guess, so nothing can be said to be mere layout."""
    return _digest(["#broken ", text])


def _of_forms(language: str, text: str, pieces: list[Piece], keep_comments: bool) -> str:
    canonicaliser = Canonicaliser(v1_rules(language), encoded(text), keep_comments=keep_comments)
    forms = [canonicaliser.form(*piece) for piece in pieces]
    return _digest(serialise([form for form in forms if form]))


def _digest(pieces: Iterable[str]) -> str:
    return V1 + digest(pieces)
