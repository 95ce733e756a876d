"""Which model the user chose. It is read from their own folder, and never from a repository."""

import os
from hashlib import file_digest
from pathlib import Path

import msgspec
from msgspec import Struct

from strauss_kb.caller import Caller
from strauss_kb.core.disk.files import describe
from strauss_kb.core.workspace.root import home

MEND = "`strauss-kb setup search` mends it"
INSTALL = "install `strauss-kb[semantic]` in place of `strauss-kb`"


class Unusable(Exception):
    """Search by meaning is on, but cannot run. It says why, and what to do."""


class ModelFile(Struct, frozen=True):
    path: str
    sha256: str

    @staticmethod
    def at(path: Path | str) -> "ModelFile":
        with open(path, "rb") as file:
            return ModelFile(str(path), file_digest(file, "sha256").hexdigest())


class Setting(Struct, frozen=True):
    model: str
    """Its name on the hub, or its folder's absolute path."""
    weights: ModelFile
    tokenizer: ModelFile

    @property
    def files(self) -> tuple[ModelFile, ModelFile]:
        return self.weights, self.tokenizer

    @property
    def digest(self) -> str:
        return "".join(file.sha256[:16] for file in self.files)

    def verify(self) -> None:
        """Raises Unusable unless the files are the ones that were set up."""
        for file in self.files:
            try:
                if ModelFile.at(file.path) != file:
                    raise Unusable(f"the model file {file.path} is incomplete or changed; {MEND}")
            except OSError as error:
                raise Unusable(f"the model cannot be read ({describe(error)}); {MEND}") from None


def setting_path(caller: Caller) -> str:
    """A string, since every query and write asks."""
    config = caller.env.get("XDG_CONFIG_HOME", "")
    config = config if os.path.isabs(config) else f"{home(caller)}/.config"
    return f"{config}/strauss-kb/search.json"


def is_on(caller: Caller) -> bool:
    return os.path.exists(setting_path(caller))


def read_setting(caller: Caller) -> Setting:
    path = setting_path(caller)
    try:
        return msgspec.json.decode(Path(path).read_bytes(), type=Setting)
    except (OSError, ValueError):
        raise Unusable(f"{path} cannot be read; {MEND}") from None
