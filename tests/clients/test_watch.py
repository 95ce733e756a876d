import json
import signal
import subprocess
import threading
from contextlib import contextmanager

import pytest

from support import program

CODE = "def total(x):\n    return x + 1\n"


@contextmanager
def watching(direct, env, *argv):
    with subprocess.Popen(
        [program("strauss-kb"), *argv],
        cwd=direct.root,
        env=env | {"STRAUSS_KB_DAEMON": "auto"},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        patience = threading.Timer(60, process.kill)
        patience.start()
        try:
            assert any("watching " in line for line in process.stderr)
            yield process
        finally:
            patience.cancel()
            process.kill()


def test_it_starts_a_daemon_and_tells_what_it_missed_in_a_restart(direct, env, cli):
    code = direct.root / "cart.py"
    code.write_text(CODE)
    direct.put("fact.total", strauss_anchors=[{"file": "cart.py", "symbol": "total"}])
    direct.text("anchor-resolve", "--all")
    direct.put("fact.edited")
    direct.put("fact.gone")
    with watching(direct, env, "watch", "--json") as process:
        direct.put("fact.told")
        assert json.loads(process.stdout.readline())["added"] == ["fact.told"]
        process.send_signal(signal.SIGSTOP)
        assert cli("daemon", "stop").code == 0
        code.write_text(CODE.replace("+", "-"))
        direct.put("fact.new")
        direct.text("status", "fact.edited", "rejected")
        direct.path("fact.gone").unlink()
        process.send_signal(signal.SIGCONT)
        assert json.loads(process.stdout.readline()) == {
            "bundlePath": str(direct.base),
            "digest": direct.json("load")["digest"],
            "added": ["fact.new"],
            "changed": ["fact.edited"],
            "removed": ["fact.gone"],
            "drifted": ["fact.total"],
            "settled": [],
        }
        code.write_text(CODE)
        assert json.loads(process.stdout.readline())["settled"] == ["fact.total"]


def test_it_prints_readable_lines_until_interrupted(direct, env, through_daemon):
    with watching(direct, env | through_daemon, "--bundle", ".strauss/kb", "watch") as process:
        direct.write("fact", "a")
        assert process.stdout.readline().split()[1:] == ["added", "fact.a"]
        process.send_signal(signal.SIGINT)
        assert (process.wait(), process.stderr.read()) == (130, "")


@pytest.mark.parametrize(
    ("argv", "said"),
    [([], "STRAUSS_KB_DAEMON is off"), (["--jsno"], "--json"), (["--bundle"], "one argument")],
)
def test_it_says_in_one_line_why_it_cannot_work(cli, argv, said):
    outcome = cli("watch", *argv)
    assert (outcome.code, outcome.stdout, outcome.stderr.count("\n")) == (1, "", 1)
    assert said in outcome.stderr
