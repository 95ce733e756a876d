"""Outlines of files that are read straight into leaves, with no tree."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from strauss_kb.core.code.digests import digest
from strauss_kb.core.code.outlines.outline import NO_RENAMES, Definition, Digests, Leaf, Outline

_AS_SPACE = str.maketrans("01", " \t")
_SHELL_WORD = re.compile(r"""(?:'[^']*+'|"(?:\\.|[^"\\])*+"|\\.|\S)++""", re.DOTALL)
_VARIABLE = re.compile(r"\$(?:[({]call ([\w-]+)|[({]?(\w+))")


def sealed(text: str, digests: Digests) -> str:
    """For text whose meaning depends on other text. The seal is white space, and adds no words."""
    return text + "\n" + f"{int(digests.form, 16):b}".translate(_AS_SPACE)


def digests_of(leaves: Iterable[Leaf]) -> Digests:
    return Digests(digest(f"{leaf.joint}\0{len(leaf.text)}\0{leaf.text}" for leaf in leaves))


def shell_words(text: str, line: int, joint: str = "\n") -> list[Leaf]:
    """Split at white space outside quotes. The text starts on `line`."""
    words, position = [], 0
    for match in _SHELL_WORD.finditer(text):
        start = line + text.count("\n", position, match.start())
        line, position = start + match[0].count("\n"), match.end()
        quoted = "'" in match[0] or '"' in match[0]
        if word := re.sub(r"^(\\\n)+", "", match[0]) if quoted else match[0].replace("\\\n", ""):
            start += match[0].startswith("\\\n")
            words.append(Leaf(word, start, max(start, line - match[0].endswith("\n")), joint))
            joint = ""
    return words


def exact_lines(rows: Iterable[str], line: int) -> list[Leaf]:
    return [Leaf(row, number, number, "\n") for number, row in enumerate(rows, line)]


class ListedOutline(Outline):
    """A definition's `content` is its leaves, less its name."""

    def read(self) -> tuple[list[Leaf], list[Definition]]:
        raise NotImplementedError

    @cached_property
    def _read(self) -> tuple[list[Leaf], list[Definition]]:
        return self.read()

    @cached_property
    def definitions(self) -> Sequence[Definition]:
        return self._read[1]

    def leaves(self, within: Definition | None) -> list[Leaf]:
        return within.content if within else self._read[0]

    def text_of(self, defined: Definition) -> str:
        return sealed(super().text_of(defined), self.digests(defined))

    def digests(self, defined: Definition, renames: Mapping[str, str] = NO_RENAMES) -> Digests:
        return digests_of(self.leaves(defined))

    def whole(self) -> Digests:
        return digests_of(self.leaves(None))

    def uses(self, defined: Definition) -> list[Definition]:
        written = " ".join(leaf.text for leaf in self.leaves(defined))
        names = {(called or name,) for called, name in _VARIABLE.findall(written)}
        return [d for d in self.definitions if d.kind == "variable" and d.chain in names]
