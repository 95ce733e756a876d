"""Drift as a subscriber hears of it, through real watches."""

import json
import os
import shutil
import subprocess
import threading
from pathlib import Path
from unittest.mock import Mock

import pytest

from strauss_kbd import events, watcher
from strauss_kbd.watcher import Target, Watcher

CODE = "def total(x):\n    return x + 1\n"
EDITED = CODE.replace("+", "-")
DRIFTED, SETTLED = {"drifted": ["fact.total"]}, {"settled": ["fact.total"]}


def anchor(direct, name, file):
    path = direct.root / file
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(CODE)
    direct.put(f"fact.{name}", strauss_anchors=[{"file": file, "symbol": "total"}])
    return path


@pytest.fixture
def code(direct):
    path = anchor(direct, "total", "src/shop/cart.py")
    direct.text("anchor-resolve", "--all")
    return path


@pytest.fixture
def subscribe(shared_daemon, direct):
    """Subscribes, and gives a function that waits for the ids of the next notification."""

    def heard():
        params = json.loads(client.lines.readline())["params"]
        return {kind: ids for kind, ids in params.items() if ids and isinstance(ids, list)}

    def start():
        client.call("watch.subscribe", {"caller": {"cwd": str(direct.root)}})
        client.socket.settimeout(watcher.SAFETY.seconds / 2)  # so that only a watch can pass
        return heard

    with shared_daemon.connect() as client:
        yield start


def test_a_save_drifts_and_undoing_it_settles_with_nothing_written(code, direct, subscribe):
    files = {path: path.read_bytes() for path in direct.base.iterdir()}
    heard = subscribe()
    for _ in range(2):
        code.write_text(EDITED)
        assert heard() == DRIFTED
        code.with_suffix(".new").write_text(CODE)
        code.with_suffix(".new").replace(code)
        assert heard() == SETTLED
    assert {path: path.read_bytes() for path in direct.base.iterdir()} == files


@pytest.mark.parametrize("away", [shutil.rmtree, lambda path: path.rename(f"{path}.old")])
def test_folders_may_go_and_come(code, direct, subscribe, away):
    anchor(direct, "other", "other.py")
    direct.text("anchor-resolve", "--all")
    heard = subscribe()
    away(direct.root / "src")
    assert heard() == DRIFTED
    code.parent.mkdir(parents=True)
    code.write_text(CODE)
    assert heard() == SETTLED
    code.write_text(EDITED)
    assert heard() == DRIFTED


def test_a_changed_source_is_drift(direct, subscribe):
    notes = direct.root / "notes.md"
    notes.write_text("We ship on Fridays.\n")
    direct.text("remember", "We ship on Fridays.", "--source", "notes.md")
    ids = [path.stem for path in direct.base.glob("fact.*.md")]
    heard = subscribe()
    notes.write_text("We never ship.\n")
    assert heard() == {"drifted": ids}


def test_a_record_that_stops_being_live_settles(code, direct, subscribe):
    code.write_text(EDITED)
    heard = subscribe()
    direct.text("status", "fact.total", "rejected")
    assert heard() == SETTLED | {"changed": ["fact.total"]}


def test_a_large_checkout_gives_a_few_notifications(direct, subscribe):
    def git(*arguments):
        subprocess.run(["git", *arguments], cwd=direct.root, check=True, capture_output=True)

    files = [anchor(direct, f"n{n}", f"part{n % 40}/m{n}.py") for n in range(200)]
    files += [direct.root / f"part{n % 40}/plain{n}.py" for n in range(1800)]
    direct.text("anchor-resolve", "--all")
    for text in (CODE, EDITED):
        for path in files:
            path.write_text(text)
        git("add", ".")
        git("commit", "-m", "Change the code")
    heard, settled = subscribe(), set()
    git("checkout", "HEAD~")
    for _ in range(5):
        settled.update(heard().get("settled", ()))
        if len(settled) == 200:
            break
    assert len(settled) == 200


def test_no_folder_outside_the_workspace_is_watched(tmp_path):
    root, outside = Path(os.path.realpath(tmp_path), "root"), tmp_path / "outside"
    for folder in (root / "src/unrelated", outside):
        folder.mkdir(parents=True)
    (root / "link").symlink_to(outside)
    files = frozenset({"src/gone/a.py", "link/a.py", "../outside/a.py", f"{outside}/a.py", "\0"})
    plan = watcher._plan([Target(root / ".strauss/kb", root, files)])
    assert plan.watchable == {str(root), str(root / "src")}


@pytest.fixture(params=["as on this system", "as on macOS"])
def either_system(request, monkeypatch):
    if request.param == "as on macOS":
        monkeypatch.setattr(events, "_from_the_kernel", lambda _: None)


@pytest.mark.parametrize("reason", ["a save", "a folder gone", "a wake"])
def test_a_wait_ends_long_before_a_look_is_due(tmp_path, either_system, reason):
    (code := tmp_path / "src/a.py").parent.mkdir()
    (base := tmp_path / "kb").mkdir()
    waiting, targets = Watcher(), frozenset({Target(base, tmp_path, frozenset({"src/a.py"}))})
    waiting.wait(targets, 0)
    thread = threading.Thread(target=waiting.wait, args=(targets, 0), daemon=True)
    thread.start()
    thread.join(0.1)
    assert thread.is_alive()
    {"a save": code.touch, "a folder gone": code.parent.rmdir, "a wake": waiting.wake}[reason]()
    thread.join(watcher.SAFETY.seconds / 2)
    assert not thread.is_alive()
    waiting.close()


def test_a_workspace_that_is_gone_is_looked_for_at_the_unwatched_pace(tmp_path, monkeypatch):
    monkeypatch.setattr(watcher, "UNWATCHED", watcher.Pace(0.05, 1))
    root = tmp_path / "gone"
    waiting, targets = Watcher(), frozenset({Target(root / ".strauss/kb", root, frozenset())})
    waiting.wait(targets, 0)
    thread = threading.Thread(target=waiting.wait, args=(targets, 0), daemon=True)
    thread.start()
    thread.join(watcher.SAFETY.seconds / 2)
    assert not thread.is_alive()


def test_a_look_is_due_in_time_even_with_no_event(tmp_path, monkeypatch, either_system):
    monkeypatch.setattr(watcher, "SAFETY", watcher.Pace(0.05, 1))
    waiting, targets = Watcher(), frozenset({Target(tmp_path, tmp_path, frozenset())})
    waiting.wait(targets, 0)
    first = waiting._events
    waiting.wait(targets, 0)
    assert waiting._events not in (None, first)
    waiting.close()


def test_an_idle_wait_times_out_only_when_a_look_is_due(tmp_path, monkeypatch, either_system):
    monkeypatch.setattr(watcher, "SAFETY", watcher.Pace(4 * events.IDLE_SECONDS, 1))
    waiting, targets = Watcher(), frozenset({Target(tmp_path, tmp_path, frozenset())})
    waiting.wait(targets, 0)
    waiting._events = watched = Mock(wraps=waiting._events)
    waiting.wait(targets, 0)
    waiting.close()
    assert watched.changes.call_count == 1  # each timeout can drop a change
