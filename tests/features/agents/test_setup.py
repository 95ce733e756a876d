import json
import tomllib

import pytest

RUNTIMES = ["claude-code", "codex", "gemini", "copilot", "cursor", "opencode", "antigravity"]
SETTINGS, PINS = ".claude/settings.json", ".strauss/kb-pins.json"
SHARED_SKILL = ".agents/skills/strauss-kb/SKILL.md"
THEIR_HOOK = {"matcher": "Bash", "hooks": [{"type": "command", "command": "./lint é"}]}
THEIRS = {"permissions": {"deny": ["Read(.env)"]}, "hooks": {"PreToolUse": [THEIR_HOOK]}}


def put(kb, name, content):
    path = kb.root / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)


def read(kb, name):
    text = (kb.root / name).read_text(encoding="utf-8-sig")
    return tomllib.loads(text) if name.endswith(".toml") else json.loads(text)


def handler(command, ending=" 2>/dev/null; exit 0"):
    return {"type": "command", "command": f"strauss-kb hook {command}{ending}", "timeout": 20}


def test_claude_code_from_a_subdirectory(kb):
    (kb.root / "src").mkdir()
    assert "create  .mcp.json  (MCP server)" in kb.text("setup", "claude-code", cwd="src")
    assert read(kb, ".mcp.json")["mcpServers"]["strauss-kb"] == {
        "command": "strauss-kb-mcp",
        "args": ["--tools", "core"],
        "env": {"STRAUSS_KB_ACTOR": "agent:claude-code"},
    }
    ours, edits = {"hooks": [handler("claude-code")]}, "Edit|MultiEdit|Write|NotebookEdit"
    assert read(kb, SETTINGS) == {
        "hooks": {
            "SessionStart": [ours],
            "SubagentStart": [ours],
            "PreToolUse": [ours | {"matcher": f"Read|{edits}"}],
            "UserPromptSubmit": [ours],
            "PostToolUse": [ours],
            "PostToolUseFailure": [ours],
            "Stop": [ours],
            "SubagentStop": [ours],
        }
    }
    assert kb.files()[".claude/skills/strauss-kb/SKILL.md"].startswith(b"---\nname: strauss-kb\n")
    assert [pin["path"] for pin in kb.json("pins")] == [".strauss/kb"]
    assert kb.json("validate") == []


def test_codex_and_antigravity(direct):
    direct.text("setup", "codex")
    direct.text("setup", "antigravity")
    server = read(direct, ".codex/config.toml")["mcp_servers"]["strauss-kb"]
    assert server["env"] == {"STRAUSS_KB_ACTOR": "agent:codex"}
    assert read(direct, ".codex/hooks.json")["hooks"]["PreToolUse"] == [
        {"matcher": "apply_patch", "hooks": [handler("codex")]}
    ]
    assert read(direct, ".agents/hooks.json") == {
        "strauss-kb": {"PreInvocation": [handler("antigravity", "")]}
    }


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_dry_run_repeat_and_remove(direct, runtime):
    direct.write("fact", "kept")
    before, folders = direct.files(), set(direct.root.iterdir())
    planned = direct.json("setup", runtime, "--dry-run", "--json")["files"]
    assert direct.files() == before

    assert direct.json("setup", runtime, "--json")["files"] == planned
    after = direct.files()
    assert after.keys() - before.keys() == {each["path"] for each in planned}
    assert not any(str(direct.root).encode() in content for content in after.values())

    assert direct.text("setup", runtime).startswith("Nothing to change")
    direct.text("setup", runtime, "--remove", "--dry-run")
    assert direct.files() == after

    direct.text("setup", runtime, "--remove")
    assert (direct.files(), set(direct.root.iterdir())) == (before, folders)
    assert direct.text("setup", runtime, "--remove").startswith("Nothing to remove")


@pytest.mark.parametrize(
    ("indent", "mark", "newline"), [(2, "", "\n"), ("\t", "\ufeff", "\r\n"), (4, "", "\n")]
)
def test_json_keeps_its_content_and_style(direct, indent, mark, newline):
    text = mark + (json.dumps(THEIRS, indent=indent, ensure_ascii=False) + "\n")
    put(direct, SETTINGS, text.replace("\n", newline))
    before = direct.files()[SETTINGS]
    direct.text("setup", "claude-code")
    merged = read(direct, SETTINGS)
    assert merged["permissions"] == THEIRS["permissions"]
    assert merged["hooks"]["PreToolUse"][:-1] == [THEIR_HOOK]
    direct.text("setup", "claude-code", "--remove")
    assert direct.files()[SETTINGS] == before


