"""What is kept about each file, and the imports between files."""

import os
import stat
import zlib
from collections.abc import Callable, Mapping
from typing import NamedTuple

from strauss_kb.code.codemap.resolver import Resolver
from strauss_kb.code.codemap.specifiers import specifiers
from strauss_kb.code.grammar import language_of
from strauss_kb.code.source import Unresolved
from strauss_kb.code.worktree import WorkTree
from strauss_kb.disk.stamps import FileStamp, settled_stamp


class Scanned(NamedTuple):
    stamp: FileStamp | None
    checksum: int | None = None  # of source code that was read
    specifiers: tuple[str, ...] = ()
    skipped: bool = False  # source code that could not be


Files = dict[str, Scanned]


def scan(tree: WorkTree, path: str, status: os.stat_result) -> Scanned:
    stamp, language = settled_stamp(status), language_of(path)
    if language is None or not stat.S_ISREG(status.st_mode):
        return Scanned(stamp)
    data = tree.read(path)
    if isinstance(data, Unresolved):
        return Scanned(stamp, skipped=True)
    return Scanned(stamp, zlib.crc32(data), specifiers(language, data))


class Imports(NamedTuple):
    """Never changed, so a request can keep reading one while the next is made."""

    resolver: Resolver
    targets: dict[str, list[str]]
    importers: dict[str, frozenset[str]]

    @classmethod
    def of(cls, files: Files, read: Callable[[str], str]) -> "Imports":
        return cls(Resolver(frozenset(files), read), {}, {}).updated(files)

    def updated(self, changed: Mapping[str, Scanned]) -> "Imports":
        targets = dict(self.targets)
        toggled: dict[str, set[str]] = {}
        for path, file in changed.items():
            if file.specifiers or path in targets:
                targets[path] = self.resolver.targets(path, file.specifiers)
                for target in set(targets[path]).symmetric_difference(self.targets.get(path, ())):
                    toggled.setdefault(target, set()).add(path)
        importers = {
            target: self.importers.get(target, frozenset()) ^ paths
            for target, paths in toggled.items()
        }
        return Imports(self.resolver, targets, self.importers | importers)
