"""One daemon, many callers: none sees another's base or name, and none holds another up."""

import json
import random
import select
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from strauss_kbd.server import MAX_WORKERS
from support import CliKb, SocketKb
from support.locks import locked

DISCOVER = b'{"jsonrpc": "2.0", "id": 1, "method": "rpc.discover"}\n'


def write(kb, slug, **caller):
    record = {"slug": slug, "title": slug, "why": "W."}
    return {"caller": {"cwd": str(kb.root), **caller}, "type": "fact", "input": record}


def request(method, params, id):
    return {"jsonrpc": "2.0", "id": id, "method": method, "params": params}


def at_once(work, items):
    with ThreadPoolExecutor(8) as pool:
        return list(pool.map(work, items))


@pytest.fixture
def user(repo, env, shared_daemon):
    kb = SocketKb(repo.path, env, shared_daemon)
    kb.write("fact", "first")
    return kb


@pytest.mark.parametrize("route", [SocketKb, CliKb])
@pytest.mark.parametrize("place", ["../beside", "worktrees/inside"])
def test_two_worktrees_with_the_same_ids_never_mix(user, repo, env, shared_daemon, route, place):
    repo.commit()
    repo.git("worktree", "add", "--quiet", "-b", "other", place)
    roots = {"apple": repo.path, "melon": (repo / place).resolve()}
    trees = {word: route(root, env, shared_daemon) for word, root in roots.items()}
    jobs = [(word, f"n{n}") for n in range(3) for word in trees]
    at_once(lambda job: trees[job[0]].write("fact", job[1], title=job[0]), jobs)
    trees["melon"].text("status", "fact.first", "rejected")

    for word, other in (("apple", "melon"), ("melon", "apple")):
        kb = trees[word]
        assert sorted(kb.ids("query", word)) == ["fact.n0", "fact.n1", "fact.n2"]
        assert kb.ids("query", other) == []
        assert other not in (kb.base / "INDEX.md").read_text()
    assert [len(kb.log()) for kb in trees.values()] == [4, 5]
    standings = [kb.json("query", "first")[0]["standing"] for kb in trees.values()]
    assert standings == ["current", "rejected"]


def test_two_actors_with_their_umasks_never_mix(user, shared_daemon):
    umasks = {"agent:private": 0o077, "human:sharing": 0o002}
    actors = {f"n{n}": actor for n, actor in enumerate([*umasks] * 12)}
    with shared_daemon.connect() as one, shared_daemon.connect() as two:
        clients = [one, one, two, two] * 6  # both actors on both connections
        for client, (slug, actor) in zip(clients, actors.items(), strict=True):
            params = write(user, slug, actor=actor, umask=umasks[actor])
            client.send(request("kb_write", params, slug))
        replies = [client.receive() for client in clients]
    assert {reply["id"]: reply["result"]["conceptId"][5:] for reply in replies} == {
        slug: slug for slug in actors
    }
    assert {entry["conceptId"][5:]: entry["by"] for entry in user.log()[1:]} == actors
    for slug, actor in actors.items():
        assert user.frontmatter(f"fact.{slug}")["generated"]["by"] == actor
        assert user.path(f"fact.{slug}").stat().st_mode & 0o777 == 0o666 & ~umasks[actor]


def test_an_actor_does_not_outlast_its_request(user, shared_daemon):
    with shared_daemon.connect() as client:
        client.call("kb_write", write(user, "named", actor="human:me"))
        client.call("kb_write", write(user, "unnamed"))
    assert [entry["by"] for entry in user.log()[1:]] == ["human:me", "unknown"]


def test_a_slow_request_holds_up_no_fast_one(user, shared_daemon, env, tmp_path):
    elsewhere = SocketKb(tmp_path / "elsewhere", env, shared_daemon)
    elsewhere.root.mkdir()
    query = {"caller": {"cwd": str(user.root)}, "text": "first"}
    with shared_daemon.connect() as slow, shared_daemon.connect() as fast:
        with locked(user.base):
            slow.send(request("kb_write", write(user, "late"), "slow"))
            for client in (slow, fast):
                assert client.call("kb_query", query)[0]["conceptId"] == "fact.first"
                client.call("kb_write", write(elsewhere, f"n{client is slow:d}"))
            assert not select.select([slow.socket], [], [], 0)[0]
            assert not user.path("fact.late").exists()
        assert slow.receive()["result"]["conceptId"] == "fact.late"


def test_a_client_that_vanishes_loses_the_write_it_waited_for(user, shared_daemon):
    with locked(user.base), shared_daemon.connect() as gone:
        gone.send(request("kb_write", write(user, "orphan"), "write"))
        gone.call("daemon.status")  # so the write has been read
        gone.send({"jsonrpc": "2.0", "method": "kb_write", "params": write(user, "unawaited")})
    while "fact.unawaited" not in user.ids("list"):
        assert shared_daemon.process.poll() is None
    user.write("fact", "next")
    assert [entry["conceptId"] for entry in user.log()[1:]] == ["fact.unawaited", "fact.next"]
    assert user.json("validate") == []


def test_a_write_is_cancelled_by_its_id_and_not_by_the_end_of_input(user, shared_daemon):
    with shared_daemon.connect() as client:
        with locked(user.base):
            for slug in ("cancelled", "kept"):
                client.send(request("kb_write", write(user, slug), slug))
            assert client.call("request.cancel", {"id": "other"}) == {"dropped": False}
            assert client.call("request.cancel", {"id": "cancelled"}) == {"dropped": True}
            client.socket.shutdown(socket.SHUT_WR)
        replies = {reply["id"]: reply for reply in (client.receive(), client.receive())}
    assert replies["cancelled"]["error"]["data"] == {"code": "cancelled"}
    assert user.ids("list") == ["fact.first", "fact.kept"]


def test_a_write_cut_off_before_its_newline_never_runs(user, shared_daemon):
    with shared_daemon.connect() as cut:
        cut.send(json.dumps(request("kb_write", write(user, "cut"), 1)).encode())
        cut.socket.shutdown(socket.SHUT_WR)
        assert cut.receive()["error"]["code"] == -32700
    assert user.ids("list") == ["fact.first"]


def test_more_stalled_clients_than_workers_harm_no_other(user, shared_daemon):
    with ExitStack() as clients:
        for n in range(MAX_WORKERS + 8):
            clients.enter_context(shared_daemon.connect()).send(DISCOVER[: n % 20])
        deaf = clients.enter_context(shared_daemon.connect())
        deaf.send(DISCOVER * 200)  # far more reply than the socket holds
        user.write("fact", "next")
        assert user.ids("list") == ["fact.first", "fact.next"]
    assert "Traceback" not in shared_daemon.output.read_text()


def test_garbage_harms_no_other(user, shared_daemon):
    chance = random.Random(3)
    for n in range(20):
        with shared_daemon.connect() as noisy:
            noisy.send(chance.randbytes(chance.randrange(20_000)))
            user.write("fact", f"n{n}")
    assert len(user.ids("list")) == 21
    assert "Traceback" not in shared_daemon.output.read_text()
