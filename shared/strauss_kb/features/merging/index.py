"""Merging INDEX.md. It is made from the records, so nothing in it is worth a conflict."""

import re
from typing import Any

from strauss_kb.core.format.index import index_parts
from strauss_kb.core.format.three_way import as_set, by_key, merged

_LINE = re.compile(
    r"^- \[(?P<title>.*)]\((?P<id>[a-z0-9.-]+)\.md\) — (?P<type>.*?) · (?P<status>[a-z]+)"
    r"(?: · tags: (?P<tags>.*?))?(?: · (?P<why>.*?))?\r?$",
    re.M,
)


def merged_index(base: bytes, ours: bytes, theirs: bytes) -> bytes:
    then, one, other = (
        {line["id"]: line for line in _LINE.finditer(each.decode(errors="replace"))}
        for each in (base, ours, theirs)
    )
    texts = [
        {id_: line[0].rstrip("\r") for id_, line in side.items()} for side in (then, one, other)
    ]

    def both_changed(id_: str) -> str:
        if id_ not in one or id_ not in other:
            return (texts[1] | texts[2])[id_]
        return _line(*(side[id_].groupdict() if id_ in side else {} for side in (then, one, other)))

    lines = (
        merged(
            texts[0].get(id_),
            texts[1].get(id_),
            texts[2].get(id_),
            lambda *_, id_=id_: both_changed(id_),
        )
        for id_ in sorted(one | other)
    )
    return b"".join(index_parts(f"{line}\n".encode() for line in lines if line))


def _line(base: dict[str, Any], ours: dict[str, Any], theirs: dict[str, Any]) -> str:
    rules = dict.fromkeys(ours, lambda base, ours, theirs: ours) | {"tags": _tags}
    found = by_key(base, ours, theirs, rules)
    tags = found.get("tags") and f"tags: {found['tags']}"
    parts = filter(None, (found["type"], found["status"], tags, found.get("why")))
    return f"- [{found['title']}]({found['id']}.md) — {' · '.join(parts)}"


def _tags(base: Any, ours: Any, theirs: Any) -> str:
    then, one, other = (
        str(each).split(", ") if each else list[str]() for each in (base, ours, theirs)
    )
    return ", ".join(as_set(then, one, other) or ())
