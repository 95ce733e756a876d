"""What is learned of a file is learned once, and a failure that may pass is never kept."""

import gc
import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from strauss_kb.caller import Caller
from strauss_kb.core.code import grammar, worktree
from strauss_kb.core.code.legacy.stamps import hashed
from strauss_kb.core.code.outlines import table
from strauss_kb.core.code.source import SourceFile
from strauss_kb.core.disk import stamps, workers
from strauss_kb.core.drift import arrivals, comparer, likeness, search_party
from strauss_kb.core.drift.copies import Copies
from strauss_kb.core.drift.moves import Moves
from strauss_kb.core.format.anchor import Anchor
from strauss_kb.engine import Engine
from strauss_kb.errors import KbError

CODE = """def charge_{0}(order, rate):
    total = sum(line.cents for line in order.lines)
    return total * rate + {0}
"""


@pytest.fixture
def project(direct, repo):
    for n in range(3):
        repo.write(f"m{n}.py", CODE.format(n))
        direct.json(
            "write",
            "fact",
            "--title",
            f"F{n}",
            "--why",
            "W",
            "--anchor",
            f"m{n}.py#charge_{n}",
            "--resolve",
        )
    repo.commit()
    repo.git("mv", "m0.py", "moved.py")
    repo.write("m1.py", CODE.format(1).replace("* rate", "/ rate"))
    return direct


EXPECTED = [("moved", "moved.py#charge_0"), ("changed", None)]


def caller(kb):
    return Caller(cwd=str(kb.root), env=dict(kb.env))


def checked(kb, engine=None):
    found = (engine or Engine()).call("kb_check", {}, caller(kb)).value
    return [(each.check, each.now) for each in found.findings]


def forbid_parsing(monkeypatch):
    for name in ("_small", "_large"):
        monkeypatch.setattr(table, name, lambda *_: pytest.fail("a file was parsed"))


def test_a_new_process_parses_nothing_that_was_judged(project, monkeypatch):
    assert checked(project) == EXPECTED
    forbid_parsing(monkeypatch)
    assert checked(project) == EXPECTED


def test_places_to_offer_are_looked_for_once(project, repo, monkeypatch):
    (repo / "moved.py").unlink()
    first = project.json("settle", "--list", "--json")
    monkeypatch.setattr(Copies, "_files_with", lambda *_: pytest.fail("every file was read"))
    assert project.json("settle", "--list", "--json") == first


def test_a_search_is_made_again_when_any_file_of_its_language_changes(project, repo):
    assert checked(project) == EXPECTED
    (repo / "moved.py").rename(repo / "further.py")
    assert checked(project)[0] == ("moved", "further.py#charge_0")
    (repo / "further.py").unlink()
    assert checked(project)[0] == ("gone", None)


def test_a_committed_move_is_not_searched_for_after_an_unrelated_edit(project, repo, monkeypatch):
    repo.commit({"other.py": "import os\n"})
    repo.write("other.py", "import re\n")
    assert checked(project) == EXPECTED
    repo.write("other.py", "import sys\n")
    monkeypatch.setattr(Moves, "_search", lambda *_: pytest.fail("it searched again"))
    assert checked(project) == EXPECTED


@pytest.mark.parametrize(
    ("committed", "edits", "expected"),
    [
        ({}, {"moved.py": CODE.format(0).replace("+", "-")}, ("changed", "moved.py#charge_0")),
        ({}, {"moved.py": "pass\n"}, ("gone", None)),
        ({}, {"moved.py": "pass\n", "other.py": CODE.format(0)}, ("moved", "other.py#charge_0")),
        ({"moved.py": "pass\n"}, {"other.py": CODE.format(0)}, ("moved", "other.py#charge_0")),
        (
            {"moved.py": "pass\n", "a.py": CODE.format(0), "b.py": CODE.format(0)},
            {"b.py": "pass\n"},
            ("moved", "a.py#charge_0"),
        ),
    ],
)
def test_an_edit_that_bears_on_a_committed_move_is_seen(project, repo, committed, edits, expected):
    repo.commit({"other.py": "import os\n"} | committed)
    repo.write("other.py", "import re\n")
    assert checked(project)[0] != expected
    for path, text in edits.items():
        repo.write(path, text)
    assert checked(project)[0] == expected


