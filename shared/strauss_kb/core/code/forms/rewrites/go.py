"""What `gofmt -s` simplifies."""

from strauss_kb.core.code.forms.form import Form
from strauss_kb.core.code.forms.rewrites.parts import are_same, types_in
from strauss_kb.core.code.forms.rules import Rules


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
                if types_in(element) == ["literal_value"]:
                    pending.append((wanted, element.parts[0]))
                elif element.label.type == "literal_element" and element.parts:
                    element.parts[0] = _elided(wanted, element.parts[0])


def _elided(wanted: Form, value: Form) -> Form:
    literal = value
    if wanted.label.type == "pointer_type" and types_in(value) == ["&", "composite_literal"]:
        wanted, literal = wanted.parts[-1], value.parts[1]
    is_typed = literal.label.type == "composite_literal" and are_same(wanted, literal.parts[0])
    return literal.parts[-1] if is_typed else value


def go_slice(form: Form, rules: Rules, data: bytes) -> Form:
    """`s[a:len(s)]` is `s[a:]`."""
    types = types_in(form)
    if types[-3:] == [":", "call_expression", "]"] and types.count(":") == 1:
        call = form.parts[-2].parts
        is_length = call[0].text == "len" and types_in(call[-1]) == ["(", "identifier", ")"]
        if is_length and are_same(form.parts[0], call[-1].parts[1]):
            del form.parts[-2]
    return form


def go_range(form: Form, rules: Rules, data: bytes) -> Form:
    """`for x, _ = range v` is `for x = range v`, and `for _ = range v` is `for range v`."""
    if types_in(form)[:1] == ["expression_list"]:
        names = form.parts[0].parts
        while names and names[-1].text == "_":
            del names[-2:]
        if not names:
            del form.parts[:2]
    return form


def go_result(form: Form, rules: Rules, data: bytes) -> Form:
    """One result with no name needs no brackets."""
    is_lone = (
        types_in(form) == ["(", "parameter_declaration", ")"] and len(form.parts[1].parts) == 1
    )
    return form.parts[1].parts[0] if is_lone else form
