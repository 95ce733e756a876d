"""How many of `suggest`'s top 20 are worth keeping, and how long 5,000 files take.

    python tests/bench/suggestions.py [--show] [PACKAGE...]
    python tests/bench/suggestions.py --speed

The judgements in suggestions-labels.json are model-labelled. One with no label counts as not kept.
"""

import argparse
import json
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from published import fetch, files_in

from support.environment import hermetic_env, program

LABELS = json.loads(Path(__file__).with_name("suggestions-labels.json").read_text())
# Tuning on one of these takes it out of the list.
HELD_OUT = ("deb:librust-cargo-dev", "deb:puppet-agent", "npm:mongodb@6.8.0:src")
LARGE, LARGE_FILES = "conda:openjdk=17:src", 5_000


def suggest_in(root, scratch):
    """With no daemon and nothing cached."""
    env = hermetic_env(scratch / "home", scratch)
    for arguments in (["init"], ["add", "--all"], ["commit", "--message", "Add the code"]):
        subprocess.run(["git", *arguments], cwd=root, env=env, check=True, capture_output=True)
    started, used = time.monotonic(), resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [program("strauss-kb"), "suggest", "--json"]
    done = subprocess.run(command, cwd=root, env=env, check=True, capture_output=True, text=True)
    cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(used[:2])
    return done, time.monotonic() - started, cpu


def precision(package, scratch, show):
    done, *_ = suggest_in(shutil.copytree(fetch(package), scratch / "code", symlinks=True), scratch)
    found, labels = json.loads(done.stdout)["suggestions"], LABELS.get(package, {})
    verdicts = [labels.get(each["key"], "unlabelled") for each in found]
    for each, verdict in zip(found, verdicts, strict=True) if show else ():
        print(f"{each['key']} {verdict} {each['source']} {each['anchors'][0].get('symbol', '')}")
        print(f"  {each['title']}\n  why: {each['why']}")
    kept, unlabelled = verdicts.count("keep"), verdicts.count("unlabelled")
    use = "held out" if package in HELD_OUT else "tuning"
    print(f"{package} ({use}): {kept} of {len(found)} worth keeping, {unlabelled} unlabelled")


def speed(scratch):
    for file in files_in(LARGE, ".java", most_bytes=2**20)[:LARGE_FILES]:
        copy = scratch / "code" / file.relative_to(fetch(LARGE))
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, copy)
    _, seconds, cpu = suggest_in(scratch / "code", scratch)
    print(f"{LARGE_FILES:,} files: {seconds:.1f} s, {cpu:.1f} s of CPU")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("packages", nargs="*", default=list(LABELS))
    parser.add_argument("--show", action="store_true", help="print each suggestion")
    parser.add_argument("--speed", action="store_true")
    options = parser.parse_args()
    for package in [None] if options.speed else options.packages:
        with tempfile.TemporaryDirectory() as scratch:
            Path(scratch, "home").mkdir()
            precision(package, Path(scratch), options.show) if package else speed(Path(scratch))


if __name__ == "__main__":
    main()
