"""Which nodes make up the whole of a definition."""

from __future__ import annotations

import re
from bisect import bisect
from collections.abc import Iterator
from itertools import takewhile
from typing import TYPE_CHECKING, NamedTuple

from strauss_kb.core.code.forms.canonical import label_of, labelled_children
from strauss_kb.core.code.forms.rules import NOTHING, Label, Rules
from strauss_kb.core.code.grammar import node_text

if TYPE_CHECKING:
    from tree_sitter import Node


class Piece(NamedTuple):
    node: Node
    label: Label
    parent: Label


def ancestors(node: Node) -> Iterator[Node]:
    while node.parent:
        node = node.parent
        yield node


def piece_at(node: Node) -> Piece:
    parent = node.parent
    if not parent:
        return Piece(node, label_of(node), NOTHING)
    present = filter(parent.child_by_field_name, _FIELDS)
    fields = (name for name in present if node in parent.children_by_field_name(name))
    return Piece(node, label_of(node, next(fields, None)), label_of(parent))


# Those that the rules for extents ask about. Listing a large parent's children would be slow.
_FIELDS = (
    *("name", "key", "left", "declarator", "declaration", "definition"),
    *("pattern", "property", "value", "bound_identifier"),
)


def pieces_of(node: Node, data: bytes, rules: Rules) -> list[Piece]:
    """The node, what wraps it and what is attached to it, without the others declared with it."""
    pieces = [outermost := piece_at(node)]
    while True:
        node, label, parent_label = outermost
        parent = node.parent
        if parent and rules.wrappers(parent_label, label):
            family = [Piece(*child, parent_label) for child in labelled_children(parent)]
            index = [piece.node for piece in family].index(node)
            shared = _shared(family[:index], label), _shared(family[index + 1 :], label)
            pieces = [*shared[0], *_counted(node, data, rules), *pieces, *shared[1]]
            outermost = piece_at(parent)
        else:
            before = [*_counted(node, data, rules), *_leading(node, rules)]
            return [*before, *pieces, *_trailing(node, rules)]


def _shared(others: list[Piece], own: Label) -> list[Piece]:
    return [
        piece
        for piece in others
        if piece.label.type != "," and (piece.label.type, piece.label.field) != own[:2]
    ]


def without_neighbours(pieces: list[Piece], node: Node) -> list[Piece]:
    """In `int a = 1, *b;` each name has the type and its own part."""
    parent = node.parent
    declared = parent.children_by_field_name("declarator") if parent else []
    if not parent or len(declared) < 2 or node not in declared:
        return pieces
    commas = [each.start_byte for each in parent.children if each.type == ","]
    own = bisect(commas, node.start_byte)
    return [
        piece
        for piece in pieces
        if not declared[0].start_byte <= piece.node.start_byte < parent.end_byte
        or piece.node.type == ";"
        or bisect(commas, piece.node.start_byte) == own
    ]


def siblings(node: Node, direction: str) -> Iterator[Piece]:
    parent = label_of(node.parent) if node.parent else NOTHING
    while sibling := getattr(node, direction):
        node = sibling
        yield Piece(node, label_of(node), parent)


def _counted(node: Node, data: bytes, rules: Rules) -> list[Piece]:
    """The members before one that takes its value from its place."""
    if not rules.counted(NOTHING, label_of(node)):
        return []
    value = node.child_by_field_name("value")
    if value and not re.search(r"\biota\b", node_text(value, data)):
        return []
    return members_before(node)


def members_before(node: Node, since: str = "") -> list[Piece]:
    """Back to the last one that has a value of its own, in the field `since`."""
    found = []
    for piece in siblings(node, "prev_named_sibling"):
        if piece.label.type == node.type:
            found.append(piece)
            if since and piece.node.child_by_field_name(since):
                break
    return found[::-1]


def _leading(node: Node, rules: Rules) -> list[Piece]:
    """Attributes, and comments, as some of them are directives."""
    row = node.start_point.row
    found = []
    for piece in siblings(node, "prev_sibling"):
        if rules.leading(piece.parent, piece.label):
            row = piece.node.start_point.row
        elif not rules.comments(piece.parent, piece.label):
            break
        elif piece.node.end_point.row < row - 1:
            continue  # a blank line parts it from the definition
        else:
            row = piece.node.start_point.row
        found.append(piece)
    return found[::-1]


def _trailing(node: Node, rules: Rules) -> list[Piece]:
    def belongs(piece: Piece) -> bool:
        return rules.trailing(piece.parent, piece.label) or rules.comments(
            piece.parent, piece.label
        )

    # The grammar may hang it after any ancestor that ends where the node does.
    ends = takewhile(lambda ancestor: ancestor.end_byte == node.end_byte, ancestors(node))
    return [
        piece
        for last in (node, *ends)
        for piece in takewhile(belongs, siblings(last, "next_sibling"))
        if rules.trailing(piece.parent, piece.label)
    ]


def lines_of(nodes: list[Node]) -> tuple[int, int]:
    """The first and the last, from 1."""
    start, end = min(n.start_point for n in nodes), max(n.end_point for n in nodes)
    return start.row + 1, max(end.row + bool(end.column), start.row + 1)
