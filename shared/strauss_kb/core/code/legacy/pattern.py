"""Finding a symbol without a grammar. Stored hashes depend on every quirk here.

Quantifiers are possessive, so that no line can make a pattern backtrack.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from strauss_kb.core.code.legacy.tokens import WHITESPACE

MAX_NAME_LENGTH = 300
_MAX_PARENT_DISTANCE = 50
_MAX_HEADER_LINES = 21

_SPACE = f"[{WHITESPACE}]"
_DECLARES = rf"(?:function|class|interface|type|enum|const|let|var|def){_SPACE}++"
_MODIFIERS = rf"^{_SPACE}*+(?:(?:export|readonly|pub|static|private|public|protected){_SPACE}++)*"
_ASSIGNS = rf"{_SPACE}*+[:=]"

# A tier is what stands before the name, and what after.
Tier = tuple[str, str]
_MENTION = (r"\b", r"\b")
FULL_TIERS = ((_DECLARES, r"\b"), (r"\b", _ASSIGNS), (r"\b", rf"{_SPACE}*+\("), _MENTION)
NARROW_TIERS = ((_DECLARES, r"\b"), (_MODIFIERS, _ASSIGNS))

_INDENTED_HEADER = (
    rf"{_SPACE}*+(?:async{_SPACE}++)?(?:def|class){_SPACE}++[A-Za-z_]\w*+{_SPACE}*+[(:]"
)
_OPENER = re.compile(r"//|/\*|['\"`]")
_UP_TO_CLOSER = {
    "/*": re.compile(r"(?s).*?\*/"),
    **{quote: re.compile(rf"(?s)(?:[^\\{quote}]++|\\.)*+{quote}") for quote in "'\"`"},
}


def find(lines: Sequence[str], symbol: str, tiers: Sequence[Tier]) -> tuple[int, int] | None:
    """The first and last line, from 1."""
    rows = matching_rows(lines, symbol, tiers)
    if len(rows) != 1:
        return None
    indented = re.match(_INDENTED_HEADER, lines[rows[0]], re.ASCII)
    last = (_end_by_indent if indented else _end_by_braces)(lines, rows[0])
    return None if last is None else (rows[0] + 1, last + 1)


def matching_rows(lines: Sequence[str], symbol: str, tiers: Sequence[Tier]) -> list[int]:
    """Those of the first tier that has any, narrowed to the nearest below the symbol's parent."""
    *outer, name = symbol.split(".")
    rows = next(filter(None, (_rows(lines, name, tier) for tier in tiers)), [])
    if len(rows) < 2 or not outer:
        return rows
    parents = _rows(lines, outer[-1], _MENTION)
    distances = {row: row - parents[n - 1] for row in rows if (n := bisect_right(parents, row))}
    nearest = min(distances.values(), default=None)
    if nearest is None or nearest > _MAX_PARENT_DISTANCE:
        return rows
    return [row for row, distance in distances.items() if distance == nearest]


def declared_names(text: str) -> list[str]:
    """What looks declared or assigned. Only for suggestions: not every one resolves."""
    pattern = rf"(?m){_DECLARES}(\w++)|^[ \t]*+(?:\w++ ){{0,5}}(\w++) *+[:=(]"
    return [declared or assigned for declared, assigned in re.findall(pattern, text, re.ASCII)]


def _rows(lines: Sequence[str], name: str, tier: Tier) -> list[int]:
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        return []
    pattern = re.compile(tier[0] + re.escape(name) + tier[1], re.ASCII)
    return [row for row, line in enumerate(lines) if name in line and pattern.search(line)]


def _stripped(lines: Iterable[str]) -> Iterator[str]:
    """Each line less its strings and C-style comments."""
    inside = None
    for line in lines:
        kept, at = [], 0
        while True:
            if inside:
                closed = _UP_TO_CLOSER[inside].match(line, at)
                if not closed:
                    break
                at, inside = closed.end(), None
            opener = _OPENER.search(line, at)
            kept.append(line[at : opener.start() if opener else None])
            if not opener or opener[0] == "//":
                break
            at, inside = opener.end(), opener[0]
        if inside in ("'", '"'):
            inside = None
        yield "".join(kept)


def _end_by_braces(lines: Sequence[str], first: int) -> int | None:
    depth, opened = 0, False
    for row, code in enumerate(_stripped(islice(lines, first, None)), first):
        for mark in re.findall("[{};]", code):
            if mark == "{":
                depth, opened = depth + 1, True
            elif mark == "}":
                depth = max(depth - 1, 0)
            elif not opened:
                return row
        if opened and not depth:
            return row
    return None


def _end_by_indent(lines: Sequence[str], first: int) -> int | None:
    for row, line in enumerate(lines[first : first + _MAX_HEADER_LINES], first):
        code = next(_stripped([line])).rstrip(WHITESPACE)
        if code.endswith(":"):
            return _end_of_block(lines, row + 1, _indent(lines[first]))
        if ":" in code:
            return row
    return None


def _end_of_block(lines: Sequence[str], first: int, outer_indent: int) -> int | None:
    last = None
    for row in range(first, len(lines)):
        indent = _indent(lines[row])
        if indent < len(lines[row]):
            if indent <= outer_indent:
                break
            last = row
    return last


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(WHITESPACE))
