"""The questions that we ask of a repository. Flags and git's quirks stay in here."""

import io
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple

from strauss_kb.core.code.source import SourceFile, Unresolved
from strauss_kb.core.code.worktree import MAX_FILE_BYTES
from strauss_kb.core.format.paths import canonical, spellings
from strauss_kb.core.git.process import GitError, GitProcess, GitTimeoutError

BLOB_TIMEOUT_SECONDS = 5.0
HISTORY_TIMEOUT_SECONDS = 120.0
INDEX = ":0"  # what git calls the staged version, as in `:0:path`
_BLOBS_AT_ONCE = 100
_MAX_RENAME_CANDIDATES = 400
# Given to plumbing commands, which ignore the user's diff settings and never write the index.
_PATCH = ("-r", "-p", "-U0", "-M", "--relative", "--no-prefix", "--no-ext-diff", "--no-textconv")
_SAFE_REF = re.compile(r"[A-Za-z0-9][A-Za-z0-9._/-]{0,199}")
MAX_FILES_WITHOUT_GIT = 50_000
_NEVER_SOURCE = {"node_modules", "__pycache__", "venv"}


def is_safe_ref(ref: str) -> bool:
    """Neither an option, a range nor an expression."""
    return _SAFE_REF.fullmatch(ref) is not None and ".." not in ref


def is_safe_path(path: str) -> bool:
    return (
        canonical(path) != "."
        and not path.startswith(("-", "/"))
        and "\0" not in path
        and ".." not in path.split("/")
    )


def is_never_source(folder_name: str) -> bool:
    """What stands in for ignore rules where there is no git."""
    return folder_name.startswith(".") or folder_name in _NEVER_SOURCE


class Commit(NamedTuple):
    sha: str
    parents: str
    authored: int  # seconds since 1970; amend, rebase, cherry-pick and am all keep it
    committed_on: str
    name: str
    email: str
    message: str

    @property
    def subject(self) -> str:
        return self.message.strip().partition("\n")[0].strip()


class Step(NamedTuple):
    parent: str
    commit: str


class NameChange(NamedTuple):
    status: str  # git's letter
    before: str
    after: str


