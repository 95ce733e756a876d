"""Print the speed table. P is the wall time of `python -c pass`, measured in turn with each row.

To measure something new, add a row to ROWS.
"""

import argparse
import itertools
import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))  # for the tests' `support`

from harness import SETTLE_SECONDS, Bench, Figure, bench_of, p99

from support import program

SIZES = (100, 1_000, 10_000)
# Three of the commonest words: four records in five match.
QUERY = "cache key region"
# A whole question, a rare word, a path, and a miss, which falls back to a substring scan.
MIXED_QUERIES = (
    QUERY,
    "why does the cache key include the region?",
    "tombstone",
    "src/cache/key.py",
    "zzyzx",
)
IDLE_SECONDS = 10
SUBSCRIBED_IDLE_SECONDS = 40


def cli_query(bench):
    return bench.against_p(lambda: bench.cli("query", *QUERY.split()))


def cli_on_a_linked_record(verb, bench):
    texts = (path.read_text() for path in sorted(bench.base.glob("*.md")))
    links = (re.search(r"target: (\S+)\s+rel: depends_on", text) for text in texts)
    target = next(filter(None, links))[1]
    return bench.against_p(lambda: bench.cli(verb, target))


def cli_write(bench):
    titles = (f"Benchmark choice {number}" for number in itertools.count())
    return bench.against_p(
        lambda: bench.cli("write", "decision", "--title", next(titles), "--why", "To time it.")
    )


def direct_query(bench):
    return bench.against_p(
        lambda: bench.cli("query", *QUERY.split(), STRAUSS_KB_DAEMON="off"), runs=5
    )


def socket_query(summary, bench):
    texts = itertools.cycle(MIXED_QUERIES)
    with bench.daemon.connect() as client:
        return bench.against_p(
            lambda: kb_query(bench, client, next(texts)), repeat=25, summary=summary
        )


def search_after_an_edit(bench):
    path = min(bench.base.glob("fact.*.md"))

    def edit():
        path.write_text(path.read_text() + "\nOne more sentence.\n")

    with bench.daemon.connect() as client:
        return bench.against_p(lambda: kb_query(bench, client, QUERY), before=edit, runs=5)


def with_one_file_edited(argv, bench):
    path = bench.code[0]
    texts = itertools.cycle([path.read_text().replace("+ 0", "- 0"), path.read_text()])
    return bench.against_p(
        lambda: bench.cli(*argv, may_fail=True), before=lambda: path.write_text(next(texts))
    )


def with_twenty_files_edited(argv, bench):
    texts = {path: path.read_text() for path in bench.code[3:23]}
    bench.git("add", "--all")  # the branch changes code, and adds no record
    bench.git("commit", "--allow-empty", "--message", "Add the records")
    time.sleep(SETTLE_SECONDS)
    for number, (path, text) in enumerate(texts.items()):
        path.write_text(text.replace("+ 0", f"- {number}"))
    try:
        assert len(re.findall(rb"(?m)^ +\+", bench.cli(*argv))) >= len(texts)
        return bench.against_p(lambda: bench.cli(*argv))
    finally:
        for path, text in texts.items():
            path.write_text(text)


def cli_brief(bench):
    file = bench.code[1]
    return bench.against_p(lambda: bench.cli("brief", str(file)))


def edit_hook(bench):
    """Each call is a new session's, so each has records to tell and to remember."""
    event = {"hook_event_name": "PreToolUse", "cwd": str(bench.root), "tool_name": "Edit"}
    event["tool_input"] = {"file_path": str(bench.code[1])}
    sessions = (json.dumps(event | {"session_id": str(n)}).encode() for n in itertools.count())

    def call():
        assert bench.cli("hook", "claude-code", stdin=next(sessions))

    return bench.against_p(call)


def context_after_an_edit(bench):
    bench.cli("pin")
    return with_one_file_edited(["context", "--profile", "session-start"], bench)


def stamp_after_an_edit(bench):
    earlier = bench.code[0].with_name("stamps.json")
    bench.cli("pin")
    earlier.write_bytes(bench.cli("stamp", "--json"))
    return with_one_file_edited(["stamp", "--since", str(earlier)], bench)


def undo_the_edit(bench):
    """So that none of the 1,000 anchors has drifted."""
    path = bench.code[0]
    path.write_text(path.read_text().replace("- 0", "+ 0"))


def save_to_notification(bench):
    undo_the_edit(bench)
    return bench.save_to_notification(bench.code[2], "fact.step-2-0")


def idle_with_a_subscriber(bench):
    undo_the_edit(bench)
    with bench.subscribed():
        return idle(bench, SUBSCRIBED_IDLE_SECONDS)


def memory(bench):
    return Figure(bench.daemon_megabytes())


@contextmanager
def mcp_with_tools_listed(bench):
    hello = {"protocolVersion": "2025-11-25", "capabilities": {"roots": {}}}
    hello["clientInfo"] = {"name": "bench", "version": "0"}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/list"},
    ]
    pipes = dict.fromkeys(["stdin", "stdout"], subprocess.PIPE)
    with subprocess.Popen(
        [program("strauss-kb-mcp")], cwd=bench.root, env=bench.daemon.env, **pipes
    ) as server:
        for message in messages:
            server.stdin.write(json.dumps(message | {"jsonrpc": "2.0"}).encode() + b"\n")
            server.stdin.flush()
            if "id" in message:
                reply = server.stdout.readline()
        assert b"kb_query" in reply
        yield server


