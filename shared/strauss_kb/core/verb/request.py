"""Everything a handler may know: who is asking, from where, when, and the bases they can reach."""

import copy
import os
import re
import time
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Protocol

from msgspec import structs

from strauss_kb.caller import Caller
from strauss_kb.core.disk.cache import Cache
from strauss_kb.core.disk.errand import show_progress
from strauss_kb.core.disk.files import lies_in, printable
from strauss_kb.core.drift.checker import RecordChecker
from strauss_kb.core.drift.codebase import Codebase
from strauss_kb.core.drift.pace import Pace
from strauss_kb.core.format.anchor import Anchor
from strauss_kb.core.format.text import flatten
from strauss_kb.core.format.times import timestamp
from strauss_kb.core.store.snapshot import Snapshot
from strauss_kb.core.store.transaction import Transaction, transaction
from strauss_kb.core.verb.caches import CachedBase, Caches
from strauss_kb.core.workspace.access_log import MAX_QUERY_KEPT, Access, AccessLog
from strauss_kb.core.workspace.manifests import layers_of
from strauss_kb.core.workspace.pins import Pins
from strauss_kb.core.workspace.root import (
    BASE,
    FOLDER,
    confined,
    git_in,
    home,
    work_tree,
    workspace_of,
    workspaces_around,
)
from strauss_kb.errors import KbError, RunLocally

MAX_UNREADABLE_NAMED = 10
MAX_ACTOR = 200
FILES_TRIED = 20  # to tell which folder a base's anchors start from
PROGRESS_SECONDS = 1.0


class Dialogue(Protocol):
    """A person at a keyboard. Only a client's own process has one."""

    def say(self, text: str) -> None: ...

    def key(self, question: str, choices: Sequence[str]) -> str | None:
        """None at the end of input."""

    def line(self, question: str) -> str: ...


