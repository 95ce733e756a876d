"""What the rewrites share, to read forms and to make them."""

import re
from itertools import islice

from strauss_kb.core.code.forms.form import Form, serialise
from strauss_kb.core.code.forms.rules import Label

MAX_PIECES_COMPARED = 200


def types_in(form: Form) -> list[str]:
    return [part.label.type for part in form.parts]


def retyped(form: Form, name: str, parts: list[Form] | None = None) -> Form:
    return Form(form.label._replace(type=name), form.text, parts or form.parts, form.node)


def token(text: str, like: Form) -> Form:
    return Form(Label(text), text, node=like.node)


def sort_key(*forms: Form) -> list[str]:
    return list(islice(serialise([*forms]), MAX_PIECES_COMPARED))


def are_same(one: Form, other: Form) -> bool:
    return (key := sort_key(one)) == sort_key(other) and len(key) < MAX_PIECES_COMPARED


def dedent(texts: list[Form], indent: int) -> None:
    for part in texts:
        part.text = re.sub(rf"\n[ \t]{{0,{indent}}}", "\n", part.text)
