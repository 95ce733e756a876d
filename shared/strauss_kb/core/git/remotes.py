"""Files of other repositories, read from shallow bare copies in a cache."""

import re
import shutil
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from strauss_kb.core.code.source import SourceFile, Unresolved
from strauss_kb.core.disk.lock import MAX_WAIT_SECONDS, locked
from strauss_kb.core.format.anchor import is_remote_url, normalise_repo
from strauss_kb.core.git.process import GitError, GitTimeoutError, for_another_repository
from strauss_kb.core.git.repository import Git, is_safe_path, is_safe_ref
from strauss_kb.errors import KbError

PROTOCOLS = "https,ssh,git"
FETCH_TIMEOUT_MS = 30_000
MAX_CACHE_BYTES = 1_073_741_824

_UNREACHABLE = Unresolved("remote-unreachable")
_NOT_FOUND = Unresolved("ref-not-found")
_COMPLAINTS = {
    Unresolved("repo-unauthorized"): (
        "authentication failed",
        "permission denied",
        "could not read username",
        "403 forbidden",
        "returned error: 403",
        "access denied",
    ),
    _NOT_FOUND: ("couldn't find remote ref", "unadvertised object", "not our ref"),
}
_URL = re.compile(r"(?P<scheme>[a-z][a-z0-9+.-]*)://(?:(?P<user>[^/]*)@)?(?P<place>.+)", re.I)
_SCP = re.compile(r"(?P<user>[^@/:]+)@(?P<place>[^:/]+:.*)")
_REMOTE_HELPER = re.compile(r"[\w+.-]*::")
# What `git check-ref-format` refuses in a ref that is otherwise safe.
_MALFORMED_REF = re.compile(r"//|/\.|[/.]$|\.lock(/|$)")
_COMMIT = re.compile(r"[0-9a-f]{40}")
_DEFAULT_BRANCH = "strauss.defaultBranch"
_PACKED_SIZE = "strauss.packedSize"


class Remotes:
    """One request's view of other repositories. Without `fetch` it only reads the cache."""

    def __init__(self, git: Git, *, fetch: bool) -> None:
        env, home = git.env, Path(git.env["HOME"])
        self._git = git
        self._fetch = fetch
        self._cache = git.root / (env.get("STRAUSS_KB_REPO_CACHE") or home / ".strauss/repo-cache")
        protocols = env.get("STRAUSS_KB_REPO_PROTOCOLS") or PROTOCOLS
        self._protocols = re.findall(r"[a-z0-9+.-]+", protocols.lower())
        given = re.fullmatch(r"[1-9][0-9]{0,8}", env.get("STRAUSS_KB_FETCH_TIMEOUT_MS", ""))
        self._timeout = (int(given[0]) if given else FETCH_TIMEOUT_MS) / 1000
        self._mirrors: dict[Path, _Mirror] = {}

    def is_local(self, repo: str) -> bool:
        """Whether `repo` names this checkout's origin: by URL, `org/name` or `name`."""
        return _identity(repo) in self._local_names

    def source(self, repo: str, ref: str | None, path: str) -> SourceFile | Unresolved:
        """The file at `ref`, or on the default branch."""
        url = repo.strip().removeprefix("git+")
        if refusal := _refusal(url, self._protocols):
            return refusal
        if ref is not None and not _is_fetchable(ref):
            return Unresolved("ref-invalid")
        if not is_safe_path(path):
            return Unresolved("outside-repo")
        return self._mirror(url).source(url, ref, path)

    @cached_property
    def _local_names(self) -> set[str]:
        origin = _identity(self._git.setting("remote.origin.url") or "")
        path = origin.split("://")[-1].partition("/")[2]
        return {origin, path, origin.rpartition("/")[2]} - {""}

    def _mirror(self, url: str) -> "_Mirror":
        place = re.sub(r"[:\\]", "-", _identity(url).partition("://")[2].lstrip("/"))
        folder = self._cache / f"{place}.git"
        if folder not in self._mirrors:
            self._mirrors[folder] = _Mirror(
                folder,
                self._git.env,
                self._protocols,
                self._cache,
                self._timeout,
                online=self._fetch,
            )
        return self._mirrors[folder]


