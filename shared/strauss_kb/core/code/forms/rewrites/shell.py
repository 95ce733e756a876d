"""What shfmt changes beside the layout."""

import re

from strauss_kb.core.code.forms.form import Form
from strauss_kb.core.code.forms.rewrites.parts import token, types_in
from strauss_kb.core.code.forms.rules import Rules
from strauss_kb.core.code.grammar import node_text


def shell_backticks(form: Form, rules: Rules, data: bytes) -> Form:
    """They are `$( )`, unless there is a backslash, which they read otherwise."""
    if types_in(form)[:1] == ["`"] and form.node and "\\" not in node_text(form.node, data):
        form.parts[0], form.parts[-1] = token("$(", form.parts[0]), token(")", form.parts[-1])
    return form


def shell_case(form: Form, rules: Rules, data: bytes) -> Form:
    """The last item needs no `;;`."""
    if form.parts and form.parts[-1].token not in (";;", ";&", ";;&"):
        form.parts.append(token(";;", form.parts[-1]))
    return form


def shell_heredoc(form: Form, rules: Rules, data: bytes) -> Form:
    """`<< EOF > file` is `<<EOF >file`."""
    if form.parts:
        opener = r"""\A(<<-?+) *(?!-)([\w'"\\]+)(?: *(>>?) *(?=[\w$"/.]))?"""
        form.parts[0].text = re.sub(opener, _tight, form.parts[0].text)
    return form


def _tight(opener: re.Match[str]) -> str:
    return f"{opener[1]}{opener[2]}{f' {opener[3]}' if opener[3] else ''}"
