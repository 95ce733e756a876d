"""Change keys of a YAML mapping in its text, leaving every other byte as it was typed."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from strauss_kb.format import yaml_text
from strauss_kb.format.yaml_text import IsText, ParseError

_GONE = object()


class _Node(NamedTuple):
    start: int
    end: int
    column: int
    entries: list["_Entry"]
    flow: bool


class _Entry(NamedTuple):
    key: _Node | None
    value: _Node

    @property
    def first(self) -> _Node:
        return self.key or self.value


class _Edit(NamedTuple):
    start: int
    end: int
    text: str


def splice(text: str, changes: Mapping[str, Any], is_text: IsText, newline: str = "\n") -> str:
    """Set each key, or remove it where the value is None."""
    old = yaml_text.load(text, is_text)
    new = {
        key: value
        for key, value in {**old, **changes}.items()
        if value is not None or key not in changes
    }
    root = _outline(text)
    # Editing inside a value keeps the most; rewriting the changed keys whole suits any layout.
    for descend in (True, False):
        result = text
        for edit in reversed(list(_Patcher(text, descend).edits(root, old, new))):
            result = result[: edit.start] + edit.text.replace("\n", newline) + result[edit.end :]
        with suppress(ParseError):
            if yaml_text.load(result, is_text) == new:
                return result
    raise ParseError(f"{', '.join(changes)} cannot be changed alone; remove its YAML aliases")


def _outline(text: str) -> _Node:
    """Where each value stands. A block ends at its last leaf, so comments after it are outside."""
    import yaml

    events: Iterator[Any] = yaml.parse(text, Loader=yaml.CBaseLoader)

    def node(event: Any) -> _Node:
        start, column = event.start_mark.index, event.start_mark.column
        if not isinstance(event, yaml.CollectionStartEvent):
            written = text[start : event.end_mark.index].rstrip(" \t\r\n")
            return _Node(start, start + len(written), column, [], False)
        entries = []
        while not isinstance(child := next(events), yaml.CollectionEndEvent):
            if isinstance(event, yaml.MappingStartEvent):
                entries.append(_Entry(node(child), node(next(events))))
            else:
                entries.append(_Entry(None, node(child)))
        flow = bool(event.flow_style)
        closer: Any = child.end_mark
        return _Node(start, closer.index if flow else entries[-1].value.end, column, entries, flow)

    return node(next(event for event in events if isinstance(event, yaml.NodeEvent)))


def _align(old: Any, new: Any) -> tuple[list[tuple[Any, Any, Any]], Any]:
    """Each old entry as (key, value, what becomes of it), and the entries to add at the end."""
    if isinstance(old, dict):
        added = {key: value for key, value in new.items() if key not in old}
        return [(key, value, new.get(key, _GONE)) for key, value in old.items()], added
    if len(old) == len(new) and all(isinstance(item, dict) for item in old):
        return [(None, before, after) for before, after in zip(old, new, strict=True)], []
    fates, kept = [], 0
    for item in old:
        stays = kept < len(new) and new[kept] == item
        fates.append((None, item, item if stays else _GONE))
        kept += stays
    return fates, new[kept:]


class _Patcher(NamedTuple):
    text: str
    descend: bool

    def edits(self, node: _Node, old: Any, new: Any) -> Iterator[_Edit]:
        """In text order."""
        fates, added = _align(old, new)
        if node.flow and any(after is _GONE for _, _, after in fates):
            yield self._rebuilt_flow(node, fates, added)
            return
        for entry, (key, before, after) in zip(node.entries, fates, strict=True):
            if after is _GONE:
                start = self.text.rfind("\n", 0, entry.first.start) + 1
                yield _Edit(start, self._next_line(entry.value.end), "")
            elif after == before:
                continue
            elif self.descend and entry.value.entries and after and type(after) is type(before):
                yield from self.edits(entry.value, before, after)
            else:
                yield self._replaced(entry, key, after, node.flow)
        if added and node.flow:
            end = node.entries[-1].value.end
            yield _Edit(end, end, f", {_inside_flow(added)}")
        elif added:
            end = self._next_line(node.end)
            yield _Edit(end, end, " " * node.column + _block(added, node.column) + "\n")

    def _replaced(self, entry: _Entry, key: Any, value: Any, flow: bool) -> _Edit:
        whole = {key: value} if entry.key else [value]
        if flow:
            text = _inside_flow(whole)
        else:
            text = _block(whole if entry.key else value, entry.first.column)
        return _Edit(entry.first.start, entry.value.end, text)

    def _rebuilt_flow(self, node: _Node, fates: list[tuple[Any, Any, Any]], added: Any) -> _Edit:
        items = [
            self.text[entry.first.start : entry.value.end].replace("\r\n", "\n")
            if after == before
            else self._replaced(entry, key, after, flow=True).text
            for entry, (key, before, after) in zip(node.entries, fates, strict=True)
            if after is not _GONE
        ]
        items += [_inside_flow(added)] if added else []
        return _Edit(node.start + 1, node.end - 1, ", ".join(items))

    def _next_line(self, position: int) -> int:
        return self.text.find("\n", position) + 1 or len(self.text)


def _block(value: Any, column: int) -> str:
    return yaml_text.dump(value).replace("\n", "\n" + " " * column)


def _inside_flow(collection: Any) -> str:
    return yaml_text.dump(collection, flow=True)[1:-1]
