"""Running git, in an environment that is the request's and not this process's."""

import errno
import os
import signal
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from strauss_kb.errors import KbError

TIMEOUT_SECONDS = 20.0

# What a request may say about git. The clients forward the same names.
USER_SETTINGS = (
    *("HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM"),
    *("GIT_ATTR_NOSYSTEM", "GIT_CEILING_DIRECTORIES", "GIT_DISCOVERY_ACROSS_FILESYSTEM"),
    "GIT_NO_REPLACE_OBJECTS",
)
# These describe the caller's repository, as a commit hook is told of it, and no other.
REPOSITORY_SETTINGS = ("GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES")
# These can name a program or hold a secret, so no request carries them. A caller that needs them,
# to fetch or because it has inline configuration, is answered in its own process.
_FROM_THE_PROCESS = (
    *("GIT_CONFIG_COUNT", "GIT_CONFIG_KEY_", "GIT_CONFIG_VALUE_", "GIT_CONFIG_PARAMETERS"),
    *("GIT_SSH", "GIT_ASKPASS", "GIT_SSL", "GIT_PROXY", "GIT_HTTP", "GIT_EXEC_PATH"),
    "GIT_ALLOW_PROTOCOL",
)
HAS_INLINE_CONFIG = "STRAUSS_KB_INLINE_GIT_CONFIG"
_FIXED = {
    "LC_ALL": "C",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_NO_LAZY_FETCH": "1",
}
_PASSING = (errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.EAGAIN, errno.EIO)
_SETTINGS = ("core.fsmonitor=false", "core.quotePath=off", "safe.bareRepository=explicit")
_OPTIONS = tuple(word for setting in _SETTINGS for word in ("-c", setting))


class GitError(Exception):
    """The text is git's own complaint."""


class GitTimeoutError(GitError):
    """Git was stopped before it answered."""


class GitProcess:
    """Git in one folder. Put `--end-of-options` or `--` before anything that a record supplied."""

    def __init__(self, root: Path, env: Mapping[str, str], options: tuple[str, ...] = ()) -> None:
        """`env` is the caller's. `options` go before every subcommand."""
        self.root = root
        self.env = env
        self._options = options
        self.has_stumbled = False  # it took too long, which may pass

    @cached_property
    def settings(self) -> dict[str, str]:
        """All of the caller's environment that has a say in git's answers."""
        names = USER_SETTINGS + REPOSITORY_SETTINGS
        return {name: self.env[name] for name in names if name in self.env}

    def _run(self, *arguments: str, stdin: bytes = b"", timeout: float = TIMEOUT_SECONDS) -> bytes:
        import subprocess

        inherited = {
            name: value
            for name, value in os.environ.items()
            if name.startswith(_FROM_THE_PROCESS)
            or not (name.startswith("GIT_") or name in USER_SETTINGS)
        }
        try:
            process = subprocess.Popen(
                ["git", "-C", str(self.root), *_OPTIONS, *self._options, *arguments],
                env=inherited | self.settings | _FIXED,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,  # so that a timeout ends ssh and other helpers too
            )
        except (OSError, ValueError) as error:
            if getattr(error, "errno", None) in _PASSING:  # this must not read as "no history"
                raise KbError("io", f"git could not be run: {error}; try again") from None
            raise GitError(f"git could not be run: {error}") from None
        with process:
            try:
                output, complaint = process.communicate(stdin, timeout)
            except subprocess.TimeoutExpired:
                self.has_stumbled = True
                raise GitTimeoutError(f"git took longer than {timeout:g} s") from None
            finally:
                if process.returncode is None:
                    with suppress(ProcessLookupError):
                        os.killpg(process.pid, signal.SIGKILL)
        if process.returncode:
            raise GitError(complaint.decode(errors="replace").strip())
        return output

    def _line(self, *arguments: str) -> str | None:
        """What a question with a one-line answer printed; None if it failed."""
        try:
            return self._run(*arguments).decode(errors="replace").strip() or None
        except GitError:
            return None

    def _fields(self, *arguments: str, **options: Any) -> list[str]:
        """The output of a command that was given -z."""
        return self._run(*arguments, **options).decode(errors="replace").split("\0")[:-1]


def for_another_repository(env: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in env.items() if name not in REPOSITORY_SETTINGS}
