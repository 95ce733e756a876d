"""Where a record attaches to code: an address, and a baseline once it has been stamped."""

import re
from collections.abc import Iterator
from typing import Annotated, Literal

from msgspec import Meta, Struct

from strauss_kb.core.format.paths import canonical

Text = Annotated[str, Meta(min_length=1)]
Positive = Annotated[int, Meta(ge=1)]
HashKind = Literal["raw", "ast"]
Resolver = Literal["tree-sitter", "regex", "span"]
Side = Literal["old", "new"]


class Span(Struct, frozen=True, forbid_unknown_fields=True, gc=False):
    start: Positive
    end: Positive


class Anchor(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    file: Annotated[Text, Meta(description="Relative to the repository root.")]
    symbol: Text | None = None
    span: Span | None = None
    side: Side | None = None
    repo: Text | None = None
    ref: Text | None = None
    hash: Annotated[str, Meta(pattern=r"^sha256:[0-9a-f]{64}$", max_length=71)] | None = None
    hash_kind: HashKind | None = None
    resolved_at: str | None = None
    lines: Annotated[int, Meta(ge=0)] | None = None
    resolver: Resolver | None = None

    @property
    def path(self) -> str:
        return canonical(self.file)

    @property
    def address(self) -> tuple[object, ...]:
        repo = self.repo and normalise_repo(self.repo)
        return (self.path, self.symbol, self.span, self.side or "new", repo, self.ref)

    @property
    def label(self) -> str:
        if self.span:
            return f"{self.file}:{self.span.start}-{self.span.end}"
        return f"{self.file}#{self.symbol}" if self.symbol else self.file

    def faults(self) -> Iterator[tuple[str, str]]:
        """Each contradiction within the anchor, as a `validate` check and its cause."""
        if self.span and self.symbol:
            yield "anchor_span", "has both a symbol and a span; keep one"
        if self.span and self.span.end < self.span.start:
            yield "anchor_span", "has a span that ends before it starts"
        if self.span and self.hash_kind == "ast":
            yield "anchor_span", "has an ast hash, but a span is always hashed raw"
        if self.side == "old" and not self.ref:
            yield "anchor_side", "is on the old side, which needs a ref"


def normalise_repo(repo: str) -> str:
    """One spelling for the ways a remote can be written."""
    url = repo.strip().removeprefix("git+")
    url = re.sub(r"^[^@/:]+@([^:/]+):/?", r"https://\1/", url)
    url = re.sub(r"^ssh://(?:[^@/]+@)?", "https://", url)
    return url.rstrip("/").removesuffix(".git").rstrip("/").lower()


def is_remote_url(repo: str) -> bool:
    return re.match(r"[a-z][a-z0-9+.-]*://.", normalise_repo(repo)) is not None
