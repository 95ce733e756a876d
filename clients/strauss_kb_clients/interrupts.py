"""Ctrl-C: stopping the command, and telling the user what became of its write."""

from contextlib import suppress
from typing import Any

from strauss_kb_clients.connection import Connection, Failure, Unavailable

Json = dict[str, Any]

NOTHING_WRITTEN = "interrupted; nothing was written."
TOO_LATE = "interrupted too late: the write had begun, and it has finished."
WRITTEN_SO_FAR = "interrupted after writing; `strauss-kb log` shows what was written."
UNKNOWN = "interrupted, and the daemon did not say whether it wrote. Check `strauss-kb log`."


def stop_in_daemon(daemon: Connection, argv: list[str]) -> tuple[str, Json | None]:
    """What to say, and the command's result if it has one after all."""
    with suppress(Unavailable):  # a daemon that is stopping reads no more, but may still reply
        daemon.send("request.cancel", {"id": 1}, request_id=2)
    if not _may_write(argv):
        return "", None
    try:
        while (response := daemon.receive())["id"] != 1:
            if response["result"]["dropped"]:
                return NOTHING_WRITTEN, None
    except Failure as failure:
        return NOTHING_WRITTEN if failure.code == "cancelled" else UNKNOWN, None
    except (Unavailable, KeyboardInterrupt):
        return UNKNOWN, None
    result = response["result"]
    return (TOO_LATE, result) if "exitCode" in result else (NOTHING_WRITTEN, None)


def stopped_here(argv: list[str], *, has_published: bool) -> str:
    if not _may_write(argv):
        return ""
    return WRITTEN_SO_FAR if has_published else NOTHING_WRITTEN


def _may_write(argv: list[str]) -> bool:
    from strauss_kb.dispatch.argv import command_of

    command = command_of(argv)
    return command is not None and command.writes
