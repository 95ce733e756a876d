"""What the TypeScript tool takes a file to define, and which of those a symbol names."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from strauss_kb.core.code.grammar import (
    ENCODING,
    TooComplex,
    grammars,
    matches,
    node_text,
    parse,
    tags_query,
)

if TYPE_CHECKING:
    from tree_sitter import Node

MAX_NESTED_DEFINITIONS = 200
_SCOPE_ONLY = "reference.implementation"


class Definition(NamedTuple):
    chain: tuple[str, ...]
    kind: str  # as the tags query has it: function, method, class, ...
    start: int  # whole lines, from 1, with decorators and `export`
    end: int
    start_byte: int  # of the node alone, in the text as it was parsed
    end_byte: int
    has_body: bool

    @property
    def name(self) -> str:
        return self.chain[-1]


class _Tag(NamedTuple):
    name: str
    capture: str
    node: Node


def find_definitions(language: str, text: str) -> list[Definition]:
    """In source order, outermost first."""
    encoded = text.encode(ENCODING)
    found = []
    scopes: list[_Tag] = []
    for tag in _tags(language, text, encoded):
        node = tag.node
        # Tags that share a node are not each other's scope, and the last one names it.
        while scopes and (scopes[-1].node.end_byte <= node.start_byte or scopes[-1].node == node):
            scopes.pop()
        if len(scopes) > MAX_NESTED_DEFINITIONS:
            raise TooComplex(f"definitions nest more than {MAX_NESTED_DEFINITIONS} deep")
        if tag.capture != _SCOPE_ONLY:
            receiver = _receiver(node, encoded) if grammars()[language].receivers else ()
            found.append(
                Definition(
                    (*(scope.name for scope in scopes), *receiver, tag.name),
                    tag.capture.removeprefix("definition."),
                    *_lines(node),
                    node.start_byte,
                    node.end_byte,
                    node.child_by_field_name("body") is not None,
                )
            )
        scopes.append(tag)
    return found


def parts_of(symbol: str) -> tuple[str, ...]:
    return tuple(part for part in symbol.split(".") if part)


def answering_to(parts: tuple[str, ...], definitions: Iterable[Definition]) -> list[Definition]:
    return [each for each in definitions if each.chain[-len(parts) :] == parts]


def choose(rivals: list[Definition]) -> Definition | None:
    """The only one, or the only implementation among signatures."""
    left = rivals if len(rivals) == 1 else [each for each in rivals if each.has_body]
    return left[0] if len(left) == 1 else None


def _tags(language: str, text: str, encoded: bytes) -> list[_Tag]:
    """One for each name node: the widest."""
    by_name: dict[int, _Tag] = {}
    for _, captures in matches(tags_query(language), parse(language, text), encoded):
        capture = next((c for c in captures if c.startswith("definition.") or c == _SCOPE_ONLY), "")
        if capture and "name" in captures:
            name, node = captures["name"][0], captures[capture][0]
            if name.id not in by_name or _width(node) > _width(by_name[name.id].node):
                by_name[name.id] = _Tag(node_text(name, encoded), capture, node)
    return sorted(
        by_name.values(),
        key=lambda tag: (tag.node.start_byte, -tag.node.end_byte, -tag.node.descendant_count),
    )


def _width(node: Node) -> int:
    return node.end_byte - node.start_byte


def _receiver(node: Node, encoded: bytes) -> tuple[str, ...]:
    """Last child first, so `(r Ring[T])` gives `T`, as it does in the TypeScript tool."""
    receiver = node.child_by_field_name("receiver")
    pending = [receiver] if receiver else []
    while pending:
        part = pending.pop()
        if part.type == "type_identifier":
            return (node_text(part, encoded),)
        pending += part.children
    return ()


def _lines(node: Node) -> tuple[int, int]:
    first = last = node
    parent = node.parent
    exported = parent and parent.type == "export_statement"
    if parent and exported and parent.child_by_field_name("declaration") == node:
        first = last = parent
    else:
        while (before := first.prev_sibling) and before.type == "decorator":
            first = before
    start, (end, column) = first.start_point.row, last.end_point
    return start + 1, end if column == 0 and end > start else end + 1
