"""A workspace that a release made opens whole, and what its `setup` wrote keeps working."""

import json
import re

import pytest

from compat.doors import recorded

WORKSPACES = recorded("workspace")
every_release = pytest.mark.parametrize("workspace", WORKSPACES.values(), ids=WORKSPACES)

READS = [
    "query cents",
    "brief src/pay.py",
    "catalog",
    "load",
    "context",
    "index",
    "doctor --offline",
    "anchor-resolve --all --check --offline",
    "validate",
    "validate --bundle docs/kb",
    "state validate",
]
# How each runtime describes an edit.
EDITS = {
    "claude-code": {"tool_name": "Edit", "tool_input": {"file_path": "{ROOT}/src/pay.py"}},
    "codex": {"tool_name": "apply_patch", "tool_input": {"command": "*** Update File: src/pay.py"}},
}
# A part of the answer to each event.
TOLD = {
    "SessionStart": "Prices are whole cents",
    "SubagentStart": "Prices are whole cents",
    "PreInvocation": "Prices are whole cents",
    "PreToolUse": "fact.python",
    "PostToolUse": "fact.python",
}


def each_setup(*, but=None):
    cases = [
        pytest.param(workspace, name, id=f"{version} {name}")
        for version, workspace in WORKSPACES.items()
        for name in workspace["setups"]
        if name != but
    ]
    return pytest.mark.parametrize(("workspace", "name"), cases)


def without_additions(now, then):
    """`now` with only the keys that `then` has."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: without_additions(now[key], then[key]) for key in then if key in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(without_additions, now, then))
    return now


def set_up(user, workspace, name):
    user.restore(workspace)
    user.lay(workspace["setups"][name]["before"])
    before = user.texts()
    user.lay(workspace["setups"][name]["wrote"])
    return before


def test_there_is_a_record():
    assert "0.1.0" in WORKSPACES.keys() & recorded("surface").keys()


@every_release
def test_it_reads_as_the_release_read_it(user, workspace):
    user.restore(workspace)
    for line, then in workspace["answers"].items():
        assert without_additions(user.answer(*line.split()), then) == then, line


@every_release
def test_it_is_clean(user, workspace):
    checked = user.restore(workspace).answer("check")
    assert (checked["findings"], checked["anchorsUnstamped"]) == ([], 0)
    assert checked["anchorsChecked"] == workspace["anchorsChecked"]
    for pin in workspace["answers"]["pins"]:
        assert user.answer("validate", "--bundle", user.local(pin["absolutePath"])) == []
    assert user.answer("state", "validate") == []


@every_release
def test_reading_rewrites_nothing(user, workspace):
    user.restore(workspace)
    for line in [*READS, *workspace["answers"], "check", "stamp"]:
        assert user.run(*line.split())[1:] == ("", 0), line
    assert user.texts() == workspace["files"]
    assert {name: (user.home / name).read_text() for name in workspace["home"]} == workspace["home"]


@every_release
def test_a_frozen_base_stays_frozen(user, workspace):
    user.restore(workspace).refuses("no-decision", "None.", "--bundle", "docs/kb")


@every_release
def test_a_changed_source_is_noticed(user, workspace):
    user.restore(workspace).change("docs/deploy.md", "systemd", "containers")
    assert user.json("validate-source")["staleIds"] == ["fact.staging-uses-systemd"]


@every_release
def test_a_reformat_is_quiet_and_an_edit_drifts(user, workspace):
    def findings(record):
        found = json.loads(user.run("check", "--json").stdout)["findings"]
        return [each["severity"] for each in found if each["conceptId"] == record]

    user.restore(workspace)
    seen = {}
    for record, changes in workspace["anchors"].items():
        user.change(*changes["reformat"])
        reformatted = findings(record)
        user.change(*changes["edit"])
        seen[record] = (reformatted, findings(record))
        file = changes["edit"][0]
        user.lay({file: workspace["files"][file]})
    assert seen == {record: ([], ["error"]) for record in workspace["anchors"]}


@every_release
def test_its_baseline_is_quiet_until_something_changes(user, workspace, tmp_path):
    baseline = tmp_path / "stamps.json"
    baseline.write_text(user.local(json.dumps(workspace["baseline"])))
    digest = workspace["baseline"][0]["digest"]
    user.restore(workspace)
    assert user.answer("stamp", "--since", baseline) == []
    assert user.answer("stamp", "--since", digest, "--bundle", ".strauss/kb") == []

    user.change(*workspace["anchors"]["fact.go"]["edit"])
    user.answer("status", "risk.overflow", "resolved")
    [news] = user.answer("stamp", "--since", baseline)
    assert (news["changed"], news["newlyDrifted"]) == (["risk.overflow"], ["fact.go"])


def hook_commands(files):
    """Each event in a runtime's settings, with the command that it runs."""
    settings = [json.loads(text) for name, text in files.items() if name.endswith(".json")]
    return {
        event: re.search(r'"command": "(.*?)"', json.dumps(handlers))[1]
        for each in settings
        for key in ("hooks", "strauss-kb")
        for event, handlers in each.get(key, {}).items()
    }


@each_setup(but="git")
def test_its_hooks_answer(user, workspace, name):
    set_up(user, workspace, name)
    runtime, commands = name.split()[0], hook_commands(workspace["setups"][name]["wrote"])

    def send(event, **fields):
        place = {"workspacePaths": ["{ROOT}"]} if runtime == "antigravity" else {"cwd": "{ROOT}"}
        payload = {"hook_event_name": event, "session_id": "s"} | place | fields
        done = user.shell(commands[event], user.local(json.dumps(payload)))
        assert (done.code, done.stderr) == (0, "") and done.stdout, event
        answer = json.loads(done.stdout)
        return (
            answer["injectSteps"][0] if runtime == "antigravity" else answer["hookSpecificOutput"]
        )

    assert commands
    for event in commands:
        if event == "PostToolUse":
            user.change(*workspace["anchors"]["fact.python"]["edit"])
        answer = send(event, **(EDITS[runtime] if "ToolUse" in event else {}))
        key = "ephemeralMessage" if runtime == "antigravity" else "additionalContext"
        assert TOLD[event] in answer[key], event
    if "--deny-reads" in name:
        record = {"file_path": "{ROOT}/.strauss/kb/fact.go.md"}
        answer = send("PreToolUse", tool_name="Read", tool_input=record)
        assert answer["permissionDecision"] == "deny"


@every_release
def test_its_git_hook_captures(user, workspace):
    set_up(user, workspace, "git")
    user.repo.commit(message="Round once\n\nKb-Decision: Round only the total")
    assert user.answer("show", "decision.round-only-the-total")["standing"] == "current"


@each_setup()
def test_remove_takes_out_what_it_wrote(user, workspace, name):
    before = set_up(user, workspace, name)
    user.answer("setup", name.split()[0], "--remove")
    assert user.texts() == before
