"""`strauss-kb-lsp`: the entry point, which must start without the optional extra."""

import argparse
import signal
import sys
from importlib.util import find_spec

from strauss_kb_clients.connection import use_utf8_paths
from strauss_kb_clients.version import VERSION


def main() -> None:
    use_utf8_paths()
    parser = argparse.ArgumentParser(
        prog="strauss-kb-lsp",
        description="Show records and drift in an editor, over standard input and output.",
        epilog="STRAUSS_KB_ACTOR names the writer in the log (default: lsp).",
    )
    parser.add_argument("-v", "--version", action="version", version=VERSION)
    parser.add_argument("--stdio", action="store_true", help="the only transport, and the default")
    parser.parse_args()
    if find_spec("pygls") is None:
        sys.exit(
            "strauss-kb-lsp: error: the lsp extra is not installed. "
            "Install strauss-kb again from its clone, with '.[lsp]' in place of the dot."
        )
    from strauss_kb_clients.lsp_server import serve

    # A KeyboardInterrupt would wait for the thread that is blocked on standard input.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    serve()
