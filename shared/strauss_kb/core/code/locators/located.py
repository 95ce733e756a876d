"""Where an anchor lands in a file."""

from typing import NamedTuple

from strauss_kb.core.code.source import SourceFile
from strauss_kb.core.code.tokens import hash_text
from strauss_kb.core.format.anchor import HashKind, Resolver


class Hashed(NamedTuple):
    """The lines behind a stored hash, chosen as the TypeScript tool chooses them."""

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


class Located(NamedTuple):
    """`start` and `end` are all that the anchor covers. In C, `hashed` is a declarator alone."""

    start: int
    end: int
    hashed: Hashed

    def overlaps(self, other: "Located") -> bool:
        return self.start <= other.end and other.start <= self.end


def text_of(source: SourceFile, start: int, end: int) -> str:
    return "\n".join(source.lines[start - 1 : end])


def raw_hashed(source: SourceFile, start: int, end: int, resolver: Resolver) -> Hashed:
    digest = hash_text(text_of(source, start, end))
    return Hashed(start, end, resolver, "raw", digest, digest)
