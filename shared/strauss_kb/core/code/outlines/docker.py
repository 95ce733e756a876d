"""Dockerfiles: stages, and the variables of ARG and ENV."""

import re
from collections.abc import Iterator

from strauss_kb.core.code.outlines.listed import ListedOutline, exact_lines, shell_words
from strauss_kb.core.code.outlines.outline import Definition, Leaf

_DIRECTIVE = re.compile(r"#\s*(syntax|escape|check)\s*=\s*(.*)", re.IGNORECASE)
_HEREDOC = re.compile(r"""\d?<<-?(["']?)([A-Za-z_][\w.-]*)\1""")
_STAGE_NAMED = re.compile(r"(?:^FROM (?:--\S+ )*|\bfrom=)([\w.-]+)(?![^\s,])")
_STRING = r'"(?:\\.|[^"\\])*+"'
_EXEC_FORM = re.compile(rf"\[ ?{_STRING}(?: ?, ?{_STRING})* ?]")


class DockerOutline(ListedOutline):
    def __init__(self, text: str, kind: str) -> None:
        super().__init__(text)

    def _instructions(self) -> Iterator[list[Leaf]]:
        rows, escape, in_header = enumerate(self.rows, 1), "\\", True
        for line, row in rows:
            if in_header and (directive := _DIRECTIVE.match(row)):
                name, value = directive[1].lower(), directive[2].strip()
                escape = value if name == "escape" and value else escape
                yield [Leaf(f"#{name}={value}", line, line)]
                continue
            in_header = False
            if _is_ignored(row):
                continue
            parts = [row.rstrip()]
            while parts[-1].endswith(escape) and (following := next(rows, None)):
                parts[-1] = parts[-1].removesuffix(escape)
                parts.append(escape if _is_ignored(following[1]) else following[1].rstrip())
            if words := shell_words("\\\n".join(parts), line):
                words[0] = words[0]._replace(text=words[0].text.upper())
                yield [*_unspaced(words), *_heredocs(words, rows)]

    def read(self) -> tuple[list[Leaf], list[Definition]]:
        leaves: list[Leaf] = []
        found: list[Definition] = []
        stages: list[Definition] = []
        for words in self._instructions():
            own, instruction = words, words[0]
            if instruction.text == "FROM":
                name = str(len(stages))
                if len(words) > 3 and words[-2].text.upper() == "AS":
                    words[-2] = words[-2]._replace(text="AS")
                    name, own = words[-1].text, words[:-2]
                stages.append(Definition((name,), "stage", instruction.start, 0, []))
                found.append(stages[-1])
            if stages:
                stages[-1].content += own
                stages[-1].end = words[-1].end
            if instruction.text in ("ARG", "ENV"):
                found += _variables(words, stages[-1].chain if stages else ())
            leaves += words
        return leaves, found

    def uses(self, defined: Definition) -> list[Definition]:
        """With the stages that it starts from or copies from."""
        written = " ".join(leaf.text for leaf in defined.content)
        names = {name.lower() for name in _STAGE_NAMED.findall(written)}
        earlier = (d for d in self.definitions if d.kind == "stage" and d.end < defined.start)
        return [*super().uses(defined), *(d for d in earlier if d.name.lower() in names)]


def _is_ignored(row: str) -> bool:
    return row.lstrip()[:1] in ("", "#")


def _unspaced(words: list[Leaf]) -> list[Leaf]:
    """`["a", "b"]` is `["a","b"]`."""
    instruction, *rest = words
    if not _EXEC_FORM.fullmatch(" ".join(word.text for word in rest)):
        return words
    return [instruction, Leaf("".join(word.text for word in rest), rest[0].start, rest[-1].end)]


def _heredocs(words: list[Leaf], rows: Iterator[tuple[int, str]]) -> Iterator[Leaf]:
    for opener in filter(None, (_HEREDOC.match(word.text) for word in words)):
        for line, row in rows:
            yield from exact_lines([row], line)
            if row.lstrip("\t") == opener[2]:
                break


def _variables(words: list[Leaf], stage: tuple[str, ...]) -> Iterator[Definition]:
    instruction, *rest = words
    settings: list[list[Leaf]] = []
    for word in rest:
        # `ENV NAME a value`, in the old form, sets one variable.
        is_new = instruction.text == "ARG" or ("=" in rest[0].text and "=" in word.text)
        if is_new or not settings:
            settings.append([])
        settings[-1].append(word)
    for first, *more in settings:
        name, sign, value = first.text.partition("=")
        own = [instruction, first._replace(text=sign + value), *more]
        yield Definition((*stage, name), "variable", first.start, own[-1].end, own)


outline = DockerOutline
