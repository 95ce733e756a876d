"""An entity's data as the bytes of each storage shape."""

from codecs import BOM_UTF8
from typing import Any

import msgspec

from strauss_kb.core.format import document, shapes, yaml_text
from strauss_kb.core.format.markers import sides_of
from strauss_kb.core.format.splice import splice
from strauss_kb.core.format.text import flatten
from strauss_kb.core.format.yaml_errors import MAX_DEPTH
from strauss_kb.core.format.yaml_text import ParseError
from strauss_kb.errors import KbError
from strauss_kb.features.state import legacy
from strauss_kb.features.state.kinds import Kind

MAX_BYTES = 1024 * 1024
BANNER = "<!-- AUTO-GENERATED — edit JSON, not this file -->"
_TEXT_KEYS = {"id", "slug", "title", "status", "branch", "session", "step", "depends_on", "affects"}

Data = dict[str, Any]


def decode(kind: Kind, id_: str, path: str, raw: bytes) -> tuple[Data, str]:
    """The data and the body. Raises ParseError."""
    if len(raw) > MAX_BYTES:
        raise ParseError("the file is over the limit of 1 MiB")
    text = document.decode(raw).removeprefix("\ufeff")
    if path.endswith(".marker"):
        return legacy.read_marker(id_, _with_newlines(text)), ""
    if kind.shape == "rendered" and path.endswith(".md"):
        return legacy.read_singleton(_with_newlines(text)), ""
    if kind.shape == "markdown":
        parts = document.split(raw)
        return parts.load(_is_text), parts.clean_body
    try:
        data = (
            yaml_text.load(text, _is_text)
            if kind.shape == "yaml"
            else shapes.parse_json(text, "it")
        )
    except KbError as error:
        if kind.view and sides_of(raw):
            raise ParseError(
                "it has git conflict markers, which `state recompute` merges"
            ) from None
        raise ParseError(error.message) from None
    if not isinstance(data, dict):
        raise ParseError("it must hold one object, of keys and values")
    check_depth(data)
    return data, ""


def encode(kind: Kind, data: Data, body: str | None, before: bytes | None) -> bytes:
    """Hand-written YAML keeps its comments and layout. A body of None is left as it is."""
    if kind.shape in ("json", "rendered"):
        return msgspec.json.format(msgspec.json.encode(data), indent=2) + b"\n"
    if kind.shape == "yaml":
        text = document.decode(before or b"").removeprefix("\ufeff")
        newline = "\r\n" if "\r\n" in text else "\n"
        return _yaml(text.rstrip("\r\n") + newline, data, newline).encode()
    parts = document.split(before or b"---\n---\n")
    parts = parts._replace(head=_yaml(parts.head, data, parts.newline))
    if body is not None and body != parts.clean_body:
        parts = parts.with_body(body if body.endswith("\n") or not body else body + "\n")
    return parts.encode()


def view(id_: str, data: Data) -> bytes:
    return "\n".join([BANNER, "", f"# {id_}", "", *_outline(data, 0), ""]).encode()


def is_view(raw: bytes) -> bool:
    return raw.removeprefix(BOM_UTF8).startswith(BANNER.encode())


def check_depth(data: Data) -> None:
    level: list[Any] = [data]
    for _ in range(MAX_DEPTH):
        inner = (each.values() if isinstance(each, dict) else each for each in level)
        level = [item for items in inner for item in items if isinstance(item, dict | list)]
    if level:
        raise ParseError(f"it is nested deeper than the limit of {MAX_DEPTH} levels")


def _with_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _is_text(path: tuple[str, ...]) -> bool:
    return bool(path) and path[-1] in _TEXT_KEYS


def _yaml(text: str, data: Data, newline: str) -> str:
    old = yaml_text.load(text, _is_text)
    if not old:
        return text.lstrip("\r\n") * (old is None) + (yaml_text.dump(data) + "\n").replace(
            "\n", newline
        )
    changes = {key: data.get(key) for key in old | data if old.get(key) != data.get(key)}
    return splice(text, changes, _is_text, newline)


def _outline(value: Any, depth: int) -> list[str]:
    lines = []
    pairs = value.items() if isinstance(value, dict) else enumerate(value, 1)
    for key, item in pairs:
        lead = f"{'  ' * depth}- **{_inline(key)}**"
        items = item if isinstance(item, list) else [item]
        if any(isinstance(each, dict | list) for each in items):
            lines += [lead, *_outline(item, depth + 1)]
        else:
            lines.append(f"{lead}: {', '.join(map(_inline, items))}".rstrip())
    return lines


def _inline(value: object) -> str:
    text = value if isinstance(value, str) else msgspec.json.encode(value).decode()
    return flatten(text).replace("<", "&lt;").replace("](", "]\\(")
