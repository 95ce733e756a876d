"""The merge driver's wiring: a setting of this clone, and attributes that are committed."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from strauss_kb.core.disk.files import make_directory, read_regular
from strauss_kb.core.disk.publish import replace_file
from strauss_kb.core.format.gitattributes import (
    DRIVER,
    DRIVER_COMMAND,
    DRIVER_SETTING,
    driver_lines,
)
from strauss_kb.core.git.repository import Git
from strauss_kb.core.store.owned import ATTRIBUTES, complete_lines
from strauss_kb.features.agents.wiring.plan import Step

_LABEL = "merge driver"


def driver_steps(
    git: Git, patterns: dict[Path, list[str]], umask: int, *, remove: bool
) -> Iterator[Step]:
    """`patterns` are by the folder whose attributes are to name them."""
    config, setting = git.own_folders()[1] / "config", git.setting(DRIVER_SETTING, "--local")
    if remove and setting:
        yield Step(config, "update", _LABEL, partial(git.drop_section, f"merge.{DRIVER}"))
    elif not remove and setting != DRIVER_COMMAND:
        yield Step(
            config, "update", _LABEL, partial(git.set_locally, DRIVER_SETTING, DRIVER_COMMAND)
        )
    for folder, own in patterns.items():
        path, lacking = folder / ATTRIBUTES, partial(driver_lines, own)
        data = read_regular(path) if os.path.lexists(path) else None
        if not remove and lacking((data or b"").decode(errors="replace")):
            add = partial(_complete, path, lacking, umask)
            yield Step(path, "create" if data is None else "update", _LABEL, add)
        elif remove and data:
            ours = lacking("").encode().splitlines()
            kept = b"".join(each for each in data.splitlines(True) if each.strip() not in ours)
            if kept != data:
                run = partial(replace_file, path, kept, umask) if kept else path.unlink
                yield Step(path, "update" if kept else "delete", _LABEL, run)


def _complete(path: Path, lacking: partial[str], umask: int) -> None:
    make_directory(path.parent, umask)
    complete_lines(path, lacking, umask)
