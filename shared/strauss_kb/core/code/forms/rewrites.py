"""Spellings that take more than a selector to undo. The rules say where each one applies.

Each gets a form whose parts are done. The tree may have errors, so none assumes a shape.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice, pairwise

from strauss_kb.core.code.forms.form import STRING, TEXT, Form, join_text, serialise
from strauss_kb.core.code.forms.rules import Label, Rules
from strauss_kb.core.code.grammar import ENCODING, node_text

Rewrite = Callable[[Form, Rules, bytes], Form | None]
REWRITES: dict[str, Rewrite] = {}

_MAX_PIECES_COMPARED = 200
_MAX_LINE_BYTES = 2_000
_RUST_KEYWORDS = ("in", "else", "move", "ref", "dyn", "yield")  # read as names inside a macro
_JUMPS = ("return_expression", "break_expression", "continue_expression")


def _rewrite(function: Rewrite) -> Rewrite:
    REWRITES[function.__name__] = function
    return function


def _types(form: Form) -> list[str]:
    return [part.label.type for part in form.parts]


def _retyped(form: Form, name: str, parts: list[Form] | None = None) -> Form:
    return Form(form.label._replace(type=name), form.text, parts or form.parts, form.node)


def _token(text: str, like: Form) -> Form:
    return Form(Label(text), text, node=like.node)


def _key(*forms: Form) -> list[str]:
    return list(islice(serialise([*forms]), _MAX_PIECES_COMPARED))


def _are_same(one: Form, other: Form) -> bool:
    return (key := _key(one)) == _key(other) and len(key) < _MAX_PIECES_COMPARED


def _last_word(form: Form) -> str:
    while form.parts:
        form = form.parts[-1]
    return form.text


@_rewrite
def synonyms(form: Form, rules: Rules, data: bytes) -> Form:
    return replace(form, text=rules.synonyms.get(form.text, form.text))


@_rewrite
def sort(form: Form, rules: Rules, data: bytes) -> Form:
    """Each run of parts whose order is free. An attribute goes with what follows it."""
    done: list[Form] = []
    run: list[list[Form]] = []
    attached: list[Form] = []
    for part in form.parts:
        if part.token == "," and run:
            continue
        attached.append(part)
        if rules.leading(form.label, part.label):
            continue
        texts = (node_text(each.node, data) for each in attached if each.node)
        if rules.any_order(form.label, part.label) and not any(
            re.search(rules.fixed_order, text) for text in texts
        ):
            run.append(attached)
        else:
            done += [*_in_order(run), *attached]
            run = []
        attached = []
    form.in_order = [*done, *_in_order(run), *attached]
    return form


def _in_order(run: list[list[Form]]) -> Iterator[Form]:
    if len(run) > 1 and not _rebinds([item[-1] for item in run]):
        run = sorted(run, key=lambda item: _key(*item))
    return (form for item in run for form in item)


def _rebinds(imports: list[Form]) -> bool:
    """Whether two of Python's imports bind one name, so that the later one wins."""
    sources: dict[str, list[str]] = {}
    for each in imports:
        is_statement = each.label.type in ("import_statement", "import_from_statement")
        for name in each.parts if is_statement else [each]:
            if name.label.field == "name" and name.label.type in ("dotted_name", "aliased_import"):
                source = _key(*each.parts[:2], name)
                is_dotted = name.label.type == "dotted_name"
                bound = "".join(p.text for p in name.parts) if is_dotted else _last_word(name)
                if sources.setdefault(bound, source) != source:
                    return True
    return False


@_rewrite
def detach(form: Form, rules: Rules, data: bytes) -> Form:
    form.parts = taken_apart(form.parts, rules)
    return form


def taken_apart(forms: list[Form], rules: Rules) -> list[Form]:
    """The grammar puts Kotlin's getter inside its property only if they share a line."""
    done: list[Form] = []
    for form in forms:
        done.append(form)
        after = len(done)
        while form.parts and rules.detached(form.label, form.parts[-1].label):
            done.insert(after, form.parts.pop())
    return done


