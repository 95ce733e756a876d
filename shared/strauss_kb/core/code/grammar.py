"""The language table, and parsing. tree-sitter and each grammar load on first use."""

from __future__ import annotations

import hashlib
import os
import re
import time
import warnings
from codecs import utf_16_le_decode
from collections.abc import Callable
from functools import cache, lru_cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

import strauss_kb_grammars

if TYPE_CHECKING:
    from tree_sitter import Language, Node, Query, Tree

# Error recovery differs by encoding, and this is the one the TypeScript tool parses.
ENCODING = "utf-16-le"
# Of processor time. Real code of the largest size read takes about a second.
MAX_PARSE_SECONDS = 5.0
MAX_SCANNER_DEPTH = 240
_CHUNK_BYTES = 4096
_LARGE_TEXT = 64_000


class GrammarUnavailable(Exception):
    """There will be no tree for this text."""


class TooComplex(GrammarUnavailable):
    """The text is beyond a limit that real code stays far below."""


class _NotLoadedError(GrammarUnavailable):
    """It may load next time, as when the process had run out of descriptors."""

    count = 0

    def __init__(self, message: str) -> None:
        super().__init__(message)
        _NotLoadedError.count += 1


def watch_loading() -> Callable[[], bool]:
    """Tells whether every grammar has loaded since this call. If not, keep no answer."""
    before = _NotLoadedError.count
    return lambda: _NotLoadedError.count == before


