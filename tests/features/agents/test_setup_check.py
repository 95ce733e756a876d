"""Listing, checking and upgrading the wiring, and its hooks where we are not installed."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

RELEASE = json.loads((Path(__file__).parents[2] / "compat/0.1.0/workspace.json").read_text())
SETTINGS, SKILL = ".claude/settings.json", ".claude/skills/strauss-kb/SKILL.md"
# As Codex 0.177.3 gave it for the Stop hook.
CODEX_HASH = "sha256:97649c78dbdb5a0db90e57b66ee47df31024be121a0a7fc6abef1c5878eb0e93"


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def as_released(kb, setup):
    for name, text in RELEASE["setups"][setup]["wrote"].items():
        put(kb.root / name, text)


@pytest.fixture
def problems(direct, monkeypatch, tmp_path):
    """What a check finds, apart from our two programs. They are off PATH, and so not started."""
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))

    def check(*runtime):
        *found, cli, server = direct.json("setup", *runtime, "--check", "--json", code=1)[
            "problems"
        ]
        assert "strauss-kb is not on PATH" in cli and "strauss-kb-mcp is not on PATH" in server
        return "\n".join(found)

    return check


def test_bare_setup_lists_what_the_workspace_uses(direct):
    assert direct.text("setup").startswith("No runtime has left its files here.")
    put(direct.root / "GEMINI.md", "")
    put(direct.root / ".cursor/hooks.json", "{")
    as_released(direct, "codex")
    direct.text("setup", "claude-code")
    before = direct.files()
    assert direct.text("setup").splitlines()[:5] == [
        "claude-code  set up",
        "codex        out of date",
        "gemini       not set up",
        "cursor       unreadable",
        "",
    ]
    assert direct.files() == before


@pytest.mark.parametrize(
    "setup", ["claude-code", "claude-code --deny-reads", "codex", "antigravity"]
)
def test_setup_upgrades_what_the_release_wrote(direct, problems, setup):
    direct.text("setup", *setup.split())
    fresh = {name: text for name, text in direct.files().items() if ".strauss/" not in name}
    as_released(direct, setup)
    assert f"is out of date (skill): run `strauss-kb setup {setup}`" in problems()
    assert direct.run("setup", *setup.split()).stderr == ""
    assert "out of date" not in problems()
    for name, text in fresh.items():
        now = direct.files()[name]
        assert now.count(b"strauss-kb hook") == text.count(b"strauss-kb hook")
        assert now.count(b"; exit 0") == text.count(b"; exit 0")
        assert now == text or not name.endswith(".md")


def test_an_upgrade_keeps_the_users_edits_and_their_order(direct):
    as_released(direct, "claude-code")
    settings, theirs = json.loads((direct.root / SETTINGS).read_text()), {"hooks": []}
    settings["hooks"]["SessionStart"][-1]["hooks"][0]["timeout"] = 60
    settings["hooks"]["PostToolUse"].append(theirs)
    put(direct.root / SETTINGS, json.dumps(settings))
    put(direct.root / SKILL, skill := (direct.root / SKILL).read_text().replace("## Ask", "## Beg"))
    notices = direct.run("setup", "claude-code").stderr
    assert re.findall("left your own (.*) in", notices) == ["SessionStart hook", "skill"]
    hooks = json.loads((direct.root / SETTINGS).read_text())["hooks"]
    assert hooks["SessionStart"] == settings["hooks"]["SessionStart"]
    assert hooks["PostToolUse"][-2:] == [*hooks["Stop"], theirs]
    assert (direct.root / SKILL).read_text() == skill


def test_a_released_skill_that_was_reformatted_is_upgraded(direct):
    as_released(direct, "claude-code")
    put(direct.root / SKILL, (direct.root / SKILL).read_text().replace("\n- ", "\n* "))
    direct.text("setup", "claude-code")
    assert "kb_check" in (direct.root / SKILL).read_text()


def test_check_starts_both_programs(direct, monkeypatch, tmp_path):
    direct.text("setup", "cursor")
    assert direct.text("setup", "cursor", "--check").startswith("Nothing is wrong")
    for name in ("strauss-kb", "strauss-kb-mcp"):
        put(tmp_path / name, "#!/gone/python\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:/usr/bin:/bin")
    said = direct.text("setup", "cursor", "--check", code=1)
    assert "strauss-kb is broken" in said and "strauss-kb-mcp does not answer" in said


def test_check_knows_what_codex_trusts(direct, env, problems):
    assert "codex: it is not set up" in problems("codex")
    direct.text("setup", "codex")
    assert "project is not trusted" in problems() and "Stop, SubagentStop): trust" in problems()
    trust = f"""
        projects."{direct.root}".trust_level = "trusted"
        hooks.state."{direct.root}/.codex/hooks.json:stop:0:0".trusted_hash = "{CODEX_HASH}"
        hooks.state."{direct.root}/.codex/hooks.json:subagent_stop:0:0".trusted_hash = "sha256:0"
    """
    put(Path(env["HOME"], ".codex/config.toml"), trust)
    assert "project" not in problems() and "PostToolUse, SubagentStop): trust" in problems()


@pytest.mark.parametrize(
    ("runtime", "name", "settings", "problem"),
    [
        ("claude-code", ".claude/settings.json", {}, ""),
        ("claude-code", ".claude/settings.json", {"disableAllHooks": True}, "hooks are off"),
        ("claude-code", SETTINGS, {"disabledMcpjsonServers": ["strauss-kb"]}, "server is off"),
        ("gemini", ".gemini/trustedFolders.json", [], "folder is not trusted"),
        ("gemini", ".gemini/trustedFolders.json", {"/": "TRUST_FOLDER"}, ""),
        ("gemini", ".gemini/trustedFolders.json", {"/": "DO_NOT_TRUST"}, "folder is not trusted"),
        ("gemini", ".gemini/settings.json", {"security": {"folderTrust": {"enabled": False}}}, ""),
        ("gemini", ".gemini/settings.json", {"hooksConfig": {"enabled": False}}, "hooks are off"),
    ],
)
def test_check_reads_the_runtimes_switches(direct, env, problems, runtime, name, settings, problem):
    direct.text("setup", runtime)
    put(Path(env["HOME"], name), json.dumps(settings))
    assert problem in problems(runtime) if problem else problems(runtime) == ""


def test_check_of_git(direct):
    assert "post-commit hook" in direct.text("setup", "git", "--check", code=1)
    direct.text("setup", "git")
    assert direct.text("setup", "git", "--check").startswith("Nothing is wrong")


@pytest.mark.parametrize(
    ("runtime", "said"),
    [("claude-code", ""), ("codex", ""), ("gemini", ""), ("copilot", ""), ("cursor", "{}\n")],
)
def test_a_teammate_without_us_hears_nothing(direct, runtime, said):
    direct.text("setup", runtime, "--guard")
    texts = b"".join(direct.files().values()).decode()
    commands = set(re.findall(r'"command": "(strauss-kb hook .*)"', texts))
    assert len(commands) == 2
    for command in commands:
        done = subprocess.run(
            ["/bin/sh", "-c", command], env={"PATH": "/none"}, input=b"{}", capture_output=True
        )
        assert (done.returncode, done.stdout.decode(), done.stderr) == (0, said, b"")
