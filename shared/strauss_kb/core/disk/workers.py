"""Spreading work over the cores, in processes that leave a daemon free to answer."""

import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any, Generic, Self, TypeVar

MAX_WORKERS = 6
WORTH_SPREADING = 250_000  # characters of code; less is parsed sooner than a worker starts
# Without -P, a folder in the user's repository could stand in for one of our packages.
_COMMAND = (sys.executable, "-P", "-c", f"from {__name__} import serve; serve()")

cores_to_oneself = threading.RLock()  # the request that waited for it finds its work done

J = TypeVar("J")
R = TypeVar("R")


class Crew(Generic[J, R]):
    """Workers that run one function. A job whose worker failed is left for the caller to do."""

    def __init__(self, function: Callable[[J], R], *, is_urgent: bool = False) -> None:
        self._function, self._wanted, self._owed = function, 0, 0
        self._feeders: list[threading.Thread] = []  # one for each worker, which ends with it
        # Below the daemon, as a hook that waits for a worker must still get its answer out.
        self._niceness = "2" if is_urgent else "5"
        self._waiting, self._done = SimpleQueue[J | None](), SimpleQueue[tuple[J, R] | None]()

    def __enter__(self) -> Self:
        _crews.add(self)
        return self

    def __exit__(self, *_: object) -> None:
        """Jobs that have not begun are dropped."""
        _crews.discard(self)
        with suppress(Empty):
            while True:
                self._waiting.get_nowait()
        self._dismiss()

    @property
    def backlog(self) -> int:
        return self._waiting.qsize()

    @property
    def at_work(self) -> int:
        alive = sum(each.is_alive() for each in self._feeders)
        return min(alive, self._owed - self._done.qsize())

    @property
    def _size(self) -> int:
        return len(self._feeders)

    def give(self, job: J) -> None:
        self._owed += 1
        self._waiting.put(job)

    def grow_to(self, size: int) -> None:
        """Past its first worker, it takes only the cores that other crews leave, as they do."""
        self._wanted = min(size, MAX_WORKERS)
        free = _cores() - sum(crew.at_work for crew in _crews - {self})
        while self._size < min(self._wanted, max(free, 1), self.backlog + self._size):
            self._feeders.append(threading.Thread(target=self._feed, daemon=True))
            self._feeders[-1].start()

    def results(self) -> Iterator[tuple[J, R]]:
        """As they finish. No job can be given after this."""
        ended = 0
        while self._owed and ended < self._size:
            if done := self._done.get():
                self._owed -= 1
                yield done
                self.grow_to(self._wanted)
            else:  # its job will never come, so the others must end by themselves
                ended += 1
                self._dismiss()

    def _dismiss(self) -> None:
        self._wanted = 0
        for _ in range(self._size):
            self._waiting.put(None)

    def _feed(self) -> None:
        import pickle
        from subprocess import DEVNULL, PIPE, Popen

        def ask(question: object) -> Any:
            assert worker.stdin and worker.stdout
            pickle.dump(question, worker.stdin)
            worker.stdin.flush()
            return pickle.load(worker.stdout)

        try:
            with (
                suppress(OSError, EOFError, pickle.PickleError),
                Popen(
                    (*_COMMAND, self._niceness), stdin=PIPE, stdout=PIPE, stderr=DEVNULL
                ) as worker,
            ):
                ask(self._function)  # so that no job waits for a worker to start
                while (job := self._waiting.get()) is not None:
                    self._done.put((job, ask(job)))
        finally:
            self._done.put(None)


_crews: set[Crew[Any, Any]] = set()


def spread(
    function: Callable[[J], R], jobs: Sequence[J], meanwhile: Callable[[], object] = lambda: None
) -> Iterator[tuple[J, R]]:
    """`meanwhile` runs as the first worker starts, and may take cores for another crew."""
    with Crew(function) as crew:
        for job in jobs:
            crew.give(job)
        crew.grow_to(1)
        meanwhile()
        crew.grow_to(len(jobs))
        yield from crew.results()


def serve() -> None:
    """A worker. It ends with its input, and so with its parent."""
    import gc
    import pickle

    gc.set_threshold(100_000, 2)
    os.nice(int(sys.argv[1]))
    function, result = pickle.load(sys.stdin.buffer), None
    with suppress(EOFError):
        while True:
            pickle.dump(result, sys.stdout.buffer)
            sys.stdout.buffer.flush()
            result = function(pickle.load(sys.stdin.buffer))
    os._exit(0)  # freeing its trees one by one would only keep the parent waiting


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
