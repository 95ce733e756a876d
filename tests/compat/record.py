"""Record what a release promises, for the tests in this folder to hold every later change to.

Install the release's wheel in an environment of its own, and run this with that Python:

    python3 -m venv /tmp/release && /tmp/release/bin/pip install dist/strauss_kb-*.whl
    cd tests && /tmp/release/bin/python -m compat.record

It works in a scratch home, and writes two files to a new folder named for the version:

- `workspace.json`: a workspace that the release's CLI made, what the release read from it, a
  `stamp --json` baseline, and what each `setup` wrote.
- `surface.json`: verbs, exit codes and JSON fields, MCP tools, RPC methods and the library.

Commit the folder; the tests find it by themselves. A record holds its own inputs, so the tables
below may change without touching an older one. Before recording, add the release's new verbs to
SCRIPTS and its new kinds of file to `build`. Never edit a record or make it again: when a test
fails, it is the product that has to change.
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
from support import Daemon, Repo, hermetic_env, short_directory, stop_daemons

FILES = {
    "src/pay.py": (
        "RETRIES = 3\n\n\nclass Till:\n    def charge(self, cents, note='sale'):\n"
        "        return (cents * 100, note)\n"
    ),
    "src/rates.py": "RATES = {'eu': 21, 'uk': 20}\n",
    "src/cart.ts": (
        "export const MAX_ITEMS = 50;\n\nexport function total(prices: number[]): number {\n"
        "  return prices.reduce((sum, each) => sum + each, 0);\n}\n"
    ),
    "src/ring.c": "int next_slot(int slot, int size) {\n    return (slot + 1) % size;\n}\n",
    "src/limit.go": (
        "package limit\n\ntype Limiter struct{ left int }\n\n"
        "func (l *Limiter) Allow() bool {\n\treturn l.left > 0\n}\n"
    ),
    "src/Booking.java": (
        "class Booking {\n    int nights(int from, int to) {\n        return to - from;\n    }\n}\n"
    ),
    "src/roster.rb": "class Roster\n  def full?(count)\n    count >= 12\n  end\nend\n",
    "deploy.yaml": "name: shop\nworker: {replicas: 2, queue: orders}\nregion: eu\n",
    "limits.yaml": "timeout: 30\nburst: 5\n",
    "pump.rules": "flow = 4;\npressure = 9;\n",
    "NOTICE": "Prices include tax.\nRefunds take a week.\n",
    "docs/deploy.md": "Staging deploys through systemd.\n",
    "docs/adr/0001-use-queues.md": (
        "# 1. Use queues\n\nDate: 2026-01-05\n\n## Status\n\nAccepted\n\n"
        "## Context\n\nOrders come in bursts.\n\n## Decision\n\nQueue them.\n"
    ),
}

# A record's slug: its anchor, then a reformat and a real edit, each as the old text and the new.
ANCHORS = {
    "python": (
        "src/pay.py#Till.charge",
        ("note='sale'):", 'note="sale"):  # In cents.'),
        ("* 100", "* 10"),
    ),
    "python-constant": ("src/pay.py#RETRIES", ("RETRIES = ", "RETRIES  =  "), ("3", "4")),
    "python-file": ("src/rates.py", ("{'eu': 21,", '{\n    "eu": 21,\n   '), ("21", "19")),
    "typescript": (
        "src/cart.ts#total",
        ("prices.reduce(", "prices\n    .reduce("),
        ("sum + each", "sum - each"),
    ),
    "typescript-constant": ("src/cart.ts#MAX_ITEMS", ("ITEMS = ", "ITEMS="), ("50", "60")),
    "c": ("src/ring.c#next_slot", ("size) {", "size)\n{ /* Wraps. */"), ("+ 1", "+ 2")),
    "go": ("src/limit.go#Limiter.Allow", ("\treturn", "\t// Any left?\n\treturn"), ("> 0", ">= 0")),
    "java": (
        "src/Booking.java#Booking.nights",
        ("int from, ", "int from,\n            "),
        ("to - from", "from - to"),
    ),
    "ruby": (
        "src/roster.rb#Roster.full?",
        ("    count", "    # A dozen.\n    count"),
        ("12", "13"),
    ),
    "yaml-key": ("deploy.yaml#worker", ("name: shop", "# The shop.\nname: shop"), (": 2", ": 3")),
    "yaml-file": ("limits.yaml", ("30\n", "30\r\n"), ("burst: 5", "burst: 6")),
    "span": ("src/ring.c:2-2", ("}\n", "}\n\n/* The end. */\n"), ("% size", "/ size")),
    "no-grammar-name": ("pump.rules#pressure", ("flow = 4;", "flow=4;\n"), ("9", "8")),
    "no-grammar-file": ("NOTICE", ("tax.\n", "tax.\r\n"), ("a week", "a month")),
}

# A command line, or one with its standard input.
HISTORY = [
    (
        "write decision --resolve",
        {
            "slug": "cents",
            "title": "Prices are whole cents",
            "why": "Floats lose a cent on large orders — “rarely” is too often.",
            "sections": {"Decision": "Amounts are integers.", "Rejected": "Floats."},
            "sources": [{"id": "iso-4217", "resource": "https://example.com/4217", "title": "ISO"}],
            "links": [{"rel": "depends_on", "target": "fact.python"}],
            "verify": ["Total a large order."],
            "tags": ["money"],
            "owner": "payments",
            "materiality": "blocking",
            "confidence": "high",
            "stale_after": "2999-01-01",
        },
    ),
    "verify decision.cents --note 'Totalled a large order.' --actor human:me",
    "write-decision --slug one-cache --title 'One cache' --why 'It is simple.' --tag old",
    "write-decision --slug regional --title 'A cache for each region' --why 'Regions differ.'"
    " --alternative 'One cache.' --impact 'More memory.' --supersedes decision.one-cache",
    "write open-question --slug refunds --title 'Who refunds?' --why 'Nobody does.'",
    "answer open-question.refunds The till does.",
    "write risk --slug overflow --title 'Totals overflow' --why 'Orders grow.'"
    " --link informs:decision.cents",
    "edit risk.overflow --add-tag money",
    "remember Staging uses systemd --source docs/deploy.md --key deploy.staging",
    "remember Backups run nightly --source wiki/backups --source-hash v1 --source-revision 7",
    "remember Orders never expire",
    "forget fact.orders-never-expire --reason 'They do.'",
    "anchor-set fact.c --reason 'The same code.' --anchor src/ring.c#next_slot --resolve",
    "import docs/adr",
    "capture",
    "write constraint --bundle docs/kb --slug tax --title 'Prices include tax' --why 'The law.'",
    "write fact --bundle ~/notes --slug mine --title 'A note of my own' --why 'To recall.'",
    "write fact --bundle drafts --slug draft --title 'A local note' --why 'To recall.'",
    "pin",
    "pin docs/kb --frozen --mode full --profiles session-start",
    "pin drafts --local --mode index",
    "pin ~/notes --user",
    "sync-instructions AGENTS.md",
    "state init",
    "state set whereami phase Construction",
    ("state put step cache", {"title": "Add the cache", "gates": ["temperance"]}),
    ("state put step load-test", {"title": "Load-test it", "depends_on": ["cache"]}),
    "state fire temperance --step cache --session build --note 'One file in scope'",
    "state claim step cache",
    (
        "state put task audit",
        {"title": "Audit totals", "references": [{"type": "record", "id": "decision.cents"}]},
    ),
    ("state put deferred-action deploy", {"title": "Deploy", "affects": ["deploy.yaml"]}),
    ("state put chronicle build", {"session": "build", "body": "The cache is under way."}),
    (
        "state put stack-template port",
        {
            "parameters": {"targets": {"default": ["linux"]}},
            "stack": {"title": "Release {{stack}}"},
            "steps": [{"id": "{{stack}}-{{item}}", "for_each": "targets", "title": "Build"}],
        },
    ),
    "state instantiate port v1",
    "state recompute",
]

SETUPS = ["claude-code", "claude-code --deny-reads", "codex", "antigravity", "git"]
# The user's own, which `setup --remove` has to leave.
OWN_FILES = {
    ".claude/settings.json": '{\n  "permissions": {\n    "deny": [\n      "Read(.env)"\n'
    "    ]\n  }\n}\n",
    ".codex/config.toml": '# Ours.\napproval_policy = "never"\n',
}
MCP_COMMANDS = ["strauss-kb-mcp", "strauss-kb-mcp --tools core"]

FACT = {"slug": "piped", "title": "Piped in", "why": "Scripts do."}
HUNKS = {"files": [{"filePath": "src/pay.py", "hunks": [{"startLine": 5, "endLine": 6}]}]}
# Each runs in order in a fresh copy of the workspace. A list is a change: file, old text, new.
SCRIPTS = {
    "reading": [
        "--version",
        "query whole cents --type decision --tag money --limit 5 --exclude-stale",
        "query cache --all --include-non-current",
        "query backups --source wiki/backups --source-hash v2",
        "query -- --nothing",
        "show decision.cents --repo-root .",
        "--bundle docs/kb list constraint",
        "list --bundle=docs/kb",
        "brief src/pay.py#Till.charge deploy.yaml --budget 4000 --json",
        "catalog decision --tag money",
        "check --format json",
        "check --since HEAD --json",
        "load --all",
        "load --budget 1",
        "pack decision.cents --hops 1 --max-nodes 5 --budget 9000 --format mermaid",
        "trace decision.regional supersession --depth 2",
        "impact fact.python --depth 2 --rels depends_on,informs",
        "backlinks decision.cents",
        "log decision.cents --actor human --since 2020-01-01 --until 2999-01-01 --limit 1",
        "validate-source wiki/backups --hash v2",
        "symbols charge --limit 1 --json",
        "pins",
        "context --profile compact --budget 900 --full-under 10 --exclude-tag old --format json"
        " --event SubagentStart",
        "stamp --json",
        ("match --stdin --include-non-current --offline", HUNKS),
        "annotate src/pay.py",
        "validate",
        "doctor --strict --offline --expiring-days 1 --unverified-days 1 --aging-days 1 --json",
        "index",
        "types",
        "schema",
        "completion bash",
        "daemon status --json",
        "daemon stop --json",
    ],
    "writing": [
        "init",
        ("write fact", FACT),
        ("write-decision", FACT),
        "write risk --title Leaks --why Memory. --anchor src/pay.py:1-1 --resolve --owner ops"
        " --stale-after 2020-01-01 --materiality important --confidence low --section Risk=Some.",
        "doctor --strict --offline --json",
        "edit risk.leaks --clear-owner --clear-stale-after --add-link informs:fact.piped",
        "remember Staging uses containers --key deploy.staging --confidence 0.9 --tag ops",
        "forget --source wiki/backups --only-stale --source-hash v2",
        "no-decision Nothing to decide",
        "status risk.overflow resolved",
        "supersede decision.regional decision.piped",
        "write open-question --slug when --title When? --why Dates.",
        "answer open-question.when Soon",
        "verify fact.piped --note Read. --actor agent:reviewer",
        "mirror-links --dry-run --json",
        "validate --fix",
        "sweep --tag forgotten --terminal --json",
        "promote --list --json",
        "promote decision.cents --to drafts --source https://example.com/1 --force --json",
        "pin docs/kb --unfreeze --all-profiles --mode auto",
        "unpin drafts",
        "usage --enable --limit 1 --json",
        "usage --disable --json",
        "import docs/adr --assume-status draft --dry-run --json",
        "capture --history --dry-run",
        "export --format madr --to out --json",
        "report --out report.html --json",
        "sync-instructions AGENTS.md --profile turn",
        "setup codex --dry-run --json",
    ],
    "drift": [
        ["src/pay.py", "* 100", "* 10"],
        "check --json",
        "check --format github",
        "check --format sarif",
        "show fact.python",
        "reassess fact.python --with-diff --json",
        "doctor --drifted --with-diff --offline --json",
        "match --uncommitted",
        "match --staged",
        "classify --git HEAD --json",
        "anchor-resolve --all --check --offline",
        "anchor-resolve fact.python --offline",
        "anchor-resolve fact.python --rebaseline --restamp --offline",
        "anchor-set fact.go --reason Wider. --anchor src/limit.go --resolve --offline",
        ["docs/deploy.md", "systemd", "containers"],
        "validate-source",
        "check --json",
        [".strauss/kb/fact.go.md", "type: fact", "type: [fact"],
        "validate",
        "list",
    ],
    "state": [
        "state init",
        "state kinds",
        "state schema step",
        "state list step --status in_progress --all",
        "state get task audit",
        "state claim step load-test",
        "state claim step cache --actor agent:reviewer",
        "state release step cache --force --actor agent:reviewer",
        "state claim step cache",
        "state fire verify --outcome skip --step cache --session build --branch main",
        "state transition step cache completed",
        "state transition step cache pending",
        "state set task audit title Audit",
        ("state put task more", {"title": "More", "body": "Text."}),
        "state instantiate port v2 --param targets=linux,mac",
        "state recompute chronicle build",
        "state compliance 1",
        "state validate",
        "state migrate whereami",
        "state migrate substrate-config",
        ["docs/workunits/load-test.md", "- cache", "- nothing"],
        "state validate",
    ],
    "mistakes": [
        "no-such-verb",
        "list --no-such-flag",
        "show",
        "show fact.nothing",
        "status decision.cents no-such-status",
        ("write fact", "not JSON"),
        "write decision --slug cents --title Again --why Taken.",
        "write fact --bundle docs/kb --title Frozen --why Refused.",
        "supersede decision.regional decision.one-cache",
        "verify fact.python --note 'By its own writer.'",
        "sweep --tag old",
        "stamp --since no-such-file",
        ("hook claude-code", "{}"),
    ],
}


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
