"""The `state` verbs as two tools, since every tool costs each session tokens."""

from typing import Annotated, Any, Literal

from strauss_kb.commands import table
from strauss_kb.commands.command import NOT_A_FLAG, Params, arg, command
from strauss_kb.commands.request import Request
from strauss_kb.format import shapes

Arguments = Annotated[dict[str, Any], NOT_A_FLAG]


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

    Arguments by action: put {kind, id, data}; set {kind, words: [id, field, value]}; transition
    {kind, words: [id, status]}; claim and release {kind, id}; fire {gate, outcome?, step?,
    session?}; instantiate {template, id, parameters}; recompute {kind?, id?}; init and
    migrate, none.
    """
    return _run(request, params)


def _run(request: Request, params: ReadState | WriteState) -> Any:
    verb = table.by_name(f"state {params.action}")
    assert verb
    return verb.run(request, shapes.convert(params.arguments, verb.params, verb.name))
