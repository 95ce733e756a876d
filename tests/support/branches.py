"""Branches that do random work on one base, and a model of what their merge must hold.

The model knows only what each branch did and which texts it accepted. No two branches disagree:
a step that would contradict another branch is not taken.
"""

import json
import random
import subprocess
from collections import Counter, defaultdict
from copy import deepcopy
from dataclasses import dataclass, field

from support.driver import DirectKb
from support.repo import Repo

FUNCTIONS = 8
SENTENCES = ("It has a floor.", "It has a ceiling.", "Both are in cents.")
CODE = """\
def f{n}(cents):
    low = 1
    first_{n} = cents + {n}
    second_{n} = first_{n} * low
    third_{n} = second_{n} - {n}
    high = 1
    return min(third_{n}, high)
"""
# The commands that set the base up, and whether git may read attributes.
MODES = {
    "driver": (["setup git"], True),
    "no driver": ([], True),
    "merge button": ([], False),
    "merge button, init --team": (["init --team"], False),
}


@dataclass
class Branch:
    name: str
    standing: dict  # the function that each standing record is anchored to
    stamps: dict  # the file and text that each record was last accepted at
    checks: list = field(default_factory=list)  # of the work that a merge must keep
    touched: dict = field(default_factory=lambda: defaultdict(list))  # steps, by record file


