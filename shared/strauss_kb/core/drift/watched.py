"""The files that can put a live record in doubt, and which of them may have changed."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from strauss_kb.core.code.answers import key_of
from strauss_kb.core.drift.areas import AREA_HASH
from strauss_kb.core.drift.checker import RecordChecker
from strauss_kb.core.format.anchor import Anchor
from strauss_kb.core.format.fingerprints import Baseline
from strauss_kb.core.format.record import Record
from strauss_kb.core.graph.derived import indexed, once_per_graph
from strauss_kb.core.graph.graph import Graph
from strauss_kb.core.graph.index import grouped

PARTS = 64  # a mark for each file would be too much for a session to remember


class _Part(NamedTuple):
    files: list[str]
    records: bytes  # a mark of those on the files
    areas: list[Anchor]


def _under_watched_files(record: Record) -> list[tuple[str, Record]]:
    anchored = (anchor.path for anchor in record.meta.anchors if anchor.hash)
    cited = (source.path for source in record.meta.sources if source.file_hash)
    return [(path, record) for path in {*anchored, *cited} if record.live]


_by_watched_file = indexed(_under_watched_files)


@once_per_graph
def files_to_watch(graph: Graph) -> frozenset[str]:
    """As the records spell them."""
    return frozenset(_by_watched_file(graph))


def records_watching(checker: RecordChecker, paths: Iterable[str]) -> list[Record]:
    index, root = _by_watched_file(checker.graph), checker.codebase.root
    spellings = (each for path in paths for each in (path, f"{root}/{path}"))
    return [*{record.id: record for each in spellings for record in index.get(each, ())}.values()]


def marks_of_parts(checker: RecordChecker) -> list[bytes | None]:
    """While one stays the same, so do the doubts in its files. It takes a stat of each, no read.

    A part has none while one of its files is so new that it could change again unseen.
    """
    codebase = checker.codebase

    def mark(part: _Part) -> bytes | None:
        stamps = [*map(codebase.tree.stamp, part.files)]
        areas = [codebase.check(Baseline(anchor)).state for anchor in part.areas]
        return None if None in stamps else key_of(part.records, stamps, areas)

    return [*map(mark, _parts(checker.graph, codebase.root))]


def part_of(root: Path, path: str) -> int:
    """A file stays in its part when others come and go, and however it is spelled."""
    return crc32(path.removeprefix(f"{root}/").encode(errors="replace")) % PARTS


def files_in(checker: RecordChecker, numbers: Iterable[int]) -> Iterator[str]:
    """One that is written as an absolute path is given from the root too."""
    root = checker.codebase.root
    for path in (path for n in numbers for path in _parts(checker.graph, root)[n].files):
        yield from (path, path.removeprefix(f"{root}/")) if path.startswith("/") else (path,)


@once_per_graph
def _parts(graph: Graph, root: Path) -> list[_Part]:
    index = _by_watched_file(graph)
    files = grouped((part_of(root, path), path) for path in sorted(index))

    def part(paths: list[str]) -> _Part:
        records = {record.id: record for path in paths for record in index[path]}
        watching = [records[id_] for id_ in sorted(records)]
        areas = (a for record in watching for a in record.meta.anchors if a.hash == AREA_HASH)
        mark = key_of([(record.id, record.digest) for record in watching])
        return _Part(paths, mark, [anchor for anchor in areas if anchor.path in paths])

    return [part(files.get(number, [])) for number in range(PARTS)]
