"""How often a method that moved is found at its new place, between two published releases.

    python tests/bench/moves.py real|seeded|swapped|folder STEP... [--show] [--later]

No truth comes from the scorer. `real` takes it from doc comments, which the scorer is then kept
from reading, and from the model-labelled sample in moves-labels.json. `seeded` refactors the later
release itself, and `swapped` deletes whole files of it while their likest neighbours seem new.
`folder` puts the later release into another folder, and follows methods that kept their address.
`--later` commits a package's next labelled releases too, so the code is edited after it has moved.
Steps whose names start with `tune-` were used to write the rules. The misses of the `fresh-` ones
have been read, so a rule that is written for them needs newly labelled projects to prove it.
"""

import argparse
import json
import os
import random
import re
import subprocess
import tempfile
import time
from collections import Counter, defaultdict
from difflib import SequenceMatcher
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from published import fetch

from strauss_kb.core.code.outlines.outline import FUNCTIONS
from strauss_kb.core.code.outlines.table import outlined
from strauss_kb.core.code.source import SourceFile
from strauss_kb.core.code.worktree import MAX_FILE_BYTES, SourceCache
from strauss_kb.core.drift.arrivals import Arrivals
from strauss_kb.core.drift.codebase import Codebase
from strauss_kb.core.drift.comparison import compare
from strauss_kb.core.drift.moves import Moves
from strauss_kb.core.drift.stamping import stamped
from strauss_kb.core.format.anchor import Anchor
from strauss_kb.core.format.fingerprints import Baseline
from strauss_kb.core.git.repository import Git


def jdk(old, new, folder):
    return f"conda:openjdk={old}:src/{folder}", f"conda:openjdk={new}:src/{folder}", ".java"


def successive(name, release, runs):
    """Commas part runs of successive releases. Between runs, little vanished or folders moved."""
    return {
        f"{name}-{new}": (release.format(old), release.format(new), ".java")
        for run in runs.split(",")
        for old, new in pairwise(run.split())
    }


def majors(name, package, folder, first, last):
    releases = " ".join(f"{number}.0.0" for number in range(first, last + 1))
    return successive(f"tune-{name}", f"npm:{package}@{{}}:{folder}", releases)


def named_by_labels():
    """As `fresh-PACKAGE@OLD..NEW`: the Android sources of two releases on npm."""
    named = (re.fullmatch(r"\w+-(.+)@(.+)\.\.(.+)", step) for step in LABELS)
    return {
        each[0]: (f"npm:{each[1]}@{each[2]}:android", f"npm:{each[1]}@{each[3]}:android", ".java")
        for each in filter(None, named)
    }


