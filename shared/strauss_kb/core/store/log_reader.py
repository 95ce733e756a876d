"""Answering from a long log without parsing all of it again.

The file is cut into blocks, and a summary of each says whether a question needs it.
"""

import hashlib
import io
from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from strauss_kb.core.disk.files import open_regular
from strauss_kb.core.disk.stamps import FileStamp, file_stamp, settled_stamp
from strauss_kb.core.format.log import Gist, Log, gist_of, parse_log, parse_numbered
from strauss_kb.core.format.times import parse_moment
from strauss_kb.core.store.owned import log_files, log_lines

BLOCK_BYTES = 128 * 1024
_AFTER_ALL_TIMES = "~"


class _Summary(NamedTuple):
    lines: int
    newest: str
    span: tuple[datetime, datetime] | None  # None: it has a bad line, so every question needs it
    names: "array[int]"  # the sorted hashes of its ids and actors

    def may_name(self, name: str) -> bool:
        at = bisect_left(self.names, hash(name))
        return at < len(self.names) and self.names[at] == hash(name)


class _Block(NamedTuple):
    digest: bytes
    path: Path
    start: int
    size: int
    summary: _Summary
    first_line: int = 1


class Wanted(NamedTuple):
    concept_id: str | None = None
    actor: str | None = None
    since: datetime | None = None
    until: datetime | None = None
    former_ids: tuple[str, ...] = ()  # of the record `concept_id`

    def entry(self, gist: Gist) -> bool:
        ids = (self.concept_id, *self.former_ids)
        if self.concept_id and gist.concept_id not in ids and gist.target not in ids:
            return False
        if self.actor and self.actor not in _actors(gist.by):
            return False
        at = parse_moment(gist.at) if self.since or self.until else None
        return at is None or self._overlaps(at, at)

    def block(self, summary: _Summary) -> bool:
        names = filter(None, (None if self.former_ids else self.concept_id, self.actor))
        return not summary.span or (
            self._overlaps(*summary.span) and all(map(summary.may_name, names))
        )

    def _overlaps(self, first: datetime, last: datetime) -> bool:
        return (self.since or last) <= last and first <= (self.until or first)


class LogReader:
    def __init__(self, base: Path) -> None:
        self._base = base
        self._known: dict[Path, tuple[FileStamp | None, list[_Block]]] = {}

    def read(self, wanted: Wanted, newest: int | None) -> tuple[Log, bool]:
        """In time order and without repeats, and whether older entries were left out."""
        if not (newest or any(wanted)):
            return parse_log(log_lines(self._base))
        blocks = [block for block in self._blocks() if wanted.block(block.summary)]
        blocks.sort(key=attrgetter("summary.newest"), reverse=True)
        taken = 1 if newest else len(blocks)
        while True:
            log, cut = parse_numbered(_lines(blocks[:taken]), wanted.entry, newest)
            rest = blocks[taken : taken + 1]
            if not rest or (cut and rest[0].summary.newest < log.entries[0]["at"]):
                return log, cut
            taken *= 4

    def _blocks(self) -> list[_Block]:
        """Lines are numbered through all the files."""
        known, self._known, found, line = self._known, {}, [], 1
        for path in log_files(self._base):
            with suppress(FileNotFoundError):
                self._known[path] = _, blocks = _blocks_of(path, *known.get(path, (None, [])))
                for block in blocks:
                    found.append(block._replace(first_line=line))
                    line += block.summary.lines
        return found


def _blocks_of(
    path: Path, stamp: FileStamp | None, blocks: list[_Block]
) -> tuple[FileStamp | None, list[_Block]]:
    """A merge can rewrite any part of a file, so after a change all of it is hashed."""
    if stamp == file_stamp(status := path.lstat()):
        return stamp, blocks
    stamp, summaries = settled_stamp(status), {each.digest: each.summary for each in blocks}
    blocks, start = [], 0
    with open(open_regular(path), "rb") as file:
        while data := file.read(BLOCK_BYTES) + file.readline():
            digest = hashlib.sha256(data).digest()
            blocks.append(
                _Block(digest, path, start, len(data), summaries.get(digest) or _summary(data))
            )
            start += len(data)
    return stamp, blocks


def _lines(blocks: Iterable[_Block]) -> Iterator[tuple[int, bytes]]:
    for block in blocks:
        with suppress(FileNotFoundError), open(open_regular(block.path), "rb") as file:
            file.seek(block.start)
            yield from enumerate(io.BytesIO(file.read(block.size)), block.first_line)


def _summary(data: bytes) -> _Summary:
    lines = io.BytesIO(data).readlines()
    gists = list(filter(None, map(gist_of, lines)))
    moments = [moment for gist in gists if (moment := parse_moment(gist.at))]
    if not moments or len(moments) < sum(not line.isspace() for line in lines):
        return _Summary(len(lines), _AFTER_ALL_TIMES, None, array("q"))
    names = {gist.concept_id for gist in gists}
    names.update(gist.target for gist in gists if isinstance(gist.target, str))
    names.update(*map(_actors, {gist.by for gist in gists}))
    newest, span = max(gist.at for gist in gists), (min(moments), max(moments))
    return _Summary(len(lines), newest, span, array("q", sorted(map(hash, names))))


def _actors(by: str) -> tuple[str, str]:
    """An actor answers to its kind too."""
    return by, by.partition(":")[0]
