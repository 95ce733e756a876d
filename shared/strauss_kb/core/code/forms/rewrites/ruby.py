"""Ruby's hashes, percent literals and heredocs."""

import re
from dataclasses import replace

from strauss_kb.core.code.forms.form import TEXT, Form
from strauss_kb.core.code.forms.rewrites.parts import dedent, token
from strauss_kb.core.code.forms.rules import Label, Rules
from strauss_kb.core.code.grammar import ENCODING, node_text

_MAX_LINE_BYTES = 2_000


def ruby_pair(form: Form, rules: Rules, data: bytes) -> Form:
    """`a: 1` and `"a": 1` are `:a => 1`, and `a:` is `a: a`."""
    if len(form.parts) < 2:
        return form
    key, mark, *value = form.parts
    text = key.text or "".join(part.text for part in key.parts)
    is_constant = all(part.label is TEXT for part in key.parts)
    if key.label.type == "delimited_symbol" and re.fullmatch(r""":["'][^\\#]*""", text):
        text = text[2:-1]
    elif key.label.type == "simple_symbol":
        text = text[1:]
    elif mark.token != ":" or key.label.type not in ("hash_key_symbol", "string"):
        return form
    if is_constant:
        name = Form(Label("identifier", "value"), text, node=key.node)
        symbol = Form(Label("simple_symbol", "key"), f":{text}", node=key.node)
        form.parts = [symbol, token("=>", mark), *(value or [name])]
    return form


def ruby_words(form: Form, rules: Rules, data: bytes) -> Form:
    """`%w(a b)` is `%w[a b]`, unless a bracket is escaped."""
    if len(form.parts) > 1 and form.node and "\\" not in node_text(form.node, data):
        form.parts[0].text, form.parts[-1].text = form.parts[0].text[:2], ")"
    return form


def ruby_regex(form: Form, rules: Rules, data: bytes) -> Form:
    """`%r{a}` is `/a/`."""
    if form.parts and form.parts[0].label is form.parts[-1].label is TEXT:
        form.parts[0].text = re.sub(r"\A%r[({\[/!]", "/", form.parts[0].text)
        form.parts[-1].text = re.sub(r"[)}\]!](?=[a-z]*\Z)", "/", form.parts[-1].text)
    return form


def _line_around(at: int, data: bytes) -> str:
    """Nothing if it is very long."""
    start = max(at - _MAX_LINE_BYTES, 0)
    before = data[start:at].decode(ENCODING, "replace").rpartition("\n")[2]
    line = before + data[at : at + _MAX_LINE_BYTES].decode(ENCODING, "replace").partition("\n")[0]
    return line if len(line) < _MAX_LINE_BYTES // 8 else ""


def _lone_heredoc(form: Form, data: bytes) -> re.Match[str] | None:
    """The kind and the name of the only one that opens on the line where this starts."""
    line = _line_around(form.node.start_byte, data) if form.node else ""
    found = list(re.finditer(r"""<<([~-]?)['"`]?(\w*)(['"`]|(?![^\s.,;)\]}]))""", line))
    named = [each for each in found if each[2] or each[3]]
    is_lone = len(named) == 1 == len(re.findall(r"<<\S", line)) and named[0][2]
    return named[0] if is_lone else None


def ruby_heredoc_opener(form: Form, rules: Rules, data: bytes) -> Form:
    """`ruby_heredoc` shows in the body what the `~` or `-` does."""
    if form.parts and _lone_heredoc(form, data):
        form.parts[0].text = re.sub(r"\A<<[~-]", "<<", form.parts[0].text)
    return form


def ruby_heredoc(form: Form, rules: Rules, data: bytes) -> Form:
    """`<<~` takes away the common indentation, and `<<-` allows any before the end."""
    texts = [part for part in form.parts if part.label is TEXT]
    if not (texts and (opener := _lone_heredoc(form, data))):
        return form
    body, _, end = texts[-1].text.rpartition("\n")
    whole = "x".join(part.text for part in texts).removesuffix(end)
    if end.strip() != opener[2] or (opener[1] == "~" and re.search(r"\n *\t|\\\n", whole)):
        return replace(form, text=opener[1])
    texts[-1].text = f"{body}\n{opener[2]}"
    if opener[1] == "~":
        dedent(texts, min(map(len, re.findall(r"\n( *)[^ \n]", whole)), default=0))
    return form
