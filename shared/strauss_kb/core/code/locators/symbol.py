"""An anchor on a definition: found by the grammar, or else by a pattern."""

from __future__ import annotations

from typing import TYPE_CHECKING

from strauss_kb.core.code.definitions import (
    Definition,
    answering_to,
    choose,
    find_definitions,
    parts_of,
)
from strauss_kb.core.code.grammar import GrammarUnavailable
from strauss_kb.core.code.locators import pattern
from strauss_kb.core.code.locators.located import Hashed, Located, raw_hashed, text_of
from strauss_kb.core.code.source import SourceFile, Unresolved
from strauss_kb.core.code.tokens import hash_text, token_stream
from strauss_kb.core.format.anchor import Anchor

if TYPE_CHECKING:
    from strauss_kb.core.code.fingerprint_extent import Piece

MAX_NEAR_NAMES = 3
MAX_RIVALS = 10
_MAX_NAMES_COMPARED = 5_000
_MAX_COMPARED_LENGTH = 100
_MIN_LIKENESS = 0.7


def fits(anchor: Anchor) -> bool:
    return bool(anchor.symbol)


def locate(source: SourceFile, anchor: Anchor) -> Located | Unresolved:
    symbol = anchor.symbol or ""
    hashed = _hashed(source, symbol)
    if isinstance(hashed, Unresolved):
        return hashed
    return Located(*_extent(_pieces(source, symbol), hashed), hashed)


def fingerprint(source: SourceFile, anchor: Anchor) -> str | None:
    from strauss_kb.core.code.fingerprint import of_pieces

    pieces = _pieces(source, anchor.symbol or "")
    return of_pieces(source.language, source.text, pieces) if source.language and pieces else None


def definitions(source: SourceFile) -> list[Definition]:
    """In source order. Empty without a tree."""
    return _parsed(source) or []


def has_tree(source: SourceFile) -> bool:
    return source.language is not None and _parsed(source) is not None


def definition(source: SourceFile, symbol: str) -> Definition | None:
    return choose(_rivals(source, symbol))


def extent_of(source: SourceFile, defined: Definition) -> tuple[int, int]:
    """Also for one that no symbol can name, such as an overload."""
    from strauss_kb.core.code.fingerprint_extent import of_definition

    return _extent(of_definition(source.language or "", source.text, defined), defined)


def symbol_for(source: SourceFile, defined: Definition) -> str | None:
    """The longest symbol that resolves to it."""
    for skipped in range(len(defined.chain)):
        symbol = ".".join(defined.chain[skipped:])
        rivals = _rivals(source, symbol)
        if choose(rivals) == defined:
            return symbol
        if defined in rivals:  # and a shorter one would only have more
            break
    return None


def hash_before_grammar(source: SourceFile, symbol: str) -> str | None:
    found = _by_pattern(source, symbol, pattern.FULL_TIERS)
    return found.hash if found else None


def _hashed(source: SourceFile, symbol: str) -> Hashed | Unresolved:
    def work() -> Hashed | Unresolved:
        if _parsed(source) is None:
            return Unresolved("resolver-unavailable")
        if chosen := choose(rivals := _rivals(source, symbol)):
            return _tokenised(source, chosen)
        if rivals:
            spelled = tuple(_spell(source, each) for each in rivals[:MAX_RIVALS])
            return Unresolved("symbol-ambiguous", spelled)
        found = _by_pattern(source, symbol, _tiers(source))
        return found or Unresolved("symbol-not-found", _near(source, symbol))

    return source.once(("hashed", symbol), work)


def _pieces(source: SourceFile, symbol: str) -> list[Piece]:
    from strauss_kb.core.code.fingerprint_extent import of_declaration, of_definition

    if not (source.language and has_tree(source)):
        return []
    if defined := definition(source, symbol):
        return of_definition(source.language, source.text, defined)
    hashed = _hashed(source, symbol)
    if isinstance(hashed, Hashed):
        return of_declaration(source.language, source.text, symbol, hashed.start - 1)
    missing = hashed.reason == "symbol-not-found"
    return of_declaration(source.language, source.text, symbol, None) if missing else []


