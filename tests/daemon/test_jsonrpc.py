import json

import pytest

from strauss_kb.errors import KbError
from strauss_kbd.framing import BadFrame
from strauss_kbd.jsonrpc import MAX_BATCH, Reply, may_overlap, parse, respond


def refuse(params):
    raise KbError(params["code"], "No, \udcff.")


METHODS = {
    "echo": Reply,
    "warn": lambda _: Reply(None, ["Cut short."]),
    "refuse": refuse,
    "crash": lambda _: 1 / 0,
    "unencodable": lambda _: Reply(object()),
}


def request(method, **members):
    return {"jsonrpc": "2.0", "method": method, **members}


def frame(message):
    return message if isinstance(message, bytes | BadFrame) else json.dumps(message).encode()


def answer(message, methods=METHODS):
    line = respond(parse(frame(message)), methods)
    assert line == b"" or line.index(b"\n") == len(line) - 1
    return json.loads(line) if line else None


@pytest.mark.parametrize("id", [0, 7, 1.5, "", "seven", None, 2**70])
def test_a_reply_carries_its_requests_id(id):
    reply = answer(request("echo", id=id, params={"text": "a\nb"}))
    assert reply == {"jsonrpc": "2.0", "id": id, "result": {"text": "a\nb"}}


def test_notices_travel_beside_the_result():
    reply = answer(request("warn", id=1))
    assert (reply["result"], reply["notices"]) == (None, ["Cut short."])


@pytest.mark.parametrize("method", ["echo", "crash", "missing"])
def test_a_notification_gets_no_reply(method):
    assert answer(request(method)) is None
    assert answer([request(method)]) is None


@pytest.mark.parametrize(
    ("message", "id", "number", "code"),
    [
        (b"{not json", None, -32700, "invalid-input"),
        (b'"\xff"', None, -32700, "invalid-input"),
        (b'"\\ud800"', None, -32700, "invalid-input"),
        pytest.param(b"[" * 100_000, None, -32700, "invalid-input", id="deep"),
        (BadFrame.UNFINISHED, None, -32700, "invalid-input"),
        (BadFrame.TOO_LARGE, None, -32600, "too-large"),
        ([1] * (MAX_BATCH + 1), None, -32600, "too-large"),
        ([], None, -32600, "invalid-input"),
        (42, None, -32600, "invalid-input"),
        ({"id": 3, "method": "echo"}, 3, -32600, "invalid-input"),
        (request("echo", id=True), None, -32600, "invalid-input"),
        (request("echo", id=3, params="text"), 3, -32600, "invalid-input"),
        (request("echo", id=3, params=[1]), 3, -32602, "invalid-input"),
        (request("missing", id=3), 3, -32601, "not-found"),
        (request("refuse", id=3, params={"code": "invalid-input"}), 3, -32602, "invalid-input"),
        (request("refuse", id=3, params={"code": "conflict"}), 3, -32000, "conflict"),
        (request("crash", id=3), 3, -32603, "internal"),
        (request("unencodable", id=3), 3, -32603, "internal"),
    ],
)
def test_errors_carry_the_standard_number_and_a_stable_code(message, id, number, code):
    reply = answer(message)
    assert (reply["id"], reply["error"]["code"], reply["error"]["data"]) == (
        id,
        number,
        {"code": code},
    )


def test_a_misspelt_method_is_offered_the_nearest():
    assert "Did you mean echo?" in answer(request("ecko", id=1))["error"]["message"]


def test_a_batch_runs_in_order_past_a_bad_member():
    ran = []
    methods = {"note": lambda params: Reply(ran.append(params["n"]))}
    batch = [
        request("note", id="a", params={"n": 1}),
        request("note", params={"n": 2}),
        "nonsense",
        request("note", id="b", params={"n": 3}),
    ]
    assert [reply["id"] for reply in answer(batch, methods)] == ["a", None, "b"]
    assert ran == [1, 2, 3]


def test_only_single_requests_with_an_id_overlap():
    messages = [request("echo", id=1), request("echo"), [request("echo", id=1)]]
    assert [may_overlap(parse(frame(message))) for message in messages] == [True, False, False]
