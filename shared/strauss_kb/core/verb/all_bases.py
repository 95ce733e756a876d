"""`--all-bases`: finding a work tree's bases, and running one verb on each."""

import os
import shlex
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Annotated, TypeVar

from msgspec import structs

from strauss_kb.core.disk.files import printable
from strauss_kb.core.format.text import few, flatten
from strauss_kb.core.git.layout import absentees, from_index
from strauss_kb.core.git.process import GitError
from strauss_kb.core.git.repository import Git, is_never_source
from strauss_kb.core.verb.command import BaseParams, arg
from strauss_kb.core.verb.request import Request
from strauss_kb.core.workspace.root import BASE, git_in
from strauss_kb.errors import KbError

AllBases = Annotated[bool, arg("Every base in the work tree.")]
P = TypeVar("P", bound=BaseParams)


def name_of(request: Request, base: Path) -> str:
    """What `--bundle` takes where the caller stands."""
    return printable(os.path.relpath(base, request.path(".")))


def bases_in_tree(request: Request, since: str | None = None) -> list[Path]:
    """Those that are checked out. With `since`, also those that the branch deleted."""
    top, git = request.top, git_in(request.top, request.caller)
    found = set(request.bases_around(request.workspace))
    if not os.path.lexists(top / ".git"):
        for folder, folders, _ in os.walk(top):
            folders[:] = [name for name in folders if not is_never_source(name)]
            found.add(Path(folder, BASE))
        return sorted(filter(os.path.isdir, found))
    start = since and _branch_start(git, since)
    try:
        found |= {top / each for each in git.folders_named(BASE, untracked=True, since=start)}
    except GitError as error:
        raise KbError("io", f"git could not list the bases: {error}") from None
    absent = {base for base in found if not os.path.isdir(base)}
    code = request.codebase(str(top))
    sparse = (
        {
            base
            for base in absent
            if any(map(code.is_left_out, git.files_at("HEAD", str(base.relative_to(top)))[:1]))
        }
        if absent and git.head
        else set()
    )
    if sparse:
        names = few(sorted(name_of(request, base) for base in sparse))
        request.notice(f"left out, as not checked out: {names}")
    return sorted(found - (sparse if since else absent))


def _branch_start(git: Git, since: str) -> str | None:
    ref = git.commit(since)
    return ref and (git.merge_base(ref, "HEAD") or ref)


def _submodules(request: Request) -> list[Request]:
    """Those that are checked out, each as a workspace."""
    top = request.top
    if not os.path.lexists(top / ".gitmodules"):
        return []
    paths = absentees(git_in(top, request.caller), request.caches.sources).submodules
    found = (top / path for path in sorted(paths) if os.path.lexists(top / path / ".git"))
    return [request.in_workspace(each) for each in found if not os.path.islink(each)]


def _work_trees(request: Request) -> list[Request]:
    return [request, *(tree for each in _submodules(request) for tree in _work_trees(each))]


def bases_below(request: Request, folders: list[Path]) -> list[Path]:
    found = (base for tree in _work_trees(request) for base in tracked_bases(tree))
    return [b for b in found if any(map(b.is_relative_to, folders)) and os.path.isdir(b)]


def _in_submodules(request: Request, since: str | None) -> Iterator[tuple[Path, str | None]]:
    """Each base, and the commit of its submodule that the branch began with."""
    git = git_in(request.top, request.caller)
    for inner in _submodules(request):
        start, own = since and _branch_start(git, since), git_in(inner.top, request.caller)
        pointer = start and git.submodule_at(start, inner.top.relative_to(git.root).as_posix())
        if not since or (pointer and own.commit(pointer)):
            yield from ((base, pointer) for base in bases_in_tree(inner, pointer))
            yield from _in_submodules(inner, pointer)
        elif bases := [name_of(request, base) for base in bases_below(inner, [inner.top])]:
            request.notice(f"left out, as the submodule has no commit to compare: {few(bases)}")


def each_base(
    request: Request, params: P, *, since: str | None = None, pinned: bool = False
) -> Iterator[tuple[str, Request, P]]:
    """Each base's name, with the request and parameters that `--bundle` would have given."""
    if params.bundle_path or getattr(params, "repo_root", None):
        raise KbError("invalid-input", "--all-bases goes with neither --bundle nor --repo-root")
    inner = dict(_in_submodules(request, getattr(params, "since", None)))
    found = *bases_in_tree(request, since), *inner, *(request.known_bases() if pinned else ())
    bases: dict[str, Path] = {}
    for base in found:
        bases.setdefault(os.path.realpath(base), base)
    if not bases:
        raise KbError("not-found", f"there is no base in {request.top}; run `strauss-kb init`")
    for base in bases.values():
        each, own = request.for_base(str(base)), structs.replace(params, bundle_path=str(base))
        if base in inner:  # its code and its history are the submodule's
            each.code_root = base.parents[1]
            own = structs.replace(own, since=inner[base]) if inner[base] else own
        yield name_of(request, base), each, own


def tracked_bases(request: Request) -> list[Path]:
    """From git's index, since a search for untracked bases would cost more than a check."""
    git = git_in(request.top, request.caller)
    ask = partial(git.folders_named, BASE, untracked=False)
    tracked = from_index(git, request.caches.sources, "bases", ask, set[str]())
    return sorted(git.root / folder for folder in tracked)


def name_the_others(request: Request) -> None:
    found = {*request.bases_around(request.workspace), *bases_below(request, [request.top])}
    if others := sorted(found - {request.bundle(None)}):
        names = few([name_of(request, base) for base in others])
        request.notice(f"other bases were left out: {names}; --all-bases covers them")


def aimed(text: str, bundle: str | None) -> str:
    """With the commands in it pointed at that base."""
    if not bundle:
        return text
    return text.replace("strauss-kb ", f"strauss-kb --bundle {shlex.quote(flatten(bundle))} ")


def aimed_in_prose(text: str, bundle: str | None) -> str:
    return text.replace("`strauss-kb ", aimed("`strauss-kb ", bundle))
