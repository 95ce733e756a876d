"""Merging two versions of a record by what they mean."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from strauss_kb.core.format import document
from strauss_kb.core.format.draft import Draft
from strauss_kb.core.format.fingerprints import as_fields
from strauss_kb.core.format.record import Record, parse_record
from strauss_kb.core.format.shapes import plain
from strauss_kb.core.format.text import headline
from strauss_kb.core.format.three_way import Clash, Rule, as_set, by_key, identity, keyed, seen_from
from strauss_kb.core.git.repository import Git
from strauss_kb.features.merging.prose import merged_prose
from strauss_kb.features.merging.stamps import merged_baselines

_STAMPS = ("strauss_anchors", "strauss_fingerprints")
_WORDS = {"description": "why", "strauss_answered": "answer"}


class Merged(NamedTuple):
    data: bytes  # with markers around each disagreement
    disagreements: list[str]


def merged_record(git: Git, id_: str, base: bytes, ours: bytes, theirs: bytes) -> Merged:
    """`base` is empty where both sides added it. Raises ParseError for what is no record."""
    then = parse_record(id_, base) if base.strip() else None
    one, other = parse_record(id_, ours), parse_record(id_, theirs)
    body = merged_prose(git, then.body if then else "", one.body, other.body)
    fields = _merged_fields(then, one, other, same_words=body.is_clean)
    clashes = {key: value for key, value in fields.items() if isinstance(value, Clash)}
    draft = _with_fields(Draft(one, ours), seen_from("ours", fields))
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
    said = [*_in_words(clashes)]
    if not body.is_clean and "strauss_answered" not in clashes:
        said.append("both sides changed the same sentence" if then else "their texts differ")
    return Merged(parts.encode(), said)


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


def _sources(base: Any, ours: Any, theirs: Any) -> Any:
    sides = [keyed(each or (), lambda source: source["id"]) for each in (base, ours, theirs)]
    found = list(by_key(sides[0], sides[1], sides[2]).values())
    return Clash(base, ours, theirs) if any(isinstance(e, Clash) for e in found) else found or None


def _successor(base: Any, ours: Any, theirs: Any) -> Any:
    """Each successor still names the record, so the fork is kept, and `check` reports it."""
    return min(ours, theirs) if ours and theirs else Clash(base, ours, theirs)


_RULES: dict[str, Rule] = {
    **dict.fromkeys(("tags", "verified", "strauss_verify", "strauss_links"), as_set),
    "strauss_supersedes": as_set,
    "strauss_superseded_by": _successor,
    "sources": _sources,
    "generated": _earlier,
}


def _in_words(clashes: dict[str, Clash]) -> Iterator[str]:
    for key, (_, ours, theirs) in clashes.items():
        name = _WORDS.get(key, key.removeprefix("strauss_"))
        if all(isinstance(each, str | None) for each in (ours, theirs)):
            one, other = (f"“{headline(each)}”" if each else "absent" for each in (ours, theirs))
            yield f"its {name} is {one} on one side and {other} on the other"
        else:
            yield f"the two sides give it a different {name}"
