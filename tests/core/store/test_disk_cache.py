"""A new process starts from the cache on disk, which can cost time and never an answer."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from strauss_kb.core.disk import stamps
from strauss_kb.core.store import entries
from strauss_kb.engine import Engine
from strauss_kb.features.search import bm25
from support import CliKb, DirectKb, SocketKb
from support.lifecycle import eventually

QUERY = ("query", "word3", "word5", "common", "--all")


@pytest.fixture
def fresh(direct, env, monkeypatch):
    """Makes an engine that has never seen the base."""
    monkeypatch.setattr(stamps, "SETTLING_NS", 0)
    for number in range(60):
        direct.put(f"fact.n{number}", f"common word{number % 7} " * (number % 5 + 1))
    return lambda: DirectKb(direct.root, env)


@pytest.fixture
def cache(env):
    return Path(env["XDG_CACHE_HOME"], "strauss-kb")


def uncached(fresh, tmp_path):
    kb = fresh()
    shutil.rmtree(tmp_path / "other", ignore_errors=True)
    kb.env = kb.env | {"XDG_CACHE_HOME": str(tmp_path / "other")}
    return kb.run(*QUERY)


@pytest.mark.parametrize("resident", [False, True])
def test_the_second_process_parses_and_indexes_nothing(fresh, cache, monkeypatch, resident):
    first = fresh().run(*QUERY)
    monkeypatch.setattr(entries, "parse_record", None)
    monkeypatch.setattr(bm25, "add", None)
    second = fresh()
    second.engine = Engine(resident)
    assert second.run(*QUERY) == first
    assert {path.stat().st_mode & 0o077 for path in (cache, *cache.rglob("*"))} == {0}


def test_it_is_checked_against_the_files(fresh, direct, tmp_path):
    def edit_unseen_by_size_and_mtime():
        path = direct.path("fact.n1")
        before = path.stat()
        path.write_text(path.read_text().replace("word1", "word3"))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

    answers = [fresh().run(*QUERY)]
    long_lived = fresh()
    long_lived.run(*QUERY)
    for change in (
        lambda: direct.put("fact.new", "word5"),
        edit_unseen_by_size_and_mtime,
        direct.path("fact.n3").unlink,
    ):
        change()
        answers.append(fresh().run(*QUERY))
        assert answers[-1] == uncached(fresh, tmp_path) == long_lived.run(*QUERY)
    assert len(set(answers)) == 4


@pytest.mark.parametrize("damage", ["cut", "flipped", "folder", "gone", "blocked"])
def test_a_damaged_cache_changes_no_answer(fresh, cache, damage):
    first = fresh().run(*QUERY)
    for path in list(cache.rglob("*.cache")):
        data = path.read_bytes()
        path.write_bytes(data[:-9] if damage == "cut" else data.replace(b"word", b"wurd"))
        if damage == "folder":
            path.unlink()
            path.mkdir()
    if damage in ("gone", "blocked"):
        shutil.rmtree(cache)
    if damage == "blocked":
        cache.write_text("")
    assert fresh().run(*QUERY) == fresh().run(*QUERY) == first


def test_processes_may_fill_it_at_once(fresh, direct, env, tmp_path):
    with ThreadPoolExecutor() as pool:
        runs = pool.map(lambda _: CliKb(direct.root, env, None).run(*QUERY), range(4))
        assert set(runs) == {uncached(fresh, tmp_path)}


def test_an_edit_is_indexed_before_anyone_asks(fresh, direct, monkeypatch):
    direct.engine = Engine(resident=True)
    direct.run(*QUERY)
    direct.put("fact.n1", "novel")
    direct.engine.catch_up()
    monkeypatch.setattr(bm25, "add", None)
    assert direct.ids("query", "novel") == ["fact.n1"]


def test_the_daemon_catches_up_by_itself(fresh, direct, daemon, env):
    SocketKb(direct.root, env, daemon).run(*QUERY)
    direct.put("fact.new")
    eventually(lambda: daemon.call("daemon.status")["bases"][0]["records"] == 61)
