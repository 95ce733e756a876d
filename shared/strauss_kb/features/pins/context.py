"""`context`: the pinned bases, as a block for the start of an agent's session."""

from typing import Annotated, Literal

import msgspec

from strauss_kb.core.format.anchor import Text
from strauss_kb.core.verb.command import arg, command
from strauss_kb.core.verb.request import Request
from strauss_kb.features.pins.api import HOOK_BUDGET, BlockParams, render, settings_for


class Context(BlockParams, kw_only=True):
    exclude_tags: Annotated[
        list[Text] | None, arg("Leave out records with any of these tags.", flag="exclude-tag")
    ] = None
    format: Annotated[
        Literal["markdown", "json"] | None, arg("json wraps the block as a hook's answer.")
    ] = None
    event: Annotated[Text, arg("The hook event that the JSON names.")] = "SessionStart"


@command(formats={"markdown": str, "json": str})
def context(request: Request, params: Context) -> str:
    """What the pinned bases hold, with drift and staleness, within a budget.

    Over budget it steps down from bodies to an index to counts, and says so.
    """
    defaults = {"budgetTokens": HOOK_BUDGET} if params.format == "json" else {}
    text = render(request, request.pins, params, settings_for(request.pins, params, defaults))
    if not text or params.format != "json":
        return text
    answer = {"hookEventName": params.event, "additionalContext": text}
    return msgspec.json.encode({"hookSpecificOutput": answer}).decode()
