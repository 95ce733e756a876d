"""What earlier releases wrote and this one does not, so that `setup` knows it for its own."""

_EDITS = "Edit|MultiEdit|Write|NotebookEdit"
_STARTS = {"SessionStart": [("", "")], "SubagentStart": [("", "")]}
# Of 0.1.0: by runtime and event, each matcher with the command's flags.
_HOOKS = {
    "claude-code": {
        **_STARTS,
        "PreToolUse": [(f"Read|{_EDITS}", ""), (f"Read|{_EDITS}|Glob|Grep", " --deny-reads")],
        "PostToolUse": [(f"{_EDITS}|Bash|PowerShell|Agent", "")],
    },
    "codex": {
        **_STARTS,
        "PreToolUse": [("apply_patch", "")],
        "PostToolUse": [("apply_patch|Bash", "")],
    },
}
SKILLS = ("cd238e2b4f86",)


def hooks(runtime: str, event: str) -> list[object]:
    groups: list[object] = []
    for matcher, flags in _HOOKS.get(runtime, {}).get(event, []):
        handler = {"type": "command", "command": f"strauss-kb hook {runtime}{flags}", "timeout": 20}
        groups.append({"matcher": matcher, "hooks": [handler]} if matcher else {"hooks": [handler]})
    return groups
