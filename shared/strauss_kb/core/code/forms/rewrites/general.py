"""Rewrites that several languages use."""

import re
from collections.abc import Iterator
from dataclasses import replace

from strauss_kb.core.code.forms.form import STRING, Form, join_text
from strauss_kb.core.code.forms.rewrites.parts import sort_key
from strauss_kb.core.code.forms.rules import Rules
from strauss_kb.core.code.grammar import node_text


def synonyms(form: Form, rules: Rules, data: bytes) -> Form:
    return replace(form, text=rules.synonyms.get(form.text, form.text))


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
        run = sorted(run, key=lambda item: sort_key(*item))
    return (form for item in run for form in item)


def _rebinds(imports: list[Form]) -> bool:
    """Whether two of Python's imports bind one name, so that the later one wins."""
    sources: dict[str, list[str]] = {}
    for each in imports:
        is_statement = each.label.type in ("import_statement", "import_from_statement")
        for name in each.parts if is_statement else [each]:
            if name.label.field == "name" and name.label.type in ("dotted_name", "aliased_import"):
                source = sort_key(*each.parts[:2], name)
                is_dotted = name.label.type == "dotted_name"
                bound = "".join(p.text for p in name.parts) if is_dotted else _last_word(name)
                if sources.setdefault(bound, source) != source:
                    return True
    return False


def _last_word(form: Form) -> str:
    while form.parts:
        form = form.parts[-1]
    return form.text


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
