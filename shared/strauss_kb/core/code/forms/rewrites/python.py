"""Python's annotations and patterns."""

from strauss_kb.core.code.forms.form import TUPLE, Form
from strauss_kb.core.code.forms.rewrites.parts import MAX_PIECES_COMPARED, retyped, token, types_in
from strauss_kb.core.code.forms.rules import Label, Rules


def python_case(form: Form, rules: Rules, data: bytes) -> Form:
    """`case (a, b):` is `case a, b:`, and `case (a,):` is `case a,:`."""
    is_lone = types_in(form)[1:2] == ["case_pattern"] and "," not in types_in(form)
    if is_lone and types_in(form.parts[1]) == [TUPLE.type]:
        form.parts[1:2] = form.parts[1].parts[0].parts or form.parts[1:2]
    return form


def python_type(form: Form, rules: Rules, data: bytes) -> Form:
    """The grammar reads an annotation as a type, but as an expression once it is in brackets."""
    if types_in(form)[1:] == ["type_parameter"]:
        return retyped(form, "subscript", [form.parts[0], *form.parts[1].parts])
    if form.label.type != "union_type":
        return form
    operands, pending = list[Form](), [form]
    while pending:
        each = pending.pop()
        if types_in(each)[1:-1] == ["|"] and len(operands) < MAX_PIECES_COMPARED:
            pending += each.parts[::-2]
        else:
            operands.append(each)
    union = operands[0]
    for each in operands[1:]:
        parts = [union, token("|", each), each]
        union = Form(Label("binary_operator", "", "|"), "", parts, form.node)
    return union
