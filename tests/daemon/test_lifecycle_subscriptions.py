import json

import pytest

from strauss_kbd.subscriptions import MAX_SUBSCRIPTIONS
from support import RpcError
from support.lifecycle import eventually


@pytest.fixture
def watch(direct):
    return {"caller": {"cwd": str(direct.root)}}


def next_change(client):
    message = json.loads(client.lines.readline())
    assert (message["method"], "id" in message) == ("watch.changed", False)
    return message["params"]


def test_a_subscriber_hears_of_each_kind_of_change(shared_daemon, direct, watch):
    no_ids = {"added": [], "changed": [], "removed": [], "drifted": [], "settled": []}
    with shared_daemon.connect() as client, shared_daemon.connect() as other:
        assert client.call("watch.subscribe", watch)["bundlePath"] == str(direct.base)
        for kind, act in {
            "added": lambda: direct.write("fact", "a"),
            "changed": lambda: direct.text("status", "fact.a", "rejected"),
            "removed": direct.path("fact.a").unlink,
        }.items():
            act()
            assert next_change(client) == {
                "bundlePath": str(direct.base),
                "digest": direct.json("load")["digest"],
                **no_ids,
                kind: ["fact.a"],
            }
        assert not other.call("watch.unsubscribe", watch)["wasSubscribed"]
        assert other.notifications == []


def test_an_edit_to_a_superseded_record_is_a_change(shared_daemon, direct, watch):
    direct.put("fact.a", strauss_status="superseded")
    with shared_daemon.connect() as client:
        client.call("watch.subscribe", watch)
        with direct.path("fact.a").open("a") as record:
            record.write("More.\n")
        assert next_change(client)["changed"] == ["fact.a"]


def test_unsubscribing_ends_one_base_only(shared_daemon, direct, watch):
    with shared_daemon.connect() as client:
        for params in (watch, watch, watch | {"bundlePath": "second"}):
            client.call("watch.subscribe", params)
        assert client.call("watch.unsubscribe", watch)["wasSubscribed"]
        direct.write("fact", "a")
        direct.text("--bundle", "second", "no-decision", "Nothing was decided.")
        assert next_change(client)["bundlePath"] == str(direct.root / "second")


def test_subscriptions_are_limited(shared_daemon, watch):
    with shared_daemon.connect() as client:
        for number in range(MAX_SUBSCRIPTIONS):
            client.call("watch.subscribe", watch | {"bundlePath": f"base{number}"})
        with pytest.raises(RpcError, match="Unsubscribe"):
            client.call("watch.subscribe", watch)


def test_a_subscriber_that_does_not_read_is_dropped(daemon, direct, watch):
    def subscribers():
        return daemon.call("daemon.status")["subscribers"]

    with daemon.connect() as deaf, daemon.connect() as listening:
        for client in (deaf, listening):
            client.call("watch.subscribe", watch)
        deaf.send([{"jsonrpc": "2.0", "id": 1, "method": "daemon.status"}] * 4000)
        deaf.socket.recv(1)  # the reply has begun, and is more than a socket holds
        assert subscribers() == 2
        direct.write("fact", "a")
        assert next_change(listening)["added"] == ["fact.a"]
        eventually(lambda: subscribers() == 1)
        assert b"watch.changed" not in deaf.lines.read()
