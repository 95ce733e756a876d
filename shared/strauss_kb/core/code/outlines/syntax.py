"""The outline of a file that has a grammar."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from heapq import merge
from typing import TYPE_CHECKING
from weakref import proxy

from strauss_kb.core.code.digests import digest
from strauss_kb.core.code.forms.canonical import Canonicaliser, Form, label_of, labelled_children
from strauss_kb.core.code.forms.comparing import digests_of
from strauss_kb.core.code.forms.pieces import (
    Piece,
    lines_of,
    members_before,
    piece_at,
    pieces_of,
    without_neighbours,
)
from strauss_kb.core.code.forms.rewrites.general import taken_apart
from strauss_kb.core.code.forms.rules import NOTHING
from strauss_kb.core.code.forms.spill import spilled
from strauss_kb.core.code.grammar import ENCODING, encoded, matches, node_text, parse
from strauss_kb.core.code.outlines.captures import Match, definitions_in
from strauss_kb.core.code.outlines.masking import Mask, masked
from strauss_kb.core.code.outlines.mentions import Mention, meant, mentions_in
from strauss_kb.core.code.outlines.outline import (
    NO_RENAMES,
    Definition,
    Digests,
    Leaf,
    Outline,
    Shape,
)
from strauss_kb.core.code.outlines.repairs import repaired, sound_tree
from strauss_kb.core.code.outlines.rules import query_for, rules_for
from strauss_kb.core.code.outlines.shapes import Shapes
from strauss_kb.core.code.outlines.soundness import misread_bodies, soundly_parsed
from strauss_kb.core.code.outlines.surroundings import Surroundings

if TYPE_CHECKING:
    from tree_sitter import Node, Tree

_BRANCH = re.compile(r"#[ \t]*if\b")
_LABELLED = re.compile(r"^`?(\w+)[^:]*: ?")
_WORD = re.compile(r"[\w$]+")


class SyntaxOutline(Outline):
    is_code = True

    def __init__(self, text: str, language: str) -> None:
        super().__init__(text)
        self.language, self.rules = language, rules_for(language)
        self._known_pieces: dict[Definition, list[Piece]] = {}
        self._last_forms: tuple[Definition | None, list[Form]] = None, []

    @cached_property
    def _mask(self) -> Mask:
        if not self.rules.preprocessed:
            has_branches = self.rules.branches and _BRANCH.search(self.text)
            if not has_branches:
                return Mask(encoded(repaired(self.language, self.text)))
            return masked(self.text, self.rules)
        mask = masked(self.text, self.rules)
        root = parse(self.language, mask.data.decode(ENCODING)).root_node
        return (
            mask.without(misread_bodies(mask.braces, mask.data, root)) if root.has_error else mask
        )

    @cached_property
    def _data(self) -> bytes:
        return self._mask.data

    @cached_property
    def _tree(self) -> Tree:
        return sound_tree(self.language, self._data.decode(ENCODING))

    @cached_property
    def _matches(self) -> list[Match]:
        if not self.rules.queries:
            return []
        query = query_for(self.language)
        found = matches(query, self._tree, self._data)
        settings = {pattern: query.pattern_settings(pattern) for pattern in dict(found)}
        return [Match(pattern, settings[pattern], captures) for pattern, captures in found]

    @cached_property
    def definitions(self) -> Sequence[Definition]:
        found = list(definitions_in(self._matches, self._data, self.rules))
        if self.rules.preprocessed and self._tree.root_node.has_error:
            return soundly_parsed(found, self._mask.braces, self._tree.root_node)
        return found

    def _pieces(self, defined: Definition | None) -> list[Piece]:
        if defined is None:
            return [piece_at(self._tree.root_node)]
        if defined not in self._known_pieces:
            node = defined.content.node
            pieces = pieces_of(node, self._data, self.rules)
            if "counted" in defined.content.match.settings:
                pieces = members_before(node, since="raw_value") + pieces
            if not self.rules.preprocessed:
                pieces += spilled(node, self.rows)
            self._known_pieces[defined] = without_neighbours(pieces, node)
        return self._known_pieces[defined]

    def _reach(self, defined: Definition | None) -> tuple[int, int]:
        """In bytes."""
        if defined is None:
            return 0, len(self._data)
        nodes = [piece.node for piece in self._pieces(defined) if not piece.node.is_extra]
        nodes = nodes or [defined.content.node]
        return min(each.start_byte for each in nodes), max(each.end_byte for each in nodes)

    def _hidden(self, defined: Definition | None) -> list[Leaf]:
        """What the mask took out of it."""
        found = self._mask.within(*self._reach(defined)) if self._mask.hidden else []
        line_at = self._mask.line_at
        return [Leaf(each.text, line_at(each.start), line_at(each.end)) for each in found]

    def _with_hidden(self, defined: Definition | None, digests: tuple[str, str]) -> Digests:
        if not self._mask.hidden:
            return Digests(*digests)
        # Layout can decide whether a body is hidden, and the tokens hold it either way.
        hidden = (self._mask.spelled(*self._reach(defined), bodies=b) for b in (True, False))
        both = zip(digests, hidden, strict=True)
        return Digests(*(digest([own, *more]) if own and more else own for own, more in both))

    def _lines(self, defined: Definition, nodes: list[Node]) -> tuple[int, int]:
        lines = [*lines_of(nodes)]
        if defined.kind != "enumerator":  # whose pieces take in the members before it
            lines += (line for each in self._hidden(defined) for line in (each.start, each.end))
        return min(lines), max(lines)

    def _forms(self, defined: Definition | None) -> list[Form]:
        """Forms are large, and several questions in a row are about one definition."""
        last, forms = self._last_forms
        if defined is not last or not forms:
            keep = not defined and bool(re.search(self.rules.comments_are_code, self.text))
            canonicaliser = Canonicaliser(self.rules, self._data, keep_comments=keep)
            forms = [form for p in self._pieces(defined) if (form := canonicaliser.form(*p))]
            forms = taken_apart(forms, self.rules)
            self._last_forms = defined, forms
        return forms

    def lines(self, defined: Definition) -> tuple[int, int]:
        """Earlier members may count for its value, but they are not its lines."""
        node = defined.content.node
        if "counted" in defined.content.match.settings:
            return self._lines(defined, [node])
        pieces = (piece.node for piece in self._pieces(defined) if not piece.node.is_extra)
        others = (each for each in pieces if each.type != node.type)
        is_listed = self.rules.listed(NOTHING, label_of(node))
        return self._lines(defined, [node] if is_listed else [node, *others])

    def text_of(self, defined: Definition) -> str:
        start, end = lines_of([piece.node for piece in self._pieces(defined)])
        for each in self._hidden(defined):
            start, end = min(start, each.start), max(end, each.end)
        return "\n".join(self.rows[start - 1 : end])

    def parameters(self, defined: Definition) -> tuple[str, ...] | None:
        lists = defined.content.match.nodes("parameters")
        if not lists:
            return None
        label = label_of(lists[0])
        each = (n for n, own in labelled_children(lists[0]) if self.rules.parameter(label, own))
        types = tuple(" ".join("".join(self._type_of(node)).split()) for node in each)
        if self.rules.labels:
            return tuple(_LABELLED.sub(r"\1: ", each) for each in types)
        return () if types == ("void",) else types

    def _type_of(self, parameter: Node) -> Iterator[str]:
        pending, position = [(NOTHING, parameter, label_of(parameter))], parameter.start_byte
        while pending:
            parent, node, label = pending.pop()
            if node.is_extra or self.rules.not_its_type(parent, label):
                yield self._data[position : node.start_byte].decode(ENCODING)
                position = node.end_byte
            else:
                pending += ((label, *child) for child in reversed(labelled_children(node)))
        yield self._data[position : parameter.end_byte].decode(ENCODING)

    def digests(self, defined: Definition, renames: Mapping[str, str] = NO_RENAMES) -> Digests:
        own = defined.content.naming(self.rules)

        def spelled(form: Form) -> str:
            at = form.node.start_byte if form.node and form.text else -1
            if any(at in name for name in own):
                return ""
            return renames.get(form.text, form.text) if form.node else form.text

        pieces, forms = self._pieces(defined), self._forms(defined)
        return self._with_hidden(defined, digests_of(pieces, forms, self.rows, self.rules, spelled))

    def whole(self) -> Digests:
        pieces, forms = self._pieces(None), self._forms(None)
        digests = digests_of(pieces, forms, self.rows, self.rules, lambda form: form.text)
        return Digests(self._with_hidden(None, digests).form, digests[1])

    @cached_property
    def _shapes(self) -> Shapes:
        return Shapes(proxy(self), self.language, self._tree, self._data)  # no cycle holds a tree

    def shape(self, defined: Definition | None, renames: Mapping[str, str] = NO_RENAMES) -> Shape:
        pieces, forms, hidden = self._pieces(defined), self._forms(defined), self._hidden(defined)
        shape = self._shapes.of(defined, pieces, forms, hidden, renames)
        if not shape.digest:
            return shape

        def names() -> frozenset[str]:
            around = self._surroundings.names_in_annotations(defined) if defined else ()
            return shape.names.union(around)

        return Shape(self._with_hidden(defined, (shape.digest, "")).form, names)

    def leaves(self, within: Definition | None) -> list[Leaf]:
        found, joint = [], ""
        pending: list[tuple[Form, Node, int] | None]
        pending = [(form, self._tree.root_node, 0) for form in reversed(self._forms(within))]
        while pending:
            if (item := pending.pop()) is None:
                joint += ")"
                continue
            form, node, depth = item
            node = form.node or node
            if form.parts:
                depth += self.rules.nesting(NOTHING, form.label)
                pending += (None, *((part, node, depth) for part in reversed(form.parts)))
                joint += "("
            else:
                found.append(Leaf(f"{depth} {form.text}", *lines_of([node]), joint))
                joint = ""
        hidden = self._hidden(within)
        return list(merge(found, sorted(hidden, key=_line), key=_line)) if hidden else found

    @cached_property
    def _surroundings(self) -> Surroundings:
        return Surroundings(self._matches, self.text, self._data, self.rules)

    def _mentions(self, defined: Definition) -> list[Mention]:
        return mentions_in(self._forms(defined), self.rules)

    def context(self, defined: Definition, *, roughly: bool = False) -> dict[str, str]:
        if roughly:
            text = self.text_of(defined)  # a `$` may be part of a name, or put one into a string
            names = _WORD.findall(f"{text} {text.replace('$', ' ')}" if "$" in text else text)
        else:
            is_any = self.rules.imports_members
            names = [e.name for e in self._mentions(defined) if is_any or e.receiver is None]
        return self._surroundings.of(defined, names)

    @cached_property
    def _by_name(self) -> dict[str, list[Definition]]:
        index: dict[str, list[Definition]] = {}
        for each in self.definitions:
            if not each.is_assignment:  # its declaration's address covers it
                index.setdefault(each.name, []).append(each)
        return index

    def uses(self, defined: Definition) -> list[Definition]:
        own = defined.content.node
        mentions = mentions_in(self._forms(defined), self.rules, defined.content.names)
        bound = {each.name for each in mentions if each.binds}
        selves = {node_text(node, self._data) for node in defined.content.match.nodes("self")}
        selves.update(self.rules.selves.split())
        found = (
            helper
            for each in mentions
            if each.name in self._by_name and (each.receiver or each.name not in bound)
            for helper in meant(
                each, defined, self._by_name[each.name], selves, self.rules.implicit_self
            )
        )
        return [each for each in dict.fromkeys(found) if not _overlap(own, each.content.node)]


def _line(leaf: Leaf) -> int:
    return leaf.start


def _overlap(one: Node, other: Node) -> bool:
    return one.start_byte < other.end_byte and other.start_byte < one.end_byte


outline = SyntaxOutline
