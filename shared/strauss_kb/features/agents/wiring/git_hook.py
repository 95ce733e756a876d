"""The post-commit hook that runs `capture`, and how it shares its file with another hook.

Our block goes at the top of a shell script, where no `exit` or `exec` can skip it. Any other hook
is renamed, and a script of ours runs it.
"""

import os
import re
import shlex
from functools import partial
from pathlib import Path
from urllib.parse import quote

from strauss_kb.core.disk.files import read_regular
from strauss_kb.core.disk.publish import replace_file
from strauss_kb.core.format.trailers import LINE_PATTERN
from strauss_kb.core.git.process import GitError
from strauss_kb.core.git.repository import Git
from strauss_kb.core.workspace.root import confined
from strauss_kb.errors import KbError
from strauss_kb.features.agents.wiring.plan import Action, Step

HOOK = "post-commit"
KEPT = f"{HOOK}.before-strauss-kb"

_BLOCK = """\
# strauss-kb:begin (`strauss-kb setup git --remove` takes this out)
{users}(
{gate}  commit=$(git rev-list --no-walk -i -E --grep={pattern} HEAD --)
  [ -n "$commit" ] || exit 0
  # A new file could stop the next step of a rebase, cherry-pick, revert or am.
  state=$(git rev-parse --git-dir)
  for name in rebase-merge rebase-apply sequencer CHERRY_PICK_HEAD REVERT_HEAD; do
    [ ! -e "$state/$name" ] || exit 0
  done
  case $(git log -g -1 --no-show-signature --format=%gs HEAD -- 2>/dev/null) in
    cherry-pick* | revert* | "commit (cherry-pick)"*) exit 0 ;;
  esac
  unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE
  cd {folder} && strauss-kb capture "$commit" --format text ||
    echo "strauss-kb: nothing was captured; run: strauss-kb capture $commit"
) </dev/null >&2 || :
# strauss-kb:end
"""
# In a folder that repositories share, the hook acts only for those that have this setting.
_SECTION = "strauss-kb"
_SETTING = f"{_SECTION}.capture"
_GATE = f"  folder=$(git config --local --get {_SETTING}) || exit 0\n"
_USER = re.compile(rb"^# strauss-kb:for (\S+)", re.M)
_OURS = re.compile(rb"^# strauss-kb:begin.*?^# strauss-kb:end\r?\n?", re.M | re.S)
_SHELL = re.compile(rb"#![^\n]*[/ ](?:ba|da|a|k|z)?sh(?:[ \t][^\n]*)?\n")
_NEW = b"#!/bin/sh\n"
_CHAINING = (
    _NEW + f'kept="$(dirname "$0")/{KEPT}"\n[ ! -x "$kept" ] || exec "$kept" "$@"\n'.encode()
)


class GitHook:
    def __init__(self, git: Git, umask: int) -> None:
        try:
            top, folder = git.top_and_hooks()
        except GitError as error:
            raise KbError("refused", f"{error}; run `setup git` in a git work tree") from None
        if ".git" not in folder.parts:
            confined(folder, top)
        if folder.exists() and not folder.is_dir():
            raise KbError("refused", f"hooks are off, as {folder} is no folder; see core.hooksPath")
        # Husky generates `_`, whose scripts give those one folder up to sh, executable or not.
        self._husky = folder.name == "_" and any((folder / n).exists() for n in ("h", "husky.sh"))
        self.path = (folder.parent if self._husky else folder) / HOOK
        self._kept = self.path.with_name(KEPT)
        self._umask = umask
        self._git, self._workspace = git, f"./{os.path.relpath(git.root, top)}"
        own = git.own_folders()[1].resolve()
        self._config, self._me = own / "config", quote(os.fsencode(own))
        real = Path(os.path.realpath(folder))
        self._shared = not (real.is_relative_to(own) or real.is_relative_to(top.resolve()))
        self._label = f"{HOOK} hook"
        if self._shared:
            self._label += ", in a folder shared with other repositories; it acts only where set up"

    def adding(self) -> list[Step]:
        steps = self._installing(self._block({*self._users(), self._me}))
        if self._shared and self._git.setting(_SETTING, "--local") != self._workspace:
            run = partial(self._git.set_locally, _SETTING, self._workspace)
            steps.append(Step(self._config, "update", "capture in this repository", run))
        return steps

    def removing(self) -> list[Step]:
        others = self._users() - {self._me} if self._shared else None
        steps = self._installing(self._block(others)) if others else self._uninstalling()
        if self._git.setting(_SETTING, "--local"):
            run = partial(self._git.drop_section, _SECTION)
            steps.append(Step(self._config, "update", "capture in this repository", run))
        return steps

    def _users(self) -> set[str]:
        """A shared hook lists them, so that the last to leave takes it out."""
        return set(map(os.fsdecode, _USER.findall(self._read() or b"")))

    def _block(self, users: set[str]) -> bytes:
        parts = {"users": "", "gate": "", "folder": shlex.quote(self._workspace)}
        if self._shared:
            listed = "".join(f"# strauss-kb:for {each}\n" for each in sorted(users))
            parts = {"users": listed, "gate": _GATE, "folder": '"$folder"'}
        return os.fsencode(_BLOCK.format(pattern=shlex.quote(LINE_PATTERN), **parts))

    def _installing(self, block: bytes) -> list[Step]:
        if not os.path.lexists(self.path):
            return [self._writing("create", _NEW + block)]
        script = self._read()
        runs = self._husky or os.access(self.path, os.X_OK)
        if script is not None and (ours := _OURS.search(script)):
            updated = script[: ours.start()] + block + script[ours.end() :]
            return [] if updated == script and runs else [self._writing("update", updated)]
        if script is not None and runs and (start := _shell_code_start(script)) is not None:
            return [self._writing("update", script[:start] + block + script[start:])]
        if os.path.lexists(self._kept):
            raise KbError("conflict", f"{self._kept} is in the way; merge it into {HOOK} first")
        chaining = _NEW + block + _CHAINING.removeprefix(_NEW)
        return [
            Step(
                self._kept,
                "create",
                "your hook, renamed",
                partial(os.replace, self.path, self._kept),
            ),
            self._writing("update", chaining),
        ]

    def _uninstalling(self) -> list[Step]:
        script = self._read() or b""
        rest = _OURS.sub(b"", script)
        if rest == script:
            return []
        if rest == _CHAINING and os.path.lexists(self._kept):
            label = f"your hook, renamed to {HOOK}"
            return [Step(self._kept, "delete", label, partial(os.replace, self._kept, self.path))]
        if rest in (_NEW, _CHAINING):
            return [Step(self.path, "delete", f"{HOOK} hook", self.path.unlink)]
        return [self._writing("update", rest)]

    def _read(self) -> bytes | None:
        """None for a symlink too: what it leads to may serve other hooks or repositories."""
        regular = self.path.is_file() and not self.path.is_symlink()
        return read_regular(self.path) if regular else None

    def _writing(self, action: Action, script: bytes) -> Step:
        def write() -> None:
            replace_file(self.path, script, self._umask)
            if not self._husky and not os.access(self.path, os.X_OK):
                self.path.chmod(0o777 & ~self._umask)

        return Step(self.path, action, self._label, write)


def _shell_code_start(script: bytes) -> int | None:
    """None if it is not a shell script. Git gives text without a `#!` line to sh."""
    if shebang := _SHELL.match(script):
        return shebang.end()
    return None if script.startswith(b"#!") or b"\0" in script else 0
