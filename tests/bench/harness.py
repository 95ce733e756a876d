"""A scratch workspace with a daemon, and ways to measure what runs in it."""

import ctypes
import itertools
import json
import math
import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from statistics import median
from subprocess import PIPE
from typing import NamedTuple

from support.daemon import Daemon
from support.environment import hermetic_env, program, short_directory

# A file stamped moments ago may change again unseen, so the store reads it every time.
SETTLE_SECONDS = 2.5
STAMPED_ANCHORS = 1_000
SOURCE_FILES = 5_000


class Figure(NamedTuple):
    value: float
    detail: str = ""


class Bench:
    """A workspace of `size` records, which its daemon has already read and indexed."""

    def __init__(self, root, size, runs, daemon):
        self.root, self.size, self.runs, self.daemon = root, size, runs, daemon
        self.base = root / ".strauss/kb"
        self._peaks = []  # of the processes that were run, in MB

    @cached_property
    def code(self):
        """In a repository of 5,000 files, those with five functions and a record on each."""
        files = [self.root / f"app/part{n % 20}/module{n}.py" for n in range(STAMPED_ANCHORS // 5)]
        for number, path in enumerate(files):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text("".join(f"def step{n}(x):\n    return x + {n}\n\n\n" for n in range(5)))
            for n in range(5):
                anchor = f"{{file: {path.relative_to(self.root)}, symbol: step{n}}}"
                (self.base / f"fact.step-{number}-{n}.md").write_text(
                    f"---\ntype: fact\ntitle: Step {n} adds {n}\nstrauss_status: accepted\n"
                    f"strauss_anchors: [{anchor}]\n---\nCallers rely on it.\n"
                )
        for number in range(SOURCE_FILES - len(files)):
            path = self.root / f"app/use{number % 200}/caller{number}.py"
            path.parent.mkdir(exist_ok=True)
            used = number % len(files)
            path.write_text(f"from app.part{used % 20}.module{used} import step0\n")
        self.cli("anchor-resolve", "--all")
        self.git("add", "app")
        self.git("commit", "--message", "Add the code")
        time.sleep(SETTLE_SECONDS)
        return files

    def cli(self, *arguments, may_fail=False, refused=False, stdin=b"", **variables):
        """Run the installed command to its end. Unless told otherwise it must use the daemon."""
        return self._run([program("strauss-kb"), *arguments], variables, may_fail, refused, stdin)

    def git(self, *arguments):
        self._run(["git", "-c", "gc.auto=0", *arguments], {})

    def p(self):
        return seconds(lambda: self._run([sys.executable, "-c", "pass"], {}))

    def against_p(self, action, *, before=None, runs=None, repeat=1, summary=median):
        """Time `action` in turn with `python -c pass`, `repeat` times a turn, after a warm-up."""
        units, times = [], []
        for _ in range(1 + min(runs or self.runs, self.runs)):
            units.append(self.p())
            if before:
                before()
            times += [seconds(action) for _ in range(repeat)]
        unit, taken = median(units[1:]), summary(times[repeat:])
        # Each over its own turn's P. If the machine has two speeds, two medians may be of either.
        ratios = [each / units[at // repeat] for at, each in enumerate(times)]
        return Figure(summary(ratios[repeat:]), f"{taken * 1000:,.1f} ms, P {unit * 1000:.1f} ms")

    @contextmanager
    def subscribed(self):
        with self.daemon.connect() as client:
            client.call("watch.subscribe", {"caller": {"cwd": str(self.root)}})
            time.sleep(SETTLE_SECONDS)
            yield client

    def save_to_notification(self, path, record_id):
        """Drift and settle the record in turn, by changing the `+ 0` in its code."""
        text = path.read_text()
        saves = itertools.cycle([("drifted", text.replace("+ 0", "- 0")), ("settled", text)])

        def save_and_hear():
            kind, saved = next(saves)
            path.write_text(saved)
            assert json.loads(client.lines.readline())["params"][kind] == [record_id]

        with self.subscribed() as client:
            figure = self.against_p(save_and_hear)
        path.write_text(text)
        return figure

    def daemon_megabytes(self, field="VmRSS"):
        status = Path(f"/proc/{self.daemon.pid}/status").read_text()
        return int(re.search(rf"{field}:\s*(\d+)", status)[1]) * 1024 / 1e6

    @contextmanager
    def added_megabytes(self):
        """Gives the daemon's peak over its start, plus the largest client over the smallest."""
        Path(f"/proc/{self.daemon.pid}/clear_refs").write_text("5")  # forget the last peak
        start, self._peaks = self.daemon_megabytes(), []
        yield lambda: added
        added = self.daemon_megabytes("VmHWM") - start + max(self._peaks) - min(self._peaks)

    def daemon_cpu_seconds(self):
        clock = ctypes.c_int()  # /proc counts in ticks, which are too coarse for an idle process
        ctypes.CDLL(None).clock_getcpuclockid(self.daemon.pid, ctypes.byref(clock))
        return time.clock_gettime(clock.value)

    def _run(self, command, variables, may_fail=False, refused=False, stdin=b""):
        env, pipes = self.daemon.env | variables, {"stdin": PIPE, "stdout": PIPE}
        with (
            tempfile.TemporaryFile() as errors,
            subprocess.Popen(command, cwd=self.root, env=env, stderr=errors, **pipes) as process,
        ):
            process.stdin.write(stdin)
            process.stdin.close()
            stdout = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)  # which, unlike `run`, gives its memory
            errors.seek(0)
            stderr = errors.read()
        self._peaks.append(usage.ru_maxrss * 1024 / 1e6)
        if status and not (refused or (may_fail and stdout)):
            raise SystemExit(f"{' '.join(command)} failed:\n{stderr.decode()}")
        return stdout


@contextmanager
def benches_of(size, runs, count):
    """Workspaces that share one daemon."""
    with short_directory() as scratch:
        home, runtime = scratch / "home", scratch / "run"
        home.mkdir()
        runtime.mkdir(mode=0o700)
        env = hermetic_env(home, runtime) | {"STRAUSS_KB_SOCKET": str(runtime / "kbd.sock")}
        env.pop("PYTHONDONTWRITEBYTECODE", None)
        roots = [scratch / f"work{number}" for number in range(count)]
        for root in roots:
            # Not in this process, whose size would count towards that of each one it starts.
            maker = [sys.executable, Path(__file__).with_name("make_base.py")]
            subprocess.run([*maker, root / ".strauss/kb", str(size)], check=True)
            subprocess.run(["git", "init", "--quiet", root], env=env, check=True)
        time.sleep(SETTLE_SECONDS)
        with Daemon(env) as daemon:
            benches = [Bench(root, size, runs, daemon) for root in roots]
            for bench in benches:
                bench.cli("query", "cache")
            yield benches


@contextmanager
def bench_of(size, runs):
    with benches_of(size, runs, 1) as (bench,):
        yield bench


def seconds(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def p99(times):
    return sorted(times)[math.ceil(0.99 * len(times)) - 1]
