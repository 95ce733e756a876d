"""An agent changes code, is stopped once, and settles. It is never stopped for another's drift."""

import json
import re
import shutil
import threading
import time
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

import pytest

from strauss_kb.core.code import grammar, worktree
from strauss_kb.core.code.outlines.table import forget_outlines
from strauss_kb.core.disk import stamps
from strauss_kb.core.drift import comparer, pace
from strauss_kb.core.drift.codebase import Codebase
from strauss_kb.core.store import base
from strauss_kb.core.store.base import Base
from strauss_kb.core.verb.caches import Caches
from strauss_kb.engine import Engine
from strauss_kb.features.agents import backlog, hook, ledger
from strauss_kb.features.agents.shell import files_named
from support import DirectKb, Repo

PAY = "def charge(cents):\n    return cents * 3\n\n\ndef refund(cents):\n    return -cents\n"
DEARER = PAY.replace("* 3", "* 4")


class Agent:
    def __init__(self, kb, repo):
        self.kb, self.repo = kb, repo

    def event(self, name, *flags, **fields):
        event = {"session_id": "s", "cwd": str(self.repo), "hook_event_name": name} | fields
        done = self.kb.run("hook", "claude-code", *flags, stdin=event)
        assert (done.code, done.stderr) == (0, "") and len(done.stdout) < 10_000
        answer = json.loads(done.stdout or "{}")
        return answer.get("hookSpecificOutput", answer)

    def ran(self, command="./script", name="PostToolUse", **fields):
        answer = self.event(name, tool_name="Bash", tool_input={"command": command}, **fields)
        return answer.get("additionalContext", "")

    def stop(self, name="Stop", **fields):
        answer = self.event(name, **fields)
        assert answer.get("decision", "block") == "block"
        return answer.get("reason", "")

    def tries(self, tool="Edit", **given):
        answer = self.event("PreToolUse", "--guard", tool_name=tool, tool_input=given)
        return answer.get("permissionDecisionReason", "")


def write(kb, kind, slug, *anchors, flags=()):
    places = [word for each in anchors for word in ("--anchor", each)]
    kb.json("write", kind, "--title", slug, "--why", "Money.", *places, *flags, "--resolve")


@pytest.fixture
def agent(direct, repo):
    repo.write("pay.py", PAY)
    write(direct, "decision", "Cents", "pay.py#charge")
    write(direct, "constraint", "Refunds", "pay.py#refund")
    repo.commit()
    repo.git("checkout", "--quiet", "-b", "theirs")
    repo.commit({"pay.py": DEARER})
    repo.git("checkout", "--quiet", "main")
    agent = Agent(direct, repo)
    agent.event("SessionStart", source="startup")
    return agent


def calls_in(reason):
    return [json.loads(each) for each in re.findall(r"^kb_settle (\{.*)$", reason, re.M)]


def test_the_whole_loop(kb, repo):
    repo.write("pay.py", PAY)
    write(kb, "decision", "Cents", "pay.py#charge")
    repo.commit()
    agent = Agent(kb, repo)
    agent.event("SessionStart", source="startup")
    assert "decision.cents [current] Cents" in agent.ran("cat pay.py | head")
    assert agent.ran("cat pay.py") == agent.stop() == ""

    repo.write("pay.py", DEARER)
    assert "pay.py#charge: changed" in agent.ran(name="PostToolUseFailure")
    assert agent.ran() == ""
    reason = agent.stop()
    assert "Cents · why: Money." in reason and "tell your person" in reason
    assert "-    return cents * 3\n    +    return cents * 4" in reason
    assert calls_in(reason) == [{"conceptIds": ["decision.cents"], "holds": True, "reason": "WHY"}]
    assert agent.stop(stop_hook_active=True) == ""
    agent.event("UserPromptSubmit", prompt="Leave it.")
    repo.write("pay.py", DEARER.replace("cents * 4", "(cents*4)  # more"))
    assert agent.stop() == ""

    kb.text("settle", "decision.cents", "--holds", "--reason", "Still cents.")
    assert agent.stop() == ""
    repo.write("pay.py", PAY.replace("* 3", "* 5"))
    assert "* 5" in agent.stop()


