"""Spreading work over the cores, in processes that leave a daemon free to answer."""

import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, TypeVar

MAX_WORKERS = 6
WORTH_SPREADING = 250_000  # characters of code; less is parsed sooner than a worker starts
# Without -P, a folder in the user's repository could stand in for one of our packages.
_COMMAND = (sys.executable, "-P", "-c", f"from {__name__} import serve; serve()")

cores_to_oneself = threading.Lock()  # the request that waited for it finds its work done

J = TypeVar("J")
R = TypeVar("R")


def spread(function: Callable[[J], R], jobs: Sequence[J]) -> Iterator[tuple[J, R]]:
    """As they finish. A job whose worker failed is left out, for the caller to do itself."""
    import pickle
    from collections import deque
    from queue import SimpleQueue
    from subprocess import DEVNULL, PIPE, Popen

    waiting, done = deque(jobs), SimpleQueue[tuple[J, R] | None]()

    def feed() -> None:
        try:
            with (
                suppress(OSError, EOFError, IndexError, pickle.PickleError),
                Popen(_COMMAND, stdin=PIPE, stdout=PIPE, stderr=DEVNULL) as worker,
            ):
                assert worker.stdin and worker.stdout
                while True:
                    pickle.dump((function, job := waiting.popleft()), worker.stdin)
                    worker.stdin.flush()
                    done.put((job, pickle.load(worker.stdout)))
        finally:
            done.put(None)

    count = min(_cores(), MAX_WORKERS, len(jobs))
    for _ in range(count):
        threading.Thread(target=feed, daemon=True).start()
    try:
        for _ in range(count):
            yield from iter(done.get, None)
    finally:
        waiting.clear()


def serve() -> None:
    """A worker. It ends with its input, and so with its parent."""
    import gc
    import pickle

    gc.set_threshold(100_000, 2)
    os.nice(5)  # a hook that is waiting for it must still get its answer out
    with suppress(EOFError):
        while True:
            function, job = pickle.load(sys.stdin.buffer)
            result: Any = function(job)
            pickle.dump(result, sys.stdout.buffer)
            sys.stdout.buffer.flush()
    os._exit(0)  # freeing its trees one by one would only keep the parent waiting


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
