import json
import os
import pty
import signal
import subprocess
import sys
import termios

import pytest

from strauss_kb_clients.cli import MAX_STDIN_BYTES
from support import program

RECORD = {"slug": "a", "title": "Café 日本 🎻", "why": 'It has "quotes" and a \\.'}
PRINTED = {"stdout": "out\n", "stderr": "err\n", "exitCode": 7}
REQUIRE = {"STRAUSS_KB_DAEMON": "require"}


def imported(stderr):
    lines = [line for line in stderr.splitlines() if line.startswith("import time:")]
    return {line.rpartition("|")[2].strip() for line in lines}


def error_line(outcome):
    assert (outcome.stdout, outcome.code, outcome.stderr.count("\n")) == ("", 1, 1), outcome
    assert outcome.stderr.startswith("strauss-kb: error: ")
    return outcome.stderr


@pytest.mark.parametrize("argv", [["query", "cache"], ["write", "fact"]])
def test_the_fast_path_imports_next_to_nothing(cli, through_daemon, argv):
    bare = subprocess.run(
        [sys.executable, "-X", "importtime", "-c", "pass"], capture_output=True, text=True
    )
    stdin = json.dumps(RECORD).encode()
    done = cli(*argv, stdin=stdin, PYTHONPROFILEIMPORTTIME="1", **through_daemon)
    assert done.code == 0
    assert imported(done.stderr) - imported(bare.stderr) - {"_json", "_socket"} == {
        "strauss_kb_clients",
        *(f"strauss_kb_clients.{name}" for name in ("address", "cli", "connection", "version")),
    }


def test_the_direct_path_loads_no_server_or_terminal_library(cli, direct):
    direct.put("fact.cache")
    loaded = imported(cli("query", "cache", PYTHONPROFILEIMPORTTIME="1").stderr)
    assert "strauss_kb.engine" in loaded
    assert not loaded & {"anyio", "asyncio", "mcp", "rich", "strauss_kbd"}


def test_text_is_utf8_whatever_the_locale(cli, route):
    ascii_only = route | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONIOENCODING": "ascii"}
    stdin = json.dumps(RECORD, ensure_ascii=False).encode("utf-8-sig")
    assert cli("write", "fact", stdin=stdin, **ascii_only).code == 0
    assert RECORD["title"] in cli("query", "日本", **ascii_only).stdout


def test_bad_bytes_are_refused_in_one_line(cli, route, direct):
    assert "argument is not UTF-8" in error_line(cli("query", b"caf\xe9", **route))
    assert "input is not UTF-8" in error_line(cli("write", "fact", stdin=b"\xff\xfe{", **route))
    assert "ACTOR is not UTF-8" in error_line(cli("list", STRAUSS_KB_ACTOR=b"\xe9", **route))
    oversized = b" " * (MAX_STDIN_BYTES + 1)
    assert "8 MiB" in error_line(cli("write", "fact", stdin=oversized, **route))
    assert direct.files() == {}


def test_a_deleted_working_directory_is_one_line(tmp_path):
    script = 'mkdir gone && cd gone && rmdir ../gone && exec "$0" list'
    done = subprocess.run(
        ["sh", "-c", script, program("strauss-kb")], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 1
    assert done.stderr.startswith("strauss-kb: error: the working directory is gone")


def test_stdin_is_left_alone_unless_the_verb_wants_it(repo, env, route):
    command = [program("strauss-kb"), "list"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, cwd=repo, env=env | route) as process:
        assert process.wait(60) == 0


def test_the_caller_is_described_and_the_reply_passed_on(cli, scripted, repo, env):
    scripted.results["cli.run"] = PRINTED
    done = cli("a", "", "é", STRAUSS_KB_USER_ROOT="/u", GIT_SSH_COMMAND="x", **REQUIRE)
    assert done == ("out\n", "err\n", 7)
    umask = os.umask(0)
    os.umask(umask)
    names = ("HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME", "GIT_CONFIG_NOSYSTEM")
    forwarded = {name: env[name] for name in names}
    assert scripted.requests[-1]["params"] == {
        "argv": ["a", "", "é"],
        "caller": {
            "cwd": str(repo),
            "actor": "unknown",
            "umask": umask,
            "env": forwarded | {"STRAUSS_KB_USER_ROOT": "/u"},
        },
    }


@pytest.mark.parametrize(
    ("variables", "color"),
    [({}, True), ({"NO_COLOR": ""}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)],
)
def test_a_terminal_is_described(scripted, env, variables, color):
    scripted.results["cli.run"] = PRINTED
    outer, inner = pty.openpty()
    termios.tcsetwinsize(inner, (24, 132))
    variables = env | REQUIRE | {"TERM": "xterm"} | variables
    subprocess.run([program("strauss-kb"), "list"], stdout=inner, env=variables, timeout=60)
    os.close(outer)
    os.close(inner)
    terminal = scripted.requests[-1]["params"]["caller"]["terminal"]
    assert terminal == {"columns": 132, "color": color}


def test_a_terminal_on_stdin_is_not_waited_for(repo):
    outer, inner = pty.openpty()
    command = [program("strauss-kb"), "write", "fact"]
    done = subprocess.run(command, stdin=inner, capture_output=True, cwd=repo, timeout=60)
    os.close(outer)
    os.close(inner)
    assert done.returncode == 1 and done.stderr.startswith(b"strauss-kb: error: ")


def test_a_closed_pipe_is_quiet_and_an_unwritable_output_is_not(scripted, env):
    scripted.results["cli.run"] = {"stdout": "out\n", "stderr": "", "exitCode": 0}

    def run(stdout):
        command = [program("strauss-kb"), "list"]
        done = subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, env=env | REQUIRE)
        os.close(stdout)
        return done.returncode, done.stderr

    reader, writer = os.pipe()
    os.close(reader)
    assert run(writer) == (0, b"")
    code, stderr = run(os.open(os.devnull, os.O_RDONLY))
    assert code == 1 and stderr.startswith(b"strauss-kb: error: cannot write the output")


def test_ctrl_c_leaves_no_traceback(repo, env, route):
    with subprocess.Popen(
        [program("strauss-kb"), "write", "fact"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        cwd=repo,
        env=env | route,
        # A test run in the background ignores SIGINT, and its children would too.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stdin.write(b" " * 2**21)  # more than a pipe holds, so it is being read
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=60) == (None, b"")
    assert process.returncode == 130