@pytest.mark.parametrize(
    "text",
    [
        '# Ours.\nmodel = "m"  # why\n',
        "# Only a comment.\n",
        '\ufeffmodel = "m"\r\n',
        '[mcp_servers.a]\ncommand = "a" # why\n\n# Next.\n[tui]\nx = 1\n',
        '[mcp_servers.a]\ncommand = "a"\n\n[tui]\nx = 1\n\n[mcp_servers.b]\ncommand = "b"\n',
        'mcp_servers = {a = {command = "a"}}\n',
        'mcp_servers.a.command = "a"\nmodel = "m"\n',
        '[mcp_servers] # none yet\n# a = {command = "a"}\n',
    ],
)
def test_toml_keeps_its_comments_and_layout(direct, text):
    name = ".codex/config.toml"
    put(direct, name, text)
    theirs = read(direct, name)
    direct.text("setup", "codex")
    merged = read(direct, name)
    assert merged["mcp_servers"].pop("strauss-kb")["args"] == ["--tools", "core"]
    assert merged == {"mcp_servers": {}} | theirs
    assert direct.text("setup", "codex").startswith("Nothing to change")
    direct.text("setup", "codex", "--remove")
    assert direct.files()[name].decode() == text


def test_deny_reads_replaces_the_hook_and_can_be_undone(direct):
    direct.text("setup", "claude-code")
    plain = direct.files()
    direct.text("setup", "claude-code", "--deny-reads")
    (group,) = read(direct, SETTINGS)["hooks"]["PreToolUse"]
    assert group["matcher"].endswith("|Glob|Grep")
    assert group["hooks"] == [handler("claude-code --deny-reads")]
    direct.text("setup", "claude-code")
    assert direct.files() == plain
    direct.text("setup", "claude-code", "--deny-reads")
    direct.text("setup", "claude-code", "--remove")
    assert SETTINGS not in direct.files()
    assert "--deny-reads" in direct.refuses("setup", "codex", "--deny-reads")


@pytest.mark.parametrize(
    ("runtime", "name", "stop", "guarded"),
    [
        ("claude-code", SETTINGS, '"Stop"', "NotebookEdit|Bash|PowerShell"),
        ("codex", ".codex/hooks.json", '"SubagentStop"', "apply_patch|Bash"),
        ("gemini", ".gemini/settings.json", '"AfterAgent"', "write_file|run_shell_command"),
        ("copilot", ".github/hooks/strauss-kb.json", '"Stop"', "Write|Bash"),
        ("cursor", ".cursor/hooks.json", '"stop"', "Delete|Shell"),
        ("opencode", ".opencode/plugins/strauss-kb.js", "STOPS = true", "patch|bash|shell"),
    ],
)
def test_guard_and_no_stop_can_be_undone(direct, runtime, name, stop, guarded):
    direct.text("setup", runtime)
    plain = direct.files()
    direct.text("setup", runtime, "--guard", "--no-stop")
    before, after = plain[name].decode(), direct.files()[name].decode()
    assert (stop in before, stop in after) == (True, False)
    assert (guarded in before, guarded in after) == (False, True)
    assert after.count(f"hook {runtime} --guard") == 1
    assert direct.json("setup", "--json")["runtimes"] == [{"runtime": runtime, "state": "set up"}]
    direct.text("setup", runtime)
    assert direct.files()[name].decode().count(stop) == 1
    assert sorted(direct.files()[name].split()) == sorted(plain[name].split())
    direct.text("setup", runtime, "--guard", "--no-stop")
    direct.text("setup", runtime, "--remove")
    assert name not in direct.files()


def test_a_hooks_file_keeps_its_version_while_it_has_hooks(direct):
    name, theirs = ".cursor/hooks.json", {"version": 1, "hooks": {"stop": [{"command": "./x"}]}}
    put(direct, name, json.dumps(theirs))
    assert direct.run("setup", "cursor").stderr == ""
    direct.text("setup", "cursor", "--remove")
    assert read(direct, name) == theirs