# For each step and vanished method: its right places, or those under "rewritten" if little is left.
LABELS = json.loads(Path(__file__).with_name("moves-labels.json").read_text())
STEPS = {
    **named_by_labels(),
    "tune-javadoc": jdk(17, 21, "jdk.javadoc"),
    "tune-http": jdk(17, 21, "java.net.http"),
    "tune-sphinx": ("pypi:sphinx==6.2.1:sphinx", "pypi:sphinx==7.4.7:sphinx", ".py"),
    "tune-compiler": jdk(17, 21, "jdk.compiler"),
    "tune-security": jdk(17, 21, "java.base/sun/security"),
    "tune-doclets": jdk(21, 25, "jdk.javadoc"),
    "tune-jpackage": jdk(21, 25, "jdk.jpackage"),
    "tune-jfr": jdk(21, 25, "jdk.jfr"),
    "tune-jlink": jdk(21, 25, "jdk.jlink"),
    "tune-jshell": jdk(21, 25, "jdk.jshell"),
    "tune-util": jdk(21, 25, "java.base/java/util"),
    "tune-nio": jdk(21, 25, "java.base/sun/nio"),
    "tune-foreign": jdk(21, 25, "java.base/jdk/internal/foreign"),
    "tune-pylint": ("pypi:pylint==2.13.9:pylint", "pypi:pylint==2.17.7:pylint", ".py"),
    "tune-rxjs": ("npm:rxjs@6.6.7:src", "npm:rxjs@7.8.1:src", ".ts"),
    "tune-javac": jdk(21, 25, "jdk.compiler"),
    "tune-security-25": jdk(21, 25, "java.base/sun/security"),
    "tune-http-25": jdk(21, 25, "java.net.http"),
    "tune-lang": jdk(21, 25, "java.base/java/lang"),
    "tune-xml": jdk(21, 25, "java.xml"),
    "tune-astroid": ("pypi:astroid==2.9.3:astroid", "pypi:astroid==3.3.5:astroid", ".py"),
    "tune-scrapy": ("pypi:scrapy==2.5.1:scrapy", "pypi:scrapy==2.13.3:scrapy", ".py"),
    **{f"tune-jdk-{release}": jdk(release - 1, release, "") for release in range(22, 26)},
    "tune-jdk-20": jdk(17, 20, ""),
    "tune-jdk-21": jdk(20, 21, ""),
    **successive(
        "tune-react-native",
        "npm:react-native@0.{}.0:ReactAndroid/src/main/java",
        " ".join(map(str, range(59, 73))),
    ),
    **majors("capacitor", "@capacitor/android", "capacitor/src/main/java", 1, 8),
    **majors("cordova", "cordova-android", "framework/src", 4, 14),
    **majors("navigation", "react-native-navigation", "lib/android/app/src/main/java", 3, 6),
    **majors("svg", "react-native-svg", "android/src/main/java", 6, 15),
    **successive(
        "tune-reanimated",
        "npm:react-native-reanimated@{}.0:android/src/main/java",
        "1.4 1.5, 2.10 2.11, 2.17 3.0, 3.1 3.2, 3.3 3.4 3.5 3.6 3.7 3.8 3.9, 3.15 3.16 3.17 3.18",
    ),
    **successive(
        "tune-maps",
        "npm:react-native-maps@{}.0:lib/android/src/main/java",
        "0.15 0.16, 0.17 0.19, 0.21 0.22 0.23, 0.24 0.25, 0.27 0.28 0.29 0.30",
    ),
    **successive(
        "tune-maps",
        "npm:react-native-maps@{}.0:android/src/main/java",
        "0.31 1.0, 1.2 1.3, 1.4 1.5, 1.6 1.7, 1.8 1.9, 1.12 1.13, 1.20 1.21",
    ),
    **successive(
        "tune-camera",
        "npm:react-native-camera@{}.0:android/src",
        "1.1 1.2, 1.3 1.5 1.6 1.8 1.9, 2.1 2.2 2.3, 3.2 3.3, 3.8 3.9 3.13, 3.19 3.20",
    ),
    **successive(
        "tune-video",
        "npm:react-native-video@{}.0:android-exoplayer/src/main/java",
        "2.2 3.0, 3.1 3.2, 4.2 4.3, 5.0 5.2",
    ),
    **successive(
        "tune-detox",
        "npm:detox@{}.0:android/detox/src/main/java",
        "8.1 11.0, 12.9 12.11 13.2 13.3, 14.3 14.4 14.5, 14.6 14.7 14.8 14.9",
    ),
    **successive(
        "tune-notifications", "npm:expo-notifications@{}.0:android/src/main/java", "0.4 0.5 0.9"
    ),
    **successive("tune-jpype", "sdist:jpype1=={}:native/java", "0.7.0 1.0.1 1.1.1 1.2.0"),
    "sqlalchemy": (
        "pypi:sqlalchemy==1.4.54:sqlalchemy",
        "pypi:sqlalchemy==2.0.0:sqlalchemy",
        ".py",
    ),
}
# A step over the whole JDK takes no case from a folder that was tuned on, though code may go there.
_TUNED = (old.partition(":src/")[2] for step, (old, *_) in STEPS.items() if "tune-" in step)
TUNED_ON = tuple(f"{folder}/" for folder in _TUNED if folder)
# Generated tables, and a module whose files all changed folder, which would flatter the result.
LEFT_OUT = "jdk.localedata/", "jdk.charsets/", "jdk.internal.vm.ci/"
_DOC_ABOVE = re.compile(r"/\*\*((?:(?!/\*\*).)*?)\*/\s*(?:@\w+[^\n]*\s*)*\Z", re.S)
_DOC_INSIDE = re.compile(r':\s*"""(.*?)"""', re.S)


