"""Run the set-ups of docs/guides/editors.md in the real editors, key by key.

Needs tmux and micromamba.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from published import STORE
from terminal import kb, running, scratch_repo

from support import stop_daemons

PAGE = Path(__file__).parents[2] / "docs/guides/editors.md"
RUN = ["nvim=0.12.2", "nvim=0.11.6", "helix=25.07.1"]
FILE = "my café/pay.py"
CODE = """\
import os


def total(é="😀"):
    return 1


def count(rows):
    return len(rows) + 7


def sizes(folder):
    names = os.listdir(folder)
    return 1 + sum(map(len, sorted(names)))


def greet():
    return "a"
"""
LINES = {"total": 4, "count": 8, "sizes": 12, "greet": 17}
EDITED = (
    CODE.replace("return 1\n", "return 2\n")
    .replace("count(rows)", "count(rows) -> int")
    .replace("def sizes", "def lengths")
    .replace('"a"', '"b"')
)


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGE.read_text(), re.M | re.S)


class Neovim:
    program, beside, config_file = "nvim", (), "nvim/init.lua"
    diagnostic, actions, follow, open, close = "\x17d", "gra", "\x1d", ":edit", ":bdelete\r"
    has_lenses = True

    def __init__(self, terminal):
        self.terminal = terminal

    @staticmethod
    def config(version):
        """The first block, and the one for this version's lenses."""
        common, *others = blocks("lua")
        minor = re.search(r"\d+\.\d+", version)[0]
        return common + next((b for b in others if f"Neovim {minor}\n" in b), others[0])

    def hover(self):
        self.terminal.type("K")

    def choose(self, title):
        self.terminal.type(re.search(rf"(\d+): {title}", self.terminal.screen())[1] + "\r")

    def warnings(self):
        return len(re.findall("^W ", self.terminal.screen(), re.M))


class Helix:
    program, config_file = "hx", "helix/languages.toml"
    beside = "python-lsp-server-base", "marksman"
    diagnostic, actions, follow, open, close = "", " a", "gd", ":open", ":buffer-close\r"
    has_lenses = False

    def __init__(self, terminal):
        self.terminal = terminal

    @staticmethod
    def config(_version):
        return blocks("toml")[0]

    def hover(self):
        self.terminal.type(" k")
        self.terminal.shows("[1/2] pylsp")
        self.terminal.type("\x1bn")

    def choose(self, title):
        above = self.terminal.screen().partition(title)[0]
        self.terminal.type("\t" * len(re.findall("Show the change|Say why", above)) + "\r")

    def warnings(self):
        return sum(map(int, re.findall(r"● (\d+) +1 sel", self.terminal.screen())))


EDITORS = {"nvim": Neovim, "helix": Helix}


