"""Code as tokens, less the comments and layout that are sure not to count."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property

from strauss_kb.core.code.forms.braces import with_braces

_NEVER = "(?!)"
_WORD = r"\.?\d(?:[eEpP][+-]|\w|\.(?!\.)|'(?=\w))*|[\w$]+"
_OPERATOR = (
    r"\.\.[.=]?|<=>|->\*?|=>|::|:=|\.\*|\?\.|>>>?=|[=!]=="
    r"|(?:--|\+\+|&&|\|\||<<|\*\*|//|\?\?|##)=?|[-+*/%&|^<>=!]="
)
_DIRECTIVE_START = r"(?m:^)[ \t]*#"
_OPEN_ESCAPE = re.compile(r'\\(?:x[0-9a-fA-F]*|[0-7]{1,2})"\Z')
_CONTINUING = frozenset(
    ["(", "[", "{", ",", ";", "=", "=>", "&&", "||", "+", "-", "*", "/", ".", ":", "?"]
)
_CONTINUED = frozenset([")", "]", "}", ",", ".", "?."])
_NESTING = dict.fromkeys("([{", 1) | dict.fromkeys(")]}", -1)


@dataclass(frozen=True)
class Lexicon:
    """A language's `lexicon` table. Its patterns are tried in this order."""

    comment: str
    literal: str  # kept as it is written
    unsure: str = _NEVER  # from here on, the text is kept as it is written
    # Where line breaks count: "nowhere", "always", "statements" (where one can end there), or with
    # the depth of the next line: "indentation" (outside brackets) or "blocks" (but in a list).
    breaks: str = "nowhere"
    # Where white space counts. It is tried on the character before that and the token after it.
    spaces: str = ""
    preprocessor: bool = False  # a `#` line keeps its end, and adjacent strings are one
    braces: bool = False  # they are optional around the one statement of an `if` or a loop
    proves: bool = False  # equal tokens mean equal code, so they count beside a sound tree too

    @property
    def reads_indents(self) -> bool:
        return self.breaks in ("indentation", "blocks")

    @cached_property
    def _sees_gaps(self) -> bool:
        return self.breaks != "nowhere" or bool(self.spaces)

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        directive = _DIRECTIVE_START if self.preprocessor else _NEVER
        return re.compile(
            rf"(?P<directive>{directive})|[ \t]*+(?:(?P<end>\n)|(?P<splice>\\\n)"
            rf"|(?P<comment>{self.comment})"
            rf"|(?P<token>{self.literal}|(?:{self.unsure}).*|{_WORD}|{_OPERATOR}|.))",
            re.DOTALL,
        )

    def tokens(self, text: str, directives: str = _NEVER) -> list[str]:
        """A comment that starts like `directives` is a token."""
        if self.preprocessor:
            text = re.sub(r"(?<=\S)\\\n(?=\S)", "" if 'R"' not in text else r"\g<0>", text)
        found = list(self._scan(text.rstrip(" \t"), directives))
        if self._sees_gaps:
            found = list(self._with_gaps_that_count(found))
        if self.preprocessor:
            found = _with_sorted_includes(found)
        if self.braces:
            found = with_braces(found)
        return [
            token
            for token, following in zip(found, [*found[1:], ""], strict=False)
            if token != "," or following != "}" or re.match(self.spaces or _NEVER, ",}")
        ]

    def _scan(self, text: str, directives: str) -> Iterator[str]:
        """A preprocessor line is one token. A line break comes with the next line's indent."""
        held: list[str] = []
        in_directive = False
        for match in self._pattern.finditer(text):
            kind = match.lastgroup or ""
            token = match[kind]
            if self.spaces and match.start(kind) > match.start():
                held.append(" ")
            if kind == "token" or (kind == "comment" and re.match(directives, token)):
                if self.preprocessor and token[0] == '"' and held and _joins(held[-1], token):
                    held[-1] = held[-1][:-1] + token[1:]
                    continue
                if in_directive and token == "(" and held[1:-1] == ["define"]:
                    token = " (" if text[match.start(kind) - 1] in " \t\n/" else token
                held.append(token)
            elif kind == "directive":
                if not in_directive:
                    yield from held
                    held = []
                held.append("#")
                in_directive = True
            elif kind == "end" and in_directive:
                yield " ".join(held) + "\n"
                held, in_directive = [], False
            elif self._sees_gaps and kind != "splice" and "\n" in token:
                held.append("\n" + _indent(text, match.end()))
        yield from [" ".join(held) + "\n"] if in_directive else held

    def _with_gaps_that_count(self, found: list[str]) -> Iterator[str]:
        depth, last, gap = 0, "", ""
        indents: list[str] = []
        for token in found:
            if token == " " or token[0] == "\n":
                gap = gap if gap and token == " " else token
                continue
            if gap.startswith("\n") and self._ends_a_line(last, token, depth):
                yield _level(indents, gap) if self.reads_indents else "\n"
            elif gap and last and self.spaces and re.match(self.spaces, last[-1] + token):
                yield " "
            yield token
            depth, last, gap = depth + _NESTING.get(token, 0), token, ""

    def _ends_a_line(self, last: str, token: str, depth: int) -> bool:
        match self.breaks:
            case "indentation":
                return depth <= 0
            case "blocks":
                return last not in ("(", "[", ",") and token not in (")", "]")
            case "statements":
                return bool(last) and last not in _CONTINUING and token not in _CONTINUED
        return bool(last) and self.breaks == "always"


@cache
def lexicon(*settings: tuple[str, str | bool]) -> Lexicon:
    return Lexicon(**dict(settings))  # type: ignore[arg-type]


_INDENT = re.compile(r"[ \t]*")


def _indent(text: str, at: int) -> str:
    return match[0] if (match := _INDENT.match(text, at)) else ""


def _level(indents: list[str], indent: str) -> str:
    """How deep the line is, and whether it lines up with an earlier one."""
    is_dedent = False
    while indents and not indent.startswith(indents[-1]):
        is_dedent = bool(indents.pop())
    if indents[-1:] == [indent]:
        return f"\n{len(indents)}"
    indents.append(indent)
    return f"\n{len(indents)}{'?' * is_dedent}"


def _joins(left: str, right: str) -> bool:
    """Not where the right one would lengthen an escape."""
    is_string = len(left) > 1 and left[0] == left[-1] == '"' and len(right) > 1
    return is_string and not (right[1].isalnum() and _OPEN_ESCAPE.search(left[-20:]))


def _with_sorted_includes(found: list[str]) -> list[str]:
    done: list[str] = []
    run: list[str] = []
    for token in found:
        if token.startswith("# include "):
            run.append(token)
            continue
        if run:
            done += sorted(run)
            run = []
        done.append(token)
    return done + sorted(run)