class Method(NamedTuple):
    path: str
    address: str
    chain: tuple
    start: int
    end: int
    text: str
    doc: str

    @property
    def label(self):
        return f"{self.path}#{self.address}"


@cache
def methods(path, text):
    """By address, which holds the parameters' types where the language has overloads."""
    names, found = outlined(path, text), {}
    outline = names.outline
    for each in outline.definitions:
        if each.kind in FUNCTIONS and not each.local:
            types, (start, end) = outline.parameters(each), outline.lines(each)
            address = names.of_name(each) + ("" if types is None else f"({', '.join(types)})")
            if names.resolve(address) == [each]:
                own = "\n".join(outline.rows[start - 1 : end])
                above = "\n".join(outline.rows[max(start - 80, 0) : start - 1])
                doc = _DOC_INSIDE.search(own) or _DOC_ABOVE.search(above)
                doc = " ".join(re.findall(r"\w+", doc[1])) if doc else ""
                found[address] = Method(path, address, each.chain, start, end, own, doc)
    return found


def files_of(package, ending):
    root = fetch(package)
    return {
        str(f.relative_to(root)): f.read_text(errors="replace") for f in root.rglob(f"*{ending}")
    }


def later_releases(step, files):
    """Up to three, while most of the files stay where they are."""

    def version(name):
        return [*map(int, name.rpartition("..")[2].split("."))]

    package = step.rpartition("@")[0]
    others = (each for each in STEPS if package and each.rpartition("@")[0] == package)
    later = sorted((each for each in others if version(each) > version(step)), key=version)
    for other in later[:3]:
        following = files_of(*STEPS[other][1:])
        if 2 * len(following.keys() & files.keys()) < len(files):
            return
        yield (files := following)


def has(files, label):
    path, _, address = label.partition("#")
    return path in files and isinstance(outlined(path, files[path]).resolve(address), list)


def releases(step):
    """The files that differ between the two, and then those that do not."""
    *packages, ending = STEPS[step]
    old, new = (files_of(package, ending) for package in packages)
    differing = [
        path
        for path in sorted(old.keys() | new.keys())
        if old.get(path) != new.get(path)
        and not path.startswith(LEFT_OUT)
        and max(len(old.get(path, "")), len(new.get(path, ""))) < MAX_FILE_BYTES
    ]
    same = {path: text for path, text in new.items() if old.get(path) == text}
    return *({path: side[path] for path in differing if path in side} for side in (old, new)), same


def only_in(these, those):
    every = (m for path, text in these.items() for m in methods(path, text).values())
    return [m for m in every if not has(those, m.label)]


def real(step, old, new, _same):
    """Each case is its kind, the old method, and the labels of its right places."""
    labels = LABELS.get(step, {})
    before, after = defaultdict(list), defaultdict(list)
    for by_doc, files in ((before, old), (after, new)):
        for path, text in files.items():
            for each in methods(path, text).values():
                by_doc[each.doc].append(each)
    arrived = set(only_in(new, old))
    for gone in only_in(old, new):
        heirs = after[gone.doc]
        if isinstance(now := labels.get(gone.label), dict):
            yield "model-labelled rewrite", gone, now["rewritten"]
        elif now is not None:
            yield f"model-labelled {'move' if now else 'deletion'}", gone, now
        elif (
            len(gone.doc) >= 40 and len(before[gone.doc]) == len(heirs) == 1 and {*heirs} <= arrived
        ):
            yield "same doc comment", gone, [heirs[0].label]


def without(text, method):
    rows = text.split("\n")
    return "\n".join(rows[: method.start - 1] + rows[method.end :])