def test_workers_parse_each_file_once_for_all_requests(project, repo, monkeypatch):
    repo.git("mv", "moved.py", "m0.py")
    repo.write("m2.py", CODE.format(2) + "# more\n")
    sent, engine = [], Engine(resident=True)
    monkeypatch.setattr(comparer, "WORTH_SPREADING", 0)
    monkeypatch.setattr(
        comparer, "spread", lambda f, jobs, m: sent.extend(jobs) or workers.spread(f, jobs, m)
    )
    checked_first = [("changed", None)]
    forbid_parsing(monkeypatch)
    with ThreadPoolExecutor(8) as pool:
        assert [*pool.map(lambda _: checked(project, engine), range(8))] == [checked_first] * 8
    paths = [source.path for source, _ in sent]
    assert {"m1.py", "m2.py"} <= set(paths) and len(paths) == len(set(paths))


def test_workers_search_for_what_is_gone(project, monkeypatch):
    monkeypatch.setattr(search_party, "WORTH_A_PARTY", 1)
    monkeypatch.setattr(Moves, "_search", lambda *_: pytest.fail("it searched by itself"))
    assert checked(project) == EXPECTED


def test_a_search_begins_while_files_are_still_compared(project, monkeypatch):
    monkeypatch.setattr(comparer, "WORTH_SPREADING", 0)
    monkeypatch.setattr(Moves, "_search", lambda *_: pytest.fail("it searched by itself"))
    assert checked(project) == EXPECTED  # though too few are gone for a party of their own
    assert workers.cores_to_oneself._is_owned() is False


def test_a_search_parses_each_version_once_though_few_trees_are_kept(project, monkeypatch):
    parsed = []
    monkeypatch.setattr(arrivals, "units_in", lambda s: parsed.append(s) or likeness.units_in(s))
    assert checked(project) == EXPECTED
    files = [(source.path, source.text) for source in parsed if source]
    assert files and len(files) == len(set(files))


@pytest.mark.parametrize("verb", ["check", "settle --list", "review --since HEAD"])
def test_a_request_leaves_no_code_for_the_cycle_collector(project, repo, verb):
    repo.write("m2.py", CODE.format(2).replace("total", "amount"))
    gc.collect()
    gc.set_debug(gc.DEBUG_SAVEALL)
    try:
        Engine().run_cli(verb.split(), caller(project))
        gc.collect()
        left = {type(each).__name__ for each in gc.garbage}
    finally:
        gc.set_debug(0)
        gc.garbage.clear()
    assert left.isdisjoint({"Request", "Codebase", "SourceFile", "Form"})


def test_crews_share_the_cores(monkeypatch, tmp_path):
    monkeypatch.setattr(workers, "_cores", lambda: 2)
    first, *others = pipes = [tmp_path / name for name in "abc"]
    for pipe in pipes:
        os.mkfifo(pipe)
    with workers.Crew(Path.read_text) as early, workers.Crew(Path.read_text) as late:
        early.give(first)
        early.grow_to(1)
        for pipe in others:
            late.give(pipe)
        late.grow_to(2)
        sizes = [late.at_work]
        first.write_text("done")
        assert [*early.results()] == [(first, "done")]
        late.grow_to(2)
        sizes.append(late.at_work)
        for pipe in others:
            pipe.write_text("done")
        assert dict(late.results()) == dict.fromkeys(others, "done")
    assert sizes == [1, 2]


def test_the_other_workers_go_on_when_one_fails(monkeypatch):
    monkeypatch.setattr(workers, "_cores", lambda: 2)
    assert dict(workers.spread(int, ["1", "x", "2", "3"])) == {"1": 1, "2": 2, "3": 3}


def test_a_kept_search_sees_past_what_git_overlooks(project, repo):
    repo.commit()
    repo.git("sparse-checkout", "set", "--no-cone", "/*", "!moved.py")
    assert checked(project)[0] == ("gone", None)
    repo.git("sparse-checkout", "disable")
    assert checked(project) == EXPECTED
    repo.git("update-index", "--assume-unchanged", "moved.py")
    repo.write("moved.py", CODE.format(0).replace("* rate", "/ rate"))
    assert checked(project)[0] == ("changed", "moved.py#charge_0")


