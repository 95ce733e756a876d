"""The local variables whose names are of no account.

A name qualifies if, throughout an outermost function, it means only variables declared there.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from strauss_kb.core.code.forms.form import Form
from strauss_kb.core.code.forms.rules import NOTHING, Label
from strauss_kb.core.code.outlines.light_rules import LightRules
from strauss_kb.core.code.outlines.rules import OutlineRules

WORD = re.compile(r"\w+")


@dataclass(slots=True, eq=False)
class _Extent:
    """Counted in leaves."""

    start: int = 0
    end: int = 0


@dataclass(slots=True, eq=False)
class _Place:
    """A form in its function. It points only upwards, as a cycle would hold a whole tree."""

    form: Form
    parent: _Place | None
    is_fixed: bool
    extent: _Extent
    is_scope: bool = False
    first: _Extent | None = None  # of its parts that are not punctuation
    body: _Extent | None = None

    @property
    def scope(self) -> _Place | None:
        """The nearest around it, or itself."""
        place: _Place | None = self
        while place and not place.is_scope:
            place = place.parent
        return place

    @property
    def path(self) -> tuple[Label, Label]:
        return self.parent.form.label if self.parent else NOTHING, self.form.label

    @property
    def written(self) -> Label:
        """The canonical form does not tell a tuple from a pattern."""
        label, node = self.form.label, self.form.node
        return label._replace(type=node.type) if node else label


def numbered_locals(
    forms: list[Form], rules: OutlineRules, light: LightRules, is_taken: Callable[[str], bool]
) -> dict[Form, int]:
    """Each mention of one, with the variable's number in order of appearance."""
    numbers: dict[Form, int] = {}
    pending = [(NOTHING, form) for form in forms]
    while pending:
        parent, form = pending.pop()
        if not (light.functions(parent, form.label) or light.bodies(parent, form.label)):
            pending += ((form.label, part) for part in form.parts if part.parts)
            continue
        found = _mentions(_leaves(form, light), rules, light)
        free = (
            places
            for name, places in found.items()
            if _are_all_local(places, rules, light) and not is_taken(name)
        )
        numbers |= {place.form: n for n, places in enumerate(free) for place in places}
    return numbers


def _leaves(function: Form, light: LightRules) -> list[_Place]:
    leaves: list[_Place] = []
    pending = [(_Place(function, None, False, _Extent()), False)]
    while pending:
        place, is_done = pending.pop()
        if is_done:
            place.extent.end = len(leaves)
            continue
        place.extent.start = len(leaves)
        if not place.form.parts:
            leaves.append(place)
            place.extent.end = len(leaves)
            continue
        path = place.path
        is_function = light.functions(*path)
        if is_function or light.bodies(*path) or light.scopes(*path) or light.comprehensions(*path):
            place.is_scope = True
        parts = [
            _Place(part, place, place.is_fixed or light.fixed(path[1], part.label), _Extent())
            for part in place.form.parts
        ]
        named = [part for part in parts if not part.form.token] or parts
        last = named[-1].extent if place.is_scope else None
        place.first = named[0].extent
        place.body = next((part.extent for part in named if part.form.label.field == "body"), last)
        for part in parts if is_function else ():
            part.is_fixed |= part.extent is not place.body
        pending += ((place, True), *((part, False) for part in reversed(parts)))
    return leaves


def _mentions(
    leaves: list[_Place], rules: OutlineRules, light: LightRules
) -> dict[str, list[_Place]]:
    """By name, less the names that also occur where they could not be changed."""
    found: dict[str, list[_Place]] = {}
    fixed: set[str] = set()
    operators, reflective = rules.member_operators.split(), light.reflective.split()
    tokens = ["", *(leaf.form.token for leaf in leaves), ""]
    for leaf, before, after in zip(leaves, tokens, tokens[2:], strict=False):
        text, path = leaf.form.text, leaf.path
        if text in reflective and path[1].type != "#text":
            return {}
        if leaf.form.token or light.unrelated(*path):
            continue
        if not light.variables(*path):
            fixed.update((text, *WORD.findall(text)))
        elif before not in operators:
            found.setdefault(text, []).append(leaf)
            is_label = after in ("=", ":") and light.labelling(NOTHING, path[0])
            if leaf.is_fixed or is_label or re.fullmatch(light.special, text):
                fixed.add(text)
    return {name: places for name, places in found.items() if name not in fixed}


def _are_all_local(places: list[_Place], rules: OutlineRules, light: LightRules) -> bool:
    """Whether each one declares the variable or lies where a declaration is seen."""
    reaches: list[tuple[int, int]] = []
    for place in places:
        binds = place.parent and rules.binds(place.parent.written, place.form.label)
        if binds and (declaration := _declaration(place, light)):
            reaches += ((place.extent.start, place.extent.end), *_reaches(declaration, light))
    reaches.sort(reverse=True)
    seen_until = 0
    for place in places:
        while reaches and reaches[-1][0] <= place.extent.start:
            seen_until = max(seen_until, reaches.pop()[1])
        if place.extent.start >= seen_until:
            return False
    return True


def _declaration(name: _Place, light: LightRules) -> _Place | None:
    above = name.parent
    while above:
        path = above.path
        parts = above.form.parts if light.declarations.may_hold(*path) else []
        if any(light.declarations(*path, part.label) for part in parts):
            return above
        above = above.parent if light.patterns(path[0], above.written) else None
    return None


def _reaches(declaration: _Place, light: LightRules) -> Iterator[tuple[int, int]]:
    """Not its own value, where the name may still mean something else."""
    if scope := declaration.scope:
        start = declaration.body.start if declaration.body else declaration.extent.end
        yield start, scope.extent.end
        if scope.first and light.comprehensions(*scope.path):
            yield scope.first.start, scope.first.end
