"""How a command's parameters are spelled on the command line."""

from functools import cache
from typing import Any, Literal, NamedTuple

from msgspec import inspect

from strauss_kb.core.format.shapes import bare
from strauss_kb.core.verb.command import Completes
from strauss_kb.dispatch.table import MODULES, AnyCommand, family

Kind = Literal["switch", "number", "text", "list"]
_KINDS: dict[type, Kind] = {
    inspect.BoolType: "switch",
    inspect.IntType: "number",
    inspect.ListType: "list",
}


class Option(NamedTuple):
    key: str  # the parameter's name in JSON
    flag: str
    kind: Kind
    description: str
    required: bool = False
    word: Literal["one", "rest", None] = None
    commas: bool = False
    choices: tuple[str, ...] = ()
    default: object = None
    shorthand: bool = False
    completes: Completes = None


JSON = Option("json", "--json", "switch", "Print JSON, on a terminal too.")
STDIN = Option("stdin", "--stdin", "switch", "Read the input as JSON from standard input.")
ACTOR = Option("actor", "--actor", "text", "Who is writing. Default: $STRAUSS_KB_ACTOR.")


def _options_of(params: Any, shorthand: bool) -> list[Option]:
    struct: Any = inspect.type_info(params)
    found = []
    for field in struct.fields:
        extra = getattr(field.type, "extra", None) or {}
        if extra.get("hidden"):
            continue
        value = bare(field.type)
        found.append(
            Option(
                key=field.encode_name,
                flag="--" + (extra.get("flag") or field.name.replace("_", "-")),
                kind=_KINDS.get(type(value), "text"),
                description=field.type.extra_json_schema["description"],
                required=field.required,
                word=extra.get("word"),
                commas=extra.get("commas", False),
                choices=getattr(bare(getattr(value, "item_type", value)), "values", ()),
                default=field.default if isinstance(field.default, int | str) else None,
                shorthand=shorthand,
                completes=extra.get("completes"),
            )
        )
    return sorted(found, key=lambda option: option.flag == "--bundle")


@cache
def options(command: AnyCommand) -> list[Option]:
    return [
        *(_options_of(command.shorthand, True) if command.shorthand else ()),
        *([STDIN] if command.piped else ()),
        *_options_of(command.params, False),
        *([ACTOR] if command.writes else ()),
        *([JSON] if command.result is not str else ()),
    ]


TAKES_VALUE_BEFORE_VERB = ("--bundle", "--actor")


def take_verb(words: list[str]) -> str | None:
    for position, word in enumerate(words):
        is_value = position > 0 and words[position - 1] in TAKES_VALUE_BEFORE_VERB
        if not word.startswith("-") and not is_value:
            return words.pop(position)
    return None


def awaits_subverb(verb: str, words: list[str]) -> bool:
    """Whether the name has a second word: always after `state`, and in `setup search`."""
    if verb in MODULES:
        return f"{verb} {take_verb(list(words))}" in MODULES
    return bool(family(verb))
