"""What the TypeScript tool's `hash` and a `v1` fingerprint cover. Every quirk here is stored."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from strauss_kb.core.code.digests import hash_text
from strauss_kb.core.code.grammar import GrammarUnavailable, language_of
from strauss_kb.core.code.legacy import pattern
from strauss_kb.core.code.legacy.definitions import (
    Definition,
    answering_to,
    choose,
    find_definitions,
    parts_of,
)
from strauss_kb.core.code.legacy.tokens import token_stream
from strauss_kb.core.code.source import SourceFile, Unresolved
from strauss_kb.core.format.anchor import Anchor, HashKind, Resolver

if TYPE_CHECKING:
    from strauss_kb.core.code.forms.pieces import Piece


class Hashed(NamedTuple):
    """The lines behind a stored hash. In C they are a function's declarator alone."""

    start: int
    end: int
    resolver: Resolver | None
    hash_kind: HashKind
    hash: str
    raw_hash: str

    @property
    def lines(self) -> int:
        return self.end - self.start + 1

    def hash_in(self, kind: HashKind | None) -> str:
        """What a stored hash of that kind is compared with."""
        return self.hash if kind == "ast" else self.raw_hash


def raw_hashed(source: SourceFile, start: int, end: int, resolver: Resolver) -> Hashed:
    digest = hash_text(source.lossy.text_of(start, end))
    return Hashed(start, end, resolver, "raw", digest, digest)


def hashed(source: SourceFile, anchor: Anchor) -> Hashed | Unresolved:
    source = source.lossy
    if span := anchor.span:
        fits = 1 <= span.start <= span.end <= len(source.lines)
        return raw_hashed(source, span.start, span.end, "span") if fits else _OUT_OF_RANGE
    if symbol := anchor.symbol:
        return source.once(("hashed", symbol), lambda: _hashed(source, symbol))
    digest = hash_text(source.text)
    return Hashed(1, len(source.lines), None, "raw", digest, digest)


_OUT_OF_RANGE = Unresolved("span-out-of-range")


def v1_fingerprint(source: SourceFile, anchor: Anchor) -> str | None:
    from strauss_kb.core.code.legacy.fingerprint import of_file, of_pieces

    source = source.lossy
    with suppress(GrammarUnavailable):
        if not anchor.symbol:
            return None if anchor.span else of_file(source.path, source.text)
        if (language := language_of(source.path)) and (pieces := _pieces(source, anchor.symbol)):
            return of_pieces(language, source.text, pieces)
    return None


def overloads(source: SourceFile, symbol: str) -> Iterator[tuple[Hashed, str]]:
    """The hash and the fingerprint that each definition of the name would have if it were alone."""
    from strauss_kb.core.code.legacy.extent import of_definition
    from strauss_kb.core.code.legacy.fingerprint import of_pieces

    source, language = source.lossy, language_of(source.path) or ""
    for each in _rivals(source, symbol):
        if isinstance(found := _tokenised(source, each), Hashed):
            pieces = of_definition(language, source.text, each)
            yield found, of_pieces(language, source.text, pieces)


def is_defined(source: SourceFile, name: str) -> bool:
    return bool(_rivals(source.lossy, name))


def hash_before_grammar(source: SourceFile, symbol: str) -> str | None:
    found = pattern.find(source.lossy.lines, symbol, pattern.FULL_TIERS)
    return raw_hashed(source, *found, "regex").hash if found else None


def _hashed(source: SourceFile, symbol: str) -> Hashed | Unresolved:
    if _by_name(source) is None:
        return Unresolved("resolver-unavailable")
    if chosen := choose(rivals := _rivals(source, symbol)):
        return _tokenised(source, chosen)
    if rivals:
        return Unresolved("symbol-ambiguous")
    tiers = pattern.NARROW_TIERS if language_of(source.path) else pattern.FULL_TIERS
    found = pattern.find(source.lines, symbol, tiers)
    return raw_hashed(source, *found, "regex") if found else Unresolved("symbol-not-found")


def _pieces(source: SourceFile, symbol: str) -> list[Piece]:
    from strauss_kb.core.code.legacy.extent import of_declaration, of_definition

    language = language_of(source.path) or ""
    if defined := choose(_rivals(source, symbol)):
        return of_definition(language, source.text, defined)
    found = hashed(source, Anchor(source.path, symbol))
    if isinstance(found, Hashed):
        return of_declaration(language, source.text, symbol, found.start - 1)
    missing = found.reason == "symbol-not-found"
    return of_declaration(language, source.text, symbol, None) if missing else []


def _tokenised(source: SourceFile, defined: Definition) -> Hashed | Unresolved:
    raw = raw_hashed(source, defined.start, defined.end, "tree-sitter")
    try:
        stream = token_stream(language_of(source.path) or "", source.text_of(raw.start, raw.end))
    except GrammarUnavailable:
        return Unresolved("resolver-unavailable")
    return raw._replace(hash_kind="ast", hash=hash_text(stream)) if stream else raw


def _by_name(source: SourceFile) -> dict[str, list[Definition]] | None:
    """None if the file has a language, yet no tree can be had."""
    if not (language := language_of(source.path)):
        return {}

    def has_a_tree() -> bool:
        with suppress(GrammarUnavailable):
            _index(language, source.text)
            return True
        return False

    with suppress(GrammarUnavailable):
        # A parse that hits its limit takes seconds, so it is tried once for all the symbols.
        if source.once("has a tree", has_a_tree):
            return _index(language, source.text)
    return None


# It takes more room than the text, and a request may hold thousands of files.
@lru_cache(maxsize=16)
def _index(language: str, text: str) -> dict[str, list[Definition]]:
    index: dict[str, list[Definition]] = {}
    for each in find_definitions(language, text):
        index.setdefault(each.name, []).append(each)
    return index


def _rivals(source: SourceFile, symbol: str) -> list[Definition]:
    parts = parts_of(symbol)
    return answering_to(parts, (_by_name(source) or {}).get(parts[-1], ())) if parts else []
