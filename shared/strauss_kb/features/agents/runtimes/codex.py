"""Codex."""

from strauss_kb.features.agents.runtimes.runtime import Runtime

RUNTIME = Runtime(
    "codex",
    server_file=".codex/config.toml",
    servers_key="mcp_servers",
    # Codex hands a server few variables, and without these it would start a second daemon.
    server_extras={"env_vars": ["XDG_RUNTIME_DIR", "XDG_CACHE_HOME"]},
    hooks_file=".codex/hooks.json",
    skills_folder=".agents/skills",
    events={
        "SessionStart": "",
        "SubagentStart": "",
        "PreToolUse": "apply_patch",
        "PostToolUse": "apply_patch|Bash",
    },
    next_step="Start Codex here, trust the project, and then trust the hooks in /hooks.",
)
