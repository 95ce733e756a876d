"""Print what every verb costs as a base grows, and on awkward shapes.

A cell is the time in P, through a warm daemon, and the memory that the verb added if it is 20 MB
or more. Verbs that the daemon hands back run in their own process, from the cache on disk.
"""

import argparse
import itertools
import json
import re
import shlex
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))  # for the tests' `support`

from harness import SETTLE_SECONDS, bench_of

CROWD = 5_000
LOG_LINES = 1_000_000
MEGABYTES_SHOWN_FROM = 20
CODE = "app/core.py"
MISTYPED = "fact.prboe"
EVENT = '{"session_id": "{n}", "tool_name": "Edit", "tool_input": {"file_path": "app/core.py"}, '

# In running order, as later ones use what earlier ones wrote. `{n}` is the number of the run.
# What follows `<` is standard input. What comes before a `;` is not measured.
CALLS = """
query cache key region
query zzyzx
query probe
query --tag rare
show fact.probe
show fact.prboe
brief app/core.py
brief app
brief
catalog
catalog --tag rare
list
list --tag rare
load
load --all
pack fact.probe
trace fact.probe
impact fact.probe
backlinks fact.probe
log fact.probe
log --limit 20
log --since 2026-12-01 --actor human:me
log
check
settle --list
review --since HEAD
doctor
doctor --drifted --with-diff
reassess fact.probe --with-diff
validate
validate-source notes.md
index
symbols step
suggest
match --git HEAD~2..HEAD~1
match --uncommitted
classify --uncommitted
annotate app/core.py
pin
pins
context
stamp
hook claude-code < EVENT "hook_event_name": "SessionStart"}
hook claude-code < EVENT "hook_event_name": "PreToolUse"}
hook claude-code < EVENT "hook_event_name": "PostToolUse"}
usage
types
schema
completion bash
report
export --format madr --to out{n}
sync-instructions AGENTS.md
setup claude-code
setup search --remove
init
write fact --title W{n} --why Why.
write-decision --title D{n} --why Why.
no-decision Nothing {n}
remember Note {n}
write fact --title X{n} --why Why. ; show fact.probe
write fact --title Y{n} --why Why. ; query probe
write fact --title Z{n} --why Why. ; brief app/core.py
remember A{n} ; query zzyzx
remember B{n} ; brief app
remember C{n} ; brief
remember E{n} ; check
remember F{n} ; context
remember G{n} ; hook claude-code < EVENT "hook_event_name": "SessionStart"}
remember H{n} ; load
remember I{n} ; log --limit 20
edit fact.z{n} --add-tag other ; query probe
edit fact.w{n} --add-tag more
verify fact.w{n} --note Read. --actor human:me
status fact.w{n} rejected
supersede fact.y{n} fact.probe
write open-question --title Q{n} --why Why. ; answer open-question.q{n} Yes.
anchor-set fact.x{n} --anchor app/core.py#kept --reason Moved.
anchor-resolve fact.x{n}
anchor-resolve --all
promote fact.x{n} --to other
forget fact.z{n}
remember Source {n} --source notes.md ; forget --source notes.md
remember S{n} --tag swept ; forget fact.s{n} ; sweep --tag swept --terminal
mirror-links
fold-log
merge-driver probe.md probe.md probe.md .strauss/kb/fact.probe.md
capture
import docs/adr
unpin
state init
state kinds
state schema step
state put step s{n} < {"references": [{"type": "record", "id": "fact.probe"}]}
state get step s{n}
state list
state set step s{n} title Step
state claim step s{n}
state release step s{n}
state transition step s{n} abandoned
state fire verify
state compliance
state put stack-template t < {"steps": [{"id": "{{stack}}-a"}]} ; state instantiate t v{n}
state migrate
state recompute
state validate
watch
""".replace("EVENT ", EVENT).strip().splitlines()  # fmt: skip


def start_project(bench):
    """Some code, and `fact.probe`, whose anchor has drifted and whose source has changed."""
    code = "def step(x):\n    return x + 1\n\n\ndef kept(x):\n    return x\n"
    files = {
        CODE: code,
        "notes.md": "The first notes.\n",
        "probe.md": "---\ntype: fact\ntitle: Probe\n---\n",
        "docs/whereami.md": "---\nphase: Construction\n---\n",
        "docs/adr/0001-use-cents.md": "# 1. Use cents\n\n## Status\n\nAccepted\n",
    }
    for name, text in files.items():
        (bench.root / name).parent.mkdir(parents=True, exist_ok=True)
        (bench.root / name).write_text(text)
    bench.git("commit", "--allow-empty", "--message", "Start")
    bench.git("add", *files)
    bench.git("commit", "--message", "Add the code\n\nKb-Fact: It adds one")
    bench.cli("remember", "Probe", "--anchor", f"{CODE}#step", "--source", "notes.md")
    bench.cli("remember", "Alone", "--tag", "rare")
    (bench.root / CODE).write_text(code.replace("+ 1", "- 1"))
    (bench.root / "notes.md").write_text("The second notes.\n")


