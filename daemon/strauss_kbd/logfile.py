"""The daemon's log: private, capped in size, and free of anything a caller sent."""

import logging
import os
import traceback
from io import TextIOWrapper
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import Any

MAX_LOG_BYTES = 512 * 1024  # for the file, and for the one before it


class _Formatter(logging.Formatter):
    def formatException(self, ei: Any) -> str:
        return _without_message(ei[1])


def _without_message(error: BaseException) -> str:
    """Where it happened and its type. Its message may quote a caller's environment or records."""
    frames = "".join(traceback.format_tb(error.__traceback__))
    inner = error.exceptions if isinstance(error, BaseExceptionGroup) else ()
    return "\n".join([f"Traceback:\n{frames}{type(error).__name__}", *map(_without_message, inner)])


class _PrivateFile(RotatingFileHandler):
    def _open(self) -> TextIOWrapper:
        descriptor = os.open(self.baseFilename, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        return open(descriptor, "a", encoding="utf-8", errors="backslashreplace")


def start_logging(path: Path) -> Path | None:
    """Log to standard error and to `path`. Returns None if the file cannot be had."""
    console = logging.StreamHandler()
    console.setFormatter(_Formatter("strauss-kbd: %(message)s"))
    logging.basicConfig(level=logging.INFO, handlers=[console])
    logging.getLogger("mcp").setLevel(logging.ERROR)  # below that, it quotes what clients send
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        file = _PrivateFile(path, maxBytes=MAX_LOG_BYTES, backupCount=1)
    except OSError as error:
        logging.warning("running without the log file %r: %s", str(path), error.strerror)
        return None
    file.setFormatter(_Formatter("%(asctime)s [%(process)d] %(message)s"))
    logging.getLogger().addHandler(file)
    return path
