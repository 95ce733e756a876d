"""Codex. It reads through the shell, and a command that fails has no event of its own."""

from strauss_kb.features.agents.runtimes.event import EVENTS
from strauss_kb.features.agents.runtimes.runtime import Runtime, ServerList

# Codex hands a server few variables, and without these it would start a second daemon.
_VARIABLES = {"env_vars": ["XDG_RUNTIME_DIR", "XDG_CACHE_HOME"]}

RUNTIME = Runtime(
    name="codex",
    signs=(".codex",),
    servers=(ServerList(".codex/config.toml", "mcp_servers", _VARIABLES),),
    next_step="Start Codex here, trust the project, and then trust the hooks in /hooks.",
    hooks_file=".codex/hooks.json",
    events={name: name for name in EVENTS if name != "PostToolUseFailure"},
    file_tools="apply_patch",
    shell_tools="Bash",
)
