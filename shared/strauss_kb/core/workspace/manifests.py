"""The files that hold pins and context settings: where they are, and reading and changing one."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec

from strauss_kb.caller import Caller
from strauss_kb.core.disk.files import (
    is_inside,
    make_directory,
    printable,
    read_inside,
    read_regular,
)
from strauss_kb.core.disk.lock import locked
from strauss_kb.core.disk.publish import replace_file
from strauss_kb.core.format import document, shapes
from strauss_kb.core.format.yaml_text import ParseError
from strauss_kb.core.workspace.root import FOLDER, LOCAL_PINS, confined, git_in, home, work_tree
from strauss_kb.errors import KbError

PINS = "kb-pins.json"
MAX_MANIFEST_BYTES = 1024 * 1024

LayerName = Literal["project", "local", "user"]


class Layer(NamedTuple):
    name: LayerName
    root: Path  # what its paths are relative to
    tree: Path | None  # the work tree that holds it; None for the user's own layer
    caller: Caller

    @property
    def file(self) -> Path:
        return self.root.joinpath(FOLDER, LOCAL_PINS if self.name == "local" else PINS)

    def resolve(self, stored: str) -> Path:
        return Path(os.path.normpath(self.root / stored))

    def may_name(self, base: Path) -> bool:
        """What may have come with a clone stays inside it."""
        if self.tree is None or is_inside(base, self.tree):
            return True
        return self.name == "local" and self._is_untracked()

    def _is_untracked(self) -> bool:
        file = os.path.realpath(self.file)
        if not os.path.lexists(file):  # as it will be, once written
            return os.path.lexists(f"{self.tree}/.git")
        return git_in(self.root, self.caller).is_untracked(file)


class Manifest(NamedTuple):
    layer: Layer
    data: dict[str, Any]  # empty when the file is missing or broken
    fault: str | None = None
    might_freeze: bool = False  # it is broken, and a freeze cannot be ruled out


class _Shape(msgspec.Struct):
    pins: list[Any] = []


def layers_of(workspace: Path, caller: Caller) -> list[Layer]:
    """Strongest first."""
    given = Path(caller.cwd, caller.env.get("STRAUSS_KB_USER_ROOT") or home(caller))
    user = Layer("user", Path(os.path.realpath(given)), None, caller)
    tree = work_tree(workspace, caller)
    local = Layer("local", workspace, tree, caller)
    if workspace == user.root:  # the project's file would be the user's
        return [local, user]
    return [Layer("project", workspace, tree, caller), local, user]


def read_manifest(layer: Layer) -> Manifest:
    name = printable(file := str(layer.file))
    try:
        if not _exists(file):
            return Manifest(layer, {})
        raw = _bytes_of(layer)
    except OSError as error:
        return Manifest(layer, {}, f"{name} cannot be read ({error.strerror})", True)
    try:
        data = shapes.parse_json(document.decode(raw), "it")
        shapes.convert(data, _Shape, "its shape is wrong")
    except (ParseError, KbError) as error:
        mentions = b"frozen" in raw.replace(b"\0", b"")  # in UTF-16 too
        return Manifest(layer, {}, f"{name} is not a pin manifest ({error})", mentions)
    return Manifest(layer, data)


def _exists(file: str) -> bool:
    """Unlike `lexists`, it does not take a folder that may not be read for an empty one."""
    try:
        os.lstat(file)
    except (FileNotFoundError, NotADirectoryError):
        return False
    return True


def _bytes_of(layer: Layer) -> bytes:
    if layer.tree:
        raw = read_inside(layer.file, layer.tree, MAX_MANIFEST_BYTES + 1)
    else:
        raw = read_regular(os.path.realpath(layer.file), MAX_MANIFEST_BYTES + 1)
    if len(raw) > MAX_MANIFEST_BYTES:
        raise OSError(errno.EFBIG, "it is over the limit of 1 MiB")
    return raw


@contextmanager
def changing(layer: Layer, umask: int) -> Iterator[list[Any]]:
    """The layer's entries, under a lock. They are saved if the block changes them."""
    if layer.tree:
        confined(layer.file, layer.tree)
    file = Path(os.path.realpath(layer.file))
    make_directory(file.parent, umask)
    with locked(file.parent):
        manifest = read_manifest(layer)
        if manifest.fault:
            raise KbError("refused", f"{manifest.fault}; mend or remove it, then try again")
        entries = manifest.data.setdefault("pins", [])
        before = msgspec.json.encode(manifest.data)
        yield entries
        if (after := msgspec.json.encode(manifest.data)) != before:
            replace_file(file, msgspec.json.format(after, indent=2) + b"\n", umask)
