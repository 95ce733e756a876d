"""The canonical form of a syntax tree: what is left when layout and spelling are taken away."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from strauss_kb.core.code.forms import literals
from strauss_kb.core.code.forms.rules import NOTHING, Label, Rules
from strauss_kb.core.code.grammar import ENCODING

if TYPE_CHECKING:
    from tree_sitter import Node

_OPENERS = frozenset("([{<")
_CLOSERS = frozenset(")]}>|")
_BRACKETS = frozenset("()[]{}")
_MARKUP_TEXT = ("jsx_text", "html_character_reference")
_PLAIN_NUMBER = re.compile(r"(0|[1-9]\d{0,8})(\.\d{1,5})?")
_TEXT = Label("#text")
_KEY = Label("#key")
_STRING = Label("string")
_TUPLE = Label("tuple")


@dataclass(slots=True, eq=False)
class Form:
    label: Label
    text: str = ""
    parts: list[Form] = field(default_factory=list)
    node: Node | None = None  # that it was made from

    @property
    def token(self) -> str:
        """The punctuation or keyword that this is, if it is one."""
        return self.text if self.text == self.label.type else ""


def serialise(forms: list[Form], spelled: Callable[[Form], str] | None = None) -> Iterator[str]:
    """Pieces of text from which the forms could be rebuilt, so no two forms share them."""
    pending = forms[::-1]
    while pending:
        form = pending.pop()
        text = spelled(form) if spelled else form.text
        yield f"{form.label.type} {len(form.parts)} {len(text)} {text}"
        pending += reversed(form.parts)


def label_of(node: Node, field_name: str | None = None) -> Label:
    operator = node.child_by_field_name("operator")
    return Label(node.type, field_name or "", operator.type if operator else "")


def labelled_children(node: Node) -> list[tuple[Node, Label]]:
    children = []
    cursor = node.walk()
    more = cursor.goto_first_child()
    while more and (child := cursor.node):
        children.append((child, label_of(child, cursor.field_name)))
        more = cursor.goto_next_sibling()
    return children


@dataclass(slots=True)
class _Visit:
    """A node on the way down, with the forms of the children that are done."""

    node: Node
    label: Label
    parent: Label
    children: list[tuple[Node, Label]]
    forms: list[Form | None] = field(default_factory=list)


class Canonicaliser:
    def __init__(self, rules: Rules, data: bytes, *, keep_comments: bool = False) -> None:
        self._rules = rules
        self._data = data
        self._keep_comments = keep_comments

    def text(self, node: Node) -> str:
        return self._slice(node.start_byte, node.end_byte)

    def _slice(self, start: int, end: int) -> str:
        return self._data[start:end].decode(ENCODING)

    def form(self, node: Node, label: Label, parent: Label = NOTHING) -> Form | None:
        """None if nothing in the node counts. The stack is our own, as nesting can be deep."""
        stack = [_Visit(node, label, parent, labelled_children(node))]
        while True:
            visit = stack[-1]
            if len(visit.forms) < len(visit.children):
                node, label = visit.children[len(visit.forms)]
                stack.append(_Visit(node, label, visit.label, labelled_children(node)))
                continue
            form = self._leave(stack.pop())
            if form and form.node is None:
                form.node = visit.node
            if not stack:
                return form
            stack[-1].forms.append(form)

    def _leave(self, visit: _Visit) -> Form | None:
        rules, node, label, parent = self._rules, visit.node, visit.label, visit.parent
        if self._ignored(parent, label):
            return None
        if not node.is_named and not visit.children:
            token = "".join(self.text(node).split())
            return Form(label, token) if token else None
        if rules.comments(parent, label):
            text = self.text(node)
            is_code = self._keep_comments or re.match(rules.directives, text)
            return Form(label, " ".join(text.split())) if is_code else None
        opening = rules.documentation.get(label.type)
        if opening and re.match(opening, self.text(node)):
            return None
        form = self._literal(visit) or self._branch(visit)
        return _as_key(form) if form and rules.keys(parent, label) else form

    def _ignored(self, parent: Label, label: Label) -> bool:
        return self._rules.ignore(parent, label) and not self._rules.keep(parent, label)

    def _literal(self, visit: _Visit) -> Form | None:
        """The form of a node that is read as text; None for any other."""
        rules, node, label, parent = self._rules, visit.node, visit.label, visit.parent
        if rules.markup_strings(parent, label):
            return self._string(visit, literals.MARKUP_QUOTING)
        if rules.strings(parent, label) and (
            quoting := literals.QUOTING[rules.quoting](self.text(node))
        ):
            return self._string(visit, quoting)
        if rules.concatenations(parent, label):
            return _concatenation(label, [form for form in visit.forms if form])
        if rules.verbatim(parent, label):
            return Form(label, parts=self._string(visit, literals.Quoting(0, 0, str)).parts)
        if rules.markup(parent, label):
            return self._markup(visit)
        if rules.numbers(parent, label):
            return Form(label, literals.number(self.text(node)))
        if rules.caseless(parent, label):
            return Form(label, self.text(node).lower())
        if rules.unordered(parent, label):
            return Form(label, "".join(sorted(self.text(node))))
        if rules.unparsed(parent, label):
            return Form(label, literals.unparsed(self.text(node)))
        if not visit.children or any(rules.echoes(label, child) for _, child in visit.children):
            return Form(label, self.text(node))
        return None

    def _string(self, visit: _Visit, quoting: literals.Quoting) -> Form:
        parts = []
        position = visit.node.start_byte + 2 * quoting.opener
        for (child, label), form in zip(visit.children, visit.forms, strict=True):
            if form and self._rules.holes(visit.label, label):
                parts += [
                    Form(_TEXT, quoting.decode(self._slice(position, child.start_byte))),
                    form,
                ]
                position = child.end_byte
        rest = self._slice(position, visit.node.end_byte - 2 * quoting.closer)
        return Form(_STRING, quoting.kind, _join_text([*parts, Form(_TEXT, quoting.decode(rest))]))

    def _markup(self, visit: _Visit) -> Form:
        parts = []
        position = visit.node.start_byte
        for (child, label), form in zip(visit.children, visit.forms, strict=True):
            if label.type in _MARKUP_TEXT:
                continue
            parts.append(Form(_TEXT, literals.markup_text(self._slice(position, child.start_byte))))
            position = child.end_byte
            if form:
                parts.append(Form(_TEXT, " ") if _is_markup_space(form) else form)
        parts = _join_text(parts)
        for part in parts:
            if part.label is _TEXT:
                part.text = re.sub(" +", " ", part.text)
        return Form(visit.label, parts=parts)

    def _parts(self, visit: _Visit) -> list[Form]:
        """The children's forms, and any text that the grammar left between them."""
        spaced = self._rules.spaced(visit.parent, visit.label)
        line_bound = self._rules.line_bound(visit.parent, visit.label)
        parts: list[Form] = []
        position = visit.node.start_byte

        def take_gap(end: int) -> None:
            gap = self._slice(position, end) if position < end else ""
            token = gap.replace("\\\n", "").strip()
            if token and not self._ignored(visit.label, Label(token)):
                parts.append(Form(_TEXT, gap))
            elif spaced and gap:
                parts.append(Form(_TEXT, " "))

        for (child, _), form in zip(visit.children, visit.forms, strict=True):
            take_gap(child.start_byte)
            position = child.end_byte
            if not form:
                continue
            if (
                line_bound
                and len(parts) == 1
                and child.start_point.row > visit.node.start_point.row
            ):
                parts.append(Form(_TEXT, "\n"))
            parts.append(form)
        take_gap(visit.node.end_byte)
        return parts

    def _branch(self, visit: _Visit) -> Form | None:
        rules, label, parent = self._rules, visit.label, visit.parent
        parts = self._parts(visit)
        if rules.trailing_commas and not rules.keep(label, Label(",")):
            _drop_trailing_comma(parts, keep_lone=rules.lone_comma(parent, label))
        inside = [part for part in parts if part.token not in _BRACKETS]
        if not inside and rules.ignore_empty(parent, label):
            return None
        if len(inside) == 1:
            only = inside[0]
            is_constant = all(part.label is _TEXT for part in only.parts)
            if is_constant and rules.docstrings(parent, label, only.label):
                return None
            if rules.unwrap(parent, label, only.label) and not rules.keep(
                parent, label, only.label
            ):
                return only
        if rules.tuples(parent, label):
            return Form(_TUPLE, parts=inside)
        if rules.associative(parent, label):
            return _flatten(label, parts)
        if rules.chains(parent, label) and _is_optional_chain(parts):
            label = label._replace(operator="?.")
        return Form(label, parts=parts)