def _extent(pieces: list[Piece], otherwise: Hashed | Definition) -> tuple[int, int]:
    nodes = [piece.node for piece in pieces if "comment" not in piece.node.type]
    if not nodes:
        return otherwise.start, otherwise.end
    start, end = min(n.start_point for n in nodes), max(n.end_point for n in nodes)
    return start.row + 1, end.row + bool(end.column)


def _tokenised(source: SourceFile, defined: Definition) -> Hashed | Unresolved:
    raw = raw_hashed(source, defined.start, defined.end, "tree-sitter")
    try:
        stream = token_stream(source.language or "", text_of(source, raw.start, raw.end))
    except GrammarUnavailable:
        return Unresolved("resolver-unavailable")
    return raw._replace(hash_kind="ast", hash=hash_text(stream)) if stream else raw


def _parsed(source: SourceFile) -> list[Definition] | None:
    """None if the file has a language, yet no tree can be had."""

    def work() -> list[Definition] | None:
        try:
            return find_definitions(source.language, source.text) if source.language else []
        except GrammarUnavailable:
            return None

    return source.once("definitions", work)


def _by_name(source: SourceFile) -> dict[str, list[Definition]]:
    def work() -> dict[str, list[Definition]]:
        index: dict[str, list[Definition]] = {}
        for each in definitions(source):
            index.setdefault(each.name, []).append(each)
        return index

    return source.once("names", work)


def _rivals(source: SourceFile, symbol: str) -> list[Definition]:
    parts = parts_of(symbol)
    return answering_to(parts, _by_name(source).get(parts[-1], ())) if parts else []


def _tiers(source: SourceFile) -> tuple[pattern.Tier, ...]:
    return pattern.NARROW_TIERS if source.language else pattern.FULL_TIERS


def _by_pattern(source: SourceFile, symbol: str, tiers: tuple[pattern.Tier, ...]) -> Hashed | None:
    found = pattern.find(source.lines, symbol, tiers)
    return raw_hashed(source, *found, "regex") if found else None


def _spell(source: SourceFile, defined: Definition) -> str:
    """Its symbol, or else its lines, for a span."""
    return symbol_for(source, defined) or _with_lines(defined.symbol, *extent_of(source, defined))


def _near(source: SourceFile, symbol: str) -> tuple[str, ...]:
    """The lines that the pattern saw but could not settle on, or the most alike names."""
    from difflib import get_close_matches

    wanted, by_name = "".join(parts_of(symbol)[-1:]), _by_name(source)
    if wanted not in by_name and (
        rows := pattern.matching_rows(source.lines, symbol, _tiers(source))
    ):
        return tuple(_with_lines(wanted, row + 1, row + 1) for row in rows[:MAX_RIVALS])
    names: dict[str, list[str]] = {}
    for name in dict.fromkeys([*by_name, *pattern.declared_names(source.text)]):
        if len(name) <= _MAX_COMPARED_LENGTH:
            names.setdefault(name.lower(), []).append(name)
    key, compared = wanted.lower()[:_MAX_COMPARED_LENGTH], list(names)[:_MAX_NAMES_COMPARED]
    spelled = []
    for alike in get_close_matches(key, compared, 2 * MAX_NEAR_NAMES, _MIN_LIKENESS):
        for name in names[alike][:MAX_NEAR_NAMES]:
            if name in by_name:
                spelled += [_spell(source, each) for each in by_name[name][:MAX_NEAR_NAMES]]
            elif _by_pattern(source, name, _tiers(source)):
                spelled.append(name)
    return tuple(spelled[:MAX_NEAR_NAMES])


def _with_lines(symbol: str, start: int, end: int) -> str:
    return f"{symbol} (line {start})" if start == end else f"{symbol} (lines {start}-{end})"
