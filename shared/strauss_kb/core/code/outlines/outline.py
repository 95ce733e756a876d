"""What a file defines, and what each part of it says. Every kind of file has a subclass."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from strauss_kb.core.code.digests import digest

Chain = tuple[str, ...]

FUNCTIONS = frozenset({"function", "method", "constructor", "prototype"})
VALUES = frozenset({"constant", "variable", "field", "property", "enumerator", "macro"})
NO_RENAMES: Mapping[str, str] = {}
# Keys of a context that are not imported names.
AROUND, WILDCARDS = "(around)", "(wildcards)"


@dataclass(slots=True, eq=False)
class Definition:
    chain: tuple[str, ...]  # its scopes, then its name
    kind: str
    start: int  # whole lines, from 1
    end: int
    content: Any = None  # its outline's own
    short: tuple[str, ...] = ()  # the chain less the scopes that can be left out, such as a trait
    namespaces: int = 0  # how many scopes at the start only group names
    local: bool = False  # inside a function
    weak: bool = False  # it yields to another of the same name, as an extension does to its class
    alias: str = ""  # another whole address, such as `impl Display for Pool`
    is_assignment: bool = False  # it only gives a value to one that is declared elsewhere
    stands_for: str = ""  # a name that its address covers too, as a typedef's does its struct
    taken_from: str = ""  # an object, whose function of the same name its address covers too
    shares: bool = False  # no weak one yields to it, as a key's value must not to the key's type
    # The chain with an index for each named item of a list. A stamp remembers the names instead.
    by_place: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        self.short = self.short or self.chain

    @property
    def name(self) -> str:
        return self.chain[-1]


class Digests(NamedTuple):
    form: str  # the same for all spellings of the same thing
    tokens: str = ""  # given where equal tokens are proof enough, as they are in C


class Shape(NamedTuple):
    """Code less its type annotations and the names of its local variables."""

    digest: str = ""
    find_names: Callable[[], frozenset[str]] = frozenset

    @property
    def names(self) -> frozenset[str]:
        """Those that are left. Most shapes are only compared, so these are found on demand."""
        return self.find_names()


class Leaf(NamedTuple):
    """The smallest thing that a span is made of: a token, a word or a line."""

    text: str
    start: int
    end: int
    joint: str = ""  # how it hangs together with the one before
    depth: int = 0  # in data, how many values are around it


class Outline:
    """By itself, that of a file we know nothing about: no definitions, and every line counts.

    An outline may hold a tree, so few are kept. What is learned from one goes on its `SourceFile`.
    """

    is_code = False  # in code, a definition can be renamed and remain what it was

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def rows(self) -> list[str]:
        return self.text.removesuffix("\n").split("\n")

    @cached_property
    def definitions(self) -> Sequence[Definition]:
        """In source order, outermost first."""
        return ()

    def lines(self, defined: Definition) -> tuple[int, int]:
        """With all that belongs to it, such as decorators."""
        return defined.start, defined.end

    def borrowed_lines(self, defined: Definition) -> list[tuple[int, int]]:
        """Where more of it is written, as the target of a YAML alias is."""
        return []

    def text_of(self, defined: Definition) -> str:
        """As written. While it stays the same, so must `digests`."""
        start, end = self.lines(defined)
        return "\n".join(self.rows[start - 1 : end])

    def parameters(self, defined: Definition) -> tuple[str, ...] | None:
        """Their types as written, where the language tells overloads apart by them."""
        return None

    def digests(self, defined: Definition, renames: Mapping[str, str] = NO_RENAMES) -> Digests:
        """Less its own name. `renames` are applied to the names in it."""
        return Digests(digest(self.text_of(defined)))

    def whole(self) -> Digests:
        return Digests(digest(self.text))

    def shape(self, defined: Definition | None, renames: Mapping[str, str] = NO_RENAMES) -> Shape:
        """Empty where no change is light."""
        return Shape()

    def leaves(self, within: Definition | None) -> list[Leaf]:
        start, end = self.lines(within) if within else (1, len(self.rows))
        numbered = enumerate(self.rows[start - 1 : end], start)
        return [Leaf(row.rstrip(), number, number) for number, row in numbered if row.strip()]

    def context(self, defined: Definition, *, roughly: bool = False) -> dict[str, str]:
        """What stands outside it and bears on it, in words: imports by name, and the rest.

        `roughly` asks for a quick answer, which may hold too much but never too little.
        """
        return {}

    def uses(self, defined: Definition) -> list[Definition]:
        """The functions and constants of this file that it names."""
        return []
