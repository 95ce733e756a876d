"""The layers merged: which bases are pinned, which are frozen, and what could not be understood."""

import os
from collections.abc import Iterable
from pathlib import Path
from shlex import quote
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
from msgspec import Meta

from strauss_kb.core.disk.files import printable
from strauss_kb.core.format.finding import Finding, Severity
from strauss_kb.core.format.shapes import explain, misspelt
from strauss_kb.core.format.text import flatten
from strauss_kb.core.workspace.manifests import Layer, LayerName, Manifest, read_manifest
from strauss_kb.errors import KbError

Mode = Literal["full", "index"]
_StoredPath = Annotated[str, Meta(min_length=1, max_length=4096, pattern=r"^[^\x00]*$")]
_PIN_FIELDS = {"pinnedAt": str, "mode": Mode, "profiles": list[str], "frozen": bool}
_PARTS = {"pins": list, "context": dict}
_SETTINGS = {
    "budgetTokens": Annotated[int, Meta(ge=1)],
    "fullUnderTokens": Annotated[int, Meta(ge=0)],
    "excludeTags": list[str],
}


class Pin(NamedTuple):
    path: str  # as stored
    absolute: Path
    layer: LayerName
    pinned_at: str | None
    mode: Mode | None
    profiles: list[str] | None
    frozen: bool

    def shows_under(self, profile: str | None) -> bool:
        return not (profile and self.profiles) or profile in self.profiles


def stored_path(entry: object) -> str | None:
    try:
        path = entry.get("path") if isinstance(entry, dict) else None
        return str(msgspec.convert(path, _StoredPath))
    except msgspec.ValidationError:
        return None


class Pins:
    def __init__(self, layers: Iterable[Layer]) -> None:
        self.faults: list[Finding] = []
        self._doubts: list[str] = []  # faults that may hide a freeze
        self._freezes: dict[str, tuple[Pin, Layer]] = {}  # by the base's real path
        self._first: dict[str, Pin] = {}
        self._profiles: list[dict[str, dict[str, Any]]] = []
        for manifest in map(read_manifest, layers):
            if manifest.data or manifest.fault:
                self._add(manifest)
        for real in self._freezes.keys() & self._first.keys():
            self._first[real] = self._first[real]._replace(frozen=True)
        self.winners = list(self._first.values())

    def settings(self, profile: str | None) -> dict[str, Any]:
        """Each key from the strongest layer that has it, the named profile before `default`."""
        merged: dict[str, Any] = {}
        for profiles in reversed(self._profiles):
            merged |= profiles.get("default", {}) | profiles.get(profile or "", {})
        return merged

    def pin_of(self, base: Path) -> Pin | None:
        return self._first.get(os.path.realpath(base))

    def freeze_of(self, base: Path) -> str | None:
        """A sentence on what freezes the base and how to lift that."""
        if not (found := self._freezes.get(os.path.realpath(base))):
            return None
        pin, layer = found
        flag = "" if layer.name == "project" else f" --{layer.name}"
        return (
            f"{pin.path} is frozen by the {layer.name} layer; to write to it, run "
            f"`strauss-kb pin {quote(pin.path)} --unfreeze{flag}` in {printable(str(layer.root))}"
        )

    def refuse_if_frozen(self, base: Path) -> None:
        if freeze := self.freeze_of(base):
            raise KbError("frozen", freeze)
        if self._doubts:
            advice = "it may freeze this base, so mend or remove it before writing"
            raise KbError("frozen", f"{self._doubts[0]}; {advice}")

    def _add(self, manifest: Manifest) -> None:
        layer = manifest.layer
        if manifest.fault:
            self.faults.append(_finding(layer, manifest.fault, severe=True))
            if manifest.might_freeze:
                self._doubts.append(manifest.fault)
        for number, entry in enumerate(manifest.data.get("pins", ()), 1):
            if path := stored_path(entry):
                self._add_pin(layer, path, self._valid(layer, f"pin {path}", entry, _PIN_FIELDS))
                continue
            self._fault(layer, f"pin {number} has no usable `path`", severe=True)
            if b"frozen" in msgspec.json.encode(entry):
                self._doubts.append(self.faults[-1].note)
        context = self._valid(layer, "the manifest", manifest.data, _PARTS)
        given = context.get("context", {})
        profiles = self._valid(layer, "`context`", given, dict.fromkeys(given, dict))
        for name, settings in profiles.items():
            profiles[name] = self._valid(layer, f"profile {name}", settings, _SETTINGS)
        self._profiles.append(profiles)

    def _add_pin(self, layer: Layer, path: str, fields: dict[str, Any]) -> None:
        pin = Pin(
            path,
            layer.resolve(path),
            layer.name,
            fields.get("pinnedAt"),
            fields.get("mode"),
            fields.get("profiles") or None,
            fields.get("frozen", False),
        )
        real = os.path.realpath(pin.absolute)
        if pin.frozen:
            self._freezes.setdefault(real, (pin, layer))
        if layer.may_name(pin.absolute):
            self._first.setdefault(real, pin)
        else:
            problem = f"pin {path} leads out of the work tree or into .git, so it is not read"
            self._fault(layer, f"{problem}; unpin it, and pin it with --user", severe=True)

    def _valid(
        self, layer: Layer, owner: str, given: dict[str, Any], types: dict[str, Any]
    ) -> dict[str, Any]:
        valid = {}
        for key, type_ in types.items():
            try:
                if given.get(key) is not None:
                    valid[key] = msgspec.convert(given[key], type_)
            except msgspec.ValidationError as error:
                cause = explain(error, type_)
                self._fault(layer, f"`{key}` of {owner} is ignored ({cause})", severe=False)
        for note in misspelt(given, types):
            self._fault(layer, f"in {owner}, {note}", severe=False)
        return valid

    def _fault(self, layer: Layer, problem: str, *, severe: bool) -> None:
        self.faults.append(_finding(layer, f"{printable(str(layer.file))}: {problem}", severe))

    @property
    def lost(self) -> list[Finding]:
        """The faults by which a pin was lost, and not only one of its settings."""
        return [fault for fault in self.faults if fault.severity == "error"]


def _finding(layer: Layer, note: str, severe: bool) -> Finding:
    severity: Severity = "error" if severe else "warning"
    return Finding("manifest", layer.file.name, flatten(note), severity, str(layer.file))
