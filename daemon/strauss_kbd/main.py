"""`strauss-kbd`: serve the command table at the user's socket, in the foreground."""

import argparse
import logging
import os
import sys
from pathlib import Path
from typing import NoReturn

from strauss_kb_clients.address import EXIT_TAKEN, socket_path, unusable
from strauss_kb_clients.connection import INLINE_GIT_CONFIG, use_utf8_paths
from strauss_kb_clients.launch import Taken, log_path
from strauss_kb_clients.version import VERSION
from strauss_kbd.endpoint import ActivatedEndpoint, Endpoint
from strauss_kbd.lifetime import Activity, Installation, Lifetime
from strauss_kbd.logfile import start_logging
from strauss_kbd.memory import tune_allocator

IDLE_SECONDS = 30 * 60
CHECK_SECONDS = 3
# Beside a busy thread, each system call waits this long for the GIL, and a hook makes hundreds.
SWITCH_SECONDS = 0.0001


def main() -> None:
    use_utf8_paths()
    options = _parser().parse_args()
    path = os.path.abspath(options.socket or socket_path())
    wanted_log = Path(os.path.abspath(options.log or log_path()))
    os.chdir("/")  # so that it keeps no checkout or mount busy
    for name in INLINE_GIT_CONFIG:  # whoever started it does not speak for its callers
        os.environ.pop(name, None)
    tune_allocator()
    sys.setswitchinterval(SWITCH_SECONDS)
    try:
        with ActivatedEndpoint() if _activated() else Endpoint(path, options.lock_fd) as endpoint:
            path, log_file = endpoint.path, start_logging(wanted_log)
            installation = Installation(watched=options.check_seconds <= CHECK_SECONDS)
            lifetime = Lifetime(
                endpoint, installation, Activity(), options.idle_seconds, options.check_seconds
            )
            # Imported only now, so that an upgrade in the middle of it is noticed.
            from strauss_kbd.server import run

            run(lifetime, log_file)
    except Taken:
        problem = f"a daemon or systemd already has {path!r}."
        _fail(f"{problem} Run `strauss-kb daemon stop`, or choose another --socket.", EXIT_TAKEN)
    except OSError as error:
        _fail(unusable(path, error), 1)
    except KeyboardInterrupt:  # during start-up; later it is a signal the server handles
        sys.exit(130)
    except Exception:  # a daemon in the background has only its log to say so in
        logging.exception("crashed")
        sys.exit(1)


def _activated() -> bool:
    return os.environ.get("LISTEN_PID") == str(os.getpid()) and "LISTEN_FDS" in os.environ


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="strauss-kbd",
        description="Run the strauss-kb daemon in the foreground, until SIGTERM or Ctrl-C. "
        "`strauss-kb daemon start` runs it in the background.",
    )
    parser.add_argument("-v", "--version", action="version", version=VERSION)
    parser.add_argument(
        "--socket",
        metavar="PATH",
        help="default: $STRAUSS_KB_SOCKET, else $XDG_RUNTIME_DIR/strauss-kb/kbd.sock",
    )
    parser.add_argument(
        "--log", metavar="PATH", help="default: $XDG_STATE_HOME/strauss-kb/daemon.log"
    )
    parser.add_argument(
        "--idle-seconds",
        type=seconds,
        default=IDLE_SECONDS,
        metavar="N",
        help="exit after this long with no work and no subscriber (default: %(default)s)",
    )
    parser.add_argument(
        "--check-seconds",
        type=seconds,
        default=CHECK_SECONDS,
        metavar="N",
        help="how often to look for a reason to exit (default: %(default)s)",
    )
    parser.add_argument("--lock-fd", type=int, help=argparse.SUPPRESS)  # see `launch.spawn`
    return parser


def seconds(text: str) -> float:
    if not float(text) > 0:
        raise argparse.ArgumentTypeError("give a number above 0")
    return float(text)


def _fail(message: str, exit_code: int) -> NoReturn:
    print(f"strauss-kbd: error: {message}", file=sys.stderr)
    sys.exit(exit_code)
