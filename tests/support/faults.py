"""Making a write fail at a chosen step, and checking what it leaves behind.

Writers and daemons are forked from this process, which has the engine imported already. A fault
strikes at the n-th call that changes a file, or at a random time after the first.
"""

import itertools
import json
import os
import re
import shutil
import signal
import time
import traceback
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

from strauss_kbd.endpoint import Endpoint
from strauss_kbd.lifetime import Activity, Installation, Lifetime
from strauss_kbd.server import run as serve
from support import Outcome, RpcClient, SocketKb
from support.records import TIMESTAMP

CALLS = ("fchmod", "fsync", "link", "rename", "replace", "unlink", "write")


class Trial:
    """One command on one base, with the files before it and after an undisturbed run."""

    def __init__(self, kb, argv):
        self.kb, self.argv = kb, argv
        kb.write("fact", "a")
        kb.write("fact", "b")
        kb.write("open-question", "q")
        for slug in "xy":
            kb.text("status", kb.write("fact", slug, tags=["old"]), "rejected")
        self._saved = {path: path.read_bytes() for path in kb.base.iterdir()}
        self.before = self.files()
        kb.text(*argv)
        self.after = self.files()
        assert self.after != self.before
        self.reset()

    def reset(self):
        for path in self.kb.base.iterdir():
            path.unlink()
        for path, data in self._saved.items():
            path.write_bytes(data)

    def files(self):
        return {p.name: re.sub(TIMESTAMP, "T", p.read_text()) for p in self.kb.base.iterdir()}

    def run(self):
        return self.kb.run(*self.argv)

    def judge(self, outcome):
        """Hold the files to the promise, given what the writer was told. Says how it ended."""
        files = self.files()
        for name in self.before.keys() | self.after.keys():
            assert files.get(name) in (self.before.get(name), self.after.get(name)), name
        if outcome is None or "half done" in outcome.stderr:
            ending = self._judge_crash(files)
        elif outcome.code:
            assert outcome.stdout == "" and outcome.stderr.count("\n") == 1, outcome
            assert files == self.before, outcome
            ending = "refused"
        else:
            if "not updated" in outcome.stderr:
                files["INDEX.md"] = self.after["INDEX.md"]
            assert files == self.after, outcome
            ending = "done"
        self.reset()
        return ending

    def _judge_crash(self, files):
        if files in (self.before, self.after):
            assert self.kb.json("validate") == []
            return "untouched" if files == self.before else "done"
        named = {problem["conceptId"] + ".md" for problem in self.kb.json("validate", code=1)}
        records = {name for name in self.before.keys() | self.after.keys() if name != "INDEX.md"}
        changed = {name for name in records if files.get(name) != self.before.get(name)}
        logged = "log.jsonl" in changed
        if logged:
            assert all(files.get(name) == self.after.get(name) for name in records)
        else:
            assert changed <= named
        self.kb.text("validate", "--fix")
        assert self.kb.json("validate") == []
        mended = self.files()
        assert mended.keys() <= self.before.keys() | self.after.keys()
        assert mended["log.jsonl"].startswith(files["log.jsonl"])
        entries = self.kb.log()[self.before["log.jsonl"].count("\n") :]
        assert changed - {"log.jsonl"} <= {entry["conceptId"] + ".md" for entry in entries}
        self.kb.text("index")
        assert self.files() == mended
        return "logged" if logged else "unlogged" if changed else "staged"


def at_call(n, fault, *, onward=False):
    """In this process, run `fault(name)` at step n. Each call has a step before and after it."""
    steps = itertools.count()

    def step(name):
        if (now := next(steps)) == n or (onward and now > n):
            fault(name)

    def watched(name, real):
        def call(*arguments, **options):
            if str(arguments[0]).endswith(".cache"):  # a fresh process may save one on its way
                return real(*arguments, **options)
            step(name)
            result = real(*arguments, **options)
            step(None)
            return result

        return call

    for name in CALLS:
        setattr(os, name, watched(name, getattr(os, name)))


def send(number):
    return lambda _: os.kill(os.getpid(), number)


def failing(number, *names):
    def fault(name):
        if name in names:
            raise OSError(number, os.strerror(number))

    return fault


def fork(work):
    if pid := os.fork():
        return pid
    try:
        work()
    except Exception:
        traceback.print_exc()
        os._exit(1)
    finally:
        os._exit(0)


@contextmanager
def started_writer(run, prepare):
    """A forked direct writer. After the block, `outcome` is None if it gave no answer."""
    reader, writer = os.pipe()

    def work():
        prepare()
        with open(writer, "w") as pipe:
            json.dump(run(), pipe)

    child = SimpleNamespace(pid=fork(work))
    os.close(writer)
    with open(reader) as pipe:
        yield child
        answer = pipe.read()
    assert os.waitstatus_to_exitcode(os.waitpid(child.pid, 0)[1]) <= 0
    child.outcome = Outcome(*json.loads(answer)) if answer else None


def write_directly(trial, prepare):
    with started_writer(trial.run, prepare) as child:
        pass
    return child.outcome


@contextmanager
def forked_daemon(env, prepare):
    path = f"{env['XDG_RUNTIME_DIR']}/forked/kbd.sock"

    def work():
        with Endpoint(path) as endpoint:
            prepare()
            serve(Lifetime(endpoint, Installation(), Activity(), 60, 60), None)

    def call(method, params=None):
        with RpcClient(path) as client:
            return client.call(method, params)

    pid = fork(work)
    try:
        while True:
            try:
                call("daemon.status")
                break
            except OSError:
                assert os.waitpid(pid, os.WNOHANG) == (0, 0)
                time.sleep(0.002)
        yield SimpleNamespace(socket=path, call=call)
    finally:
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
        shutil.rmtree(Path(path).parent)


def write_through_daemon(trial, prepare):
    with forked_daemon(trial.kb.env, prepare) as daemon:
        try:
            return SocketKb(trial.kb.root, trial.kb.env, daemon).run(*trial.argv)
        except ConnectionError:
            return None


def every_step(trial, fault, *, onward=False, also=lambda: None):
    """How the write ends with the fault at each of its steps."""

    def prepare(n):
        also()
        at_call(n, fault, onward=onward)

    outcomes = (write_directly(trial, lambda n=n: prepare(n)) for n in range(steps_of(trial, also)))
    return Counter(map(trial.judge, outcomes))


def steps_of(trial, also=lambda: None):
    steps = []

    def prepare():
        also()
        at_call(0, steps.append, onward=True)

    with started_writer(lambda: ("", "", trial.run().code or len(steps)), prepare) as child:
        pass
    assert trial.files() == trial.after
    trial.reset()
    return child.outcome.code
