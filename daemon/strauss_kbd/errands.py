"""The requests under way on one connection, which their client can cancel or walk away from."""

import socket
from collections.abc import Callable

import msgspec
from msgspec import Struct

from strauss_kb.core.disk.errand import Errand
from strauss_kbd import jsonrpc
from strauss_kbd.openrpc import OwnMethod

CANCEL = "request.cancel"


class Cancel(Struct, forbid_unknown_fields=True):
    id: jsonrpc.Id


class Errands:
    def __init__(self) -> None:
        self._under_way: dict[Errand, jsonrpc.Message] = {}

    def methods(self) -> list[OwnMethod]:
        return [OwnMethod(CANCEL, Cancel, self._cancel)]

    def begin(
        self, message: jsonrpc.Message, client: socket.socket, notify: Callable[[bytes], None]
    ) -> Errand:
        """The sender of a notification or a batch need not wait for it."""

        def show(text: str) -> None:
            if isinstance(message, jsonrpc.Request) and _wants_progress(message):
                params = {"id": message.id, "text": text}
                note = {"jsonrpc": "2.0", "method": "request.progress", "params": params}
                notify(msgspec.json.encode(note) + b"\n")

        is_awaited = jsonrpc.may_overlap(message)
        errand = Errand(lambda: _has_left(client), show) if is_awaited else Errand()
        self._under_way[errand] = message
        return errand

    def end(self, errand: Errand) -> None:
        del self._under_way[errand]

    def drop_all(self) -> int:
        """Gives the number that are publishing, and so go on."""
        return sum(not errand.drop() for errand in self._under_way)

    def _cancel(self, cancel: Cancel) -> jsonrpc.Reply:
        """Drop a request of this connection. The result is {dropped}: false if it has ended, or
        has begun to publish and will finish. Either way the request gets its own reply."""
        dropped = [
            errand.drop()
            for errand, message in self._under_way.copy().items()
            if isinstance(message, jsonrpc.Request) and message.id == cancel.id
        ]
        return jsonrpc.Reply({"dropped": bool(dropped) and all(dropped)})


def _wants_progress(request: jsonrpc.Request) -> bool:
    params = request.params if request.method == "cli.run" else None
    return isinstance(params, dict) and params.get("progress") is True


def _has_left(client: socket.socket) -> bool:
    """One that has only closed its sending side still waits, so the end of input says nothing."""
    try:
        client.send(b"")
    except BlockingIOError:
        pass
    except OSError:
        return True
    return False
