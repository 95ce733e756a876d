"""Small answers about code, kept by its content. They outlive its text, and the process."""

import threading
from collections.abc import Callable
from hashlib import blake2b
from typing import TypeVar

import msgspec

from strauss_kb.core.code.grammar import watch_loading
from strauss_kb.core.disk.cache import Cache

MAX_ANSWERS = 60_000  # for one work tree; each takes about 100 bytes on disk

T = TypeVar("T")
_encode = msgspec.msgpack.Encoder(order="deterministic").encode


def key_of(*question: object) -> bytes:
    """The question must hold everything that its answer depends on."""
    return blake2b(_encode(question), digest_size=16).digest()


class Answers:
    """The least recently used are dropped."""

    def __init__(self, cache: Cache | None = None, name: str = "") -> None:
        self._cache, self._name = cache, name
        self._held: dict[bytes, bytes] | None = None
        self._unsaved = 0
        self._guard = threading.Lock()

    def __contains__(self, key: bytes) -> bool:
        with self._guard:
            return key in self._all()

    def recall(
        self,
        key: bytes,
        kind: type[T],
        work: Callable[[], T],
        is_lasting: Callable[[T], object] = lambda _: True,
    ) -> T:
        with self._guard:
            held = self._all()
            if packed := held.pop(key, None):
                held[key] = packed
                return msgspec.msgpack.decode(packed, type=kind)
        all_loaded, found = watch_loading(), work()
        if all_loaded() and is_lasting(found):
            self.keep(key, found)
        return found

    def keep(self, key: bytes, answer: object) -> None:
        self.take_in({key: _encode(answer)})

    def take_in(self, packed: dict[bytes, bytes]) -> None:
        with self._guard:
            (held := self._all()).update(packed)
            self._unsaved += len(packed)
            if len(held) > MAX_ANSWERS:
                self._held = dict([*held.items()][-MAX_ANSWERS * 9 // 10 :])

    def hand_over(self) -> dict[bytes, bytes]:
        """All of them, for another process to take in."""
        with self._guard:
            held, self._held = self._all(), {}
            return held

    def save(self, at_least: int = 1) -> None:
        with self._guard:
            if self._cache and self._unsaved >= at_least:
                self._cache.save("answers", self._name, self._all())
                self._unsaved = 0

    def _all(self) -> dict[bytes, bytes]:
        if self._held is None:
            saved = self._cache and self._cache.load("answers", self._name, dict[bytes, bytes])
            self._held = saved or {}
        return self._held
