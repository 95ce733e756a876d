"""The `state` verbs as two tools, since every tool costs each session tokens."""

from typing import Annotated, Any, Literal

import msgspec

from strauss_kb.core.format import shapes
from strauss_kb.core.verb.command import NOT_A_FLAG, Params, arg, command
from strauss_kb.core.verb.request import Request
from strauss_kb.errors import KbError
from strauss_kb.features.state.verbs import deriving, migrate, reading, writing

_SIBLINGS = (reading, writing, deriving, migrate)
Arguments = Annotated[dict[str, Any], NOT_A_FLAG]

# A command line gives these as bare words, of which the id is optional.
_WORDS = {"set": ("field", "value"), "transition": ("status",)}


class ReadState(Params, kw_only=True):
    action: Annotated[
        Literal["kinds", "schema", "get", "list", "compliance", "validate"], arg("The verb.")
    ]
    arguments: Arguments = {}


class WriteState(Params, kw_only=True):
    action: Annotated[
        Literal[
            "init",
            "put",
            "set",
            "transition",
            "claim",
            "release",
            "fire",
            "instantiate",
            "recompute",
            "migrate",
        ],
        arg("The verb."),
    ]
    arguments: Arguments = {}


@command(tool_only=True)
def state_read(request: Request, params: ReadState) -> Any:
    """Read workflow state: phase, steps, tasks, hand-offs and gates.

    Arguments by action: kinds and validate, none; schema {kind}; get {kind, id}; list {kind?,
    status?}; compliance {last?}.
    """
    return _run(request, params)


@command(effect="writes", tool_only=True)
def state_write(request: Request, params: WriteState) -> Any:
    """Change workflow state. Claim a step before you work on it; only one claimant wins.

    Arguments by action: put {kind, id, data}; set {kind, id, field, value}; transition
    {kind, id, status}; claim and release {kind, id}; fire {gate, outcome?, step?, session?};
    instantiate {template, id, parameters}; recompute {kind?, id?}; init and migrate, none.
    """
    return _run(request, params)


def _run(request: Request, params: ReadState | WriteState) -> Any:
    name = f"state_{params.action}"
    verb = next(getattr(module, name) for module in _SIBLINGS if hasattr(module, name))
    arguments = dict(params.arguments)
    if params.action in _WORDS and "words" not in arguments:
        arguments["words"] = _take_words(arguments, _WORDS[params.action], verb.name)
    return verb.run(request, shapes.convert(arguments, verb.params, verb.name))


def _take_words(arguments: dict[str, Any], names: tuple[str, ...], verb: str) -> list[str]:
    if missing := [name for name in names if name not in arguments]:
        raise KbError("invalid-input", f"{verb}: {missing[0]}: is required")
    id_ = arguments.pop("id", None)
    values = [*([id_] if id_ else []), *map(arguments.pop, names)]
    return [
        each if isinstance(each, str) else msgspec.json.encode(each).decode() for each in values
    ]
