"""How often a base conflicts where the code merges and no two branches disagree.

    python tests/bench/merges.py --seeds 30

Each seed does the same random work in every mode. A branch that conflicts is left out of the
later merges. The run fails if a merge loses work, or shows code that nobody read as green.
"""

import argparse
import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from support.branches import MODES, Simulation
from support.environment import hermetic_env


def simulated(seed, mode):
    with tempfile.TemporaryDirectory() as name:
        scratch, before = Path(name), dict(os.environ)
        env = hermetic_env(scratch, scratch)
        os.environ.clear()
        os.environ.update(env)
        try:
            return Simulation(scratch / "repo", env, seed, mode).run()
        except AssertionError as error:
            print(f"seed {seed}, {mode}: {error}", file=sys.stderr)
            return Counter(failures=1)
        finally:
            os.environ.clear()
            os.environ.update(before)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, default=30)
    parser.add_argument("--mode", action="append", choices=MODES)
    options, failures = parser.parse_args(), 0
    print("| Mode | Merges | Conflicts | Needless | Unread, and flagged |\n|---|---|---|---|---|")
    for mode in options.mode or MODES:
        tally = sum((simulated(seed, mode) for seed in range(options.seeds)), Counter())
        rate = f"{tally['conflicts']} ({tally['conflicts'] / max(tally['merges'], 1):.0%})"
        print(f"| {mode} | {tally['merges']} | {rate} | {tally['needless']} | {tally['unread']} |")
        failures += tally["failures"]
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
