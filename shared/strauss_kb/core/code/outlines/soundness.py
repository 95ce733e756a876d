"""Drops the definitions that error recovery cut short, ran together or put in the wrong scope."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import TYPE_CHECKING

from strauss_kb.core.code.grammar import ENCODING
from strauss_kb.core.code.outlines.outline import Definition

if TYPE_CHECKING:
    from tree_sitter import Node

_HEAD_END = re.compile(r"\)(?:\s|const|noexcept|override|final)*+(?:->[^;{}]*+)?\Z")


def soundly_parsed(
    found: list[Definition], braces: list[tuple[int, int]], root: Node
) -> list[Definition]:
    """`braces` are the pairs that counting gives, in characters. The tree has to agree."""
    pairs = [(2 * start, 2 * end) for start, end in braces]
    return [
        each
        for each, around in zip(found, _innermost(found, pairs), strict=True)
        if each.kind == "macro"
        or (_is_whole(each, pairs) and (not around or _is_in_place(each, around[0], root)))
    ]


def misread_bodies(braces: list[tuple[int, int]], data: bytes, root: Node) -> list[tuple[int, int]]:
    """The outermost braces after a parenthesis that the tree does not pair as counting does."""
    found: list[tuple[int, int]] = []
    reach = 0
    for start, end in braces:
        if start < reach or not _HEAD_END.search(
            data[max(2 * start - 400, 0) : 2 * start].decode(ENCODING, "replace")
        ):
            continue
        reach = end
        brace = root.descendant_for_byte_range(2 * start, 2 * start + 2)
        body = brace.parent if brace else None
        if not body or body.is_error or body.byte_range != (2 * start, 2 * end):
            found.append((start, end))
    return found


def _innermost(
    found: list[Definition], pairs: list[tuple[int, int]]
) -> Iterator[tuple[int, int] | None]:
    """The braces around each."""
    stack, pending = [], pairs[::-1]
    for each in found:
        start = each.content.node.start_byte
        while pending and pending[-1][0] < start:
            stack.append(pending.pop())
        while stack and stack[-1][1] <= start:
            stack.pop()
        yield stack[-1] if stack else None


def _is_in_place(defined: Definition, opener: int, root: Node) -> bool:
    """Whether the tree, too, has it inside that brace. A namespace can be done without."""
    brace = root.descendant_for_byte_range(opener, opener + 2)
    if not (brace and brace.parent):
        return False
    if not brace.parent.is_error and brace.parent.end_byte >= defined.content.node.end_byte:
        return True
    head = brace.parent.parent if not brace.parent.is_error else None
    if head:
        return head.type in ("namespace_definition", "linkage_specification")
    before = brace.prev_sibling
    words = (before, before.prev_sibling) if before else ()
    return any(each and each.type in ("namespace", "extern") for each in words)


def _is_whole(defined: Definition, pairs: list[tuple[int, int]]) -> bool:
    node = defined.content.node
    if body := node.child_by_field_name("body"):
        if body.type == "try_statement":
            return not body.has_error
        at = bisect_left(pairs, (body.start_byte,))
        swallows = bisect_left(pairs, (node.start_byte,)) < at and _has_broken_head(node, body)
        return pairs[at : at + 1] == [(body.start_byte, body.end_byte)] and not swallows
    if node.parent and node in node.parent.children_by_field_name("declarator"):
        return not any(each.is_missing or each.is_error for each in node.parent.children)
    return not any(each.is_missing or each.is_error for each in node.children[-1:])


def _has_broken_head(node: Node, body: Node) -> bool:
    """The grammar misses a type in the default argument `= {}`, which does no harm."""
    pending = [each for each in node.children if each != body]
    while pending:
        each = pending.pop()
        if each.is_error or each.is_missing:
            return True
        if each.has_error and each.type != "compound_literal_expression":
            pending += each.children
    return False
