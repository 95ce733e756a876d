"""A stack template and its parameters, as the data of a stack and its steps."""

import re
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from strauss_kb.core.format import shapes
from strauss_kb.core.format.text import few
from strauss_kb.errors import KbError, did_you_mean
from strauss_kb.features.state.reader import Entity
from strauss_kb.features.state.storage import MAX_BYTES, Data

MAX_STEPS = 1000
_PLACEHOLDER = re.compile(r"\{\{\s*([\w-]+)\s*\}\}")


class _Template(Struct):
    steps: list[dict[str, Any]]
    parameters: dict[str, dict[str, Any]] = {}
    stack: dict[str, Any] = {}


class _Wiring(Struct):
    id: str
    for_each: str | None = None
    depends_on: list[str] = []


class _Copy(NamedTuple):
    """One step to make. `scope` is what its placeholders stand for."""

    id: str
    wiring: _Wiring
    fields: Data
    scope: Data


class Expansion(NamedTuple):
    parameters: Data
    stack: Data
    steps: dict[str, Data]


def expand(entity: Entity, stack: str, given: Data) -> Expansion:
    path = entity.path
    template = shapes.convert(entity.data, _Template, path)
    wirings = shapes.convert(template.steps, list[_Wiring], f"{path}: steps")
    parameters = _parameters(template, given, path)
    for name in dict.fromkeys(each.for_each for each in wirings if each.for_each):
        if name not in parameters:
            raise KbError("invalid-input", f"{path}: for_each names {name}; add it to parameters")
        parameters[name] = _items(parameters[name])
    count = sum(len(parameters[each.for_each]) if each.for_each else 1 for each in wirings)
    if count > MAX_STEPS:
        problem = f"{count} steps are over the limit of {MAX_STEPS}; make several stacks"
        raise KbError("too-large", f"{path}: {problem}")
    scope = {"stack": stack} | parameters
    copies = [
        _Copy(_filled(wiring.id, inner, path), wiring, fields, inner)
        for wiring, fields in zip(wirings, template.steps, strict=True)
        for inner in _scopes(scope, wiring.for_each)
    ]
    steps: dict[str, Data] = {}
    for copy in copies:
        if copy.id in steps:
            advice = "give each item once, and put {{item}} in the id of a step with for_each"
            raise KbError("invalid-input", f"{path}: two steps would be {copy.id}; {advice}")
        own = {k: v for k, v in copy.fields.items() if k not in _Wiring.__struct_fields__}
        steps[copy.id] = {"title": copy.id} | _filled(own, copy.scope, path) | {"stack": stack}
        if needed := _dependencies(copy, wirings, copies, path):
            steps[copy.id]["depends_on"] = needed
    _check_order(steps, path)
    fields = {"title": stack} | _filled(template.stack, scope, path) | {"steps": list(steps)}
    return Expansion(parameters, fields, steps)


def _parameters(template: _Template, given: Data, path: str) -> Data:
    declared = template.parameters
    if unknown := [name for name in given if name not in declared]:
        hint = did_you_mean(unknown[0], declared) or f" It takes {few(list(declared)) or 'none'}."
        raise KbError("invalid-input", f"{path} has no parameter {unknown[0][:80]!r}.{hint}")
    values = {name: each["default"] for name, each in declared.items() if "default" in each} | given
    if missing := [name for name in declared if name not in values]:
        raise KbError("invalid-input", f"{path} needs {few(missing)}; add --param {missing[0]}=…")
    return values


def _items(value: Any) -> list[Any]:
    if isinstance(value, str):
        return [item.strip() for item in value.split(",") if item.strip()]
    return value if isinstance(value, list) else [value]


def _scopes(scope: Data, for_each: str | None) -> list[Data]:
    if not for_each:
        return [scope]
    return [scope | {"item": item, for_each: item} for item in scope[for_each]]


def _dependencies(copy: _Copy, wirings: list[_Wiring], copies: list[_Copy], path: str) -> list[str]:
    """The id of a step that fans out means all its copies, except within the same fan."""
    fanned = {each.id for each in wirings if each.for_each not in (None, copy.wiring.for_each)}
    needed: list[str] = []
    for name in copy.wiring.depends_on:
        if name in fanned:
            needed += [each.id for each in copies if each.wiring.id == name]
        else:
            needed.append(_filled(name, copy.scope, path))
    return list(dict.fromkeys(needed))


def _check_order(steps: dict[str, Data], path: str) -> None:
    from graphlib import CycleError, TopologicalSorter

    try:
        TopologicalSorter({k: step.get("depends_on", ()) for k, step in steps.items()}).prepare()
    except CycleError as error:
        problem = f"depends_on runs in a circle through {few(error.args[1][1:])}; remove one"
        raise KbError("invalid-input", f"{path}: {problem}") from None


def _filled(value: Any, scope: Data, path: str) -> Any:
    """In one pass, so that braces in a parameter's value stay as they are."""
    if isinstance(value, dict):
        return {key: _filled(each, scope, path) for key, each in value.items()}
    if isinstance(value, list):
        return [_filled(each, scope, path) for each in value]
    if not isinstance(value, str):
        return value
    names = _PLACEHOLDER.findall(value)
    if unknown := [name for name in names if name not in scope]:
        raise KbError("invalid-input", f"{path} uses {{{{{unknown[0]}}}}}; add it to parameters")
    texts = {name: _as_text(scope[name]) for name in set(names)}
    if sum(len(texts[name]) for name in names) > MAX_BYTES:
        raise KbError("too-large", f"{path}: a field would be over 1 MiB; give shorter parameters")
    return _PLACEHOLDER.sub(lambda match: texts[match[1]], value)


def _as_text(value: Any) -> str:
    items = value if isinstance(value, list) else [value]
    return ", ".join(x if isinstance(x, str) else msgspec.json.encode(x).decode() for x in items)