def test_the_answer_is_the_same_when_no_worker_starts(project, monkeypatch):
    monkeypatch.setattr(comparer, "WORTH_SPREADING", 0)
    monkeypatch.setattr(workers, "_COMMAND", ("false",))
    assert checked(project) == EXPECTED


def fail(*_, **__):
    raise OSError(24, "Too many open files")


@pytest.mark.parametrize("resident", [False, True])
@pytest.mark.parametrize("broken", [(worktree, "read_regular"), (subprocess, "Popen")])
def test_a_passing_failure_is_said_and_not_kept(project, monkeypatch, resident, broken):
    monkeypatch.setattr(stamps, "SETTLING_NS", 0)
    time.sleep(0.02)
    kept = Engine(resident=True)

    def engine():
        return kept if resident else Engine()

    def symbols():
        return engine().call("kb_symbols", {"name": "charge_2"}, caller(project))

    with monkeypatch.context() as failing:
        failing.setattr(*broken, fail)
        with suppress(KbError):
            assert checked(project, engine())
        try:
            assert "unreadable" in symbols().notices[0]
        except KbError as error:
            assert "try again" in str(error)
    assert checked(project, engine()) == EXPECTED
    assert "m2.py#charge_2" in str(symbols().value)


@pytest.mark.parametrize("resident", [False, True])
def test_nothing_is_kept_that_was_worked_out_without_a_grammar(
    project, repo, monkeypatch, resident
):
    repo.write("whole.py", "rate=1\n")
    project.json("write", "fact", "--title", "G", "--why", "W", "--anchor", "whole.py", "--resolve")
    repo.write("whole.py", "rate = 1\n")
    kept = Engine(resident=True)
    with without_grammars(monkeypatch):
        assert checked(project, kept if resident else None) != EXPECTED
    assert checked(project, kept if resident else None) == EXPECTED


def test_a_file_has_its_earlier_hash_once_its_grammar_loads(monkeypatch):
    source, anchor = SourceFile("a.py", CODE.format("late")), Anchor("a.py", "charge_late")
    with without_grammars(monkeypatch):
        assert hashed(source, anchor).reason == "resolver-unavailable"
    assert hashed(source, anchor).hash_kind == "ast"


@contextmanager
def without_grammars(monkeypatch):
    table.forget_outlines()
    likeness._units_in.cache_clear()
    with monkeypatch.context() as failing:
        failing.setattr(grammar, "load", grammar.load.__wrapped__)
        failing.setattr(grammar, "import_module", fail)
        yield


def test_what_is_said_of_unstamped_anchors_follows_their_files(direct, repo, monkeypatch):
    monkeypatch.setattr(stamps, "SETTLING_NS", 0)
    for n in range(60):
        anchors = f"strauss_anchors: [{{file: src/a.py, symbol: f{n}}}]"
        direct.put_text(f"fact.r{n}.md", f"---\ntype: fact\ntitle: T\n{anchors}\n---\n")
    engine, counts = Engine(resident=True), []
    for defined in (None, None, 5, 60, 59):
        if defined:
            repo.write("src/a.py", "".join(f"def f{n}(): pass\n" for n in range(defined)))
        counts.append(len(checked(direct, engine)))
    assert counts == [60, 60, 55, 0, 1]
    (repo / "src/a.py").unlink()
    shown = direct.text("check")
    assert shown.count("points at nothing") == 50 and "10 more, which --json lists" in shown


def test_a_stamp_that_held_needs_no_read_until_its_file_changes(project, repo, monkeypatch):
    monkeypatch.setattr(stamps, "SETTLING_NS", 0)
    engine, read, plain = Engine(resident=True), [], worktree.SourceCache.source
    assert checked(project, engine) == EXPECTED
    monkeypatch.setattr(worktree.SourceCache, "source", lambda *a: read.append(a[1]) or plain(*a))
    assert checked(project, engine) == EXPECTED and "m2.py" not in read
    repo.write("m2.py", CODE.format(2).replace("* rate", "* rate * 2"))
    assert checked(project, engine) == [*EXPECTED, ("changed", None)]
