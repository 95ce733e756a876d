"""A piece of syntax in canonical form."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from strauss_kb.core.code.forms.rules import Label

if TYPE_CHECKING:
    from tree_sitter import Node

TEXT = Label("#text")
STRING = Label("string")
TUPLE = Label("tuple")


@dataclass(slots=True, eq=False)
class Form:
    label: Label
    text: str = ""
    parts: list[Form] = field(default_factory=list)
    node: Node | None = None  # that it was made from
    in_order: list[Form] | None = None  # the parts, where their order in the source is free

    @property
    def token(self) -> str:
        """The punctuation or keyword that this is, if it is one."""
        return self.text if self.text == self.label.type else ""


def serialise(forms: list[Form], spelled: Callable[[Form], str] | None = None) -> Iterator[str]:
    """Pieces of text from which the forms could be rebuilt, so no two forms share them."""
    pending = forms[::-1]
    while pending:
        form = pending.pop()
        text, parts = spelled(form) if spelled else form.text, form.in_order or form.parts
        yield f"{form.label.type} {len(parts)} {len(text)} {text}"
        if parts:
            pending += reversed(parts)


def join_text(parts: list[Form]) -> list[Form]:
    joined: list[Form] = []
    for part in parts:
        if part.label is TEXT and joined and joined[-1].label is TEXT:
            joined[-1].text += part.text
        elif part.label is not TEXT or part.text:
            joined.append(part)
    return joined
