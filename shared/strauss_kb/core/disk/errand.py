"""A request as its client waits for it: it can be dropped until it begins to publish."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class Dropped(BaseException):
    """Nothing was written. As with KeyboardInterrupt, no verb should catch it."""


class Errand:
    """Any thread may drop it."""

    def __init__(
        self,
        client_has_left: Callable[[], bool] = lambda: False,
        show: Callable[[str], object] = lambda _: None,
    ) -> None:
        self.has_published = False
        self._client_has_left = client_has_left
        self._show = show
        self._is_dropped = False
        self._guard = threading.Lock()

    @contextmanager
    def running(self) -> Iterator[None]:
        """Locks and writes in this block belong to the errand."""
        before = _current.set(self)
        try:
            yield
        finally:
            _current.reset(before)

    def drop(self) -> bool:
        """Whether that was in time. What has begun to publish runs to its end."""
        with self._guard:
            self._is_dropped = not self.has_published
            return self._is_dropped

    def stop_if_dropped(self) -> None:
        if not self.has_published and (self._is_dropped or self._client_has_left()):
            raise Dropped

    def begin_publishing(self) -> None:
        with self._guard:
            self.stop_if_dropped()
            self.has_published = True

    def progress(self, text: str) -> None:
        self.stop_if_dropped()
        self._show(text)


_current: ContextVar[Errand | None] = ContextVar("errand", default=None)


def current_errand() -> Errand:
    """Work that no client waits for has one that nobody can drop."""
    return _current.get() or Errand()


def show_progress(text: str) -> None:
    """Also where long work finds that it was dropped. Work on another thread goes on, unseen."""
    current_errand().progress(text)
