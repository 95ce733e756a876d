"""Getting a sound tree for valid code that a grammar misreads. Every row stays where it is."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from strauss_kb.core.code.forms.canonical import label_of
from strauss_kb.core.code.forms.rules import NOTHING
from strauss_kb.core.code.grammar import ENCODING, encoded, parse
from strauss_kb.core.code.outlines.rules import OutlineRules, rules_for

if TYPE_CHECKING:
    from tree_sitter import Node, Tree

_TAG_END = re.compile("</|/>")


def repaired(language: str, text: str) -> str:
    rules = rules_for(language)
    may_need_tokens = rules.implied or rules.lacks_semicolon
    if may_need_tokens and (root := sound_tree(language, text).root_node).has_error:
        text = _with_what_is_missing(text, root, rules)
        if rules.lacks_semicolon and (ended := re.sub(rules.lacks_semicolon, ";", text)) != text:
            needs_none = not _has_errors(language, text)
            text = text if needs_none or _has_errors(language, ended) else ended
    return _respelled(text, rules)


def sound_tree(language: str, text: str) -> Tree:
    """The grammars of JSX take each `&` for an entity's, so they are shown a `|` in its place.

    Either fits anywhere in code too. A tree's words are never read from the text that was parsed.
    """
    tree, is_prose = parse(language, text), rules_for(language).takes_ampersands
    if not (tree.root_node.has_error and is_prose and "&" in text and _TAG_END.search(text)):
        return tree
    root = parse(language, text.replace("&", "|")).root_node
    pieces, at = [], 0
    for piece in re.split("(&)", text):
        start, at = at, at + len(piece.encode(ENCODING))
        node = root.descendant_for_byte_range(start, at) if piece == "&" else None
        pieces.append("|" if node and is_prose(NOTHING, label_of(node)) else piece)
    return parse(language, "".join(pieces))


def _has_errors(language: str, text: str) -> bool:
    return sound_tree(language, text).root_node.has_error


def _with_what_is_missing(text: str, root: Node, rules: OutlineRules) -> str:
    data = bytearray(encoded(text))
    for node in sorted(_missing(root), key=lambda each: -each.start_byte):
        if node.parent and rules.implied(label_of(node.parent), label_of(node)):
            data[node.start_byte : node.start_byte] = node.type.encode(ENCODING)
    return data.decode(ENCODING)


def _missing(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        node = pending.pop()
        pending += (child for child in node.children if child.has_error)
        if node.is_missing:
            yield node


def _respelled(text: str, rules: OutlineRules) -> str:
    """Outside comments and strings."""

    def spelled(template: str, found: re.Match[str]) -> str:
        return found["prose"] or found.expand(template)

    for pattern, template in rules.respellings.items():
        prose = "|".join((rules.long_strings, rules.lexicon["comment"], rules.lexicon["literal"]))
        text = re.sub(f"{pattern}|(?P<prose>{prose})", partial(spelled, template), text, flags=re.S)
    return text
