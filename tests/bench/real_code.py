"""Speed on published code, from a cold start and across a switch of release.

    python tests/bench/real_code.py [django] [eslint] [--copies 10] [--runs 5]

It anchors 1,000 random functions of one release, and then checks out a later one. P is the time
to start Python. F is the time of a process that only parses the anchored files, on one core. A
machine's speed can change within seconds, so the rows with a target in F read it before and after
each run.
"""

import argparse
import json
import random
import resource
import shutil
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).parents[1]))

from harness import SETTLE_SECONDS, Bench, seconds
from published import fetch

from strauss_kb.core.code.outlines.outline import FUNCTIONS
from strauss_kb.core.code.outlines.table import outlined
from support.daemon import Daemon
from support.environment import hermetic_env, short_directory

ANCHORS = 1_000


class Project(NamedTuple):
    before: str
    after: str
    ending: str
    grammar: str
    comment: str
    symbol: str


PROJECTS = {
    "django": Project(
        "pypi:django==4.2:django", "pypi:django==5.2:django", ".py", "python", "#", "QuerySet"
    ),
    "eslint": Project(
        "npm:eslint@8.0.0:lib", "npm:eslint@9.20.0:lib", ".js", "javascript", "//", "Linter"
    ),
}

PARSE_ONLY = """
import importlib, sys, tree_sitter
language = importlib.import_module(f"tree_sitter_{sys.argv[1]}").language()
parser = tree_sitter.Parser(tree_sitter.Language(language))
for path in sys.stdin.read().split():
    parser.parse(open(path, "rb").read())
"""


def put_code(root, project, package, copies):
    """Each copy differs by a comment, so that nothing learned of one serves another."""
    for number in range(copies):
        shutil.rmtree(folder := root / f"copy{number}", ignore_errors=True)
        shutil.copytree(fetch(package), folder, ignore=shutil.ignore_patterns("__pycache__"))
        for path in folder.rglob(f"*{project.ending}") if number else ():
            path.write_bytes(path.read_bytes() + f"\n{project.comment} {number}\n".encode())


def random_functions(root, project):
    found = []
    for path in sorted((root / "copy0").rglob(f"*{project.ending}")):
        names = outlined(path.name, path.read_text())
        functions = (each for each in names.outline.definitions if each.kind in FUNCTIONS)
        addresses = dict.fromkeys(map(names.of_name, functions))
        found += [(path.relative_to(root).as_posix(), address) for address in addresses]
    return random.Random(1).sample(found, ANCHORS)


def prepare(bench, project, copies):
    """Leaves the branch `before` checked out, beside `after`. Returns the anchored files."""
    bench.git("init", "--quiet", "--initial-branch", "before")
    put_code(bench.root, project, project.before, copies)
    bench.base.mkdir(parents=True)
    chosen = random_functions(bench.root, project)
    chosen = [(f.replace("copy0", f"copy{n}", 1), s) for n in range(copies) for f, s in chosen]
    for number, (file, symbol) in enumerate(chosen):
        anchors = json.dumps([{"file": file, "symbol": symbol}])
        (bench.base / f"fact.r{number}.md").write_text(
            f"---\ntype: fact\ntitle: Claim {number}\nstrauss_status: accepted\n"
            f"strauss_anchors: {anchors}\n---\nCallers rely on it.\n"
        )
    stamping = seconds(lambda: direct(bench, "anchor-resolve", "--all"))
    direct(bench, "pin")
    bench.git("add", "--all")
    bench.git("commit", "--quiet", "--message", "One release")
    bench.git("checkout", "--quiet", "-b", "after")
    put_code(bench.root, project, project.after, copies)
    bench.git("add", "--all")
    bench.git("commit", "--quiet", "--message", "A later release")
    switch(bench, "before")
    return sorted({file for file, _ in chosen}), stamping


def direct(bench, *arguments, **options):
    return bench.cli(*arguments, may_fail=True, STRAUSS_KB_DAEMON="off", **options)


def switch(bench, branch):
    bench.git("checkout", "--quiet", branch)
    time.sleep(SETTLE_SECONDS)


def forget(bench):
    shutil.rmtree(Path(bench.daemon.env["HOME"], ".cache"), ignore_errors=True)


def event(name, **fields):
    return json.dumps({"session_id": "s", "hook_event_name": name} | fields).encode()


SHELL = event("PostToolUse", tool_name="Bash", tool_input={"command": "git checkout after"})


class Peak:
    """Of the resident memory of a daemon and its workers together, sampled five times a second."""

    def __init__(self, pid):
        self._pid, self.megabytes = pid, 0
        threading.Thread(target=self._sample, daemon=True).start()

    def _sample(self):
        while (daemon := Path(f"/proc/{self._pid}")).exists():
            with suppress(OSError):  # one of them has just ended
                lists = (each.read_text().split() for each in daemon.glob("task/*/children"))
                children = [Path("/proc", pid) for pids in lists for pid in pids]
                workers = [c for c in children if "serve()" in (c / "cmdline").read_text()]
                pages = sum(int((p / "statm").read_text().split()[1]) for p in (daemon, *workers))
                self.megabytes = max(self.megabytes, pages * resource.getpagesize() / 1e6)
            time.sleep(0.2)


