"""The disposable cache on disk. Whatever goes wrong with it only costs time, and is silent."""

import os
import zlib
from collections.abc import Mapping
from contextlib import suppress
from functools import cache, cached_property
from hashlib import sha256
from pathlib import Path
from typing import TypeVar

import msgspec

from strauss_kb.core.disk.files import read_regular
from strauss_kb.core.disk.installation import ENGINE_PACKAGES, installed_files

MAX_CACHE_BYTES = 256 * 1_048_576
MAX_ENTRIES = 2_000
_SUFFIX = ".cache"
_SLACK = 64  # a sweep follows about this many saves, or one such part of the bytes

T = TypeVar("T")


class Cache:
    def __init__(self, env: Mapping[str, str], home: Path) -> None:
        self._chosen, self._home = env.get("XDG_CACHE_HOME", ""), home

    @cached_property
    def folder(self) -> Path:
        root = Path(self._chosen) if os.path.isabs(self._chosen) else self._home / ".cache"
        return root / "strauss-kb"

    def path(self, kind: str, key: str) -> Path:
        """`kind` names a folder; `key` is any text. Nothing is created."""
        name = sha256(key.encode(errors="surrogatepass")).hexdigest()[:32]
        return self.folder / f"{kind}/{name}{_SUFFIX}"

    def load(self, kind: str, key: str, type: type[T]) -> T | None:
        with suppress(OSError, ValueError, msgspec.MsgspecError):
            data = memoryview(read_regular(self.path(kind, key), MAX_CACHE_BYTES))
            if data[:4] == _checksum(data[4:]):
                return msgspec.msgpack.decode(data[4:], type=type)
        return None

    def save(self, kind: str, key: str, value: object) -> None:
        path = self.path(kind, key)
        staged = path.with_name(f".{os.urandom(6).hex()}{_SUFFIX}")
        with suppress(OSError, ValueError):
            data = msgspec.msgpack.encode(value)
            for folder in () if os.path.isdir(path.parent) else (self.folder, path.parent):
                folder.mkdir(0o700, parents=True, exist_ok=True)
            try:
                with open(
                    os.open(staged, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb"
                ) as file:
                    file.writelines((_checksum(data), data))
                os.replace(staged, path)
            except BaseException:
                staged.unlink(missing_ok=True)
                raise
            # A hook saves little and often, and weighing every entry would double its time.
            share = max(len(data) * _SLACK / MAX_CACHE_BYTES, 1 / _SLACK)
            if os.urandom(1)[0] < 256 * share:
                self._drop_oldest()

    def _drop_oldest(self) -> None:
        entries = []
        for kind in os.scandir(self.folder):
            with suppress(OSError):
                found = [each for each in os.scandir(kind) if each.name.endswith(_SUFFIX)]
                entries += [
                    (each.stat().st_mtime_ns, each.stat().st_size, each.path) for each in found
                ]
        total = 0
        for count, (_, size, path) in enumerate(sorted(entries, reverse=True), 1):
            total += size
            if total > MAX_CACHE_BYTES or count > MAX_ENTRIES:
                with suppress(OSError):
                    os.unlink(path)


def _checksum(data: bytes | memoryview) -> bytes:
    """Seeded with the installed code, so what another version saved reads as corrupt."""
    return zlib.crc32(data, _installed_code()).to_bytes(4)


@cache
def _installed_code() -> int:
    """By content, as an installer moves the times and inodes of files that it has not changed."""
    sums = [(os.path.basename(path), _crc_of(path)) for path in installed_files(*ENGINE_PACKAGES)]
    return zlib.crc32(repr(sorted(sums)).encode())


def _crc_of(path: str) -> int:
    with open(path, "rb", buffering=0) as file:
        return zlib.crc32(file.readall())
