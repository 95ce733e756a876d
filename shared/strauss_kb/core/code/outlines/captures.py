"""Definitions, from what an outline query captured. `outlines.toml` explains the captures."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

from strauss_kb.core.code.forms.canonical import label_of
from strauss_kb.core.code.forms.rules import NOTHING
from strauss_kb.core.code.grammar import TooComplex, node_text
from strauss_kb.core.code.outlines.addresses import without_arguments
from strauss_kb.core.code.outlines.outline import FUNCTIONS, VALUES, Definition
from strauss_kb.core.code.outlines.rules import OutlineRules

if TYPE_CHECKING:
    from tree_sitter import Node

MAX_NESTED_DEFINITIONS = 200
ANONYMOUS = "_"
_INITIALISERS = ((ANONYMOUS,), ("__init__",), ("init",))


class Match(NamedTuple):
    pattern: int
    settings: Mapping[str, str | None]
    captures: dict[str, list[Node]]

    def nodes(self, name: str) -> list[Node]:
        return self.captures.get(name, [])


class Syntax(NamedTuple):
    """A definition's `content`."""

    node: Node
    names: list[Node]
    match: Match
    sets_up: bool = False  # it runs when its file is loaded, or its object is made

    def naming(self, rules: OutlineRules) -> list[range]:
        """The bytes that only name it. What an address leaves out of a name still counts."""
        spare = [each for each in self.match.nodes("name.optional") if each != self.names[-1]]
        found, pending = [], [each for each in self.names if each not in spare]
        while pending:
            node = pending.pop()
            if not node.named_child_count:
                found.append(range(*node.byte_range))
            elif not rules.not_its_name(NOTHING, label_of(node)):
                pending += node.children
        return found


class _Scope(NamedTuple):
    node: Node | None = None
    kind: str = "namespace"
    chain: tuple[str, ...] = ()
    short: tuple[str, ...] = ()
    namespaces: int = 0
    local: bool = False

    @property
    def sets_up(self) -> bool:
        return not self.local or self.kind == "constructor" or self.chain[-1:] in _INITIALISERS


def definitions_in(
    found: Iterable[Match], data: bytes, rules: OutlineRules
) -> Iterator[Definition]:
    defined = [*_defined(found, data, rules)]
    unset = {each.chain for each in defined if "unset" in each.content.match.settings}
    values = (each for each in defined if each.kind in VALUES)
    declared = {each.chain for each in values if "fills" not in each.content.match.settings}
    for each in defined:
        settings = each.content.match.settings
        is_first_value = each.content.sets_up and each.chain in unset
        if is_first_value or ("fills" in settings and each.chain in declared):
            yield replace(each, weak=False, is_assignment=True)
        elif each.weak or not ("sets" in settings or "fills" in settings):
            yield each


def _defined(found: Iterable[Match], data: bytes, rules: OutlineRules) -> Iterator[Definition]:
    scopes, types = [_Scope()], dict[str, list[_Scope]]()
    for kind, syntax in _in_order(found, rules):
        node, settings = syntax.node, syntax.match.settings
        while (last := scopes[-1].node) and (last.end_byte <= node.start_byte or last == node):
            scopes.pop()
        if len(scopes) > MAX_NESTED_DEFINITIONS:
            raise TooComplex(f"definitions nest more than {MAX_NESTED_DEFINITIONS} deep")
        outer = scopes[0] if "global" in settings else scopes[-1]
        if "sets" in settings:
            syntax = syntax._replace(sets_up=scopes[-1].sets_up)
            if not (syntax.sets_up or "weak" in settings):
                continue
        if "member" in settings:
            outer = next((s for s in reversed(scopes) if _is_type(s.kind)), outer)
        if "outer" in settings and (outer.kind in FUNCTIONS or outer.kind == "local"):
            continue
        optional = syntax.match.nodes("name.optional")
        parts = [(p, name in optional) for name in syntax.names for p in _parts(name, data)]
        if "joined" in settings:
            parts = [(_squeezed(" ".join(part for part, _ in parts)), False)]
        if parts:
            last_name = parts[-1][0].strip(settings.get("less") or "")
            parts[-1] = (settings.get("spelled") or "{}").replace("{}", last_name), parts[-1][1]
        if rules.preprocessed and len(parts) > 1 and kind != "namespace":
            outer, parts = _home(outer, parts, types)
        if rules.preprocessed and kind in ("function", "field", "variable"):
            kind = _declared_kind(kind, syntax, outer)
        own, needed = tuple(p for p, _ in parts), tuple(p for p, spare in parts if not spare)
        if kind == "local" and _is_type(outer.kind):  # so that it does not pass for a member
            own = needed = (ANONYMOUS,)
        groups_names = kind == "namespace" and outer.namespaces == len(outer.short)
        inner = _Scope(
            node.parent if "onwards" in settings else node,
            kind,
            outer.chain + own,
            outer.short + needed,
            outer.namespaces + len(needed) * groups_names,
            outer.local or kind == "local" or kind in FUNCTIONS,
        )
        scopes += [] if "fills" in settings else [inner]  # in `a.b = C = 1`, C is not in `a`
        if own and (kind == "namespace" or _is_type(kind)):
            types.setdefault(own[-1], []).append(inner)
        if own and kind not in ("local", "scope"):
            words, others, owners = map(syntax.match.nodes, ("word", "stands.for", "taken.from"))
            start, (end, column) = node.start_point.row + 1, node.end_point
            yield Definition(
                inner.chain,
                kind,
                start,
                max(end + bool(column), start),
                syntax,
                inner.short + own[-1:] * parts[-1][1],
                outer.namespaces,
                outer.local,
                "weak" in settings,
                _alias(words, data) if words else "",
                stands_for=node_text(others[0], data) if others else "",
                taken_from=node_text(owners[0], data) if owners else "",
                shares="shares" in settings,
            )


