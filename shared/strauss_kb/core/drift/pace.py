"""How long a request may take over the code, and whom it tells meanwhile."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from math import inf
from typing import TypeVar

T = TypeVar("T")
_BACKGROUND = "past any deadline"  # the name of a thread
GRACE_SECONDS = 0.2  # past a deadline, in which a daemon still looks up what it knows


class Pace:
    def __init__(
        self, progress: Callable[[str], None] = lambda _: None, *, in_a_daemon: bool = False
    ) -> None:
        self.progress = progress
        self.in_a_daemon = in_a_daemon
        self._deadline = inf
        # Waiting ends this long before the deadline. Without a daemon, work ends with the request,
        # so it also gets the time of grace.
        self._reserved = 0.0 if in_a_daemon else -GRACE_SECONDS

    def allow(self, seconds: float) -> None:
        self._deadline = time.monotonic() + seconds

    @property
    def has_a_deadline(self) -> bool:
        return self._deadline < inf

    @property
    def _may_be_held_up(self) -> bool:
        return not self.has_a_deadline or threading.current_thread().name == _BACKGROUND

    @property
    def _seconds_to_wait(self) -> float:
        return self._deadline - self._reserved - time.monotonic()

    @contextmanager
    def reserving_as_long(self) -> Iterator[None]:
        """Waiting ends sooner by as long as the block takes."""
        started = time.monotonic()
        yield
        if self.in_a_daemon and not self._may_be_held_up:
            self._reserved += time.monotonic() - started

    def in_time(self, work: Callable[[], T], at_least: float = 0) -> T | None:
        """None if it is not done by the deadline. It goes on, and what it learns is kept."""
        if self._may_be_held_up:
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
        thread.join(max(at_least, self._seconds_to_wait))
        if failed:
            raise failed[0]
        return next(iter(done), None)

    @property
    def must_hurry(self) -> bool:
        """There is no time to work answers out."""
        return self._seconds_to_wait <= 0 and not self._may_be_held_up

    @property
    def is_late(self) -> bool:
        """There is no time even to look them up."""
        return time.monotonic() >= self._deadline + GRACE_SECONDS and not self._may_be_held_up
