"""Terraform and other HCL. A block goes by the name that expressions use for it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from strauss_kb.core.code.outlines.outline import Definition
from strauss_kb.core.code.outlines.syntax import SyntaxOutline

_PREFIXES = {"resource": (), "variable": ("var",), "locals": ("local",)}


class HclOutline(SyntaxOutline):
    is_code = False  # a resource under another name is another resource

    @cached_property
    def definitions(self) -> Sequence[Definition]:
        return [_as_referred_to(each) for each in super().definitions]

    def uses(self, defined: Definition) -> list[Definition]:
        named = set(re.findall(r"(?<![\w.])(var|local)\.([\w-]+)", self.text_of(defined)))
        return [each for each in self.definitions if each.chain in named]


def _as_referred_to(defined: Definition) -> Definition:
    first, *rest = defined.chain
    if first not in _PREFIXES or not rest:
        return defined
    return replace(
        defined, chain=(*_PREFIXES[first], *rest), short=(), alias=".".join(defined.chain)
    )


outline = HclOutline
