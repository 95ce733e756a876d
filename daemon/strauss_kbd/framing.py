"""Cutting a stream of bytes into messages, one per line. No I/O."""

from enum import Enum, auto

from strauss_kb_clients.address import MAX_MESSAGE_BYTES


class BadFrame(Enum):
    TOO_LARGE = auto()
    UNFINISHED = auto()


Frame = bytes | BadFrame


class Framer:
    def __init__(self, limit: int = MAX_MESSAGE_BYTES) -> None:
        self._limit = limit
        self._line = bytearray()
        self._skipping = False

    def feed(self, data: bytes) -> list[Frame]:
        """The frames that `data` completes. Blank lines are none.

        A line is reported as soon as it passes the limit, and the rest of it is not kept.
        """
        frames: list[Frame] = []
        for position, piece in enumerate(data.split(b"\n")):
            if position:
                if self._line.strip():
                    frames.append(bytes(self._line))
                self._line.clear()
                self._skipping = False
            if self._skipping:
                continue
            self._line += piece
            if len(self._line) > self._limit:
                frames.append(BadFrame.TOO_LARGE)
                self._line.clear()
                self._skipping = True
        return frames

    def finish(self) -> list[Frame]:
        """What is left when the stream ends.

        A line without its newline is never run: a client whose send failed relies on that.
        """
        return [BadFrame.UNFINISHED] if self._line.strip() else []
