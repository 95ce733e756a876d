"""GraphQL's block strings, whose indent is no part of their value."""

from textwrap import dedent

from strauss_kb.core.code.forms.form import TEXT, Form
from strauss_kb.core.code.forms.rules import Rules
from strauss_kb.core.code.grammar import node_text

_QUOTES = '"""'


def graphql_block(form: Form, rules: Rules, data: bytes) -> Form:
    written = node_text(form.node, data) if form.node else ""
    if not written.startswith(_QUOTES):
        return form
    first, _, rest = written[3:-3].partition("\n")
    value = f"{first if first.strip() else ''}\n{dedent(rest)}".strip("\n")
    return Form(
        form.label, "", [Form(TEXT, f"{_QUOTES}{value}{_QUOTES}", node=form.node)], form.node
    )
