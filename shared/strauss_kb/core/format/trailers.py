"""The `Kb-` lines of a commit message. Git's own parser reads only the last paragraph."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from strauss_kb.core.format.text import flatten, headline
from strauss_kb.errors import did_you_mean

STARTERS = {
    "decision": "decision",
    "fact": "fact",
    "constraint": "constraint",
    "risk": "risk",
    "question": "open-question",
}
DETAILS = ("why", "rejected", "anchor", "tag", "link", "supersedes")
LINE_PATTERN = "^[[:space:]]*kb-"  # for git's --grep: the messages worth parsing
_KEYS = (*STARTERS, *DETAILS)
_TRAILER = re.compile(r"([ \t]*)kb-([\w-]+)[ \t]*(:?)(.*)", re.I)


@dataclass
class Claim:
    """One record, as its trailers give it."""

    type: str
    title: str
    details: dict[str, list[str]] = field(default_factory=lambda: {key: [] for key in DETAILS})


class Trailers(NamedTuple):
    claims: list[Claim]
    problems: list[str]


def parse_trailers(message: str) -> Trailers:
    found = Trailers([], [])
    claim = None
    for number, line in enumerate(_unfolded(message)):
        if not (parts := _TRAILER.match(line)):
            continue
        indent, key, colon, value = parts[1], parts[2].lower(), parts[3], flatten(parts[4])
        if key not in _KEYS and (indent or not colon or number == 0):
            continue  # prose that happens to start with "kb-"
        if key not in DETAILS and not did_you_mean(key, DETAILS):
            claim = None  # the details of a broken record must not go to the one before it
        if key not in _KEYS:
            near = did_you_mean(key, [each.title() for each in _KEYS])
            problem = f"is not a known trailer.{near.replace('mean ', 'mean Kb-')}"
        elif number == 0:
            problem = "is the subject; put trailers below it"
        elif indent:
            problem = "is indented; start it at the margin"
        elif not (colon and value):
            problem = f"needs a colon and a value, as in Kb-{key.title()}: text"
        elif key in STARTERS:
            found.claims.append(claim := Claim(STARTERS[key], value))
            continue
        elif claim:
            claim.details[key].append(value)
            continue
        else:
            problem = "belongs to no record; put it after a Kb-Decision, Kb-Fact or the like"
        found.problems.append(f"`{headline(line)}` {problem}")
    return found


def _unfolded(message: str) -> Iterator[str]:
    """An indented line continues the trailer above it. So does prose that an editor wrapped."""
    pieces: list[str] = []
    for line in re.split(r"\r\n?|\n", message):
        if pieces and line.startswith((" ", "\t")) and line.strip():
            pieces.append(line)
            continue
        in_prose = pieces and re.match("kb-(why|rejected)", pieces[0], re.I)
        if in_prose and line.strip() and not re.match(r"[\w-]+: |kb-|\(cherry picked", line, re.I):
            pieces.append(f" {line}")
            continue
        if pieces:
            yield "".join(pieces)
        pieces = [line] if line[:3].lower() == "kb-" else []
        if not pieces:
            yield line
    if pieces:
        yield "".join(pieces)