@pytest.mark.parametrize(
    ("edited", "given"),
    [
        (DEARER, {}),
        (PAY.replace("charge(cents)", "charge(cents: int)"), {}),
        (PAY.replace("charge", "bill"), {}),
        (PAY.replace("def charge(cents):\n    return cents * 3", ""), {"to": "pay.py#refund"}),
    ],
    ids=["changed", "light", "renamed", "gone"],
)
def test_the_call_in_a_stop_settles_that_change_and_no_other(agent, edited, given):
    agent.repo.write("rate.py", "RATE = 1\n")
    write(agent.kb, "fact", "Both", "pay.py#charge", "rate.py#RATE")
    agent.repo.commit()
    agent.repo.write("rate.py", "RATE = 2\n")
    agent.event("UserPromptSubmit", prompt="I changed the rate.")
    agent.repo.write("pay.py", edited)
    (call,) = calls_in(agent.stop())
    agent.kb.call("kb_settle", **call | given)
    assert [each["anchor"] for each in agent.kb.json("settle", "--list", "--json")["changes"]] == [
        "rate.py#RATE"
    ]


@pytest.fixture
def after_a_move(direct, repo):
    repo.write("pay.py", PAY)
    write(direct, "decision", "Cents", "pay.py#charge")
    repo.commit()
    repo.git("mv", "pay.py", "bill.py")
    repo.commit()
    agent = Agent(direct, repo)
    agent.event("SessionStart", source="startup")
    return agent


def edit_the_bill(agent, text):
    agent.event("PreToolUse", tool_name="Edit", tool_input={"file_path": "bill.py"})
    agent.repo.write("bill.py", text)
    said = agent.event("PostToolUse", tool_name="Edit", tool_input={"file_path": "bill.py"})
    return "this edit changed" in said.get("additionalContext", "")


def test_an_edit_to_code_that_moved_before_the_session_is_the_agents(after_a_move):
    assert not edit_the_bill(after_a_move, PAY.replace("-cents", "0"))
    assert after_a_move.stop() == ""
    assert edit_the_bill(after_a_move, DEARER)
    after_a_move.repo.commit()
    assert after_a_move.ran() == ""
    assert "+    return cents * 4" in after_a_move.stop()
    assert after_a_move.stop() == ""


def test_the_agent_that_edits_moved_code_answers_for_it(after_a_move):
    edit_the_bill(after_a_move, DEARER)
    assert after_a_move.stop("SubagentStop", agent_id="idle") == ""
    after_a_move.event("UserPromptSubmit", prompt="Go on.")
    assert "+    return cents * 4" in after_a_move.stop()


def test_an_edit_to_moved_code_that_is_undone_stops_nobody(after_a_move):
    edit_the_bill(after_a_move, DEARER)
    after_a_move.ran()
    after_a_move.repo.git("checkout", "bill.py")
    assert after_a_move.stop() == ""


def test_the_persons_edit_to_moved_code_is_not_the_agents(after_a_move):
    after_a_move.repo.write("bill.py", DEARER)
    after_a_move.event("UserPromptSubmit", prompt="Go on.")
    assert not edit_the_bill(after_a_move, DEARER.replace("-cents", "0"))
    assert after_a_move.stop() == ""


def edit(agent):
    agent.repo.write("pay.py", DEARER)


def git(*words):
    return lambda agent: agent.repo.git(*words, check=words != ("merge", "theirs"))


def event(name, **fields):
    return lambda agent: agent.event(name, **fields)


def commit_another_way(agent):
    agent.repo.commit({"pay.py": PAY.replace("* 3", "* 3  # three")})


def rename_the_record(agent):
    time.sleep(0.02)  # past the tick of the file system's clock
    agent.ran()
    agent.kb.text("edit", "decision.cents", "--rename", "cents-only")


SEEN, COMMIT = Agent.ran, git("commit", "-qam", "Dearer")
PROMPT, MERGE = event("UserPromptSubmit", prompt="Go on."), git("merge", "theirs")
AWAY, BACK = git("checkout", "-q", "theirs"), git("checkout", "-q", "main")


