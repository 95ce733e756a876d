"""From the words a person typed to a command and its parameters."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from strauss_kb.core.format import shapes
from strauss_kb.core.format.text import few
from strauss_kb.core.verb.request import Request
from strauss_kb.dispatch import table, usage
from strauss_kb.dispatch.options import (
    ACTOR,
    JSON,
    STDIN,
    Option,
    awaits_subverb,
    options,
    take_verb,
)
from strauss_kb.errors import KbError, NeedStdin, did_you_mean

_FLAG = re.compile(r"(--[A-Za-z][\w-]*)(?:=(.*))?", re.S)
MAX_PURPOSE = 160  # an error is one line
# What other tools call it, where no spelling is near.
_KNOWN_AS = {
    "search": "query",
    "find": "query",
    "add": "write",
    "new": "write",
    "get": "show",
    "delete": "forget",
    "remove": "forget",
    "rm": "forget",
    "version": "--version",
}


@dataclass
class CommandLine:
    command: table.AnyCommand
    arguments: dict[str, Any] = field(default_factory=dict)
    shorthand: dict[str, Any] = field(default_factory=dict)
    json: bool = False
    actor: str | None = None

    def complete(self, request: Request, stdin: str | None) -> dict[str, Any]:
        """The parameters, with the one that comes from standard input or its shorthand."""
        command = self.command
        arguments = {**command.cli_defaults, **self.arguments}
        if command.stdin and command.shorthand and self.shorthand:
            flags = shapes.convert(self.shorthand, command.shorthand, command.name)
            arguments[command.stdin] = flags.as_input(request, arguments)
        elif command.stdin:
            arguments[command.stdin] = _piped_json(command, stdin)
        piped = command.piped
        if piped and arguments.pop(STDIN.key, False) and piped.unless not in arguments:
            given = _piped_json(command, stdin)
            if not isinstance(given, dict) or given.get(piped.keys[0]) is None:
                raise _mistake(command, f'standard input must be an object with "{piped.keys[0]}".')
            arguments |= {key: given.pop(key) for key in piped.keys if key in given}
            if given:
                request.notice(f"ignored on standard input: {few(list(given))[:200]}")
        return arguments


def _piped_json(command: table.AnyCommand, stdin: str | None) -> Any:
    if stdin is None:
        raise NeedStdin
    if not stdin.strip():
        needed = [each.flag for each in options(command) if each.shorthand and each.required]
        flags_too = f", or give {' and '.join(needed)}" if needed else ""
        raise _mistake(command, f"standard input is empty; pipe JSON in{flags_too}.")
    return shapes.parse_json(stdin, f"{command.name}: standard input")


def parse(argv: Sequence[str]) -> CommandLine | str:
    """A string is the whole answer: help, or the version."""
    cut = argv.index("--") if "--" in argv else len(argv)
    words, literal = list(argv[:cut]), argv[cut + 1 :]
    verb = take_verb(words)
    wants_help = "--help" in words or "-h" in words
    if verb == "help":
        verb, wants_help = take_verb(words), True
    if verb is None:
        if "--version" in words or "-v" in words:
            return usage.version()
        if words and not wants_help:
            given = " ".join(words)[:80]
            raise KbError("invalid-input", f"no command in {given!r}; see `strauss-kb --help`")
        return usage.overview(everything="--all" in words)
    if verb in usage.CLIENT_VERBS:
        raise KbError("invalid-input", f"put {verb} first, as in `strauss-kb {verb} --help`")
    if awaits_subverb(verb, words):
        if (subverb := take_verb(words)) is None:
            return usage.family(verb)
        verb = f"{verb} {subverb}"
    command = table.by_name(verb)
    if verb == "completion":
        from strauss_kb.dispatch.completion.verb import completion as command
    if command is None or command.tool_only:
        known = {*table.MODULES, *usage.OWN_VERBS, "--version"} - {verb}
        hint = did_you_mean(_KNOWN_AS.get(verb, verb), known)
        raise KbError(
            "invalid-input", f"unknown command {verb[:80]!r}.{hint} See `strauss-kb --help`."
        )
    return usage.of(command) if wants_help else _read(command, words, literal)


def command_of(argv: Sequence[str]) -> table.AnyCommand | None:
    try:
        line = parse(argv)
    except KbError:
        return None
    return None if isinstance(line, str) else line.command


def is_unsafe_to_repeat(argv: Sequence[str]) -> bool:
    """Whether running this twice could differ from running it once."""
    command = command_of(argv)
    return command is not None and command.unsafe_to_repeat


def _read(command: table.AnyCommand, words: list[str], literal: Sequence[str]) -> CommandLine:
    known = options(command)
    flags = {option.flag: option for option in known if not option.word}
    values: dict[Option, Any] = {}
    positional = []
    stream = iter(words)
    for word in stream:
        if command.writes and re.fullmatch("-[A-Za-z]+", word):
            raise _mistake(command, f"unknown flag {word}; put text like this after `--`.")
        if not (match := _FLAG.fullmatch(word)):
            positional.append(word)
        elif option := flags.get(match[1]):
            value = _value(command, option, match[2], stream)
            if option.kind == "list":
                values.setdefault(option, []).extend(value)
            elif values.setdefault(option, value) != value:
                raise _mistake(command, f"{option.flag} is given twice.")
        elif match[1] != "--bundle":
            hint = did_you_mean(match[1], flags) or _purpose(command)
            raise _mistake(command, f"unknown flag {match[1]}.{hint}")
        elif match[2] is None:  # scripts pass it to every verb, even those that open no base
            next(stream, None)
    values |= _place(command, [o for o in known if o.word], [*positional, *literal])
    line = CommandLine(command, json=values.pop(JSON, False), actor=values.pop(ACTOR, None))
    for option, value in values.items():
        (line.shorthand if option.shorthand else line.arguments)[option.key] = value
    for option in known:
        if option.required and option not in values and (line.shorthand or not option.shorthand):
            problem = f"{usage.spelled(option)} is required. {usage.described(option)}"
            raise _mistake(command, problem)
    return line


def _value(
    command: table.AnyCommand, option: Option, inline: str | None, rest: Iterator[str]
) -> Any:
    if option.kind == "switch":
        if inline is not None:
            raise _mistake(command, f"{option.flag} takes no value.")
        return True
    text = next(rest, "") if inline is None else inline
    if not text or (inline is None and _FLAG.fullmatch(text)):
        raise _mistake(command, f"{option.flag} needs a value.")
    if option.kind == "number":
        if not re.fullmatch(r"0*[1-9][0-9]{0,17}", text):
            raise _mistake(command, f"{option.flag} needs a positive integer, not {text[:40]!r}.")
        return int(text)
    if option.commas:
        return [item.strip() for item in text.split(",") if item.strip()]
    return [text] if option.kind == "list" else text


def _place(command: table.AnyCommand, slots: list[Option], words: list[str]) -> dict[Option, Any]:
    values: dict[Option, Any] = {}
    for slot in slots:
        if words and slot.kind == "number":
            named = slot._replace(flag=usage.spelled(slot))
            values[slot] = _value(command, named, words.pop(0), iter(()))
        elif words and slot.word == "one":
            values[slot] = words.pop(0)
        elif words:
            values[slot], words = words if slot.kind == "list" else " ".join(words).strip(), []
    if words:
        raise _mistake(command, f"unexpected {words[0][:80]!r}; quote a value that has spaces.")
    return values


def _purpose(command: table.AnyCommand) -> str:
    """A flag that is near to none suggests that the verb was taken for something else."""
    said = command.help if len(command.help) <= MAX_PURPOSE else command.summary
    return f" What it is for: {said}"


def _mistake(command: table.AnyCommand, problem: str) -> KbError:
    return KbError(
        "invalid-input", f"{command.name}: {problem} See `strauss-kb {command.name} --help`."
    )
