"""The socket as docs/reference/interfaces.md describes it, against a real daemon."""

import json
import re
import socket
import subprocess
import sys
from pathlib import Path
from typing import get_args

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from strauss_kb.caller import Caller
from strauss_kb.core.disk.lock import MAX_WAIT_SECONDS
from strauss_kb.errors import Code
from strauss_kb_clients.address import MAX_MESSAGE_BYTES
from strauss_kb_clients.connection import FORWARDED_ENV
from strauss_kbd import jsonrpc, server, subscriptions

REFERENCE = Path(__file__).parents[2] / "docs/reference"
PAGE = (REFERENCE / "interfaces.md").read_text().partition("## The socket protocol")[2]
LIMITS = (REFERENCE / "trust.md").read_text()

ids = st.none() | st.integers() | st.text() | st.floats(allow_nan=False, allow_infinity=False)
values = st.recursive(
    ids | st.booleans(), lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner)
)


def message(method, **members):
    return {"jsonrpc": "2.0", "method": method, **members}


def summary(reply):
    if isinstance(reply, list):
        return [summary(member) for member in reply]
    assert reply["jsonrpc"] == "2.0" and ("result" in reply) != ("error" in reply)
    return reply["id"], reply["error"]["code"] if "error" in reply else "ok"


def exchange(daemon, chunks):
    """Every line that the daemon sends in answer to these bytes."""
    with daemon.connect() as client:
        for chunk in chunks:
            client.send(chunk)
        client.socket.shutdown(socket.SHUT_WR)
        return [summary(json.loads(line)) for line in client.lines]


def test_the_ten_line_client(daemon, direct):
    (source,) = re.findall(r"^```python\n(.*?)^```", PAGE, re.M | re.S)
    assert len(source.splitlines()) <= 10
    direct.write("fact", "ttl", title="The cache lives a minute")
    command = [sys.executable, "-c", source]
    done = subprocess.run(command, cwd=direct.root, capture_output=True, text=True, timeout=60)
    assert (done.stdout, done.stderr) == ("fact.ttl current\n", "")


def test_the_docs_name_every_method_code_and_limit(shared_daemon):
    methods = [method["name"] for method in shared_daemon.call("rpc.discover")["methods"]]
    own = [name for name in methods if not name.startswith("kb_")]
    for name in (*own, *get_args(Code), *Caller.__struct_fields__, *FORWARDED_ENV):
        assert f"`{name}`" in PAGE
    for limit in (
        f" {MAX_MESSAGE_BYTES >> 20} MiB in a message",
        f"| Another writer | {MAX_WAIT_SECONDS} s |",
        f" {jsonrpc.MAX_BATCH:,} requests in a batch",
        f" {server.MAX_REQUESTS_PER_CONNECTION} unanswered on one connection",
        f" {server.MAX_WORKERS} running",
        f" {subscriptions.MAX_SUBSCRIPTIONS} subscriptions on a connection",
    ):
        assert limit in LIMITS


@pytest.mark.parametrize(
    ("sent", "replies"),
    [
        (message("daemon.status", id=None), [(None, "ok")]),
        (message("daemon.status", id=1, params=[]), [(1, "ok")]),
        (message("daemon.status"), []),
        (message("absent"), []),
        (message("absent", id="1"), [("1", -32601)]),
        (message("kb_list", id=1), [(1, -32602)]),
        (message(1, params="bar"), [(None, -32600)]),
        (message("daemon.status", id=1, jsonrpc="1.0"), [(1, -32600)]),
        (b'[{"jsonrpc": "2.0", "method": "daemon.status", "id": 1}, {"j"]\n', [(None, -32700)]),
        ([], [(None, -32600)]),
        ([1, [], {}], [[(None, -32600)] * 3]),
        ([message("daemon.status"), message("absent")], []),
        (
            [message("daemon.status", id=1), message("daemon.status"), {}, message("no", id=2)],
            [[(1, "ok"), (None, -32600), (2, -32601)]],
        ),
    ],
)
def test_the_cases_of_the_json_rpc_specification(shared_daemon, sent, replies):
    assert exchange(shared_daemon, [sent]) == replies


def test_results_fit_the_schemas_that_discover_gives(shared_daemon, repo):
    document = shared_daemon.call("rpc.discover")
    methods = {method["name"]: method for method in document["methods"]}
    for name, params in {
        "kb_write": {"type": "fact", "input": {"slug": "a", "title": "A", "why": "W."}},
        "kb_query": {"text": "a"},
        "kb_status": {"conceptId": "fact.a", "status": "rejected"},
        "kb_list": {},
        "kb_log": {},
    }.items():
        params["caller"] = {"cwd": str(repo)}
        declared = {param["name"]: param["required"] for param in methods[name]["params"]}
        assert {key for key in declared if declared[key]} <= params.keys() <= declared.keys()
        jsonschema.validate(shared_daemon.call(name, params), methods[name]["result"]["schema"])


@settings(max_examples=50)
@given(st.lists(st.tuples(ids, st.sampled_from(["\n", "\r\n", "\n \n"])), max_size=8), st.data())
def test_each_request_is_answered_once_however_its_bytes_arrive(shared_daemon, requests, data):
    stream = "".join(
        json.dumps(message("daemon.status", id=id), ensure_ascii=False) + end
        for id, end in requests
    ).encode()
    cuts = sorted(data.draw(st.lists(st.integers(0, len(stream)), max_size=12)))
    chunks = [stream[a:b] for a, b in zip([0, *cuts], [*cuts, None], strict=True)]
    expected = [(id, "ok") for id, _ in requests]
    assert sorted(exchange(shared_daemon, chunks), key=repr) == sorted(expected, key=repr)


@given(st.binary().filter(bytes.strip) | values.map(lambda value: json.dumps(value).encode()))
def test_any_bad_line_gets_one_error_and_the_next_is_served(shared_daemon, line):
    sent = [line.replace(b"\n", b" ") + b"\n", message("daemon.status", id="next")]
    refusal, served = exchange(shared_daemon, sent)
    members = refusal if isinstance(refusal, list) else [refusal]
    assert {code for _, code in members} <= {-32700, -32600}
    assert served == ("next", "ok")
