"""What a request can end in, other than an answer."""

from collections.abc import Iterable, Sequence
from typing import Literal

Code = Literal[
    "invalid-input",
    "not-found",
    "conflict",
    "refused",
    "frozen",
    "too-large",
    "busy",
    "io",
]


class KbError(Exception):
    """A refusal: a stable `code` for programs, and one line that names the way out."""

    def __init__(self, code: Code, message: str) -> None:
        super().__init__(message)
        self.code = code
        self.message = message


class RunLocally(Exception):
    """The work needs the caller's own process. Nothing has run."""


class NeedStdin(Exception):
    """The verb reads standard input, which was not sent. Nothing has run."""


def did_you_mean(word: str, choices: Iterable[str], most: int = 1) -> str:
    """A sentence offering the nearest choices, with a space before it; empty if none is near."""
    from difflib import get_close_matches

    spellings = {choice.lower(): choice for choice in choices}
    near = get_close_matches(word[:200].lower(), spellings, n=most)
    return offering([spellings[match] for match in near])


def offering(near: Sequence[str]) -> str:
    return f" Did you mean {' or '.join(near)}?" if near else ""
