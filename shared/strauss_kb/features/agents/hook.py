"""`hook`: one entry point for every event of an agent runtime."""

import os
from pathlib import Path
from typing import Annotated, Any

from strauss_kb.core.verb.bases import (
    OpenBase,
    for_file,
)
from strauss_kb.core.verb.command import NOT_A_FLAG, Params, arg, command
from strauss_kb.core.verb.request import Request
from strauss_kb.features.agents import guard, news
from strauss_kb.features.agents.runtimes.event import Event
from strauss_kb.features.agents.runtimes.runtime import MAX_ANSWER
from strauss_kb.features.agents.runtimes.table import RuntimeName, runtime_named
from strauss_kb.features.agents.session import MAIN
from strauss_kb.features.agents.shell import files_named
from strauss_kb.features.agents.visit import Visit, spelled_both_ways
from strauss_kb.features.pins.api import context_block

# With the start of a process and the answer, a hook stays under two seconds.
PATIENCE_SECONDS = 1.0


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
    request.pace.allow(PATIENCE_SECONDS)
    runtime = runtime_named(params.runtime)
    event = runtime.read_event(params.event)
    request = request.moved_to(event.cwd) if event.cwd and event.cwd[0] == "/" else request
    visit, moment = Visit(request, params.runtime, event), event.hook_event_name
    if moment == "PreToolUse" and (reason := _objection(request, params, event)):
        return runtime.deny(event, reason)
    is_a_stop = moment in ("Stop", "SubagentStop") and not event.stop_hook_active
    needs_records = is_a_stop or moment in _HANDLERS
    if needs_records and not visit.has_read_the_records(after_the_person=_follows_a_person(event)):
        return (runtime.block if is_a_stop else runtime.inform)(event, news.STILL_READING)
    if moment == "PreToolUse" and params.guard and (reason := _unseen_rules(visit)):
        return runtime.deny(event, reason)
    if is_a_stop and (reason := _unfinished(visit)):
        return runtime.block(event, reason)
    if moment not in _HANDLERS:
        return runtime.inform(event, "")
    if not runtime.hears(event):
        if moment == "UserPromptSubmit":
            visit.look(_who_was_at_work(event), None, [])
        return runtime.inform(event, "")
    if moment.startswith(("PostToolUse", "UserPrompt")) and visit.is_owed_the_context():
        return runtime.inform(event, _block(request, "session-start"))  # it fills an answer
    parts = _HANDLERS[moment](visit)
    if request.notices and event.tool_name:
        with visit.memory() as memory:
            # An unreadable record may govern any file, so each one that is edited hears of it.
            about = " ".join([moment, *(event.paths if event.edits else ())])
            parts.append(news.unheard(request.notices, about, memory))
    return runtime.inform(event, "\n\n".join(filter(None, parts)))


def _objection(request: Request, params: Hook, event: Event) -> str | None:
    if event.edits and (own := _of_the_files(request, event)).uses_state:
        from strauss_kb.features.state.api import why_not_edit

        if reason := why_not_edit(own, _in_workspace(own, event)):
            return reason
    why_not = guard.why_not_edit if event.edits else guard.why_not_read
    if event.edits or (params.deny_reads and (event.reads or event.searches)):
        reasons = (why_not(request, request.path(path)) for path in event.paths)
        return next(filter(None, reasons), None)
    return None


def _unseen_rules(visit: Visit) -> str:
    event = visit.event
    files = visit.files(event.paths if event.edits else files_named(event.command).written)
    if not (bases := visit.bases_on(files)):
        return ""
    with visit.memory() as memory:
        return guard.rules_unseen(visit.request, bases, files, event.replaced, memory)


def _unfinished(visit: Visit) -> str:
    if not visit.event.session_id:
        return ""
    owed, unread = visit.owed()
    if not owed:
        return news.still_checking(unread)
    from strauss_kb.features.agents import stop

    return f"{stop.reason(owed)}\n\n{news.still_checking(unread)}".rstrip()


