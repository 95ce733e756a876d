"""The names that a definition mentions, and the definitions of its file that they mean."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from strauss_kb.core.code.forms.canonical import Form
from strauss_kb.core.code.forms.rules import NOTHING, Label
from strauss_kb.core.code.outlines.outline import FUNCTIONS, VALUES, Definition
from strauss_kb.core.code.outlines.rules import OutlineRules

if TYPE_CHECKING:
    from tree_sitter import Node


class Mention(NamedTuple):
    name: str
    receiver: str | None  # the token before the dot
    binds: bool


def tokens_in(forms: list[Form]) -> Iterator[tuple[Label, Form]]:
    """Each with its parent's label."""
    pending = [(NOTHING, form) for form in reversed(forms)]
    while pending:
        parent, form = pending.pop()
        if form.parts:
            pending += ((form.label, part) for part in reversed(form.parts))
        else:
            yield parent, form


def mentions_in(forms: list[Form], rules: OutlineRules, own: Sequence[Node] = ()) -> list[Mention]:
    """Less those within `own`, the nodes of its name."""
    found, operators = [], rules.member_operators.split()
    before = last = ""
    for parent, form in tokens_in(forms):
        is_use = rules.names(parent, form.label) and not rules.not_uses(parent, form.label)
        at = form.node.start_byte if form.node else -1
        if is_use and not any(name.start_byte <= at < name.end_byte for name in own):
            receiver = before if last in operators else None
            binds = rules.binds(parent, form.label) and not _is_a_type(form, rules)
            found.append(Mention(form.text, receiver, binds))
        elif rules.interpolated and not is_use:
            names = re.findall(rules.interpolated, form.text)
            found += (Mention(name, None, False) for name in names)
        before, last = last, form.text
    return list(dict.fromkeys([*found, *_without_sigil(found, rules.sigil)]))


def _without_sigil(found: list[Mention], sigil: str) -> Iterator[Mention]:
    """A name that is bound with its sigil is a plain name."""
    marked = [each for each in found if each.name.startswith(sigil)] if sigil else []
    bound = {each.name for each in marked if each.binds}
    return (e._replace(name=e.name.removeprefix(sigil)) for e in marked if e.name not in bound)


def _is_a_type(form: Form, rules: OutlineRules) -> bool:
    """Its form no longer shows that, as the node around it was unwrapped."""
    around = form.node.parent if rules.types and form.node else None
    return around is not None and rules.types(NOTHING, Label(around.type))


def meant(
    mention: Mention, by: Definition, namesakes: list[Definition], selves: set[str], implicit: bool
) -> list[Definition]:
    """Those in the nearest scope that the mention can see."""
    helpers = [d for d in namesakes if (d.kind in FUNCTIONS or d.kind in VALUES) and not d.weak]
    around = [d for d in helpers if d.short[:-1] == by.short[: len(d.short) - 1]]
    if mention.receiver is None:
        sees_members = implicit or by.kind in VALUES
        seen = [d for d in around if sees_members or d.local or not _is_member(d)]
        seen = seen or [d for d in helpers if implicit and d.kind == "enumerator"]
    elif mention.receiver in selves:
        members = [d for d in helpers if _is_member(d) and not d.local]
        inherited = members if len({d.short for d in members}) == 1 else []
        seen = [d for d in around if d in members] or inherited
    else:
        seen = [d for d in helpers if d.short[-2:-1] == (mention.receiver,) and not d.local]
    nearest = max((len(each.short) for each in seen), default=0)
    return [each for each in seen if len(each.short) == nearest]


def _is_member(defined: Definition) -> bool:
    return len(defined.short) > defined.namespaces + 1
