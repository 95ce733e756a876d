"""Payloads that no recording has: those of the editors, as their makers describe them."""

import json

import pytest

from strauss_kb.features.agents.runtimes.table import runtime_named

CODE = "def key(region):\n    return region\n"
PATCH = "*** Begin Patch\n*** Update File: a.py\n@@\n-old\n+new\n*** End Patch"
CURSOR = {"conversation_id": "c", "cursor_version": "3.20"}
VS_CODE = {"sessionId": "s", "timestamp": "2026-01-01T00:00:00Z"}


@pytest.fixture
def send(direct, repo):
    (repo.path / "a.py").write_text(CODE)
    repo.commit()
    claim = ("--title", "Keys hold the region", "--why", "Or they leak.", "--anchor", "a.py#key")
    direct.text("write", "constraint", *claim, "--resolve")
    direct.text("pin", ".strauss/kb")

    def send(words, common, **fields):
        payload = common | {"workspace_roots": [str(repo.path)]} | fields
        return json.loads(direct.text("hook", *words.split(), stdin=payload) or "null")

    return send


def test_cursor(send, repo):
    def event(name, **fields):
        return send("cursor --guard", CURSOR, hook_event_name=name, **fields)

    write = {"tool_name": "Write", "tool_input": {"file_path": str(repo.path / "a.py")}}
    assert "Keys hold the region" in event("sessionStart")["additional_context"]
    assert event("beforeSubmitPrompt", prompt="Go.") == {"continue": True}
    denial = event("preToolUse", **write)
    assert denial["permission"] == "deny" and "Or they leak." in denial["agent_message"]
    assert event("preToolUse", **write) == event("afterFileEdit") == {}
    (repo.path / "a.py").write_text(CODE.replace("return region", "return 1"))
    assert "kb_settle" in event("postToolUse", **write)["additional_context"]
    assert event("stop", status="aborted", loop_count=0) == {}
    assert event("stop", status="completed", loop_count=1) == {}
    assert "+    return 1" in event("stop", status="completed", loop_count=0)["followup_message"]


def test_vs_code(send, repo):
    def event(name, **fields):
        common = VS_CODE | {"hookEventName": name, "cwd": str(repo.path)}
        return (send("copilot", common, **fields) or {}).get("hookSpecificOutput")

    file = {"filePath": str(repo.path / "a.py")}
    assert "Keys hold the region" in event("SessionStart", source="new")["additionalContext"]
    brief = event("PreToolUse", tool_name="read_file", tool_input=file)
    assert "Or they leak." in brief["additionalContext"]
    (repo.path / "a.py").write_text(CODE.replace("return region", "return 1"))
    drift = event("PostToolUse", tool_name="multi_replace_string_in_file", tool_input={})
    assert "kb_settle" in drift["additionalContext"]
    stop = event("Stop", stop_hook_active=False)
    assert (stop["hookEventName"], stop["decision"]) == ("Stop", "block")


@pytest.mark.parametrize("common", [CURSOR, VS_CODE | {"session_id": "s"}])
def test_claude_codes_hooks_are_silent_in_an_editor(send, repo, common):
    edit = {"tool_name": "Write", "tool_input": {"file_path": str(repo.path / "a.py")}}
    for name in ("SessionStart", "PreToolUse", "preToolUse", "PostToolUse", "Stop", "stop"):
        assert send("claude-code --guard", common, hook_event_name=name, **edit) is None
        (repo.path / "a.py").write_text(CODE.replace("return region", f"return {name!r}"))


@pytest.mark.parametrize(
    ("runtime", "tool", "given", "paths", "replaced"),
    [
        ("copilot", "Edit", PATCH, ["a.py"], ["old"]),
        ("copilot", "apply_patch", {"input": PATCH}, ["a.py"], ["old"]),
        ("copilot", "Edit", {"path": "a.py", "old_str": "old"}, ["a.py"], ["old"]),
        ("copilot", "Grep", {"paths": ["a", 1, "b c"]}, ["a", "b c"], []),
        ("opencode", "patch", {"patchText": PATCH}, ["a.py"], ["old"]),
        ("opencode", "edit", {"filePath": "a.py", "oldString": "old"}, ["a.py"], ["old"]),
        ("gemini", "grep_search", {"dir_path": "a"}, ["a"], []),
        ("cursor", "Write", None, [], []),
    ],
)
def test_a_tools_arguments(runtime, tool, given, paths, replaced):
    event = runtime_named(runtime).read_event({"tool_name": tool, "tool_input": given})
    assert (event.paths, event.replaced) == (paths, replaced)