@_rewrite
def sum_of_strings(form: Form, rules: Rules, data: bytes) -> Form:
    """`x + "a" + "b"` is `x + "ab"`."""
    if len(form.parts) != 3 or form.parts[2].label is not STRING:
        return form
    left, _, right = form.parts
    last = left.parts[-1] if left.label[::2] == form.label[::2] else left
    if last.label is not STRING:
        return form
    last.parts = join_text(last.parts + right.parts)
    return left


@_rewrite
def python_type(form: Form, rules: Rules, data: bytes) -> Form:
    """The grammar reads an annotation as a type, but as an expression once it is in brackets."""
    if _types(form)[1:] == ["type_parameter"]:
        return _retyped(form, "subscript", [form.parts[0], *form.parts[1].parts])
    if form.label.type != "union_type":
        return form
    operands, pending = list[Form](), [form]
    while pending:
        each = pending.pop()
        if _types(each)[1:-1] == ["|"] and len(operands) < _MAX_PIECES_COMPARED:
            pending += each.parts[::-2]
        else:
            operands.append(each)
    union = operands[0]
    for each in operands[1:]:
        parts = [union, _token("|", each), each]
        union = Form(Label("binary_operator", "", "|"), "", parts, form.node)
    return union


@_rewrite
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
        form.parts = [symbol, _token("=>", mark), *(value or [name])]
    return form


@_rewrite
def ruby_words(form: Form, rules: Rules, data: bytes) -> Form:
    """`%w(a b)` is `%w[a b]`, unless a bracket is escaped."""
    if len(form.parts) > 1 and form.node and "\\" not in node_text(form.node, data):
        form.parts[0].text, form.parts[-1].text = form.parts[0].text[:2], ")"
    return form


@_rewrite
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


@_rewrite
def ruby_heredoc_opener(form: Form, rules: Rules, data: bytes) -> Form:
    """`ruby_heredoc` shows in the body what the `~` or `-` does."""
    if form.parts and _lone_heredoc(form, data):
        form.parts[0].text = re.sub(r"\A<<[~-]", "<<", form.parts[0].text)
    return form


@_rewrite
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
        _dedent(texts, min(map(len, re.findall(r"\n( *)[^ \n]", whole)), default=0))
    return form


def _dedent(texts: list[Form], indent: int) -> None:
    for part in texts:
        part.text = re.sub(rf"\n[ \t]{{0,{indent}}}", "\n", part.text)


@_rewrite
def php_heredoc(form: Form, rules: Rules, data: bytes) -> Form:
    """Each line loses the indentation of the last."""
    if form.parts:
        end = form.parts[-1].text.rpartition("\n")[2]
        _dedent(form.parts, len(end) - len(end.lstrip()))
    return form


@_rewrite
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


@_rewrite
def php_elseif(form: Form, rules: Rules, data: bytes) -> Form:
    if form.parts and _types(last := form.parts[-1]) == ["else", "if_statement"]:
        inner = last.parts[1].parts
        clause = [_token("elseif", last.parts[0]), *inner[1:3]]
        form.parts[-1:] = [_retyped(last, "else_if_clause", clause), *inner[3:]]
    return form


@_rewrite
def php_public(form: Form, rules: Rules, data: bytes) -> Form | None:
    """A member is public unless it says otherwise."""
    return None if _types(form) == ["public"] else form


@_rewrite
def kotlin_body(form: Form, rules: Rules, data: bytes) -> Form:
    """`{ return x }` is `= x`, and `{ throw x }` is `= throw x`."""
    if _types(form) == ["{", "statements", "}"] and _types(form.parts[1]) == ["jump_expression"]:
        (jump,) = form.parts[1].parts
        if len(jump.parts) == 2 and (word := jump.parts[0].token) in ("return", "throw"):
            form.parts = [_token("=", form.parts[0]), jump.parts[1] if word == "return" else jump]
    return form


@_rewrite
def kotlin_unit(form: Form, rules: Rules, data: bytes) -> Form:
    """`fun f(): Unit { }` is `fun f() { }`. After `=`, the type would be the expression's."""
    if _types(form)[-3:] == [":", "user_type", "function_body"]:
        result, body = form.parts[-2:]
        is_block = body.node and node_text(body.node, data)[:1] == "{"
        only_throws = _types(body)[1:] == ["jump_expression"]
        if [part.text for part in result.parts] == ["Unit"] and (is_block or only_throws):
            del form.parts[-3:-1]
    return form


