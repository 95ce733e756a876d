"""Several bases in one repository, and code that is not checked out."""

import json
import os
import shutil
import subprocess

import pytest

from strauss_kb.caller import Caller
from strauss_kb.engine import Engine

PAY = "services/pay/.strauss/kb"
CODE = "def charge(cents):\n    return cents\n"


def git(folder, *words):
    who = (
        "-c",
        "user.name=t",
        "-c",
        "user.email=t@example.com",
        "-c",
        "protocol.file.allow=always",
    )
    subprocess.run(["git", "-C", folder, *who, *words], check=True, capture_output=True)


def run(folder, line, stdin=None):
    caller = Caller(str(folder), "human:t", 0o022, env=dict(os.environ))
    return Engine().run_cli(line.split(), caller, stdin)


def write(folder, slug, anchor, more=""):
    line = f"write fact --slug {slug} --title {slug} --why w --anchor {anchor} --resolve {more}"
    assert run(folder, line).exit_code == 0


def commit(folder):
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "step")


def add_fee(file):
    file.write_text(CODE.replace("return cents", "return cents + 30"))


@pytest.fixture
def top(tmp_path):
    top = tmp_path / "mono"
    (top / "services/pay").mkdir(parents=True)
    (top / "services/pay/pay.py").write_text(CODE)
    git(top, "init", "-qb", "main")
    write(top, "outer", "services/pay/pay.py#charge")
    write(top, "fee", "services/pay/pay.py#charge", f"--bundle {PAY}")
    commit(top)
    return top


@pytest.mark.parametrize("where", [".", "services", "services/pay"])
@pytest.mark.parametrize(
    "line",
    [
        "brief {file}",
        "annotate {file}",
        "match --uncommitted",
        "check --all-bases",
        "settle --all-bases",
        "review --all-bases --since main",
        "query --all-bases charge",
    ],
)
def test_both_bases_speak_from_anywhere(top, where, line):
    add_fee(file := top / "services/pay/pay.py")
    said = run(top / where, line.format(file=os.path.relpath(file, top / where))).stdout
    assert "fact.fee" in said and "fact.outer" in said


def test_check_names_what_it_left_out_and_bundle_finds_the_code(top):
    assert "file: pay.py" in (top / PAY / "fact.fee.md").read_text()
    add_fee(top / "services/pay/pay.py")
    assert PAY in run(top, "check").stderr
    found = run(top, f"check --bundle {PAY}")
    assert found.exit_code == 1 and f"--bundle {PAY} settle fact.fee" in found.stdout
    assert run(top, "settle --all-bases fact.fee --holds --reason fine").exit_code == 0
    left = json.loads(run(top, "check --all-bases --json").stdout)["findings"]
    assert [(f["conceptId"], f["bundlePath"]) for f in left] == [("fact.outer", ".strauss/kb")]


def test_review_sees_a_deleted_base(top):
    git(top, "rm", "-rq", PAY)
    subprocess.run(["rm", "-rf", top / "services/pay/.strauss"], check=True)
    found = run(top, "review --all-bases --since main --strict")
    assert found.exit_code == 1 and f"deleted: fact.fee (in {PAY})" in found.stdout


@pytest.mark.parametrize(
    ("change", "is_deleted"),
    [("renamed", False), ("restamped", True), ("deleted", True), ("left", True)],
)
def test_review_follows_a_base_whose_folder_went(top, change, is_deleted):
    git(top, "rm", "-q", ".strauss/kb/fact.outer.md")
    commit(top)
    billing = (top / "services/pay").rename(top / "services/billing")
    if change == "restamped":
        add_fee(billing / "pay.py")
        assert run(billing, "anchor-resolve --all --rebaseline").exit_code == 0
    elif change == "left":
        (top / "services/pay").mkdir()
        add_fee(top / "services/pay/pay.py")
    elif change == "deleted":
        shutil.rmtree(billing)
    found = run(top, "review --all-bases --since main --strict")
    assert (found.exit_code, f"deleted: fact.fee (in {PAY})" in found.stdout) == (is_deleted,) * 2