def _drop_trailing_comma(parts: list[Form], *, keep_lone: bool) -> None:
    commas = [index for index, part in enumerate(parts) if part.token == ","]
    if not commas or commas[-1] == 0 or (keep_lone and len(commas) == 1):
        return
    last = commas[-1]
    leaves_hole = parts[last - 1].token == "," or parts[last - 1].token in _OPENERS  # [a,,]
    is_trailing = last + 1 == len(parts) or parts[last + 1].token in _CLOSERS
    if is_trailing and not leaves_hole:
        del parts[last]


def _flatten(label: Label, parts: list[Form]) -> Form:
    """One list of operands for a run of the same operator, which may also lead the run."""
    operands: list[Form] = []
    for part in parts:
        if (part.label.type, part.label.operator) != (label.type, label.operator):
            if part.token not in (label.operator or ",", "|", "&"):
                operands.append(part)
        elif operands:
            operands += part.parts
        else:
            operands = part.parts  # no copy, so a long run takes linear time
    return operands[0] if len(operands) == 1 else Form(label, label.operator, operands)


def _is_optional_chain(parts: list[Form]) -> bool:
    marked = any(part.label.type in ("optional_chain", "?.") for part in parts)
    return marked or parts[0].label.operator == "?."


def _join_text(parts: list[Form]) -> list[Form]:
    joined: list[Form] = []
    for part in parts:
        if part.label is _TEXT and joined and joined[-1].label is _TEXT:
            joined[-1].text += part.text
        elif part.label is not _TEXT or part.text:
            joined.append(part)
    return joined


def _concatenation(label: Label, strings: list[Form]) -> Form:
    if any(string.label is not _STRING or string.text != strings[0].text for string in strings):
        return Form(label, parts=strings)
    pieces = [part for string in strings for part in string.parts]
    return Form(_STRING, strings[0].text, _join_text(pieces))


def _is_markup_space(form: Form) -> bool:
    """Whether this is `{" "}`."""
    inner = form.parts[1] if form.label.type == "jsx_expression" else form
    return inner.label is _STRING and [part.text for part in inner.parts] == [" "]


def _as_key(form: Form) -> Form:
    if form.label is _STRING:
        return Form(_KEY, "".join(part.text for part in form.parts))
    if form.label.type == "property_identifier" or _PLAIN_NUMBER.fullmatch(form.text):
        return Form(_KEY, form.text)
    return form
