"""Noticing, without running git, that HEAD, the index or the ignore rules may have changed."""

import os
import stat
from contextlib import suppress

from strauss_kb.core.disk.stamps import file_stamp
from strauss_kb.core.git.process import GitError
from strauss_kb.core.git.repository import Git

# The whole of a ref, and the checksum that ends the index: a coarse clock cannot hide a change.
_TAIL_BYTES = 4096
_OWN = ("HEAD", "index", "config.worktree", "reftable/tables.list")
_SHARED = ("packed-refs", "reftable/tables.list", "shallow", "config", "info/exclude")
_NAMED_FILES = ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_INDEX_FILE")


class Checkout:
    """Git's state at one moment."""

    def __init__(self, git: Git) -> None:
        self._marks: dict[str, object] = {}
        self.head: str | None = None
        self.shallow: object = None  # changes with the depth of a shallow clone
        self.problem: str | None = None
        # Each file is marked before git is asked what it says.
        for folder in (git.root, *git.root.parents):
            self._mark(f"{folder}/.git", f"{folder}/.gitignore")
            if folder == git.root and os.path.lexists(f"{folder}/.git"):
                break
        home, given = git.settings["HOME"], git.settings.get
        user = given("XDG_CONFIG_HOME") or f"{home}/.config"
        self._mark(f"{home}/.gitconfig", f"{user}/git/config")
        self._mark(*(str(git.root / path) for path in map(given, _NAMED_FILES) if path))
        try:
            own, shared = git.own_folders()
        except GitError as error:
            self.problem = str(error).partition("\n")[0].removeprefix("fatal: ")
            return
        self._mark(*(f"{own}/{name}" for name in _OWN), *(f"{shared}/{name}" for name in _SHARED))
        excludes = git.setting("core.excludesFile", "--path")
        self._mark(str(git.root / (excludes or f"{user}/git/ignore")))
        if branch := git.branch():
            self._mark(f"{shared}/refs/heads/{branch}")
        self.head = git.commit("HEAD")
        self.shallow = self._marks[f"{shared}/shallow"]

    def _mark(self, *paths: str) -> None:
        self._marks |= {path: _mark_of(path) for path in paths}

    def is_current(self) -> bool:
        return all(_mark_of(path) == mark for path, mark in self._marks.items())


def _mark_of(path: str) -> object:
    with suppress(OSError):
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            return status.st_ino
        with open(path, "rb", buffering=0) as file:
            file.seek(max(status.st_size - _TAIL_BYTES, 0))
            return file_stamp(status), file.read(_TAIL_BYTES)
    return None
