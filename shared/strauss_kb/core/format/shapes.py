"""Check loose data against a typed shape, and say in a user's words what does not fit."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any, TypeVar

import msgspec

from strauss_kb.errors import KbError, did_you_mean

T = TypeVar("T")

_NOT_JSON = re.compile(r"^[ \t]*(```|//|/\*|#)", re.M)


def convert(data: object, shape: type[T], context: str) -> T:
    try:
        return msgspec.convert(data, shape)
    except msgspec.ValidationError as error:
        raise KbError("invalid-input", f"{context}: {explain(error, shape)}") from None
    except UnicodeEncodeError:
        raise KbError("invalid-input", f"{context}: the input is not valid Unicode") from None


def plain(value: object) -> Any:
    """Structs and tuples as the dicts and lists that YAML and JSON hold."""
    return msgspec.json.decode(msgspec.json.encode(value))


def parse_json(text: str, what: str) -> Any:
    text = text.removeprefix("\ufeff")
    if not text.strip():
        raise KbError("invalid-input", f"{what} is not valid JSON: it is empty")
    try:
        return msgspec.json.decode(text)
    except RecursionError:
        raise KbError("too-large", f"{what} is nested too deeply to be read as JSON") from None
    except (msgspec.DecodeError, UnicodeEncodeError) as error:
        cause = str(error).removeprefix("JSON is malformed: ")
        cause = re.sub(r"\(byte (\d+)\)", lambda at: _place(text, int(at[1])), cause)
        advice = "check its quotes, commas and brackets"
        if aside := _NOT_JSON.search(text):
            advice = f"remove its {'code fence' if aside[1] == '```' else 'comments'}"
        raise KbError("invalid-input", f"{what} is not valid JSON: {cause}; {advice}") from None


def misspelt(keys: Iterable[str], known: Collection[str]) -> Iterator[str]:
    """A note on each key that is a known one but for its letter case or what joins its words."""
    for key in (key for key in keys if key not in known):
        if meant := [name for name in known if _letters(name) == _letters(key)]:
            yield f"the key {key} is not read; spell it {meant[0]}"


def _letters(key: str) -> str:
    return re.sub(r"[\s_-]", "", key).lower()


def _place(text: str, byte: int) -> str:
    lines = text.encode()[:byte].decode(errors="ignore").split("\n")
    return f"at line {len(lines)}, column {len(lines[-1]) + 1}"


def path_of(error: msgspec.ValidationError) -> list[str | int]:
    """The keys and indexes that lead to what does not fit."""
    problem, _, place = str(error).partition(" - at `")
    steps = [int(step) if step.isdecimal() else step for step in re.findall(r"\w+", place)]
    return steps + re.findall(r"^Object contains unknown field `(.*)`", problem)


def explain(error: msgspec.ValidationError, shape: Any) -> str:
    problem, _, place = str(error).partition(" - at `")
    path = place.rpartition("$")[2].strip(".`")
    expected = _type_at(shape, path)
    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", problem, re.S):
        keys = [field.encode_name for field in getattr(expected, "fields", ())]
        hint = did_you_mean(unknown[1], keys) or f" Known keys: {', '.join(keys) or 'none'}."
        problem = f"unknown key {unknown[1][:80]!r}.{hint}"
    elif missing := re.fullmatch(r"Object missing required field `(.*)`", problem):
        path, problem = f"{path}.{missing[1]}".lstrip("."), "is required"
    elif wrong := re.fullmatch(r"Invalid enum value (.*)", problem, re.S):
        values = [str(value) for value in getattr(expected, "values", ())]
        hint = did_you_mean(wrong[1].strip("'"), values)
        problem = f"{wrong[1][:80]} is not one of {', '.join(values)}.{hint}"
    elif problem == "Expected `str` of length >= 1":
        problem = "must not be empty"
    else:
        problem = problem[0].lower() + problem[1:].replace("`", "").replace(" | null", "")
    return f"{path}: {problem}" if path else problem


def _type_at(shape: Any, path: str) -> Any:
    from msgspec.inspect import type_info

    found = bare(type_info(shape))
    for step in re.findall(r"\[[^]]*]|\w+", path):
        if step.startswith("["):
            found = bare(getattr(found, "item_type", None) or getattr(found, "value_type", None))
        else:
            fields = {field.encode_name: field.type for field in getattr(found, "fields", ())}
            found = bare(fields.get(step))
    return found


def bare(info: Any) -> Any:
    """A msgspec type description without its annotations or its `| None`."""
    from msgspec.inspect import Metadata, UnionType

    while isinstance(info, Metadata | UnionType):
        info = info.type if isinstance(info, Metadata) else info.types[0]
    return info
