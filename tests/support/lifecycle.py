"""A private copy of the product, and ways to watch the daemons that run from it."""

import json
import shutil
import subprocess
import time
from contextlib import suppress
from pathlib import Path

from support.daemon import PATIENCE_SECONDS
from support.driver import Outcome
from support.environment import program

ROOT = Path(__file__).parents[2]
PACKAGES = ("shared/strauss_kb", "daemon/strauss_kbd", "clients/strauss_kb_clients")
QUICK = ("--check-seconds", "0.05")


def install(folder):
    """Copy the packages to `folder`. Returns the variables that make programs use the copy."""
    for package in PACKAGES:
        shutil.copytree(ROOT / package, folder / Path(package).name)
    return {"PYTHONPATH": str(folder)}


def run_cli(env, *argv, cwd="/"):
    done = subprocess.run(
        [program("strauss-kb"), *argv],
        env=env,
        cwd=cwd,
        input="",
        capture_output=True,
        text=True,
        timeout=2 * PATIENCE_SECONDS,
    )
    return Outcome(done.stdout, done.stderr, done.returncode)


def daemon_verb(env, verb):
    done = run_cli(env, "daemon", verb, "--json")
    assert not done.stderr
    return json.loads(done.stdout)


def eventually(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.02)


def started_daemons(env):
    """The pids of the live daemons that clients started for this user."""
    wanted, pids = f"--socket\0{env['XDG_RUNTIME_DIR']}/".encode(), []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if wanted in (process / "cmdline").read_bytes():
                pids.append(int(process.name))
    return pids


def log_file(env):
    return Path(env["XDG_STATE_HOME"], "strauss-kb/daemon.log")
