"""`hook`: one entry point for every event of an agent runtime."""

import os
from pathlib import Path
from typing import Annotated, Any

from strauss_kb.core.drift.governing import records_on
from strauss_kb.core.verb.bases import (
    OpenBase,
    for_file,
    open_bases,
)
from strauss_kb.core.verb.command import NOT_A_FLAG, Params, arg, command
from strauss_kb.core.verb.request import Request
from strauss_kb.features.agents import guard, news
from strauss_kb.features.agents.runtimes.event import Event
from strauss_kb.features.agents.runtimes.runtime import MAX_ANSWER
from strauss_kb.features.agents.runtimes.table import RuntimeName, runtime_named
from strauss_kb.features.agents.session import SessionMemory, SessionRecords, remembered
from strauss_kb.features.pins.api import context_block


class Hook(Params, kw_only=True):
    runtime: Annotated[RuntimeName, arg("Whose event this is.", word="one")]
    deny_reads: Annotated[bool, arg("Also refuse to read a base's files directly.")] = False
    guard: Annotated[bool, arg("Also refuse, once, an edit under a rule not yet shown.")] = False
    event: Annotated[dict[str, Any], NOT_A_FLAG]


@command(stdin="event", cli_only=True)
def hook(request: Request, params: Hook) -> str:
    """Answer an agent runtime's event, read from standard input.

    `setup` wires this up. If it fails, it prints nothing and exits 0, so the tool call proceeds.
    """
    runtime = runtime_named(params.runtime)
    event = runtime.read_event(params.event)
    request = request.moved_to(event.cwd) if event.cwd and event.cwd[0] == "/" else request
    if event.hook_event_name == "PreToolUse" and (reason := _objection(request, params, event)):
        return runtime.deny(event, reason)
    session = event.session_id and f"{params.runtime} {event.session_id} {event.agent_id or ''}"
    handler = _HANDLERS.get(event.hook_event_name)
    parts = handler(request, event, session) if handler else []
    if request.notices and event.tool_name:
        with remembered(request.cache, session, SessionMemory) as memory:
            # An unreadable record may govern any file, so each one that is edited hears of it.
            moment = " ".join([event.hook_event_name, *(event.paths if event.edits else ())])
            parts.append(news.unheard(request.notices, moment, memory))
    return runtime.inform(event, "\n\n".join(filter(None, parts)))


def _objection(request: Request, params: Hook, event: Event) -> str | None:
    if event.edits and (own := _of_the_files(request, event)).uses_state:
        from strauss_kb.features.state.api import why_not_edit

        if reason := why_not_edit(own, _in_workspace(own, event)):
            return reason
    why_not = guard.why_not_edit if event.edits else guard.why_not_read
    if event.edits or (params.deny_reads and (event.reads or event.searches)):
        reasons = (why_not(request.path(path), request.known_bases()) for path in event.paths)
        return next(filter(None, reasons), None)
    return None


def _context_begins(request: Request, event: Event, session: str | None) -> list[str]:
    if event.hook_event_name == "SessionStart" or event.agent_id:
        bases = _bases(request)
        with remembered(request.cache, session, SessionMemory) as memory:
            memory.shown.clear()
            news.take_in_drift(bases, None, memory)
        with remembered(request.cache, session, SessionRecords) as seen:
            seen.bases = news.record_versions(bases)
    return [_block(request, "compact" if event.source == "compact" else "session-start")]


def _before_tool(request: Request, event: Event, session: str | None) -> list[str]:
    paths = _files(request, event) if event.edits or event.reads else []
    bases = _with_records_on(request, paths)
    if not bases:
        return []
    with remembered(request.cache, session, SessionMemory) as memory:
        # Drift that is there already is not this edit's doing. Records carry their own warnings.
        earlier = news.take_in_drift(bases, paths, memory)
        return [
            news.anchored_here(request, bases, paths, memory)
            or news.drift_notice("something", earlier)
        ]


def _after_tool(request: Request, event: Event, session: str | None) -> list[str]:
    if event.edits:
        return [_drift_from_edit(request, event, session), _validation(request, event)]
    if event.reads:
        return []
    bases = _bases(request)
    with remembered(request.cache, session, SessionRecords) as seen:
        changes = news.changed_records(bases, seen)
    with remembered(request.cache, session, SessionMemory) as memory:
        return [changes, news.drift_notice("that step", news.take_in_drift(bases, None, memory))]


_HANDLERS = {
    "SessionStart": _context_begins,
    "SubagentStart": _context_begins,
    "TurnStart": lambda request, event, session: [_block(request, "turn")],
    "PreToolUse": _before_tool,
    "PostToolUse": _after_tool,
}


def _drift_from_edit(request: Request, event: Event, session: str | None) -> str:
    paths = _files(request, event)
    if not (bases := _with_records_on(request, paths)):
        return ""
    with remembered(request.cache, session, SessionMemory) as memory:
        return news.drift_notice("this edit", news.take_in_drift(bases, paths, memory))


def _validation(request: Request, event: Event) -> str:
    if request.caller.env.get("STRAUSS_KB_NO_VALIDATE_HOOK", "") not in ("", "0", "false"):
        return ""
    lines = []
    if (own := _of_the_files(request, event)).uses_state:
        from strauss_kb.features.state.api import errors_after_edit

        lines = errors_after_edit(own, _in_workspace(own, event))
    # One patch may touch both. Only one report fits, so the other is pointed at.
    records = _record_problems(request, event)
    if records and lines:
        return f"{records}\nWorkflow state has errors too; see `strauss-kb state validate`."
    return records or news.state_problems(lines)


def _record_problems(request: Request, event: Event) -> str:
    edited = [request.path(path) for path in event.paths if path.lower().endswith(".md")]
    for path in edited:
        if base := guard.base_holding(path, request.known_bases()):
            return news.problems_after_edit(request, base, [each.stem for each in edited])
    return ""


def _block(request: Request, profile: str) -> str:
    return context_block(request, profile, MAX_ANSWER).rstrip()


def _bases(request: Request) -> list[OpenBase]:
    return open_bases(request, over=[request.workspace], or_default=False)


def _with_records_on(request: Request, paths: list[Path]) -> list[OpenBase]:
    """Each file decides its workspace, wherever the agent stands."""
    owners = [(for_file(request, path), path) for path in paths]
    found: dict[Path, OpenBase] = {}
    for own in {own.workspace: own for own, _ in owners}.values():
        files = [path for each, path in owners if each.workspace == own.workspace]
        files = [path for path in files if path.is_relative_to(own.top)]
        for base in open_bases(own, over=files, or_default=False) if files else ():
            if (spelled := base.spelled(files)) and records_on(base.checker, spelled):
                found.setdefault(base.snapshot.path, base)
    return [*found.values()]


def _of_the_files(request: Request, event: Event) -> Request:
    owners = (for_file(request, request.path(path)) for path in event.paths)
    return next((own for own in owners if own is not request and own.uses_state), request)


def _files(request: Request, event: Event) -> list[Path]:
    """By the name given, and by the real one if that is a symlink."""
    named = [request.path(path) for path in event.paths]
    return [*dict.fromkeys([*named, *(Path(os.path.realpath(path)) for path in named)])]


def _in_workspace(request: Request, event: Event) -> list[str]:
    root, paths = request.workspace, _files(request, event)
    return [path.relative_to(root).as_posix() for path in paths if path.is_relative_to(root)]
