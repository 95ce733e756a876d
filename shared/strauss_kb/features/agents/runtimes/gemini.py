"""Gemini CLI."""

from functools import partial

from strauss_kb.features.agents.runtimes.event import Event, translated
from strauss_kb.features.agents.runtimes.runtime import Runtime, ServerList, about, answer

_EVENTS = {
    "SessionStart": "SessionStart",
    "BeforeAgent": "UserPromptSubmit",
    "BeforeTool": "PreToolUse",
    "AfterTool": "PostToolUse",
    "AfterAgent": "Stop",
}
_TOOLS = {
    "read_file": "Read",
    "replace": "Edit",
    "write_file": "Write",
    "glob": "Glob",
    "grep_search": "Grep",
    "run_shell_command": "Bash",
    "invoke_agent": "Agent",
}
_OWN_NAMES = {ours: own for own, ours in _EVENTS.items()}


def _inform(event: Event, text: str) -> str:
    if not text:
        return ""
    return answer(**about(_OWN_NAMES[event.hook_event_name], additionalContext=text))


def _refuse(event: Event, reason: str) -> str:
    return answer(decision="deny", reason=reason)


RUNTIME = Runtime(
    name="gemini",
    signs=(".gemini", "GEMINI.md"),
    servers=(ServerList(".gemini/settings.json"),),
    next_step="Start Gemini CLI here, and trust the folder when it asks.",
    hooks_file=".gemini/settings.json",
    events=_EVENTS,
    file_tools="read_file|replace|write_file",
    search_tools="glob|grep_search",
    shell_tools="run_shell_command",
    timeout=20_000,
    read_event=partial(translated, events=_EVENTS, tools=_TOOLS),
    inform=_inform,
    deny=_refuse,
    block=_refuse,
    hears=lambda event: event.hook_event_name not in ("", "PreToolUse", "Stop"),
)