@pytest.mark.parametrize(
    ("steps", "is_stopped"),
    [
        ([edit], True),
        ([edit, COMMIT], True),
        ([edit, COMMIT, git("checkout", "-q", "-b", "new")], True),
        ([edit, COMMIT, git("merge", "-q", "--no-edit", "theirs")], True),
        ([edit, SEEN, PROMPT], True),
        ([edit, event("SessionStart", source="compact")], True),
        ([edit, event("UserPromptSubmit", prompt="<task-notification>")], True),
        ([AWAY, SEEN, BACK, SEEN, lambda a: a.repo.write("pay.py", PAY.replace("3", "9"))], True),
        ([AWAY, lambda agent: agent.repo.write("pay.py", PAY.replace("3", "9"))], True),
        ([edit, COMMIT, SEEN, git("checkout", "-q", "HEAD~"), SEEN, BACK, SEEN], True),
        ([edit, SEEN, git("stash"), SEEN, git("stash", "pop")], True),
        ([git("merge", "--squash", "theirs")], False),
        ([edit, PROMPT, rename_the_record], False),
        ([edit, PROMPT], False),
        ([edit, event("SessionStart", source="resume")], False),
        ([edit, PROMPT, lambda agent: agent.repo.write("pay.py", PAY.replace("3", "9"))], False),
        ([edit, PROMPT, git("stash"), SEEN, git("stash", "pop"), SEEN], False),
        ([edit, SEEN, git("checkout", "pay.py")], False),
        ([AWAY], False),
        ([MERGE, SEEN], False),
        ([git("pull", "-q", ".", "theirs")], False),
        ([git("reset", "--hard", "theirs")], False),
        ([commit_another_way, SEEN, MERGE, SEEN, edit], False),
    ],
)
def test_only_its_own_drift_stops_an_agent(agent, steps, is_stopped):
    for step in steps:
        step(agent)
    assert ("decision.cents" in agent.stop()) == is_stopped


def test_sub_agents_answer_for_their_own_changes(agent):
    agent.repo.write("pay.py", PAY.replace("-cents", "0"))
    for name in ("reader", "writer"):
        agent.event("SubagentStart", agent_id=name)
    agent.repo.write("pay.py", DEARER.replace("-cents", "0"))
    assert "decision.cents" in agent.ran(agent_id="writer")
    assert agent.stop("SubagentStop", agent_id="reader") == ""
    reason = agent.stop(background_tasks=[{"id": "writer"}])
    assert "constraint.refunds" in reason and "decision.cents" not in reason
    reason = agent.stop("SubagentStop", agent_id="writer")
    assert "decision.cents" in reason and "constraint.refunds" not in reason
    assert "decision.cents" in agent.ran()
    assert agent.stop() == ""


def test_an_edit_belongs_to_its_maker_though_another_agent_saw_it_first(agent):
    agent.event("SubagentStart", agent_id="reader")
    edit(agent)
    agent.ran(agent_id="reader")
    agent.event("PostToolUse", tool_name="Edit", tool_input={"file_path": "pay.py"})
    assert agent.stop("SubagentStop", agent_id="reader") == ""
    assert "decision.cents" in agent.stop()


def test_a_work_tree_is_chosen_by_the_file(agent, tmp_path):
    agent.repo.git("worktree", "add", "--quiet", str(tmp_path / "tree"), "-b", "tree")
    tree = Repo(tmp_path / "tree")
    file = {"tool_name": "Edit", "tool_input": {"file_path": str(tree.path / "pay.py")}}
    agent.event("PreToolUse", **file)
    tree.write("pay.py", DEARER)
    (call,) = calls_in(agent.stop())
    agent.kb.call("kb_settle", **call)
    assert DirectKb(tree.path, agent.kb.env).json("check", "--json")["ok"]
    assert agent.repo.git("status", "--short") == ""


def test_a_base_further_down_is_watched_too(direct, repo):
    repo.write("app/pay.py", PAY)
    (repo.path / "app/.strauss/kb").mkdir(parents=True)
    write(DirectKb(repo.path / "app", direct.env), "decision", "Cents", "pay.py#charge")
    repo.commit()
    agent = Agent(direct, repo)
    agent.event("SessionStart")
    repo.write("app/pay.py", DEARER)
    direct.call("kb_settle", **calls_in(agent.stop())[0])
    assert direct.json("check", "--all-bases", "--json")["ok"]


