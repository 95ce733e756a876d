"""After any change, a map that was kept equals one made from nothing. No test here sleeps."""

import os
import shutil
import sys

import pytest

from strauss_kb.core.disk import inotify
from strauss_kb.core.git.process import GitProcess
from strauss_kb.core.verb.caches import MAX_WORK_TREES, Caches
from strauss_kb.engine import Engine


def contents(code_map):
    questions = (code_map.imports, code_map.importers, code_map.co_changed, code_map.commit_count)
    answers = [(path, [ask(path) for ask in questions]) for path in code_map.files]
    return answers, code_map.all_symbols(), code_map.notes


@pytest.mark.parametrize("kept_by", ["inotify", "sweep", "full watch table", "disk"])
def test_a_kept_map_follows_every_change(repo, map_of, tmp_path, monkeypatch, kept_by):
    if kept_by == "sweep":
        monkeypatch.setattr(inotify, "file_system_of", lambda path: "nfs4")
    if kept_by == "full watch table":
        monkeypatch.setattr(inotify.Watch, "include", lambda *_: False)
    engine = None if kept_by == "disk" else Engine(resident=True)
    for name, text in {
        "a.py": "",
        "b.py": "",
        "p/c.py": "import a",
        "w/x.ts": "import '@'",
    }.items():
        repo.write(name, text)
    repo.write(".gitignore", "out/\nlogs/*\n!logs/*.py\n")
    (repo / "empty/deep").mkdir(parents=True)
    (repo / "logs").mkdir()
    aliases = '{"compilerOptions": {"paths": {"@": ["%s"]}}}'
    steps = [
        lambda: repo.write("w/y.ts", ""),
        lambda: repo.commit(),
        lambda: repo.write("p/c.py", "import b"),
        lambda: repo.write("empty/deep/d.py", "import a\ndef d(): pass"),
        lambda: repo.write("logs/kept.py", "import a"),
        lambda: repo.write("new/deep/e.py", "import a"),
        lambda: repo.write("new/deep/e.py", "import b"),
        lambda: (repo / "new").rename(repo / "old"),
        lambda: repo.write("old/deep/e.py", "def e(): pass"),
        lambda: repo.write("tsconfig.json", aliases % "w/y"),
        lambda: repo.write("tsconfig.json", aliases % "w/z"),
        lambda: (repo.write("out/f.py", "import a"), repo.git("add", "--force", "out")),
        lambda: repo.write("out/f.py", "import b"),
        lambda: repo.write("old/.gitignore", "deep\n"),
        lambda: (repo / "old/.gitignore").unlink(),
        lambda: repo.write(".git/info/exclude", "old\n"),
        lambda: (repo / "a.py").unlink(),
        lambda: repo.write("a.py", ""),
        lambda: (repo.git("pack-refs", "--all"), repo.commit()),
        lambda: shutil.rmtree(repo / "p"),
        lambda: repo.write("p/c.py", "import a"),
        lambda: repo.git("checkout", "--quiet", "--force", "HEAD~"),
        lambda: shutil.rmtree(repo / ".git"),
        lambda: repo.write("later/g.py", "import b"),
        lambda: repo.git("init", "--quiet"),
    ]
    before = contents(map_of(repo, engine))
    for number, step in enumerate(steps):
        step()
        kept = contents(map_of(repo, engine))
        assert kept == contents(map_of(repo, XDG_CACHE_HOME=f"{tmp_path}/{number}")), number
        assert kept != before, number
        before = kept


def test_a_linked_work_tree_follows_its_own_head(repo, map_of, tmp_path):
    repo.commit({"a": "1"})
    linked, engine = tmp_path / "linked", Engine(resident=True)
    repo.git("worktree", "add", "--quiet", str(linked))
    assert map_of(linked, engine).commit_count("a") == 1
    repo.git("update-ref", "refs/heads/linked", repo.commit({"a": "2"}))
    assert map_of(linked, engine).commit_count("a") == 2


@pytest.mark.skipif(sys.platform != "linux", reason="needs inotify")
def test_a_watched_map_runs_no_git_and_looks_only_at_what_changed(repo, map_of, monkeypatch):
    repo.commit({"a.py": "", "p/b.py": "", ".gitignore": "*.log"})
    engine, looked_at, lstat = Engine(resident=True), [], os.lstat
    map_of(repo, engine)
    repo.write("run.log", "1")
    map_of(repo, engine)
    repo.write("run.log", "2")
    repo.write(".strauss/kb/fact.new.md", "")
    repo.write("p/b.py", "import a")
    monkeypatch.delattr(GitProcess, "_run")
    monkeypatch.setattr(os, "lstat", lambda p, **k: looked_at.append(str(p)) or lstat(p, **k))
    assert map_of(repo, engine).importers("a.py") == ["p/b.py"]
    assert {path for path in looked_at if path.endswith(".py")} == {f"{repo}/p/b.py"}


def test_few_maps_are_held():
    caches = Caches(watching=False)
    held = [caches.slot(n, object) for n in range(MAX_WORK_TREES + 1)]
    assert caches.slot(1, object) is held[1]
    assert caches.slot(0, object) is not held[0]
