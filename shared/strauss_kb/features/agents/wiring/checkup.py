"""`setup --check`. It runs in the caller's own process, so PATH is the caller's.

Only our own two programs are started, and never a command that the workspace's files give.
"""

import json
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal

from strauss_kb.errors import KbError
from strauss_kb.features.agents.runtimes.runtime import Runtime
from strauss_kb.features.agents.wiring.plan import Plan
from strauss_kb.features.agents.wiring.targets import NAME, PIN, SERVER, Choices, entries_for, wire

State = Literal["not set up", "out of date", "set up", "unreadable"]

_SECONDS = 30
_HELLO = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "initialize",
    "params": {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "strauss-kb setup", "version": "0"},
    },
}


def state_of(workspace: Path, runtime: Runtime) -> tuple[State, list[str]]:
    """Whether the files are as this release writes them, and else what is wrong."""
    try:
        plan = Plan(workspace)
        own = [
            each for each in entries_for(runtime, Choices()) if each.label not in ("skill", "pin")
        ]
        if all(plan.owner(entry) == "nobody" for entry in own):
            return "not set up", [f"it is not set up: run `{NAME} setup {runtime.name}`"]
        choices = _choices(workspace, runtime)
        wire(plan, runtime, choices)
    except KbError as error:
        return "unreadable", [error.message]
    again = " ".join([NAME, "setup", runtime.name, *choices.flags])
    problems = [
        f"{file} is out of date ({', '.join(labels)}): run `{again}`"
        for file, labels in plan.edited.items()
    ]
    return "out of date" if problems else "set up", problems


def users_own(workspace: Path, runtime: Runtime) -> list[str]:
    plan = Plan(workspace)
    return [
        f"your own {entry.label} in {entry.file} was not checked"
        for entry in entries_for(runtime, Choices())
        if entry is not PIN and plan.owner(entry) == "user"
    ]


def _choices(workspace: Path, runtime: Runtime) -> Choices:
    """The flags that setup was given, as the hooks show them."""
    plan = Plan(workspace)
    text = plan.text(runtime.hooks_file)
    chosen = Choices("--deny-reads" in text, "--guard" in text)
    for choices in (chosen, chosen._replace(no_stop=True)):
        wire(plan := Plan(workspace), runtime, choices)
        if runtime.hooks_file not in plan.edited:
            return choices
    return chosen


def off_path(*programs: str) -> list[str]:
    return [
        f"{name} is not on PATH: add the folder that it is installed in"
        for name in programs
        if not shutil.which(name)
    ]


def programs_problems(workspace: Path, runtimes: list[str]) -> Iterator[str]:
    """Whether the commands on PATH start, and know these runtimes."""
    yield from off_path(NAME, SERVER[0])
    if found := shutil.which(NAME):
        usage = _output([NAME, "hook", "--help"], workspace)
        if not all(word in usage for word in ("--guard", *runtimes)):
            yield f"{found} is broken, or older than these hooks: install it again"
    if found := shutil.which(SERVER[0]):
        reply = _output([*SERVER], workspace, json.dumps(_HELLO) + "\n")
        if "serverInfo" not in reply:
            yield f"{found} does not answer: run it to see why"


def _output(argv: list[str], cwd: Path, stdin: str = "") -> str:
    with suppress(OSError, subprocess.TimeoutExpired):
        done = subprocess.run(
            argv, input=stdin.encode(), capture_output=True, cwd=cwd, timeout=_SECONDS
        )
        return done.stdout.decode(errors="replace")
    return ""
