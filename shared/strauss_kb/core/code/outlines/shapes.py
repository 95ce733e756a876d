"""Code less its type annotations and the names of its local variables.

Annotations are blanked in the text, which is then parsed again. Cutting them from the tree would
not do, as the grammar ranks `as` and `!` otherwise than TypeScript does.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

from strauss_kb.core.code.forms.canonical import Canonicaliser, Form
from strauss_kb.core.code.forms.comparing import digests_of
from strauss_kb.core.code.forms.pieces import Piece, piece_at
from strauss_kb.core.code.grammar import ENCODING, compiled, matches
from strauss_kb.core.code.outlines.light_rules import light_rules
from strauss_kb.core.code.outlines.local_names import WORD, numbered_locals
from strauss_kb.core.code.outlines.mentions import mentions_in
from strauss_kb.core.code.outlines.outline import Definition, Leaf, Outline, Shape
from strauss_kb.core.code.outlines.repairs import sound_tree
from strauss_kb.core.code.outlines.rules import OutlineRules, rules_for

if TYPE_CHECKING:
    from tree_sitter import Node, Query, Tree

_SPACE = " ".encode(ENCODING)
_MAX_PROBES = 16  # each may walk a whole class, so for more, one query of the file is quicker


class _Capture(NamedTuple):
    start: int
    end: int
    role: str


class Shapes:
    """Those of one file."""

    def __init__(self, outline: Outline, language: str, tree: Tree, data: bytes) -> None:
        self._outline, self._language, self._tree, self._data = outline, language, tree, data
        self._rules, self._light = rules_for(language), light_rules(language)
        self._probes_left = _MAX_PROBES

    def of(
        self,
        defined: Definition | None,
        pieces: list[Piece],
        forms: list[Form],
        hidden: list[Leaf],
        renames: Mapping[str, str],
    ) -> Shape:
        if any(piece.node.has_error for piece in pieces):
            return Shape()
        nodes = [piece.node for piece in pieces]
        if any(map(self._may_be_annotated, nodes)) and any(map(self._is_annotated, nodes)):
            pieces = [bare for piece in pieces if (bare := self._without_annotations(piece))]
            if not pieces or any(piece.node.has_error for piece in pieces):
                return Shape()
            keep = not defined and re.search(self._rules.comments_are_code, self._outline.text)
            canonicaliser = Canonicaliser(self._rules, self._blanked, keep_comments=bool(keep))
            forms = [form for piece in pieces if (form := canonicaliser.form(*piece))]

        @cache
        def nearby() -> set[str]:
            """Imported names, and the words that the parser did not see."""
            users = [defined] if defined else [d for d in self._outline.definitions if not d.local]
            imported = {
                name for each in users for name in self._outline.context(each, roughly=True)
            }
            return imported.union(*(WORD.findall(leaf.text) for leaf in hidden))

        numbers = numbered_locals(
            forms, self._rules, self._light, lambda name: name in self._taken or name in nearby()
        )
        own = defined.content.naming(self._rules) if defined else []

        def spelled(form: Form) -> str:
            if form in numbers:
                return f"\0{numbers[form]}"
            if not (form.node and form.text):
                return form.text
            at = form.node.start_byte
            return "" if any(at in name for name in own) else renames.get(form.text, form.text)

        digest, _ = digests_of(pieces, forms, self._outline.rows, self._rules, spelled)
        return Shape(digest, partial(_bare_names, forms, self._rules))

    @cached_property
    def _taken(self) -> set[str]:
        """What a bare name can mean besides a local variable."""
        names = {
            each.name
            for each in self._outline.definitions
            if not each.local
            and (self._rules.implicit_self or len(each.short) == each.namespaces + 1)
        }
        return names.union(*map(WORD.findall, re.findall(self._light.macros, self._outline.text)))

    def _may_be_annotated(self, node: Node) -> bool:
        """Much code has no annotations, and this finds that out without reading the whole file."""
        if not (self._light.annotations and self._probes_left):
            return True
        found = any(each.role in ("erased", "variable") for each in self._captures(node))
        self._probes_left = 0 if found else self._probes_left - 1
        return found

    def _is_annotated(self, node: Node) -> bool:
        reach = slice(node.start_byte, node.end_byte)
        return self._blanked is not self._data and self._blanked[reach] != self._data[reach]

    def _without_annotations(self, piece: Piece) -> Piece | None:
        node, root = piece.node, self._blanked_tree.root_node
        if not node.parent:
            return piece_at(root)
        if not self._is_annotated(node):
            return piece
        text = self._blanked[node.start_byte : node.end_byte].decode(ENCODING)
        if not text.strip():
            return None
        start = node.start_byte + len(_SPACE) * (len(text) - len(text.lstrip()))
        end = node.end_byte - len(_SPACE) * (len(text) - len(text.rstrip()))
        bare = same = root.descendant_for_byte_range(start, end) or root
        while same.type != node.type and same.parent and same.parent.byte_range == bare.byte_range:
            same = same.parent
        return piece_at(same if same.type == node.type else bare)

    @cached_property
    def _blanked_tree(self) -> Tree:
        return sound_tree(self._language, self._blanked.decode(ENCODING))

    @cached_property
    def _blanked(self) -> bytes:
        """All else stays at its offset."""
        if not self._light.annotations:
            return self._data
        data = bytearray(self._data)
        for start, end, _ in self._annotations():
            data[start:end] = _SPACE * ((end - start) // len(_SPACE))
        return bytes(data)

    def _annotations(self) -> Iterator[_Capture]:
        """The outermost of those that do not count."""
        scopes: list[_Capture] = []
        settled_until = 0
        for each in sorted(self._captures(), key=lambda c: (c.start, -c.end, c.role != "kept")):
            while scopes and scopes[-1].end <= each.start:
                scopes.pop()
            if each.start < settled_until:
                continue
            if each.role in ("fields", "function"):
                scopes.append(each)
                continue
            settled_until = each.end
            is_field = each.role == "variable" and scopes and scopes[-1].role == "fields"
            if each.role != "kept" and not is_field:
                text = self._data[each.start : each.end].decode(ENCODING)
                if not re.search(self._light.selecting, text):
                    yield each

    def _captures(self, touching: Node | None = None) -> Iterator[_Capture]:
        for _, nodes in matches(_query(self._language), self._tree, self._data, touching):
            if first := nodes.get("from") or nodes.get("erased"):
                role = "variable" if "variable" in nodes else "erased"
                yield _Capture(first[0].start_byte, nodes.get("to", first)[0].end_byte, role)
            for role in nodes.keys() & {"kept", "fields", "function"}:
                yield from (_Capture(*node.byte_range, role) for node in nodes[role])


def _bare_names(forms: list[Form], rules: OutlineRules) -> frozenset[str]:
    return frozenset(each.name for each in mentions_in(forms, rules) if each.receiver is None)


@cache
def _query(language: str) -> Query:
    return compiled(language, light_rules(language).annotations)
