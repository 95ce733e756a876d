"""Kotlin's short forms, which ktlint prefers."""

import re

from strauss_kb.core.code.forms.form import TEXT, Form, join_text
from strauss_kb.core.code.forms.rewrites.parts import token, types_in
from strauss_kb.core.code.forms.rules import Rules
from strauss_kb.core.code.grammar import node_text


def kotlin_body(form: Form, rules: Rules, data: bytes) -> Form:
    """`{ return x }` is `= x`, and `{ throw x }` is `= throw x`."""
    if types_in(form) == ["{", "statements", "}"] and types_in(form.parts[1]) == [
        "jump_expression"
    ]:
        (jump,) = form.parts[1].parts
        if len(jump.parts) == 2 and (word := jump.parts[0].token) in ("return", "throw"):
            form.parts = [token("=", form.parts[0]), jump.parts[1] if word == "return" else jump]
    return form


def kotlin_unit(form: Form, rules: Rules, data: bytes) -> Form:
    """`fun f(): Unit { }` is `fun f() { }`. After `=`, the type would be the expression's."""
    if types_in(form)[-3:] == [":", "user_type", "function_body"]:
        result, body = form.parts[-2:]
        is_block = body.node and node_text(body.node, data)[:1] == "{"
        only_throws = types_in(body)[1:] == ["jump_expression"]
        if [part.text for part in result.parts] == ["Unit"] and (is_block or only_throws):
            del form.parts[-3:-1]
    return form


def kotlin_lambda(form: Form, rules: Rules, data: bytes) -> Form:
    """`f() { }` is `f { }`."""
    if types_in(form)[-2:] == ["value_arguments", "annotated_lambda"]:
        form.parts = [part for part in form.parts if types_in(part) != ["(", ")"]]
    return form


def kotlin_template(form: Form, rules: Rules, data: bytes) -> Form:
    """`${name}` is `$name`, unless a word goes on after it."""
    for before, hole, after in zip(form.parts, form.parts[1:], form.parts[2:], strict=False):
        if types_in(hole) == ["simple_identifier"] and re.match(r"}(?!\w)", after.text):
            before.text, after.text = before.text.removesuffix("{"), after.text[1:]
            hole.label, hole.text, hole.parts = TEXT, hole.parts[0].text, []
    form.parts = join_text(form.parts)
    return form
