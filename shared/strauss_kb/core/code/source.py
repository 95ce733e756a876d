"""One version of one file, and where an anchor's address lands in it."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any, NamedTuple, Self, TypeVar

from strauss_kb.core.code import regex_resolver
from strauss_kb.core.code.definitions import (
    Definition,
    answering_to,
    choose,
    find_definitions,
    parts_of,
)
from strauss_kb.core.code.grammar import GrammarUnavailable, language_of
from strauss_kb.core.code.tokens import hash_text, token_stream
from strauss_kb.core.format.anchor import HashKind, Resolver, Span

MAX_NEAR_NAMES = 3
MAX_RIVALS = 10
_MAX_NAMES_COMPARED = 5_000
_MAX_COMPARED_LENGTH = 100
_MIN_LIKENESS = 0.7

T = TypeVar("T")


class Unresolved(NamedTuple):
    reason: str
    candidates: tuple[str, ...] = ()


class Located(NamedTuple):
    start: int
    end: int
    resolver: Resolver | None
    hash_kind: HashKind
    hash: str
    raw_hash: str
    text: str

    @property
    def lines(self) -> int:
        return self.end - self.start + 1

    def hash_in(self, kind: HashKind | None) -> str:
        """What a stored hash of that kind is compared with."""
        return self.hash if kind == "ast" else self.raw_hash


class SourceFile:
    """Immutable, so each answer is worked out once, and threads that race work out the same."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text.replace("\r\n", "\n")
        self.language = language_of(path)
        self._answers: dict[Hashable, Any] = {}

    @classmethod
    def of(cls, path: str, data: bytes) -> Self:
        return cls(path, data.decode(errors="replace"))

    @property
    def lines(self) -> list[str]:
        return self._once("lines", lambda: self.text.removesuffix("\n").split("\n"))

    @property
    def text_hash(self) -> str:
        def work() -> str:
            return hash_text(self.text.removeprefix("\ufeff").replace("\r", "\n"))

        return self._once("text_hash", work)

    def locate(self, symbol: str | None, span: Span | None = None) -> Located | Unresolved:
        return self._once(("locate", symbol, span), lambda: self._locate(symbol, span))

    def locate_definition(self, definition: Definition) -> Located | Unresolved:
        """Also for one that no symbol can name, such as an overload."""
        start, end = definition.start, definition.end
        return self._once(("tokens", start, end), lambda: self._tokenised(start, end))

    def full_regex_hash(self, symbol: str) -> str | None:
        """The hash that `symbol` had before this language had a grammar."""
        found = self._by_regex(symbol, regex_resolver.FULL_TIERS)
        return found.hash if found else None

    def definitions(self) -> list[Definition]:
        """In source order. Empty without a tree."""
        return self._parsed() or []

    def definition(self, symbol: str) -> Definition | None:
        return choose(self._rivals(symbol))

    def has_tree(self) -> bool:
        return self.language is not None and self._parsed() is not None

    def symbol_for(self, definition: Definition) -> str | None:
        """The longest symbol that resolves to it."""
        for skipped in range(len(definition.chain)):
            symbol = ".".join(definition.chain[skipped:])
            rivals = self._rivals(symbol)
            if choose(rivals) == definition:
                return symbol
            if definition in rivals:  # and a shorter one would only have more
                break
        return None

    def fingerprint(self, symbol: str | None) -> str | None:
        def work() -> str | None:
            from strauss_kb.core.code.fingerprint import fingerprint

            try:
                return fingerprint(self, symbol)
            except GrammarUnavailable:
                return None

        return self._once(("fingerprint", symbol), work)

    def _once(self, question: Hashable, work: Callable[[], T]) -> T:
        if question not in self._answers:
            self._answers[question] = work()
        answer: T = self._answers[question]
        return answer

    def _locate(self, symbol: str | None, span: Span | None) -> Located | Unresolved:
        if span:
            if not 1 <= span.start <= span.end <= len(self.lines):
                return Unresolved("span-out-of-range")
            return self._raw(span.start, span.end, "span")
        if not symbol:
            digest = hash_text(self.text)
            count = self.text.removesuffix("\n").count("\n") + 1
            return Located(1, count, None, "raw", digest, digest, self.text)
        if self._parsed() is None:
            return Unresolved("resolver-unavailable")
        if rivals := self._rivals(symbol):
            if chosen := choose(rivals):
                return self.locate_definition(chosen)
            return Unresolved("symbol-ambiguous", tuple(map(self._spell, rivals[:MAX_RIVALS])))
        found = self._by_regex(symbol, self._tiers)
        return found or Unresolved("symbol-not-found", self._near(symbol))

    def _raw(self, start: int, end: int, resolver: Resolver) -> Located:
        text = "\n".join(self.lines[start - 1 : end])
        digest = hash_text(text)
        return Located(start, end, resolver, "raw", digest, digest, text)

    def _tokenised(self, start: int, end: int) -> Located | Unresolved:
        assert self.language
        raw = self._raw(start, end, "tree-sitter")
        try:
            stream = token_stream(self.language, raw.text)
        except GrammarUnavailable:
            return Unresolved("resolver-unavailable")
        return raw._replace(hash_kind="ast", hash=hash_text(stream)) if stream else raw

    def _parsed(self) -> list[Definition] | None:
        """None if the file has a language, yet no tree can be had."""

        def work() -> list[Definition] | None:
            try:
                return find_definitions(self.language, self.text) if self.language else []
            except GrammarUnavailable:
                return None

        return self._once("definitions", work)

    def _by_name(self) -> dict[str, list[Definition]]:
        def work() -> dict[str, list[Definition]]:
            index: dict[str, list[Definition]] = {}
            for definition in self.definitions():
                index.setdefault(definition.name, []).append(definition)
            return index

        return self._once("names", work)

    def _rivals(self, symbol: str) -> list[Definition]:
        parts = parts_of(symbol)
        return answering_to(parts, self._by_name().get(parts[-1], ())) if parts else []

    @property
    def _tiers(self) -> tuple[regex_resolver.Tier, ...]:
        return regex_resolver.NARROW_TIERS if self.language else regex_resolver.FULL_TIERS

    def _by_regex(self, symbol: str, tiers: tuple[regex_resolver.Tier, ...]) -> Located | None:
        def work() -> Located | None:
            found = regex_resolver.find(self.lines, symbol, tiers)
            return self._raw(*found, "regex") if found else None

        return self._once(("regex", symbol, tiers), work)

    def _spell(self, definition: Definition) -> str:
        """Its symbol, or else its lines, for a span."""
        symbol = self.symbol_for(definition)
        return symbol or _with_lines(definition.symbol, definition.start, definition.end)

    def _near(self, symbol: str) -> tuple[str, ...]:
        """The lines that the regex saw but could not settle on, or the most alike names."""
        from difflib import get_close_matches

        wanted = "".join(parts_of(symbol)[-1:])
        if wanted not in self._by_name() and (
            rows := regex_resolver.matching_rows(self.lines, symbol, self._tiers)
        ):
            return tuple(_with_lines(wanted, row + 1, row + 1) for row in rows[:MAX_RIVALS])
        names: dict[str, list[str]] = {}
        for name in dict.fromkeys([*self._by_name(), *regex_resolver.declared_names(self.text)]):
            if len(name) <= _MAX_COMPARED_LENGTH:
                names.setdefault(name.lower(), []).append(name)
        key = wanted.lower()[:_MAX_COMPARED_LENGTH]
        compared = list(names)[:_MAX_NAMES_COMPARED]
        alike = get_close_matches(key, compared, 2 * MAX_NEAR_NAMES, _MIN_LIKENESS)
        spelled = [each for key in alike for each in self._spellings(names[key][:MAX_NEAR_NAMES])]
        return tuple(spelled[:MAX_NEAR_NAMES])

    def _spellings(self, names: list[str]) -> Iterable[str]:
        for name in names:
            if name in self._by_name():
                yield from map(self._spell, self._by_name()[name][:MAX_NEAR_NAMES])
            elif self._by_regex(name, self._tiers):
                yield name


def _with_lines(symbol: str, start: int, end: int) -> str:
    return f"{symbol} (line {start})" if start == end else f"{symbol} (lines {start}-{end})"
