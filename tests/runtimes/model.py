"""A model that plays a script, served on loopback in three vendors' streaming formats."""

import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Call(NamedTuple):
    tool: str
    input: dict | str  # a string is for a free-form tool


class ScriptedModel(ThreadingHTTPServer):
    """Each request that offers tools gets the next move: a Call, or a string to say.

    `by_task` has the moves of sub-agents that work at the same time, by their first message.
    """

    def __init__(self, moves, by_task=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.played = threading.Event()
        self._moves = list(moves)
        self._by_task = {task: list(own) for task, own in (by_task or {}).items()}

    def __enter__(self):
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def move_for(self, request):
        # Codex lists its tools in `input`. With none, the runtime wants a title or a summary.
        if not (request.get("tools") or request.get("input")):
            return "Fine."
        self.requests.append(request)
        first = json.dumps(request.get("messages", [])[:1])
        moves = next((own for task, own in self._by_task.items() if task in first), self._moves)
        move = moves.pop(0) if moves else "The script is over."
        if not self._moves:
            self.played.set()
        return move


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        route = self.path.partition("?")[0]
        dialect = next((each for end, each in _DIALECTS.items() if route.endswith(end)), None)
        if not dialect:
            self.send_error(404)
            return
        move = self.server.move_for(request)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in dialect(move, f"move_{uuid.uuid4().hex}"):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass


def _anthropic(move, name):
    if isinstance(move, Call):
        opened = {"type": "tool_use", "id": name, "name": move.tool, "input": {}}
        filled = {"type": "input_json_delta", "partial_json": json.dumps(move.input)}
    else:
        opened, filled = {"type": "text", "text": ""}, {"type": "text_delta", "text": move}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": name, "type": "message", "role": "assistant", "model": "script", "content": []}
    ending = {"stop_reason": "tool_use" if isinstance(move, Call) else "end_turn"}
    return [
        {"type": "message_start", "message": message | {"usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": opened},
        {"type": "content_block_delta", "index": 0, "delta": filled},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": ending, "usage": usage},
        {"type": "message_stop"},
    ]


def _openai(move, name):
    if isinstance(move, Call):
        item = {"type": "custom_tool_call", "call_id": name, "name": move.tool, "input": move.input}
    else:
        content = [{"type": "output_text", "text": move}]
        item = {"type": "message", "id": name, "role": "assistant", "content": content}
    return [
        {"type": "response.created", "response": {"id": name}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": name}},
    ]


def _google(move, name):
    if isinstance(move, Call):
        part = {"functionCall": {"id": name, "name": move.tool, "args": move.input}}
    else:
        part = {"text": move}
    return [
        {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}
    ]


_DIALECTS = {"/messages": _anthropic, "/responses": _openai, ":streamGenerateContent": _google}
