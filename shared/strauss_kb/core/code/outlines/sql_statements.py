"""SQL of any dialect, as tokens and statements. No grammar reads them all."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from strauss_kb.core.code.outlines.outline import Leaf

ROUTINES = frozenset({"function", "procedure", "proc", "trigger", "package"})
KINDS = ROUTINES | {"table", "view", "index", "type", "sequence", "domain", "schema", "policy"}
_MAX_MODIFIERS = 20  # tokens, as in MySQL's `ALGORITHM = MERGE DEFINER = a@b`
_STANDARD_STRING = r"[eE]'(?:[^'\\]++|\\.|'')*+'|'(?:[^']++|'')*+'"
_ESCAPED_STRING = r"""'(?:[^'\\]++|\\.|'')*+'|"(?:[^"\\]++|\\.)*+\""""
_DELIMITER = re.compile(r"(?im)^delimiter[ \t]+([^\s;]+)")
_LANGUAGE = re.compile(r"'?(?:sql|plpgsql)'?")
_OTHER_LANGUAGE = re.compile(r"(?i)\s*language\s++(?!'?plpgsql\b)")


@cache
def _lexer(string: str, delimiter: str) -> re.Pattern[str]:
    # Hints, MySQL's conditional code and the markers of migration tools are no comments.
    return re.compile(
        rf"""(?P<stop>^[ \t]*+(?i:go|/|delimiter[ \t]+\S+)[ \t]*$ | {delimiter})
        | (?P<noise>^\\(?:un)?restrict\b[^\n]*+)  # pg_dump gives it a new key each time
        | (?P<rows>^(?i:copy[ ][^\n]*[ ]from[ ]stdin)\b.*?^\\\.[ ]*$)
        | (?P<note>/\*M?[+!].*?(?:\*/|\Z) | ^[\\\#][^\n]*+
            | --(?:\d|[ ]*+(?:\+|name:|migrate:|changeset|rollback|liquibase|![UD]))[^\n]*+)
        | (?P<comment>--[^\n]*+ | /\*.*?\*/)
        | (?P<exact>{string} | "[^"]*+" | `[^`]*+` | (?<![\w\])])\[[^][\n']*+]
            | (?P<tag>\$(?!\d)\w*+\$).*?(?:(?P=tag)|\Z)
            | \{{[{{%].*?(?:[}}%]}}|\Z) | \$\{{[^{{}}]*+}} | (?<![:\w])[:@]\w++)
        | (?P<unclosed>['"`] | /\*)
        | (?P<word>\w++(?:\$\w++)*+ | (?:(?!--|/\*)[<>=!~|&:\#@?^%])++ | ->>? | \S)""",
        re.DOTALL | re.MULTILINE | re.VERBOSE,
    )


