"""A record, and how it is read from the bytes of its file."""

import hashlib
from typing import Any

import msgspec
from msgspec import Struct, field

from strauss_kb.core.format import document, shapes
from strauss_kb.core.format.anchor import Anchor, Text
from strauss_kb.core.format.paths import canonical
from strauss_kb.core.format.vocabulary import (
    FORGOTTEN_TAG,
    STANDING,
    TYPES,
    Confidence,
    Materiality,
    Standing,
    Status,
)
from strauss_kb.core.format.yaml_text import ParseError

MAX_RECORD_BYTES = 1024 * 1024


class Authorship(Struct, frozen=True, omit_defaults=True, gc=False):
    by: str
    at: str
    note: str | None = None


class Citation(Struct, frozen=True, omit_defaults=True, gc=False):
    id: Text
    resource: Text
    title: str | None = None
    author: str | None = None
    last_modified: str | None = None
    hash: str | None = field(default=None, name="strauss_hash")  # the writer's, and opaque to us
    revision: str | None = field(default=None, name="strauss_revision")
    file_hash: str | None = field(default=None, name="strauss_file_hash")  # of the file `resource`

    @property
    def path(self) -> str:
        return canonical(self.resource)


class Link(Struct, frozen=True, gc=False):
    target: str
    rel: str


class Frontmatter(Struct, frozen=True, omit_defaults=True, gc=False):
    """The keys that have a meaning here, in the order they are written. Others are kept."""

    type: Text
    title: str | None = None
    description: str | None = None
    resource: str | None = None
    tags: tuple[str, ...] = ()
    sources: tuple[Citation, ...] = ()
    generated: Authorship | None = None
    verified: tuple[Authorship, ...] = ()
    stale_after: str | None = None
    anchors: tuple[Anchor, ...] = field(default=(), name="strauss_anchors")
    verify: tuple[str, ...] = field(default=(), name="strauss_verify")
    links: tuple[Link, ...] = field(default=(), name="strauss_links")
    status: Status = field(default="draft", name="strauss_status")
    supersedes: tuple[str, ...] = field(default=(), name="strauss_supersedes")
    superseded_by: str | None = field(default=None, name="strauss_superseded_by")
    # What a supersession replaced, unless it was the status that the type starts with.
    status_before: str | None = field(default=None, name="strauss_status_before")
    former_ids: tuple[str, ...] = field(default=(), name="strauss_former_ids")
    answered: Authorship | None = field(default=None, name="strauss_answered")
    materiality: Materiality | None = field(default=None, name="strauss_materiality")
    confidence: Confidence | None = field(default=None, name="strauss_confidence")
    owner: str | None = field(default=None, name="strauss_owner")
    assumption: bool = field(default=False, name="strauss_assumption")
    key: str | None = field(default=None, name="strauss_key")
    text_hash: str | None = field(default=None, name="strauss_text_hash")  # when the title is cut
    # Untyped, so that an entry that another version wrote never makes a record unreadable.
    fingerprints: Any = field(default=None, name="strauss_fingerprints")


KEYS: tuple[str, ...] = Frontmatter.__struct_encode_fields__
_LIST_KEYS = {
    key for key, default in zip(KEYS[1:], Frontmatter.__struct_defaults__, strict=True)
    if default == ()
}  # fmt: skip
_WORD_LIST_KEYS = {"tags", "strauss_supersedes", "strauss_former_ids"}
_ENUM_KEYS = {"strauss_status", "strauss_materiality", "strauss_confidence"}
_TEXT_KEYS = {
    *KEYS,
    *Citation.__struct_encode_fields__,
    *Authorship.__struct_fields__,
    *Link.__struct_fields__,
    *Anchor.__struct_fields__,
} - {"lines", "strauss_assumption"}


class Record(Struct, frozen=True, weakref=True):
    id: str
    meta: Frontmatter
    body: str
    canonical: bytes  # every key, unknown ones too, as compact JSON: a tenth of a dict's size
    digest: bytes  # of the file's bytes

    def __hash__(self) -> int:
        return hash(self.digest)

    @property
    def fields(self) -> dict[str, Any]:
        """A fresh copy of the whole frontmatter."""
        return msgspec.json.decode(self.canonical, type=dict[str, Any])

    @property
    def standing(self) -> Standing:
        return STANDING[self.meta.status]

    @property
    def live(self) -> bool:
        return self.meta.status not in ("superseded", "rejected")

    @property
    def forgotten(self) -> bool:
        return self.meta.status == "rejected" and FORGOTTEN_TAG in self.meta.tags

    @property
    def written_at(self) -> str | None:
        return self.meta.generated.at if self.meta.generated else None


def is_text(path: tuple[str, ...]) -> bool:
    """Whether the value at these keys is text as typed, so that `title: 1.10` is not 1.1."""
    if not path or path[0] not in KEYS:
        return False
    return path[-1] in _TEXT_KEYS or path[0] == "strauss_fingerprints"


def digest_of(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()


def parse_record(concept_id: str, data: bytes) -> Record:
    """Raises ParseError, with the line, for anything that is not a whole record."""
    if len(data) > MAX_RECORD_BYTES:
        raise ParseError("the record is over the limit of 1 MiB; split it or link to the rest")
    parts = document.split(data)
    fields = _tidy(parts.load(is_text))
    try:
        meta = msgspec.convert(fields, Frontmatter, strict=False)
    except msgspec.ValidationError as error:
        cause = shapes.explain(error, Frontmatter)
        raise ParseError(cause, parts.line_of(shapes.path_of(error))) from None
    return Record(concept_id, meta, parts.clean_body, msgspec.json.encode(fields), digest_of(data))


def in_key_order(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: fields[key] for key in KEYS if key in fields} | fields


def _tidy(found: dict[str, Any]) -> dict[str, Any]:
    """Undo the liberties people take: empty keys, a list without brackets, letter case."""
    fields = {key: value for key, value in found.items() if value is not None or key not in KEYS}
    for key in _LIST_KEYS & fields.keys():
        if key in _WORD_LIST_KEYS and isinstance(fields[key], str):
            fields[key] = [word.strip() for word in fields[key].split(",") if word.strip()]
        items = fields[key] if isinstance(fields[key], list) else [fields[key]]
        fields[key] = [item for item in items if item is not None]
    for key in _ENUM_KEYS & fields.keys():
        if isinstance(fields[key], str):
            fields[key] = fields[key].lower()
    if (type_name := str(fields.get("type")).lower()) in TYPES:
        fields["type"] = type_name
    fields.setdefault("strauss_status", "draft")
    return in_key_order(fields)
