"""Keep one daemon under mixed load, then look for errors, lost writes and leaks.

Every record that a client writes is later swept, so the bases keep their size, and any growth is
the daemon's. Exits 1 on an error or a lost write.
"""

import argparse
import itertools
import json
import os
import random
import sys
import threading
import time
from collections import Counter
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))  # for the tests' `support`

from harness import benches_of, p99, seconds

CODE = "app/core.py"
SHARED = "fact.shared"
BRANCHES = ("main", "other")
RECORDS_PER_BRANCH = 20
SWITCH_SECONDS = 1.0
SAMPLES = 10
READINGS = 60  # in each sample
QUERIES = ("cache key region", "why does the cache key include the region?", "tombstone", "zzyzx")


def start_project(bench):
    """Two branches, which differ in the anchored code and in some of their records."""
    code = bench.root / CODE
    code.parent.mkdir()
    code.write_text("def step(x):\n    return x + 1\n")
    bench.cli("remember", "Shared", "--anchor", f"{CODE}#step")
    bench.git("add", ".")
    bench.git("commit", "--message", "Start")
    bench.git("branch", BRANCHES[1])
    for branch in BRANCHES:
        bench.git("switch", branch)
        for number in range(RECORDS_PER_BRANCH):
            text = f"---\ntype: fact\ntitle: On {branch}\nstrauss_status: accepted\n---\n"
            (bench.base / f"fact.{branch}-{number}.md").write_text(text)
        if branch != BRANCHES[0]:
            code.write_text("def step(x):\n    return x - 1\n")
        bench.git("add", ".")
        bench.git("commit", "--message", f"Work on {branch}")


class Client:
    """One connection, and what it was told had been written."""

    def __init__(self, name, benches):
        self.name, self.benches, self.chance = name, benches, random.Random(name)
        self.connection = benches[0].daemon.connect()
        self.serial = itertools.count()
        self.calls, self.hook_seconds = 0, []
        self.written = {bench: [] for bench in benches}
        self.tags = {bench: [] for bench in benches}

    def step(self):
        mix = {self.search: 8, self.read: 8, self.hook: 1, self.write: 1, self.retag: 2}
        (action,) = self.chance.choices(list(mix), list(mix.values()))
        action(self.chance.choice(self.benches))

    def cli(self, bench, *argv):
        caller = {"cwd": str(bench.root), "actor": f"agent:{self.name}"}
        reply = self.connection.call("cli.run", {"argv": [*argv, "--json"], "caller": caller})
        self.calls += 1
        assert reply["stdout"], (argv, reply)
        assert reply["exitCode"] == 0 or argv == ("check",), (argv, reply)  # one branch drifts
        return json.loads(reply["stdout"])

    def search(self, bench):
        self.cli(bench, "query", self.chance.choice(QUERIES))

    def read(self, bench):
        reads = (("show", SHARED), ("impact", SHARED), ("brief", CODE), ("check",))
        self.cli(bench, *self.chance.choice(reads))

    def hook(self, bench):
        """As a runtime runs it: a whole process."""
        event = {"hook_event_name": "PreToolUse", "tool_name": "Edit", "cwd": str(bench.root)}
        event |= {"session_id": self.name, "tool_input": {"file_path": CODE}}
        stdin = json.dumps(event).encode()
        self.hook_seconds.append(seconds(lambda: bench.cli("hook", "claude-code", stdin=stdin)))
        self.calls += 1

    def write(self, bench):
        word = f"{self.name}n{next(self.serial)}"
        id_ = self.cli(bench, "remember", word, "--tag", self.name)["conceptId"]
        assert id_ in [hit["conceptId"] for hit in self.cli(bench, "query", word)], id_
        for earlier in self.written[bench][-1:]:
            self.cli(bench, "status", earlier, "rejected")
            swept = self.cli(bench, "sweep", "--tag", self.name, "--terminal")
            assert swept["deleted"] == [earlier], swept
        self.written[bench].append(id_)

    def retag(self, bench):
        """All clients change this one record, so a lost update leaves a wrong tag on it."""
        tag = f"{self.name}-{next(self.serial)}"
        removing = [f"--remove-tag={earlier}" for earlier in self.tags[bench][-1:]]
        self.cli(bench, "edit", SHARED, "--add-tag", tag, *removing)
        self.tags[bench].append(tag)