def _alias(words: list[Node], data: bytes) -> str:
    """Each word less its path. Type arguments stay with the word before them."""
    texts = ((word, node_text(word, data)) for word in sorted(words, key=attrgetter("start_byte")))
    return "".join(
        _squeezed(text) if text[:1] in "<:" else f" {''.join(_parts(word, data)[-1:])}"
        for word, text in texts
    ).strip()


def _home(
    outer: _Scope, parts: list[tuple[str, bool]], types: Mapping[str, list[_Scope]]
) -> tuple[_Scope, list[tuple[str, bool]]]:
    """The class that `Pool::take` is a member of, if it is in the file, and the name within it."""
    written = tuple(part for part, _ in parts[:-1])
    known = {s.chain: s for s in types.get(written[-1], ()) if s.chain[-len(written) :] == written}
    around = (outer.chain[:at] + written for at in range(len(outer.chain), -1, -1))
    home = next((known[chain] for chain in around if chain in known), None)
    if home is None and len(known) == 1:  # by way of `using namespace`
        (home,) = known.values()
    return (home, parts[-1:]) if home else (outer, parts)


def _declared_kind(kind: str, syntax: Syntax, outer: _Scope) -> str:
    if kind == "function":
        return "method" if _is_type(outer.kind) else kind
    return "prototype" if syntax.match.nodes("parameters") else kind


def _is_type(kind: str) -> bool:
    return kind not in FUNCTIONS and kind not in VALUES and kind not in ("namespace", "local")


def _in_order(found: Iterable[Match], rules: OutlineRules) -> list[tuple[str, Syntax]]:
    """One for each name: that of the earliest pattern."""
    by_name: dict[int, tuple[str, Syntax]] = {}
    for match in sorted(found, key=attrgetter("pattern")):
        captures = match.captures
        for capture in captures:
            if not (kind := _kind_in(capture)):
                continue
            node = captures[capture][0]
            names = [_unwrapped(name, rules) for name in captures.get("name", ())]
            if rules.preprocessed and names:
                if names[0].is_missing:
                    continue
                parameters = {"parameters": _parameters_of(names[0])}
                match = match._replace(captures=match.captures | parameters)
            names += captures.get("name.optional", ())
            if len(names) > 1:
                names.sort(key=lambda name: name.start_byte, reverse="reversed" in match.settings)
            key = names[-1].id if names and "lends" not in match.settings else -node.id
            if key not in by_name:
                by_name[key] = kind, Syntax(node, names, match)
    return sorted(by_name.values(), key=lambda each: _position(each[1].node))


@cache
def _kind_in(capture: str) -> str | None:
    role, _, kind = capture.partition(".")
    return kind or role if role in ("definition", "scope", "local") else None


def _position(node: Node) -> tuple[int, int, int]:
    return node.start_byte, -node.end_byte, -node.descendant_count


def _unwrapped(name: Node, rules: OutlineRules) -> Node:
    while name.named_child_count and rules.declarators(NOTHING, label_of(name)):
        inner = [each for each in name.named_children if not each.is_extra] or name.named_children
        first_or_last = 0 if name.type == "attributed_declarator" else -1
        wrapped = name.child_by_field_name("declarator") or name.child_by_field_name("value")
        name = wrapped or inner[first_or_last]
    return name


def _parameters_of(name: Node) -> list[Node]:
    """Nothing for a pointer to a function, which is a variable."""
    above = name.parent
    while above and above.type == "parenthesized_declarator":
        above = above.parent
    if above and above.type == "function_declarator":
        return above.children_by_field_name("parameters")
    below: Node | None = name  # `operator int()` holds its own
    while below and below.type != "abstract_function_declarator":
        last = below.named_children[-1:]
        below = below.child_by_field_name("declarator") or next(iter(last), None)
    return below.children_by_field_name("parameters") if below else []


def _squeezed(name: str) -> str:
    return re.sub(r"\s+(?!\w)|(?<!\w)\s+", "", " ".join(name.split()))


def _parts(name: Node, data: bytes) -> list[str]:
    """`Ring<T>::push` gives two."""
    text = node_text(name, data)
    if text.isidentifier() or name.type == "operator_identifier":
        return [text]
    if name.type == "preproc_arg":  # the rest of a `#define` where the grammar expects none
        return re.findall(r"^\w+", text)
    if text[:1] in ("'", '"', "`"):
        return [text[1:-1]] if text[1:-1] else []
    if conversion := re.search(r"\boperator\s+\w[^(]*", text):  # its type is no scope
        scopes = without_arguments(text[: conversion.start()]).split("::")
        return [*filter(None, map(str.strip, scopes)), _squeezed(conversion[0])]
    text = _squeezed(without_arguments(text))
    return [part for part in re.split(r"::|\\|(?<=\w)[.:](?=\w)", text.removeprefix(":")) if part]