class QueryFile(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    path: str
    digest: str


class Grammar(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    extensions: tuple[str, ...] = ()
    queries: tuple[QueryFile, ...] = ()
    module: str | None = None
    function: str = "language"
    receivers: bool = True
    indents: bool = False
    nests: tuple[str, str] | None = None
    fatal: str | None = None


_FROM_THE_PACK = Grammar(indents=True)


def data_file(name: str) -> str:
    return (Path(strauss_kb_grammars.__file__).parent / name).read_text("utf-8")


@cache
def grammars() -> dict[str, Grammar]:
    return msgspec.toml.decode(data_file("languages.toml"), type=dict[str, Grammar])


@cache
def _languages_by_extension() -> dict[str, str]:
    return {f".{ending}": name for name, row in grammars().items() for ending in row.extensions}


def language_of(path: str) -> str | None:
    return _languages_by_extension().get(os.path.splitext(path)[1].lower())


@cache
def load(language: str) -> Language:
    """A name outside the table is looked for in tree-sitter-language-pack."""
    row = grammars().get(language, _FROM_THE_PACK)
    try:
        from tree_sitter import Language

        if row.module:
            binding = getattr(import_module(row.module), row.function)()
        else:
            binding = import_module("tree_sitter_language_pack").get_binding(language)
        # Some wheels still hand over their grammar as a number.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            return Language(binding)
    except (ImportError, LookupError, OSError, ValueError) as error:
        raise _NotLoadedError(f"the {language} grammar did not load: {error}") from None


@cache
def tags_query(language: str) -> Query:
    return compiled(language, "\n".join(map(_read_query, grammars()[language].queries)))


def compiled(language: str, text: str) -> Query:
    grammar = load(language)
    from tree_sitter import Query

    # The binding compares UTF-8 with the tree's UTF-16, so the text predicates are renamed to ours.
    return Query(grammar, re.sub(r"\(#((?:not-)?(?:eq|any-of|match)\?)", r"(#text-\1", text))


def _read_query(file: QueryFile) -> str:
    package = import_module(file.path.partition("/")[0].replace("-", "_"))
    try:
        data = (Path(package.__path__[0]).parent / file.path).read_bytes()
    except OSError as error:
        raise _NotLoadedError(f"{file.path} could not be read: {error.strerror}") from None
    if not hashlib.sha256(data).hexdigest().startswith(file.digest):
        raise _NotLoadedError(f"{file.path} is not the pinned version")
    return data.decode()


@lru_cache(maxsize=4)
def encoded(text: str) -> bytes:
    return text.encode(ENCODING)


def node_text(node: Node, encoded: bytes) -> str:
    # Naming the codec to `decode` would look it up each time, and take three times as long.
    return utf_16_le_decode(encoded[node.start_byte : node.end_byte], "replace", True)[0]


def _overdue() -> Callable[..., bool]:
    earliest, deadline = (now() + MAX_PARSE_SECONDS for now in (time.monotonic, time.thread_time))
    # It is asked thousands of times, and only the second clock takes a system call.
    return lambda *_: time.monotonic() > earliest and time.thread_time() > deadline


def _would_crash(row: Grammar, text: str) -> bool:
    """Errs towards yes, without parsing."""
    if row.indents and any(each in text for each in ("\t", "\\\n", " " * MAX_SCANNER_DEPTH)):
        indents = set(re.findall(r"[\n\r\f]((?:[ \t]|\\\n)++)", text))
        if len(indents) > MAX_SCANNER_DEPTH:
            return True
    if row.nests:
        depth = 0
        for mark in re.findall("|".join(map(re.escape, row.nests)), text):
            depth = depth + 1 if mark == row.nests[0] else max(depth - 1, 0)
            if depth > MAX_SCANNER_DEPTH:
                return True
    return bool(row.fatal and re.search(row.fatal, text))


def parse_encoded(language: str, encoded: bytes) -> Tree:
    """Not cached. The text goes in by chunks, as only such a parse can be cut short."""
    grammar = load(language)
    from tree_sitter import Parser

    if _would_crash(grammars().get(language, _FROM_THE_PACK), encoded.decode(ENCODING)):
        raise TooComplex(f"the text nests deeper than the {language} grammar can hold")
    overdue = _overdue()

    def read(start: int, _point: object) -> bytes:
        end = start + _CHUNK_BYTES
        splits_a_pair = end < len(encoded) and 0xD8 <= encoded[end - 1] <= 0xDB
        return encoded[start : end + 2 * splits_a_pair]

    try:
        return Parser(grammar).parse(read, encoding="utf16le", progress_callback=overdue)
    except ValueError:
        raise TooComplex(f"parsing took longer than {MAX_PARSE_SECONDS:g} s") from None


def _parse_text(language: str, text: str) -> Tree:
    return parse_encoded(language, text.encode(ENCODING))


# A tree is dozens of times the size of its text, so few large ones are kept.
_parse_small = lru_cache(maxsize=12)(_parse_text)
_parse_large = lru_cache(maxsize=2)(_parse_text)


def parse(language: str, text: str) -> Tree:
    """Byte offsets in the tree are into `text.encode(ENCODING)`. Recent trees are kept."""
    return (_parse_large if len(text) > _LARGE_TEXT else _parse_small)(language, text)


def forget_trees() -> None:
    _parse_small.cache_clear()
    _parse_large.cache_clear()


def matches(
    query: Query, tree: Tree, encoded: bytes, touching: Node | None = None
) -> list[tuple[int, dict[str, list[Node]]]]:
    """The number of each pattern that matched, with its captures."""
    from tree_sitter import QueryCursor

    def holds(predicate: str, args: Any, pattern_index: int, captures: Any) -> bool:
        if not predicate.startswith("text-"):
            return True
        capture, *values = (value for value, _ in args)
        texts = (node_text(node, encoded) for node in captures.get(capture, ()))
        wanted = "not-" not in predicate
        if predicate.endswith("match?"):
            return all(bool(re.search(values[0], text)) == wanted for text in texts)
        return all((text in values) == wanted for text in texts)

    cursor = QueryCursor(query)
    if touching:
        cursor.set_byte_range(*touching.byte_range)
    overdue = _overdue()
    found = cursor.matches(tree.root_node, predicate=holds, progress_callback=overdue)
    if overdue():
        raise TooComplex(f"finding definitions took longer than {MAX_PARSE_SECONDS:g} s")
    return found
