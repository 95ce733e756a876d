"""Finding the workspace: the default for the base and for the repository root."""

import os
import pwd
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from strauss_kb.caller import Caller
from strauss_kb.core.disk.files import is_inside, make_directory
from strauss_kb.core.git.process import REPOSITORY_SETTINGS, for_another_repository
from strauss_kb.core.git.repository import Git
from strauss_kb.core.store.owned import complete_lines
from strauss_kb.errors import KbError

FOLDER = ".strauss"
BASE = f"{FOLDER}/kb"
LOCAL_PINS = "kb-pins.local.json"


def home(caller: Caller) -> Path:
    return Path(caller.env.get("HOME") or pwd.getpwuid(os.getuid()).pw_dir)


def find_workspace(caller: Caller) -> Path:
    cwd = Path(os.path.realpath(caller.cwd))
    return next(workspaces_around(cwd, caller), cwd)


def workspaces_around(start: Path, caller: Caller) -> Iterator[Path]:
    """From the nearest outwards, as far as the root of the work tree."""
    own_home = os.path.realpath(home(caller))
    for directory in chain([start], start.parents):
        # ~/.strauss holds the user's own settings, and claims nothing below it.
        if directory is not start and str(directory) == own_home:
            return
        if os.path.lexists(f"{directory}/.git"):
            yield directory
            return
        if os.path.isdir(f"{directory}/{FOLDER}"):
            yield directory


def work_tree(workspace: Path, caller: Caller) -> Path:
    """The root of git's work tree; without git, the workspace."""
    around = workspaces_around(workspace, caller)
    return next((each for each in around if os.path.lexists(f"{each}/.git")), workspace)


def workspace_of(base: Path, caller: Caller) -> Path | None:
    """A base at X/.strauss/kb has X. The user's own, and one by another name, have none."""
    if base.parts[-2:] != (FOLDER, "kb"):
        return None
    workspace = os.path.realpath(base.parent.parent)
    return None if workspace == os.path.realpath(home(caller)) else Path(workspace)


def confined(path: Path, workspace: Path) -> Path:
    """A clone chooses its own symlinks, so a path in it must not lead out of it."""
    if path.is_relative_to(workspace) and not is_inside(path, workspace):
        raise KbError(
            "refused",
            f"{path} leads out of the workspace through a symlink, or into .git; "
            "if you trust it, name its real location: for a base, with `--bundle REAL-PATH`, "
            "or with `strauss-kb pin REAL-PATH --local`",
        )
    return path


def ignore_local_pins(workspace: Path, umask: int) -> None:
    folder = confined(workspace / FOLDER, workspace)
    make_directory(folder, umask)
    complete_lines(
        folder / ".gitignore",
        lambda text: "" if LOCAL_PINS in text else f"{LOCAL_PINS}\n",
        umask,
    )


def git_in(folder: Path, caller: Caller) -> Git:
    """With the caller's settings. Those that describe its repository apply to no other."""
    env = {**caller.env, "HOME": str(home(caller))}
    if any(map(env.get, REPOSITORY_SETTINGS)) and (
        work_tree(folder, caller) != work_tree(find_workspace(caller), caller)
    ):
        env = for_another_repository(env)
    return Git(folder, env)
