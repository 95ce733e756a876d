"""Starting a daemon that outlives this process, and the lock that keeps it the only one."""

import fcntl
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from strauss_kb_clients.address import prepare_folder

# Enough to find this installation and git. Everything else arrives with each request.
INHERITED_ENV = ("HOME", "PATH", "PYTHONHOME", "PYTHONPATH", "PYTHONUSERBASE")


class Taken(Exception):
    """Another daemon has the socket, or is about to."""


def claim(path: str) -> int:
    """A descriptor that holds the right to listen at `path`. The right dies with its holder."""
    prepare_folder(path)
    # The file is never removed: two daemons could then each lock a file of that name.
    lock = os.open(f"{path}.lock", os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        # Above the standard streams, which a child replaces, even if ours are closed.
        return fcntl.fcntl(lock, fcntl.F_DUPFD_CLOEXEC, 3)
    except BlockingIOError:
        raise Taken from None
    finally:
        os.close(lock)


def is_claimed(path: str) -> bool:
    try:
        if os.path.exists(f"{path}.lock"):
            os.close(claim(path))
    except Taken:
        return True
    except OSError:  # then no daemon could claim it either
        pass
    return False


def spawn(path: str) -> subprocess.Popen[bytes]:
    """Start a daemon at `path` that holds none of our pipes, our directory or our terminal."""
    # Claimed here and handed over, so that it is seen as starting from this moment: no other
    # client starts a second one, and `daemon stop` waits for it.
    lock = claim(path)
    options = ["--socket", path, "--log", str(log_path()), "--lock-fd", str(lock)]
    try:
        return subprocess.Popen(
            [*daemon_command(), *options],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=[lock],
            cwd="/",
            env={name: os.environ[name] for name in INHERITED_ENV if name in os.environ},
            start_new_session=True,
        )
    finally:
        os.close(lock)


def start_in_background(path: str) -> None:
    """Have a daemon ready for the next call. This call is answered with or without one."""
    with suppress(OSError, Taken):
        spawn(path)


def daemon_command() -> list[str]:
    # -P keeps the working directory, which may be an untrusted clone, off the import path.
    return [sys.executable, "-P", "-m", "strauss_kbd"]


def log_path() -> Path:
    return xdg_folder("XDG_STATE_HOME", ".local/state") / "strauss-kb/daemon.log"


def xdg_folder(variable: str, under_home: str) -> Path:
    chosen = os.environ.get(variable, "")
    return Path(chosen if os.path.isabs(chosen) else os.path.expanduser(f"~/{under_home}"))