def test_the_guard_denies_the_first_edit_under_an_unseen_rule(agent):
    pay = str(agent.repo.path / "pay.py")
    assert "constraint.refunds" in agent.tries(file_path=pay, old_string="-cents")
    assert agent.tries(file_path=pay, old_string="-cents") == ""
    agent.event("SessionStart", source="compact")
    assert agent.tries("Write", file_path=pay) == ""

    write(agent.kb, "risk", "Mild", "pay.py#charge")
    write(agent.kb, "risk", "Grave", "pay.py#charge", flags=("--materiality", "blocking"))
    assert agent.tries("Bash", command="cat pay.py") == ""
    reason = agent.tries("Bash", command="sed -i s/3/4/ pay.py")
    assert "risk.grave" in reason and "risk.mild" not in reason


def test_the_guard_lets_other_code_and_a_briefed_agent_pass(agent):
    pay = str(agent.repo.path / "pay.py")
    assert agent.tries(file_path=pay, old_string="cents * 3") == ""
    assert agent.tries(file_path=pay, old_string="-cents") == ""


def test_a_hook_that_runs_out_of_time_says_so_and_tells_the_rest_later(agent, monkeypatch):
    with monkeypatch.context() as late:
        late.setattr(hook, "PATIENCE_SECONDS", 0)
        late.setattr(comparer, "WORTH_SPREADING", 0)
        with comparer.cores_to_oneself:  # as if another request had the cores
            edit(agent)
            assert "1 anchored file could not be checked in time" in agent.ran()
            assert "kb_check" in agent.stop()
            assert agent.stop() == ""
    read = {"tool_name": "Read", "tool_input": {"file_path": "pay.py"}}
    assert "pay.py#charge: changed" in agent.event("PreToolUse", **read)["additionalContext"]
    assert "* 4" in agent.stop()


def test_a_hook_that_is_far_past_its_time_looks_nothing_up(agent, monkeypatch):
    agent.kb.engine = Engine(resident=True)
    agent.ran()
    with monkeypatch.context() as late:
        late.setattr(hook, "PATIENCE_SECONDS", -1)
        edit(agent)
        agent.kb.run("check")
        assert "1 anchored file could not be checked in time" in agent.ran()
    assert "pay.py#charge: changed" in agent.ran()


def test_hooks_with_no_daemon_and_no_time_each_get_further(agent, monkeypatch):
    monkeypatch.setattr(stamps, "SETTLING_NS", 0)
    for n in range(3):
        agent.repo.write(f"m{n}.py", PAY)
        write(agent.kb, "fact", f"Copy {n}", f"m{n}.py#charge")
    agent.repo.commit()
    agent.ran()
    agent.kb.run("check")
    for n in range(3):
        agent.repo.write(f"m{n}.py", DEARER)
    time.sleep(0.02)
    agent.kb.run("check")
    monkeypatch.setattr(hook, "PATIENCE_SECONDS", -1)
    monkeypatch.setattr(backlog, "FILES_AT_ONCE", 1)
    said = [agent.ran() for _ in range(3)]
    assert sorted(re.findall(r"(m\d).py#charge: changed", "".join(said))) == ["m0", "m1", "m2"]
    assert all("could not be checked in time" in each for each in said[:2])
    assert "could not be checked in time" not in [agent.ran() for _ in range(3)][-1]


def test_with_no_daemon_much_new_drift_is_traced_before_more_is_sought(agent, monkeypatch):
    agent.repo.write("other.py", PAY)
    write(agent.kb, "fact", "Other", "other.py#charge")
    agent.repo.commit()
    agent.ran()
    monkeypatch.setattr(backlog, "FILES_AT_ONCE", 1)
    monkeypatch.setattr(ledger, "MANY_TO_TRACE", 0)
    agent.repo.write("other.py", DEARER)
    edit(agent)
    said = [agent.ran(), agent.ran()]
    assert [each.count("#charge: changed") for each in said] == [1, 1]
    assert "1 anchored file could not be checked in time" in said[0]


def test_a_hook_reads_only_the_files_that_may_have_changed(agent, monkeypatch):
    monkeypatch.setattr(stamps, "SETTLING_NS", 0)
    agent.repo.write("other.py", PAY)
    write(agent.kb, "fact", "Other", "other.py#charge")
    agent.repo.commit()
    edit(agent)
    time.sleep(0.02)
    assert "pay.py#charge: changed" in agent.ran()
    agent.repo.write("other.py", PAY + "# A comment.\n")
    read, read_regular = [], worktree.read_regular
    with monkeypatch.context() as noting:
        noting.setattr(worktree, "read_regular", lambda *a: read.append(a[0]) or read_regular(*a))
        assert agent.ran() == ""
    assert read == [str(agent.repo.path / "other.py")]
    assert "* 4" in agent.stop()