def test_comments_are_read_past_but_never_lost(direct):
    name = ".vscode/mcp.json"
    put(direct, name, '{"servers": {"a": {"url": "http://a/*b*/",},}}')
    direct.text("setup", "copilot")
    assert read(direct, name)["servers"]["a"] == {"url": "http://a/*b*/"}
    put(direct, name, b'// Ours.\n/* a " b */' + direct.files()[name])
    assert direct.text("setup", "copilot").startswith("Nothing to change")
    assert f"{name} has comments" in direct.refuses("setup", "copilot", "--remove")


def test_the_users_own_versions_stay(direct):
    skill = ".claude/skills/strauss-kb/SKILL.md"
    direct.text("setup", "claude-code")
    put(direct, skill, direct.files()[skill].replace(b"## Ask", b"## Ask often"))
    put(direct, SETTINGS, direct.files()[SETTINGS].replace(b": 20", b": 60"))
    put(direct, ".mcp.json", '{"mcpServers": {"strauss-kb": {"command": "strauss-kb-mcp"}}}')
    put(direct, PINS, '{"pins": [{"path": "./.strauss/kb/", "frozen": true}]}')
    before = direct.files()
    for flags in [(), ("--remove",)]:
        assert "left your own MCP server" in direct.run("setup", "claude-code", *flags).stderr
        assert direct.files() == before


def test_what_runtimes_share_goes_with_the_last(direct):
    for runtime in RUNTIMES:
        direct.text("setup", runtime)
    for runtime, left in [
        *((each, {SHARED_SKILL, PINS}) for each in ("gemini", "copilot", "cursor", "opencode")),
        ("codex", {SHARED_SKILL, PINS}),
        ("antigravity", {PINS}),
        ("claude-code", set()),
    ]:
        direct.text("setup", runtime, "--remove")
        assert direct.files().keys() & {SHARED_SKILL, PINS} == left


@pytest.mark.parametrize(
    ("runtime", "name", "content"),
    [
        ("claude-code", SETTINGS, '{"a": 1, // why\n}'),
        ("claude-code", SETTINGS, "[]"),
        ("claude-code", SETTINGS, '{"a": 1, "a": 2}'),
        ("claude-code", SETTINGS, '{"hooks": []}'),
        ("claude-code", SETTINGS, '{"hooks": {"PostToolUse": {}}}'),
        ("claude-code", SETTINGS, "{}".encode("utf-16")),
        pytest.param("claude-code", SETTINGS, "[" * 100_000, id="deep"),
        ("claude-code", PINS, "{"),
        ("codex", ".codex/config.toml", "model = "),
        ("codex", ".codex/config.toml", "mcp_servers = 1"),
    ],
)
def test_one_unusable_file_leaves_all_alone(direct, runtime, name, content):
    put(direct, name, content)
    assert name in direct.refuses("setup", runtime)


@pytest.mark.parametrize("link", [".claude", ".mcp.json", ".strauss", ".strauss/kb"])
def test_a_symlink_out_of_the_workspace_is_refused(direct, tmp_path, link):
    outside = tmp_path / "outside"
    outside.mkdir()
    (direct.root / link).parent.mkdir(exist_ok=True)
    (direct.root / link).symlink_to(outside / "new" if link.endswith(".json") else outside)
    assert "symlink" in direct.refuses("setup", "claude-code")
    assert not any(outside.iterdir())


def test_a_symlink_within_the_workspace_is_kept(direct):
    put(direct, "config/mcp.json", "{}\n")
    (direct.root / ".mcp.json").symlink_to("config/mcp.json")
    direct.text("setup", "claude-code")
    assert "mcpServers" in read(direct, "config/mcp.json")
    direct.text("setup", "claude-code", "--remove")
    assert (direct.root / ".mcp.json").is_symlink() and read(direct, ".mcp.json") == {}


def test_mistakes(direct, env):
    assert "claude-code" in direct.refuses("setup", "claude")
    assert "home folder" in direct.refuses("setup", "codex", cwd=env["HOME"])
    for words, cause in [
        ("--guard", "needs a runtime"),
        ("--remove", "needs a runtime"),
        ("codex --check --remove", "drop --remove"),
        ("antigravity --guard", "no hook on edits"),
        ("git --no-stop", "no hook at a stop"),
    ]:
        assert cause in direct.refuses("setup", *words.split())
