"""Timers that end the process from the kernel, so they work when no Python can run.

Its locks die with it, and a write that is cut short is mended like one cut by `kill -9`.
"""

import faulthandler
import os
import signal
from contextlib import suppress
from pathlib import Path

FEED_SECONDS = 4
# Of CPU, so that neither a pause nor a busy machine counts. Every core can run between feeds.
STALL_SECONDS = 15 + FEED_SECONDS * (os.cpu_count() or 1)


def log_stacks_to(log_file: Path | None) -> None:
    with suppress(OSError):
        output = os.open(log_file, os.O_WRONLY | os.O_APPEND) if log_file else 2
        for number in (signal.SIGPROF, signal.SIGALRM):
            signal.signal(number, signal.SIG_DFL)
            faulthandler.register(number, output, chain=True)


def feed() -> None:
    """Call every FEED_SECONDS. One call into C, such as a regex, can starve every other thread."""
    signal.setitimer(signal.ITIMER_PROF, STALL_SECONDS)


def end_within(seconds: float) -> None:
    signal.setitimer(signal.ITIMER_REAL, seconds)
