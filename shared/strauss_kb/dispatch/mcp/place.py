"""Where a tool call is meant. A server stays where it started, while its agent changes worktree."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, TypeGuard

from msgspec import structs

from strauss_kb.caller import Caller
from strauss_kb.core.git.process import GitError
from strauss_kb.core.verb.request import Request
from strauss_kb.core.workspace.root import git_in, work_tree, workspaces_around
from strauss_kb.dispatch.table import AnyCommand
from strauss_kb.errors import KbError

# The parameters that name code, beside an anchor's `file`.
_PLACES = {"brief": ("targets",), "settle": ("at", "to"), "annotate": ("file",)}


def directory_meant(
    caller: Caller, roots: Sequence[str], command: AnyCommand, arguments: dict[str, Any]
) -> str:
    caller = structs.replace(caller, cwd=_following_roots(caller, roots))
    named = [(anchor, "file") for anchor in _own_anchors(arguments)]
    named += _places(arguments, _PLACES.get(command.name, ()))
    base = arguments.get("bundlePath")
    if _is_path(base) and os.path.isabs(base):
        named.append((arguments, "bundlePath"))
    return _following_paths(caller, named) if named else caller.cwd


def _following_roots(caller: Caller, roots: Sequence[str]) -> str:
    """The server's own, unless the client's roots are in another worktree or it has no project."""
    own = Path(os.path.realpath(caller.cwd))
    found = [Path(os.path.realpath(root)) for root in roots if os.path.isdir(root)]
    if found and not any(workspaces_around(own, caller)):
        return str(own if any(map(own.is_relative_to, found)) else found[0])
    tree = work_tree(own, caller)
    for other in (work_tree(root, caller) for root in found):
        if other == tree:
            break
        if _share_a_repository(tree, other, caller):
            return _counterpart(own, tree, other)
    return caller.cwd


def _following_paths(caller: Caller, named: list[tuple[Any, Any]]) -> str:
    """The directory in the worktree whose files the arguments name, which are made absolute.

    A sub-agent in a worktree shares its parent's server, and only its paths tell where it is.
    """
    own = Path(os.path.realpath(caller.cwd))
    tree = work_tree(own, caller)
    trees = set()
    for holder, key in named:
        path = Path(os.path.normpath(own / holder[key]))
        other = work_tree(Path(os.path.realpath(path)), caller)
        if other != tree and _share_a_repository(tree, other, caller):
            holder[key] = str(path)
            trees.add(other)
        elif other == tree and os.path.isabs(holder[key]):
            trees.add(tree)
    if len(trees) > 1:
        both = " and ".join(sorted(map(str, trees)))
        raise KbError("invalid-input", f"the paths lie in {both}; make one call for each worktree")
    return _counterpart(own, tree, trees.pop()) if trees else caller.cwd


def spell_anchors_from_root(request: Request, arguments: dict[str, Any]) -> None:
    """Agents are taught to give absolute paths, which would hold on no other machine."""
    for anchor in _own_anchors(arguments):
        if os.path.isabs(anchor["file"]):
            if _is_path(root := arguments.get("repoRoot")):
                request.code_root = request.codebase(root).root
            anchor["file"] = request.repo_path(anchor["file"])


def _own_anchors(arguments: dict[str, Any]) -> list[dict[str, Any]]:
    given = arguments.get("input")
    anchors = given.get("anchors") if isinstance(given, dict) else None
    return [
        anchor
        for anchor in (anchors if isinstance(anchors, list) else ())
        if isinstance(anchor, dict) and _is_path(anchor.get("file")) and not anchor.get("repo")
    ]


def _places(arguments: dict[str, Any], keys: Sequence[str]) -> Iterator[tuple[Any, Any]]:
    for key in keys:
        if _is_path(value := arguments.get(key)):
            yield arguments, key
        elif isinstance(value, list):
            yield from ((value, index) for index, each in enumerate(value) if _is_path(each))


def _is_path(value: object) -> TypeGuard[str]:
    return isinstance(value, str) and "\0" not in value


def _share_a_repository(one: Path, other: Path, caller: Caller) -> bool:
    if not all(os.path.lexists(tree / ".git") for tree in (one, other)):
        return False
    try:
        ours, theirs = (git_in(tree, caller).own_folders()[1] for tree in (one, other))
    except (KbError, GitError):  # a worktree that was pruned, or no git
        return False
    return os.path.samefile(ours, theirs)


def _counterpart(folder: Path, tree: Path, other: Path) -> str:
    """The same folder in another worktree, so that a package's own base is still the one used."""
    there = other / folder.relative_to(tree)
    return str(there if there.is_dir() else other)
