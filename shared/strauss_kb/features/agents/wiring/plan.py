"""Every edit is worked out in memory first, so that one bad file leaves all of them alone."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from strauss_kb.core.disk.files import is_inside, read_regular
from strauss_kb.core.disk.publish import FileUpdate, publish
from strauss_kb.errors import KbError
from strauss_kb.features.agents.wiring.documents import Document
from strauss_kb.features.agents.wiring.entries import Entry, Owner

MAX_FILE_BYTES = 4 * 1024 * 1024

Action = Literal["create", "update", "delete"]


class Step(NamedTuple):
    """An edit to git's own files, which are no `Document`."""

    path: Path
    action: Action
    label: str
    run: Callable[[], None]


class Plan:
    def __init__(self, workspace: Path) -> None:
        self._workspace = workspace
        self._opened: dict[Path, tuple[bytes | None, Document]] = {}
        self.edited: dict[str, list[str]] = {}  # by file, the labels of the entries that changed
        self.left: list[Entry] = []  # those that the user has a version of

    def add(self, entry: Entry) -> None:
        document = self._open(entry.file)
        before = document.text
        if entry.owner(document) == "user":
            self.left.append(entry)
            return
        entry.add(document)
        if document.text != before:
            self.edited.setdefault(entry.file, []).append(entry.label)

    def remove(self, entry: Entry) -> None:
        document = self._open(entry.file)
        owner = entry.owner(document)
        if owner == "user":
            self.left.append(entry)
        elif owner == "setup":
            entry.remove(document)
            self.edited.setdefault(entry.file, []).append(entry.label)

    def owner(self, entry: Entry) -> Owner:
        return entry.owner(self._open(entry.file))

    def text(self, file: str) -> str:
        return self._open(file).text

    def shared_with(self, theirs: list[Entry], ours: list[Entry]) -> set[Path]:
        """The files of `ours` that another target uses too, if that one is set up."""
        shared = {self.real(e.file) for e in theirs} & {self.real(e.file) for e in ours}
        for entry in theirs:
            if self.real(entry.file) not in shared:
                with suppress(KbError, OSError):  # its broken file must not stop our removal
                    if self.owner(entry) != "nobody":
                        return shared
        return set()

    def _change(self, file: str) -> FileUpdate:
        before, document = self._opened[self.real(file)]
        if document.text:
            return FileUpdate(before, document.encoded())
        if (self._workspace / file).is_symlink():  # deleting its target would leave it dangling
            return FileUpdate(before, b"{}\n" if file.endswith(".json") else b"")
        return FileUpdate(before, None)

    def action(self, file: str) -> Action:
        before, after = self._change(file)
        return "create" if before is None else "delete" if after is None else "update"

    def apply(self, umask: int) -> None:
        publish({self.real(file): self._change(file) for file in self.edited}, umask)
        for file in self.edited:
            with suppress(OSError):  # a folder that still holds something stays
                for folder in Path(file).parents[:-1]:
                    (self._workspace / folder).rmdir()

    def real(self, file: str) -> Path:
        return Path(os.path.realpath(self._workspace / file))

    def _open(self, file: str) -> Document:
        path = self.real(file)
        if not is_inside(path, self._workspace):
            raise KbError(
                "refused",
                f"{file} leads out of the workspace through a symlink, or into .git; "
                "nothing was changed, replace the link and run setup again",
            )
        if path not in self._opened:
            data = None
            with suppress(FileNotFoundError):
                data = read_regular(path, MAX_FILE_BYTES + 1)
            if data and len(data) > MAX_FILE_BYTES:
                raise KbError("too-large", f"{file} is over {MAX_FILE_BYTES} bytes; shorten it")
            self._opened[path] = data, Document(file, data)
        return self._opened[path][1]
