"""One file in a base's directory: whether it is a record, and what it held when last read."""

import os
import stat
from pathlib import Path

from msgspec import Struct

from strauss_kb.core.disk.files import printable, read_inside, read_regular
from strauss_kb.core.disk.stamps import FileStamp, settled_stamp
from strauss_kb.core.format.record import MAX_RECORD_BYTES, Record, digest_of, parse_record
from strauss_kb.core.format.vocabulary import CONCEPT_ID
from strauss_kb.core.format.yaml_text import ParseError
from strauss_kb.core.store.snapshot import Unreadable

_NOT_RECORDS = {"index.md", "readme.md", "log.md"}


class Entry(Struct, array_like=True, gc=False):
    stamp: FileStamp | None  # None: read the file again, whatever stat says
    record: Record | None = None
    unreadable: Unreadable | None = None


def is_record_file(name: str) -> bool:
    lower = name.lower()
    return lower.endswith(".md") and lower not in _NOT_RECORDS and name[0] not in ".#~"


def read_record_file(base: Path, name: str, status: os.stat_result) -> bytes:
    if stat.S_ISLNK(status.st_mode):
        return read_inside(base / name, base, MAX_RECORD_BYTES + 1)
    return read_regular(f"{base}/{name}", MAX_RECORD_BYTES + 1)


def read_entry(base: Path, name: str, status: os.stat_result, known: Entry | None) -> Entry:
    """`known` itself, when the file still holds what it did."""
    stamp = settled_stamp(status)
    try:
        if not (name.endswith(".md") and CONCEPT_ID.fullmatch(name[:-3])):
            raise ParseError("the name is not a concept id; rename it <type>.<slug>.md, lower case")
        data = read_record_file(base, name, status)
        if known and known.record and known.record.digest == digest_of(data):
            known.stamp = stamp
            return known
        return Entry(stamp, parse_record(name[:-3], data))
    except ParseError as error:
        problem = Unreadable(printable(name), error.line, error.cause)
    except OSError as error:
        stamp, problem = None, Unreadable(name, 1, f"cannot be read: {error.strerror}")
    if known and known.unreadable == problem:
        known.stamp = stamp
        return known
    return Entry(stamp, unreadable=problem)
