"""What stands outside a definition and changes what it does: imports, conditions, visibility."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from strauss_kb.core.code.digests import digest
from strauss_kb.core.code.forms.canonical import Canonicaliser
from strauss_kb.core.code.forms.pieces import piece_at
from strauss_kb.core.code.grammar import node_text
from strauss_kb.core.code.outlines.captures import Match
from strauss_kb.core.code.outlines.mentions import mentions_in, tokens_in
from strauss_kb.core.code.outlines.outline import AROUND, WILDCARDS, Definition
from strauss_kb.core.code.outlines.rules import OutlineRules

if TYPE_CHECKING:
    from tree_sitter import Node

_MAX_WORDING = 100
_ANNOTATION = re.compile(r"(?:@|#\[)([\w$]+)")
_CAPTURES = frozenset({"import", "wildcard", "from.group", "guard", "constraint"})
_DIRECTIVE = re.compile(
    r"/\*.*?\*/|//[^\n]*|\"(?:\\.|[^\"\\\n])*\""
    r"|^[ \t]*#[ \t]*(if\w*|el(?:se|if)\w*|endif|define)\b((?:\\\n|[^\n])*)",
    re.M | re.S,
)


class _Reach(NamedTuple):
    """A range of bytes."""

    start: int
    end: int

    @classmethod
    def of(cls, node: Node) -> _Reach:
        return cls(node.start_byte, node.end_byte)

    def holds(self, node: Node) -> bool:
        return self.covers(_Reach.of(node))

    def covers(self, other: _Reach) -> bool:
        return self.start <= other.start and other.end <= self.end


class _Guard(NamedTuple):
    wording: str  # on one line, and the same however it is laid out
    names: list[str]  # in an annotation, whose imports count too


class Surroundings:
    def __init__(self, found: list[Match], text: str, data: bytes, rules: OutlineRules) -> None:
        self._found = [match for match in found if not _CAPTURES.isdisjoint(match.captures)]
        self._text, self._data, self._rules = text, data, rules

    def of(self, defined: Definition, names_used: Iterable[str]) -> dict[str, str]:
        node, context = defined.content.node, {}
        found = self._around(defined)
        guards = [each.wording for each in found if each.wording]
        annotations = (name for each in found for name in each.names)
        for used in sorted(self._imports.keys() & {*names_used, *annotations, WILDCARDS}):
            paths = {path for path, by in self._imports[used] if _is_in_scope(by, node)}
            context[used] = " ".join(sorted(paths))
        if not any(each.startswith("//go:build") for each in guards):
            guards += self._older_constraint
        if defined.local:  # there, its names may mean other things
            guards.append("a function")
        context[AROUND] = _bounded("; ".join([*self._conditions(node), *guards]))
        return {key: value for key, value in context.items() if value}

    def names_in_annotations(self, defined: Definition) -> set[str]:
        """In those on its class."""
        return {name for each in self._around(defined) for name in each.names}

    def _around(self, defined: Definition) -> list[_Guard]:
        return [self._read(*each) for each in self._guards(defined.content.node, defined.name)]

    @cached_property
    def _imports(self) -> dict[str, list[tuple[str, Node]]]:
        """By the name that each binds."""
        found = {
            (_Reach.of(group), self._path(match.nodes("from")[0]))
            for match in self._found
            for group in match.nodes("from.group")
        }
        groups = sorted(found)
        imports: dict[str, list[tuple[str, Node]]] = {}
        for match in self._found:
            for node in (*match.nodes("import"), *match.nodes("wildcard")):
                own = _Reach.of(node)
                parts = [path for group, path in groups if group.covers(own)]
                parts.append(match.settings.get("imports") or self._path(node))
                path = "".join(p if p.endswith(".") else f"{p}." for p in parts[:-1]) + parts[-1]
                if match.nodes("wildcard"):
                    imports.setdefault(WILDCARDS, []).append((path, node))
                    continue
                alias = match.nodes("alias")
                if bound := re.search(self._rules.bound_name, self._path((alias or [node])[0])):
                    for name in filter(None, bound.groups()):
                        imports.setdefault(name, []).append((path, node))
        return imports

    def _path(self, node: Node) -> str:
        return re.sub(r"::|\\", ".", "".join(node_text(node, self._data).split()).strip("'\"`"))

    def _guards(self, node: Node, name: str) -> Iterator[tuple[Node, Match]]:
        own, sections = _Reach.of(node), []
        for match, guard, reach in self._all_guards:
            if not reach.covers(own):
                continue
            applies = match.settings.get("applies")
            targets = [node_text(each, self._data).strip(":'\"") for each in match.nodes("target")]
            if own.holds(guard) or (targets and name not in targets):
                continue
            if node.type not in (match.settings.get("only") or node.type).split():
                continue
            if applies == "section":
                sections.append((guard, match))
            elif not (applies == "next" and reach == own):  # that one is part of the definition
                yield guard, match
        if sections and not _is_nested_below(node, sections[-1][0]):
            yield sections[-1]

    def _read(self, guard: Node, match: Match) -> _Guard:
        form = Canonicaliser(self._rules, self._data).form(*piece_at(guard))
        forms = [form] if form else []
        words = tightened(" ".join(token.text for _, token in tokens_in(forms)))
        wording = (match.settings.get("spelled", "{}") or "").replace("{}", words)
        if not (annotation := _ANNOTATION.match(wording)):
            return _Guard(wording, [])
        bare = (each.name for each in mentions_in(forms, self._rules) if each.receiver is None)
        return _Guard(wording, [annotation[1], *bare])

    @cached_property
    def _all_guards(self) -> list[tuple[Match, Node, _Reach]]:
        guards = {
            guard.id: (match, guard) for match in self._found for guard in match.nodes("guard")
        }
        ordered = sorted(guards.values(), key=lambda each: each[1].start_byte)
        return [(m, guard, reach) for m, guard in ordered if (reach := _reach(guard, m))]

    @cached_property
    def _older_constraint(self) -> list[str]:
        """Go's `// +build` lines, as the one line that gofmt adds beside them."""

        def joined(operator: str, parts: list[str]) -> str:
            nested = (
                f"({p})" if parts[1:] and "&|".replace(operator[0], "") in p else p for p in parts
            )
            return operator.join(nested)

        nodes = (node for match in self._found for node in match.nodes("constraint"))
        lines = [node_text(node, self._data).partition("+build")[2].split() for node in nodes]
        either = [joined("||", [each.replace(",", "&&") for each in line]) for line in lines]
        return [tightened(f"//go:build {joined('&&', either)}")] if lines else []

    def _conditions(self, node: Node) -> list[str]:
        """The `#if` lines that it stands under. They are read as text, since they break trees."""
        row = node.start_point.row
        return next((held for at, held in reversed(self._directives) if at < row), [])

    @cached_property
    def _directives(self) -> list[tuple[int, list[str]]]:
        """The row of each, with all that is in force after it."""
        if not self._rules.conditionals:
            return []
        found = [each for each in _DIRECTIVE.finditer(self._text) if each[1]]
        states: list[tuple[int, list[str]]] = []
        stack, row, position = list[str](), 0, 0
        for this, following in zip(found, [*found[1:], None], strict=False):
            row, position = row + self._text.count("\n", position, this.start()), this.start()
            word, test = this[1], _condition(this[2])
            if word.startswith("if"):
                defines = following and following[1] == "define" and _condition(following[2])
                is_include_guard = (
                    not states and defines and test.strip("!") in (defines, f"defined({defines})")
                )
                stack.append("" if is_include_guard else _shortest(word, test))
            elif stack and word.startswith("el"):
                stack[-1] += f" #{word} {test}".rstrip()
            elif stack and word == "endif":
                stack.pop()
            states.append((row, [each for each in stack if each]))
        return states


