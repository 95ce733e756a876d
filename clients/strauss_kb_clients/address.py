"""What both ends of the socket agree on: where it is, who may use it, how much it carries.

On the CLI's fast path: see `cli` for what may be imported.
"""

import _socket
import os
import sys


def installed() -> str:
    """Tells builds of one version apart, even where installers fix times or share files."""
    folder, file = os.stat(os.path.dirname(__file__)), os.stat(__file__)
    return f"{folder.st_dev:x}-{folder.st_ino:x}-{file.st_ino:x}-{file.st_mtime_ns:x}"


INSTALLED = installed()

MAX_MESSAGE_BYTES = 16 * 1024 * 1024
MAX_PATH_BYTES = 107 if sys.platform == "linux" else 103

# `strauss-kbd` exits with this when another daemon has the socket.
EXIT_TAKEN = 3


def socket_path() -> str:
    if chosen := os.environ.get("STRAUSS_KB_SOCKET"):
        return os.path.abspath(chosen)
    runtime = os.environ.get("XDG_RUNTIME_DIR", "")
    if os.path.isabs(runtime):
        return os.path.join(runtime, "strauss-kb", "kbd.sock")
    return f"/tmp/strauss-kb-{os.geteuid()}/kbd.sock"


def mcp_mark(path: str) -> str:
    """A daemon that finds this file loads the MCP SDK as it starts. Others save the memory."""
    return f"{path}.mcp"


def prepare_folder(path: str) -> None:
    """Make the socket's folder. Raises OSError if no private socket can live at `path`."""
    folder = os.path.dirname(path)
    os.makedirs(folder, mode=0o700, exist_ok=True)
    # Checked, never repaired: the folder may be one the user keeps other things in.
    found = os.lstat(folder)
    if os.path.islink(folder) or found.st_uid != os.geteuid() or found.st_mode & 0o077:
        raise OSError("its folder must be yours, with mode 700, and not a symlink")


def connect(sock: _socket.socket, path: str) -> None:
    if len(os.fsencode(path)) <= MAX_PATH_BYTES:
        sock.connect(path)
        return
    link = _short_link(path)
    try:
        sock.connect(link)
    finally:
        os.unlink(link)


def bind(sock: _socket.socket, path: str) -> None:
    if len(os.fsencode(path)) <= MAX_PATH_BYTES:
        sock.bind(path)
        return
    link = _short_link(os.path.dirname(path))
    try:
        provisional = os.path.join(link, os.path.basename(link))  # the last name may be long too
        sock.bind(provisional)
        os.rename(provisional, path)
    finally:
        os.unlink(link)


def _short_link(target: str) -> str:
    """A passing name that fits a socket address. Not under TMPDIR, which may be long itself."""
    link = f"/tmp/strauss-kb-{os.urandom(12).hex()}"
    os.symlink(target, link)
    return link


def unusable(path: str, error: OSError) -> str:
    """One line for a socket that cannot be listened on."""
    return (
        f"cannot listen at {path!r}: {error.strerror or error}. "
        "Fix that, or set STRAUSS_KB_SOCKET to another path."
    )


def peer_pid(sock: _socket.socket) -> int | None:
    try:
        if sys.platform == "linux":
            credentials = sock.getsockopt(_socket.SOL_SOCKET, _socket.SO_PEERCRED, 12)
        else:
            credentials = sock.getsockopt(0, 2, 4)  # SOL_LOCAL, LOCAL_PEERPID
    except OSError:
        return None
    return int.from_bytes(credentials[:4], sys.byteorder) or None


def peer_is_us(sock: _socket.socket) -> bool:
    """Whether the other end of a connected socket runs as this user."""
    if sys.platform == "linux":
        credentials = sock.getsockopt(_socket.SOL_SOCKET, _socket.SO_PEERCRED, 12)
    else:
        credentials = sock.getsockopt(0, 1, 128)  # SOL_LOCAL, LOCAL_PEERCRED
    # The uid is the second word of both Linux's ucred and BSD's xucred.
    return int.from_bytes(credentials[4:8], sys.byteorder) == os.geteuid()
