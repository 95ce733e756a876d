"""The kinds of state: ours, from kinds.toml, and those that a workspace adds or overrides."""

import re
import tomllib
from functools import cache
from importlib import resources
from typing import Any, Literal

import msgspec
from msgspec import Struct

from strauss_kb.core.format import shapes
from strauss_kb.core.format.vocabulary import SLUG
from strauss_kb.core.workspace.root import BASE, FOLDER
from strauss_kb.errors import KbError

SETTINGS = f"{FOLDER}/state.json"
MAX_ID = 150
Shape = Literal["rendered", "markdown", "json", "yaml"]

_NAME = r"\w[\w.+@-]*"
_ENDINGS = {"rendered": ".json", "markdown": ".md", "json": ".json", "yaml": (".yml", ".yaml")}


class Lifecycle(Struct, forbid_unknown_fields=True, omit_defaults=True):
    initial: str
    moves: dict[str, list[str]]
    claimed: str | None = None

    @property
    def statuses(self) -> list[str]:
        targets = (status for following in self.moves.values() for status in following)
        return list(dict.fromkeys([self.initial, *self.moves, *targets]))


class Kind(Struct, forbid_unknown_fields=True):
    name: str
    path: str = ""  # empty for a kind that is computed, and has no file
    also: tuple[str, ...] = ()
    shape: Shape = "json"
    schema: dict[str, Any] | str | None = None  # a workspace's own: inline, or a path to it
    write_once: bool = False
    lifecycle: Lifecycle | None = None
    pointers: dict[str, str] = {}  # the fields that name something else, and its type of reference

    @property
    def is_singleton(self) -> bool:
        return bool(self.path) and "{id}" not in self.path

    @property
    def id_pattern(self) -> str:
        return f"{_NAME}/{_NAME}" if self.name == "marker" else _NAME

    @property
    def view(self) -> str | None:
        """Where the markdown view of a rendered kind goes."""
        return self.path.removesuffix(".json") + ".md" if self.shape == "rendered" else None

    @property
    def places(self) -> list[str]:
        """Everywhere it is read from, best first. Until migration, the view is the source."""
        return [place for place in (self.path, *self.also, self.view) if place]

    def checked_id(self, id_: str | None) -> str:
        if self.is_singleton:
            return self.name
        if not id_:
            raise KbError("invalid-input", f"{self.name}: give an id")
        if len(id_.encode()) > MAX_ID or not re.fullmatch(self.id_pattern, id_):
            form = "GATE/NAME, each of " if "/" in self.id_pattern else ""
            problem = f"use {form}letters, digits and ._+@-, {MAX_ID} bytes at most"
            raise KbError("invalid-input", f"{id_[:80]!r} is not a {self.name} id; {problem}")
        return id_

    def id_at(self, place: str, path: str) -> str | None:
        name = self.name_at(place, path)
        return name if name and re.fullmatch(self.id_pattern, name) else None

    def name_at(self, place: str, path: str) -> str | None:
        """What stands for {id} in a file that is meant as state, be it a valid id or not."""
        before, marked, after = place.partition("{id}")
        if not (path.startswith(before) and path.endswith(after)):
            return None
        if not marked:
            return self.name if path == place else None
        name = path[len(before) : len(path) - len(after)]
        is_other = name.lower() in ("readme", "index") or name.endswith(".before-migration")
        return None if is_other or "/." in f"/{name}" else name


class Settings(Struct, forbid_unknown_fields=True):
    version: Literal[1] = 1
    gates: tuple[str, ...] = ("temperance", "verify")  # what compliance expects of each session
    kinds: dict[str, dict[str, Any]] = {}


def kinds_of(settings: Settings) -> dict[str, Kind]:
    """A workspace's row is laid over ours of the same name, key by key."""
    kinds = {}
    for name in _rows() | settings.kinds:
        row = _rows().get(name, {}) | settings.kinds.get(name, {}) | {"name": name}
        kinds[name] = shapes.convert(row, Kind, f"{SETTINGS}: kinds.{name}")
        if name in settings.kinds and (fault := _fault(kinds[name])):
            raise KbError("invalid-input", f"{SETTINGS}: kinds.{name}: {fault}")
    return kinds


def our_schema(name: str) -> dict[str, Any]:
    file = resources.files(__package__) / f"schemas/v1/{name}.json"
    return msgspec.json.decode(file.read_bytes(), type=dict) if file.is_file() else {}


@cache
def _rows() -> dict[str, Any]:
    return tomllib.loads((resources.files(__package__) / "kinds.toml").read_text("utf-8"))


def _fault(kind: Kind) -> str | None:
    """The settings come with a clone, so they must not turn a state verb on other files."""
    if not re.fullmatch(SLUG, kind.name):
        return "a kind's name is kebab-case"
    if not kind.path.endswith(_ENDINGS[kind.shape]):  # type: ignore[arg-type]
        return f"give a path whose ending suits the shape {kind.shape}"
    for path in (*kind.places, *([kind.schema] if isinstance(kind.schema, str) else ())):
        parts = path.lower().split("/")
        if {"", "..", ".git"} & set(parts) or not path.isprintable():
            return f"{path!r} must be a relative path inside the work tree, and outside .git"
        if "{id}" in "".join(parts[:-1]) or path.count("{id}") > 1:
            return f"in {path!r}, {{id}} belongs once in the file's name"
    if kind.path == SETTINGS or kind.path.startswith(BASE):
        return f"{kind.path} belongs to strauss-kb; choose another path"
    return None
