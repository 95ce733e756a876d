"""Running git. Callers put `--end-of-options` or `--` before anything that a record supplied."""

import os
import posixpath
import re
import signal
from contextlib import suppress
from pathlib import Path

from strauss_kb.core.code.source import SourceFile, Unresolved
from strauss_kb.core.code.worktree import MAX_FILE_BYTES

TIMEOUT_SECONDS = 20.0
BLOB_TIMEOUT_SECONDS = 5.0
_SAFE_REF = re.compile(r"[A-Za-z0-9][A-Za-z0-9._/-]{0,199}")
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


class GitTimeoutError(GitError):
    """Git was stopped before it answered."""


def is_safe_ref(ref: str) -> bool:
    """Neither an option, a range nor an expression."""
    return _SAFE_REF.fullmatch(ref) is not None and ".." not in ref


def is_safe_path(path: str) -> bool:
    return (
        posixpath.normpath(path) != "."
        and not path.startswith(("-", "/"))
        and "\0" not in path
        and ".." not in path.split("/")
    )


def is_never_source(folder_name: str) -> bool:
    """What stands in for ignore rules where there is no git."""
    return folder_name.startswith(".") or folder_name in _NEVER_SOURCE


class Git:
    """Git in one folder, for one request. `options` go before every subcommand."""

    def __init__(self, root: Path, home: Path, options: tuple[str, ...] = ()) -> None:
        self.root = root
        self.home = home
        self._options = options
        self._committed: dict[tuple[str, str], SourceFile | Unresolved] = {}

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
                [*_ENV, f"HOME={self.home}", *git, *self._options, *arguments],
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
                raise GitTimeoutError(f"git took longer than {timeout:g} s") from None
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
        """Tracked and untracked files, less ignored ones. Without git, all in no hidden folder."""
        with suppress(GitError):
            listed = self.paths("ls-files", "-z", "--cached", "--others", "--exclude-standard")
            return sorted(set(listed))
        found: list[str] = []
        for folder, folders, names in os.walk(self.root):
            folders[:] = [name for name in folders if not is_never_source(name)]
            found += [os.path.relpath(f"{folder}/{name}", self.root) for name in names]
            if len(found) > MAX_FILES_WITHOUT_GIT:
                break
        return sorted(name for name in found if name.isprintable())

    def source_at(self, ref: str, path: str) -> SourceFile | Unresolved:
        """The old side of an anchor. `path` is relative to `root`, as in the working tree."""
        if not is_safe_path(path):
            return Unresolved("outside-repo")
        if not is_safe_ref(ref):
            return Unresolved("ref-unreadable")
        found = self.committed(ref, path)
        if isinstance(found, Unresolved) and found.reason != "ref-unavailable":
            return Unresolved("ref-unreadable")
        return found

    def committed(self, rev: str, path: str) -> SourceFile | Unresolved:
        """A file at a revision, both already known to be safe.

        The reasons are a working-tree file's, or `ref-unavailable` if the clone lacks the objects.
        """
        if (rev, path) not in self._committed:
            try:
                self._committed[rev, path] = self._read(rev, path)
            except GitError:
                self._committed[rev, path] = Unresolved("ref-unavailable")
        return self._committed[rev, path]

    def _read(self, rev: str, path: str) -> SourceFile | Unresolved:
        listing = ("ls-tree", "-z", "--long", "--end-of-options", rev, posixpath.normpath(path))
        entry = self.run(*listing, timeout=BLOB_TIMEOUT_SECONDS)
        if not entry:
            return Unresolved("file-missing")
        _mode, kind, blob, size = entry.partition(b"\t")[0].decode().split()
        if kind != "blob":
            return Unresolved("file-unreadable")
        if not size.isdigit():  # a partial clone that never downloaded this blob
            return Unresolved("ref-unavailable")
        if int(size) > MAX_FILE_BYTES:
            return Unresolved("file-too-large")
        return SourceFile.of(path, self.run("cat-file", "blob", blob, timeout=BLOB_TIMEOUT_SECONDS))

    def commits_touching(
        self, path: str, *, before: str | None = None, most: int = 50
    ) -> list[str]:
        """Commits from HEAD back that changed `path`, newest first, none later than `before`."""
        if not is_safe_path(path):
            return []
        limits = [f"--max-count={most}", *([f"--before={before}"] if before else [])]
        return (self.line("rev-list", *limits, "HEAD", "--", path) or "").split()
