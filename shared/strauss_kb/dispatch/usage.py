"""The text of `--help` and `--version`."""

from collections.abc import Iterable

from strauss_kb.dispatch import table
from strauss_kb.dispatch.options import Option, options

WIDTH = 96
_OWN_HEADING = "This machine"
# These manage the client's own process or connection, so the client answers them itself.
CLIENT_VERBS = {
    "watch": "Print changes to records, and drift, as they happen.",
    "daemon": "Start, inspect or stop the background daemon.",
}
# The command line's own verbs, which are in no table and are not tools.
OWN_VERBS = CLIENT_VERBS | {"completion": "Print the Tab completion script for bash, zsh or fish."}


def version() -> str:
    from importlib import metadata

    return metadata.version("strauss-kb") + "\n"


def overview(*, everything: bool) -> str:
    shown = list(table.GROUPS)[: None if everything else 1]
    groups = {heading: summaries(table.GROUPS[heading]) for heading in shown}
    groups |= {_OWN_HEADING: OWN_VERBS} if everything else {}
    width = max(len(verb) for verbs in groups.values() for verb in verbs)
    others = [heading for heading in (*table.GROUPS, _OWN_HEADING) if heading not in groups]
    rest = f"`strauss-kb --help --all` lists the rest: {' · '.join(others)}."
    return "\n".join(
        [
            "strauss-kb: what a team decided and learned, and whether it still holds.\n",
            "Usage: strauss-kb [--bundle PATH] <command> [arguments]\n",
            *(f"{heading}\n{_columns(verbs, width)}" for heading, verbs in groups.items()),
            *([f"{_wrapped(rest)}\n"] if others else []),
            "`strauss-kb <command> --help` explains one command. Output is readable on a terminal.",
            "In a pipe it is JSON, but reports such as check and brief stay text: scripts should",
            "pass --json. STRAUSS_KB_ACTOR names the writer, such as human:me.\n",
        ]
    )


def family(verb: str) -> str:
    rows = summaries(table.family(verb))
    return f"Usage: strauss-kb {verb} <command>\n\n{_columns(rows, max(map(len, rows)))}"


def summaries(verbs: Iterable[str]) -> dict[str, str]:
    return {each.name: each.summary for each in table.commands(verbs) if not each.tool_only}


def of(command: table.AnyCommand) -> str:
    words_first = sorted(options(command), key=lambda option: not option.word)
    rows = {spelled(option): _need(option) + described(option) for option in words_first}
    table_text = _columns(rows, min(max(map(len, rows), default=0), 28))
    longer = summaries(table.family(command.name))
    also = f"\nSee also:\n{_columns(longer, max(map(len, longer)))}" if longer else ""
    return f"Usage: {synopsis(command)}\n\n{_wrapped(command.help)}\n\n{table_text}{also}"


def synopsis(command: table.AnyCommand) -> str:
    shown = [o for o in options(command) if o.word or (o.required and not o.shorthand)]
    words = [spelled(o) if o.required else f"[{spelled(o)}]" for o in shown]
    source = ["[< input.json]" if command.shorthand else "< input.json"] if command.stdin else []
    return " ".join(["strauss-kb", command.name, *words, "[flags]", *source])


def spelled(option: Option) -> str:
    if option.word:
        return f"<{option.flag[2:]}{'...' if option.word == 'rest' else ''}>"
    value = {"switch": "", "number": " N"}.get(option.kind, " A,B" if option.commas else " VALUE")
    return option.flag + value


def described(option: Option) -> str:
    notes = [option.description]
    if option.choices and option.kind != "switch":
        notes.append(f"One of: {', '.join(map(str, option.choices))}.")
    if option.kind == "list" and not option.word and not option.commas:
        notes.append("Repeatable.")
    if option.default:
        notes.append(f"Default: {option.default}.")
    return " ".join(notes)


def _need(option: Option) -> str:
    if option.word or not option.required:  # the synopsis shows which words are needed
        return ""
    return "Required, unless JSON is piped in. " if option.shorthand else "Required. "


def _columns(rows: dict[str, str], width: int) -> str:
    return "".join(
        _wrapped(text, f"  {name:<{width}}  ", " " * (width + 4)) + "\n"
        for name, text in rows.items()
    )


def _wrapped(text: str, first: str = "", rest: str = "") -> str:
    import textwrap

    return textwrap.fill(
        text, WIDTH, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False
    )
