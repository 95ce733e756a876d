"""Git answers as it would for the caller, by either route."""

import subprocess

import pytest

from strauss_kb.core.git import process
from strauss_kb.core.git.process import HAS_INLINE_CONFIG
from strauss_kb_clients.connection import FORWARDED_ENV, describe_caller
from support import CliKb, Repo, program


@pytest.fixture(params=["direct", "daemon"])
def route(request):
    return request.getfixturevalue("shared_daemon") if request.param == "daemon" else None


def test_clients_forward_every_setting_that_git_is_given():
    assert {*process.USER_SETTINGS, *process.REPOSITORY_SETTINGS} <= set(FORWARDED_ENV)


def test_the_callers_ignore_rules_apply(repo, env, route, tmp_path):
    repo.commit({"a.py": "1\n"})
    repo.write("a.py", "2\n")
    repo.write("notes.txt", "x\n")
    ignore = tmp_path / "git/ignore"
    ignore.parent.mkdir()
    ignore.write_text("notes.txt\n")
    (tmp_path / "config").write_text(f"[core]\nexcludesFile = {ignore}\n")
    inline = {"KEY_0": "core.excludesFile", "VALUE_0": str(ignore), "COUNT": "1"}

    def seen(variables):
        kb = CliKb(repo.path, env | variables, route)
        files = kb.json("classify", "--uncommitted", "--json")["files"]
        return [each["filePath"] for each in files], kb.json("brief", "--json")["summary"]

    assert seen({})[0] == ["a.py", "notes.txt"]
    for variables in (
        {"XDG_CONFIG_HOME": str(tmp_path)},
        {"GIT_CONFIG_GLOBAL": str(tmp_path / "config")},
        {f"GIT_CONFIG_{name}": value for name, value in inline.items()},
    ):
        files, summary = seen(variables)
        assert files == ["a.py"] and "1 file" in summary
    assert seen({"GIT_DIFF_OPTS": "-u3", "GIT_DIR": "/nowhere"}) == seen({})


def test_a_commit_hook_sees_what_is_being_committed(repo, direct, env, route, tmp_path):
    repo.write("a.py", "def f(): return 1\n")
    direct.text("write", "fact", "--title", "F", "--why", "w", "--anchor", "a.py#f", "--resolve")
    repo.commit()
    other = Repo(tmp_path / "other")
    other.commit({"b.py": ""})
    tool, said = program("strauss-kb"), tmp_path / "said"
    script = f"#!/bin/sh\n{tool} match --staged >{said}\n"
    script += f"{tool} classify --staged --repo-root {other} >{said}.other\n"
    repo.write(".git/hooks/pre-commit", script).chmod(0o755)
    if route:
        env = env | {"STRAUSS_KB_DAEMON": "require", "STRAUSS_KB_SOCKET": str(route.socket)}
    for number, how in enumerate(("-a", "a.py"), 2):
        repo.write("a.py", f"def f(): return {number}\n")
        subprocess.run(["git", "commit", "-qm", "Edit", how], cwd=repo, env=env, check=True)
        assert "fact.f" in said.read_text()
        assert said.with_suffix(".other").read_text() == ""


@pytest.mark.parametrize(
    ("key", "stays_local"), [("safe.bareRepository", False), ("core.excludesFile", True)]
)
def test_the_setting_that_copilot_passes_does_not_cost_the_daemon(monkeypatch, key, stays_local):
    for name, value in {"COUNT": "1", "KEY_0": key, "VALUE_0": "explicit"}.items():
        monkeypatch.setenv(f"GIT_CONFIG_{name}", value)
    assert (HAS_INLINE_CONFIG in describe_caller("human")["env"]) == stays_local