class Request:
    def __init__(self, caller: Caller, caches: Caches, *, in_own_process: bool) -> None:
        self.caller = caller
        self.now = datetime.now(UTC)
        self.notices: list[str] = []
        self.caches = caches
        self.dialogue: Dialogue | None = None
        self.is_for_a_person = False  # its answer is drawn on a terminal
        self._base: Path | None = None
        self._around: dict[Path, list[Path]] = {}
        self._codebases: dict[Path, Codebase] = {}
        self._in_own_process = in_own_process
        self.pace = Pace(_now_and_then(), in_a_daemon=not in_own_process)

    def progress(self, text: str) -> None:
        """Say how far long work has come. Call it freely: a quick run shows nothing."""
        self.pace.progress(text)

    def notice(self, message: str) -> None:
        """Name something that the answer leaves out or could not do."""
        if (line := flatten(message)) not in self.notices:
            self.notices.append(line)

    def moved_to(self, cwd: str) -> "Request":
        """The same caller, asking from another directory."""
        caller = structs.replace(self.caller, cwd=cwd)
        moved = Request(caller, self.caches, in_own_process=self._in_own_process)
        moved._base, moved.pace = self._base, self.pace
        return moved

    def for_base(self, given: str | None) -> "Request":
        """The same request, with code found as that base's anchors spell it."""
        other = copy.copy(self)
        other.workspace = self.workspace  # found once for all the copies
        other.aim_at(given)
        return other

    def aim_at(self, given: str | None) -> None:
        self._base = self.path(given) if given else None
        vars(self).pop("code_root", None)

    def in_workspace(self, workspace: Path) -> "Request":
        """The same request from the same directory, about another workspace."""
        other = copy.copy(self)
        for derived in ("pins", "uses_state", "code_root", "top"):
            vars(other).pop(derived, None)
        other.workspace = workspace
        return other

    def needs_own_process(self) -> None:
        """Call before doing anything that takes the caller's credentials, sandbox or terminal."""
        if not self._in_own_process:
            raise RunLocally

    def can_ask(self) -> bool:
        """Whether there is a person to put questions to."""
        if self.is_for_a_person:
            self.needs_own_process()
        return self.is_for_a_person and self.dialogue is not None

    @cached_property
    def own_workspace(self) -> Path:
        """Where the caller stands."""
        return next(iter(self.workspaces_around(self._cwd)), self._cwd)

    @cached_property
    def _cwd(self) -> Path:
        return Path(os.path.realpath(self.caller.cwd))

    def workspaces_around(self, folder: Path) -> list[Path]:
        if folder not in self._around:
            self._around[folder] = [*workspaces_around(folder, self.caller)]
        return self._around[folder]

    def bases_around(self, folder: Path) -> list[Path]:
        """From the nearest outwards, as far as the root of the work tree."""
        around = self.workspaces_around(folder)
        return [each / BASE for each in around if os.path.isdir(f"{each}/{BASE}")]

    @cached_property
    def workspace(self) -> Path:
        return self.own_workspace

    @cached_property
    def top(self) -> Path:
        around = self.workspaces_around(self.workspace)
        return around[-1] if around and os.path.lexists(f"{around[-1]}/.git") else self.workspace

    @cached_property
    def code_root(self) -> Path:
        """Where the anchors of the base that was asked for start from."""
        return self.root_of(self._base) if self._base else self.workspace

    def root_of(self, base: Path) -> Path:
        """The base's own workspace, unless its anchors fit the caller's better."""
        own = workspace_of(base, self.caller)
        if own is None or own == self.workspace:
            return self.workspace
        files = self._some_anchored_files(base)
        there, here = (
            sum(os.path.lexists(f"{root}/{file}") for file in files)
            for root in (own, self.workspace)
        )
        if there or here:
            return own if there >= here else self.workspace
        return own if work_tree(own, self.caller) == self.top else self.workspace

    def _some_anchored_files(self, base: Path) -> list[str]:
        return [*islice(self.cached(str(base)).base.snapshot().graph.by_file, FILES_TRIED)]

    @cached_property
    def uses_state(self) -> bool:
        """Whether `state init` was run here. It takes one stat, and none of the state code."""
        return os.path.lexists(self.workspace / FOLDER / "state.json")

    @cached_property
    def cache(self) -> Cache:
        return Cache(self.caller.env, home(self.caller))

    @cached_property
    def actor(self) -> str:
        """The caller's name, checked, for work that records it."""
        actor = self.caller.actor
        parts = re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]*(?::(.+))?", actor[: MAX_ACTOR + 1])
        if not parts or len(actor) > MAX_ACTOR or not all(map(_fits_name, parts[1] or "")):
            raise KbError(
                "invalid-input",
                f"the actor {actor[:80]!r} is not `kind` or `kind:name`; "
                "set STRAUSS_KB_ACTOR to something like human:me or agent:planner",
            )
        return actor

    def path(self, given: str) -> Path:
        return Path(os.path.normpath(os.path.join(self._cwd, given)))

    def repo_path(self, given: str) -> str:
        """A path argument as records spell it: relative to the repository root."""
        path = self.path(given)
        if not path.is_relative_to(self.code_root):
            path = Path(os.path.realpath(path))
        if not path.is_relative_to(self.code_root):
            self._let_first_anchor_choose(path)
        if not path.is_relative_to(self.code_root):
            raise KbError("invalid-input", f"{given} is outside the repository {self.code_root}")
        return path.relative_to(self.code_root).as_posix()

    def _let_first_anchor_choose(self, path: Path) -> None:
        """A base in another repository may be about that code or ours, until it has an anchor."""
        own = self._base and workspace_of(self._base, self.caller)
        if self._base and own and path.is_relative_to(own):
            self.code_root = self.code_root if self._some_anchored_files(self._base) else own

    def relative(self, path: Path) -> str:
        return printable(os.path.relpath(path, self.workspace))

    def bundle(self, given: str | None) -> Path:
        return self.path(given) if given else self.workspace / BASE

    @cached_property
    def pins(self) -> Pins:
        return Pins(layers_of(self.workspace, self.caller))

    def pins_changed(self) -> None:
        vars(self).pop("pins", None)

    def known_bases(self) -> list[Path]:
        """The default base if it exists, then every pinned one, each once."""
        default = [own] if os.path.isdir(own := self.bundle(None)) else []
        if not self.pins.winners:
            return default
        bases: dict[str, Path] = {}
        for base in (*default, *(pin.absolute for pin in self.pins.winners)):
            bases.setdefault(os.path.realpath(base), base)
        return list(bases.values())

    def pins_over(self, base: Path) -> Iterator[Pins]:
        """The caller's pins, then those of the other workspaces that the base lies in."""
        yield self.pins
        for workspace in workspaces_around(base, self.caller):
            if workspace != self.workspace:
                yield Pins(each for each in layers_of(workspace, self.caller) if each.tree)

    def refuse_if_frozen(self, given: str | None) -> None:
        base = self.cached(given).base.path
        for pins in self.pins_over(base):
            pins.refuse_if_frozen(base)

    def bundle_as_given(self, given: str | None) -> str:
        return flatten(given or printable(str(self.bundle(None))))

    def cached(self, given: str | None) -> CachedBase:
        path = self.bundle(given)
        real_path = os.path.realpath(path)
        if not lies_in(real_path, str(self.workspace)):
            confined(path, self.workspace)
        return self.caches.get(Path(real_path), self.cache)

    def snapshot(self, given: str | None) -> Snapshot:
        return self.noticing(self.cached(given).base.snapshot())

    def noticing(self, snapshot: Snapshot) -> Snapshot:
        if not snapshot.exists:
            self.notice(snapshot.absence)
        for unreadable in snapshot.unreadable[:MAX_UNREADABLE_NAMED]:
            self.notice(f"skipped {unreadable}")
        if (more := len(snapshot.unreadable) - MAX_UNREADABLE_NAMED) > 0:
            self.notice(f"skipped {more} more unreadable files; `strauss-kb validate` names all")
        return snapshot

    def surfaced(self, snapshot: Snapshot, ids: Iterable[str], missed: str | None = None) -> None:
        """Tell the access log, if it is on, what a read returned."""
        base, query = str(snapshot.path), missed[:MAX_QUERY_KEPT] if missed else None
        AccessLog(self.caller).add(lambda: Access(timestamp(self.now), base, [*ids], query))

    def codebase(self, repo_root: str | None, *, fetching: Iterable[Anchor] = ()) -> Codebase:
        """The code under the root. The other repositories that `fetching` names are fetched."""
        root = Path(os.path.realpath(self.path(repo_root))) if repo_root else self.code_root
        if repo_root and not root.is_dir():
            raise KbError("not-found", f"--repo-root: {repo_root} is not a directory")
        kept = self.caches.sources, self.caches.answers(root, self.cache)
        codebase = self._codebases.get(root) or Codebase(
            git_in(root, self.caller), *kept, self.pace
        )
        if self.pace.has_a_deadline:  # it writes no code, and has no time to read any twice
            self._codebases[root] = codebase
        if any(map(codebase.is_foreign, fetching)):
            self.needs_own_process()
            return Codebase(codebase.git, *kept, self.pace, fetch=True)
        return codebase

    def checker(
        self, snapshot: Snapshot, repo_root: str | None = None, *, fetching: Iterable[Anchor] = ()
    ) -> RecordChecker:
        is_aimed = snapshot.path == (self._base or self.bundle(None))
        aimed = self if is_aimed else self.for_base(str(snapshot.path))
        codebase = aimed.codebase(repo_root, fetching=fetching)
        doubt_root = None if repo_root else self.notice
        elsewhere = not snapshot.path.is_relative_to(codebase.root)
        return RecordChecker(
            snapshot.graph, self.now, codebase, doubt_root, base_is_elsewhere=elsewhere
        )

    @contextmanager
    def transaction(self, given: str | None, *, create: bool = False) -> Iterator[Transaction]:
        self.refuse_if_frozen(given)
        base = self.cached(given).base
        with transaction(
            base,
            self.actor,
            self.caller.umask,
            self.notice,
            lambda: git_in(base.path, self.caller).head,
            create=create,
        ) as change:
            self.noticing(change.snapshot)
            yield change


def _now_and_then() -> Callable[[str], None]:
    due = time.monotonic() + PROGRESS_SECONDS

    def show(text: str) -> None:
        nonlocal due
        if (now := time.monotonic()) >= due:
            due = now + PROGRESS_SECONDS
            show_progress(flatten(text))

    return show


def _fits_name(character: str) -> bool:
    return character in "_.@+/-" or unicodedata.category(character)[0] in "LMN"
