"""Running git. Callers put `--end-of-options` or `--` before anything that a record supplied."""

import os
import signal
from contextlib import suppress
from pathlib import Path

TIMEOUT_SECONDS = 20.0
MAX_FILES_WITHOUT_GIT = 50_000
_NEVER_SOURCE = {"node_modules", "__pycache__", "venv"}

# Through env(1), so that the process's own environment is never read here.
_ENV = (
    *("env", "-u", "GIT_DIR", "-u", "GIT_WORK_TREE", "-u", "GIT_INDEX_FILE"),
    *("LC_ALL=C", "GIT_TERMINAL_PROMPT=0", "GIT_OPTIONAL_LOCKS=0", "GIT_LITERAL_PATHSPECS=1"),
    "GIT_NO_LAZY_FETCH=1",
)


class GitError(Exception):
    """The text is git's own complaint."""


class Git:
    def __init__(self, root: Path, home: Path) -> None:
        self.root = root
        self.home = home

    def run(self, *arguments: str, stdin: bytes = b"", timeout: float = TIMEOUT_SECONDS) -> bytes:
        import subprocess

        git = (
            "git",
            "-C",
            str(self.root),
            "-c",
            "core.fsmonitor=false",
            "-c",
            "core.quotePath=off",
        )
        try:
            process = subprocess.Popen(
                [*_ENV, f"HOME={self.home}", *git, *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,  # so that a timeout ends ssh and other helpers too
            )
        except (OSError, ValueError) as error:
            raise GitError(f"git could not be run: {error}") from None
        with process:
            try:
                output, complaint = process.communicate(stdin, timeout)
            except subprocess.TimeoutExpired:
                raise GitError(f"git took longer than {timeout:g} s") from None
            finally:
                if process.returncode is None:
                    with suppress(ProcessLookupError):
                        os.killpg(process.pid, signal.SIGKILL)
        if process.returncode:
            raise GitError(complaint.decode(errors="replace").strip())
        return output

    def line(self, *arguments: str) -> str | None:
        """What a question with a one-line answer printed; None if it failed."""
        try:
            return self.run(*arguments).decode(errors="replace").strip() or None
        except GitError:
            return None

    def paths(self, *arguments: str) -> list[str]:
        """The output of a command that was given -z."""
        return self.run(*arguments).decode(errors="replace").split("\0")[:-1]

    def files(self) -> list[str]:
        """Tracked and untracked files, less ignored ones. Without git, those in no hidden folder."""
        with suppress(GitError):
            listed = self.paths("ls-files", "-z", "--cached", "--others", "--exclude-standard")
            return sorted(set(listed))
        found: list[str] = []
        for folder, folders, names in os.walk(self.root):
            folders[:] = [f for f in folders if f[0] != "." and f not in _NEVER_SOURCE]
            found += [os.path.relpath(f"{folder}/{name}", self.root) for name in names]
            if len(found) > MAX_FILES_WITHOUT_GIT:
                break
        return sorted(name for name in found if name.isprintable())