def test_drift_is_forgotten_with_the_last_record_on_its_file(agent):
    edit(agent)
    assert "pay.py#charge: changed" in agent.ran()
    for record in agent.kb.base.glob("*.*.md"):
        record.unlink()
    assert agent.stop() == ""


@pytest.fixture
def out_of_time(agent, monkeypatch):
    """Within it, hooks judge no file. The session has seen everything once."""
    monkeypatch.setattr(stamps, "SETTLING_NS", 0)
    agent.kb.engine = Engine(resident=True)
    agent.ran()

    @contextmanager
    def late():
        time.sleep(0.02)
        with monkeypatch.context() as patched:
            patched.setattr(hook, "PATIENCE_SECONDS", -1)
            yield

    return late


def test_a_waiting_file_is_judged_again_if_its_grammar_failed(agent, out_of_time, monkeypatch):
    edit(agent)
    with out_of_time():
        agent.ran()
    forget_outlines()
    agent.kb.engine = Engine(resident=True)
    with monkeypatch.context() as failing:
        failing.setattr(grammar, "load", grammar.load.__wrapped__)
        failing.setattr(grammar, "import_module", lambda _: import_module("no_such_grammar"))
        agent.event("PreToolUse", tool_name="Read", tool_input={"file_path": "pay.py"})
    assert "* 4" in agent.stop()


def test_a_file_that_is_deleted_a_second_time_is_noticed(agent, out_of_time):
    (agent.repo / "pay.py").unlink()
    assert "pay.py#charge" in agent.ran()
    agent.repo.write("pay.py", PAY)
    agent.event("PostToolUse", tool_name="Write", tool_input={"file_path": "pay.py"})
    (agent.repo / "pay.py").unlink()
    assert "pay.py#charge" in agent.stop()


def test_an_edit_that_is_committed_at_once_to_a_waiting_file_stops_the_agent(agent, out_of_time):
    write(agent.kb, "fact", "More", "pay.py#charge")
    with out_of_time():
        assert "could not be checked in time" in agent.ran()
    edit(agent)
    agent.repo.commit()
    assert "* 4" in agent.stop()


@pytest.mark.parametrize("is_merged_in", [False, True])
def test_a_merge_excuses_only_its_own_changes_to_waiting_files(agent, out_of_time, is_merged_in):
    repo = agent.repo
    for step in (("checkout", "-b", "other"), ("checkout", "-")):
        repo.git(*step)
        repo.write("notes.txt", step[-1])
        repo.write("pay.py", DEARER if is_merged_in and "other" in step else PAY)
        repo.commit()
    agent.ran()
    if not is_merged_in:
        edit(agent)
    repo.git("merge", "other", check=False)
    with out_of_time():
        assert "could not be checked in time" in agent.ran()
    assert (repo / ".git/MERGE_HEAD").exists() and (repo / "pay.py").read_text() == DEARER
    assert ("* 4" in agent.stop()) != is_merged_in


def test_a_late_stop_does_not_ask_for_a_move_that_was_followed(agent, out_of_time):
    agent.repo.git("mv", "pay.py", "till.py")
    assert "pay.py#charge" in agent.ran()
    agent.kb.text("settle", "--moved")
    with out_of_time():
        assert "in doubt" not in agent.stop()


def test_a_late_stop_does_not_ask_for_what_is_settled(agent, out_of_time):
    edit(agent)
    agent.ran()
    agent.kb.text("settle", "--at", "pay.py#charge", "--holds", "--reason", "It is meant.")
    with out_of_time():
        assert "in doubt" not in agent.stop()


def test_an_edit_by_the_person_is_excused_while_the_records_are_read(agent, monkeypatch):
    agent.kb.engine, go_on, snapshot = Engine(resident=True), threading.Event(), Base.snapshot
    with monkeypatch.context() as slow:
        slow.setattr(hook, "PATIENCE_SECONDS", 0)
        slow.setattr(Base, "snapshot", lambda base: go_on.wait(30) and snapshot(base))
        agent.event("SessionStart", session_id="t")
        edit(agent)
        time.sleep(0.02)
        agent.event("UserPromptSubmit", session_id="t")
        go_on.set()
    assert agent.stop(session_id="t") == ""


