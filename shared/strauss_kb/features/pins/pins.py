"""`pin`, `unpin` and `pins`: which bases every session should see."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal

from strauss_kb.core.disk.files import printable
from strauss_kb.core.format.anchor import Text
from strauss_kb.core.format.times import timestamp
from strauss_kb.core.store.snapshot import Snapshot
from strauss_kb.core.verb.bases import pinned_snapshot, report_problems
from strauss_kb.core.verb.command import (
    COMMA_SEPARATED,
    NOT_A_FLAG,
    BaseParams,
    Params,
    PathText,
    Result,
    arg,
    command,
)
from strauss_kb.core.verb.request import Request
from strauss_kb.core.workspace.manifests import Layer, LayerName, changing, layers_of, read_manifest
from strauss_kb.core.workspace.pins import Mode, Pin, Pins, stored_path
from strauss_kb.core.workspace.root import ignore_local_pins
from strauss_kb.errors import KbError


class Unpin(BaseParams, kw_only=True):
    path: Annotated[
        PathText | None, arg("The base, in place of --bundle.", word="one", completes="path")
    ] = None


class Pinning(Unpin, kw_only=True):
    mode: Annotated[
        Literal["full", "index", "auto"] | None,
        arg("Show bodies, never show them, or go by size again."),
    ] = None
    profiles: Annotated[
        list[Text] | None, COMMA_SEPARATED, arg("Show it only under these profiles.")
    ] = None
    all_profiles: Annotated[bool, arg("Show it under every profile again.")] = False
    layer: Annotated[LayerName, arg("Which manifest holds the pin."), NOT_A_FLAG] = "project"
    local: Annotated[bool, arg("Pin it for you alone, in this workspace.")] = False
    user: Annotated[bool, arg("Pin it for you alone, in every workspace.")] = False
    frozen: Annotated[bool | None, arg("Refuse every write to the base.")] = None
    unfreeze: Annotated[bool, arg("Lift this layer's freeze.")] = False


class Pinned(Result):
    path: str
    layer: LayerName
    pinned_at: str | None
    already_pinned: bool
    mode: Mode | None = None
    profiles: list[str] | None = None
    frozen: bool | None = None
    warning: str | None = None


@command(view="pinned", effect="writes", idempotent=True)
def pin(request: Request, params: Pinning) -> Pinned:
    """Mark a base for every session to see, or freeze it.

    Pinning again changes only what you give. The base itself is not touched.
    """
    given = params.path or params.bundle_path
    base, layers = request.bundle(given), layers_of(request.workspace, request.caller)
    name = "user" if params.user else "local" if params.local else params.layer
    # In the home directory, the project's manifest is the user's.
    layer = next((each for each in layers if each.name == name), layers[-1])
    if layer.name == "user":
        request.needs_own_process()
    path = _as_stored(base, layer)
    warning = _nothing_in(request.cached(given).base.snapshot())
    with changing(layer, request.caller.umask) as entries:
        known = [entry for entry in entries if _names(entry, layer, base)]
        if not known:
            entries.append({"path": path, "pinnedAt": timestamp(request.now)})
        held = known or entries[-1:]
        for entry in held:
            _apply(params, entry)
        if layer.name == "local":
            ignore_local_pins(request.workspace, request.caller.umask)
    request.pins_changed()
    saved = Pins([layer]).pin_of(base)
    if saved is None:
        raise KbError("conflict", f"{path} was unpinned meanwhile; try again")
    winner = request.pins.pin_of(base)
    if winner and winner.layer != layer.name and (params.mode or params.profiles):
        request.notice(f"the {winner.layer} layer pins it too, and its mode and profiles win")
    if (params.unfreeze or params.frozen is False) and not saved.frozen:
        _notice_freezes(request, base)
    report_problems(request, request.pins)
    frozen = saved.frozen if "frozen" in held[0] else None
    return Pinned(
        path=saved.path,
        layer=layer.name,
        pinned_at=saved.pinned_at,
        already_pinned=bool(known),
        mode=saved.mode,
        profiles=saved.profiles,
        frozen=frozen,
        warning=warning,
    )


def _as_stored(base: Path, layer: Layer) -> str:
    if os.path.exists(base) and not os.path.isdir(base):
        raise KbError("invalid-input", f"pin: {base} is a file; give the folder of a base")
    if not layer.may_name(base):
        problem = f"{layer.file.name} cannot name {base}, outside the work tree or in .git"
        raise KbError("refused", f"pin: {problem}; use --user")
    if layer.tree and not base.is_relative_to(layer.tree):
        base = Path(os.path.realpath(base))  # the way in through a symlink is this machine's alone
    path = os.path.relpath(base, layer.root)
    if printable(path) != path:
        raise KbError("invalid-input", f"pin: {printable(path)} is not UTF-8; rename the folder")
    return path


def _names(entry: object, layer: Layer, base: Path) -> bool:
    path = stored_path(entry)
    return path is not None and os.path.realpath(layer.resolve(path)) == os.path.realpath(base)


def _apply(params: Pinning, entry: dict[str, Any]) -> None:
    if params.mode == "auto":
        entry.pop("mode", None)
    elif params.mode:
        entry["mode"] = params.mode
    if params.profiles:
        entry["profiles"] = list(dict.fromkeys(params.profiles))
    elif params.all_profiles or params.profiles is not None:
        entry.pop("profiles", None)
    if params.unfreeze or params.frozen is not None:
        entry["frozen"] = bool(params.frozen)


def _nothing_in(snapshot: Snapshot) -> str | None:
    if snapshot.graph.records:
        return None
    return "the base has no records yet" if snapshot.exists else snapshot.absence


def _notice_freezes(request: Request, base: Path) -> None:
    for each in request.pins_over(Path(os.path.realpath(base))):
        if freeze := each.freeze_of(base):
            request.notice(f"still frozen: {freeze}")


class Unpinned(Result):
    path: str
    removed: bool
    layers: list[LayerName]


@command(view="unpinned", effect="writes", idempotent=True)
def unpin(request: Request, params: Unpin) -> Unpinned:
    """Take a base's pin out of every layer, with its freeze.

    The base itself is not touched.
    """
    base = request.bundle(params.path or params.bundle_path)
    holding = [
        layer
        for layer in layers_of(request.workspace, request.caller)
        if any(_names(entry, layer, base) for entry in read_manifest(layer).data.get("pins", ()))
    ]
    if any(layer.name == "user" for layer in holding):
        request.needs_own_process()
    for layer in holding:
        with changing(layer, request.caller.umask) as entries:
            entries[:] = [entry for entry in entries if not _names(entry, layer, base)]
    request.pins_changed()
    report_problems(request, request.pins)
    return Unpinned(request.relative(base), bool(holding), [layer.name for layer in holding])


class ListedPin(Result):
    path: str
    layer: LayerName
    pinned_at: str | None
    absolute_path: str
    valid: bool
    record_count: int
    mode: Mode | None
    profiles: list[str] | None
    frozen: bool


@command(view="listed")
def pins(request: Request, params: Params) -> list[ListedPin]:
    """The pinned bases, with the layer and settings of each."""
    report_problems(request, request.pins)
    return [_listed(request, each) for each in request.pins.winners]


def _listed(request: Request, pin: Pin) -> ListedPin:
    count = len(pinned_snapshot(request, pin).graph.records)
    over = request.pins_over(Path(os.path.realpath(pin.absolute)))
    return ListedPin(
        path=pin.path,
        layer=pin.layer,
        pinned_at=pin.pinned_at,
        absolute_path=printable(str(pin.absolute)),
        valid=count > 0,
        record_count=count,
        mode=pin.mode,
        profiles=pin.profiles,
        frozen=any(each.freeze_of(pin.absolute) for each in over),
    )
