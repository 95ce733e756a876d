"""The outline of a file that holds data: its keys, compared by value."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from strauss_kb.core.code.digests import digest
from strauss_kb.core.code.grammar import TooComplex
from strauss_kb.core.code.outlines.listed import sealed
from strauss_kb.core.code.outlines.outline import (
    NO_RENAMES,
    Chain,
    Definition,
    Digests,
    Leaf,
    Outline,
)

MAX_DEPTH = 100
MAX_ADDRESSED_SCALARS = 1_000  # a longer list is a table of figures, and nobody counts into it
MAX_BORROWED_KEYS = 50_000
MAX_NAMES = 1_500_000  # in all chains together
DOCUMENTS = " of documents"  # the tag of the list that a YAML file is
_ITEM_NAME = re.compile(r"(?!\d+$)\S.{0,99}")


class Value(NamedTuple):
    form: str  # equal for equal values, and short
    type: str
    entries: Sequence["Entry"] = ()
    text: str = ""  # of a scalar

    def at(self, *path: str) -> "Value":
        """An empty value if there is none."""
        for key in path:
            self = next((each.value for each in self.entries if each.key == key), Value("", ""))
        return self


class Entry(NamedTuple):
    key: str
    value: Value
    start: int  # offsets in the text
    end: int
    borrowed: bool = False  # what is inside it is written elsewhere, as with an alias
    key_type: str = ""  # where a key can be something other than a string


class Loan(NamedTuple):
    """An alias, and what it stands for."""

    at: int
    start: int
    end: int


def scalar(type_name: str, text: str) -> Value:
    form = f"{type_name} {len(text)} {text}"
    return Value(form if len(form) < 80 else digest(form, 32), type_name, (), text)


def sequence(entries: Sequence[Entry], tag: str = "") -> Value:
    forms = [each.value.form for each in entries]
    return Value(digest(f"list{tag}\0" + "\0".join(forms), 32), f"list{tag}", entries)


def mapping(entries: Sequence[Entry], tag: str = "", *, ordered: bool = False) -> Value:
    """A key that is given twice counts twice, and in order."""
    listed = entries if ordered else sorted(entries, key=lambda each: each.key)
    forms = [f"{each.key_type} {len(each.key)} {each.key}{each.value.form}" for each in listed]
    return Value(digest(f"map{tag}\0" + "\0".join(forms), 32), f"map{tag}", entries)


def check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise TooComplex(f"the data nests more than {MAX_DEPTH} deep")


class LineNumbers:
    def __init__(self, text: str) -> None:
        self._starts = [0, *(match.end() for match in re.finditer("\n", text))]

    def __call__(self, start: int, end: int) -> tuple[int, int]:
        return bisect_right(self._starts, start), bisect_right(self._starts, max(start, end - 1))


class ValueOutline(Outline):
    """A definition's `content` is its entry."""

    def __init__(self, text: str, root: Value, loans: Sequence[Loan] = ()) -> None:
        super().__init__(text)
        self._root, self._loans = root, loans

    @cached_property
    def _lines(self) -> LineNumbers:
        return LineNumbers(self.text)

    @cached_property
    def definitions(self) -> Sequence[Definition]:
        found: list[Definition] = []
        names = borrowed = 0

        def visit(value: Value, outer: Chain, places: Chain, lender: Entry | None) -> None:
            nonlocal names, borrowed
            check_depth(len(outer))
            is_table = value.type == "list" and len(value.entries) > MAX_ADDRESSED_SCALARS
            is_lone_document = value.type.endswith(DOCUMENTS) and len(value.entries) == 1
            for entry, name in zip(value.entries, _names_in(value), strict=True):
                if lender:
                    if (borrowed := borrowed + 1) > MAX_BORROWED_KEYS:
                        return
                    entry = entry._replace(start=lender.start, end=lender.end)
                if is_table and not entry.value.entries:
                    continue
                chain, place = (*outer, name), () if is_lone_document else (*places, entry.key)
                if (names := names + len(chain)) > MAX_NAMES:
                    raise TooComplex("the data has too many keys")
                key = Definition(chain, "key", *self._lines(entry.start, entry.end), entry)
                key.alias, key.by_place = _quoted(chain), place if place != chain else ()
                found.append(key)
                if entry.value.entries:
                    visit(entry.value, chain, place, entry if lender or entry.borrowed else None)

        visit(self._root, (), (), None)
        return found

    def borrowed_lines(self, defined: Definition) -> list[tuple[int, int]]:
        own = defined.content.start, defined.content.end
        pending, seen = [own], {own}
        while pending:
            first, last = (bisect_left(self._loans, (at,)) for at in pending.pop())
            lent = {(each.start, each.end) for each in self._loans[first:last]} - seen
            pending += lent
            seen |= lent
        return [self._lines(*each) for each in seen if not own[0] <= each[0] < own[1]]

    def text_of(self, defined: Definition) -> str:
        entry = defined.content
        return sealed(self.text[entry.start : entry.end], self.digests(defined))

    def digests(self, defined: Definition, renames: Mapping[str, str] = NO_RENAMES) -> Digests:
        return Digests(digest(defined.content.value.form))

    def whole(self) -> Digests:
        return Digests(digest(self._root.form))

    def leaves(self, within: Definition | None) -> list[Leaf]:
        if not self._root.entries:
            return super().leaves(within)
        placed = (
            self._of_documents()
            if self._root.type.endswith(DOCUMENTS)
            else self._leaves(self._root, "")
        )
        found = [leaf for _, leaf in sorted(placed, key=lambda at: at[0])]
        return [x for x in found if within.start <= x.start <= within.end] if within else found

    def _of_documents(self) -> Iterator[tuple[int, Leaf]]:
        """Each has the leaves that it would have alone."""
        for number, document in enumerate(self._root.entries):
            value = document.value
            if number:
                at = self.text.rfind("\n---", 0, document.start + 3) + 1
                yield at, Leaf(f"--- {value.type}", *self._lines(at, at))
            yield from self._leaves(
                value if value.entries else sequence([document]), resource_name(value)
            )

    def _leaves(self, value: Value, outer: str, depth: int = 0) -> Iterator[tuple[int, Leaf]]:
        """A path has an item's name and not its place, so that a new one changes no other."""
        is_list = value.type.startswith("list")
        for entry in value.entries:
            inner = entry.value
            step = f"-{_item_name(inner)}" if is_list else f"{entry.key_type}.{entry.key}"
            path = digest(f"{outer}{step}")
            if inner.entries and not entry.borrowed:
                # An item begins with its first key, wherever a formatter puts its bracket.
                start = inner.entries[0].start if is_list else entry.start
                yield start, Leaf(f"{path} {inner.type}", *self._lines(start, start), depth=depth)
                yield from self._leaves(inner, path, depth + 1)
            else:
                lines = self._lines(entry.start, entry.end)
                yield entry.start, Leaf(f"{path} {inner.form}", *lines, depth=depth)


def resource_name(document: Value) -> str:
    kind, name = document.at("kind").text, document.at("metadata", "name").text
    return f"{kind}/{name}" if kind and name else ""


def _names_in(value: Value) -> list[str]:
    """An item of a list goes by a name that only it has, as its index may come to mean another."""
    if not value.type.startswith("list"):
        return [each.key for each in value.entries]
    if value.type.endswith(DOCUMENTS):
        return [resource_name(each.value) or each.key for each in value.entries]
    names = [_item_name(each.value) for each in value.entries]
    counts = Counter(names)
    pairs = zip(names, value.entries, strict=True)
    return [name if name and counts[name] == 1 else entry.key for name, entry in pairs]


def _item_name(item: Value) -> str:
    if not item.entries:
        return ""
    names = (item.at(key).text for key in ("name", "id"))
    return next(filter(_ITEM_NAME.fullmatch, names), "")


def _quoted(chain: Chain) -> str:
    """A second address, where a key holds a dot."""
    if "." not in "".join(chain):
        return ""
    return ".".join(f'"{key}"' if "." in key else key for key in chain)
