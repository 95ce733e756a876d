"""`strauss-kb daemon start|status|stop`: the verbs that are about the daemon, not about a base."""

import json
import time
from collections.abc import Callable
from datetime import timedelta
from typing import Any, NamedTuple

from strauss_kb.errors import did_you_mean
from strauss_kb_clients.address import EXIT_TAKEN, socket_path, unusable
from strauss_kb_clients.connection import PATIENT_SECONDS, Connection, Down, Failure, Unavailable
from strauss_kb_clients.launch import spawn
from strauss_kb_clients.version import VERSION

START_SECONDS = 30.0
POLL_SECONDS = 0.02

HELP = """\
usage: strauss-kb daemon start|status|stop [--json]

The daemon keeps records and the search index in memory, so that commands answer at once.
It starts by itself when first needed, and every command works without it.

  start    Start it unless it is running, and return once it answers.
  status   Show its pid, version and the bases it holds. Exits 1 if it is not running.
  stop     Stop it. Requests under way are finished first.

  --json   Print JSON.

environment:
  STRAUSS_KB_DAEMON   auto (default): use the daemon, and start it when it is down.
                      off: never use it. require: fail without it.
  STRAUSS_KB_SOCKET   The socket's path, in a folder that only you can open.
                      Default: $XDG_RUNTIME_DIR/strauss-kb/kbd.sock
"""


class Outcome(NamedTuple):
    value: dict[str, Any]
    text: str
    exit_code: int = 0


def run(words: list[str]) -> tuple[str, str, int]:
    """Standard output, standard error and the exit code."""
    if not words or {"-h", "--help"} & set(words):
        return HELP, "", 0
    outcome = _choose([word for word in words if word != "--json"])(socket_path())
    text = json.dumps(outcome.value, indent=2, ensure_ascii=False)
    return f"{text if '--json' in words else outcome.text}\n", "", outcome.exit_code


def start(path: str) -> Outcome:
    if running := _ask(path, "daemon.status"):
        if running["version"] != VERSION:
            raise Failure(
                "conflict",
                f"a daemon of version {running['version']} is running, and this is {VERSION}. "
                "Run `strauss-kb daemon stop` first.",
            )
        text = f"The daemon is already running (pid {running['pid']})."
        return Outcome({"running": True, "started": False, **running}, text)
    running = _spawn_and_wait(path)
    text = f"Started the daemon (pid {running['pid']})."
    return Outcome({"running": True, "started": True, **running}, text)


def status(path: str) -> Outcome:
    running = _ask(path, "daemon.status")
    if not running:
        text = "The daemon is not running. Start it with `strauss-kb daemon start`."
        return Outcome({"running": False, "socket": path}, text, exit_code=1)
    lines = [
        f"The daemon is running (pid {running['pid']}, version {running['version']}).",
        f"socket: {path}",
    ]
    if running["version"] == VERSION:  # only pid and version are the same in every version
        lines += [
            f"uptime: {timedelta(seconds=int(running['uptimeSeconds']))}",
            f"bases held: {len(running['bases'])}",
            *(
                f"  {base['path']!r}: records {base['records']}, watch {base['watch']}"
                for base in running["bases"]
            ),
        ]
    return Outcome({"running": True, **running}, "\n".join(lines))


def stop(path: str) -> Outcome:
    if stopped := _ask(path, "daemon.stop"):
        text = f"Stopped the daemon (pid {stopped['pid']})."
        return Outcome({"running": False, "stopped": True, "pid": stopped["pid"]}, text)
    return Outcome({"running": False, "stopped": False}, "The daemon is not running.")


VERBS = {"start": start, "status": status, "stop": stop}


def _choose(words: list[str]) -> Callable[[str], Outcome]:
    if len(words) == 1 and words[0] in VERBS:
        return VERBS[words[0]]
    if stray := [word for word in words if word not in VERBS]:
        problem = f"unknown argument {stray[0]!r}.{did_you_mean(stray[0], [*VERBS, '--json'])}"
    else:
        problem = f"give one of {', '.join(VERBS)}."
    raise Failure("invalid-input", f"daemon: {problem} See `strauss-kb daemon --help`.")


def _ask(path: str, method: str) -> dict[str, Any] | None:
    """The result, or None when no daemon runs. There is no greeting: any version will do."""
    try:
        with Connection(path, PATIENT_SECONDS) as daemon:
            result: dict[str, Any] = daemon.request(method, {})["result"]
    except Down:
        return None
    except Unavailable as reason:
        raise Failure(
            "unavailable",
            f"the daemon at {path!r} {reason}. "
            "Commands work without it; STRAUSS_KB_SOCKET chooses another socket.",
        ) from None
    return result


def _spawn_and_wait(path: str) -> dict[str, Any]:
    try:
        child = spawn(path)
    except OSError as error:
        raise Failure("io", unusable(path, error)) from None
    deadline = time.monotonic() + START_SECONDS
    # If ours found the socket taken, another is starting up, and that one will do.
    while child.poll() in (None, EXIT_TAKEN) and time.monotonic() < deadline:
        if running := _ask(path, "daemon.status"):
            if running["pid"] != child.pid:
                child.terminate()  # or, still starting, it would undo a `stop` that follows
            return running
        time.sleep(POLL_SECONDS)
    raise Failure("unavailable", "the daemon did not start. Run `strauss-kbd` to see why.")