class Simulation:
    def __init__(self, path, env, seed, mode):
        self.repo, self.random, self.mode = Repo(path), random.Random(seed), mode
        self.kb, self.tally = DirectKb(path, env), Counter()
        self.choices, self.serial = {}, 0
        self.accepted = defaultdict(set)

    def run(self):
        """Counts of merges and conflicts. A broken promise is an AssertionError."""
        main = self.start()
        branches = [self.work(main, f"b{n}") for n in range(self.random.randint(2, 4))]
        if not MODES[self.mode][1]:
            self.repo.write(".git/info/attributes", "* merge=text\n")
        merged = []
        for branch in branches:
            if self.join(branch, merged):
                merged.append(branch)
        self.judge(main, merged)
        return self.tally

    def start(self):
        self.branch = Branch("main", {}, {})
        for n in range(FUNCTIONS):
            self.repo.write(f"m{n}.py", CODE.format(n=n))
            self.write(f"fact.r{n}", n, "--tag", "old")
        for command in MODES[self.mode][0]:
            self.kb.text(*command.split())
        (self.repo / ".git/hooks/post-commit").unlink(missing_ok=True)  # slow, and idle here
        self.repo.commit()
        return self.branch

    def work(self, main, name):
        self.repo.git("switch", "--quiet", "--create", name, "main")
        self.branch = Branch(name, deepcopy(main.standing), deepcopy(main.stamps))
        for _ in range(self.random.randint(2, 6)):
            self.serial += 1
            id_ = self.random.choice(sorted(self.branch.standing))
            before = self.records()
            step = self.random.choice(STEPS)
            label = step(self, id_, self.branch.standing[id_]) or self.serial
            for file in {file for file, _ in self.records().items() - before.items()}:
                self.branch.touched[file].append(label)
            self.branch.checks += self.logged() if self.records() != before else []
            if self.random.random() < 0.25:
                self.repo.commit()
        self.repo.commit()
        return self.branch

    def join(self, branch, merged):
        how = self.random.choice(("merge", "rebase"))
        self.repo.git("switch", "--quiet", "main" if how == "merge" else branch.name)
        other = branch.name if how == "merge" else "main"
        done = subprocess.run(["git", how, other], cwd=self.repo, capture_output=True, text=True)
        self.tally["merges"] += bool(merged)  # the first is a fast-forward
        if not done.returncode:
            self.repo.git("switch", "--quiet", "--force-create", "main")
            return True
        files = self.repo.git("diff", "--name-only", "--diff-filter=U").split()
        said = done.stdout + done.stderr
        assert files and self.mode != "driver", said
        assert not any(file.endswith(".py") for file in files), said
        needless = any(_is_needless(file.rpartition("/")[2], [*merged, branch]) for file in files)
        assert not (needless and "--team" in self.mode), said
        self.tally.update(conflicts=1, needless=needless)
        self.repo.git(how, "--abort")
        self.repo.git("switch", "--quiet", "main")
        return False

    def judge(self, main, merged):
        assert [each for each in self.kb.json("validate") if each["severity"] == "error"] == []
        self.entries = self.kb.json("log")["entries"]
        for branch in merged:
            for what, holds in branch.checks:
                assert holds(), f"{branch.name} lost: {what}"
        if self.mode == "driver":
            assert (self.kb.base / "INDEX.md").read_text() == self.kb.text("index")
        findings = self.json("check", "--json")["findings"]
        flagged = {each.get("conceptId") for each in findings}
        for id_, n in {k: v for branch in merged for k, v in branch.standing.items()}.items():
            having = [branch for branch in merged if id_ in branch.stamps]
            if any(id_ not in branch.standing for branch in having):
                continue
            read = set().union(*(self.accepted[each.name, id_] for each in [main, *having]))
            latest = {branch.stamps[id_] for branch in having} - {main.stamps.get(id_)}
            if self.place(n)[1] not in read:
                self.tally["unread"] += 1
                assert id_ in flagged, f"{id_} is green on code that nobody read"
            elif self.place(n) in (latest or {main.stamps.get(id_)}):
                assert id_ not in flagged, f"{id_} lost its acceptance: {findings}"

    def json(self, *argv):
        return json.loads(self.kb.run(*argv).stdout)

    def records(self):
        return {path.name: path.read_bytes() for path in self.kb.base.glob("*.*.md")}

    def place(self, n):
        (path,) = self.repo.path.glob(f"*{n}.py")
        return path.name, path.read_text()

    def agreed(self, subject, *options):
        """Whichever branch chooses first chooses for all."""
        return self.choices.setdefault(subject, self.random.choice(options))

    def may_end(self, id_):
        return self.agreed((id_, "end"), self.serial) == self.serial

    def expect(self, what, holds):
        self.branch.checks.append((what, holds))

    def expect_field(self, id_, key, holds):
        self.expect(f"{key} of {id_}", lambda: holds(self.kb.frontmatter(id_).get(key)))

    def logged(self):
        entry = self.kb.json("log", "--limit", "1")["entries"][-1]
        return [(f"the log's {entry}", lambda: entry in self.entries)]

    def accept(self, id_, n):
        self.branch.standing[id_], self.branch.stamps[id_] = n, self.place(n)
        self.accepted[self.branch.name, id_].add(self.place(n)[1])

    def write(self, id_, n, *flags):
        slug, anchor = id_.partition(".")[2], f"{self.place(n)[0]}#f{n}"
        claim = f"Claim={' '.join(SENTENCES)}"
        words = ("--slug", slug, "--title", slug, "--why", "W", "--section", claim)
        self.kb.text("write", "fact", *words, "--anchor", anchor, "--resolve", *flags)
        self.accept(id_, n)
        self.expect(id_, self.kb.path(id_).exists)

    def change(self, n):
        name, text = self.place(n)
        slot = self.random.choice(("low", "high"))
        value = self.agreed((n, slot), 2, 3)
        self.repo.write(name, text.replace(f"{slot} = 1", f"{slot} = {value}"))

    def on(self, n):
        return [id_ for id_, own in self.branch.standing.items() if own == n]

    def is_drifted(self, id_, n):
        """In its text alone."""
        (file, text), now = self.branch.stamps[id_], self.place(n)
        return file == now[0] and text != now[1]

    def ended(self, id_, status):
        del self.branch.standing[id_]
        self.expect_field(id_, "strauss_status", lambda found: found == status)


def _is_needless(file, branches):
    """No two branches changed this record, but to accept the same change."""
    steps = {each.name: tuple(each.touched[file]) for each in branches if file in each.touched}
    return len(steps) < 2 or (len(set(steps.values())) == 1 == len(next(iter(steps.values()))))


def write(team, id_, n):
    team.write(f"fact.n{team.serial}", n)


