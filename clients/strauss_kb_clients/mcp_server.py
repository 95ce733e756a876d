"""`strauss-kb-mcp`: an MCP conversation on standard input and output, relayed to the daemon.

The SDK takes about a second to import, and a runtime's first request does not wait for a server.
So this module and `mcp_relay` import neither it nor the engine.
"""

import os
import select
import signal
import sys
from contextlib import suppress

from strauss_kb_clients.address import INSTALLED, installed, mcp_mark, prepare_folder, socket_path
from strauss_kb_clients.connection import decode, encode, use_utf8_paths
from strauss_kb_clients.mcp_relay import Conversation
from strauss_kb_clients.version import VERSION

TYPE_CHECKING = False
if TYPE_CHECKING:
    from strauss_kb.dispatch.mcp.tools import ToolSet

# Hands a conversation to the release that has replaced this one, so every release must read it.
OPENING = "STRAUSS_KB_MCP_OPENING"
PARENT_CHECK_SECONDS = 1.0
LAST_REPLIES_CHECK_MS = 10
NOT_JSON = {"code": -32700, "message": "send one JSON object per line"}


def main() -> None:
    use_utf8_paths()
    opening = os.environ.pop(OPENING, None)
    conversation = Conversation(_tool_set(), decode(os.fsencode(opening)) if opening else None)
    _have_daemons_load_the_sdk()
    try:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, signal.default_int_handler)
        _serve(conversation)
    except KeyboardInterrupt:
        pass
    conversation.end()
    os._exit(0)


def _tool_set() -> "ToolSet":
    # argparse takes longer to import than a relayed handshake takes to answer.
    if sys.argv[1:] in ([], ["--tools", "core"]):
        return "core" if sys.argv[1:] else "all"
    import argparse

    parser = argparse.ArgumentParser(
        prog="strauss-kb-mcp",
        description="Serve the knowledge base to an MCP client over standard input and output.",
        epilog="STRAUSS_KB_ACTOR names the writer in the log (default: mcp).",
    )
    parser.add_argument("-v", "--version", action="version", version=VERSION)
    parser.add_argument(
        "--tools",
        choices=("all", "core"),
        default="all",
        help="core offers only the tools for everyday work, in fewer tokens (default: all)",
    )
    return "core" if parser.parse_args().tools == "core" else "all"


def _have_daemons_load_the_sdk() -> None:
    if os.environ.get("STRAUSS_KB_DAEMON") != "off":
        with suppress(OSError):
            prepare_folder(path := socket_path())
            os.close(os.open(mcp_mark(path), os.O_WRONLY | os.O_CREAT | os.O_NOFOLLOW, 0o600))


def _serve(conversation: Conversation) -> None:
    """Until the input ends and its requests are answered, or the client goes."""
    parent, unread = os.getppid(), bytearray()
    while os.getppid() == parent:  # another process may hold the pipe open after the client
        if not select.select([0], [], [], PARENT_CHECK_SECONDS)[0]:
            continue
        if not unread and not conversation.calls:
            _follow_an_upgrade(conversation)
        chunk = os.read(0, 65536)
        unread += chunk
        if b"\n" in chunk or not chunk:
            *lines, unread = (unread if chunk else unread + b"\n").split(b"\n")
            for line in filter(None, map(bytearray.strip, lines)):
                _hear(conversation, line)
        if not chunk:
            break
    reader_gone = select.poll()
    reader_gone.register(1, 0)
    while conversation.calls and os.getppid() == parent:
        if reader_gone.poll(LAST_REPLIES_CHECK_MS):
            return


def _hear(conversation: Conversation, line: bytearray) -> None:
    try:
        message = decode(line.decode(errors="replace").removeprefix("\ufeff").encode())
        encode(message)  # half a surrogate pair is JSON, but no text
    except (ValueError, RecursionError):
        conversation.say({"jsonrpc": "2.0", "id": None, "error": NOT_JSON})
    else:
        conversation.hear(message)


def _follow_an_upgrade(conversation: Conversation) -> None:
    """Become the program that is installed now. Its daemon would not serve this one."""
    with suppress(OSError):  # it is halfway installed, or gone
        if installed() == INSTALLED:
            return
        import subprocess

        program = [sys.executable, *sys.orig_argv[1:]]
        trial = subprocess.run([*program, "--version"], input=b"", capture_output=True)
        if trial.returncode == 0:
            opening = os.fsdecode(encode(conversation.opening)) if conversation.opening else ""
            os.execve(sys.executable, program, os.environ | {OPENING: opening})