def test_a_late_context_block_says_that_it_may_lack_drift(agent, monkeypatch):
    agent.kb.json("pin")
    agent.kb.engine = Engine(resident=True)
    agent.kb.run("check")
    monkeypatch.setattr(hook, "PATIENCE_SECONDS", -1)
    assert "no time to mark all drift" in agent.event("SessionStart")["additionalContext"]


def test_a_first_read_that_is_cut_short_is_not_begun_again(agent, monkeypatch):
    monkeypatch.setattr(stamps, "SETTLING_NS", 0)
    monkeypatch.setattr(hook, "PATIENCE_SECONDS", 0)
    monkeypatch.setattr(pace, "GRACE_SECONDS", 0)
    for n in range(4):
        agent.kb.put(f"fact.more-{n}")
    time.sleep(0.02)
    parsed, is_stuck, go_on = [], threading.Event(), threading.Event()
    read_entry, save = base.read_entry, Caches.save

    def read_slowly(folder, name, status, known):
        if len(parsed) == 3:
            is_stuck.set()
            go_on.wait(30)
        parsed.append(name)
        return read_entry(folder, name, status, known)

    shutil.rmtree(Path(agent.kb.env["XDG_CACHE_HOME"], "strauss-kb"), ignore_errors=True)
    agent.kb.engine = Engine()
    with monkeypatch.context() as slow:
        slow.setattr(base, "read_entry", read_slowly)
        slow.setattr(Caches, "save", lambda caches: is_stuck.wait(30) and save(caches))
        assert "still being read" in agent.ran()
    again, agent.kb.engine = [], Engine()
    monkeypatch.setattr(base, "read_entry", lambda *a: again.append(a[1]) or read_entry(*a))
    agent.kb.run("list")
    go_on.set()
    assert again and set(again).isdisjoint(parsed[:3])


def test_drift_that_is_slow_to_trace_is_told_at_a_later_event(agent, monkeypatch):
    go_on, source_at = threading.Event(), Codebase.source_at
    with monkeypatch.context() as slow:
        slow.setattr(ledger, "FEW_TO_TRACE", 0)
        slow.setattr(Codebase, "source_at", lambda *given: go_on.wait() and source_at(*given))
        edit(agent)
        assert "1 anchored file could not be checked in time" in agent.ran()
        go_on.set()
    assert "pay.py#charge: changed" in agent.ran()
    assert "* 4" in agent.stop()


def test_no_hook_waits_for_records_that_are_still_being_read(agent, monkeypatch):
    agent.kb.engine, go_on, snapshot = Engine(resident=True), threading.Event(), Base.snapshot
    monkeypatch.setattr(hook, "PATIENCE_SECONDS", 0)
    monkeypatch.setattr(Base, "snapshot", lambda base: go_on.wait(30) and snapshot(base))
    said = [agent.ran() for _ in range(12)] + [agent.stop()]
    go_on.set()
    assert all("still being read" in each for each in said)


def test_a_base_that_is_slow_to_read_gives_its_context_at_the_next_event(agent, monkeypatch):
    agent.kb.json("pin")
    agent.kb.engine, go_on, snapshot = Engine(resident=True), threading.Event(), Base.snapshot
    with monkeypatch.context() as slow:
        slow.setattr(hook, "PATIENCE_SECONDS", 0)
        slow.setattr(Base, "snapshot", lambda base: go_on.wait() and snapshot(base))
        assert "still being read" in agent.event("SessionStart")["additionalContext"]
        go_on.set()
    edit(agent)
    assert "Knowledge bases (pinned)" in agent.ran()
    assert "pay.py#charge: changed" in agent.ran()


@pytest.mark.parametrize(
    ("command", "read", "written"),
    [
        ("cat a.py 'b c.py' | head -n 3", ["a.py", "b c.py", "3"], []),
        ("cd app && LC_ALL=C /bin/cat a.py\nls b.py", ["app/a.py"], []),
        ('bash -lc "sed -n 1p a.py"', ["1p", "a.py"], []),
        ("perl -pi -e x a.py", ["x", "a.py"], ["x", "a.py"]),
        ("cat > a.py <<EOF\nit's\nEOF", ["a.py", "EOF"], ["a.py"]),
        ("git add a.py; python a.py", [], []),
        ("", [], []),
    ],
)
def test_files_that_a_command_names(command, read, written):
    assert files_named(command) == (read, written)