def tightened(text: str) -> str:
    return re.sub(r" (?!\w)|(?<![\w,]) ", "", text)


def _condition(text: str) -> str:
    return re.sub(r"/\*.*?(?:\*/|$)|//.*|\\\n|\s", "", text)


def _shortest(word: str, test: str) -> str:
    """`#if !defined(X)` is `#ifndef X`."""
    if word == "if" and (lone := re.fullmatch(r"(!?)defined\(?(\w+)\)?", test)):
        return f"#if{'n' * len(lone[1])}def {lone[2]}"
    return f"#{word} {test}"


def _reach(guard: Node, match: Match) -> _Reach | None:
    applies = match.settings.get("applies")
    statement = next(iter(match.nodes("statement")), guard)
    if applies == "next":
        target = statement.next_named_sibling
        while target and (target.is_extra or target.type == statement.type):
            target = target.next_named_sibling
        return _Reach.of(target) if target else None
    if applies and (parent := statement.parent):
        return _Reach((statement if applies == "section" else parent).start_byte, parent.end_byte)
    return next(map(_Reach.of, match.nodes("guarded")), None)


def _is_nested_below(node: Node, section: Node) -> bool:
    """Whether it is a member of an inner class, which has sections of its own."""
    body, above = section.parent, node.parent
    while body and above and above != body:
        if above.type == body.type:
            return True
        above = above.parent
    return False


def _is_in_scope(imported: Node, node: Node) -> bool:
    """An import inside a function or a module is that one's own."""
    above = imported.parent
    while above and not (above.child_by_field_name("name") and above.child_by_field_name("body")):
        above = above.parent
    return not _Reach.of(node).holds(imported) and (not above or _Reach.of(above).holds(node))


def _bounded(text: str) -> str:
    return text if len(text) <= _MAX_WORDING else f"{text[: _MAX_WORDING - 10]}… {digest(text, 8)}"
