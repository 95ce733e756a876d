"""JSON-RPC 2.0: a frame to requests, and requests to the line that answers them. No I/O."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple, Protocol

import msgspec
from msgspec import UNSET, Struct, UnsetType

from strauss_kb.core.disk.errand import Dropped, current_errand
from strauss_kb.errors import KbError, did_you_mean
from strauss_kb_clients.address import MAX_MESSAGE_BYTES
from strauss_kbd.framing import BadFrame, Frame

PARSE_ERROR = -32700
INVALID_REQUEST = -32600
METHOD_NOT_FOUND = -32601
INVALID_PARAMS = -32602
INTERNAL_ERROR = -32603
REFUSED = -32000

MAX_BATCH = 10_000

log = logging.getLogger(__name__)

Id = str | int | float | None
Params = dict[str, Any]


class Request(Struct):
    jsonrpc: Literal["2.0"]
    method: str
    params: Params | list[Any] | None = None
    id: Id | UnsetType = UNSET


class Fault(Struct):
    """An error: JSON-RPC's number, and our stable code, which travels as `data.code`."""

    number: int
    code: str
    message: str
    id: Id = None


class Reply(NamedTuple):
    result: object
    notices: Sequence[str] = ()


class Method(Protocol):
    def __call__(self, params: Params, /) -> Reply: ...


Message = Request | Fault | list[Request | Fault]


def parse(frame: Frame) -> Message:
    if frame is BadFrame.TOO_LARGE:
        problem = f"the message is over {MAX_MESSAGE_BYTES >> 20} MiB. Send less at a time."
        return Fault(INVALID_REQUEST, "too-large", problem)
    if frame is BadFrame.UNFINISHED:
        return Fault(PARSE_ERROR, "invalid-input", "end each message with a newline.")
    try:
        value = msgspec.json.decode(frame)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        return Fault(PARSE_ERROR, "invalid-input", f"send one JSON message per line: {error}")
    if not isinstance(value, list) or not value:
        return _request(value)
    if len(value) > MAX_BATCH:
        return Fault(INVALID_REQUEST, "too-large", f"a batch holds at most {MAX_BATCH} requests.")
    return [_request(member) for member in value]


def may_overlap(message: Message) -> bool:
    """Whether later messages may start before this one ends.

    The sender of a notification gets no reply to wait for, so order is all it can rely on.
    """
    return isinstance(message, Request) and message.id is not UNSET


def respond(message: Message, methods: Mapping[str, Method]) -> bytes:
    """Run a message. Returns the line to send, which is empty when no reply is due."""
    if isinstance(message, list):
        replies = [reply for member in message if (reply := _respond(member, methods))]
        return b"[%b]\n" % b",".join(replies) if replies else b""
    reply = _respond(message, methods)
    return reply and reply + b"\n"


def _request(value: object) -> Request | Fault:
    try:
        return msgspec.convert(value, Request)
    except msgspec.ValidationError as error:
        sent = value.get("id") if isinstance(value, dict) else None
        known = sent if type(sent) in (str, int, float) else None
        return Fault(INVALID_REQUEST, "invalid-input", f"not a JSON-RPC request: {error}", known)


def _respond(request: Request | Fault, methods: Mapping[str, Method]) -> bytes:
    if isinstance(request, Fault):
        return _error(request)
    request_id = None if request.id is UNSET else request.id
    outcome = _run(request, request_id, methods)
    if request.id is UNSET:
        return b""
    return _error(outcome) if isinstance(outcome, Fault) else outcome


def _run(request: Request, request_id: Id, methods: Mapping[str, Method]) -> bytes | Fault:
    name, params = request.method, request.params or {}
    if name not in methods:
        problem = f"there is no method {name[:80]!r}.{did_you_mean(name, methods)}"
        return Fault(METHOD_NOT_FOUND, "not-found", f"{problem} See rpc.discover.", request_id)
    if isinstance(params, list):
        return Fault(INVALID_PARAMS, "invalid-input", "give params as an object.", request_id)
    try:
        current_errand().stop_if_dropped()  # while it waited for a worker
        reply = methods[name](params)
        notices = {"notices": reply.notices} if reply.notices else {}
        return _encode(request_id, result=reply.result, **notices)
    except KbError as error:
        number = INVALID_PARAMS if error.code == "invalid-input" else REFUSED
        return Fault(number, error.code, error.message, request_id)
    except Dropped:
        return Fault(REFUSED, "cancelled", "the request was dropped; it wrote nothing.", request_id)
    except Exception as error:
        log.exception("%s failed", name)
        problem = (
            f"a bug in strauss-kb ({type(error).__name__}). "
            "With STRAUSS_KB_DAEMON=off the command shows where."
        )
        return Fault(INTERNAL_ERROR, "internal", problem, request_id)


def _error(fault: Fault) -> bytes:
    # A message may quote a file name that is not UTF-8.
    message = fault.message.encode(errors="backslashreplace").decode()
    error = {"code": fault.number, "message": message, "data": {"code": fault.code}}
    return _encode(fault.id, error=error)


def _encode(request_id: Id, **members: object) -> bytes:
    return msgspec.json.encode({"jsonrpc": "2.0", "id": request_id, **members})
