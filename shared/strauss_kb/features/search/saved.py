"""The search index between processes.

It is kept as one checksummed cache entry, not as tantivy's own folder, which a concurrent writer
or a damaged file could turn into a crash or a wrong answer.
"""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct
from tantivy import Index

from strauss_kb.core.disk.cache import Cache
from strauss_kb.features.search import bm25

MIN_RECORDS = 50  # fewer are indexed about as fast as they are loaded


class _Packed(Struct):
    keys: list[int]
    files: dict[str, bytes]


class SavedIndex(NamedTuple):
    cache: Cache
    key: str
    saves: bool  # a daemon does not, as it wants an index in memory that it can add to

    def index_of(self, entries: Mapping[int, bm25.Entry]) -> Index | None:
        """An index of exactly these entries. Its files are gone, so nothing can be added to it."""
        if len(entries) < MIN_RECORDS:
            return None
        packed = self.cache.load("search", self.key, _Packed)
        if packed is None or not entries.keys() >= set(packed.keys):
            packed = _Packed([], {})
        if not (packed.keys or self.saves):
            return None
        import tempfile

        try:
            with tempfile.TemporaryDirectory(prefix="strauss-kb-") as folder:
                return self._unpacked(Path(folder), packed, entries)
        except (OSError, ValueError):  # the latter is how tantivy reports a full disk
            return None

    def _unpacked(self, folder: Path, packed: _Packed, entries: Mapping[int, bm25.Entry]) -> Index:
        for name, data in packed.files.items():
            (folder / os.path.basename(name)).write_bytes(data)
        index, held = bm25.new_index(str(folder)), set(packed.keys)
        if missing := [entry for key, entry in entries.items() if key not in held]:
            bm25.add(index, missing)
            files = {path.name: path.read_bytes() for path in folder.iterdir()}
            self.cache.save("search", self.key, _Packed(list(entries), files))
        return index
