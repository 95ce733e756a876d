"""The scripts of the GitHub Action and the GitLab job, run by bash in real shallow clones."""

import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

from support.environment import BIN

ROOT = Path(__file__).resolve().parents[3]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
JOB = yaml.safe_load((ROOT / "docs/guides/gitlab-ci.yml").read_text())["strauss-kb"]
PAY = "def charge(cents):\n    return cents\n"
FEE = {"pay.py": PAY.replace("return cents", "return cents + 30")}
TYPED = {"pay.py": PAY.replace("(cents)", "(cents: int)")}
DIFF = "-    return cents\n+    return cents + 30\n"
BASH = "bash", "--noprofile", "--norc", "-eo", "pipefail", "-c"


@pytest.fixture
def merged(direct, repo):
    """A branch of three commits, merged into a target that has drifted on its own since."""

    def merge(change):
        for slug, file in (("fee", "pay.py"), ("old", "old.py")):
            repo.write(file, PAY)
            direct.write("fact", slug, anchors=[{"file": file, "symbol": "charge"}])
            direct.text("anchor-resolve", f"fact.{slug}")
        fork = repo.commit()
        repo.git("switch", "--quiet", "--create", "topic")
        repo.commit(change(direct) if callable(change) else change)
        repo.commit({"a.txt": "a"})
        topic = repo.commit({"b.txt": "b"})
        repo.git("switch", "--quiet", "main")
        target = repo.commit({"old.py": PAY.replace("return cents", "return 0")})
        repo.git("merge", "--quiet", "--no-ff", "--no-edit", "topic")
        merge = repo.git("rev-parse", "HEAD")
        return SimpleNamespace(fork=fork, topic=topic, target=target, merge=merge)

    return merge


@pytest.fixture
def in_clone(repo, env, tmp_path):
    def run(script, variables, branch, depth, folder="."):
        clone, shallow = tmp_path / "clone", [f"--depth={depth}"] * bool(depth)
        repo.git("clone", "--quiet", *shallow, "--branch", branch, repo.path.as_uri(), str(clone))
        done = subprocess.run(
            [*BASH, script], cwd=clone / folder, env=env | variables, capture_output=True, text=True
        )
        return SimpleNamespace(code=done.returncode, log=done.stdout + done.stderr, clone=clone)

    return run


@pytest.fixture
def action(in_clone, repo, tmp_path):
    def run(event, payload=None, inputs=None, branch="main", depth=2):
        step, summary = ACTION["runs"]["steps"][-1], tmp_path / "summary.md"
        given = {name: each["default"] for name, each in ACTION["inputs"].items()} | (inputs or {})
        context = {f"inputs.{name}": value for name, value in given.items()}
        context |= {f"github.event.{name}": value for name, value in (payload or {}).items()}
        variables = {
            name: context.get(value.strip("${ }"), "") if value.startswith("${{") else value
            for name, value in step["env"].items()
        }
        (tmp_path / "strauss-kb").symlink_to(BIN.parent)  # in place of the install step
        variables |= {
            "RUNNER_TEMP": str(tmp_path),
            "GITHUB_EVENT_NAME": event,
            "GITHUB_SHA": repo.git("rev-parse", "main"),
            "GITHUB_STEP_SUMMARY": str(summary),
        }
        done = in_clone(step["run"], variables, branch, depth, given["working-directory"])
        done.summary = summary.read_text()
        return done

    return run


def settled(kb):
    (kb.root / "pay.py").write_text(FEE["pay.py"])
    kb.text("settle", "fact.fee", "--holds", "--reason", "The fee is shown.")


def deleted(kb):
    kb.path("fact.fee").unlink()


def unstamped(kb):
    kb.put("fact.new", strauss_anchors=[{"file": "pay.py"}])


@pytest.mark.parametrize(
    ("change", "inputs", "code", "said"),
    [
        ({}, {"strict": "true"}, 0, "No record is affected."),
        (FEE, {}, 1, DIFF),
        (settled, {"strict": "true"}, 0, "The fee is shown."),
        (deleted, {}, 0, "deleted: `fact.fee`"),
        (deleted, {"strict": "true"}, 1, "deleted: `fact.fee`"),
        (TYPED, {}, 1, "only in type annotations"),
        (TYPED, {"allow": "light"}, 0, "only in type annotations"),
        (unstamped, {"require-stamps": "true"}, 1, "`fact.new`"),
        ({}, {"strict": "yes"}, 1, "take true or false"),
    ],
)
def test_a_pull_request_answers_only_for_itself(merged, action, change, inputs, code, said):
    commits = merged(change)
    done = action("pull_request", {"pull_request.base.sha": commits.fork}, inputs)
    assert (done.code, said in done.summary) == (code, True), done
    assert "fact.old" not in done.log + done.summary
    assert ("::error" in done.log) == bool(code)