class Script:
    """Words are folded to lower case in `tokens`, and kept as they are in `written`."""

    def __init__(self, text: str, line: int = 1, *, is_body: bool = False) -> None:
        """Raises ValueError if a quote is left open."""
        self._is_body = is_body
        strings = [_STANDARD_STRING, _ESCAPED_STRING]
        if "`" in text and "\\'" in text:  # MySQL
            strings.reverse()
        try:
            self._read(text, line, strings[0])
        except ValueError:
            self._read(text, line, strings[1])

    def _read(self, text: str, line: int, string: str) -> None:
        self.tokens: list[Leaf] = []
        self.written: list[str] = []
        self._types: list[str | None] = []
        delimiter = _DELIMITER.search(text)
        position = 0
        for match in _lexer(string, re.escape(delimiter[1]) if delimiter else "(?!)").finditer(
            text
        ):
            type_name, written = match.lastgroup, match[0].strip()
            if type_name == "unclosed":
                raise ValueError("an open quote")
            if type_name not in ("comment", "noise"):
                start = line + text.count("\n", position, match.start())
                line, position = start + written.count("\n"), match.end()
                if self._is_block(match) and (body := _quoted_script(written, start)):
                    self.tokens += body.tokens
                    self.written += body.written
                    self._types += body._types
                    continue
                folded = written.lower() if type_name in ("word", "stop") else written
                self.tokens.append(Leaf(folded, start, line))
                self.written.append(written)
                self._types.append(type_name)

    def _is_block(self, match: re.Match[str]) -> bool:
        """The statements of a `DO` block count as the script's own."""
        follows_do = self.word(len(self.tokens) - 1) == "do" and not self._is_body
        return follows_do and not _OTHER_LANGUAGE.match(match.string, match.end())

    def word(self, at: int) -> str:
        return self.tokens[at].text if 0 <= at < len(self.tokens) else ""

    def kind_at(self, start: int) -> int | None:
        """Where `TABLE` or the like stands, if a CREATE, ALTER or DROP starts here."""
        if self.word(start) in ("create", "alter", "drop") or self._renames(start):
            for at in range(start + 1, start + _MAX_MODIFIERS):
                if self.word(at) in KINDS:
                    return at
                if self.word(at) in (";", "(", ",", "on", "as", "extension", "database", "cast"):
                    break
        return None

    def _renames(self, start: int) -> bool:
        return (self.word(start), self.word(start + 1)) == ("rename", "table")

    def statements(self) -> Iterator[range]:
        at, in_batches = 0, "stop" in self._types
        while at < len(self.tokens):
            if self._types[at] in ("note", "rows", "stop") or self.word(at) == ";":
                at += 1
                continue
            kind = self.kind_at(at)
            is_routine = kind and self.word(kind) in ROUTINES and self.word(at) != "drop"
            end = self._end_of_routine(at, in_batches) if is_routine else self._end(at)
            yield range(at, end)
            at = end

    def _end(self, start: int) -> int:
        """T-SQL needs no semicolons."""
        for at in range(start + 1, len(self.tokens)):
            word = self.word(at)
            is_next = word == "create" or (
                word in ("alter", "drop") and self.word(at + 1) == "table"
            )
            if word == ";" or self._types[at] == "stop" or (is_next and self.kind_at(at)):
                return at
        return len(self.tokens)

    def _end_of_routine(self, start: int, in_batches: bool) -> int:
        """A body that is not quoted holds semicolons. In doubt, it takes too much."""
        depth, is_whole = 0, False
        for at in range(start + 1, len(self.tokens)):
            word, before = self.word(at), self.word(at - 1)
            if self._types[at] == "stop":
                return at
            if in_batches:
                continue
            if word in ("begin", "case") and before != "end":
                depth += 1
            elif word == "end" and self.word(at + 1) not in ("if", "loop", "while", "repeat"):
                depth, is_whole = depth - 1, True
            elif (before == "as" and word[0] in "'$") or (before == "execute" and word in ROUTINES):
                is_whole = True
            elif depth <= 0 and word == ";" and (is_whole or self.word(at + 1) == "create"):
                return at
        return len(self.tokens)

    def leaves(self, part: range) -> list[Leaf]:
        """A quoted body that is SQL too is read as SQL."""
        tokens = self.tokens[part.start : part.stop]
        languages = (self.word(at + 1) for at in part if self.word(at) == "language")
        if not any(map(_LANGUAGE.fullmatch, languages)):
            return tokens
        return [leaf for at in part for leaf in self._body(at)]

    def _body(self, at: int) -> list[Leaf]:
        token = self.tokens[at]
        if self.word(at - 1) == "as" and (body := _quoted_script(token.text, token.start)):
            first, last = (Leaf("$$", line, line) for line in (token.start, token.end))
            return [first, *body.tokens, last]
        return [token]


def _quoted_script(text: str, line: int) -> Script | None:
    with suppress(ValueError):
        if quoted := re.fullmatch(r"(?s)(\$\w*\$)(.*)\1", text):
            return Script(quoted[2], line, is_body=True)
    return None
