"""OpenCode. It has no command hooks, so a plugin sends the events and takes the answers."""

from functools import partial

from strauss_kb.features.agents.runtimes.event import EVENTS, translated
from strauss_kb.features.agents.runtimes.runtime import Runtime, ServerList

_TOOLS = {
    "read": "Read",
    "edit": "Edit",
    "write": "Write",
    "patch": "apply_patch",
    "glob": "Glob",
    "grep": "Grep",
    "bash": "Bash",
    "shell": "Bash",
    "task": "Agent",
    "subagent": "Agent",
}
# By default it gives a server five seconds, which a first start with no daemon may need.
_LOCAL = {"type": "local", "timeout": 60_000}

RUNTIME = Runtime(
    name="opencode",
    signs=(".opencode", "opencode.json", "opencode.jsonc"),
    servers=(
        ServerList(".opencode/opencode.json", "mcp", _LOCAL, "environment", command_line=True),
    ),
    next_step="Start OpenCode here.",
    hooks_file=".opencode/plugins/strauss-kb.js",
    plugin="opencode.js",
    events=EVENTS,
    file_tools="read|edit|write|patch|apply_patch",
    search_tools="glob|grep",
    shell_tools="bash|shell",
    read_event=partial(translated, tools=_TOOLS),
    hears=lambda event: event.hook_event_name in ("SessionStart", "PostToolUse"),
)