def mcp_start(bench):
    def start_and_end():
        with mcp_with_tools_listed(bench):
            pass

    return bench.against_p(start_and_end)


def mcp_memory(bench):
    with mcp_with_tools_listed(bench) as server:
        status = Path(f"/proc/{server.pid}/status").read_text()
    peak = int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024 / 1e6
    return Figure(peak, f"the daemon now holds {bench.daemon_megabytes():.0f} MB")


def idle(bench, seconds=IDLE_SECONDS):
    before = bench.daemon_cpu_seconds()
    time.sleep(seconds)
    share = (bench.daemon_cpu_seconds() - before) / seconds
    return Figure(100 * share, f"over {seconds} s")


def kb_query(bench, client, text):
    client.call("kb_query", {"text": text, "caller": {"cwd": str(bench.root)}})


class Row(NamedTuple):
    name: str
    measure: Callable[[Bench], Figure]
    targets: dict[int, float]
    """The most that is allowed, for each size of base the row is measured at."""
    unit: str = "P"


def at_every_size(target):
    return dict.fromkeys(SIZES, target)


# In running order: reads, then changes, then memory, which so includes what those left behind.
ROWS = (
    Row("CLI `query`", cli_query, at_every_size(1.5)),
    Row("CLI `show`", partial(cli_on_a_linked_record, "show"), at_every_size(1.5)),
    Row("CLI `impact`", partial(cli_on_a_linked_record, "impact"), at_every_size(1.5)),
    Row("Socket `kb_query`, median", partial(socket_query, median), {10_000: 0.15}),
    Row("Socket `kb_query`, p99", partial(socket_query, p99), {10_000: 0.5}),
    Row("`query` with no daemon", direct_query, {100: 12, 1_000: 15, 10_000: 40}),
    Row("Idle daemon, of a core", idle, {10_000: 0.2}, "%"),
    Row("CLI `write`", cli_write, at_every_size(2.5)),
    Row("First search after an edit", search_after_an_edit, {10_000: 100}),
    Row("CLI `brief`", cli_brief, at_every_size(1.5)),
    Row("The edit hook", edit_hook, at_every_size(1.5)),
    Row("`check`, 1,000 anchors", partial(with_one_file_edited, ["check"]), {1_000: 4, 10_000: 4}),
    Row(
        "`settle --list`, 20 edits",
        partial(with_twenty_files_edited, ["settle", "--list"]),
        {1_000: 10, 10_000: 10},
    ),
    Row(
        "`review`, the same",
        partial(with_twenty_files_edited, ["review", "--since", "HEAD"]),
        {1_000: 10, 10_000: 10},
    ),
    Row("`context`, 1,000 anchors", context_after_an_edit, {1_000: 4, 10_000: 4}),
    Row("`stamp --since`, the same", stamp_after_an_edit, {1_000: 4, 10_000: 4}),
    Row("Save to `watch.changed`", save_to_notification, {1_000: 10, 10_000: 10}),
    Row("Idle with a subscriber", idle_with_a_subscriber, {10_000: 0.2}, "%"),
    Row("Daemon memory", memory, {10_000: 150, 100_000: 1_000}, "MB"),
    # After it, as the daemon loads the MCP SDK only for those who use it.
    Row("MCP start and `tools/list`", mcp_start, at_every_size(5)),
    Row("MCP proxy memory", mcp_memory, at_every_size(25), "MB"),
)


def print_line(*cells):
    widths = (28, 7, 9, 8, 6, 0)
    print("|", " | ".join(map(str.ljust, cells, widths)), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    known_sizes = sorted({size for row in ROWS for size in row.targets})
    parser.add_argument("--sizes", type=int, nargs="+", choices=known_sizes, default=SIZES)
    parser.add_argument("--runs", type=int, default=101, help="turns for each row (default: 101)")
    parser.add_argument("--only", default="", metavar="REGEX", help="rows whose name matches")
    options = parser.parse_args()
    if options.runs < 1:
        parser.error("--runs must be at least 1")
    if sys.platform == "linux":  # cores can differ twofold in speed, and P must share the row's
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})

    print_line("Measure", "Records", "Result", "Target", "Status", "Detail")
    print_line(*["---"] * 6)
    for size in options.sizes:
        rows = [row for row in ROWS if size in row.targets and re.search(options.only, row.name)]
        if not rows:
            continue
        with bench_of(size, options.runs) as bench:
            for row in rows:
                (value, detail), target = row.measure(bench), row.targets[size]
                print_line(
                    row.name,
                    f"{size:,}",
                    f"{value:,.{2 if value < 10 else 0}f} {row.unit}",
                    f"{target:,} {row.unit}",
                    "met" if value <= target else "short",
                    detail,
                )


if __name__ == "__main__":
    main()
