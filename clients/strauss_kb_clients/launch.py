"""Starting a daemon that outlives this process."""

import os
import subprocess
import sys
from contextlib import suppress

from strauss_kb_clients.address import prepare_folder

# Enough to find this installation and git. Everything else arrives with each request.
INHERITED_ENV = ("HOME", "PATH", "PYTHONHOME", "PYTHONPATH", "PYTHONUSERBASE")


def spawn(path: str) -> subprocess.Popen[bytes]:
    """Start a daemon at `path` that holds none of our pipes, our directory or our terminal."""
    prepare_folder(path)
    return subprocess.Popen(
        # -P keeps the working directory, which may be an untrusted clone, off the import path.
        [sys.executable, "-P", "-m", "strauss_kbd", "--socket", path],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd="/",
        env={name: os.environ[name] for name in INHERITED_ENV if name in os.environ},
        start_new_session=True,
    )


def start_in_background(path: str) -> None:
    """Have a daemon ready for the next call. This call is answered with or without one."""
    with suppress(OSError):
        spawn(path)
