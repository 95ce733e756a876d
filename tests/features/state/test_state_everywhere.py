"""Workflow state in `brief`, the context block, `check` and the hook."""

import json
import subprocess
import sys

import pytest

TASK = ".strauss/tasks/tidy.md"
BROKEN = "---\ntitle: Tidy\nstatus: sideways\n---\n"


@pytest.fixture
def project(direct, repo):
    repo.write("app/pay/till.py", "")
    direct.write("fact", "one")
    direct.json("state", "init")
    return direct


def put(kb, kind, id_, **data):
    return kb.json("state", "put", kind, id_, stdin={"title": f"About {id_}"} | data)["path"]


def hook(kb, name, file=""):
    event = {"hook_event_name": name, "cwd": str(kb.root), "tool_name": "Edit"}
    text = kb.text("hook", "claude-code", stdin=event | {"tool_input": {"file_path": file}})
    return json.loads(text)["hookSpecificOutput"] if text else {}


def work(kb, *targets):
    return [each["id"] for each in kb.json("brief", *targets, "--json").get("work", [])]


def checks(kb, *flags, code):
    found = kb.json("check", "--format", "json", *flags, code=code)["findings"]
    return [(each["check"], each["file"]) for each in found]


def test_affects_takes_files_folders_and_globs(project):
    covering = [
        "app/pay/till.py",
        "./app/",
        "app/pay",
        "app/*/*.py",
        "**/till.py",
        "app/pay/**/*.py",
    ]
    others = ["app/pa", "app/*.py", "lib", "app/pay/other.py"]
    for number, entry in enumerate(covering + others):
        put(project, "task", f"t{number}", affects=[entry])
    assert work(project, "app/pay/till.py") == [f"t{n}" for n in range(6)]
    assert work(project, "app/pay") == [f"t{n}" for n in (0, 1, 2, 3, 4, 5, 9)]
    assert len(work(project)) == 10


def test_a_brief_shows_open_work_only(kb, repo):
    kb.json("state", "init")
    for kind in ("task", "step", "deferred-action"):
        put(kb, kind, kind, affects=["app"])
    repo.write("docs/workunits/old.md", "---\nstatus: completed\naffects: [app]\n---\n")
    repo.write("docs/workunits/torn.md", "---\n")
    kb.json("state", "claim", "step", "step")
    assert work(kb, "app/a.py") == ["task", "step", "deferred-action"]
    done = kb.run("brief", "app/a.py")
    assert "- step step [in_progress] About step · claimed by agent:writer" in done.stdout
    assert "torn.md" in done.stderr


def test_the_block_carries_phase_and_hand_offs(project, repo):
    assert project.text("context") == ""
    project.json("state", "set", "whereami", "phase", "Construction")
    put(project, "deferred-action", "push", title="Push\n## Forged")
    told = hook(project, "SessionStart")["additionalContext"]
    assert "Phase: Construction" in told and "Push ## Forged" in told

    project.json("pin")
    for number in range(12):
        put(project, "deferred-action", f"d{number}")
    block = project.text("context")
    assert "Left out: 3 open hand-offs" in block and "fact.one" in block
    small = project.text("context", "--budget", 200)
    assert "Phase: Construction" in small and len(small) <= 800
    project.json("sync-instructions", "AGENTS.md")
    assert "Construction" not in (repo / "AGENTS.md").read_text()


def test_check_blames_a_branch_for_its_own_state(project, repo):
    repo.write("docs/specs/pay.md", "")
    step = put(project, "step", "pay", references=[{"type": "spec", "id": "pay"}])
    repo.commit({TASK: BROKEN})
    assert checks(project, code=1) == [("state_schema", TASK)]
    assert checks(project, "--since", "HEAD", code=0) == []
    (repo / "docs/specs/pay.md").unlink()
    assert checks(project, "--since", "HEAD", code=1) == [("state_reference", step)]
    repo.write(TASK, BROKEN + "More.\n")
    assert ("state_schema", TASK) in checks(project, "--since", "HEAD", code=1)


def test_the_hook_guards_views_and_write_once_files(project, repo):
    repo.write("docs/whereami.md", "phase: Construction\n")
    assert hook(project, "PreToolUse", "docs/whereami.md") == {}
    project.json("state", "migrate")
    for path in ("docs/whereami.md", put(project, "chronicle", "monday")):
        assert hook(project, "PreToolUse", path)["permissionDecision"] == "deny"
    for path in ("docs/whereami.json", "chronicle/tuesday.md", put(project, "task", "tidy")):
        assert hook(project, "PreToolUse", path) == {}


def test_the_hook_reports_a_broken_schema(project, repo):
    assert hook(project, "PostToolUse", put(project, "task", "tidy")) == {}
    repo.write(TASK, BROKEN)
    assert f"{TASK}: status: 'sideways'" in hook(project, "PostToolUse", TASK)["additionalContext"]
    assert hook(project, "PostToolUse", "app/pay/till.py") == {}


def test_broken_settings_are_named_and_stop_nothing_else(project, repo):
    settings = ".strauss/state.json"
    repo.write(settings, "{")
    done = project.run("brief", "app")
    assert done.code == 0 and settings in done.stderr
    assert "state validate" in project.text("context")
    assert checks(project, code=1) == [("state_settings", settings)]
    assert hook(project, "PreToolUse", settings) == {}
    assert settings in hook(project, "PostToolUse", settings)["additionalContext"]


def test_before_init_state_is_neither_seen_nor_imported(direct, repo):
    direct.write("fact", "one")
    direct.json("state", "set", "whereami", "phase", "Construction")
    repo.write(TASK, BROKEN)
    assert (work(direct), direct.text("context"), checks(direct, code=0)) == ([], "", [])
    assert hook(direct, "PreToolUse", "docs/whereami.md") == hook(direct, "PostToolUse", TASK) == {}
    script = """
import os, sys
from strauss_kb.caller import Caller
from strauss_kb.engine import Engine
event = '{"hook_event_name": "PostToolUse", "tool_name": "Edit", "tool_input": {"path": "a.md"}}'
caller = Caller(os.getcwd(), env={"HOME": os.environ["HOME"]})
for argv in ["brief"], ["context"], ["check"], ["hook", "codex"]:
    assert Engine().run_cli(argv, caller, event).exit_code == 0
unwanted = ("strauss_kb.features.state", "jsonschema")
print([name for name in sys.modules if name.startswith(unwanted)])
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=repo, capture_output=True, text=True)
    assert done.stdout == "[]\n", done.stderr
