import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from strauss_kb_clients.version import VERSION


def report(outcome, code=0):
    assert (outcome.code, outcome.stderr) == (code, ""), outcome
    return json.loads(outcome.stdout)


def test_start_status_stop_and_start_again(cli, direct, socket_path):
    assert report(cli("--json", "daemon", "status"), code=1)["running"] is False
    assert cli("daemon", "stop") == ("The daemon is not running.\n", "", 0)

    first = report(cli("daemon", "start", "--json"))
    assert (first["started"], first["version"]) == (True, VERSION)
    direct.put("fact.a")
    assert cli("list", STRAUSS_KB_DAEMON="require").code == 0
    assert f"already running (pid {first['pid']})" in cli("daemon", "start").stdout
    status = cli("daemon", "status")
    assert status.code == 0 and str(direct.base) in status.stdout

    assert report(cli("daemon", "stop", "--json"))["pid"] == first["pid"]
    assert not socket_path.exists()
    assert report(cli("daemon", "start", "--json"))["pid"] != first["pid"]


def test_many_starts_at_once_agree_on_one_daemon(cli):
    with ThreadPoolExecutor(4) as pool:
        outcomes = list(pool.map(lambda _: cli("daemon", "start", "--json"), range(4)))
    assert len({report(outcome)["pid"] for outcome in outcomes}) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_started_daemon_keeps_nothing_of_its_starter(cli):
    pid = report(cli("daemon", "start", "--json", STRAUSS_KB_ACTOR="agent:starter"))["pid"]
    process = Path("/proc", str(pid))
    assert b"agent:starter" not in (process / "environ").read_bytes()
    assert (process / "cwd").readlink() == Path("/")
    assert {(process / "fd" / name).readlink() for name in "012"} == {Path("/dev/null")}


def test_another_version_can_be_seen_and_stopped_but_is_not_replaced(cli, scripted):
    scripted.results = {
        "daemon.status": {"pid": 12, "version": "0.0.0"},
        "daemon.stop": {"pid": 12},
    }
    assert "version 0.0.0" in cli("daemon", "status").stdout
    refused = cli("daemon", "start")
    assert refused.code == 1 and "strauss-kb daemon stop" in refused.stderr
    assert cli("daemon", "stop") == ("Stopped the daemon (pid 12).\n", "", 0)


def test_a_failed_start_says_why(cli, socket_path):
    socket_path.parent.mkdir()
    socket_path.parent.chmod(0o755)
    refused = cli("daemon", "start")
    assert refused.code == 1 and "mode 700" in refused.stderr
    socket_path.parent.chmod(0o700)
    socket_path.write_text("not a socket")
    refused = cli("daemon", "start")
    assert refused.code == 1 and "Run `strauss-kbd` to see why" in refused.stderr


@pytest.mark.parametrize("words", [[], ["--help"], ["start", "-h"]])
def test_help_starts_nothing(cli, socket_path, words):
    done = cli("daemon", *words)
    assert done.code == 0 and done.stdout.startswith("usage: strauss-kb daemon")
    assert not socket_path.parent.exists()


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        (["stauts"], "Did you mean status?"),
        (["start", "--jsno"], "Did you mean --json?"),
        (["start", "stop"], "give one of"),
        (["--json"], "give one of"),
    ],
)
def test_a_wrong_word_is_one_line(cli, words, hint):
    done = cli("daemon", *words)
    assert (done.code, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert hint in done.stderr
