"""A digest of what code says, which formatters and comment edits leave alone."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from strauss_kb.core.code.fingerprint_extent import Piece, broken_text, find_node, pieces_of
from strauss_kb.core.code.fingerprint_form import Canonicaliser, label_of, serialise
from strauss_kb.core.code.fingerprint_rules import NOTHING, rules_for, whole_file_language
from strauss_kb.core.code.grammar import ENCODING, parse
from strauss_kb.core.format.fingerprints import SCHEME

if TYPE_CHECKING:
    from strauss_kb.core.code.source import SourceFile

_HEX_DIGITS = 16


def fingerprint(source: SourceFile, symbol: str | None) -> str | None:
    """Of the symbol's whole definition, or of the file. None where there is no safe rule."""
    language = source.language or (None if symbol else whole_file_language(source.path))
    if not language:
        return None
    rules = rules_for(language)
    root = parse(language, source.text).root_node
    data = source.text.encode(ENCODING)
    if symbol:
        node = find_node(source, symbol, root, data, rules)
        if not node:
            return None
        pieces = pieces_of(node, data, rules)
        broken = broken_text(source, pieces) if root.has_error else None
    else:
        pieces = [Piece(root, label_of(root), NOTHING)]
        broken = source.text if root.has_error else None
    if broken is not None:
        # A tree with errors is a guess, so nothing can be said to be mere layout.
        return _digest(["#broken ", broken])
    keep_comments = not symbol and bool(re.search(rules.comments_are_code, source.text))
    canonicaliser = Canonicaliser(rules, data, keep_comments=keep_comments)
    forms = [canonicaliser.form(*piece) for piece in pieces]
    return _digest(serialise([form for form in forms if form]))


def _digest(pieces: Iterable[str]) -> str:
    digest = hashlib.sha256("".join(pieces).encode(errors="surrogatepass"))
    return f"{SCHEME}{digest.hexdigest()[:_HEX_DIGITS]}"
