"""The `v2` digests of a piece of syntax."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from strauss_kb.core.code.digests import digest
from strauss_kb.core.code.forms.form import Form, serialise
from strauss_kb.core.code.forms.pieces import Piece, lines_of
from strauss_kb.core.code.forms.rules import NOTHING, Label, Rules
from strauss_kb.core.code.forms.tokens import lexicon
from strauss_kb.core.code.grammar import ENCODING

if TYPE_CHECKING:
    from tree_sitter import Node

_Point = tuple[int, int]  # a row, and bytes into it
_MASK = "$name$"
_ROW_END = 1 << 31


def digests_of(
    pieces: list[Piece],
    forms: list[Form],
    rows: list[str],
    rules: Rules,
    spelled: Callable[[Form], str],
) -> tuple[str, str]:
    """That of the tree, and that of the tokens if they are proof enough by themselves.

    A tree with errors is a guess, so the tokens stand in for it, or the lines where comments are
    code. Tokens are read from the rows, and so hold whatever the grammar skipped within a piece.
    """
    nodes = [piece.node for piece in pieces]
    is_broken = any(node.has_error for node in nodes)
    lexer = lexicon(*rules.lexicon.items())
    if is_broken:
        start, end = lines_of(nodes)
        lines = "\n".join(rows[start - 1 : end])
        if re.search(rules.comments_are_code, lines):
            return digest(lines), ""
    elif not lexer.proves:
        return digest(serialise(forms, spelled)), ""

    respelled: list[tuple[_Point, str, str]] = []

    def noting(form: Form) -> str:
        text = spelled(form)
        if text != form.text and form.node:
            respelled.append((form.node.start_point, form.text, text or _MASK))
        return text

    tree = "".join(serialise(forms, noting))
    respelled.sort()
    tokens = ["#tokens"]
    for node in nodes:
        text = "".join(_respelled(rows, *_extent(node, len(rows), is_broken), respelled))
        if lexer.reads_indents:
            row = rows[min(node.start_point.row, len(rows) - 1)] if node.parent else ""
            text = f"\n{row.removesuffix(row.lstrip())}{text}"
        is_text = is_broken and rules.verbatim(NOTHING, Label(node.type))  # as a heredoc is
        tokens += [text] if is_text else lexer.tokens(text, rules.directives)
    of_tokens = digest(f"{len(token)} {token}" for token in tokens)
    return of_tokens if is_broken else digest(tree), of_tokens if lexer.proves else ""


def _extent(node: Node, rows: int, is_broken: bool) -> tuple[_Point, _Point]:
    """Beside an error, the grammar may have cut it short."""
    if not node.parent:
        return (0, 0), (rows, 0)
    start: _Point = node.start_point
    end: _Point = node.end_point
    if is_broken:
        before, after = node.prev_sibling, node.next_sibling
        if before and before.is_error and before.start_point.row == start[0]:
            start = before.start_point
        last = node
        while last.child_count:
            last = last.children[-1]
        if end[1] and (last.is_missing or node.is_error or (after and after.is_error)):
            end = end[0], _ROW_END
    return start, end


def _respelled(
    rows: list[str], start: _Point, end: _Point, changes: list[tuple[_Point, str, str]]
) -> Iterator[str]:
    for at, old, new in changes:
        after = at[0], at[1] + len(old.encode(ENCODING, "replace"))
        if start <= at and after <= end and _between(rows, at, after) == old:
            yield _between(rows, start, at) + new
            start = after
    yield _between(rows, start, end)


def _between(rows: list[str], start: _Point, end: _Point) -> str:
    taken = rows[start[0] : end[0] + 1]
    if taken and end[0] < len(rows):
        taken[-1] = _cut(taken[-1], 0, end[1])
    if taken:
        taken[0] = _cut(taken[0], start[1], _ROW_END)
    return "\n".join(taken)


def _cut(row: str, start: int, end: int) -> str:
    if row.isascii():
        return row[start // 2 : end // 2]
    return row.encode(ENCODING)[start:end].decode(ENCODING, "replace")
