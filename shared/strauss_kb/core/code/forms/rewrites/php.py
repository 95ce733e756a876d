"""PHP's heredocs, `else` clauses and default visibility."""

from itertools import pairwise

from strauss_kb.core.code.forms.form import Form
from strauss_kb.core.code.forms.rewrites.parts import dedent, retyped, token, types_in
from strauss_kb.core.code.forms.rules import Rules


def php_heredoc(form: Form, rules: Rules, data: bytes) -> Form:
    """Each line loses the indentation of the last."""
    if form.parts:
        end = form.parts[-1].text.rpartition("\n")[2]
        dedent(form.parts, len(end) - len(end.lstrip()))
    return form


def php_dangling_else(form: Form, rules: Rules, data: bytes) -> Form:
    """The grammar gives an `else` to the outer `if`, so braces around an inner one must count."""
    for clause, following in pairwise(form.parts):
        is_braced = False
        while following.label.field == "alternative" and clause.parts:
            around = clause.node.parent if clause.node else None
            is_braced |= bool(around and around.type == "compound_statement")
            if clause.label.type == "compound_statement":
                break
            if is_braced and clause.label.type == "if_statement":
                clause.text = "braced"
            clause = clause.parts[-1]
    return form


def php_elseif(form: Form, rules: Rules, data: bytes) -> Form:
    if form.parts and types_in(last := form.parts[-1]) == ["else", "if_statement"]:
        inner = last.parts[1].parts
        clause = [token("elseif", last.parts[0]), *inner[1:3]]
        form.parts[-1:] = [retyped(last, "else_if_clause", clause), *inner[3:]]
    return form


def php_public(form: Form, rules: Rules, data: bytes) -> Form | None:
    """A member is public unless it says otherwise."""
    return None if types_in(form) == ["public"] else form
