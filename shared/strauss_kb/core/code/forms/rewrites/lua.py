"""Lua's calls without parentheses, which StyLua adds or takes away."""

from strauss_kb.core.code.forms.form import Form
from strauss_kb.core.code.forms.rewrites.parts import token
from strauss_kb.core.code.forms.rules import Rules


def lua_arguments(form: Form, rules: Rules, data: bytes) -> Form:
    """`f "a"` is `f("a")`, and `f { }` is `f({ })`."""
    if len(form.parts) == 1:
        form.parts = [token("(", form.parts[0]), *form.parts, token(")", form.parts[0])]
    return form
