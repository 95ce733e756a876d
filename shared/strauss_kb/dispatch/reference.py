"""The command reference: `python -m strauss_kb.dispatch.reference > docs/reference/commands.md`."""

from collections.abc import Iterator
from typing import Any

from strauss_kb.dispatch import table, usage
from strauss_kb.dispatch.completion.verb import completion
from strauss_kb.dispatch.options import ACTOR, JSON, STDIN, options
from strauss_kb.dispatch.schemas import result_schema

INTRODUCTION = """\
<!-- Generated from the command table: python -m strauss_kb.dispatch.reference -->
# Commands

A verb that names a tool is also an MCP tool and a method on the socket, with the parameter names
given here. `watch` and `daemon` are in [The daemon](daemon.md).

| Flag | Parameter | Meaning |
|---|---|---|
| `--bundle PATH` | `bundlePath` | The base. Default: `.strauss/kb` in the workspace |
| `--json` | | JSON, also on a terminal and for verbs that otherwise print text |
| `--actor NAME` | | On verbs that write: who is writing. Default: `$STRAUSS_KB_ACTOR` |
| `--` | | What follows is text, not flags |

The workspace is the nearest directory at or above the current one that holds `.strauss/` or
`.git`, else the current one. The home directory counts only when you are in it. Paths on the
command line are relative to the current directory; anchor paths in JSON, to the workspace.

Results go to standard output, in a readable form on a terminal. In a pipe they are JSON, unless the
verb's entry says text. An error is one line on standard error, with exit 1. A failed check prints
its result and exits 1. Whatever an answer skipped or cut is named on standard error.
"""


def reference() -> str:
    blocks = [INTRODUCTION.rstrip()]
    for heading, verbs in table.GROUPS.items():
        blocks.append(f"## {heading}")
        for command in filter(None, map(table.by_name, verbs)):
            blocks += _entry(command)
    blocks += ["## Your shell", *_entry(completion)]
    return "\n\n".join(blocks) + "\n"


def _entry(command: table.AnyCommand) -> Iterator[str]:
    if command.tool_only:
        yield from (f"### {command.tool}", f"A tool only. {command.help}")
        return
    yield f"### {command.name}"
    yield f"```\n{usage.synopsis(command)}\n```"
    yield command.help
    rows = [
        f"| `{usage.spelled(option)}` | {'' if option.shorthand else f'`{option.key}`'} "
        f"| {usage.described(option)} |"
        for option in sorted(options(command), key=lambda option: not option.word)
        if option not in (JSON, ACTOR, STDIN) and option.flag != "--bundle"
    ]
    if command.stdin:
        rows.append(f"| standard input | `{command.stdin}` | JSON. |")
    if command.piped:
        keys = ", ".join(f"`{key}`" for key in command.piped.keys)
        rows.append(f"| `{STDIN.flag}` | {keys} | {STDIN.description} |")
    if rows:
        yield "\n".join(["| Argument | Parameter | Meaning |", "|---|---|---|", *rows])
    tool = f"Tool: `{command.tool}`. " if command.tool else ""
    piped = " In a pipe it is text, unless you pass `--json`." if command.text else ""
    yield f"{tool}Result: {_shape(result_schema(command))}.{piped}"


def _shape(schema: dict[str, Any]) -> str:
    if "anyOf" in schema:
        return ", or ".join(map(_shape, schema["anyOf"]))
    if "items" in schema:
        return f"a list of {_shape(schema['items'])}"
    if "properties" not in schema:
        return "text" if schema.get("type") == "string" else "an object"
    required = schema.get("required", ())
    return f"`{{{', '.join(key + '?' * (key not in required) for key in schema['properties'])}}}`"


if __name__ == "__main__":
    print(reference(), end="")