@_rewrite
def kotlin_lambda(form: Form, rules: Rules, data: bytes) -> Form:
    """`f() { }` is `f { }`."""
    if _types(form)[-2:] == ["value_arguments", "annotated_lambda"]:
        form.parts = [part for part in form.parts if _types(part) != ["(", ")"]]
    return form


@_rewrite
def kotlin_template(form: Form, rules: Rules, data: bytes) -> Form:
    """`${name}` is `$name`, unless a word goes on after it."""
    for before, hole, after in zip(form.parts, form.parts[1:], form.parts[2:], strict=False):
        if _types(hole) == ["simple_identifier"] and re.match(r"}(?!\w)", after.text):
            before.text, after.text = before.text.removesuffix("{"), after.text[1:]
            hole.label, hole.text, hole.parts = TEXT, hole.parts[0].text, []
    form.parts = join_text(form.parts)
    return form


@_rewrite
def rust_jump(form: Form, rules: Rules, data: bytes) -> Form:
    """These have no value for a `;` to discard."""
    return form.parts[0] if form.parts and form.parts[0].label.type in _JUMPS else form


@_rewrite
def rust_lone_use(form: Form, rules: Rules, data: bytes) -> Form:
    """`a::{b}` is `a::b`."""
    if form.parts and _types(form.parts[-1]) == ["{", "identifier", "}"]:
        return _retyped(form, "scoped_identifier", [*form.parts[:-1], form.parts[-1].parts[1]])
    return form


@_rewrite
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
            tree.parts[0], tree.parts[-1] = _token("[", tree.parts[0]), _token("]", tree.parts[-1])
    return form


@_rewrite
def go_elements(form: Form, rules: Rules, data: bytes) -> Form:
    """`[]T{T{1}}` is `[]T{{1}}`."""
    if len(form.parts) == 2:
        _elide(*form.parts)
    return form


def _elide(kind: Form, body: Form) -> None:
    pending = [(kind, body)]
    while pending:
        kind, body = pending.pop()
        if not kind.label.type.endswith(("slice_type", "array_type", "map_type")):
            continue
        for part in body.parts:
            elements = [(kind.parts[-1], part)]
            if part.label.type == "keyed_element":
                elements = [(kind.parts[-1], part.parts[-1])]
                if kind.label.type == "map_type" and len(kind.parts) > 2:
                    elements.append((kind.parts[2], part.parts[0]))
            for wanted, element in elements:
                if _types(element) == ["literal_value"]:
                    pending.append((wanted, element.parts[0]))
                elif element.label.type == "literal_element" and element.parts:
                    element.parts[0] = _elided(wanted, element.parts[0])


def _elided(wanted: Form, value: Form) -> Form:
    literal = value
    if wanted.label.type == "pointer_type" and _types(value) == ["&", "composite_literal"]:
        wanted, literal = wanted.parts[-1], value.parts[1]
    is_typed = literal.label.type == "composite_literal" and _are_same(wanted, literal.parts[0])
    return literal.parts[-1] if is_typed else value


@_rewrite
def go_slice(form: Form, rules: Rules, data: bytes) -> Form:
    """`s[a:len(s)]` is `s[a:]`."""
    types = _types(form)
    if types[-3:] == [":", "call_expression", "]"] and types.count(":") == 1:
        call = form.parts[-2].parts
        is_length = call[0].text == "len" and _types(call[-1]) == ["(", "identifier", ")"]
        if is_length and _are_same(form.parts[0], call[-1].parts[1]):
            del form.parts[-2]
    return form


@_rewrite
def go_range(form: Form, rules: Rules, data: bytes) -> Form:
    """`for x, _ = range v` is `for x = range v`, and `for _ = range v` is `for range v`."""
    if _types(form)[:1] == ["expression_list"]:
        names = form.parts[0].parts
        while names and names[-1].text == "_":
            del names[-2:]
        if not names:
            del form.parts[:2]
    return form


@_rewrite
def go_result(form: Form, rules: Rules, data: bytes) -> Form:
    """One result with no name needs no brackets."""
    is_lone = _types(form) == ["(", "parameter_declaration", ")"] and len(form.parts[1].parts) == 1
    return form.parts[1].parts[0] if is_lone else form