class Git(GitProcess):
    """For one request. Paths are relative to `root`. A question that can fail raises GitError."""

    def __init__(self, root: Path, env: Mapping[str, str], options: tuple[str, ...] = ()) -> None:
        super().__init__(root, env, options)
        self._committed: dict[tuple[str, str], SourceFile | Unresolved] = {}

    def own_folders(self) -> tuple[Path, Path]:
        """Git's folder for this work tree, and the one that all work trees share."""
        return self._path("--git-dir"), self._path("--git-common-dir")

    def top_and_hooks(self) -> tuple[Path, Path]:
        return self._path("--show-toplevel"), self._path("--git-path", "hooks")

    def _path(self, *options: str) -> Path:
        return Path(
            os.path.normpath(self.root / os.fsdecode(self._run("rev-parse", *options)[:-1]))
        )

    def setting(self, name: str, *options: Literal["--path", "--local"]) -> str | None:
        return self._line("config", *options, "--get", name)

    def branch(self) -> str | None:
        return self._line("branch", "--show-current")

    def is_shallow(self) -> bool:
        return self._line("rev-parse", "--is-shallow-repository") == "true"

    def history_mark(self) -> str | None:
        """It differs when HEAD or a branch has moved, or a shallow clone has been deepened."""
        said = self._line("rev-parse", "--git-path", "shallow", "HEAD", "--branches")
        if said:
            with suppress(OSError):
                return said + (self.root / said.partition("\n")[0]).read_text()
        return said

    def commit(self, revision: str) -> str | None:
        found = self._line("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
        return found if found and found.isalnum() else None  # not `^HEAD`

    def empty_tree(self) -> str:
        return self._run("hash-object", "-t", "tree", "--stdin").decode().strip()

    def merge_base(self, one: str, other: str) -> str | None:
        return self._line("merge-base", one, other)

    def merge_text(self, base: str, ours: str, theirs: str) -> tuple[str, bool]:
        """The result, and whether it is free of conflicts. It needs no repository."""
        from tempfile import TemporaryDirectory

        with TemporaryDirectory() as folder:
            files = [Path(folder, name) for name in ("ours", "base", "theirs")]
            for file, text in zip(files, (ours, base, theirs), strict=True):
                file.write_bytes(text.encode())
            labels = (word for file in files for word in ("-L", file.name))
            try:
                self._run("merge-file", *labels, *map(str, files))
            except GitError as error:
                if str(error):  # a conflict is told by the exit code alone
                    raise
                return files[0].read_bytes().decode(), False
            return files[0].read_bytes().decode(), True

    def set_locally(self, name: str, value: str) -> None:
        self._run("config", "--local", name, value)

    def drop_section(self, name: str) -> None:
        self._run("config", "--local", "--remove-section", name)

    def untrack(self, file: str) -> None:
        self._run("rm", "--cached", "--force", "--quiet", "--ignore-unmatch", "--", file)

    def files_at(self, revision: str, folder: str) -> list[str]:
        return self._fields("ls-tree", "-z", "--name-only", revision, f"{folder}/")

    def index_entries(self) -> list[str]:
        """Each is a status letter, a mode, an object and a stage, then a tab and the path."""
        return self._fields("ls-files", "-z", "-t", "--stage")

    def folders_named(self, name: str, *, untracked: bool, since: str | None = None) -> set[str]:
        """Those that end in `name` and have files, or had a file that is gone `since`."""
        magic, wanted = "--no-literal-pathspecs", ("--", f":(glob)**/{name}/*")
        others = ("--others", "--exclude-standard") if untracked else ()
        files = self._fields(magic, "ls-files", "-z", "--cached", *others, *wanted)
        if since:
            gone = ("--relative", "--name-only", "--no-renames", "--diff-filter=D", since)
            files += self._fields(magic, "diff", "-z", *gone, *wanted)
        return {file.rpartition("/")[0] for file in files}

    def submodule_at(self, commit: str, path: str) -> str | None:
        """The commit that the submodule there pointed at."""
        entry = (self._line("ls-tree", commit, "--", path) or "").split()
        return entry[2] if entry[1:2] == ["commit"] else None

    def untracked(self) -> list[str]:
        return self._fields("ls-files", "-z", "--others", "--exclude-standard")

    def is_untracked(self, file: str) -> bool:
        """Ignored or not."""
        return bool(self._line("ls-files", "--others", "--", file))

    def ignored(self, paths: Iterable[str]) -> list[str]:
        check = ("--no-literal-pathspecs", "check-ignore", "--no-index", "-z", "--stdin")
        with suppress(GitError):  # it also fails when none is ignored
            return os.fsdecode(self._run(*check, stdin=os.fsencode("\0".join(paths)))).split("\0")
        return []

    def attribute(self, name: str, paths: Iterable[str]) -> dict[str, bool]:
        """Whether it is on or off, for the paths that have it. Outside a repository none has."""
        inside = "\0".join(p for p in paths if not p.startswith("/") and ".." not in p.split("/"))
        with suppress(GitError):
            fields = self._fields("check-attr", "-z", "--stdin", name, stdin=inside.encode())
            values = zip(fields[::3], fields[2::3], strict=False)
            return {path: v in ("set", "true") for path, v in values if v != "unspecified"}
        return {}

    def merge_driver_of(self, file: str) -> str:
        return (self._line("check-attr", "merge", "--", file) or "").rpartition(" ")[2]

    def files(self) -> list[str]:
        """Tracked and untracked files, less ignored ones. Without git, all in no hidden folder."""
        with suppress(GitError):
            listed = self._fields("ls-files", "-z", "--cached", "--others", "--exclude-standard")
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

    def read_ahead(self, rev: str, paths: Iterable[str]) -> None:
        """So that `committed` needs no process for each of them."""
        with suppress(GitError):
            for path, data in self.blobs(rev, filter(is_safe_path, paths)):
                if len(data) <= MAX_FILE_BYTES:
                    self._committed[rev, path] = SourceFile.of(path, data)

    def _read(self, rev: str, path: str) -> SourceFile | Unresolved:
        listing = ("ls-tree", "-z", "--long", "--end-of-options", rev, *spellings(canonical(path)))
        entry = self._run(*listing, timeout=BLOB_TIMEOUT_SECONDS)
        if not entry:
            return Unresolved("file-missing")
        _mode, kind, blob, size = entry.partition(b"\t")[0].decode().split()
        if kind != "blob":
            return Unresolved("file-unreadable")
        if not size.isdigit():  # a partial clone that never downloaded this blob
            return Unresolved("ref-unavailable")
        if int(size) > MAX_FILE_BYTES:
            return Unresolved("file-too-large")
        return SourceFile.of(
            path, self._run("cat-file", "blob", blob, timeout=BLOB_TIMEOUT_SECONDS)
        )

    def commits_touching(self, *paths: str, before: str | None = None, most: int = 50) -> list[str]:
        """From HEAD back, newest first, none later than `before`. With no path, any commit."""
        if not (safe := list(filter(is_safe_path, paths))) and paths:
            return []
        limits = [f"--max-count={most}", *([f"--before={before}"] if before else [])]
        return (self._line("rev-list", *limits, "HEAD", "--", *safe) or "").split()

    def steps_touching(self, path: str, most: int, since: str = "", naming: str = "") -> list[Step]:
        """Newest first, and no merge. With `naming`, only those that edit a line with it."""
        if not is_safe_path(path):
            return []
        walk = "log", "--no-show-signature", "--no-follow", "--full-history", "--no-merges"
        word = re.sub(r"\W+", ".+", naming, flags=re.ASCII)
        limits = [f"--max-count={most}", *([f"-G{word}", "--no-textconv"] if naming else [])]
        among = f"{since}..HEAD" if since else "HEAD"
        said = self._line(*walk, "--format=%P %H", *limits, among, "--", *spellings(path)) or ""
        return [Step(*ids) for line in said.split("\n") if len(ids := line.split()) == 2]

    def versions(self, path: str, most: int) -> list[str]:
        """A commit for each content that the file has had, newest first: the last that had it."""
        if not is_safe_path(path) or "\n" in path:
            return []
        names = spellings(path)
        walk = (
            "log",
            "--no-show-signature",
            "--full-history",
            "--format=%H %P",
            f"--max-count={most}",
        )
        touching = (self._line(*walk, "HEAD", "--branches", "--", *names) or "").split()
        asked = [(commit, name) for commit in dict.fromkeys(touching) for name in names]
        lines = "".join(f"{commit}:./{name}\n" for commit, name in asked).encode()
        commits: dict[bytes, str] = {}
        with suppress(GitError):
            blobs = self._run("cat-file", "--batch-check=%(objectname)", stdin=lines).splitlines()
            for (commit, _), blob in zip(asked, blobs, strict=True):
                if blob.isalnum():
                    commits.setdefault(blob, commit)
        return list(commits.values())

    @cached_property
    def head(self) -> str | None:
        return self.commit("HEAD")

    @cached_property
    def parents_of_head(self) -> list[str]:
        return (self._line("rev-parse", "HEAD^@") or "").split()

    def recent_commits(self, head: str, most: int) -> list[Commit]:
        """Newest first, without merges, and with the subject for the message."""
        return self._log("%s", "--no-merges", "--date-order", f"--max-count={most}", head)

    def recent_messages(self, head: str, most: int) -> list[Commit]:
        """The same commits, with their whole messages."""
        return self._log("%B", "--no-merges", "--date-order", f"--max-count={most}", head)

    def commits_matching(self, pattern: str, *revisions: str, walk: bool) -> list[Commit]:
        """Those with a line that matches in any letter case, oldest first. A range always walks."""
        return self._log(
            *("%B", "--topo-order", "--reverse", "-i", "-E", f"--grep={pattern}"),
            *(() if walk else ("--no-walk",)),
            *("--end-of-options", *revisions),
            timeout=HISTORY_TIMEOUT_SECONDS,
        )

    def _log(self, message: str, *arguments: str, **options: float) -> list[Commit]:
        form = f"--format=%H%x00%P%x00%at%x00%cs%x00%an%x00%ae%x00{message}"
        plain = ("--encoding=UTF-8", "--no-show-signature")
        fields = self._fields("log", "-z", form, *plain, *arguments, "--", **options)
        rows = zip(*[iter(fields)] * len(Commit._fields), strict=True)
        return [Commit(sha, parents, int(at or 0), *rest) for sha, parents, at, *rest in rows]

    def patch(self, base: str, head: str | None) -> bytes:
        """With no context. `head` is a commit, the INDEX, or (None) the work tree."""
        if head and head != INDEX:
            return self._run("diff-tree", *_PATCH, base, head, "--")
        return self._run("diff-index", *_PATCH, *(["--cached"] if head else []), base, "--")

    def files_changed_since(self, commit: str, endings: Iterable[str] = ()) -> list[str]:
        """Tracked or not, with a renamed file under both its names.

        With `endings`, git may leave out other files, which saves it most of its time.
        """
        from concurrent.futures import ThreadPoolExecutor

        listing = (
            "--no-literal-pathspecs",
            "diff",
            "-z",
            "--relative",
            "--name-only",
            "--no-renames",
        )
        only = ["*" + re.sub(r"[][*?\\]", "?", ending) for ending in endings]
        with ThreadPoolExecutor(1) as pool:
            untracked = pool.submit(self.untracked)
            changed = self._fields(*listing, "--ignore-submodules=untracked", commit, "--", *only)
            return [*changed, *untracked.result()]

    def files_changed_between(self, one: str, other: str) -> list[str]:
        return self._fields("diff-tree", "-z", "-r", "--relative", "--name-only", one, other, "--")

    def names_changed_since(self, commit: str) -> list[NameChange]:
        """In the tracked files of the work tree."""
        return self._name_changes("diff", commit).get("", [])

    def names_changed_by(self, commits: Sequence[str]) -> dict[str, list[NameChange]]:
        asked = "".join(f"{commit}\n" for commit in commits).encode()
        return self._name_changes("diff-tree", "--stdin", "--root", stdin=asked) if asked else {}

    def _name_changes(self, *compare: str, stdin: bytes = b"") -> dict[str, list[NameChange]]:
        compare += ("-z", "-r", "--relative", "--name-status")
        try:
            fields = self._fields(*compare, "-M", f"-l{_MAX_RENAME_CANDIDATES}", "--", stdin=stdin)
        except GitTimeoutError:
            raise
        except GitError:  # a partial clone lacks the contents, which exact renames do not need
            fields = self._fields(*compare, "-M100%", "--", stdin=stdin)
        changes: dict[str, list[NameChange]] = {}
        commit, words = "", iter(fields)
        for word in words:
            if word[0].isupper():
                before = next(words)
                change = NameChange(word[0], before, next(words) if word[0] == "R" else before)
                changes.setdefault(commit, []).append(change)
            else:
                commit = word
        return changes

    def blobs(self, revision: str, paths: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """Each of the files that can be read, without a process for every one."""
        wanted = (path for path in paths if "\n" not in path)
        while batch := list(islice(wanted, _BLOBS_AT_ONCE)):
            names = "".join(f"{revision}:./{path}\n" for path in batch).encode()
            reply = io.BytesIO(self._run("cat-file", "--batch=%(objectsize)", stdin=names))
            for path in batch:
                if (size := reply.readline().strip()).isdigit():
                    yield path, reply.read(int(size) + 1)[:-1]
