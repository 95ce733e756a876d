"""`strauss-kb daemon ...`: the verbs that are about the daemon, not about a base."""

import json
import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Any, NamedTuple

from strauss_kb.errors import did_you_mean
from strauss_kb_clients import units
from strauss_kb_clients.address import EXIT_TAKEN, INSTALLED, socket_path, unusable
from strauss_kb_clients.connection import (
    PATIENT_SECONDS,
    Connection,
    Down,
    Failure,
    Silent,
    Unavailable,
)
from strauss_kb_clients.launch import Taken, is_claimed, spawn
from strauss_kb_clients.version import VERSION

START_SECONDS = 30.0
POLL_SECONDS = 0.02
SIGTERM_SECONDS = 3.0

HELP = """\
usage: strauss-kb daemon start|status|stop|install|uninstall [--json]

The daemon keeps records and the search index in memory, so that commands answer at once.
It starts by itself when first needed, and every command works without it.

  start      Start it unless it is running, and return once it answers.
  status     Show its pid, version, uptime, memory, log, bases and request counts.
             Exits 1 if it is not running.
  stop       Stop it. Requests under way get 15 seconds; a hung daemon is killed.
  install    Place systemd user units that start it on demand. This is optional.
  uninstall  Remove those units.

  --json     Print JSON.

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
        if mismatch := _mismatch(running):
            raise Failure("conflict", mismatch)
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
            f"memory: {running['memoryBytes'] / 1e6:.0f} MB",
            f"log: {running['log'] or 'none, as it could not be opened'}",
            f"started by systemd: {'yes' if running['socketActivated'] else 'no'}",
            f"subscribers: {running['subscribers']}",
            f"requests: {sum(running['requests'].values())}",
            *(f"  {method}: {count}" for method, count in running["requests"].items()),
            f"bases held: {len(running['bases'])}",
            *(
                f"  {base['path']!r}: records {base['records']}, watch {base['watch']}"
                for base in running["bases"]
            ),
        ]
    return Outcome({"running": True, **running}, "\n".join([*lines, _mismatch(running)]).strip())


def _mismatch(running: dict[str, Any]) -> str:
    if (running["version"], running.get("installed")) == (VERSION, INSTALLED):
        return ""
    return (
        f"this installation, of version {VERSION}, does not use the running daemon, which is "
        f"another's, of version {running['version']}. Run `strauss-kb daemon stop` first."
    )


def stop(path: str) -> Outcome:
    if stopped := _ask(path, "daemon.stop"):
        text = f"Stopped the daemon (pid {stopped['pid']})."
        return Outcome({"running": False, "stopped": True, "pid": stopped["pid"]}, text)
    return Outcome({"running": False, "stopped": False}, "The daemon is not running.")


def install(_: str) -> Outcome:
    if sys.platform != "linux":
        raise Failure("refused", "systemd needs Linux. Here the daemon starts by itself.")
    outcome = _change_units(units.place, "Wrote", units.AFTER_INSTALL)
    if os.environ.get("STRAUSS_KB_SOCKET"):
        advice = "The units listen at the default socket. Unset STRAUSS_KB_SOCKET to use them."
        return Outcome(outcome.value | {"notice": advice}, f"{outcome.text}\n{advice}")
    return outcome


def uninstall(_: str) -> Outcome:
    return _change_units(units.remove, "Removed", units.AFTER_UNINSTALL)


VERBS = {"start": start, "status": status, "stop": stop, "install": install, "uninstall": uninstall}


def _change_units(change: Callable[[], list[Path]], did: str, commands: list[str]) -> Outcome:
    try:
        files = [str(path) for path in change()]
    except OSError as error:
        problem = f"cannot change {error.filename or 'the units'!r}: {error.strerror}."
        raise Failure("io", f"{problem} Fix that and try again.") from None
    if not files:
        return Outcome({"files": [], "next": []}, "No units are installed.")
    lines = [*(f"{did} {file}" for file in files), "Now run:", *(f"  {each}" for each in commands)]
    return Outcome({"files": files, "next": commands}, "\n".join(lines))


def _choose(words: list[str]) -> Callable[[str], Outcome]:
    if len(words) == 1 and words[0] in VERBS:
        return VERBS[words[0]]
    if stray := [word for word in words if word not in VERBS]:
        problem = f"unknown argument {stray[0]!r}.{did_you_mean(stray[0], [*VERBS, '--json'])}"
    else:
        problem = f"give one of {', '.join(VERBS)}."
    raise Failure("invalid-input", f"daemon: {problem} See `strauss-kb daemon --help`.")


def _ask(path: str, method: str) -> dict[str, Any] | None:
    """The result, or None when no daemon runs. One that is starting is waited for."""
    deadline = time.monotonic() + START_SECONDS
    while True:
        try:
            # There is no greeting: any version will do.
            with Connection(path, PATIENT_SECONDS) as daemon:
                result: dict[str, Any] = daemon.request(method, {})["result"]
                return result
        except Unavailable as reason:
            if method == "daemon.stop" and isinstance(reason, Silent) and _end(reason.pid, path):
                return {"pid": reason.pid}
            down = isinstance(reason, Down)
            if down and not is_claimed(path):
                return None
            if not down or time.monotonic() > deadline:
                raise Failure(
                    "unavailable",
                    f"the daemon at {path!r} {'is stuck starting' if down else reason}. "
                    "Commands work without it; STRAUSS_KB_SOCKET chooses another socket.",
                ) from None
        time.sleep(POLL_SECONDS)


def _end(pid: int | None, path: str) -> bool:
    """Stop a daemon that does not answer. Whether the socket's owner was one."""
    if pid is None or not _is_a_daemon(pid):
        return False
    with suppress(ProcessLookupError):
        os.kill(pid, signal.SIGTERM)
        os.kill(pid, signal.SIGCONT)  # a paused one can then finish its write
        if not _is_given_up(path):
            os.kill(pid, signal.SIGKILL)
    return _is_given_up(path)


def _is_a_daemon(pid: int) -> bool:
    """A socket that systemd passed on still names systemd as its owner."""
    try:
        words = Path(f"/proc/{pid}/cmdline").read_bytes().split(b"\0")
    except OSError:
        return sys.platform != "linux"
    return any(os.path.basename(word) in (b"strauss_kbd", b"strauss-kbd") for word in words)


def _is_given_up(path: str) -> bool:
    deadline = time.monotonic() + SIGTERM_SECONDS
    while (claimed := is_claimed(path)) and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)
    return not claimed


def _spawn_and_wait(path: str) -> dict[str, Any]:
    deadline = time.monotonic() + START_SECONDS
    while time.monotonic() < deadline:
        try:
            child = spawn(path)
        except Taken:  # another is starting up, and that one will do
            child = None
        except OSError as error:
            raise Failure("io", unusable(path, error)) from None
        if running := _ask(path, "daemon.status"):
            return running
        if child and child.wait() != EXIT_TAKEN:
            break
    raise Failure("unavailable", "the daemon did not start. Run `strauss-kbd` to see why.")
