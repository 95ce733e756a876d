"""A JSON-RPC client that shares no code with the product's."""

import json
import socket


class RpcError(Exception):
    def __init__(self, error):
        super().__init__(error["message"])
        self.code = error["code"]
        self.message = error["message"]
        self.data = error.get("data") or {}


class RpcClient:
    def __init__(self, path, timeout=60):
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.settimeout(timeout)
        try:
            self.socket.connect(str(path))
        except OSError:
            self.socket.close()
            raise
        self.lines = self.socket.makefile("rb")
        self.notifications = []
        self.last_id = 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self.lines.close()
        self.socket.close()

    def send(self, message):
        """Send bytes as they are, and anything else as a line of JSON."""
        raw = message if isinstance(message, bytes) else json.dumps(message).encode() + b"\n"
        self.socket.sendall(raw)

    def receive(self):
        """The next reply. Notifications met on the way go to `notifications`."""
        while line := self.lines.readline():
            message = json.loads(line)
            if "method" not in message:
                return message
            self.notifications.append(message)
        raise ConnectionError("the daemon closed the connection")

    def call(self, method, params=None):
        self.last_id += 1
        self.send({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params or {}})
        reply = self.receive()
        if "error" in reply:
            raise RpcError(reply["error"])
        assert reply["id"] == self.last_id
        return reply["result"]