@pytest.mark.parametrize(
    ("event", "key", "start", "branch", "depth", "said"),
    [
        ("merge_group", "merge_group.base_sha", "target", "main", 2, DIFF),
        ("push", "before", "target", "main", 2, DIFF),
        ("push", "before", "fork", "topic", 0, DIFF),
        ("pull_request", "pull_request.base.sha", "target", "topic", 0, DIFF),
        ("pull_request", "pull_request.base.sha", "target", "main", 1, "fetch-depth: 2 "),
        ("merge_group", "merge_group.base_sha", "target", "main", 1, "fetch-depth: 2 "),
        ("push", "before", "target", "main", 1, "fetch-depth: 2 "),
        ("push", "before", "fork", "topic", 2, "fetch-depth: 0 "),
        ("pull_request", "pull_request.base.sha", "target", "topic", 2, "fetch-depth: 0 "),
        ("push", "before", "0" * 40, "topic", 2, "the whole base is checked"),
        ("push", "before", "1" * 40, "topic", 0, "the whole base is checked"),
        ("schedule", "schedule", "", "topic", 1, "the whole base is checked"),
    ],
)
def test_where_each_event_starts(merged, action, event, key, start, branch, depth, said):
    commits = merged(FEE)
    done = action(event, {key: getattr(commits, start, start)}, branch=branch, depth=depth)
    assert (done.code, said in done.summary) == (1, True), done
    assert ("::error file=pay.py,line=1" in done.log) == ("fetch-depth" not in said)
    assert "fact.old" not in done.log + done.summary


@pytest.mark.parametrize(
    ("since", "said"), [("HEAD~2", "fact.old"), ("$(touch made)", "Check the input since.")]
)
def test_since_is_only_ever_a_ref(merged, action, since, said):
    merged({})
    done = action("pull_request", inputs={"since": since}, depth=0)
    assert (done.code, said in done.summary, (done.clone / "made").exists()) == (1, True, False)
    assert not any("${{" in step["run"] for step in ACTION["runs"]["steps"])


def test_findings_in_a_subfolder_are_named_from_the_root(merged, action, repo):
    merged({})
    (repo / "api").mkdir()
    repo.git("mv", ".strauss", "pay.py", "old.py", "api")
    repo.commit()
    repo.commit({"api/pay.py": FEE["pay.py"]})
    done = action("push", inputs={"since": "HEAD^", "working-directory": "api"})
    assert (done.code, DIFF in done.summary) == (1, True), done
    assert done.log.startswith("::error file=api/pay.py,line=1,")


@pytest.mark.parametrize("branch", ["main", "topic"], ids=["merged-results", "detached"])
@pytest.mark.parametrize(
    ("change", "flags", "code", "said"),
    [
        (FEE, {}, 1, DIFF),
        (settled, {"REVIEW_FLAGS": "--strict"}, 0, "The fee is shown."),
        (deleted, {"REVIEW_FLAGS": "--strict"}, 1, "deleted: `fact.fee`"),
    ],
)
def test_the_gitlab_job(merged, in_clone, branch, change, flags, code, said):
    commits = merged(change)
    variables = {
        "CI_COMMIT_SHA": commits.merge if branch == "main" else commits.topic,
        "CI_MERGE_REQUEST_DIFF_BASE_SHA": commits.fork,
        "CI_MERGE_REQUEST_TARGET_BRANCH_SHA": commits.target if branch == "main" else "",
    }
    done = in_clone("\n".join(JOB["script"]), JOB["variables"] | variables | flags, branch, 2)
    [artifact] = JOB["artifacts"]["paths"]
    review = (done.clone / artifact).read_text()
    assert (done.code, said in review, JOB["artifacts"]["when"]) == (code, True, "always"), done
    assert "fact.old" not in done.log + review
