"""From a page to a record."""

import os
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple, cast

import msgspec

from strauss_kb.core.disk.files import is_inside
from strauss_kb.core.format.compose import MAX_LINKS, RecordInput, compose
from strauss_kb.core.format.draft import Draft
from strauss_kb.core.format.record import KEYS, Authorship, Citation, Frontmatter
from strauss_kb.core.format.shapes import plain
from strauss_kb.core.format.text import counted, flatten, headline
from strauss_kb.core.format.times import timestamp
from strauss_kb.core.format.vocabulary import Status
from strauss_kb.features.exchange.documents.anchoring import NamedCode
from strauss_kb.features.exchange.documents.dates import date_in
from strauss_kb.features.exchange.documents.folder import Folder
from strauss_kb.features.exchange.documents.page import Page
from strauss_kb.features.exchange.documents.relations import Relations
from strauss_kb.features.exchange.formats.original import IMPORTED

MAX_ANCHORS = 32
NO_STATUS = "no status, so it is"
UNKNOWN_STATUS = "unknown status"

_SHARED_KEYS = ("resource", "sources", "generated", "verified", "stale_after")


class Drafted(NamedTuple):
    draft: Draft
    notes: list[str]
    is_dated: bool


@dataclass
class Drafter:
    folder: Folder
    code: NamedCode
    stamp: Authorship
    assumed: Status
    day_first: bool | None

    def __post_init__(self) -> None:
        self.place = os.path.relpath(self.folder.path, self.code.root)
        self.watched = is_inside(self.folder.path, self.code.root)

    def path_of(self, file: str) -> str:
        return os.path.normpath(os.path.join(self.place, file))

    def draft(self, page: Page, ids: dict[Page, str], relations: Relations) -> Drafted:
        notes = list(relations.notes[page])
        if page.original.fault:
            notes.append(f"its frontmatter was kept as text ({page.original.fault})")
        date = self._date(page, notes)

        def relink(destination: str) -> str | None:
            other = relations.linked(page, destination)
            fragment = "".join(destination.partition("#")[1:])
            fragment = "" if destination.startswith("#") else fragment  # a label of the whole page
            return f"{ids[other]}.md{fragment}" if other else None

        destinations = list(page.markup.destinations())
        linked = [relations.linked(page, each) for each in destinations]
        linked += [relations.linked(page, f"/{each}") for each in _cited_sources(page)]
        others = dict.fromkeys([*linked, *relations.mentioned[page]])
        related = [ids[other] for other in others if other and other is not page]
        anchors = self.code.anchors(page, os.path.dirname(self.path_of(page.file)))
        for kept, most, noun in ((related, MAX_LINKS, "link"), (anchors, MAX_ANCHORS, "path")):
            if kept[most:]:
                notes.append(f"{counted(len(kept[most:]), noun)} past the first {most} stay text")
        given = RecordInput(
            slug=ids[page].partition(".")[2],
            title=page.title,
            why=page.summary,
            tags=[*page.tags, *(["deprecated"] if page.status.meaning == "deprecated" else [])],
            anchors=anchors[:MAX_ANCHORS],
            related=related[:MAX_LINKS],
        )
        replacers = [ids[each] for each in relations.replacers[page]]
        stamp = Authorship(self.stamp.by, timestamp(date)) if date else self.stamp
        extra = self._carried(page, stamp)
        extra["strauss_status"] = "superseded" if replacers else self._status(page, notes)
        if page.status.doubt and not replacers:
            extra[IMPORTED]["doubt"] = page.status.doubt
        if replacers:
            extra["strauss_superseded_by"] = replacers[0]
        if replaced := relations.replaced[page]:
            extra["strauss_supersedes"] = [ids[each] for each in replaced]
        body = page.markup.relinked(relink).strip("\n") + "\n"
        return Drafted(compose(page.type, given, stamp, extra, body=body), notes, bool(date))

    def _date(self, page: Page, notes: list[str]) -> datetime | None:
        date = next(filter(None, (date_in(each, self.day_first) for each in page.dates)), None)
        if page.dates and not date:
            notes.append(f"the date “{headline(page.dates[0])}” is unclear; today's is used")
        return date

    def _status(self, page: Page, notes: list[str]) -> Status:
        written, meaning, doubt = page.status
        notes += filter(None, [doubt])
        if not written:
            notes.append(f"{NO_STATUS} {self.assumed}")
            return self.assumed
        if not meaning:
            notes.append(f"{UNKNOWN_STATUS} “{headline(written)}”, so it is proposed")
            return "proposed"
        # A superseded record must name its replacement. Rejected is the other way not to hold.
        if meaning in ("superseded", "deprecated"):
            notes.append(f"{meaning} with no replacement here, so it is rejected")
            return "rejected"
        return cast(Status, meaning)

    def _carried(self, page: Page, stamp: Authorship) -> dict[str, Any]:
        """The original's keys. One that would mean something else here moves under IMPORTED."""
        carried: dict[str, Any] = {}
        aside: dict[str, Any] = (
            {"status": status} if (status := flatten(page.status.written)) else {}
        )
        for key, value in page.original.fields.items():
            if key in _SHARED_KEYS and (fitted := _fitted(key, value, stamp)):
                carried[key] = fitted
            elif key not in (*KEYS, "status") and not key.startswith("strauss_"):
                carried[key] = value
            elif key not in ("title", "description", "tags"):
                aside[key] = value
        # A file hash is checked on every read, which outside the repository could only fail.
        hashes = {self.path_of(file): digest for file, digest in page.original.hashes.items()}
        own = [
            Citation(path, path, file_hash=digest)
            if self.watched
            else Citation(path, path, hash=digest)
            for path, digest in hashes.items()
        ]
        sources = [*map(plain, own), *carried.get("sources", ())]
        return carried | {"sources": sources, IMPORTED: aside | {"format": self.folder.format.name}}


def _fitted(key: str, value: Any, stamp: Authorship) -> Any:
    """OKF requires less of these keys than we do. None if the value still does not fit."""
    if key == "generated" and isinstance(value, dict):
        value = plain(stamp) | value
    if key in ("sources", "verified") and isinstance(value, dict):
        value = [value]
    if key == "sources" and isinstance(value, list):
        value = [
            {"id": each.get("resource")} | each if isinstance(each, dict) else each
            for each in value
        ]
    try:
        msgspec.convert({"type": "fact", key: value}, Frontmatter)
    except msgspec.ValidationError:
        return None
    return value


def _cited_sources(page: Page) -> list[str]:
    sources = page.original.fields.get("sources")
    listed = sources if isinstance(sources, list) else [sources]
    return [str(each.get("resource")).lstrip("/") for each in listed if isinstance(each, dict)]
