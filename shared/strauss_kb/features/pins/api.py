"""The context block under a profile, for `context`, instruction files and the hook."""

from typing import Annotated, Any

import msgspec

from strauss_kb.core.disk.files import printable
from strauss_kb.core.drift.checker import watched_records
from strauss_kb.core.format.anchor import Text
from strauss_kb.core.format.text import counted, few, flatten
from strauss_kb.core.graph.budget import text_tokens
from strauss_kb.core.graph.warnings import stale_records
from strauss_kb.core.verb.bases import pinned_snapshot, report_problems
from strauss_kb.core.verb.command import Count, Params, arg
from strauss_kb.core.verb.request import Request
from strauss_kb.core.workspace.pins import Pin, Pins
from strauss_kb.features.pins.block import Section, block, contents_of

HOOK_BUDGET = 2500  # runtimes turn a longer injection into a preview


DEFAULTS = {"budgetTokens": 4000, "fullUnderTokens": 0, "excludeTags": []}


PROFILES: dict[str | None, dict[str, int]] = {
    "session-start": {"budgetTokens": HOOK_BUDGET, "fullUnderTokens": 1500},
    "compact": {"budgetTokens": HOOK_BUDGET},
    "turn": {"budgetTokens": HOOK_BUDGET},
}


class BlockParams(Params, kw_only=True):
    profile: Annotated[
        Text | None, arg("Named settings: session-start, compact, turn or your own.")
    ] = None
    budget_tokens: Annotated[
        Count | None, arg("The block's most tokens. Default: 4000.", flag="budget")
    ] = None
    full_under_tokens: Annotated[
        Count | None, arg("Show a base whole up to this many tokens.", flag="full-under")
    ] = None


def context_block(request: Request, profile: str | None, max_characters: int | None = None) -> str:
    """Empty when nothing is pinned under the profile, and there is no state to tell."""
    params = BlockParams(profile=profile)
    settings = settings_for(request.pins, params, {})
    if max_characters is not None:
        settings["budgetTokens"] = min(settings["budgetTokens"], max_characters // 4)
    return render(request, request.pins, params, settings)[:max_characters]


def settings_for(pins: Pins, params: BlockParams, defaults: dict[str, int]) -> dict[str, Any]:
    given = {key: value for key, value in msgspec.to_builtins(params).items() if value is not None}
    built_in = DEFAULTS | defaults | PROFILES.get(params.profile, {})
    settings: dict[str, Any] = built_in | pins.settings(params.profile) | given
    return settings


def render(
    request: Request,
    pins: Pins,
    params: BlockParams,
    settings: dict[str, Any],
    *,
    portable: bool = False,
) -> str:
    """A portable block is the same in every clone on every day, so it can be committed."""
    if portable or not request.uses_state:
        return _pinned(request, pins, params, settings, portable)
    from strauss_kb.features.state.api import context_section

    most = settings["budgetTokens"]
    state = context_section(request, most // 2 if pins.winners else most)
    rest = settings | {"budgetTokens": most - text_tokens(state and f"{state}\n")}
    return "\n".join(filter(None, [state, _pinned(request, pins, params, rest, portable)]))


def _pinned(
    request: Request, pins: Pins, params: BlockParams, settings: dict[str, Any], portable: bool
) -> str:
    report_problems(request, pins)
    sections = [
        _section(request, pin, settings["excludeTags"], portable)
        for pin in pins.winners
        if pin.shows_under(params.profile)
    ]
    broken = bool(pins.lost)
    fault = "A pin manifest has a fault, so bases may be missing; `strauss-kb pins` names it."
    if not sections:
        return f"{fault}\n" if broken and not portable else ""
    remarks = ["Each bundlePath is relative to the workspace's root."] if portable else []
    if broken:
        remarks.append(fault)
    text = block(sections, settings["budgetTokens"], settings["fullUnderTokens"], remarks)
    for each in sections:
        if each.cut:
            request.notice(f"{each.pin.path}: {each.cut}; raise --budget to see more")
    return text


def _section(request: Request, pin: Pin, excluded: list[str], portable: bool) -> Section:
    snapshot = pinned_snapshot(request, pin)
    graph, hidden = snapshot.graph, frozenset(excluded)
    contents = contents_of(graph, hidden)
    remarks = [] if snapshot.exists else ["This base is missing or cannot be opened."]
    if contents.hidden:
        remarks.append(f"Left out by tag ({few(excluded)}): {counted(contents.hidden, 'record')}.")
    if snapshot.unreadable:
        files = counted(len(snapshot.unreadable), "file")
        remarks.append(f"Left out as unreadable: {files}; see `strauss-kb validate`.")
    if portable:
        pin = pin._replace(path=request.relative(pin.absolute))
        return Section(pin, flatten(pin.path), graph, hidden, remarks=remarks)

    checker = request.checker(snapshot)
    drifted = checker.drifted_records()
    if drifted is None:
        remarks.append("Drift was not checked: its anchored files are not in this workspace.")
    elif request.pace.is_late:
        remarks.append("There was no time to mark all drift here; kb_check lists it.")
    doubts = {
        "drifted": drifted or [],
        "source-changed": [r for r in watched_records(graph) if checker.changed_sources(r)],
        "conflict": contents.in_conflict,
        "stale": stale_records(graph, request.now),
    }
    marked = {
        mark: {r.id: None for r in found if r.live and hidden.isdisjoint(r.meta.tags)}
        for mark, found in doubts.items()
    }
    where = printable(str(pin.absolute))
    return Section(
        pin, where if where.isprintable() else flatten(where), graph, hidden, marked, remarks
    )
