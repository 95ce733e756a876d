"""Change keys of a YAML mapping in its text, leaving every other byte and every comment."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from strauss_kb.core.format import yaml_text
from strauss_kb.core.format.outline import Entry, Node, Outline
from strauss_kb.core.format.yaml_text import IsText, ParseError

_GONE = object()
_COMMA = re.compile(r"(?:(?:\s|#[^\n]*\n)*,)?[ \t]*")

_Fates = list[tuple[Any, Any]]  # each old value, and what becomes of it


class _Edit(NamedTuple):
    start: int
    end: int
    text: str


def splice(
    text: str,
    changes: Mapping[str, Any],
    is_text: IsText,
    newline: str = "\n",
    order: Sequence[str] = (),
) -> str:
    """Set each key, or remove it where the value is None.

    A new key goes in its place in `order`, so that two branches' new keys seldom meet.
    """
    old = yaml_text.load(text, is_text)
    new = {
        key: value
        for key, value in {**old, **changes}.items()
        if value is not None or key not in changes
    }
    outline = Outline(text)
    # Editing inside a value keeps the most; rewriting the changed keys whole suits any layout.
    for descend in (True, False):
        result = text
        for edit in reversed(list(_Patcher(outline, descend, order).edits(outline.root, old, new))):
            result = result[: edit.start] + edit.text.replace("\n", newline) + result[edit.end :]
        with suppress(ParseError):
            if yaml_text.load(result, is_text) == new:
                return result
    raise ParseError(
        f"{', '.join(changes)} cannot be changed without changing another key; "
        "write out YAML aliases and |+ blocks as plain values"
    )


def _align(old: Any, new: Any) -> tuple[_Fates, Any]:
    """The fate of each old entry, and the entries to add at the end."""
    if isinstance(old, dict):
        added = {key: value for key, value in new.items() if key not in old}
        return [(value, new.get(key, _GONE)) for key, value in old.items()], added
    if len(old) == len(new) and all(isinstance(item, dict) for item in old):
        pairs = list(zip(old, new, strict=True))
        if all(after == before or after not in old for before, after in pairs):  # none has moved
            return pairs, []
    fates, kept = [], 0
    for item in old:
        stays = kept < len(new) and new[kept] == item
        fates.append((item, item if stays else _GONE))
        kept += stays
    return fates, new[kept:]


class _Patcher(NamedTuple):
    outline: Outline
    descend: bool
    order: Sequence[str]

    def edits(self, node: Node, old: Any, new: Any) -> Iterator[_Edit]:
        """In text order."""
        fates, added = _align(old, new)
        last = node.entries[-1]
        loses_entries = any(after is _GONE for _, after in fates)
        if node.flow and loses_entries and "\n" not in self.outline.text[node.start : node.end]:
            yield self._rebuilt_flow(node, fates, added)
            return
        for entry, (before, after) in zip(node.entries, fates, strict=True):
            if node is self.outline.root and not node.flow:
                yield from self._before(entry, added)
            if after is _GONE and node.flow and added and entry is last:
                yield self._in_line(entry.start, entry.value.end, _inside_flow(added))
                return
            if after is _GONE:
                yield self._removed(entry, node.flow)
            elif after != before:
                yield from self._changed(entry, before, after, node.flow)
        if added and node.flow:
            yield _Edit(last.value.end, last.value.end, f", {_inside_flow(added)}")
        elif added:
            yield self._appended(node, added, self.outline.column(last.start))

    def _before(self, entry: Entry, added: dict[str, Any]) -> Iterator[_Edit]:
        """Takes from `added` the keys that belong just above this one and its comments."""
        place = self.order.index(entry.key) if entry.key in self.order else 0
        if earlier := {key: added.pop(key) for key in self.order[:place] if key in added}:
            text, column = self.outline.text, self.outline.column(entry.start)
            start = self.outline.line_start(entry.start)
            while start and text[(above := self.outline.line_start(start - 1)) :].startswith("#"):
                start = above
            yield _Edit(start, start, " " * column + _block(earlier, column) + "\n")

    def _changed(self, entry: Entry, before: Any, after: Any, flow: bool) -> Iterator[_Edit]:
        inside = self.descend and entry.value.entries and after
        if inside and type(after) is type(before):
            yield from self.edits(entry.value, before, after)
        elif inside and isinstance(after, list) and after[0] == before:
            yield from self._listed(entry, after[1:])
        else:
            yield self._replaced(entry, after, flow)

    def _listed(self, entry: Entry, added: list[Any]) -> Iterator[_Edit]:
        """Make a lone mapping the first item of a list, as it was typed."""
        outline, node = self.outline, entry.value
        if node.flow:
            yield _Edit(node.start, node.start, "[")
            yield _Edit(node.end, node.end, f", {_inside_flow(added)}]" if added else "]")
            return
        first = node.entries[0].start
        column = max(outline.column(first) - 2, outline.column(entry.start))
        yield _Edit(outline.line_start(first), first, " " * column + "- ")
        if outline.column(first) < column + 2:  # indented by one space: no room for the dash
            for line in re.compile(r"\n(?= )").finditer(outline.text, first, node.end):
                yield _Edit(line.end(), line.end(), " ")
        if added:
            yield self._appended(node, added, column)

    def _appended(self, node: Node, added: Any, column: int) -> _Edit:
        end = self.outline.past_remarks(node.end, column)
        return _Edit(end, end, " " * column + _block(added, column) + "\n")

    def _replaced(self, entry: Entry, value: Any, flow: bool) -> _Edit:
        whole = [value] if entry.key is None else {entry.key: value}
        if flow:
            return self._in_line(entry.start, entry.value.end, _inside_flow(whole))
        first, newline, rest = _block(whole, self.outline.column(entry.start)).partition("\n")
        end = self.outline.line_end(entry.value.end)
        remark = self.outline.text[entry.value.end : end]  # stays beside the key
        edit = self._in_line(entry.start, entry.value.end, first + remark + newline + rest)
        return edit._replace(end=end)

    def _removed(self, entry: Entry, flow: bool) -> _Edit:
        outline, text = self.outline, self.outline.text
        comma = _COMMA.match(text, entry.value.end) if flow else None
        end = comma.end() if comma else entry.value.end
        start = outline.line_start(entry.start)
        indent = text[start : entry.start]
        if indent.strip() or text[end : outline.line_end(end)].lstrip()[:1] not in ("", "#"):
            return self._in_line(entry.start, end, "")
        # Left indented, the comments under it could become text of a block scalar above it.
        end = outline.past_remarks(end, len(indent))
        kept = "".join(f"{indent}{comment}\n" for comment in outline.comments(start, end))
        return _Edit(start, end, kept)

    def _in_line(self, start: int, end: int, text: str) -> _Edit:
        """Comments within the replaced text move above the new text."""
        indent = " " * self.outline.column(start)
        kept = "".join(f"{comment}\n{indent}" for comment in self.outline.comments(start, end))
        gap = " " if kept and self.outline.text[start - 1 : start].strip() else ""
        return _Edit(start, end, gap + kept + text)

    def _rebuilt_flow(self, node: Node, fates: _Fates, added: Any) -> _Edit:
        items = [
            self.outline.text[entry.start : entry.value.end]
            if after == before
            else self._replaced(entry, after, flow=True).text
            for entry, (before, after) in zip(node.entries, fates, strict=True)
            if after is not _GONE
        ]
        items += [_inside_flow(added)] if added else []
        return _Edit(node.entries[0].start, node.entries[-1].value.end, ", ".join(items))


def _block(value: Any, column: int) -> str:
    return yaml_text.dump(value).replace("\n", "\n" + " " * column)


def _inside_flow(collection: Any) -> str:
    return yaml_text.dump(collection, flow=True)[1:-1]
