"""YAML. Nothing is constructed, so any tag will do, and an alias costs no more than a scalar."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from strauss_kb.core.code.grammar import TooComplex
from strauss_kb.core.code.outlines.listed import ListedOutline
from strauss_kb.core.code.outlines.outline import Definition, Digests, Leaf, Outline
from strauss_kb.core.code.outlines.values import (
    DOCUMENTS,
    Entry,
    Loan,
    Value,
    ValueOutline,
    check_depth,
    mapping,
    resource_name,
    scalar,
    sequence,
)

MAX_MERGED_KEYS = 300_000
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_SYNONYMS = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL"), "null"),
    **dict.fromkeys(("true", "True", "TRUE"), "true"),
    **dict.fromkeys(("false", "False", "FALSE"), "false"),
}
# What YAML 1.1 or 1.2 reads as no string. Readers differ on its value, so its spelling counts.
_SWITCH = re.compile(r"(?i)y|n|yes|no|on|off")
_NO_STRING = re.compile(
    r"(?i)[-+]?(?:0[box][\da-f_]+|(?=\.?\d)[\d_:]*+\.?[\d_]*+(?:e[-+]?\d+)?|\.inf|\.nan)"
    r"|\d{4}-\d\d?-\d\d?(?:[t ].*)?|<<|="
)
_CODE_IN_COMMENTS = re.compile(r"^[ ]*#@|: #@", re.MULTILINE)  # ytt
_KEY = re.compile(r"""([ -]*+)(["']?)([\w./-]+)\2:(?:\s|$)""")
_ACTION = re.compile(r"\{\{-?\s*(?:(if|with|range|define|block)|(else)|end)\b")  # Helm's


class _Reader:
    def __init__(self, text: str) -> None:
        self._text = text
        self._events: Iterator[Any] = yaml.parse(text, _LOADER)
        self._anchors: dict[str, Entry] = {}
        self._merged = 0
        self.loans: list[Loan] = []

    def documents(self) -> list[Entry]:
        starts = (each for each in self._events if isinstance(each, yaml.DocumentStartEvent))
        found = (self._node(next(self._events), 0) for _ in starts)
        return [each for each in found if each.start < each.end]

    def _node(self, event: Any, depth: int) -> Entry:
        start, end = event.start_mark.index, event.end_mark.index
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise ValueError("an alias to nothing, or to what holds it")
            lender = self._anchors[event.anchor]
            self.loans.append(Loan(start, lender.start, lender.end))
            return Entry("", lender.value, start, end, borrowed=True)
        if isinstance(event, yaml.ScalarEvent):
            value = _scalar(event)
            end = start + len(self._text[start:end].rstrip())
        else:
            check_depth(depth)
            inside = []
            while not issubclass(type(last := next(self._events)), yaml.CollectionEndEvent):
                inside.append(self._node(last, depth + 1))
            end = last.end_mark.index if event.flow_style else inside[-1].end
            if isinstance(event, yaml.MappingStartEvent):
                value = mapping(self._pairs(inside), event.tag or "")
            else:
                items = [Entry(str(at), *each[1:]) for at, each in enumerate(inside)]
                value = sequence(items, event.tag or "")
        entry = Entry("", value, start, end)
        if event.anchor:
            self._anchors[event.anchor] = entry
        return entry

    def _pairs(self, inside: list[Entry]) -> list[Entry]:
        entries: list[Entry] = []
        taken = {key.value.text for key in inside[::2]}
        for key, (_, value, _, end, borrowed, _) in zip(inside[::2], inside[1::2], strict=True):
            name, type_name = key.value.text, key.value.type
            if type_name.startswith("map"):
                raise ValueError("a template's {{ braces }}")
            if (type_name, name) == ("plain", "<<") and (lent := self._lent(value)) is not None:
                for each in lent:
                    if each.key not in taken:
                        taken.add(each.key)
                        entries.append(each._replace(start=key.start, end=end, borrowed=True))
            else:
                type_name = "" if type_name in ("string", "switch") else type_name
                name = key.value.form if key.value.entries else name
                entries.append(Entry(name, value, key.start, end, borrowed, type_name))
        return entries

    def _lent(self, value: Value) -> list[Entry] | None:
        """What a merge key brings in, the strongest first."""
        maps = [each.value for each in value.entries] if value.type == "list" else [value]
        self._merged += sum(len(each.entries) + 1 for each in maps)
        if self._merged > MAX_MERGED_KEYS:
            raise TooComplex("too many keys are merged")
        if any(each.type != "map" for each in maps):
            return None
        return [entry for each in maps for entry in each.entries]


def _scalar(event: Any) -> Value:
    text, type_name = event.value, "string"
    if event.tag:
        type_name = event.tag.replace("tag:yaml.org,2002:str", "string")
    elif event.style:
        pass
    elif text in _SYNONYMS:
        type_name, text = "plain", _SYNONYMS[text]
    elif _NO_STRING.fullmatch(text):
        type_name = "plain"
    elif _SWITCH.fullmatch(text):
        type_name = "switch"
    return scalar(type_name, text)


def _stream(documents: list[Entry]) -> Value:
    """A lone resource has its name too, so that its keys keep their address beside a second."""
    if len(documents) == 1 and not resource_name(documents[0].value):
        return documents[0].value
    return sequence([each._replace(key=str(at)) for at, each in enumerate(documents)], DOCUMENTS)


class _Template(ListedOutline):
    """What does not parse has its keys read off the indentation, and every line counts."""

    def read(self) -> tuple[list[Leaf], list[Definition]]:
        leaves, found = Outline(self.text).leaves(None), []
        around: list[tuple[int, Definition]] = []
        conditions: list[list[Leaf]] = []
        for at, leaf in enumerate(leaves):
            # In a block of text, blank lines and spaces at the end are part of the value.
            blanks = "\n" * (leaf.start - leaves[at - 1].end) * (not _KEY.match(leaf.text))
            exact = leaf._replace(text=self.rows[leaf.start - 1], joint=blanks)
            if key := _KEY.match(leaf.text):
                around = [each for each in around if each[0] < len(key[1])]
                check_depth(len(around))
                chain = (*(each.name for _, each in around), key[3])
                guards = [guard for each in conditions for guard in each]
                found.append(Definition(chain, "key", leaf.start, leaf.end, guards))
                around.append((len(key[1]), found[-1]))
            for _, each in around:
                each.content.append(exact)
                each.end = leaf.end
            for opens, branches in _ACTION.findall(leaf.text):
                before = conditions.pop() if conditions and not opens else []
                if opens or branches:
                    conditions.append([*before, leaf._replace(text=leaf.text.strip())])
                check_depth(len(conditions))
        return leaves, found

    def whole(self) -> Digests:
        return Outline(self.text.removesuffix("\n")).whole()


def outline(text: str, kind: str) -> Outline:
    try:
        reader = _Reader(text if text.endswith("\n") else f"{text}\n")
        documents = reader.documents()
    except (yaml.YAMLError, ValueError):
        return _Template(text)
    if _CODE_IN_COMMENTS.search(text):
        return _Template(text)
    return ValueOutline(text, _stream(documents), reader.loans)
