"""One version of one file."""

from collections.abc import Callable, Hashable
from functools import cached_property, lru_cache
from posixpath import basename
from typing import Any, NamedTuple, Self, TypeVar

from strauss_kb.core.code.digests import digest, hash_text, marks_of
from strauss_kb.core.code.grammar import watch_loading

T = TypeVar("T")


class Unresolved(NamedTuple):
    reason: str
    candidates: tuple[str, ...] = ()


# Lines take several times the room of their text, and a request may hold thousands of files.
@lru_cache(maxsize=16)
def _lines_of(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n")


class SourceFile:
    """Immutable, so each answer is worked out once, and threads that race work out the same."""

    def __init__(self, path: str, text: str, lossy: str | None = None) -> None:
        self.path = path
        self.text = text.replace("\r\n", "\n")
        self._lossy = SourceFile(path, lossy) if lossy not in (None, text) and lossy else None
        self._answers: dict[Hashable, Any] = {}
        self.outcomes: dict[Hashable, Any] = {}  # of the stamps that were held against it

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker is sent the text alone."""
        return SourceFile, (self.path, self.text, self.lossy.text)

    @classmethod
    def of(cls, path: str, data: bytes) -> Self:
        """A byte that is not UTF-8 is spelled out, so that an edit to it shows."""
        return cls(path, data.decode(errors="backslashreplace"), data.decode(errors="replace"))

    @cached_property
    def identity(self) -> str:
        """Of all that an answer about it can depend on."""
        return digest(
            (basename(self.path), "\0", self.text, self._lossy.text if self._lossy else ""), 32
        )

    @property
    def lossy(self) -> "SourceFile":
        """As the TypeScript tool reads it: all bytes that are not UTF-8 look the same."""
        return self._lossy or self

    @property
    def lines(self) -> list[str]:
        return _lines_of(self.text)

    def text_of(self, start: int, end: int) -> str:
        return "\n".join(self.lines[start - 1 : end])

    @property
    def text_hash(self) -> str:
        def work() -> str:
            return hash_text(self.text.removeprefix("\ufeff").replace("\r", "\n"))

        return self.once("text_hash", work)

    @property
    def marks(self) -> frozenset[str]:
        return self.once("marks", lambda: marks_of(self.text))

    def once(self, question: Hashable, work: Callable[[], T]) -> T:
        if question in self._answers:
            known: T = self._answers[question]
            return known
        all_loaded, answer = watch_loading(), work()
        if all_loaded():
            self._answers[question] = answer
        return answer
