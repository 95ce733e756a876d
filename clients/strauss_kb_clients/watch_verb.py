"""`strauss-kb watch`: print a base's changes and drift as they happen."""

import argparse
import json
import sys
import time
from typing import NoReturn

from strauss_kb.core.format.text import counted, few, flatten
from strauss_kb.errors import did_you_mean
from strauss_kb_clients.connection import Failure, describe_caller
from strauss_kb_clients.watching import KINDS, Json, events

MAX_IDS_SHOWN = 20

HELP = """\
usage: strauss-kb watch [--json] [--bundle PATH]

Print a line whenever records are added, changed or removed, drift from their code or sources,
or settle again. It starts the daemon if needed, and runs until Ctrl-C.

  --json         Print each event as one line of JSON, with every id.
  --bundle PATH  The base. Default: .strauss/kb in the workspace.
"""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise Failure("invalid-input", f"watch: {message} See `strauss-kb watch --help`.")


def run(words: list[str]) -> tuple[str, str, int]:
    """Standard output, standard error and the exit code, once there is no more to print."""
    if {"-h", "--help"} & set(words):
        return HELP, "", 0
    options = _options(words)
    for event in events(options.bundle, describe_caller("unknown"), _announce):
        text = json.dumps(event) if options.json else _readable(event)
        try:
            sys.stdout.buffer.write(f"{text}\n".encode())
            sys.stdout.buffer.flush()
        except BrokenPipeError:  # `| head` has seen enough
            break
        except OSError as error:
            raise Failure("io", f"cannot write the output: {error.strerror}.") from None
    return "", "", 0


def _options(words: list[str]) -> argparse.Namespace:
    parser = _Parser(add_help=False, allow_abbrev=False, exit_on_error=False)
    parser.add_argument("verb")
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--bundle")
    try:
        options, stray = parser.parse_known_args(words)
    except argparse.ArgumentError as error:
        parser.error(f"{error}.")
    if stray:
        hint = did_you_mean(stray[0], ["--json", "--bundle"])
        parser.error(f"unknown argument {stray[0][:80]!r}.{hint}")
    return options


def _announce(response: Json) -> None:
    base = response["result"]
    state = counted(len(base["versions"]), "record")
    if base["drifted"]:
        state += f"; drifted now: {few(base['drifted'], MAX_IDS_SHOWN)}"
    for line in (*response.get("notices", ()), f"watching {base['bundlePath']} ({state})"):
        print(f"strauss-kb: {flatten(line)}", file=sys.stderr, flush=True)


def _readable(event: Json) -> str:
    now = time.strftime("%H:%M:%S")
    return "\n".join(
        f"{now}  {kind:<7}  {flatten(few(event[kind], MAX_IDS_SHOWN))}"
        for kind in KINDS
        if event[kind]
    )
