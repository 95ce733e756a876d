"""Real daemon processes, and making sure that none outlives its test."""

import subprocess
import time
from contextlib import suppress
from pathlib import Path

from support.environment import program
from support.rpc import RpcClient, RpcError

PATIENCE_SECONDS = 60


class Daemon:
    """A running `strauss-kbd`. A client started with `env` must go through it."""

    def __init__(self, env, *options):
        runtime = Path(env["XDG_RUNTIME_DIR"])
        self.env = env | {"STRAUSS_KB_DAEMON": "require"}
        self.socket = Path(env.get("STRAUSS_KB_SOCKET") or runtime / "strauss-kb/kbd.sock")
        self.output = runtime / "kbd.output"
        with self.output.open("ab") as output:
            self.process = subprocess.Popen(
                [program("strauss-kbd"), *options],
                env=env,
                cwd=runtime,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        self.pid = self.process.pid
        self._wait_until_it_answers()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def connect(self):
        return RpcClient(self.socket)

    def call(self, method, params=None):
        with self.connect() as client:
            return client.call(method, params)

    def stop(self):
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(10)
        self.process.kill()
        self.process.wait()

    def _wait_until_it_answers(self):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(OSError, RpcError):
                self.call("daemon.status")
                return
            time.sleep(0.02)
        self.stop()
        raise AssertionError(f"strauss-kbd did not answer:\n{self.output.read_text()}")


def stop_daemons(runtime):
    """Stop whatever listens under this runtime folder, such as a daemon that a client started."""
    for path in list(runtime.rglob("*.sock")):
        with suppress(OSError, RpcError), RpcClient(path, timeout=5) as client:
            client.call("daemon.stop")
