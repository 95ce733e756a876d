"""Placing the systemd user units, with the path of this installation in them."""

import os
import re
from pathlib import Path

from strauss_kb_clients.connection import Failure
from strauss_kb_clients.launch import daemon_command, xdg_folder

SOCKET, SERVICE = "strauss-kb.socket", "strauss-kb.service"
BANNER = b"# Placed by `strauss-kb daemon install`."

AFTER_INSTALL = ["systemctl --user daemon-reload", f"systemctl --user enable --now {SOCKET}"]
AFTER_UNINSTALL = [f"systemctl --user stop {SOCKET} {SERVICE}", "systemctl --user daemon-reload"]


def place() -> list[Path]:
    units = _our_paths()
    command = f"ExecStart={exec_start(daemon_command())}"
    for unit in units:
        text = (_templates() / unit.name).read_text("utf-8")
        unit.parent.mkdir(parents=True, exist_ok=True)
        unit.write_bytes(os.fsencode(text.replace("ExecStart=strauss-kbd", command)))
    return units


def remove() -> list[Path]:
    units = _our_paths()
    # `systemctl disable` would remove this link, but not once its unit is gone.
    enabling_link = units[0].parent / "sockets.target.wants" / SOCKET
    present = [path for path in [enabling_link, *units] if os.path.lexists(path)]
    for path in present:
        path.unlink()
    return present


def exec_start(command: list[str]) -> str:
    """A command in systemd's quoting."""
    # systemd takes these characters in an argument, but not in the program's own path.
    if re.search(r"""["'\\$\x00-\x1f\x7f]""", command[0]):
        command = ["/usr/bin/env", *command]
    return " ".join(map(_quoted, command))


def _quoted(word: str) -> str:
    if re.fullmatch(r"[\w/.-]+", word):
        return word
    escaped = re.sub(r'["\\\x00-\x1f\x7f]', lambda found: f"\\x{ord(found[0]):02x}", word)
    return '"' + escaped.replace("%", "%%").replace("$", "$$") + '"'


def _our_paths() -> list[Path]:
    folder = xdg_folder("XDG_CONFIG_HOME", ".config") / "systemd/user"
    units = [folder / SOCKET, folder / SERVICE]
    for unit in units:
        if unit.exists() and not unit.read_bytes().startswith(BANNER):
            problem = f"{str(unit)!r} was not placed by strauss-kb. Move it away first."
            raise Failure("conflict", problem)
    return units


def _templates() -> Path:
    package = Path(__file__).parent
    in_wheel, in_checkout = package / "systemd", package.parents[1] / "systemd"
    return in_wheel if in_wheel.is_dir() else in_checkout
