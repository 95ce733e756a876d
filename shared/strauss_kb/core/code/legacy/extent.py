"""Which code a `v1` fingerprint covers."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from strauss_kb.core.code.forms.canonical import label_of
from strauss_kb.core.code.forms.pieces import Piece, ancestors, piece_at, pieces_of, siblings
from strauss_kb.core.code.forms.rules import NOTHING, Rules, v1_rules
from strauss_kb.core.code.grammar import ENCODING, encoded, node_text, parse
from strauss_kb.core.code.legacy.definitions import Definition, parts_of

if TYPE_CHECKING:
    from tree_sitter import Node


MAX_MENTIONS = 500


def of_definition(language: str, text: str, defined: Definition) -> list[Piece]:
    rules, data, root = v1_rules(language), encoded(text), parse(language, text).root_node
    node = root.named_descendant_for_byte_range(defined.start_byte, defined.end_byte)
    if node is None:
        return []
    if rules.tagged_for_members(NOTHING, label_of(node)) and _name(node, data) != defined.name:
        node = _outermost(list(_declarations(defined.name, node, data, rules))) or node
    return pieces_of(node, data, rules)


def of_declaration(language: str, text: str, symbol: str, row: int | None) -> list[Piece]:
    """For a name that the tags query does not find.

    With the `row` that the hash is about, only there: a namesake would vouch for the wrong code.
    """
    if not (parts := parts_of(symbol)):
        return []
    rules, data, root = v1_rules(language), encoded(text), parse(language, text).root_node
    scopes = set(parts[:-1] if row is None else ())
    found = _declarations(parts[-1], root, data, rules, row)
    node = _outermost([each for each in found if scopes <= _scope_names(each, data)])
    return pieces_of(node, data, rules) if node else []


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
        piece = piece_at(leaf)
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


def _scope_names(node: Node, data: bytes) -> set[str]:
    return {_name(ancestor, data) for ancestor in ancestors(node)}


def broken_text(lines: list[str], pieces: list[Piece]) -> str | None:
    """The definition's lines, if a syntax error is in them or may have cut them short."""
    code = [piece.node for piece in pieces if not piece.node.is_extra] or [pieces[0].node]
    first, last = code[0].start_point.row, _last_row(code[-1])
    end = _end_of_block(lines, first, last)
    broken = end > last or any(node.has_error for node in code)
    for node in (code[-1], *ancestors(code[-1])):
        broken = broken or node.is_error
        for sibling, _, _ in siblings(node, "next_named_sibling"):
            if sibling.start_point.row > end and not sibling.is_error:
                break
            if sibling.has_error:
                broken = True
                end = _end_of_block(lines, first, max(end, _last_row(sibling)))
    for sibling, _, _ in siblings(code[0], "prev_named_sibling"):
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
