"""Where each value and comment stands in YAML text that is known to load."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

_BLOCK_SCALAR_HEADER = re.compile(r"[|>][-+0-9]*")
_COMMENT = re.compile(r"#[^\r\n]*")


class Node(NamedTuple):
    start: int
    end: int  # a block ends at its last leaf, so the comments after it are outside
    entries: list["Entry"]
    flow: bool = False


class Entry(NamedTuple):
    start: int  # of its key, its dash or, in a flow list, its value
    key: str | None
    value: Node


class Outline:
    def __init__(self, text: str) -> None:
        import yaml

        self.text = text
        self._dashes: list[int] = []
        self._comments: list[re.Match[str]] = []
        position = 0
        for token in yaml.scan(text, Loader=yaml.CBaseLoader):
            start = token.start_mark.index
            self._comments += _COMMENT.finditer(text, position, start)
            position = max(position, token.end_mark.index)
            if isinstance(token, yaml.BlockEntryToken):
                self._dashes.append(start)
            elif getattr(token, "style", None) in ("|", ">"):
                self._comments += _COMMENT.finditer(text, start, self.line_end(start))
        self._events: Iterator[Any] = yaml.parse(text, Loader=yaml.CBaseLoader)
        first = next((each for each in self._events if isinstance(each, yaml.NodeEvent)), None)
        self.root = self._node(first) if first else Node(0, 0, [])

    def comments(self, start: int, end: int) -> list[str]:
        return [comment[0] for comment in self._comments if start <= comment.start() < end]

    def line_start(self, position: int) -> int:
        return self.text.rfind("\n", 0, position) + 1

    def line_end(self, position: int) -> int:
        """Before the line ending."""
        return position + len(self.text[position : self.next_line(position)].rstrip("\r\n"))

    def next_line(self, position: int) -> int:
        return self.text.find("\n", position) + 1 or len(self.text)

    def past_remarks(self, position: int, column: int) -> int:
        """The next line, after any comments that are indented deeper than `column`."""
        start = self.next_line(position)
        deeper = re.compile(rf"(?:(?:\r?\n)* {{{column + 1},}}(?:#.*|\r)?\n)+")
        found = deeper.match(self.text, start)
        return found.end() if found else start

    def column(self, position: int) -> int:
        return position - self.line_start(position)

    def find(self, path: Iterable[str | int]) -> int:
        """The position of the deepest entry that exists on this path."""
        node, position = self.root, 0
        for step in path:
            if isinstance(step, str):
                found = [entry for entry in node.entries if entry.key == step]
            else:  # as a record is read: empty items do not count, and a lone item is a list
                items = [entry for entry in node.entries if entry.key is None]
                found = [item for item in items if item.value.start < item.value.end][step:]
            if found:
                node, position = found[0].value, found[0].start
            elif isinstance(step, str):
                break
        return position

    def _node(self, event: Any) -> Node:
        import yaml

        start = event.start_mark.index
        if not isinstance(event, yaml.CollectionStartEvent):
            return Node(start, start + len(_trimmed(self.text[start : event.end_mark.index])), [])
        flow, entries = bool(event.flow_style), []
        while True:
            child = next(self._events)
            at, key = child.start_mark.index, None
            if isinstance(child, yaml.CollectionEndEvent):
                break
            if isinstance(event, yaml.MappingStartEvent):
                key, child = child.value, next(self._events)
            elif not flow:
                at = self._dashes[bisect_left(self._dashes, at) - 1]
            entries.append(Entry(at, key, self._node(child)))
        closer: Any = child.end_mark
        return Node(start, closer.index if flow else entries[-1].value.end, entries, flow)


def _trimmed(scalar: str) -> str:
    """Less the blank lines that end a block scalar, unless `|+` makes them part of its text."""
    header = _BLOCK_SCALAR_HEADER.match(scalar)
    if header and "+" in header[0]:
        return scalar.removesuffix("\n").removesuffix("\r") if scalar[-1] == "\n" else scalar
    return scalar.rstrip(" \t\r\n")