@pytest.mark.parametrize("tree", [".", "../linked", "trees/linked"])
def test_the_file_decides_a_hooks_workspace(top, tree):
    if tree != ".":
        git(top, "worktree", "add", "-q", tree)
    file = (top / tree / "services/pay/pay.py").resolve()
    event = {"hook_event_name": "PreToolUse", "tool_name": "Edit", "cwd": str(top)}
    event["tool_input"] = {"file_path": str(file)}
    said = run(top, "hook claude-code", json.dumps(event)).stdout
    assert said.count("fact.fee") == said.count("fact.outer") == 1


def test_reports_have_paths_from_the_root(top):
    add_fee(top / "services/pay/pay.py")
    assert "file=services/pay/pay.py," in run(top / "services/pay", "check --format github").stdout
    (log,) = json.loads(run(top / "services/pay", "check --format sarif").stdout)["runs"]
    place = log["results"][0]["locations"][0]["physicalLocation"]
    assert place["artifactLocation"] == {"uri": "services/pay/pay.py"}
    assert {"shortDescription", "fullDescription", "help"} < log["tool"]["driver"]["rules"][
        0
    ].keys()


def test_a_sparse_checkout_is_unchecked(top):
    git(top, "sparse-checkout", "set", ".strauss")
    found = run(top, "check --all-bases")
    assert (
        found.exit_code == 0 and "is not checked out here" in found.stdout and PAY in found.stderr
    )


def test_a_submodule_is_judged_when_bumped_and_unchecked_when_empty(top, tmp_path):
    app = tmp_path / "app"
    git(tmp_path, "init", "-qb", "main", "app")
    git(app, "submodule", "add", "-q", str(top), "lib")
    write(app, "lib", "lib/services/pay/pay.py#charge")
    commit(app)
    git(app, "switch", "-qc", "topic")
    add_fee(app / "lib/services/pay/pay.py")
    commit(app / "lib")
    commit(app)
    assert run(app, "check --since main").exit_code == 1
    git(app, "submodule", "deinit", "-f", "lib")
    found = run(app, "check")
    assert found.exit_code == 0 and "is not checked out here" in found.stdout


@pytest.mark.parametrize(("folder", "found"), [("services", True), ("services/other", False)])
def test_a_folders_brief_has_the_bases_below_it(top, folder, found):
    (top / "services/other").mkdir()
    assert ("fact.fee" in run(top, f"brief {folder}").stdout) is found


def test_all_bases_reaches_into_a_submodule(top, tmp_path):
    app, inner = tmp_path / "app", f"vendor/lib/{PAY}"
    git(tmp_path, "init", "-qb", "main", "app")
    assert run(app, "remember Seed").exit_code == 0
    commit(app)
    git(app, "submodule", "add", "-q", str(top), "vendor/lib")
    added = run(app, "check --all-bases --since main")
    assert added.exit_code == 0 and inner in added.stderr
    commit(app)
    assert inner in run(app, "check").stderr
    git(app, "switch", "-qc", "topic")
    add_fee(app / "vendor/lib/services/pay/pay.py")
    commit(app / "vendor/lib")  # on its own main, so that name says nothing there
    commit(app)
    for line in ("check", "check --since main", "review --since main", "settle", "query charge"):
        assert inner in run(app, f"{line} --all-bases --json").stdout, line
    assert "fact.fee" in run(app, "brief vendor").stdout
    report = run(app, "check --all-bases --format github").stdout
    assert report.count("file=vendor/lib/services/pay/pay.py,") == 2
    assert run(app, "check --all-bases --since topic").exit_code == 0
    assert run(app, "settle --all-bases fact.fee fact.outer --holds --reason fine").exit_code == 0
    assert run(app, "review --all-bases --since main --strict").exit_code == 0


def test_a_shared_base_keeps_fitting_the_callers_code(top, tmp_path):
    shared = tmp_path / "shared/.strauss/kb"
    write(top, "shared", "services/pay/pay.py#charge", f"--bundle {shared}")
    add_fee(top / "services/pay/pay.py")
    assert "has changed" in run(top, f"check --bundle {shared}").stdout
