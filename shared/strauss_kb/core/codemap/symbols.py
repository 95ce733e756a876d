"""Every definition in the repository, parsed on first need, and the ones nearest to a guess."""

import heapq
import re
import threading
import zlib
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher
from pathlib import Path
from posixpath import splitext
from typing import NamedTuple

from msgspec import msgpack

from strauss_kb.core.code.outlines.addresses import split_signature
from strauss_kb.core.code.source import SourceFile
from strauss_kb.core.code.symbols import Symbol, symbols_in
from strauss_kb.core.code.worktree import SourceCache, WorkTree
from strauss_kb.core.codemap.files import Files
from strauss_kb.core.disk.cache import Cache
from strauss_kb.core.disk.workers import WORTH_SPREADING, spread

MIN_LIKENESS = 0.6
_MAX_COMPARED_LENGTH = 100
_SAVE_AFTER_FILES = 500  # so that a first run which is cut short is not lost
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W_A-Z]+")


class Parsed(NamedTuple):
    """Packed, as a large repository's symbols would take hundreds of megabytes as objects."""

    checksum: int
    names: str  # one on each line
    packed: bytes | None  # none without a tree

    @classmethod
    def of(cls, checksum: int, symbols: list[Symbol] | None) -> "Parsed":
        names = "\n".join(dict.fromkeys(each.chain[-1] for each in symbols or ()))
        packed = None if symbols is None else zlib.compress(msgpack.encode(symbols), 1)
        return cls(checksum, names, packed)

    @property
    def symbols(self) -> list[Symbol]:
        if not self.packed:
            return []
        return msgpack.decode(zlib.decompress(self.packed), type=list[Symbol])


def symbols_of(tree: WorkTree, path: str) -> list[Symbol] | None:
    source = tree.source(path)
    return symbols_in(source) if isinstance(source, SourceFile) else None


class SymbolIndex:
    def __init__(self) -> None:
        self._guard = threading.Lock()
        self._parsed: dict[str, Parsed] = {}

    def current(
        self, files: Files, tree: WorkTree, cache: Cache, progress: Callable[[str], None]
    ) -> dict[str, Parsed]:
        with self._guard:
            key = str(tree.root)
            known = self._parsed or cache.load("symbols", key, dict[str, Parsed]) or {}
            sums = {path: f.checksum for path, f in files.items() if f.checksum is not None}
            due = [path for path in sums if path not in known or known[path].checksum != sums[path]]
            fresh: dict[str, Parsed] = {}
            for path, each in _parse_all(tree.root, {path: sums[path] for path in due}, files):
                fresh[path] = each
                progress(f"read {len(fresh)} of {len(due)} files")
                if len(fresh) % _SAVE_AFTER_FILES == 0:
                    cache.save("symbols", key, _lasting(known | fresh))
            parsed = {path: fresh.get(path) or known[path] for path in sums}
            self._parsed = _lasting(parsed) if fresh else parsed
            if not self._parsed.keys().isdisjoint(fresh):
                cache.save("symbols", key, self._parsed)
            return parsed


def _parse_all(root: Path, sums: dict[str, int], files: Files) -> Iterator[tuple[str, Parsed]]:
    left = {path: (root, path, checksum) for path, checksum in sums.items()}
    if sum(files[path].size for path in left) > WORTH_SPREADING:
        for (_, path, _), parsed in spread(_parse, [*left.values()]):
            del left[path]
            yield path, parsed
    yield from ((path, _parse(job)) for path, job in left.items())


def _parse(job: tuple[Path, str, int]) -> Parsed:
    """It reads the file itself, so that nobody holds the text of a whole repository."""
    root, path, checksum = job
    return Parsed.of(checksum, symbols_of(WorkTree(root, SourceCache()), path))


def _lasting(parsed: dict[str, Parsed]) -> dict[str, Parsed]:
    """A file that could not be read or parsed is tried again."""
    return {path: each for path, each in parsed.items() if each.packed}


class _Likeness:
    """From 0 to 1, whatever the case and separators: by letters, or by words in any order."""

    def __init__(self, guess: str) -> None:
        self._guess = guess
        self._words = _words(guess)
        self._letters = SequenceMatcher(b="".join(self._words), autojunk=False)
        self._known: dict[str, float] = {}

    def __call__(self, name: str) -> float:
        if name not in self._known:
            self._known[name] = 1 if name == self._guess else 0.99 * self._compare(_words(name))
        return self._known[name]

    def _compare(self, words: list[str]) -> float:
        ours, theirs = set(self._words), set(words)
        if not (ours and theirs):
            return 0
        shared = len(ours & theirs)
        by_words = 0.6 * shared / len(ours) + 0.35 * shared / len(theirs)
        letters = self._letters
        letters.set_seq1("".join(words))
        hopeless = letters.real_quick_ratio() < MIN_LIKENESS or letters.quick_ratio() < MIN_LIKENESS
        return by_words if hopeless else max(by_words, letters.ratio())


def _words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name[:_MAX_COMPARED_LENGTH])]


def nearest(
    parsed: dict[str, Parsed], guess: str, most: int
) -> tuple[list[tuple[str, Symbol]], int]:
    """The best, and how many were near. In `scope.name`, the scope settles equal names."""
    scope, _, name = re.sub("::|#", ".", split_signature(guess)[0]).rpartition(".")
    if name.isdigit() and scope.replace(".", "").lstrip("v").isdigit():  # a version is one name
        scope, name = "", guess
    of_name, of_scope = _Likeness(name), _Likeness(scope.rpartition(".")[2])
    near = []
    for path, file in parsed.items():
        has_one = any(of_name(each) >= MIN_LIKENESS for each in file.names.split("\n"))
        for symbol in file.symbols if has_one else ():
            if (likeness := of_name(symbol.chain[-1])) >= MIN_LIKENESS:
                if scope:
                    holder = "".join(symbol.chain[-2:-1]) or splitext(path)[0].rpartition("/")[2]
                    likeness += of_scope(holder) / 2
                near.append(
                    (-likeness, (symbol.local, len(symbol.chain)), path, symbol.start, symbol)
                )
    best = heapq.nsmallest(most, near, key=lambda each: each[:4])
    return [(path, symbol) for _, _, path, _, symbol in best], len(near)
