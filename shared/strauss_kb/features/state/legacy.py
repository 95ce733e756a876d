"""Reading the hand-written files that came before JSON: singletons and free-text markers."""

import re
from contextlib import suppress
from textwrap import dedent
from typing import Any

from strauss_kb.core.format import document, yaml_text
from strauss_kb.core.format.yaml_errors import MAX_DEPTH, TOO_DEEP
from strauss_kb.core.format.yaml_text import ParseError

# Keys are in lower case, which tells them from a sentence that opens with "Note:".
_FIELD = re.compile(r"([a-z_][\w.-]*):(?:[ \t]+(.*)|)")
_EXAMPLE_OR_COMMENT = re.compile(r"^(```|~~~).*?(?:^\1|\Z)|^<!--.*?(?:-->|\Z)", re.M | re.S)
_COMMENT = re.compile(r"(?:^|\s)#(?:\s.*|$)")  # but not the # of "PR #10"
_NO_FRONTMATTER = "---\n---\n"
_OUTCOME = re.compile(r"^(?:- )?outcome:[^\w\n]*(pass|fail|skip)", re.I | re.M)


def read_singleton(text: str) -> dict[str, Any]:
    """The frontmatter, then the body's `key: value` lines. The first of a repeated key stands."""
    added = "" if text.lstrip().startswith("---") else _NO_FRONTMATTER
    try:
        parts = document.split((added + text).encode())
    except ParseError as error:
        raise ParseError(error.cause, error.line - added.count("\n")) from None
    fields = parts.load(lambda path: False)
    body = _fields(_EXAMPLE_OR_COMMENT.sub("", parts.clean_body), 0)
    return fields | {key: value for key, value in body.items() if fields.get(key) is None}


def read_marker(id_: str, text: str) -> dict[str, Any]:
    """That the file exists says that its gate fired, so even an empty one is a pass."""
    fields: dict[str, Any] = {}
    with suppress(ParseError):
        fields = _fields(re.sub(r"^- ", "", text, flags=re.M), 0)
    fields.setdefault("at", fields.get("date") or fields.get("sign_off"))
    if not fields.get("branch") and not id_.startswith("migration/"):
        fields["branch"] = id_.partition("/")[2]  # such files are named for their branch
    named = {key: fields.get(key) for key in ("at", "by", "branch", "session", "step")}
    return {
        "gate": id_.partition("/")[0],
        "outcome": said[1].lower() if (said := _OUTCOME.search(text)) else "pass",
        **{key: str(value) for key, value in (named | {"note": text.strip()}).items() if value},
    }


def _fields(text: str, depth: int) -> dict[str, Any]:
    """A field's block is the indented lines, or the list items, directly under it."""
    found: dict[str, tuple[str, list[str]]] = {}
    block: list[str] = []
    takes_items = False
    for line in map(str.rstrip, text.split("\n")):
        if field := _FIELD.fullmatch(line):
            block, takes_items = [], not field[2]
            found.setdefault(field[1], (field[2] or "", block))
        elif not line or line[0] in " \t" or (takes_items and line.startswith("- ")):
            block.append(line)
            takes_items = takes_items and bool(line)
        else:
            block, takes_items = [], False
    return {key: _value(first, lines, depth) for key, (first, lines) in found.items()}


def _value(first: str, lines: list[str], depth: int) -> Any:
    if depth > MAX_DEPTH:
        raise ParseError(TOO_DEEP)
    if first in ("|", "|-", ">", ">-"):
        return dedent("\n".join(lines)).strip("\n")
    block = dedent("\n".join(line for line in lines if not _COMMENT.fullmatch(line.lstrip())))
    block = block.strip("\n")
    if not block or _COMMENT.sub("", first):
        return _scalar(" ".join([first, *block.split()]))
    outer = [line for line in block.split("\n") if line[:1].strip()]
    if all(map(_FIELD.fullmatch, outer)):
        return _fields(block, depth + 1)
    if all(line.startswith("- ") for line in outer):
        items = re.split(r"^- ", block, flags=re.M)[1:]
        return [_value("", ["  " + item.rstrip()], depth + 1) for item in items]
    return block if "\n" in block else _scalar(block)


def _scalar(text: str) -> Any:
    """As YAML reads it where that changes no word; otherwise the text as it was typed."""
    bare = _COMMENT.sub("", text).strip()
    with suppress(ParseError):
        if text.startswith(("[", "{", '"', "'")):
            return yaml_text.load(text)
        if re.fullmatch(r"true|false|null|-?[0-9.]{1,18}", bare):
            value = yaml_text.load(bare)
            return value if bare.isalpha() or str(value) == bare else bare
    return bare or None