def seeded(step, old, new, _same):
    """One refactoring for each file, of a method that was really edited if there is one."""
    chance = random.Random(step)
    paths = sorted(old.keys() & new.keys())
    kinds = "rename", "move", "class rename", "deletion by a twin", "deletion, new look-alike"
    for number, path in enumerate(chance.sample(paths, min(len(paths), 200))):
        was, now = methods(path, old[path]), methods(path, new[path])
        names = Counter(each.chain[-1] for each in now.values())
        kept = [
            (was[address], each)
            for address, each in now.items()
            if address in was
            and names[each.chain[-1]] == 1
            and len({*each.chain}) == len(each.chain)
        ]
        kind = kinds[number % len(kinds)]
        if kind == "class rename":
            kept = [pair for pair in kept if len(pair[0].chain) > 1]
        if len(kept) < (2 if "deletion" in kind else 1):
            continue
        edited = [pair for pair in kept if pair[0].text != pair[1].text]
        gone, heir = chance.choice(kept if "deletion" in kind else edited or kept)
        if "deletion" in kind:
            twin = max(
                (each for each, _ in kept if each is not gone),
                key=lambda each: SequenceMatcher(
                    None, each.text.split(), gone.text.split()
                ).ratio(),
            )
            new[path] = without(new[path], heir)
            if "new" in kind:  # the likest sibling is made to look newly written
                old[path] = without(old[path], twin)
            if gone.address in methods(path, old[path]):
                yield kind, gone, []
            continue
        there, address = refactored(kind, heir, f"Seeded{number}", new)
        yield f"{kind}, {'edited' if edited else 'unedited'}", gone, [f"{there}#{address}"]