class Visit:
    """Someone opens a file whose four functions have drifted. Each step follows on the last."""

    def __init__(self, editor, repo):
        self.editor, self.terminal, self.repo = editor, editor.terminal, repo

    def diagnostics(self):
        self._warnings(3)
        self._go("total")
        self.terminal.type(self.editor.diagnostic)
        self.terminal.shows(f"changed: {FILE}#total has changed")

    def hover(self):
        self._go("greet")
        self.terminal.type("w")
        self.editor.hover()
        self.terminal.shows("why: Callers need greet.")
        self.terminal.escape()

    def lens(self):
        self._lens("fact.total [current, drift: changed]")
        self._go("total")
        self.terminal.type(":lua vim.lsp.codelens.run()\r")
        self.terminal.shows("title: About total")

    def jump(self):
        self.terminal.type(f"{self.editor.open} .strauss/kb/fact.greet.md\r")
        self.terminal.shows("title: About greet")
        self._warnings(1)
        self.terminal.type("/symbol: greet\r" + self.editor.follow)
        self.terminal.shows("def greet")

    def show(self):
        self._act("total", "Show the change")
        self.terminal.shows("+    return 2")
        self._close()

    def holds(self):
        self._act("total", "Say why fact.total still")
        self._give_reason("Two is right.", ":write")
        self._close()
        self._warnings(2)
        self._lens("fact.total [current]")

    def light(self):
        self._act("count", "Accept the light change")
        self._told("fact.count holds at")
        self._warnings(1)
        self._lens("fact.count [current]")

    def moved(self):
        self._act("sizes", "Follow the moved code")
        self._told(f"fact.sizes now points at {FILE}#lengths")
        self._lens("fact.sizes [current]")

    def retire(self):
        self._act("greet", "Say why fact.greet is retired")
        self._give_reason("Nobody greets.", ":write")
        self._close()
        self._warnings(0)

    def save(self):
        self._go("total")
        self.terminal.type("jA + 1")
        self.terminal.escape()
        time.sleep(1)  # the editor asks for lenses after the edit, and must ask again
        self.terminal.type(":write\r")
        self._warnings(1)
        self._lens("fact.total [current, drift: changed]")

    def elsewhere(self):
        self.repo.git("restore", ".strauss")
        self._warnings(3)
        self._lens("fact.count [current, drift: light]")

    def deprecations(self):
        self.terminal.type(":checkhealth vim.deprecated\r")
        self.terminal.shows("No deprecated functions detected")
        self._close()

    def quit(self):
        self._act("total", "Say why fact.total still")
        self._give_reason("Three is right.", ":wqa")
        self.terminal.wait(lambda: not any(Path.home().glob("strauss-kb-lsp-*")), "no scratch file")

    def _go(self, symbol):
        self.terminal.type(f":{LINES[symbol]}\r")

    def _act(self, symbol, title):
        self._go(symbol)
        self.terminal.type(self.editor.actions)
        self.terminal.shows(title)
        self.editor.choose(title)

    def _give_reason(self, reason, command):
        self.terminal.shows(">8")
        self.terminal.type(f"i{reason}")
        self.terminal.escape()
        self.terminal.type(f"{command}\r")

        def is_logged():
            return json.loads(kb(self.repo, "log"))["entries"][-1].get("reason") == reason

        self.terminal.wait(is_logged, "the reason to be logged")

    def _told(self, message):
        self.terminal.shows(message)
        self.terminal.type("\r")  # Neovim 0.11 waits for it

    def _close(self):
        self.terminal.type(self.editor.close)
        self.terminal.shows("def greet")

    def _warnings(self, count):
        self.terminal.wait(lambda: self.editor.warnings() == count, f"{count} warnings")

    def _lens(self, text):
        if self.editor.has_lenses:
            self.terminal.shows(text)


STEPS = [name for name in vars(Visit) if not name.startswith("_")]
ONLY_IN_NEOVIM = {"lens", "deprecations"}


def installed(*packages):
    """The folder of their programs."""
    prefix = STORE / re.sub(r"[^\w.-]", "_", "_".join(packages))
    if not (prefix / "bin").exists():
        create = "micromamba", "create", "-yq", "-c", "conda-forge", "-p", prefix
        subprocess.run([*create, *packages], check=True)
    return prefix / "bin"


def drift(repo):
    repo.write(FILE, CODE)
    for name in LINES:
        claim = "--slug", name, "--title", f"About {name}", "--why", f"Callers need {name}."
        kb(repo, "write", "fact", *claim, "--anchor", f"{FILE}#{name}", "--resolve")
    repo.commit()
    repo.write(FILE, EDITED)


def try_out(package):
    kind = EDITORS[package.partition("=")[0]]
    programs = installed(package, *kind.beside)
    asked = subprocess.check_output([programs / kind.program, "--version"], text=True)
    version = asked.splitlines()[0]
    with scratch_repo() as repo:
        drift(repo)
        config = Path.home() / ".config" / kind.config_file
        config.parent.mkdir(parents=True)
        config.write_text(kind.config(version))
        as_a_user = "env", "-u", "STRAUSS_KB_DAEMON", f"PATH={os.environ['PATH']}:{programs}"
        steps = [step for step in STEPS if kind is Neovim or step not in ONLY_IN_NEOVIM]
        try:
            with running([*as_a_user, kind.program, FILE], repo, columns=140, rows=45) as terminal:
                for step in steps:
                    getattr(Visit(kind(terminal), repo), step)()
        finally:
            stop_daemons(Path.home())
    print(f"{version}: {', '.join(steps)}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("packages", nargs="*", default=RUN, help=f"default: {' '.join(RUN)}")
    for package in parser.parse_args().packages:
        try_out(package)


if __name__ == "__main__":
    main()