def _context_begins(visit: Visit) -> list[str]:
    event, said = visit.event, []
    if event.hook_event_name == "SessionStart" or event.agent_id:
        with visit.memory() as memory:
            memory.shown.clear()
        is_a_start = event.hook_event_name == "SessionStart" and _follows_a_person(event)
        said = visit.look(None if is_a_start else MAIN, None, [])
        visit.changed_records()
    profile = "compact" if event.source == "compact" else "session-start"
    return [_block(visit.request, profile), *said]


def _prompted(visit: Visit) -> list[str]:
    return [visit.changed_records(), *visit.look(_who_was_at_work(visit.event), "something", [])]


def _follows_a_person(event: Event) -> bool:
    if event.hook_event_name == "SessionStart":
        return event.source != "compact"
    return event.hook_event_name == "UserPromptSubmit" and _who_was_at_work(event) is None


def _who_was_at_work(event: Event) -> str | None:
    """Claude Code also sends a prompt when a task in the background has ended."""
    return MAIN if (event.prompt or "").lstrip().startswith("<task-notification>") else None


def _before_tool(visit: Visit) -> list[str]:
    event = visit.event
    return _on_seeing(visit, visit.files(event.paths if event.edits or event.reads else []))


def _on_seeing(visit: Visit, files: list[Path]) -> list[str]:
    if not (bases := visit.bases_on(files)):
        return []
    return _briefed(visit, bases, files, *visit.look(visit.agent, "something", bases, files))


def _after_tool(visit: Visit) -> list[str]:
    event = visit.event
    if event.reads:
        return _on_seeing(visit, visit.files(event.paths))
    if event.searches:
        return []
    return _after_an_edit(visit) if event.edits else _after_any_step(visit)


def _after_an_edit(visit: Visit) -> list[str]:
    bases = visit.bases_on(files := visit.files(visit.event.paths))
    said = visit.look(visit.agent, "this edit", bases, files) if bases else []
    return _briefed(visit, bases, files, *said, _validation(visit.request, visit.event))


def _after_any_step(visit: Visit) -> list[str]:
    event, named = visit.event, files_named(visit.event.command)
    files = [file for file in visit.files(named.read + named.written) if os.path.isfile(file)]
    bases = visit.bases_on(files)
    said = visit.look(visit.agent, "that step", bases)
    changes = visit.changed_records()
    if "kb_" in event.tool_name or event.command.startswith("strauss-kb "):
        changes = ""  # it knows what it wrote
    return _briefed(visit, bases, files, changes, *said)


def _briefed(visit: Visit, bases: list[OpenBase], files: list[Path], *said: str) -> list[str]:
    """With the records on the files in front, in what room is left."""
    if not bases:
        return [*said]
    with visit.memory() as memory:
        return [news.anchored_here(visit.request, bases, files, memory, "".join(said)), *said]


_HANDLERS = {
    "SessionStart": _context_begins,
    "SubagentStart": _context_begins,
    "UserPromptSubmit": _prompted,
    "TurnStart": lambda visit: [_block(visit.request, "turn")],
    "PreToolUse": _before_tool,
    "PostToolUse": _after_tool,
    "PostToolUseFailure": _after_tool,
}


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
        if base := guard.base_holding(request, path):
            return news.problems_after_edit(request, base, [each.stem for each in edited])
    return ""


def _block(request: Request, profile: str) -> str:
    return context_block(request, profile, MAX_ANSWER - 300).rstrip()


def _of_the_files(request: Request, event: Event) -> Request:
    owners = (for_file(request, request.path(path)) for path in event.paths)
    return next((own for own in owners if own is not request and own.uses_state), request)


def _in_workspace(request: Request, event: Event) -> list[str]:
    root, paths = request.workspace, spelled_both_ways(request, event.paths)
    return [path.relative_to(root).as_posix() for path in paths if path.is_relative_to(root)]
