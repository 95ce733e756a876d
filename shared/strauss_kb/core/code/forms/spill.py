"""The rest of a definition that a syntax error cut short."""

from __future__ import annotations

from itertools import chain
from typing import TYPE_CHECKING

from strauss_kb.core.code.forms.pieces import Piece, ancestors, siblings

if TYPE_CHECKING:
    from tree_sitter import Node


def spilled(node: Node, rows: list[str]) -> list[Piece]:
    """What follows it up to the last line that is indented deeper, if an error is among that."""
    above = list(ancestors(node))
    if not (above and above[-1].has_error):
        return []
    row = rows[node.start_point.row]
    indent, last = len(row) - len(row.lstrip()), node.end_point.row
    found: list[Piece] = []
    errors: list[Piece] = []  # that count only if the definition goes on after them
    for piece in chain.from_iterable(siblings(each, "next_sibling") for each in (node, *above)):
        at = piece.node.start_point.row
        row = rows[min(at, len(rows) - 1)]
        if len(row) - len(row.lstrip()) > indent and at > last:
            found += [*errors, piece]
            errors = []
        elif piece.node.is_error or at == last:
            errors.append(piece)
        else:
            break
        last = piece.node.end_point.row
    return found if node.has_error or any(piece.node.has_error for piece in found) else []
