"""What search by meaning costs in time and memory. It downloads the model, or takes a folder."""

import argparse
import itertools
import json
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))  # for the tests' `support`

from harness import bench_of

QUESTION = "why does the cache key include the region"


def measure(bench, model):
    titles = (f"Benchmark choice {number}" for number in itertools.count())

    def write():
        bench.cli("write", "decision", "--title", next(titles), "--why", "To time it.")

    def query(*flags, **variables):
        return json.loads(bench.cli("query", QUESTION, *flags, **variables))

    def row(name, action, **options):
        value, detail = bench.against_p(action, **options)
        print(f"| {name} | {value:.2f} P | {detail} |", flush=True)

    print("| Measure | Result | Detail |\n|---|---|---|")
    row("`query`, before setup", query)
    row("`write`, before setup", write)
    before = bench.daemon_megabytes()

    # On a base that is not there, which leaves the build of this one to the daemon.
    bench.cli("setup", "search", "--bundle", "none", *(["--model", model] if model else []))
    start, cpu = time.monotonic(), bench.daemon_cpu_seconds()
    assert "foundBy" not in query()[0]
    row("`query --lexical`, during the build", lambda: query("--lexical"))
    row("`write`, during the build", write)
    row("`query`, during the build", query, runs=5)
    while "foundBy" not in query()[0]:
        time.sleep(5)
    taken, cpu = time.monotonic() - start, bench.daemon_cpu_seconds() - cpu
    print(f"| The first build | {cpu:.0f} s of CPU | {taken:.0f} s in all |")

    row("`query`", query)
    row("`write`", write)
    row("`query` after a write", query, before=write)
    row("`query` with no daemon", lambda: query(STRAUSS_KB_DAEMON="off"), runs=3)
    now, peak = (bench.daemon_megabytes(field) - before for field in ("VmRSS", "VmHWM"))
    print(f"| More daemon memory | {now:.0f} MB | {peak:.0f} MB at its peak |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=10_000, help="records (default: 10,000)")
    parser.add_argument("--runs", type=int, default=41, help="turns for each row (default: 41)")
    parser.add_argument("--model", help="a name on the hub, or a folder's absolute path")
    options = parser.parse_args()
    with bench_of(options.size, options.runs) as bench:
        measure(bench, options.model)


if __name__ == "__main__":
    main()
