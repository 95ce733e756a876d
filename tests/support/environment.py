"""An environment that knows nothing of the person or machine running the tests."""

import os
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

BIN = Path(sys.executable).parent
NOT_INHERITED = ("STRAUSS_KB_", "GIT_", "XDG_")
ALSO_NOT_INHERITED = {"CI", "NO_COLOR", "FORCE_COLOR", "COLUMNS", "LISTEN_FDS", "LISTEN_PID"}
GIT_CONFIG = """\
[user]
name = Test
email = test@example.com
[init]
defaultBranch = main
[maintenance]
auto = false
"""


def program(name):
    """The installed command that belongs to this interpreter."""
    return str(BIN / name)


@contextmanager
def short_directory():
    """A private folder short enough for a socket, whose path holds about 100 bytes."""
    with tempfile.TemporaryDirectory(prefix="kb", dir="/tmp", ignore_cleanup_errors=True) as name:
        yield Path(name)


def hermetic_env(home, runtime):
    (home / ".gitconfig").write_text(GIT_CONFIG)
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(NOT_INHERITED) and name not in ALSO_NOT_INHERITED
    }
    return inherited | {
        "HOME": str(home),
        "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
        "XDG_RUNTIME_DIR": str(runtime),
        "XDG_CACHE_HOME": str(home / ".cache"),
        "XDG_STATE_HOME": str(home / ".local/state"),
        "GIT_CONFIG_NOSYSTEM": "1",
        "STRAUSS_KB_DAEMON": "off",
    }
