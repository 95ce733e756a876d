"""The canonical form of a syntax tree: what is left when layout and spelling are taken away."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from strauss_kb.core.code.forms import literals
from strauss_kb.core.code.forms.form import STRING, TEXT, TUPLE, Form, join_text, serialise
from strauss_kb.core.code.forms.rewrites.table import REWRITES
from strauss_kb.core.code.forms.rules import NOTHING, Label, Rules
from strauss_kb.core.code.grammar import ENCODING, node_text

if TYPE_CHECKING:
    from tree_sitter import Node

__all__ = ["Canonicaliser", "Form", "label_of", "labelled_children", "serialise"]

_READ_AS_TEXT = (
    *("markup_strings", "strings", "concatenations", "verbatim", "markup"),
    *("numbers", "caseless", "unordered", "unparsed"),
)
_OPENERS = frozenset("([{<")
_CLOSERS = frozenset(")]}>|")
_BRACKETS = frozenset("()[]{}")
_MARKUP_TEXT = ("jsx_text", "html_character_reference")
_PLAIN_NUMBER = re.compile(r"(0|[1-9]\d{0,8})(\.\d{1,5})?")
_SPACE = " ".encode(ENCODING)
_KEY = Label("#key")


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


class _Plan:
    """Which rules apply to a label under a parent. Asking at each node would take far longer."""

    def __init__(self, rules: Rules, parent: Label, label: Label) -> None:
        self.parent, self.label = parent, label
        # Those of its children, by type, field and operator.
        self.below: dict[tuple[str, str | None, str], _Plan] = rules.plans.setdefault(label, {})
        self.ignored = rules.ignore(parent, label) and not rules.keep(parent, label)
        self.comment = rules.comments(parent, label)
        self.documentation = rules.documentation.get(label.type)
        self.literal = any(getattr(rules, name)(parent, label) for name in _READ_AS_TEXT)
        self.echoes = rules.echoes(parent, label)
        self.key = rules.keys(parent, label)
        self.spaced = rules.spaced(parent, label)
        self.line_bound = rules.line_bound(parent, label)
        self.trailing_comma = rules.trailing_commas and not rules.keep(label, Label(","))
        self.lone_comma = rules.lone_comma(parent, label)
        self.ignore_empty = rules.ignore_empty(parent, label)
        self.may_vanish = rules.docstrings.may_hold(parent, label)
        self.may_unwrap = rules.unwrap.may_hold(parent, label)
        self.tuple = rules.tuples(parent, label)
        self.associative = rules.associative(parent, label)
        self.chain = rules.chains(parent, label)
        self.rewrites = [REWRITES[name] for name, at in rules.rewrites.items() if at(parent, label)]
        self.type = rules.same_as.get(label.type)
        self.token = "".join(label.type.split()) or None
        self.is_plain = not (self.ignored or self.comment or self.documentation or self.literal)
        self.is_plain &= not (self.key or self.rewrites or self.type)


@dataclass(slots=True)
class _Visit:
    """A node on the way down, with the children that are done and their forms."""

    node: Node
    plan: _Plan
    children: list[tuple[Node, _Plan, Form | None]]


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
        cursor, data = node.walk(), self._data
        visit, stack = _Visit(node, self._plan(parent, label), []), []
        more = cursor.goto_first_child()
        while True:
            while more and (child := cursor.node):
                is_branch = child.child_count
                operator = child.child_by_field_name("operator") if is_branch else None
                key = child.type, cursor.field_name, operator.type if operator else ""
                if not (plan := visit.plan.below.get(key)):
                    plan = self._plan(visit.plan.label, Label(key[0], key[1] or "", key[2]))
                if is_branch:
                    stack.append(visit)
                    visit, more = _Visit(child, plan, []), cursor.goto_first_child()
                    continue
                text = node_text(child, data)
                if plan.is_plain and (text == plan.token or child.is_named):
                    visit.children.append((child, plan, Form(plan.label, text, [], child)))
                else:
                    visit.children.append((child, plan, self._leave(_Visit(child, plan, []))))
                more = cursor.goto_next_sibling()
            form = self._leave(visit)
            if not stack:
                return form
            stack[-1].children.append((visit.node, visit.plan, form))
            visit = stack.pop()
            cursor.goto_parent()
            more = cursor.goto_next_sibling()

    def _plan(self, parent: Label, label: Label) -> _Plan:
        plans: dict[object, _Plan] = self._rules.plans.setdefault(parent, {})
        key = label.type, label.field or None, label.operator
        if key not in plans:
            plans[key] = _Plan(self._rules, parent, label)
        return plans[key]

    def _leave(self, visit: _Visit) -> Form | None:
        form, plan = self._read(visit), visit.plan
        if form and form.node is None:
            form.node = visit.node
        for rewrite in plan.rewrites:
            if form and form.label.type == plan.label.type:  # and not a child that stands for it
                form = rewrite(form, self._rules, self._data)
        if form and plan.type and form.label.type == plan.label.type:
            form.text = plan.type if form.token else form.text
            form.label = form.label._replace(type=plan.type)
        return form

    def _read(self, visit: _Visit) -> Form | None:
        rules, node, plan = self._rules, visit.node, visit.plan
        if plan.ignored:
            return None
        if not visit.children and not node.is_named:
            token = "".join(self.text(node).split())
            if rules.caseless_keywords and token.lower() == plan.label.type:
                token = plan.label.type
            return Form(plan.label, token) if token else None
        if plan.comment:
            text = self.text(node)
            is_code = self._keep_comments or re.match(rules.directives, text)
            return Form(plan.label, " ".join(text.split())) if is_code else None
        if plan.documentation and re.match(plan.documentation, self.text(node)):
            return None
        form = (self._literal(visit) if plan.literal else None) or self._branch(visit)
        return _as_key(form) if form and plan.key else form

    def _literal(self, visit: _Visit) -> Form | None:
        """The form of a node that is read as text; None for any other."""
        rules, node, label, parent = self._rules, visit.node, visit.plan.label, visit.plan.parent
        if rules.markup_strings(parent, label):
            return self._string(visit, literals.MARKUP_QUOTING)
        if rules.strings(parent, label) and (
            quoting := literals.QUOTING[rules.quoting](self.text(node))
        ):
            return self._string(visit, quoting)
        if rules.concatenations(parent, label):
            return _concatenation(label, [form for _, _, form in visit.children if form])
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
        return None

    def _string(self, visit: _Visit, quoting: literals.Quoting) -> Form:
        parts = []
        position = visit.node.start_byte + 2 * quoting.opener
        for child, plan, form in visit.children:
            if form and self._rules.holes(plan.parent, plan.label):
                parts += [
                    Form(TEXT, quoting.decode(self._slice(position, child.start_byte))),
                    form,
                ]
                position = child.end_byte
        rest = self._slice(position, visit.node.end_byte - 2 * quoting.closer)
        return Form(STRING, quoting.kind, join_text([*parts, Form(TEXT, quoting.decode(rest))]))

    def _markup(self, visit: _Visit) -> Form:
        parts = []
        position = visit.node.start_byte
        for child, plan, form in visit.children:
            if plan.label.type in _MARKUP_TEXT:
                continue
            parts.append(Form(TEXT, literals.markup_text(self._slice(position, child.start_byte))))
            position = child.end_byte
            if form:
                parts.append(Form(TEXT, " ") if _is_markup_space(form) else form)
        parts = join_text(parts)
        for part in parts:
            if part.label is TEXT:
                part.text = re.sub(" +", " ", part.text)
        return Form(visit.plan.label, parts=parts)

    def _gap(self, start: int, end: int, plan: _Plan) -> list[Form]:
        """Any text that the grammar left between two children."""
        gap = self._slice(start, end)
        token = gap.replace("\\\n", "").strip()
        if token and not self._is_ignored(plan.label, Label(token)):
            return [Form(TEXT, gap)]
        return [Form(TEXT, " ")] if plan.spaced and gap else []

    def _is_ignored(self, parent: Label, label: Label) -> bool:
        return self._rules.ignore(parent, label) and not self._rules.keep(parent, label)

    def _branch(self, visit: _Visit) -> Form | None:
        node, plan, data = visit.node, visit.plan, self._data
        if not visit.children:
            return Form(plan.label, self.text(node))
        parts: list[Form] = []
        position, has_comma = node.start_byte, False
        for child, own, form in visit.children:
            if own.echoes:
                return Form(plan.label, self.text(node))
            start = child.start_byte
            if position < start and (plan.spaced or data[position:start] != _SPACE):
                parts += self._gap(position, start, plan)
            position = child.end_byte
            if not form:
                continue
            if plan.line_bound and len(parts) == 1 and child.start_point.row > node.start_point.row:
                parts.append(Form(TEXT, "\n"))
            parts.append(form)
            if form.text == ",":
                has_comma = True
        if position < node.end_byte:
            parts += self._gap(position, node.end_byte, plan)
        if has_comma and plan.trailing_comma:
            _drop_trailing_comma(parts, keep_lone=plan.lone_comma)
        return self._shaped(plan, parts)

    def _shaped(self, plan: _Plan, parts: list[Form]) -> Form | None:
        rules, label, parent = self._rules, plan.label, plan.parent
        if plan.ignore_empty or plan.may_vanish or plan.may_unwrap or plan.tuple:
            inside = [part for part in parts if part.token not in _BRACKETS]
            if not inside and plan.ignore_empty:
                return None
            if len(inside) == 1:
                only = inside[0]
                path = parent, label, only.label
                if rules.docstrings(*path) and all(part.label is TEXT for part in only.parts):
                    return None
                if rules.unwrap(*path) and not rules.keep(*path):
                    return only
            if plan.tuple:
                return Form(TUPLE, parts=inside)
        if plan.associative:
            return _flatten(label, parts)
        if plan.chain and _is_optional_chain(parts):
            label = label._replace(operator="?.")
        return Form(label, "", parts)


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


def _concatenation(label: Label, strings: list[Form]) -> Form:
    if any(string.label is not STRING or string.text != strings[0].text for string in strings):
        return Form(label, parts=strings)
    pieces = [part for string in strings for part in string.parts]
    return Form(STRING, strings[0].text, join_text(pieces))


def _is_markup_space(form: Form) -> bool:
    """Whether this is `{" "}`."""
    inner = form.parts[1] if form.label.type == "jsx_expression" else form
    return inner.label is STRING and [part.text for part in inner.parts] == [" "]


def _as_key(form: Form) -> Form:
    if form.label is STRING:
        return Form(_KEY, "".join(part.text for part in form.parts))
    if form.label.type == "property_identifier" or _PLAIN_NUMBER.fullmatch(form.text):
        return Form(_KEY, form.text)
    return form
