"""Bats files: shell scripts in which `@test "a name" {` opens a function."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from strauss_kb.core.code.outlines.outline import Definition
from strauss_kb.core.code.outlines.syntax import SyntaxOutline

_TEST = re.compile(r"""^[ \t]*@test[ \t]+(["'])(.+)\1(?=[ \t]*\{)""", re.MULTILINE)
_FUNCTION = re.compile(r"bats_test_((?:[0-9a-f]{2})+)")


class BatsOutline(SyntaxOutline):
    def __init__(self, text: str, kind: str) -> None:
        super().__init__(_TEST.sub(lambda t: f"bats_test_{t[2].encode().hex()}()", text), "bash")

    @cached_property
    def definitions(self) -> Sequence[Definition]:
        return [
            replace(d, chain=tuple(map(_title, d.chain)), short=()) for d in super().definitions
        ]


def _title(name: str) -> str:
    test = _FUNCTION.fullmatch(name)
    return bytes.fromhex(test[1]).decode(errors="replace") if test else name


outline = BatsOutline
