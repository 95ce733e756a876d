"""`completion`. Like `--help` it is a view of the table, so it is not a row in it."""

import re
import shlex
from importlib import resources
from typing import Annotated, Literal

from strauss_kb.core.format.text import flatten
from strauss_kb.core.verb.command import Params, arg, command
from strauss_kb.core.verb.request import Request
from strauss_kb.dispatch import table
from strauss_kb.dispatch.completion.candidates import candidates
from strauss_kb.errors import KbError

Shell = Literal["bash", "zsh", "fish"]
FILES = ":files"  # tells the script to complete file names in the shell's own way
MAX_DESCRIPTION = 80


class Completion(Params, kw_only=True):
    shell: Annotated[Shell, arg("Your shell.", word="one")]
    line: Annotated[str | None, arg("Print what may follow this line. The script uses it.")] = None


@command(cli_only=True)
def completion(request: Request, params: Completion) -> str:
    """Print the script that completes verbs, flags and ids in your shell.

    Put `eval "$(strauss-kb completion bash)"` in ~/.bashrc, or the same with zsh in ~/.zshrc.
    For fish, put `strauss-kb completion fish | source` in config.fish.
    """
    if params.line is None:
        return (resources.files(__package__) / f"script.{params.shell}").read_text("utf-8")
    if not (words := _arguments(params.line)):
        return ""
    try:
        found = candidates(request, words[:-1], words[-1], _named)
    except (KbError, OSError):  # a prompt is no place for an error
        return ""
    if found is None:
        return FILES
    return "\n".join(_row(params.shell, words[-1], *each) for each in found.items())


def _named(verb: str) -> table.AnyCommand | None:
    command = completion if verb == completion.name else table.by_name(verb)
    return None if command is None or command.tool_only else command


def _arguments(line: str) -> list[str]:
    """The words after the program's name. The last is the one being typed, and may be empty."""
    for closing_quote in ("", '"', "'"):
        try:
            *words, last = shlex.split(line.replace("\\\n", "") + "." + closing_quote)
        except ValueError:
            continue
        while words and re.match(r"\w+=", words[0]):
            del words[0]
        return [*words, last.removesuffix(".")][1:]
    return []


def _row(shell: Shell, typed: str, word: str, description: str) -> str:
    if shell == "bash":  # it replaces only what follows the last `=` or `:`
        return word[max(typed.rfind("="), typed.rfind(":")) + 1 :]
    description = flatten(description)[:MAX_DESCRIPTION]
    if shell == "fish":
        return f"{word}\t{description}"
    escaped = (re.sub(r"[\\:]", r"\\\g<0>", text) for text in (word, description) if text)
    return ":".join(escaped)
