"""`strauss-kbd`: serve the command table at the user's socket, in the foreground."""

import argparse
import logging
import os
import sys
from typing import NoReturn

from strauss_kb_clients.address import EXIT_TAKEN, socket_path, unusable
from strauss_kb_clients.version import VERSION
from strauss_kbd.endpoint import Endpoint, Taken


def main() -> None:
    path = os.path.abspath(_parser().parse_args().socket or socket_path())
    logging.basicConfig(level=logging.INFO, format="strauss-kbd: %(message)s")
    os.chdir("/")  # so that it keeps no checkout or mount busy
    try:
        with Endpoint(path) as endpoint:
            # Imported only now, so that of many daemons started at once the losers leave quickly.
            from strauss_kbd.server import run

            run(endpoint)
    except Taken:
        _fail(f"a daemon already has {path!r}. Run `strauss-kb daemon stop` first.", EXIT_TAKEN)
    except OSError as error:
        _fail(unusable(path, error), 1)
    except KeyboardInterrupt:  # during start-up; later it is a signal the server handles
        sys.exit(130)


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
    return parser


def _fail(message: str, exit_code: int) -> NoReturn:
    print(f"strauss-kbd: error: {message}", file=sys.stderr)
    sys.exit(exit_code)
