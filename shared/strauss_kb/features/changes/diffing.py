"""The ways to tell `match` and `classify` what changed."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

from msgspec import Meta, Struct

from strauss_kb.core.drift.codebase import Codebase
from strauss_kb.core.format import shapes
from strauss_kb.core.format.json_schema import schema_of
from strauss_kb.core.git.changes import Diff, FileChange, Hunk, Version, of_range, pending
from strauss_kb.core.git.process import GitError
from strauss_kb.core.verb.command import NOT_A_FLAG, BaseParams, PathText, RepoRoot, arg
from strauss_kb.errors import KbError

# A dict, because `match` echoes a hunk with whatever keys its caller added.
GivenHunk = Annotated[dict[str, Any], Meta(extra_json_schema=schema_of(Hunk, for_input=True))]


class GivenFile(Struct, rename="camel"):
    file_path: PathText
    hunks: list[GivenHunk]
    renamed_from: PathText | None = None
    similarity: Annotated[float, Meta(ge=0, le=100)] = 100


class ChangeParams(BaseParams, kw_only=True):
    files: Annotated[
        list[GivenFile] | None, arg("The changed files. Lines are 1-based, inclusive."), NOT_A_FLAG
    ] = None
    git: Annotated[
        PathText | None, arg("Diff A..B or A...B, or one revision against the work tree.")
    ] = None
    staged: Annotated[bool, arg("Diff what is staged.")] = False
    uncommitted: Annotated[bool, arg("Diff the work tree, untracked files included.")] = False
    repo_root: RepoRoot = None
    offline: Annotated[bool, arg("No effect: nothing is ever fetched.")] = False


@contextmanager
def diffed(
    verb: str,
    params: ChangeParams,
    codebase: Codebase,
    known: Diff | None = None,
    *,
    with_lines: bool = True,
) -> Iterator[Diff]:
    """The change. Its files are read from git on demand, so git may fail within the block too."""
    try:
        yield known or _diff(verb, params, codebase, with_lines)
    except GitError as error:
        raise KbError("invalid-input", f"{verb}: cannot diff: {error}") from None


def _diff(verb: str, params: ChangeParams, codebase: Codebase, with_lines: bool) -> Diff:
    git, tree = codebase.git, codebase.tree
    if params.staged or params.uncommitted:
        is_range = ".." in (params.git or "")
        if params.staged + params.uncommitted + is_range + (params.files is not None) > 1:
            problem = "give only one of a range, --staged, --uncommitted and --stdin (files)"
            raise KbError("invalid-input", f"{verb}: {problem}")
        return pending(git, tree, params.git, staged=params.staged, with_lines=with_lines)
    if params.git:
        return of_range(git, tree, params.git, with_lines=with_lines)
    if params.files is None:
        problem = "say what changed: --git A..B, --staged, --uncommitted or --stdin (files)"
        raise KbError("invalid-input", f"{verb}: {problem}")
    files = [_checked(file, f"{verb}: files[{n}]") for n, file in enumerate(params.files)]
    return Diff(files, None, Version(git, tree))


def _checked(file: GivenFile, where: str) -> FileChange:
    hunks = [shapes.convert(h, Hunk, f"{where}.hunks[{n}]") for n, h in enumerate(file.hunks)]
    for n, hunk in enumerate(hunks):
        if hunk.end_line < hunk.start_line:
            raise KbError("invalid-input", f"{where}.hunks[{n}]: endLine is before startLine")
    return FileChange(file.file_path, hunks, file.renamed_from, file.similarity)
