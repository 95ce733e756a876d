"""What rustfmt changes beside the layout."""

from strauss_kb.core.code.forms.form import Form
from strauss_kb.core.code.forms.rewrites.parts import retyped, token, types_in
from strauss_kb.core.code.forms.rules import Rules

_RUST_KEYWORDS = ("in", "else", "move", "ref", "dyn", "yield")  # read as names inside a macro
_JUMPS = ("return_expression", "break_expression", "continue_expression")


def rust_jump(form: Form, rules: Rules, data: bytes) -> Form:
    """These have no value for a `;` to discard."""
    return form.parts[0] if form.parts and form.parts[0].label.type in _JUMPS else form


def rust_lone_use(form: Form, rules: Rules, data: bytes) -> Form:
    """`a::{b}` is `a::b`."""
    if form.parts and types_in(form.parts[-1]) == ["{", "identifier", "}"]:
        return retyped(form, "scoped_identifier", [*form.parts[:-1], form.parts[-1].parts[1]])
    return form


def rust_macro_commas(form: Form, rules: Rules, data: bytes) -> Form:
    """A last comma counts only in `(a,)`, where no name or `!` makes that a call."""
    parts = form.parts
    for at, tree in enumerate(parts):
        if not at or tree.label.type != "token_tree" or len(tree.parts) < 2:
            continue
        name = parts[at - 2] if at > 1 and parts[at - 1].token == "!" else parts[at - 1]
        is_call = name.label.type.endswith("identifier") and name.text not in _RUST_KEYWORDS
        if tree.parts[-2].token == "," and (is_call or tree.parts[0].token != "("):
            del tree.parts[-2]
        if name.text == "vec" and name is not parts[at - 1]:
            tree.parts[0], tree.parts[-1] = token("[", tree.parts[0]), token("]", tree.parts[-1])
    return form
