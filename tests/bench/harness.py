"""A scratch workspace with a daemon, and ways to measure what runs in it."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from statistics import median
from typing import NamedTuple

from make_base import write_base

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
        for git in (["add", "app"], ["commit", "--quiet", "--message", "Add the code"]):
            self._run(["git", "-c", "gc.auto=0", *git], {})
        time.sleep(SETTLE_SECONDS)
        return files

    def cli(self, *arguments, may_fail=False, stdin=b"", **variables):
        """Run the installed command to its end. Unless told otherwise it must use the daemon."""
        return self._run([program("strauss-kb"), *arguments], variables, may_fail, stdin)

    def against_p(self, action, *, before=None, runs=None, repeat=1, summary=median):
        """Time `action` in turn with `python -c pass`, `repeat` times a turn, after a warm-up."""
        units, times = [], []
        for _ in range(1 + min(runs or self.runs, self.runs)):
            units.append(_seconds(lambda: self._run([sys.executable, "-c", "pass"], {})))
            if before:
                before()
            times += [_seconds(action) for _ in range(repeat)]
        unit, taken = median(units[1:]), summary(times[repeat:])
        return Figure(taken / unit, f"{taken * 1000:,.1f} ms, P {unit * 1000:.1f} ms")

    def daemon_megabytes(self):
        pages = int(Path(f"/proc/{self.daemon.pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / 1e6

    def daemon_cpu_seconds(self):
        after_name = Path(f"/proc/{self.daemon.pid}/stat").read_text().rpartition(")")[2].split()
        user, system = after_name[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def _run(self, command, variables, may_fail=False, stdin=b""):
        done = subprocess.run(
            command,
            cwd=self.root,
            env=self.daemon.env | variables,
            input=stdin,
            capture_output=True,
        )
        if done.returncode and not (may_fail and done.stdout):
            raise SystemExit(f"{' '.join(command)} failed:\n{done.stderr.decode()}")
        return done.stdout


@contextmanager
def bench_of(size, runs):
    with short_directory() as scratch:
        home, runtime, root = scratch / "home", scratch / "run", scratch / "work"
        home.mkdir()
        runtime.mkdir(mode=0o700)
        env = hermetic_env(home, runtime) | {"STRAUSS_KB_SOCKET": str(runtime / "kbd.sock")}
        env.pop("PYTHONDONTWRITEBYTECODE", None)
        write_base(root / ".strauss/kb", size, seed=1)
        subprocess.run(["git", "init", "--quiet", root], env=env, check=True)
        time.sleep(SETTLE_SECONDS)
        with Daemon(env) as daemon:
            bench = Bench(root, size, runs, daemon)
            bench.cli("query", "cache")
            yield bench


def _seconds(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start
