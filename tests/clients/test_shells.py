"""Tab in real shells, set up as `completion --help` says."""

import os
import pty
import re
import select
import shutil
import subprocess

import pytest

PROMPT = b"ready>"
# Each starts a shell with no start-up files, on a terminal of its own.
INTERACTIVE = {"bash": "bash --norc --noprofile -i", "zsh": "zsh -f -o emacs -i"}
LINES = [
    ("sup", "supersede"),
    ("state cl", "claim"),
    ("write de", "decision"),
    ("write fact --ti", "--title"),
    ("show fact.c", "fact.cache-key"),
    ("write fact --title 'two words' --supersedes ri", "risk.cold-start"),
    ("write fact --supersedes=ri", "--supersedes=risk.cold-start"),
    ("write fact --link dep", "depends_on:"),
    ("write fact --link depends_on:ri", "depends_on:risk.cold-start"),
    ("brief src/ca", "src/cache.py"),
    ("write fact --anchor=src/ca", "--anchor=src/cache.py"),
]


@pytest.fixture(autouse=True)
def workspace(direct, repo):
    direct.put("fact.cache-key", title="Keys: one for each region")
    direct.put("risk.cold-start")
    repo.write("src/cache.py", "")


def needs(shell):
    return pytest.mark.skipif(not shutil.which(shell), reason=f"{shell} is not installed")


def read_until(terminal, pattern):
    seen = b""
    while not (found := re.search(pattern, seen, re.S)):
        assert select.select([terminal], [], [], 60)[0], seen
        seen += os.read(terminal, 4096)
    return found


@pytest.fixture(params=[pytest.param(name, marks=needs(name)) for name in INTERACTIVE])
def last_word_after(request, repo, env):
    """Types keys after `strauss-kb`, and gives the last word that is then on the line."""
    terminal, far_end = pty.openpty()
    shell = subprocess.Popen(
        INTERACTIVE[request.param].split(),
        **dict.fromkeys(("stdin", "stdout", "stderr"), far_end),
        cwd=repo,
        env=env | {"PS1": PROMPT.decode(), "TERM": "xterm", "INPUTRC": os.devnull},
        start_new_session=True,
    )
    os.close(far_end)

    def run(keys):
        os.write(terminal, keys.encode() + b"\n")
        return read_until(terminal, rb"\{([^{}%]*)\}.*" + PROMPT)[1].decode()

    try:
        read_until(terminal, PROMPT)
        run(f"eval \"$(strauss-kb completion {request.param})\"; printf '{{%s}}' set-up")
        run("last() { shift $(($# - 1)); printf '{%s}' \"$1\"; }; last defined")
        yield lambda keys: run(f"strauss-kb {keys}\x01last ")  # Ctrl-A: to the line's start
    finally:
        shell.kill()
        shell.wait()
        os.close(terminal)


def test_tab_completes_the_word(last_word_after):
    assert [(line, last_word_after(f"{line}\t")) for line, _ in LINES] == LINES


def test_a_rel_is_followed_by_no_space(last_word_after):
    assert last_word_after("write fact --link dep\tri\t") == "depends_on:risk.cold-start"


def test_file_names_are_not_offered_for_an_id(last_word_after):
    assert last_word_after("show sr\t") == "sr"


@needs("fish")
def test_fish_offers_the_word(repo):
    def offered(line):
        script = 'strauss-kb completion fish | source; complete -C "strauss-kb $argv[1]"'
        command = ["fish", "--no-config", "-c", script, line]
        done = subprocess.run(command, cwd=repo, capture_output=True, text=True, timeout=60)
        assert done.stderr == ""
        return done.stdout.removesuffix("\n")

    assert [(line, offered(line).partition("\t")[0]) for line, _ in LINES] == LINES
    assert offered("show fact.") == "fact.cache-key\tKeys: one for each region"
    assert offered("show sr") == ""
