"""Slips of the hand that know no syntax. Another parser says which of them change the meaning."""

import re
from functools import lru_cache

from own_parsers import PARSERS

SLIPS = {
    "add a space": (r"(?<=\S)(?=\S)", " "),
    "double a space": (r"(?<=\S) ", "  "),
    "drop a space": (r"(?<=\S) ", ""),
    "space at the end": (r"(?<=\S)$", " "),
    "break a line": (r"(?<=\S) ", "\n"),
    "join lines": (r"\n[ \t]*", " "),
    "blank line": (r"\n", "\n\n"),
    "indent": (r"(?<=\n)", "  "),
    "dedent": (r"(?<=\n)(\t| {1,2})", ""),
    "swap lines": (r"(?<=\n)(.+\n)(.+\n)", r"\2\1"),
    "drop a line": (r"(?<=\n).+\n", ""),
    "double a line": (r"(?<=\n).+\n", r"\g<0>\g<0>"),
    "drop a mark": (r"[^\w\s]", ""),
    "double a mark": (r"[^\w\s]", r"\g<0>\g<0>"),
    "quote a word": (r"\b\w+\b", r'"\g<0>"'),
    "drop quotes": (r"""(["'])(.*?)\1""", r"\2"),
    "other quotes": (r'"(.*?)"', r"'\1'"),
    "case of a letter": (r"[A-Za-z]", lambda found: found[0].swapcase()),
    "add a letter": (r"(?<=\w)\b", "z"),
    "number": (r"(?<=\d)\b", "1"),
}
_TRIES = 2


@lru_cache(maxsize=4)
def meaning(language, text):
    """None if the parser refuses it."""
    try:
        return PARSERS[language](text)
    except Exception:  # each has errors of its own
        return None


def stretch(text, language, lines):
    """Where a slip is in the definition. Above its first line is no part of it."""
    rows = text.split("\n")
    first = lines[0] + (language == "markdown")  # the heading is its name
    start, end = (len("\n".join([*rows[:count], ""])) for count in (first - 1, lines[1]))
    if language == "notebook":  # what follows the last line's own break is the next statement
        end = start + len(text[start:end].removesuffix('\\n",\n'))
    return start + 1, end - 1


def slips(text, within, kind, chance):
    """The file after that slip, at a few places."""
    pattern, new = SLIPS[kind]
    places = [*re.compile(pattern, re.M).finditer(text, *within)]
    for at in chance.sample(places, min(len(places), _TRIES)):
        yield text[: at.start()] + (new(at) if callable(new) else at.expand(new)) + text[at.end() :]


def has_its_lines(outline, defined):
    """Whether a slip in them can be in nothing but it."""
    start, end = outline.lines(defined)

    def shares_a_line(other):
        first, last = outline.lines(other)
        if any(ours != theirs for ours, theirs in zip(defined.chain, other.chain, strict=False)):
            return first <= end and start <= last
        is_around = other.kind in ("field", "attribute") and len(other.chain) < len(defined.chain)
        return is_around and (first == start or last == end)  # as a field is around its argument

    return not defined.local and not any(map(shares_a_line, outline.definitions))


def edited(text, language, lines, chance, seen):
    """As `real_edits.edited`."""
    before, within = meaning(language, text), stretch(text, language, lines)
    for kind in sorted(SLIPS, key=lambda kind: (seen[kind], kind)) if before is not None else ():
        for after in slips(text, within, kind, chance):
            if meaning(language, after) not in (None, before):
                return kind, after
    return None, text
