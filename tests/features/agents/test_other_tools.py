"""Living beside formatters, pre-commit and a hooks folder that repositories share."""

import subprocess
from pathlib import Path

import pytest
import yaml

from strauss_kb_clients import connection, launch

SKILL = ".claude/skills/strauss-kb/SKILL.md"


@pytest.mark.parametrize(
    ("file", "content", "ignores"),
    [
        (".prettierrc", "{}", {".prettierignore": ".strauss/kb/\n"}),
        ("package.json", '{"prettier": {}}', {".prettierignore": ".strauss/kb/\n"}),
        (".prettierignore", "/.strauss\n", {".prettierignore": "/.strauss\n"}),
        (".markdownlint.yaml", "", {".markdownlintignore": ".strauss/kb/\n"}),
        ("package.json", "{}", {}),
    ],
)
def test_init_keeps_a_tool_that_is_in_use_off_the_base(direct, repo, file, content, ignores):
    (repo.path / file).write_text(content)
    direct.json("init")
    direct.json("init")
    assert {each.name: each.read_text() for each in repo.path.glob(".[pm]*ignore")} == ignores


def test_a_reformatted_skill_is_neither_rewritten_nor_left_behind(direct, repo):
    direct.json("setup", "claude-code", "--json")
    assert '"args": ["--tools", "core"]' in (repo.path / ".mcp.json").read_text()
    skill = repo.path / SKILL
    skill.write_text(skill.read_text().replace("\n- ", "\n*   ").replace(" the ", "\nthe "))
    assert direct.json("setup", "claude-code", "--json")["files"] == []
    direct.json("setup", "claude-code", "--remove", "--json")
    assert not skill.exists()


def test_the_pre_commit_hook_runs_only_before_a_commit():
    (hook,) = yaml.safe_load((Path(__file__).parents[3] / ".pre-commit-hooks.yaml").read_text())
    assert hook["stages"] == ["pre-commit", "pre-merge-commit", "manual"]


@pytest.mark.parametrize(("pre_commit", "starts"), [("1", 0), ("", 1)])
def test_a_copy_that_pre_commit_runs_starts_no_daemon(
    env, monkeypatch, tmp_path_factory, pre_commit, starts
):
    started, socket = [], str(tmp_path_factory.mktemp("s") / "kbd.sock")
    monkeypatch.setattr(launch, "start_in_background", started.append)
    monkeypatch.setattr(connection, "socket_path", lambda: socket)
    for name, value in {"CI": "", "STRAUSS_KB_DAEMON": "auto", "PRE_COMMIT": pre_commit}.items():
        monkeypatch.setenv(name, value)
    assert connection.ask_daemon("catalog", {"caller": {"cwd": "/"}}, lambda: False) is None
    assert len(started) == starts


def test_a_shared_hook_acts_only_where_it_was_set_up(direct, repo, tmp_path_factory):
    hooks, other = tmp_path_factory.mktemp("hooks"), tmp_path_factory.mktemp("other")
    repo.git("config", "core.hooksPath", str(hooks))
    said = direct.text("setup", "git")
    assert "shared with other repositories" in said
    assert "merge driver" in said
    git = ["git", "-c", f"core.hooksPath={hooks}", "-c", "user.name=A", "-c", "user.email=a@b"]
    for root in (other, repo.path):
        for words in (["init", "-q"], ["commit", "--allow-empty", "-qm", "a", "-m", "Kb-Fact: B"]):
            subprocess.run([*git, *words], cwd=root, check=True, capture_output=True)
    assert not (other / ".strauss").exists()
    assert (repo.path / ".strauss/kb/fact.b.md").exists()
    direct.json("setup", "git", "--remove", "--json")
    assert list(hooks.iterdir()) == []