class _Mirror(Git):
    """The cached copy of one repository, however its URL is spelled."""

    def __init__(
        self,
        folder: Path,
        env: Mapping[str, str],
        protocols: list[str],
        cache: Path,
        timeout: float,
        *,
        online: bool,
    ) -> None:
        # Git enforces the list too, which covers redirects and rewritten URLs.
        settings = [f"protocol.{name}allow=never" for name in ("", "file.")]
        settings += [f"protocol.{name}.allow=always" for name in protocols]
        settings += ["protocol.ext.allow=never", "maintenance.auto=false", "gc.packRefs=false"]
        options = [word for setting in settings for word in ("-c", setting)]
        # Naming the directory keeps git from finding a repository above a half-made cache.
        super().__init__(folder, for_another_repository(env), ("--git-dir=.", *options))
        self._cache = cache
        self._timeout = timeout
        self._online = online
        self._branches: dict[str, str | Unresolved] = {}
        self._fetches: dict[tuple[str, str], Unresolved | None] = {}

    def source(self, url: str, ref: str | None, path: str) -> SourceFile | Unresolved:
        if ref is None and url not in self._branches:
            self._branches[url] = self._default_branch(url)
        rev = ref or self._branches[url]
        if isinstance(rev, Unresolved):
            return rev
        if (url, rev) not in self._fetches:
            self._fetches[url, rev] = self._fetch(url, rev)
        failure = self._fetches[url, rev]
        if failure == _NOT_FOUND:
            return _NOT_FOUND
        found = self.committed(_stored_ref(rev), path)
        return (failure or _UNREACHABLE) if found == Unresolved("ref-unavailable") else found

    def _default_branch(self, url: str) -> str | Unresolved:
        answer = self._ask("ls-remote", "--symref", "--end-of-options", url, "HEAD")
        if isinstance(answer, str):
            head = re.search(r"^ref: refs/heads/(\S+)\tHEAD$", answer, re.M)
            if head and _is_fetchable(head[1]):
                self._ask("config", _DEFAULT_BRANCH, head[1])
                return head[1]
            answer = Unresolved("default-branch-unknown")
        remembered = self.setting(_DEFAULT_BRANCH, "--local")
        return remembered if remembered and _is_fetchable(remembered) else answer

    def _fetch(self, url: str, rev: str) -> Unresolved | None:
        """Why `rev` could not be brought up to date, if it could not."""
        stored = _stored_ref(rev)
        if self._online and _COMMIT.fullmatch(rev) and self.commit(stored):
            return None
        answer = self._ask(
            "fetch", "--depth=1", "--no-tags", "--end-of-options", url, f"+{rev}:{stored}"
        )
        if isinstance(answer, Unresolved):
            return answer
        self._ask("config", "remote.origin.url", url)
        if self._online:
            self._make_room()
        return None

    def _make_room(self) -> None:
        """A fetch leaves the last one's files behind, so a copy is packed once it has doubled."""
        if (size := _bytes_in(self.root)) > 2 * int(self.setting(_PACKED_SIZE, "--local") or 0):
            self._ask("gc", "--quiet", "--prune=now")
            self._ask("config", _PACKED_SIZE, str(size := _bytes_in(self.root)))
        others = (each.parent for each in self._cache.glob("**/*.git/FETCH_HEAD"))
        for other in sorted(others, key=_last_fetched, reverse=True):
            if (
                other != self.root
                and (other / "refs/strauss").is_dir()
                and (size := size + _bytes_in(other)) > MAX_CACHE_BYTES
            ):
                with suppress(OSError, KbError), locked(other, wait=0.01):
                    shutil.rmtree(other)

    def _ask(self, *arguments: str) -> str | Unresolved:
        """Run git with the copy to ourselves: two shallow fetches at once fail each other."""
        if not self._online:
            return _UNREACHABLE
        try:
            self._make_folder()
            with locked(self.root, wait=self._timeout + MAX_WAIT_SECONDS):
                self._repair()
                return self._run(*arguments, timeout=self._timeout).decode(errors="replace")
        except (GitTimeoutError, KbError, OSError):
            self._online = False  # or each further anchor would wait as long again
        except GitError as error:
            for reason, phrases in _COMPLAINTS.items():
                if any(phrase in str(error).lower() for phrase in phrases):
                    return reason
        return _UNREACHABLE

    def _make_folder(self) -> None:
        """Private, because the code in it may be."""
        for folder in (*reversed(self.root.parents), self.root):
            if folder.is_relative_to(self._cache):
                folder.mkdir(0o700, parents=True, exist_ok=True)

    def _repair(self) -> None:
        """Start the copy, or clear what a git that was cut off left in it."""
        folder = self.root
        for stale in (*folder.glob("*.lock"), *folder.glob("refs/strauss/*.lock")):
            stale.unlink(missing_ok=True)
        if not (folder / "objects").is_dir():  # the last thing that init makes
            self._run("init", "--quiet", "--bare", "--template=")


def _bytes_in(folder: Path) -> int:
    total = 0
    for path in folder.rglob("*"):
        with suppress(OSError):
            total += path.lstat().st_size
    return total


def _last_fetched(copy: Path) -> float:
    with suppress(OSError):
        return (copy / "FETCH_HEAD").stat().st_mtime
    return 0


def _identity(repo: str) -> str:
    """The normalised URL without the user, who is no part of which repository it is."""
    return re.sub(r"://[^/]*@", "://", normalise_repo(repo), count=1)


def _refusal(url: str, protocols: list[str]) -> Unresolved | None:
    """Why git must not be given `url`, if it must not."""
    invalid = Unresolved("repo-invalid")
    # Normalising can uncover a dot segment: `/...git` becomes `/..`.
    segments = re.split(r"[/\\:@]", unquote(f"{url}/{normalise_repo(url)}"))
    if {".", ".."} & set(segments) or not url.isprintable():
        return invalid
    if url.startswith("-") or _REMOTE_HELPER.match(url):
        return invalid
    parts = _URL.fullmatch(url) or _SCP.fullmatch(url)
    if not parts or not is_remote_url(url):
        return _UNREACHABLE  # a short name says nothing of where to fetch from
    scheme = parts.groupdict().get("scheme", "ssh").lower()
    user = unquote(parts["user"] or "")
    is_option = user.startswith("-") or unquote(parts["place"]).startswith("-")
    return invalid if scheme not in protocols or ":" in user or is_option else None


def _is_fetchable(ref: str) -> bool:
    return is_safe_ref(ref) and not _MALFORMED_REF.search(ref)


def _stored_ref(rev: str) -> str:
    """The name that the TypeScript tool gives a fetched revision, so both can share a cache."""
    digest = 5381
    for character in rev:
        digest = (digest * 33 ^ ord(character)) % 2**32
    return f"refs/strauss/{re.sub(r'[^A-Za-z0-9_-]', '-', rev)[:64]}-{digest:x}"
