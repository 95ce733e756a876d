"""Record what a release promises, for the tests in this folder to hold every later change to.

Install the release's wheel in an environment of its own, and run this with that Python:

    python3 -m venv /tmp/release && /tmp/release/bin/pip install dist/strauss_kb-*.whl
    cd tests && /tmp/release/bin/python -m compat.record

It works in a scratch home, and writes two files to a new folder named for the version:

- `workspace.json`: a workspace that the release's CLI made, what the release read from it, a
  `stamp --json` baseline, and what each `setup` wrote.
- `surface.json`: verbs, exit codes and JSON fields, MCP tools, RPC methods and the library.

Commit the folder; the tests find it by themselves. A record holds its own inputs, so `scenario.py`
may change without touching an older one. Before recording, add the release's new verbs to
SCRIPTS there, and its new kinds of file to `build`. Never edit a record or make it again: when a
test fails, it is the product that has to change.
"""

import json
import os
import re
import shlex
import sys
import tempfile
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

import strauss_kb
from compat import surface
from compat.doors import CLIENT_VERBS, HERE, User
from compat.scenario import (
    ANCHORS,
    FILES,
    HISTORY,
    MCP_COMMANDS,
    OWN_FILES,
    SCRIPTS,
    SETUPS,
)
from support import Daemon, Repo, hermetic_env, short_directory, stop_daemons


def step(entry):
    line, stdin = (entry, None) if isinstance(entry, str) else entry
    return {"argv": shlex.split(line)} | ({} if stdin is None else {"stdin": stdin})


@contextmanager
def scratch():
    """A user with a new home and an empty repository, and with the daemon off."""
    outer = dict(os.environ)
    with tempfile.TemporaryDirectory() as name, short_directory() as runtime:
        folder = Path(name).resolve()
        (folder / "home").mkdir()
        env = hermetic_env(folder / "home", runtime)
        os.environ.clear()
        os.environ.update(env)
        try:
            yield User(Repo(folder / "repo"), env)
        finally:
            stop_daemons(runtime)
            os.environ.clear()
            os.environ.update(outer)


def build(user):
    message = "Start\n\nKb-Constraint: Rates are whole\nKb-Anchor: src/rates.py"
    user.repo.commit(FILES, message)
    anchors = {}
    for slug, (anchor, reformat, edit) in ANCHORS.items():
        flags = ["--slug", slug, "--title", f"About {anchor}", "--why", "Others rely on it."]
        written = user.json("write", "fact", *flags, "--anchor", anchor, "--resolve")
        file = re.split("[#:]", anchor)[0]
        anchors[written["conceptId"]] = {"reformat": [file, *reformat], "edit": [file, *edit]}
    for each in map(step, HISTORY):
        argv = [re.sub("^~", str(user.home), word) for word in each["argv"]]
        user.text(*argv, stdin=each.get("stdin"))
    kept = (*user.home.glob(".strauss/*.json"), *user.home.glob("notes/*"))
    home = {str(path.relative_to(user.home)): path.read_text() for path in sorted(kept)}
    return {"files": user.texts(), "home": home, "anchors": anchors}


def answers(user):
    """What the release reads from the workspace, by command line."""
    lines = ["list", "log", "pins", "state list --all", "state compliance"]
    lines += [f"list --bundle {base}" for base in ("docs/kb", "drafts")]
    lines += [f"show {each}" for each in user.ids("list")]
    for row in user.json("state", "list"):
        lines.append(f"state get {row['kind']} {row['id'] or ''}".strip())
    return {line: user.answer(*line.split()) for line in lines}


def set_up(workspace, arguments):
    """The files that differ from the workspace's, before `setup` and after it."""
    with scratch() as user:
        user.restore(workspace).lay(OWN_FILES)
        user.text("unpin")  # so that setup makes the pin
        before = user.texts()
        user.text("setup", *arguments.split())
        return {
            "before": dict(sorted(before.items() - workspace["files"].items())),
            "wrote": dict(sorted(user.texts().items() - before.items())),
        }


def record_workspace():
    with scratch() as user:
        workspace = build(user)
        workspace |= {"answers": answers(user), "baseline": user.answer("stamp")}
        checked = user.answer("check")
        assert not checked["findings"] and not checked["anchorsUnstamped"], checked
        workspace["anchorsChecked"] = checked["anchorsChecked"]
    return workspace | {"setups": {each: set_up(workspace, each) for each in SETUPS}}


def verbs(user):
    """Every verb that Tab completes. A group, such as `state`, gives way to its members."""

    def completions(*words):
        line = " ".join(["strauss-kb", *words, ""])
        offered = user.text("completion", "fish", "--line", line).splitlines()
        return [each.split("\t")[0] for each in offered if each[:1].isalpha()]

    found = {}
    for first in completions():
        grouped = "<command>" in user.text(first, "--help").partition("\n")[0]
        for name in [f"{first} {each}" for each in completions(first)] if grouped else [first]:
            text = user.text(*name.split(), "--help")
            lists = re.findall(r"One of: ([^.]+)\.", " ".join(text.split()))
            choices = {choice for each in lists for choice in each.split(", ")}
            if name in CLIENT_VERBS:
                choices.update(completions(name))
            found[name] = {"arguments": surface.verb(text), "choices": sorted(choices)}
    return found


def script(workspace, entries):
    steps, change = [], {}
    with scratch() as user:
        user.restore(workspace).repo.commit()
        for entry in entries:
            if isinstance(entry, list):
                change = {"change": entry}
                continue
            taken, change = change | step(entry), {}
            steps.append(taken | {"ended": surface.play(user, taken)})
    return steps


def record_surface(workspace):
    found = {"scripts": {name: script(workspace, each) for name, each in SCRIPTS.items()}}
    with scratch() as user, Daemon(user.env) as daemon:
        found["verbs"] = verbs(user.restore(workspace))
        found["mcp"] = surface.mcp_servers(user, MCP_COMMANDS)
        user.daemon = daemon
        found["rpc"] = {
            "methods": surface.rpc_methods(daemon),
            "replies": surface.rpc_replies(user),
        }
    played = [
        " ".join([*each["argv"], ""]) for steps in found["scripts"].values() for each in steps
    ]
    for name in found["verbs"].keys() - {"watch"}:  # it runs until Ctrl-C
        assert any(line.startswith(f"{name} ") for line in played), f"add {name} to SCRIPTS"
    return found | {"library": surface.library()}


def dump(value, indent=""):
    """JSON in which whatever is short takes one line."""
    flat, inner = json.dumps(value, ensure_ascii=False), indent + " "
    if len(flat) <= 200 or not isinstance(value, dict | list):
        return flat
    if isinstance(value, list):
        if all(isinstance(each, str) and " " not in each for each in value):
            return flat
        rows, (start, end) = [dump(each, inner) for each in value], "[]"
    else:
        rows = [f"{json.dumps(key)}: {dump(each, inner)}" for key, each in value.items()]
        start, end = "{}"
    return f"{start}\n{inner}" + f",\n{inner}".join(rows) + f"\n{indent}{end}"


def main():
    if not Path(strauss_kb.__file__).is_relative_to(sys.prefix):
        sys.exit("This Python runs strauss-kb from a checkout. Install the release's wheel.")
    folder = HERE / version("strauss-kb")
    if folder.exists():
        sys.exit(f"{folder.name} is already recorded.")
    workspace = record_workspace()
    records = {"workspace": workspace, "surface": record_surface(workspace)}
    folder.mkdir()
    for name, value in records.items():
        (folder / f"{name}.json").write_text(dump(value) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