def measure(bench, project, files, stamping):
    """Rows of a name, seconds, the unit of its target, and perhaps each run in that unit."""

    def hook(payload):
        return lambda: bench.cli("hook", "claude-code", stdin=payload)

    def run(*words):
        return lambda: bench.cli(*words, may_fail=True)

    def repeated(action):
        return median(seconds(action) for _ in range(bench.runs))

    def parse_only():
        command = [sys.executable, "-c", PARSE_ONLY, project.grammar]
        subprocess.run(command, input="\n".join(files).encode(), cwd=bench.root, check=True)

    def floor():
        switch(bench, "before")
        return seconds(parse_only)

    def beside_the_floor(timed):
        """The median of the seconds, the unit, and each run over the floors on either side."""
        runs = [(floor(), timed(), floor()) for _ in range(bench.runs)]
        ratios = [2 * own / (before + after) for before, own, after in runs]
        return median(own for _, own, _ in runs), "F", ratios

    def check_alone():
        direct(bench, "check")

    def cold_check():
        forget(bench)
        return seconds(check_alone)

    @contextmanager
    def new_daemon():
        forget(bench)
        with Daemon(bench.daemon.env) as bench.daemon:
            run("check")()
            yield

    def first_check_after_the_switch():
        with new_daemon():
            switch(bench, "after")
            return seconds(run("check"))

    def hooks_alone(*events):
        return max(seconds(partial(direct, bench, "hook", "claude-code", stdin=e)) for e in events)

    def peak():
        return max(sampled.megabytes, bench.daemon_megabytes("VmHWM"))

    sampled = Peak(bench.daemon.pid)
    yield "P", median(bench.p() for _ in range(21)), "P"
    yield "F", repeated(parse_only), "F"
    yield "`anchor-resolve --all`, stamping, no daemon", stamping, "F"
    yield "`check`, nothing cached, no daemon", *beside_the_floor(cold_check)
    yield "`check`, no daemon, cache on disk warm", repeated(check_alone), "P"
    forget(bench)
    yield "Session-start hook, nothing cached", seconds(hook(event("SessionStart"))), "s"
    run("check")()
    yield "Session-start hook, warm", repeated(hook(event("SessionStart"))), "P"
    yield "Hook after a shell command, nothing changed", repeated(hook(SHELL)), "P"
    yield "Stop hook, nothing changed", repeated(hook(event("Stop"))), "P"
    yield "`check`, nothing changed", repeated(run("check")), "P"
    yield "The first `symbols`", seconds(run("symbols", project.symbol)), "F"
    switch(bench, "after")
    run("check")()
    yield "`check` after the switch, the same again", repeated(run("check")), "P"
    yield "Peak of the daemon and its workers so far", peak(), "MB"
    for words in ("settle --list", "review --since before", "match --git before..after"):
        yield f"`{words}`, first", seconds(run(*words.split())), "F"
        yield f"`{words}`, again", seconds(run(*words.split())), "P"
    yield "The peak after those", peak(), "MB"
    cold = median(cold_check() for _ in range(bench.runs))
    yield "`check`, nothing cached, no daemon, after the switch", cold, "F"
    yield "`check`, no daemon, cache on disk warm, after the switch", repeated(check_alone), "P"
    bench.cli("daemon", "stop")
    yield "`check`, first after the switch", *beside_the_floor(first_check_after_the_switch)
    with new_daemon():
        hook(event("SessionStart"))()
        switch(bench, "after")
        yield "Hook after the checkout, nothing cached for it", seconds(hook(SHELL)), "s"
        yield "Stop hook, right after that", seconds(hook(event("Stop"))), "s"
    switch(bench, "before")
    forget(bench)
    slowest = hooks_alone(event("SessionStart"), *[SHELL] * 6)
    switch(bench, "after")
    slowest = max(slowest, hooks_alone(*[SHELL] * 3, event("Stop")))
    yield "The slowest of 11 hooks with no daemon, from nothing cached", slowest, "s"


@contextmanager
def empty_bench(runs):
    with short_directory() as scratch:
        for name in ("home", "run", "work"):
            (scratch / name).mkdir(mode=0o700)
        env = hermetic_env(scratch / "home", scratch / "run")
        env |= {"STRAUSS_KB_SOCKET": str(scratch / "run/kbd.sock")}
        for name in ("PYTHONDONTWRITEBYTECODE", "XDG_CACHE_HOME"):
            env.pop(name, None)
        with Daemon(env) as daemon:
            yield Bench(scratch / "work", 0, runs, daemon)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="*", default=[*PROJECTS])
    parser.add_argument("--copies", type=int, default=1)
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    for name in options.projects:
        project, units = PROJECTS[name], {"s": 1, "MB": 1}
        print(f"| {name}, {ANCHORS * options.copies:,} anchors | Measured | ms |\n|---|--:|--:|")
        with empty_bench(options.runs) as bench:
            for row, value, unit, *each_run in measure(
                bench, project, *prepare(bench, project, options.copies)
            ):
                units.setdefault(unit, value)
                time_taken = "" if unit == "MB" else f"{value * 1000:,.0f}"
                ratios = next(iter(each_run), [value / units[unit]])
                spread = f" ({min(ratios):.1f} to {max(ratios):.1f})" * (len(ratios) > 1)
                print(
                    f"| {row} | {median(ratios):,.1f} {unit}{spread} | {time_taken} |", flush=True
                )


if __name__ == "__main__":
    main()
