"""What a work tree holds beyond its files: bases, and code that is not checked out."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from strauss_kb.core.code.outlines.table import family_of
from strauss_kb.core.code.worktree import SourceCache
from strauss_kb.core.disk.files import read_regular
from strauss_kb.core.disk.stamps import settled_stamp
from strauss_kb.core.git.process import GitError
from strauss_kb.core.git.repository import Git

T = TypeVar("T")


class Absentees(NamedTuple):
    skipped: frozenset[str] = frozenset()  # by a sparse checkout
    submodules: frozenset[str] = frozenset()


def git_folder(top: Path) -> Path:
    """Without a process. In a linked work tree or a submodule, `.git` is a file that names it."""
    with suppress(OSError):
        if os.path.isfile(pointer := f"{top}/.git"):
            named = read_regular(pointer, 4096).removeprefix(b"gitdir: ").strip()
            return top / os.fsdecode(named.replace(b"\0", b""))
    return top / ".git"


def is_linked_work_tree(top: Path) -> bool:
    return os.path.isfile(git_folder(top) / "commondir")


def top_of(git: Git) -> Path | None:
    tops = (each for each in (git.root, *git.root.parents) if os.path.lexists(f"{each}/.git"))
    return next(tops, None)


def from_index(git: Git, cache: SourceCache, question: str, ask: Callable[[], T], none: T) -> T:
    """An answer that depends only on git's index, so it is kept until that file changes."""
    if top := top_of(git):
        with suppress(OSError, GitError):
            index = top / (git.env.get("GIT_INDEX_FILE") or git_folder(top) / "index")
            stamp = settled_stamp(os.stat(index))
            return cache.fixed((question, git.root, index, stamp), ask, lambda _: stamp)
    return none


def endings_of(family: str, git: Git, cache: SourceCache) -> set[str]:
    """How the names of that family's tracked files end."""

    def ask() -> set[str]:
        names = {entry.partition("\t")[2].rpartition("/")[2] for entry in git.index_entries()}
        return {os.path.splitext(name)[1] or name for name in names if family_of(name) == family}

    return from_index(git, cache, f"endings of {family}", ask, set[str]())


def absentees(git: Git, cache: SourceCache) -> Absentees:
    def ask() -> Absentees:
        entries = [entry.partition("\t") for entry in git.index_entries()]
        return Absentees(
            frozenset(path for facts, _, path in entries if facts.startswith("S ")),
            frozenset(path for facts, _, path in entries if facts[2:].startswith("160000")),
        )

    return from_index(git, cache, "absentees", ask, Absentees())
