"""Makefiles: targets and variables."""

import re
from collections.abc import Iterator

from strauss_kb.core.code.outlines.listed import ListedOutline, exact_lines, shell_words
from strauss_kb.core.code.outlines.outline import Definition, Leaf
from strauss_kb.core.code.outlines.values import check_depth

_LINE = re.compile(r"^(?:\\[\s\S]|.)*+", re.MULTILINE)
_REFERENCE = r"\$\((?:[^()$]|\$\([^()]*+\)|\$)*+\)|\$\{[^{}]*+}"
_BEFORE_A_COMMENT = re.compile(rf"(?:{_REFERENCE}|\\[\s\S]|[^#])*+")
_MODIFIERS = r"\s*+((?:(?:export|override|private)\s++)*)"
_ASSIGNMENT = re.compile(
    rf"{_MODIFIERS}((?:{_REFERENCE}|[^\s:=+?!]|\+(?!=))++)\s*+((?::{{1,3}}|[+?!])?=)"
)
_DEFINE = re.compile(rf"{_MODIFIERS}define\s+([^\s:=+?!]+)")
_RULE = re.compile(rf"((?:{_REFERENCE}|[^:=])++)(::?)")
_TARGET = re.compile(rf"(?:{_REFERENCE}|[^\s&])++")
_CONDITIONAL = re.compile(r"\s*+(?:(ifn?eq|ifn?def)|(else)|endif)(?![^\s(])")


class MakeOutline(ListedOutline):
    def __init__(self, text: str, kind: str) -> None:
        super().__init__(text)
        self._guards: list[list[Leaf]] = []
        self._targets: list[Definition] = []  # those that a recipe would belong to
        self._recipe: list[Leaf] = []
        self._waiting: list[Leaf] = []  # conditionals, which are the recipe's if it goes on

    def _logical_lines(self) -> Iterator[tuple[str, int, int]]:
        start = 1
        for match in _LINE.finditer(self.text.removesuffix("\n")):
            end = start + match[0].count("\n")
            yield match[0], start, end
            start = end + 1

    def read(self) -> tuple[list[Leaf], list[Definition]]:
        leaves: list[Leaf] = []
        found: list[Definition] = []
        lines = self._logical_lines()
        for text, start, end in lines:
            if text.startswith("\t") and self._targets:
                leaves += self._command(text, start, end)
                continue
            code = _BEFORE_A_COMMENT.findall(text)[0].replace("\\\n", " \n")
            if conditional := _CONDITIONAL.match(code):
                leaves += self._conditional(conditional, shell_words(code, start))
            elif code.strip():
                self._targets, self._waiting = [], []
                names, kind, body = self._statement(code, start, lines)
                end = max(end, body[-1].end)
                leaves += [Leaf(" ".join(names), start, start, "\n"), *body]
                self._recipe = [*(leaf for guard in self._guards for leaf in guard), *body]
                found += (new := [Definition((n,), kind, start, end, self._recipe) for n in names])
                self._targets = new if kind == "target" else []
        return leaves, found

    def _statement(
        self, code: str, line: int, rest: Iterator[tuple[str, int, int]]
    ) -> tuple[list[str], str, list[Leaf]]:
        """The names that it defines, their kind, and what it says of them."""
        if match := _ASSIGNMENT.match(code):
            names, kind, sign = [match[2]], "variable", " ".join([*match[1].split(), match[3]])
        elif match := _DEFINE.match(code):
            sign = " ".join([*match[1].split(), "define", code[match.end() :].strip()])
            return [match[2]], "variable", [Leaf(sign, line, line), *_until_endef(rest)]
        elif match := _RULE.match(code):
            names, kind, sign = _TARGET.findall(match[1]), "target", match[2]
            sign = "&" * match[1].endswith("&") + sign
            if ";" in code:  # what follows is a recipe, where `#` starts no comment
                code += self.rows[line - 1 + code.count("\n")][len(code.rpartition("\n")[2]) :]
        else:
            return [], "", shell_words(code, line) or [Leaf(code, line, line)]
        value = shell_words(code[match.end() :], line + match[0].count("\n"), "")
        return names, kind, [Leaf(sign, line, line), *value]

    def _command(self, text: str, start: int, end: int) -> list[Leaf]:
        if re.fullmatch(r"[\t @]*+(#[^$\n]*)?", text):
            return []
        words = shell_words(text.replace("\\\n\t", "\\\n "), start, "\t")
        self._recipe += (*self._waiting, *words)
        self._waiting = []
        for each in self._targets:
            each.end = end
        return words

    def _conditional(self, match: re.Match[str], words: list[Leaf]) -> list[Leaf]:
        if match[1]:
            self._guards.append(words)
            check_depth(len(self._guards))
        elif self._guards and match[2]:
            self._guards[-1] = self._guards[-1] + words
        elif self._guards:
            self._guards.pop()
        self._waiting += words
        return words


def _until_endef(lines: Iterator[tuple[str, int, int]]) -> Iterator[Leaf]:
    depth = 1
    for text, start, _ in lines:
        yield from exact_lines(text.split("\n"), start)
        depth += bool(_DEFINE.match(text)) - bool(re.match(r"\s*endef\b", text))
        if not depth:
            return


outline = MakeOutline
