"""Merging two versions of a record by what they mean."""

from contextlib import suppress
from typing import Any

from strauss_kb.core.format import document
from strauss_kb.core.format.draft import Draft
from strauss_kb.core.format.fingerprints import as_fields
from strauss_kb.core.format.markers import sides_of
from strauss_kb.core.format.outline import Outline
from strauss_kb.core.format.record import Record, parse_record
from strauss_kb.core.format.shapes import plain
from strauss_kb.core.format.three_way import (
    Clash,
    Merged,
    Rule,
    as_set,
    by_key,
    clashes_in,
    identity,
    keyed,
    listed,
    seen_from,
)
from strauss_kb.core.format.yaml_text import ParseError
from strauss_kb.core.git.repository import Git
from strauss_kb.features.merging.prose import merged_prose
from strauss_kb.features.merging.stamps import merged_baselines

_STAMPS = ("strauss_anchors", "strauss_fingerprints")
_WORDS = {"description": "why", "strauss_answered": "answer"}


def merged_record(git: Git, id_: str, base: bytes, ours: bytes, theirs: bytes) -> Merged:
    """`base` is empty where both sides added it. Raises ParseError for what is no record."""
    then, base = _ancestor(id_, base)
    one, other = parse_record(id_, ours), parse_record(id_, theirs)
    body = merged_prose(git, then.body if then else "", one.body, other.body)
    fields = _merged_fields(then, one, other, same_words=body.is_clean)
    clashes = dict(clashes_in(fields))
    draft = _with_fields(Draft(one, ours), seen_from("ours", fields))
    if then and (added := _comments_added(base, theirs)):
        draft = _with_comments(git, draft, added, Draft(then, base), Draft(other, theirs))
    parts = document.split(draft.data)
    if clashes:
        sides = (
            _with_fields(draft, seen_from(side, fields), only_text=True)
            for side in ("base", "theirs")
        )
        before, after = (document.split(each.data).head for each in sides)
        parts = parts._replace(head=git.merge_text(before, parts.head, after)[0])
    if body.text != one.body:
        parts = parts.with_body(body.text.replace("\n", parts.newline))
    said = [c.in_words(_WORDS.get(key, key.removeprefix("strauss_"))) for key, c in clashes.items()]
    if not body.is_clean and "strauss_answered" not in clashes:
        said.append("both sides changed the same sentence" if then else "their texts differ")
    return Merged(parts.encode(), said)


def _ancestor(id_: str, data: bytes) -> tuple[Record | None, bytes]:
    """After a criss-cross, it is git's own merge of two ancestors, which may have disagreed."""
    try:
        return parse_record(id_, data) if data.strip() else None, data
    except ParseError:
        if not (sides := sides_of(data)):
            raise
        return parse_record(id_, sides.base), sides.base


def _comments_added(before: bytes, after: bytes) -> list[str]:
    heads = (document.split(each).head for each in (before, after))
    old, new = ([c.rstrip() for c in Outline(head).comments(0, len(head))] for head in heads)
    return [each for each in new if each not in old]


def _with_comments(git: Git, ours: Draft, added: list[str], base: Draft, theirs: Draft) -> Draft:
    """With the same fields in all three, only comments differ. One with no place goes on top."""
    parts, fields, id_ = document.split(ours.data), ours.record.fields, ours.record.id
    with suppress(ParseError):
        before, after = (document.split(_with_fields(e, fields).data).head for e in (base, theirs))
        head, is_clean = git.merge_text(before, parts.head, after)
        if is_clean and parse_record(id_, parts._replace(head=head).encode()).fields == fields:
            parts = parts._replace(head=head)
    lost = "".join(each + parts.newline for each in added if each not in parts.head)
    data = parts._replace(head=lost + parts.head).encode()
    return Draft(parse_record(id_, data), data)


def _merged_fields(
    then: Record | None, one: Record, other: Record, *, same_words: bool
) -> dict[str, Any]:
    sides = [each.fields if each else {} for each in (then, one, other)]
    for fields in sides:
        for key in _STAMPS:
            fields.pop(key, None)
    rules = _RULES | ({"strauss_answered": _earlier} if same_words else {})
    found = by_key(sides[0], sides[1], sides[2], rules)
    stamps = as_fields(one, merged_baselines(then, one, other))
    return found | {key: plain(value) for key, value in stamps.items() if value}


def _with_fields(draft: Draft, wanted: dict[str, Any], *, only_text: bool = False) -> Draft:
    """Our side's layout and comments stay."""
    has = draft.record.fields
    changes = {
        k: wanted.get(k) for k in has | wanted if (has.get(k) or None) != (wanted.get(k) or None)
    }
    if only_text:  # a side of a conflict need not be a whole record
        changes = {key: value for key, value in changes.items() if value or key != "type"}
    return draft.revised(changes) if changes else draft


def _earlier(base: Any, ours: Any, theirs: Any) -> Any:
    """Of two people who did the same thing."""
    return min(filter(None, (ours, theirs)), key=lambda each: (str(each.get("at")), identity(each)))


def _source_key(source: Any) -> bytes:
    return identity(source.get("id", source) if isinstance(source, dict) else source)


def _sources(base: Any, ours: Any, theirs: Any) -> Any:
    sides = [keyed(listed(each), _source_key) for each in (base, ours, theirs)]
    found = list(by_key(sides[0], sides[1], sides[2]).values())
    return Clash(base, ours, theirs) if any(isinstance(e, Clash) for e in found) else found or None


def _successor(base: Any, ours: Any, theirs: Any) -> Any:
    """Each successor still names the record, so the fork is kept, and `check` reports it."""
    return min(ours, theirs) if ours and theirs else Clash(base, ours, theirs)


_RULES: dict[str, Rule] = {
    **dict.fromkeys(("tags", "verified", "strauss_verify", "strauss_links"), as_set),
    "strauss_supersedes": as_set,
    "strauss_former_ids": as_set,
    "strauss_superseded_by": _successor,
    "sources": _sources,
    "generated": _earlier,
}
