"""What it takes to live with drift, over a project's published releases.

    python tests/bench/settling.py pypi:rich:rich 3.0.0
    python tests/bench/settling.py npm:@tanstack/query-core:src 4.0.0

`replay` commits each release under anchors on random definitions, and clears the alarms with the
real verbs. `grades` holds `light` against the language's own parser, for every changed function.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from collections import Counter
from itertools import count, pairwise
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from readings import readings
from releases import releases

from strauss_kb.caller import Caller
from strauss_kb.core.code.outlines.table import outlined
from strauss_kb.engine import Engine
from support.environment import hermetic_env

FOR_ALL = {"light": ("--light", "--holds"), "moved": ("--moved",)}


class Replay:
    def __init__(self, scratch, seed):
        self.root, self.files = scratch / "repo", {}
        self.root.mkdir()
        self.alarms, self.commands, self.problems = Counter(), Counter(), []
        self._engine, self._random, self._numbers = Engine(), random.Random(seed), count()
        self._caller = Caller(str(self.root), "human:bench", env=hermetic_env(scratch, scratch))
        self._places = {}  # by record
        self._git("init")

    def _git(self, *argv):
        subprocess.run(
            ["git", *argv], cwd=self.root, env=self._caller.env, check=True, capture_output=True
        )

    def _run(self, *argv):
        done = self._engine.run_cli([*argv, "--json"], self._caller)
        if done.exit_code:
            self.problems.append(f"{' '.join(argv)} fails: {done.stderr or done.stdout:.300}")
        return json.loads(done.stdout or "{}")

    def commit(self, message, files):
        for path in self.files.keys() - files.keys():
            (self.root / path).unlink()
        for path, text in files.items() - self.files.items():
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_text(text, "utf-8")
        self.files = files
        self._git("add", "--all")
        self._git("commit", "--allow-empty", "--message", message)

    def anchor_up_to(self, anchors):
        while len(self._places) < anchors:
            path = self._random.choices([*self.files], [*map(len, self.files.values())])[0]
            names = outlined(path, self.files[path])
            if not (found := [each for each in names.outline.definitions if not each.local]):
                continue
            place, slug = (
                f"{path}#{names.of(self._random.choice(found))}",
                f"r{next(self._numbers)}",
            )
            if place not in self._places.values():
                claim = "--slug", slug, "--title", f"Rule {slug}", "--why", "Callers rely on it."
                self._run("write", "fact", *claim, "--anchor", place, "--resolve")
                self._places[f"fact.{slug}"] = place

    def _changes(self):
        return self._run("settle", "--list")["changes"]

    def _settle(self, grade, *argv):
        self.commands[grade] += 1
        self._run("settle", *argv)

    def clear(self, version):
        changes = self._changes()
        if not changes:
            return
        self.alarms.update(change["grade"] for change in changes)
        for grade, argv in FOR_ALL.items():
            if any(change["grade"] == grade for change in changes):
                self._settle(grade, *argv)
        for change in changes:
            if change["grade"] not in FOR_ALL:
                self._judge(change)
            elif change.get("helpers"):  # a second change, which no answer for all may accept
                self.alarms["nearby"] += 1
                self._judge(change | {"grade": "nearby"})
        for change in self._changes():
            self.problems.append(f"{version}: {change['anchor']} is still {change['grade']}")
            self._judge(change, "again")

    def _judge(self, change, counted_as=None):
        ids, grade = [each["conceptId"] for each in change["records"]], change["grade"]
        answer = "--retire" if grade in ("gone", "wrong-code") else "--holds"
        self._settle(counted_as or grade, *ids, answer, "--reason", "Read it.")
        for each in ids if answer == "--retire" else ():
            del self._places[each]

    def check(self, version):
        for found in self._run("check")["findings"]:
            self.problems.append(f"{version}: {found['message']}")


def replay(history, options):
    with tempfile.TemporaryDirectory() as scratch:
        run = Replay(Path(scratch), options.seed)
        for step, (version, files) in enumerate(history):
            run.commit(version, files)
            if step:
                run.clear(version)
            run.anchor_up_to(options.anchors)
            run.check(version)
    print("| Grade | Alarms | Commands |\n|---|---|---|")
    for grade in sorted(run.alarms | run.commands):
        print(f"| {grade} | {run.alarms[grade]} | {run.commands[grade]} |")
    print(f"| all | {run.alarms.total()} | {run.commands.total()} |")
    print(*run.problems, f"{len(run.problems)} problems", sep="\n")
    return not run.problems


def _grade(path, name, *texts):
    seen = []
    for text in texts:
        names = outlined(path, text)
        if not isinstance(found := names.resolve(name, exactly=True), list):
            return "unresolved"
        outline = names.outline
        seen.append([(outline.digests(each).form, outline.shape(each).digest) for each in found])
    if seen[0] == seen[1]:
        return "same"
    old, new = ([shape for _, shape in each] for each in seen)
    return "light" if old == new and all(old) else "changed"


def grades(history, options):
    edits = [
        (version, path, old[path], text)
        for (_, old), (version, new) in pairwise(history)
        for path, text in new.items()
        if old.get(path, text) != text
    ]
    files = list({(path, text): None for _, path, *texts in edits for text in texts})
    read, tally = dict(zip(files, readings(files), strict=True)), Counter()
    for version, path, *texts in edits:
        old, new = (read[path, text] for text in texts)
        for name in sorted(
            name for name in old.keys() & new.keys() if old[name][0] != new[name][0]
        ):
            _, annotations, renamed = (a == b for a, b in zip(old[name], new[name], strict=True))
            truth = "annotations" if annotations else "local rename" if renamed else "other"
            grade = _grade(path, name, *texts)
            tally[truth, grade] += 1
            if options.verbose and (grade == "changed") != (truth == "other"):
                print(f"{version} {path}#{name}: {truth}, graded {grade}")
    print("| The parser says | Grade | Functions |\n|---|---|---|")
    for (truth, grade), number in sorted(tally.items()):
        print(f"| {truth} | {grade} | {number} |")
    alarms = sum(n for (t, g), n in tally.items() if t == "annotations" and g != "same")
    light, wrong = tally["annotations", "light"], tally["other", "light"]
    print(f"{light} of {alarms} annotation-only alarms are light, and {wrong} other changes")
    return light >= 0.98 * alarms and not wrong


def main():
    parts = {"replay": replay, "grades": grades}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("project", help="KIND:NAME:FOLDER")
    parser.add_argument("first", help="the version to start from")
    parser.add_argument("--steps", type=int, default=100)
    parser.add_argument("--anchors", type=int, default=40)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--verbose", action="store_true", help="name each disagreement")
    options = parser.parse_args()
    history = releases(options.project, options.first, options.steps)
    print(f"{options.project} {history[0][0]} to {history[-1][0]}: {len(history) - 1} steps")
    met = [parts[name](history, options) for name in ([options.only] if options.only else parts)]
    return not all(met)


if __name__ == "__main__":
    sys.exit(main())
