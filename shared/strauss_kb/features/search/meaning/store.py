"""One model's vectors on disk, by content. Whatever goes wrong with them only costs time.

They are no `Cache` entry, since they take minutes to make: a build saves as it goes, and they
outlast an upgrade.
"""

import sqlite3
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

MAX_KEPT = 200_000  # records, of all bases; the oldest go first
_KEYS_AT_ONCE = 500


class Store:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._unsaved: dict[bytes, bytes] = {}  # where the disk is full or read-only

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        found = {key: self._unsaved[key] for key in keys if key in self._unsaved}
        with suppress(OSError, sqlite3.Error), self._opened() as database:
            for start in range(0, len(keys), _KEYS_AT_ONCE):
                some = keys[start : start + _KEYS_AT_ONCE]
                marks = ",".join("?" * len(some))
                rows = database.execute(f"SELECT * FROM vectors WHERE key IN ({marks})", some)
                found |= {key: data for key, data, crc in rows if zlib.crc32(data) == crc}
        return found

    def put(self, vectors: Mapping[bytes, bytes]) -> None:
        rows = [(key, data, zlib.crc32(data)) for key, data in vectors.items()]
        try:
            with self._opened() as database, database:
                database.executemany("REPLACE INTO vectors VALUES (?, ?, ?)", rows)
                database.execute(
                    "DELETE FROM vectors WHERE rowid <= (SELECT max(rowid) FROM vectors) - ?",
                    [MAX_KEPT],
                )
        except (OSError, sqlite3.Error):
            self._unsaved |= vectors

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        """Afresh each time, so that the file may be deleted under a daemon."""
        for folder in (self._path.parent.parent, self._path.parent):
            folder.mkdir(0o700, parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(self._path)) as database:
                database.execute("PRAGMA synchronous = OFF")
                database.execute("CREATE TABLE IF NOT EXISTS vectors (key UNIQUE, data, crc)")
                yield database
        except sqlite3.DatabaseError as error:
            if not isinstance(error, sqlite3.OperationalError):  # damaged, and not merely busy
                self._path.unlink(missing_ok=True)
            raise
