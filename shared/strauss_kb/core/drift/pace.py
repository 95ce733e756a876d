"""How long a request may take over the code, and whom it tells meanwhile."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from math import inf
from typing import TypeVar

T = TypeVar("T")


class Pace:
    def __init__(
        self, progress: Callable[[str], None] = lambda _: None, *, in_a_daemon: bool = False
    ) -> None:
        self.progress = progress
        self._in_a_daemon = in_a_daemon
        self._deadline: float | None = None
        self._first_deadline = inf

    def allow(self, seconds: float) -> None:
        self._deadline = self._first_deadline = time.monotonic() + seconds

    @property
    def has_a_deadline(self) -> bool:
        return self._deadline is not None

    @property
    def can_cut_a_wait_short(self) -> bool:
        """Without a daemon, work ends with the request, and a shorter wait might get nowhere."""
        return self.has_a_deadline and self._in_a_daemon and not _is_in_background()

    @contextmanager
    def reserving_as_long(self) -> Iterator[None]:
        """The deadline comes sooner by as long as the block takes."""
        started = time.monotonic()
        yield
        if self._deadline is not None and self.can_cut_a_wait_short:
            self._deadline -= time.monotonic() - started

    def in_time(self, work: Callable[[], T], at_least: float = 0) -> T | None:
        """None if it is not done by the deadline. It goes on, and what it learns is kept."""
        if self._deadline is None or _is_in_background():
            return work()
        done: list[T] = []
        failed: list[Exception] = []

        def run() -> None:
            try:
                done.append(work())
            except Exception as error:
                failed.append(error)

        thread = threading.Thread(target=run, name=_BACKGROUND, daemon=True)
        thread.start()
        thread.join(max(at_least, self._deadline - time.monotonic()))
        if failed:
            raise failed[0]
        return next(iter(done), None)

    @property
    def must_hurry(self) -> bool:
        is_late = self._deadline is not None and time.monotonic() >= self._deadline
        return is_late and not _is_in_background()

    def is_late(self, by: float = 0) -> bool:
        """By the time first allowed. Never without a daemon, as the next event would start over."""
        return time.monotonic() >= self._first_deadline + by and self.can_cut_a_wait_short


_BACKGROUND = "past any deadline"


def _is_in_background() -> bool:
    return threading.current_thread().name == _BACKGROUND