def copies_of_the_probe(bench, keys_of=lambda number: ""):
    text = (bench.base / "fact.probe.md").read_text()
    for number in range(CROWD):
        copy = text.replace("title: Probe\n", f"title: Probe {number}\n{keys_of(number)}")
        yield bench.base / f"fact.probe-{number}.md", copy


def crowd(bench):
    for path, text in copies_of_the_probe(bench):
        path.write_text(text)


def crowd_on_gone_code(bench):
    crowd(bench)
    (bench.root / CODE).write_text((bench.root / CODE).read_text().replace("step", "stride"))


def chain(bench):
    """It ends in the probe. Every record in it keeps the anchor and the source."""
    ids = [*(f"fact.probe-{number}" for number in range(CROWD)), "fact.probe"]

    def pointers(number):
        older = f"strauss_supersedes: [{ids[number - 1]}]\n" if number else ""
        return f"{older}strauss_superseded_by: {ids[number + 1]}\n"

    for path, text in copies_of_the_probe(bench, pointers):
        path.write_text(text.replace("status: accepted", "status: superseded"))
    probe = bench.base / "fact.probe.md"
    probe.write_text(probe.read_text().replace("title:", f"strauss_supersedes: {ids[-2]}\ntitle:"))


def long_log(bench):
    entry = {"by": "agent:checker", "operation": "verify"}
    ids = itertools.cycle(path.stem for path in sorted(bench.base.glob("decision.*.md")))
    with (bench.base / "log.jsonl").open("a") as log:
        for number in range(LOG_LINES):
            at = time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime(1_700_000_000 + number))
            log.write(json.dumps({"at": at, **entry, "conceptId": next(ids)}) + "\n")


# The records to generate, and what to add to them.
SHAPES = {
    "100": (100, None),
    "1,000": (1_000, None),
    "10,000": (10_000, None),
    "100,000": (100_000, None),
    "Chain": (100, chain),
    "Crowd": (100, crowd),
    "Gone": (100, crowd_on_gone_code),
    "Log": (100, long_log),
}


def run(bench, call, number):
    line, _, stdin = call.replace("{n}", str(number)).partition(" < ")
    bench.cli(*shlex.split(line), stdin=stdin.encode(), may_fail=True, refused=MISTYPED in line)


def time_watch(bench):
    """It never ends, so the time is from a save until the daemon reports the one record on it."""
    path = bench.root / "app/watched.py"
    path.write_text("def same(x):\n    return x + 0\n")
    bench.cli("remember", "Watched", "--anchor", "app/watched.py#same")
    return bench.save_to_notification(path, "fact.watched")


def time_call(bench, call):
    *steps, measured = call.split(" ; ")
    number = -1

    def before():
        nonlocal number
        number += 1
        for step in steps:
            run(bench, step, number)

    return bench.against_p(lambda: run(bench, measured, number), before=before)


def cell(bench, call):
    with bench.added_megabytes() as added:
        figure = time_watch(bench) if call == "watch" else time_call(bench, call)
    memory = f" +{added():,.0f} MB" if added() >= MEGABYTES_SHOWN_FROM else ""
    return f"{figure.value:,.{1 if figure.value < 10 else 0}f}{memory}"


def label(call):
    first, _, measured = call.rpartition(" ; ")
    event = re.search(r'"hook_event_name": "(\w+)"', measured)
    after = f", after `{first.split()[0]}`" if first else ""
    words = measured.partition(" < ")[0].replace("{n}", "")
    return f"`{words}`{f', {event[1]}' if event else ''}{after}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--runs", type=int, default=3, help="turns for each cell (default: 3)")
    parser.add_argument("--only", default="", metavar="REGEX", help="calls that match")
    options = parser.parse_args()

    rows = {call: [label(call)] for call in CALLS if re.search(options.only, call)}
    memory = ["The daemon at the end, MB"]
    for name in options.shapes:
        size, add = SHAPES[name]
        with bench_of(size, options.runs) as bench:
            start_project(bench)
            if add:
                add(bench)
            bench.git("add", ".strauss")
            bench.git("commit", "--message", "Add the records")
            time.sleep(SETTLE_SECONDS)
            bench.cli("query", "probe")
            for call, row in rows.items():
                row.append(cell(bench, call))
                print(name, row[0], row[-1], sep="  ", file=sys.stderr)
            memory.append(f"{bench.daemon_megabytes():,.0f}")
    heading = ["Call", *options.shapes]
    for row in (heading, ["---"] * len(heading), *rows.values(), memory):
        print("|", " | ".join(row), "|")


if __name__ == "__main__":
    main()