def swapped(step, old, new, same):
    """Up to 120 files go, each in favour of the likest in a folder of the same name."""
    files = new | same
    words = {path: {*re.findall(r"\w+", files[path])} for path in sorted(files)}
    free = [path for path in words if methods(path, files[path])]
    for side in (old, new, same):
        side.clear()
    for path in random.Random(step).sample(free, min(len(free) // 4, 120)):
        near = [p for p in free if p != path and Path(p).parent.name == Path(path).parent.name]
        if path in free and near:
            twin = max(
                near, key=lambda p: len(words[p] & words[path]) / len(words[p] | words[path])
            )
            old[path], new[twin] = files.pop(path), files.pop(twin)
            free = [each for each in free if each not in (path, twin)]
            yield from (("deleted file", m, []) for m in methods(path, old[path]).values())
    same |= files


def in_another_folder(step, old, new, same):
    old |= same
    later = {f"moved/{path}": text for path, text in (new | same).items()}
    for side in (new, same):
        side.clear()
    new |= later
    every = [m for path in sorted(old) for m in methods(path, old[path]).values()]
    for each in random.Random(step).sample(every, min(len(every), 30)):
        if has(new, f"moved/{each.label}"):
            yield "in a renamed folder", each, [f"moved/{each.label}"]


def refactored(kind, method, fresh, files):
    path, text = method.path, files[method.path]
    elsewhere = str(Path(path).with_stem(fresh))
    if kind == "move":
        files[path], body = without(text, method), method.text
        call = rf"(?<![\w.])(?:self\.|this\.)?(?={re.escape(method.chain[-1])}\()"
        files[path] = re.sub(call, f"{fresh}.", files[path])
        if len(method.chain) > 1:
            body = f"class {fresh}" + (f":\n{body}" if path.endswith(".py") else f" {{\n{body}\n}}")
        files[elsewhere] = body + "\n"
        return elsewhere, next(iter(methods(elsewhere, files[elsewhere])), "")
    name = re.compile(rf"\b{re.escape(method.chain[-1 if kind == 'rename' else -2])}\b")
    files[path] = name.sub(fresh, text)  # with its users in the file, but not those in others
    if kind == "class rename" and name.fullmatch(Path(path).stem):
        files[elsewhere], path = files.pop(path), elsewhere
    return path, name.sub(fresh, method.address)


def commit(root, files):
    git = ("git", "-c", "user.name=b", "-c", "user.email=b@example.com")
    for command in ("init -q", "rm -rq --ignore-unmatch ."):
        subprocess.run([*git, *command.split()], cwd=root, check=True)
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)
    for command in ("add -A", "commit -qm release --allow-empty"):
        subprocess.run([*git, *command.split()], cwd=root, check=True)


def is_at(codebase, place, label):
    (path, _, ours), (there, _, theirs) = place.partition("#"), label.partition("#")
    if path != there:
        return False
    names = outlined(path, codebase.tree.source(path).text)
    return names.resolve(ours) == names.resolve(theirs)


def run(step, make_cases, show, goes_on):
    old, new, same = releases(step)
    left_out = TUNED_ON if "jdk-" in step else ()
    cases = [c for c in make_cases(step, old, new, same) if not c[1].path.startswith(left_out)]
    later = [*later_releases(step, new | same)] if goes_on else []
    if goes_on:  # a label says nothing of code that has moved again
        cases = [
            (kind, gone, now)
            for kind, gone, now in cases
            if later and not has(later[-1], gone.label)
            if not now or any(has(later[-1], each) for each in now)
        ]
    source = cache(lambda path: SourceFile(path, old[path]))
    stamps = [
        stamped(
            compare(Baseline(Anchor(m.path, m.address)), source(m.path)), "2020-01-01T00:00:00Z"
        )
        for _, m, _ in cases
    ]
    with tempfile.TemporaryDirectory() as folder:
        for files in (old | same, new | same, *later):
            commit(Path(folder), files)
        codebase = Codebase(Git(Path(folder), os.environ), SourceCache())
        checks, moves = list(map(codebase.check, stamps)), Moves(codebase)
        started = time.process_time()
        arrivals = list(map(moves.arrival, checks))
        spent = time.process_time() - started
        print(f"{step}: {len(cases)} anchors, {len(old | new)} changed files, {spent:.1f} s of CPU")
        for (kind, gone, now), check, arrival in zip(cases, checks, arrivals, strict=True):
            named = [arrival.anchor.label] if arrival else moves.candidates(check)
            places = [each for each in named if "#" in each]  # a near name comes without its file
            is_right = any(is_at(codebase, place, each) for place in places for each in now)
            outcome = "none" if not arrival else "found" if is_right else "wrong"
            if show and outcome != ("found" if now else "none"):
                print(f"  {outcome} ({kind}): {gone.label}\n    is {now}\n    got {places}")
            yield kind, outcome
            if outcome == "none" and places:
                yield kind, "offered" if is_right else "misled"
            if outcome == "wrong" and arrival.state == "match":
                yield kind, "passes"


TRUTHS = {"real": real, "seeded": seeded, "swapped": swapped, "folder": in_another_folder}
COLUMNS = {
    "found": "Found",
    "none": "No new place",
    "wrong": "Wrong",
    "passes": "Wrong, and passes",
    "offered": "None, but offered",
    "misled": "None, and only others offered",
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("truth", choices=TRUTHS)
    parser.add_argument("steps", nargs="+", help="patterns for how their names begin")
    parser.add_argument("--show", action="store_true", help="list the misses")
    parser.add_argument("--later", action="store_true", help="check some releases later")
    given = parser.parse_args()
    if not (steps := [step for step in STEPS if re.match("|".join(given.steps), step)]):
        parser.error(f"no such step; there are {', '.join(STEPS)}")
    if given.truth == "real":
        Arrivals.took_over_its_doc = lambda *_: False
    make_cases = TRUTHS[given.truth]
    runs = (run(step, make_cases, given.show, given.later) for step in steps)
    counts = Counter(each for outcomes in runs for each in outcomes)
    print("| Kind | Cases |", " | ".join(COLUMNS.values()), "|\n|" + "---|" * (len(COLUMNS) + 2))
    for kind in sorted({kind for kind, _ in counts}):
        row = [counts[kind, column] for column in COLUMNS]
        print("|", " | ".join(map(str, (kind, sum(row[:3]), *row))), "|")


if __name__ == "__main__":
    main()
