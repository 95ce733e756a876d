"""From a page to a record."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from strauss_kb.core.disk.files import is_inside
from strauss_kb.core.format.anchor import Anchor
from strauss_kb.core.format.compose import MAX_LINKS, RecordInput, compose
from strauss_kb.core.format.draft import Draft
from strauss_kb.core.format.record import KEYS, Authorship, Citation, Frontmatter
from strauss_kb.core.format.shapes import plain
from strauss_kb.core.format.text import counted, headline
from strauss_kb.core.format.times import timestamp
from strauss_kb.core.format.vocabulary import Status
from strauss_kb.features.exchange.documents import wording
from strauss_kb.features.exchange.documents.folder import Folder
from strauss_kb.features.exchange.documents.page import Page
from strauss_kb.features.exchange.documents.relations import Relations, local_path
from strauss_kb.features.exchange.formats.original import IMPORTED

MAX_ANCHORS = 32

_SHARED_KEYS = ("resource", "sources", "generated", "verified", "stale_after")
_URL_OR_PATH = re.compile(r"://\S+|(?<![\w@./-])((?=[\w@-]*[./][\w.])[\w@./-]+)")
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp")


class Drafted(NamedTuple):
    draft: Draft
    notes: list[str]


@dataclass
class Drafter:
    folder: Folder
    workspace: Path
    stamp: Authorship
    assumed: Status
    _is_file: dict[str, bool] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.place = os.path.relpath(self.folder.path, self.workspace)
        self.watched = is_inside(self.folder.path, self.workspace)
        self._is_file |= {self.path_of(each.file): False for each in self.folder.originals}

    def path_of(self, file: str) -> str:
        return os.path.normpath(os.path.join(self.place, file))

    def draft(self, page: Page, ids: dict[Page, str], relations: Relations) -> Drafted:
        notes = list(relations.notes[page])
        if page.original.fault:
            notes.append(f"its frontmatter was kept as text ({page.original.fault})")
        if page.written_date and not page.date:
            notes.append(f"the date “{headline(page.written_date)}” is unclear; today's is used")

        def relink(destination: str) -> str | None:
            other = relations.linked(page, destination)
            fragment = "".join(destination.partition("#")[1:])
            return f"{ids[other]}.md{fragment}" if other else None

        destinations = list(page.markup.destinations())
        linked = [relations.linked(page, each) for each in destinations]
        linked += [relations.linked(page, f"/{each}") for each in _cited_sources(page)]
        others = dict.fromkeys([*linked, *relations.mentioned[page]])
        related = [ids[other] for other in others if other and other is not page]
        paths = list(dict.fromkeys(self._paths(page, destinations)))
        for kept, most, noun in ((related, MAX_LINKS, "link"), (paths, MAX_ANCHORS, "path")):
            if kept[most:]:
                notes.append(f"{counted(len(kept[most:]), noun)} past the first {most} stay text")
        word = wording.status_word(page.status)
        given = RecordInput(
            slug=ids[page].partition(".")[2],
            title=page.title,
            why=page.summary,
            tags=[*page.tags, *(["deprecated"] if word in wording.RETIRED else [])],
            anchors=[Anchor(path) for path in paths[:MAX_ANCHORS]],
            related=related[:MAX_LINKS],
        )
        replacers = [ids[each] for each in relations.replacers[page]]
        stamp = Authorship(self.stamp.by, timestamp(page.date)) if page.date else self.stamp
        extra = self._carried(page, stamp)
        extra["strauss_status"] = "superseded" if replacers else self._status(page, notes)
        if replacers:
            extra["strauss_superseded_by"] = replacers[0]
        if replaced := relations.replaced[page]:
            extra["strauss_supersedes"] = [ids[each] for each in replaced]
        body = page.markup.relinked(relink).strip("\n") + "\n"
        return Drafted(compose(page.type, given, stamp, extra, body=body), notes)

    def _status(self, page: Page, notes: list[str]) -> Status:
        word = wording.status_word(page.status)
        if not word:
            found = f"unknown status “{headline(page.status)}”" if page.status else "no status"
            notes.append(f"{found}, so it is {self.assumed}")
            return self.assumed
        # A superseded record must name its replacement. Rejected is the other way not to hold.
        if wording.STATUSES[word] == "superseded" or word in wording.RETIRED:
            notes.append(f"{word} with no replacement here, so it is rejected")
            return "rejected"
        return wording.STATUSES[word]

    def _carried(self, page: Page, stamp: Authorship) -> dict[str, Any]:
        """The original's keys. One that would mean something else here moves under IMPORTED."""
        carried: dict[str, Any] = {}
        aside: dict[str, Any] = {"status": page.status} if page.status else {}
        for key, value in page.original.fields.items():
            if key in _SHARED_KEYS and (fitted := _fitted(key, value, stamp)):
                carried[key] = fitted
            elif key not in (*KEYS, "status") and not key.startswith("strauss_"):
                carried[key] = value
            elif key not in ("title", "description", "tags"):
                aside[key] = value
        path, digest = self.path_of(page.file), page.original.hash
        # A file hash is checked on every read, which outside the repository could only fail.
        own = (
            Citation(path, path, file_hash=digest)
            if self.watched
            else Citation(path, path, hash=digest)
        )
        sources = [plain(own), *carried.get("sources", ())]
        return carried | {"sources": sources, IMPORTED: aside | {"format": self.folder.format.name}}

    def _paths(self, page: Page, destinations: list[str]) -> Iterator[str]:
        here = os.path.dirname(self.path_of(page.file))
        linked = (os.path.join(here, path) for each in destinations if (path := local_path(each)))
        named = (each.rstrip(".") for each in _URL_OR_PATH.findall(page.original.body) if each)
        for each in (*linked, *named):
            path = os.path.normpath(each.lstrip("/"))
            if path not in self._is_file:
                whole = os.path.join(self.workspace, path)
                self._is_file[path] = (
                    not path.startswith(("../", ".strauss/"))
                    and not path.lower().endswith(_PICTURES)
                    and os.path.isfile(whole)
                    and is_inside(Path(whole), self.workspace)
                )
            if self._is_file[path]:
                yield path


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
