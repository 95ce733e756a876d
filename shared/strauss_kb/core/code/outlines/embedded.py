"""The outline of a program that stands inside a file of another kind."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from strauss_kb.core.code.outlines.outline import (
    NO_RENAMES,
    Definition,
    Digests,
    Leaf,
    Outline,
    Shape,
)


def placed(leaves: list[Leaf], places: Sequence[int]) -> list[Leaf]:
    return [Leaf(x.text, *_placed(x.start, x.end, places), x.joint) for x in leaves]


def _placed(start: int, end: int, places: Sequence[int]) -> tuple[int, int]:
    return places[min(start, len(places)) - 1], places[min(end, len(places)) - 1]


class EmbeddedOutline(Outline):
    """A definition's `content` is the program's own. `places` has the file's line for each row."""

    is_code = True

    def __init__(self, text: str, program: Outline, places: Sequence[int]) -> None:
        super().__init__(text)
        self.program, self._places = program, places

    @cached_property
    def _outer(self) -> dict[Definition, Definition]:
        found = {}
        for each in self.program.definitions:
            start, end = _placed(each.start, each.end, self._places)
            found[each] = replace(each, start=start, end=end, content=each)
        return found

    @cached_property
    def definitions(self) -> Sequence[Definition]:
        return list(self._outer.values())

    def lines(self, defined: Definition) -> tuple[int, int]:
        return _placed(*self.program.lines(defined.content), self._places)

    def text_of(self, defined: Definition) -> str:
        return self.program.text_of(defined.content)

    def parameters(self, defined: Definition) -> tuple[str, ...] | None:
        return self.program.parameters(defined.content)

    def digests(self, defined: Definition, renames: Mapping[str, str] = NO_RENAMES) -> Digests:
        return self.program.digests(defined.content, renames)

    def shape(self, defined: Definition | None, renames: Mapping[str, str] = NO_RENAMES) -> Shape:
        return self.program.shape(defined.content, renames) if defined else Shape()

    def leaves(self, within: Definition | None) -> list[Leaf]:
        return placed(self.program.leaves(within.content if within else None), self._places)

    def context(self, defined: Definition, *, roughly: bool = False) -> dict[str, str]:
        return self.program.context(defined.content, roughly=roughly)

    def uses(self, defined: Definition) -> list[Definition]:
        return [self._outer[each] for each in self.program.uses(defined.content)]
