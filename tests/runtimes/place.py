"""A new user's home and repository, in which one runtime plays one script."""

import json
import os
import shutil
import signal
import subprocess
import textwrap
from contextlib import suppress

from runtimes.model import ScriptedModel
from support.environment import BIN, GIT_CONFIG

# Stands before the real command on PATH, and keeps each hook's input, answer and code.
_RECORDER = """\
#!/bin/sh
[ "$1" = hook ] && [ "$2" != --help ] || exec {real} "$@"
call={folder}/$(date +%s%N)
echo "$@" > $call.argv
cp {repo}/cache.py $call.code
tee $call.in | {real} "$@" | tee $call.out
"""


class Place:
    def __init__(self, folder, program, packages):
        self.folder, self.program = folder, program
        self.home, self.repo, self._calls = folder / "home", folder / "repo", folder / "hooks"
        self.cwd = self.repo
        for each in (self.repo, self._calls, folder / "run", folder / "tmp"):
            each.mkdir(mode=0o700, parents=True)
        recorder = folder / "bin/strauss-kb"
        real = BIN / "strauss-kb"
        self.put(recorder, _RECORDER.format(real=real, folder=self._calls, repo=self.repo))
        recorder.chmod(0o755)
        (folder / "bin/strauss-kb-mcp").symlink_to(BIN / "strauss-kb-mcp")
        (folder / "bin/node").symlink_to(shutil.which("node"))
        path = f"{folder}/bin:{packages / program.name}/node_modules/.bin:/usr/bin:/bin"
        self.env = {
            "HOME": str(self.home),
            "PATH": path,
            "LANG": "C.UTF-8",
            "SHELL": "/bin/bash",
            "TMPDIR": str(folder / "tmp"),
            "XDG_RUNTIME_DIR": str(folder / "run"),
        }
        self.put(self.home / ".gitconfig", GIT_CONFIG)
        self.put(self.home / ".profile", f"PATH={path}\n")  # for a runtime's login shell

    def put(self, path, text):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text))

    def run(self, *argv, must_pass=True):
        done = subprocess.run(
            argv, cwd=self.cwd, env=self.env, input="", capture_output=True, text=True
        )
        assert done.returncode == 0 or not must_pass, done
        return done.stdout

    def uninstall(self):
        """As for a teammate who has the repository, and not strauss-kb."""
        for each in self.folder.glob("bin/strauss-kb*"):
            each.unlink()

    def play(self, moves, by_task=None):
        """Run the runtime to its end. Returns each request that the model got, as JSON text."""
        with ScriptedModel(moves, by_task) as model, (self.folder / "output").open("w") as output:
            argv, variables = self.program.start(self, model.url)
            process = subprocess.Popen(
                argv,
                cwd=self.cwd,
                env=self.env | variables | {"PWD": str(self.cwd)},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
            try:
                code = self.program.finish(process, model)
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                self.put(self.folder / "requests.json", json.dumps(model.requests, indent=1))
        assert code == 0, (self.folder / "output").read_text()
        return [json.dumps(each, ensure_ascii=False) for each in model.requests]

    def hook_calls(self):
        return [
            {
                "argv": each.read_text().split(),
                "code": each.with_suffix(".code").read_text(),
                "payload": json.loads(each.with_suffix(".in").read_text()),
                "answer": each.with_suffix(".out").read_text(),
            }
            for each in sorted(self._calls.glob("*.argv"))
        ]

    def close(self):
        subprocess.run([BIN / "strauss-kb", "daemon", "stop"], env=self.env, capture_output=True)
