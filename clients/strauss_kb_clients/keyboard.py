"""Putting questions to the person at this terminal."""

import os
import sys
from collections.abc import Callable, Sequence

_END_OF_INPUT = (b"", b"\x04")


class Keyboard:
    def __init__(self, clear_progress: Callable[[], None] = lambda: None) -> None:
        self._clear_progress = clear_progress

    def say(self, text: str) -> None:
        self._clear_progress()
        sys.stdout.buffer.write(text.encode(errors="backslashreplace"))
        sys.stdout.flush()

    def key(self, question: str, choices: Sequence[str]) -> str | None:
        import termios
        import tty

        before = termios.tcgetattr(0)
        try:
            tty.setcbreak(0, termios.TCSANOW)
            self.say(question)
            while (pressed := _next_key()) is not None and pressed not in choices:
                pass
        finally:
            termios.tcsetattr(0, termios.TCSANOW, before)
        self.say(f"{pressed or ''}\n")
        return pressed

    def line(self, question: str) -> str:
        self.say(question)
        typed = b""
        while (more := os.read(0, 1)) not in (b"", b"\n"):  # what follows is the next answer's
            typed += more
        return typed.decode(errors="replace").strip()


def _next_key() -> str | None:
    data = os.read(0, 1)
    return None if data in _END_OF_INPUT else data.decode(errors="replace")
