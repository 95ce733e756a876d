"""Which nodes make up the whole of a definition."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import TYPE_CHECKING, NamedTuple

from strauss_kb.core.code.definitions import Definition, parts_of
from strauss_kb.core.code.fingerprint_form import label_of, labelled_children
from strauss_kb.core.code.fingerprint_rules import NOTHING, Label, Rules, rules_for
from strauss_kb.core.code.grammar import ENCODING, encoded, node_text, parse

if TYPE_CHECKING:
    from tree_sitter import Node


MAX_MENTIONS = 500


class Piece(NamedTuple):
    node: Node
    label: Label
    parent: Label


def of_definition(language: str, text: str, defined: Definition) -> list[Piece]:
    rules, data, root = rules_for(language), encoded(text), parse(language, text).root_node
    node = root.named_descendant_for_byte_range(defined.start_byte, defined.end_byte)
    if node is None:
        return []
    if rules.tagged_for_members(NOTHING, label_of(node)) and _name(node, data) != defined.name:
        node = _outermost(list(_declarations(defined.name, node, data, rules))) or node
    return _pieces_of(node, data, rules)


def of_declaration(language: str, text: str, symbol: str, row: int | None) -> list[Piece]:
    """For a name that the tags query does not find.

    With the `row` that the hash is about, only there: a namesake would vouch for the wrong code.
    """
    if not (parts := parts_of(symbol)):
        return []
    rules, data, root = rules_for(language), encoded(text), parse(language, text).root_node
    scopes = set(parts[:-1] if row is None else ())
    found = _declarations(parts[-1], root, data, rules, row)
    node = _outermost([each for each in found if scopes <= _scope_names(each, data)])
    return _pieces_of(node, data, rules) if node else []


def _declarations(
    name: str, within: Node, data: bytes, rules: Rules, row: int | None = None
) -> Iterator[Node]:
    text = node_text(within, data)
    mentions = list(re.finditer(rf"(?<!\w){re.escape(name)}(?!\w)", text))
    offset, position = within.start_byte, 0
    for mention in mentions if len(mentions) <= MAX_MENTIONS else []:
        offset += _width(text[position : mention.start()])
        position = mention.start()
        leaf = within.named_descendant_for_byte_range(offset, offset + _width(name))
        if not leaf or node_text(leaf, data) != name or row not in (None, leaf.start_point.row):
            continue
        piece = _piece(leaf)
        if leaf.parent and rules.declares(piece.parent, piece.label):
            yield leaf.parent


def _width(text: str) -> int:
    return len(text.encode(ENCODING))


def _outermost(nodes: list[Node]) -> Node | None:
    """The first, provided that the others are inside it."""
    if nodes and all(node.end_byte <= nodes[0].end_byte for node in nodes):
        return nodes[0]
    return None


def _name(node: Node, data: bytes) -> str:
    name = node.child_by_field_name("name")
    return node_text(name, data) if name else ""


def _ancestors(node: Node) -> Iterator[Node]:
    while node.parent:
        node = node.parent
        yield node


def _scope_names(node: Node, data: bytes) -> set[str]:
    return {_name(ancestor, data) for ancestor in _ancestors(node)}


def _piece(node: Node) -> Piece:
    parent = node.parent
    if not parent:
        return Piece(node, label_of(node), NOTHING)
    fields = (name for name in _FIELDS if node in parent.children_by_field_name(name))
    return Piece(node, label_of(node, next(fields, None)), label_of(parent))


# Those that the rules for extents ask about. Listing a large parent's children would be slow.
_FIELDS = (
    *("name", "key", "left", "declarator", "declaration", "definition"),
    *("pattern", "property", "value", "bound_identifier"),
)


def _pieces_of(node: Node, data: bytes, rules: Rules) -> list[Piece]:
    """The node, what wraps it and what is attached to it, without the others declared with it."""
    pieces = [_piece(node)]
    while True:
        _, label, parent_label = _piece(node)
        parent = node.parent
        if parent and rules.wrappers(parent_label, label):
            family = [Piece(*child, parent_label) for child in labelled_children(parent)]
            index = [piece.node for piece in family].index(node)
            shared = _shared(family[:index], label), _shared(family[index + 1 :], label)
            pieces = [*shared[0], *_counted(node, data, rules), *pieces, *shared[1]]
            node = parent
        else:
            before = [*_counted(node, data, rules), *_leading(node, rules)]
            return [*before, *pieces, *_trailing(node, rules)]


def _shared(siblings: list[Piece], own: Label) -> list[Piece]:
    return [
        piece
        for piece in siblings
        if piece.label.type != "," and (piece.label.type, piece.label.field) != own[:2]
    ]


def _siblings(node: Node, direction: str) -> Iterator[Piece]:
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
    earlier = _siblings(node, "prev_named_sibling")
    return [piece for piece in earlier if piece.label.type == node.type][::-1]


def _leading(node: Node, rules: Rules) -> list[Piece]:
    """Attributes, and comments, as some of them are directives."""
    row = node.start_point.row
    found = []
    for piece in _siblings(node, "prev_sibling"):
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
    ends = takewhile(lambda ancestor: ancestor.end_byte == node.end_byte, _ancestors(node))
    return [
        piece
        for last in (node, *ends)
        for piece in takewhile(belongs, _siblings(last, "next_sibling"))
        if rules.trailing(piece.parent, piece.label)
    ]


def broken_text(lines: list[str], pieces: list[Piece]) -> str | None:
    """The definition's lines, if a syntax error is in them or may have cut them short."""
    code = [piece.node for piece in pieces if not piece.node.is_extra] or [pieces[0].node]
    first, last = code[0].start_point.row, _last_row(code[-1])
    end = _end_of_block(lines, first, last)
    broken = end > last or any(node.has_error for node in code)
    for node in (code[-1], *_ancestors(code[-1])):
        broken = broken or node.is_error
        for sibling, _, _ in _siblings(node, "next_named_sibling"):
            if sibling.start_point.row > end and not sibling.is_error:
                break
            if sibling.has_error:
                broken = True
                end = _end_of_block(lines, first, max(end, _last_row(sibling)))
    for sibling, _, _ in _siblings(code[0], "prev_named_sibling"):
        if not sibling.is_error or _last_row(sibling) < first - 1:
            break
        broken, first = True, sibling.start_point.row
    return (
        "\n".join(lines[min(first, pieces[0].node.start_point.row) : end + 1]) if broken else None
    )


def _last_row(node: Node) -> int:
    row, column = node.end_point
    return row - 1 if column == 0 and row > node.start_point.row else row


def _end_of_block(lines: list[str], first: int, last: int) -> int:
    """The last of the rows after `last` that are indented deeper than row `first`."""

    def indent(line: str) -> int:
        return len(line) - len(line.lstrip())

    for row in range(last + 1, len(lines)):
        if lines[row].strip():
            if indent(lines[row]) <= indent(lines[first]):
                break
            last = row
    return last