def remember(team, id_, n):
    new = team.kb.json("remember", f"Note{team.serial} holds", "--json")["conceptId"]
    team.expect(new, team.kb.path(new).exists)


def tag(team, id_, n):
    new = f"t{team.serial}"
    team.kb.text("edit", id_, "--add-tag", new, "--remove-tag", "old")
    team.expect_field(id_, "tags", lambda tags: new in tags and "old" not in tags)


def own(team, id_, n):
    owner = team.agreed((id_, "owner"), "ann", "bob")
    team.kb.text("edit", id_, "--owner", owner)
    team.expect_field(id_, "strauss_owner", lambda found: found == owner)


def link(team, id_, n):
    target = f"fact.r{(n + team.random.randint(1, FUNCTIONS - 1)) % FUNCTIONS}"
    team.kb.text("edit", id_, "--add-link", f"related_to:{target}")
    team.expect_field(id_, "strauss_links", lambda links: target in [e["target"] for e in links])


def reword(team, id_, n):
    old, path = team.random.choice(SENTENCES), team.kb.path(id_)
    new = f"{old[:-1]}, {team.agreed((id_, old), 'always', 'today')}."
    if old in path.read_text():
        path.write_text(path.read_text().replace(old, new))
        team.expect(new, lambda: new in team.kb.body(id_))


def verify(team, id_, n):
    note = f"Seen {team.serial}"
    if team.branch.stamps[id_] == team.place(n):
        team.kb.text("verify", id_, "--note", note, actor=f"human:{team.branch.name}")
        team.expect_field(id_, "verified", lambda found: note in [e.get("note") for e in found])


def change_code(team, id_, n):
    team.change(n)


def holds(team, id_, n):
    team.change(n)
    if team.is_drifted(id_, n):
        at = team.random.random() < 0.5
        chosen = [each for each in team.on(n) if team.is_drifted(each, n)] if at else [id_]
        which = ("--at", f"{team.place(n)[0]}#f{n}") if at else (id_,)
        team.kb.text("settle", *which, "--holds", "--reason", f"Read {team.serial}.")
        for each in chosen:
            team.accept(each, n)
    return team.place(n)


def light(team, id_, n):
    name, text = team.place(n)
    is_ready = team.branch.stamps[id_] == (name, text) and "(cents)" in text
    # Git takes changes to neighbouring lines for a conflict, and `low` is on the next.
    if is_ready and team.agreed((n, "low"), 1) == 1:
        team.repo.write(name, text.replace("(cents)", "(cents: int)"))
        team.kb.text("settle", id_, "--light", "--holds")
        team.accept(id_, n)
    return team.place(n)


def move(team, id_, n):
    name, text = team.place(n)
    if name.startswith("m") and all(team.branch.stamps[e] == (name, text) for e in team.on(n)):
        (team.repo / name).rename(team.repo / f"new{n}.py")
        for each in team.on(n):
            how = team.random.choice((["--moved"], ["--to", f"new{n}.py#f{n}", "--reason", "R"]))
            team.kb.text("settle", each, *how)
            team.accept(each, n)


def retire(team, id_, n):
    team.change(n)
    if team.is_drifted(id_, n) and team.may_end(id_):
        team.kb.text("settle", id_, "--retire", "--reason", "Gone.")
        team.ended(id_, team.kb.frontmatter(id_)["strauss_status"])


def replace(team, id_, n):
    team.change(n)
    if team.is_drifted(id_, n) and team.may_end(id_):
        title = f"Next{team.serial}"
        team.kb.text("settle", id_, "--replace", "--title", title, "--why", "W")
        team.accept(team.kb.frontmatter(id_)["strauss_superseded_by"], n)
        team.ended(id_, "superseded")


def supersede(team, id_, n):
    if team.may_end(id_):
        team.write(f"fact.n{team.serial}", n, "--supersedes", id_)
        team.ended(id_, "superseded")


STEPS = [write, remember, tag, own, link, reword, verify, change_code, holds, holds, holds]
STEPS += [light, move, retire, replace, supersede]
