"""Claude Code."""

from strauss_kb.features.agents.runtimes.runtime import Runtime

_EDITS = "Edit|MultiEdit|Write|NotebookEdit"

RUNTIME = Runtime(
    "claude-code",
    server_file=".mcp.json",
    hooks_file=".claude/settings.json",
    skills_folder=".claude/skills",
    events={
        "SessionStart": "",
        "SubagentStart": "",
        "PreToolUse": f"Read|{_EDITS}",
        "PostToolUse": f"{_EDITS}|Bash|PowerShell|Agent",
    },
    searches={"PreToolUse": "Glob|Grep"},
    next_step="Start Claude Code here, and approve the strauss-kb server when it asks.",
)
