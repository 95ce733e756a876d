"""`daemon status` and the log."""

import stat
import subprocess
import sys
from pathlib import Path

from strauss_kb_clients.version import VERSION
from strauss_kbd.logfile import MAX_LOG_BYTES
from support import Daemon
from support.lifecycle import QUICK, daemon_verb, install, log_file, run_cli


def test_status_shows_the_process_its_bases_and_its_requests(daemon, direct, env):
    direct.put("fact.a")
    for _ in range(2):
        daemon.call("kb_list", {"caller": {"cwd": str(direct.root)}})
    status = daemon_verb(env, "status")
    assert (status["pid"], status["version"]) == (daemon.pid, VERSION)
    assert status["uptimeSeconds"] > 0 and 10e6 < status["memoryBytes"] < 1e9
    assert (status["requests"]["kb_list"], status["log"]) == (2, str(log_file(env)))
    (base,) = status["bases"]
    assert (base["path"], base["records"]) == (str(direct.base), 1)
    text = run_cli(env, "daemon", "status").stdout
    for part in (f"pid {daemon.pid}", VERSION, "uptime: 0:", " MB", "kb_list: 2", status["log"]):
        assert part in text
    assert f"records 1, watch {base['watch']}" in text


def test_the_log_is_private_and_holds_nothing_of_a_caller(env, tmp_path):
    env = env | install(tmp_path)
    with (tmp_path / "strauss_kb/engine.py").open("a") as engine:
        engine.write("Engine.run_cli = lambda self, argv, caller, stdin: {}[repr(caller)]\n")
    with Daemon(env, *QUICK) as daemon:
        secrets = {"STRAUSS_KB_REPO_CACHE": "/hunter2", "STRAUSS_KB_ACTOR": "agent:hunter2"}
        assert "a bug" in run_cli(daemon.env | secrets, "list").stderr
    logged = log_file(env).read_text()
    assert "cli.run failed" in logged and "KeyError" in logged and "engine.py" in logged
    assert "hunter2" not in logged + daemon.output.read_text()
    assert stat.S_IMODE(log_file(env).stat().st_mode) == 0o600


def test_the_log_is_capped(tmp_path):
    script = f"""if True:
        import logging, pathlib, strauss_kbd.logfile as logfile
        logfile.start_logging(pathlib.Path("daemon.log"))
        for _ in range({4 * MAX_LOG_BYTES // 1000}):
            logging.info("x" * 1000)
    """
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, check=True)
    files = [path.stat() for path in tmp_path.iterdir()]
    assert [stat.S_IMODE(file.st_mode) for file in files] == [0o600, 0o600]
    assert all(0 < file.st_size <= MAX_LOG_BYTES for file in files)


def test_it_runs_without_a_log_it_cannot_open(env):
    Path(env["HOME"], ".local").write_text("not a folder")
    assert daemon_verb(env, "start")["log"] is None
