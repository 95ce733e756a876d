"""From where libyaml gave up to the line a person would fix, and what to do there."""

import re
from typing import Any

MAX_DEPTH = 32
TOO_DEEP = f"YAML is nested deeper than the limit of {MAX_DEPTH} levels"
NO_BREAK_SPACE = "a no-break space stands where YAML needs a space; retype it"

_NO_SPACE = re.compile(r" *(?:-|\w+:)?\xa0")
_OPEN_QUOTE = "a quote is not closed; close it, or put the whole value in the other kind of quotes"
_CAUSES = {
    "nesting depth": TOO_DEEP,  # libyaml scans ahead, so it can meet its own limit first
    "mapping values are not allowed": "a value holds an unquoted colon; put the value in quotes",
    "could not find expected ':'": (
        "not a `key: value` line; add the colon and a space, indent a wrapped value, "
        "or close the frontmatter with --- above it"
    ),
    "end of stream": _OPEN_QUOTE,
    "invalid Unicode": "an escape that is not a whole character; type the character itself",
    "escape|hexdecimal": "a backslash inside double quotes starts an escape; use single quotes",
}


def line_at(text: str, position: int) -> int:
    """As editors and git count: libyaml also counts U+2028, U+0085 and a lone CR."""
    return text.count("\n", 0, position) + 1


def diagnose(error: Any, text: str, last_event: Any) -> tuple[str, int]:
    """The cause and its line."""
    problem, lines = str(error.problem), text.split("\n")
    noticed = line_at(text, error.problem_mark.index)
    begun = line_at(text, (error.context_mark or error.problem_mark).index)
    if getattr(last_event, "style", None) in ("'", '"'):
        opened = line_at(text, last_event.start_mark.index)
        if opened < noticed == line_at(text, last_event.end_mark.index):
            return _OPEN_QUOTE, opened  # it ran on to the next value's opening quote
    if "flow" in str(error.context) and _leaves_block(lines[begun - 1 : noticed]):
        return "a [ or { is not closed; close it, or put the value in quotes", begun
    # Without its space a key is no key, and reads as text that runs on to the next one.
    if noticed > 1 and problem.startswith("mapping values") and _NO_SPACE.match(lines[noticed - 2]):
        return NO_BREAK_SPACE, noticed - 1
    row = begun if "could not find" in problem or "end of stream" in problem else noticed
    return _cause(problem, lines[row - 1], error.problem_mark.column), row


def _leaves_block(lines: list[str]) -> bool:
    depths = [len(line) - len(line.lstrip()) for line in lines]
    return len(lines) > 1 and depths[-1] <= depths[0]


def _cause(problem: str, line: str, column: int) -> str:
    if re.match(r" *\t", line):
        return "a tab is used for indentation; indent with spaces"
    if _NO_SPACE.match(line):
        return NO_BREAK_SPACE
    if problem.startswith("mapping values") and re.fullmatch(r" +\w+", line[:column]):
        return "a key is indented under a value; line it up with its neighbours, or quote the value"
    for pattern, cause in _CAUSES.items():
        if re.search(pattern, problem):
            return cause
    return f"invalid YAML: {problem}; check the indentation, and quote values with punctuation"