def switch_branch(bench):
    branch = BRANCHES[(bench.base / f"fact.{BRANCHES[0]}-0.md").exists()]
    bench.git("switch", branch)
    bench.cli("show", f"fact.{branch}-{RECORDS_PER_BRANCH - 1}")


def lost_writes(bench, clients):
    """Read from the files, with no daemon."""
    log = json.loads(bench.cli("log", "--json", STRAUSS_KB_DAEMON="off"))["entries"]
    logged = Counter((entry["by"], entry["conceptId"]) for entry in log)
    shared = json.loads(bench.cli("show", SHARED, "--json", STRAUSS_KB_DAEMON="off"))
    tags = {tag for client in clients for tag in client.tags[bench][-1:]}
    yield from tags.symmetric_difference(shared["tags"])
    for client in clients:
        actor, written = f"agent:{client.name}", client.written[bench]
        yield from (id_ for id_ in written if not logged[actor, id_])
        yield from (id_ for id_ in written[-1:] if not (bench.base / f"{id_}.md").exists())
        if logged[actor, SHARED] != len(client.tags[bench]):
            yield f"an edit by {actor}"


def repeating(action, pause, stop, errors):
    def loop():
        while not stop.wait(pause()):
            try:
                action()
            except (Exception, SystemExit) as error:
                errors.append(repr(error))

    thread = threading.Thread(target=loop)
    thread.start()
    return thread


def held_over(bench, duration):
    """The least, the median and the most. A leak raises the least; work in flight, the most."""
    readings = []
    for _ in range(READINGS):
        time.sleep(duration / READINGS)
        descriptors = os.listdir(f"/proc/{bench.daemon.pid}/fd")
        readings.append((bench.daemon_megabytes(), len(descriptors)))
    return [
        " / ".join(f"{summary(values):.0f}" for summary in (min, median, max))
        for values in zip(*readings, strict=True)
    ]


def soak(benches, clients, options):
    first, stop, errors, loaded_p = benches[0], threading.Event(), [], []
    turns = itertools.cycle(benches)
    loops = [
        *((client.step, lambda: random.uniform(0, 2 * options.pause)) for client in clients),
        (lambda: switch_branch(next(turns)), lambda: SWITCH_SECONDS),
        (lambda: loaded_p.append(first.p()), lambda: 1.0),
    ]
    print("| Seconds | Calls | Daemon MB | Descriptors |\n|---|---|---|---|")
    threads = [repeating(*loop, stop, errors) for loop in loops]
    try:
        for sample in range(1, SAMPLES + 1):
            megabytes, descriptors = held_over(first, options.seconds / SAMPLES)
            elapsed, calls = sample * options.seconds / SAMPLES, sum(c.calls for c in clients)
            print(f"| {elapsed:g} | {calls:,} | {megabytes} | {descriptors} |", flush=True)
    finally:
        stop.set()
        for thread in threads:
            thread.join()
    return errors, loaded_p


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--bases", type=int, default=20)
    parser.add_argument("--records", type=int, default=300, help="in each base")
    parser.add_argument("--pause", type=float, default=0.5, help="a client's mean, in seconds")
    options = parser.parse_args()

    with benches_of(options.records, 1, options.bases) as benches:
        for bench in benches:
            start_project(bench)
        unit = median(benches[0].p() for _ in range(21))
        clients = [Client(f"c{number}", benches) for number in range(options.clients)]
        errors, loaded_p = soak(benches, clients, options)
        lost = [each for bench in benches for each in lost_writes(bench, clients)]
    writes = sum(len(done) for c in clients for done in (*c.written.values(), *c.tags.values()))
    print(f"\n{len(errors)} errors; {len(lost)} of {writes:,} writes lost", *errors[:9], *lost[:9])
    hooks = [taken for client in clients for taken in client.hook_seconds]
    for name, times in (("The edit hook", hooks), ("`python -c pass`", loaded_p)):
        middle, tail = median(times) / unit, p99(times) / unit
        print(f"{name} under load, {len(times):,} runs: median {middle:.1f} P, p99 {tail:.1f} P")
    print(f"P is {unit * 1000:.1f} ms, from before the load")
    sys.exit(bool(errors or lost))


if __name__ == "__main__":
    main()
