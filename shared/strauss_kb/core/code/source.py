"""One version of one file."""

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, Self, TypeVar

from strauss_kb.core.code.grammar import language_of
from strauss_kb.core.code.tokens import hash_text

T = TypeVar("T")


class Unresolved(NamedTuple):
    reason: str
    candidates: tuple[str, ...] = ()


class SourceFile:
    """Immutable, so each answer is worked out once, and threads that race work out the same."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text.replace("\r\n", "\n")
        self.language = language_of(path)
        self._answers: dict[Hashable, Any] = {}

    @classmethod
    def of(cls, path: str, data: bytes) -> Self:
        return cls(path, data.decode(errors="replace"))

    @property
    def lines(self) -> list[str]:
        return self.once("lines", lambda: self.text.removesuffix("\n").split("\n"))

    @property
    def text_hash(self) -> str:
        def work() -> str:
            return hash_text(self.text.removeprefix("\ufeff").replace("\r", "\n"))

        return self.once("text_hash", work)

    def once(self, question: Hashable, work: Callable[[], T]) -> T:
        if question not in self._answers:
            self._answers[question] = work()
        answer: T = self._answers[question]
        return answer
