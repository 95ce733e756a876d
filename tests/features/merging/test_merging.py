"""Branches that merge, with real git."""

import os
import subprocess

import pytest

from support.records import pick

PAY = "def charge(cents):\n    low = 1\n    a = b = 0\n    c = 0\n    high = 100\n    return low\n"
LOW, HIGH = PAY.replace("= 1\n", "= 2\n"), PAY.replace("100", "200")
BODY = "Charges have a floor. They have a ceiling too. Both are in cents."


def holds(reason):
    return f"settle fact.a --holds --reason {reason}"


def sentence(old, new):
    return lambda kb: kb.path("fact.a").write_text(kb.path("fact.a").read_text().replace(old, new))


class Team:
    def __init__(self, kb, repo):
        self.kb, self.repo = kb, repo

    def start(self, *steps):
        self.repo.write("pay.py", PAY)
        self.kb.write(
            "fact",
            "a",
            tags=["old"],
            anchors=[{"file": "pay.py", "symbol": "charge"}],
            sections={"Claim": BODY},
        )
        self.kb.write("open-question", "q")
        self.take("anchor-resolve --all", *steps)

    def take(self, *steps):
        """A step is pay.py's new text, a command line or a function."""
        for step in steps:
            if callable(step):
                step(self.kb)
            elif "\n" in step:
                self.repo.write("pay.py", step)
            else:
                self.kb.text(*step.split())
        self.repo.commit()

    def diverge(self, one, two):
        for name, steps in (("one", one), ("two", two)):
            self.repo.git("switch", "--quiet", "--create", name, "main")
            self.take(*steps)

    def join(self, *how, env=None):
        """What git and the driver said."""
        done = subprocess.run(
            ["git", *(how or ("merge", "one"))],
            cwd=self.repo,
            env=env,
            capture_output=True,
            text=True,
        )
        return done.stdout + done.stderr

    @property
    def conflicts(self):
        names = self.repo.git("diff", "--name-only", "--diff-filter=U").split()
        return [os.path.basename(name) for name in names]

    def as_the_merge_button(self):
        self.repo.write(".git/info/attributes", "* merge=text\n")


@pytest.fixture
def team(direct, repo):
    return Team(direct, repo)


ONE = [
    "edit fact.a --add-tag x --remove-tag old --owner me --add-link informs:open-question.q",
    "verify fact.a --note One --actor human:one",
    sentence("a floor", "a minimum"),
    "remember Prices",
]
TWO = [
    "edit fact.a --add-tag y --add-link related_to:open-question.q",
    "verify fact.a --note Two --actor human:two",
    sentence("a ceiling", "a maximum"),
    "remember Prizes",
    HIGH,
    holds("Fine."),
]


def has_all_the_work(kb):
    fields, body = kb.frontmatter("fact.a"), kb.body("fact.a")
    assert (sorted(fields["tags"]), fields["strauss_owner"]) == (["x", "y"], "me")
    assert sorted(pick(fields["verified"], "note")) == ["One", "Two"]
    assert sorted(pick(fields["strauss_links"], "rel")) == ["informs", "related_to"]
    assert "Charges have a minimum. They have a maximum too. Both are in cents.\n" in body
    assert body.count("[open-question.q]") == 2
    assert (kb.base / "INDEX.md").read_text() == kb.text("index")
    assert kb.json("check", "--json")["findings"] == []
    assert pick(kb.json("log")["entries"], "operation").count("verify") == 2


@pytest.mark.parametrize("how", ["merge one", "rebase one", "cherry-pick one", "stash"])
def test_where_the_code_merges_the_base_merges(team, how):
    team.start("setup git")
    team.diverge(ONE, TWO)
    if how == "stash":
        team.repo.git("reset", "--quiet", "--soft", "main")
        team.repo.git("stash", "--quiet")
        team.repo.git("switch", "--quiet", "one")
        how = "stash pop"
    said = team.join(*how.split())
    assert team.conflicts == [], said
    has_all_the_work(team.kb)


@pytest.mark.parametrize("style", ["merge", "diff3", "zdiff3"])
def test_validate_finishes_a_merge_that_had_no_driver(team, style):
    team.start()
    team.diverge(ONE, TWO)
    team.as_the_merge_button()
    team.join("-c", f"merge.conflictStyle={style}", "merge", "one")
    assert team.conflicts == ["INDEX.md", "fact.a.md", "log.jsonl"]
    assert "INDEX.md has git conflict markers" in team.kb.text("check", code=1)
    assert team.kb.json("validate", "--fix") == []
    has_all_the_work(team.kb)
    assert not team.kb.json("log")["conflicted"]


@pytest.mark.parametrize("driver", [True, False])
def test_code_that_neither_side_read_is_drift_with_both_reasons(team, driver):
    team.start(*["setup git"] * driver)
    team.diverge([LOW, holds("Floor.")], [HIGH, holds("Ceiling.")])
    team.join()
    if not driver:
        team.repo.commit()  # markers and all, so that git no longer has the ancestor
    assert team.kb.json("validate", "--fix") == []
    (change,) = team.kb.json("settle", "--list", "--json")["changes"]
    assert sorted(change["records"][0]["accepted"]) == [
        "Ceiling. (agent:writer)",
        "Floor. (agent:writer)",
    ]
    for text, errors in ((LOW, 0), (HIGH, 0), (PAY, 1)):
        team.repo.write("pay.py", text)
        assert team.kb.json("check", "--json", code=errors)["errors"] == errors
    team.kb.text(*holds("Read.").split())
    assert "rivals" not in team.kb.frontmatter("fact.a")["strauss_fingerprints"][0]


def test_a_move_on_one_side_meets_an_acceptance_on_the_other(team):
    team.start("setup git")
    move = lambda kb: (kb.root / "pay.py").rename(kb.root / "till.py")  # noqa: E731
    team.diverge([move, "settle --moved"], [LOW, holds("Floor.")])
    team.join()
    assert pick(team.kb.frontmatter("fact.a")["strauss_anchors"], "file") == ["till.py"]
    assert (team.conflicts, team.kb.json("check", "--json")["findings"]) == ([], [])


@pytest.mark.parametrize(
    ("one", "two", "file", "words"),
    [
        (
            "status fact.a rejected",
            "status fact.a draft",
            "fact.a",
            "its status is “draft” on one side and “rejected”",
        ),
        (
            "answer open-question.q Yes",
            "answer open-question.q No",
            "open-question.q",
            "a different answer",
        ),
        (
            sentence("a floor", "a minimum"),
            sentence("a floor", "no floor"),
            "fact.a",
            "the same sentence",
        ),
        (
            "write fact --slug n --title A --why W",
            "write fact --slug n --title B --why W",
            "fact.n",
            "its title",
        ),
    ],
)
def test_a_real_disagreement_stays_a_conflict_in_plain_words(team, one, two, file, words):
    team.start("setup git")
    team.diverge(
        [one, "edit fact.a --add-tag x"] if file != "fact.a" or isinstance(one, str) else [one],
        [two],
    )
    assert words in team.join()
    assert team.conflicts == [f"{file}.md"]
    before = team.kb.path(file).read_text()
    assert "<<<<<<<" in before
    assert words in team.kb.run("validate", "--fix").stderr
    assert team.kb.path(file).read_text() == before


def test_the_same_answer_twice_is_no_disagreement(team):
    team.start("setup git")
    team.diverge(["answer open-question.q Yes"], ["answer open-question.q Yes"])
    team.join()
    assert (team.conflicts, team.kb.json("validate")) == ([], [])


def test_two_successors_make_a_fork_that_one_command_resolves(team):
    team.start("setup git")
    team.diverge(*([f"write fact --title {name} --why W --supersedes fact.a"] for name in "BC"))
    team.join()
    assert team.conflicts == []
    for since in ((), ("--since", "one")):
        (found,) = team.kb.json("check", "--json", *since, code=1)["findings"]
    team.kb.text(*found["message"].split("`")[1].split()[1:])
    assert team.kb.json("check", "--json")["findings"] == []


def test_with_the_tool_gone_git_merges_as_ever_and_doctor_says_so(team, env):
    team.start()
    assert "`strauss-kb setup git`" in team.kb.text("doctor")
    team.take("setup git")
    assert "merge driver" not in team.kb.text("doctor")
    team.diverge(["edit fact.a --add-tag x", "remember B"], ["edit fact.a --add-tag y"])
    team.join(env=env | {"PATH": os.defpath})
    assert "fact.a.md" in team.conflicts
    assert "<<<<<<< ours" in team.kb.path("fact.a").read_text()

    team.repo.git("merge", "--abort")
    team.kb.text("setup", "git", "--remove")
    assert "strauss-kb" not in (team.repo / ".git/config").read_text()
    assert "strauss-kb" not in (team.kb.base / ".gitattributes").read_text()


@pytest.mark.parametrize(
    ("one", "two"),
    [
        (["remember Prices"], ["remember Prizes"]),
        ([LOW, holds("Fine.")], [LOW, holds("Good.")]),
        ([LOW, holds("Fine.")], ["edit fact.a --add-tag x --owner me --stale-after 2099-01-01"]),
        (["edit fact.a --owner me"], ["edit fact.a --stale-after 2099-01-01"]),
        ([LOW, holds("Fine.")], ["write fact --title B --why W --supersedes fact.a"]),
    ],
)
@pytest.mark.parametrize("how", ["merge one", "cherry-pick one"])
def test_a_teams_base_merges_with_no_driver_and_no_attributes(team, one, two, how):
    team.repo.write(".gitignore", "log/\n")
    team.start()
    team.take("init --team")
    team.diverge(one, two)
    team.as_the_merge_button()
    team.join(*how.split())
    assert (team.conflicts, team.kb.json("validate")) == ([], [])
    assert "INDEX.md" not in team.repo.git("ls-files")
    assert len(team.repo.git("ls-files", "*/log/*.jsonl").split()) == 2


def test_a_teams_log_reads_as_one_and_folds_back(team):
    team.start()
    team.take("init --team", "remember B", "remember C")
    team.diverge(["remember D"], [LOW, holds("Fine.")])
    assert len(list(team.kb.base.glob("log/*.jsonl"))) == 2
    assert pick(team.kb.json("review", "--since", "main", "--json")["records"], "reason") == [
        "Fine."
    ]
    before = team.kb.json("log")
    assert team.kb.json("log", "--limit", "3")["entries"] == before["entries"][-3:]
    team.take("fold-log")
    assert (team.kb.json("log"), team.kb.log()) == (before, before["entries"])
    assert list(team.kb.base.glob("log/*.jsonl")) == []
    team.as_the_merge_button()
    team.join()
    assert team.conflicts == []
    assert len(team.kb.json("log")["entries"]) == len(before["entries"]) + 1


def test_the_base_section_of_a_conflict_is_no_part_of_the_log(direct):
    line = '{"at":"2026-01-01T00:00:00.000Z","by":"%s","operation":"write","conceptId":"fact.a"}\n'
    sides = (("<<<<<<< ours\n", "ours"), ("||||||| base\n", "base"), ("=======\n", "theirs"))
    direct.put_text("log.jsonl", "".join(m + line % by for m, by in sides) + ">>>>>>> theirs\n")
    for argv in ((), ("--limit", "5")):
        assert pick(direct.json("log", *argv)["entries"], "by") == ["ours", "theirs"]


def step(name):
    return lambda kb: kb.json("state", "put", "step", name, stdin={"title": name})


STATE = ["state init", step("a"), step("b"), step("c"), "state recompute"]


def claim(name):
    return lambda kb: kb.json("state", "claim", "step", name, actor=f"agent:{name}")


@pytest.mark.parametrize("finish", [None, "state recompute", "validate --fix"])
@pytest.mark.parametrize("how", ["merge one", "rebase one"])
def test_branches_that_move_different_steps_merge(team, how, finish):
    team.start(*STATE, *["setup git"] * (not finish))
    team.diverge([claim("b"), "state set whereami phase Construction"], [claim("a")])
    team.join(*how.split())
    assert team.conflicts == (["whereami.json", "whereami.md"] if finish else [])
    if finish:
        team.kb.text(*finish.split())
    assert team.kb.json("state", "validate") == []
    found = team.kb.json("state", "get", "whereami")["data"]
    assert found["step_counts"] == {"in_progress": 2, "pending": 1}
    assert (found["phase"], found["active_agents"]) == ("Construction", ["agent:a", "agent:b"])


def test_a_count_that_the_driver_cannot_know_is_one_command_away(team):
    team.start(*STATE, "setup git")
    team.diverge(*[["state transition step a abandoned"]] * 2)
    assert "`strauss-kb state recompute`" in team.join()
    assert team.conflicts == []
    team.kb.text("state", "recompute")
    assert team.kb.json("state", "validate") == []


def test_two_phases_are_a_disagreement(team):
    team.start(*STATE, "setup git")
    team.diverge(*([f"state set whereami phase {each}"] for each in ("Inception", "Construction")))
    assert "its phase is “Construction” on one side and “Inception”" in team.join()
    assert team.conflicts == ["whereami.json"]
    assert "needs a person" in team.kb.run("state", "recompute").stderr
    team.repo.git("checkout", "--theirs", "docs/whereami.json")
    team.kb.text("state", "recompute")
    assert team.kb.json("state", "validate") == []


def record(head, body="One. Two."):
    return f"---\ntype: fact\ntitle: T\n{head}\n---\n{body}\n"


def seen(who):
    return f"{{by: 'human:{who}', at: '2026-01-01T00:00:00.000Z'}}"


def spans(*lines):
    items = (f"\n  - {{file: pay.py, span: {{start: {n}, end: {n + 1}}}}}" for n in lines)
    return record("strauss_anchors:" + "".join(items))


DISPUTED = "<<<<<<< a\nstrauss_status: draft\n=======\nstrauss_status: rejected\n>>>>>>> b\n"
VERSIONS = {
    "sets and sentences": (
        [record("tags: [a]"), record("tags: [a, b]", "1. Two."), record("tags: [c]", "One. 2.")],
        ["tags: [b, c]", "1. 2."],
    ),
    "comments": (
        [record("tags: [a]"), record("# ours\ntags: [a, b]"), record("tags: [a, c] # theirs")],
        ["# ours", "# theirs", "tags: [a, b, c]"],
    ),
    "a lone verification": (
        [record("tags: [a]"), *(record(f"verified: {seen(who)}") for who in "xy")],
        ["human:x", "human:y"],
    ),
    "one id added twice": (["", record("tags: [a]"), record("tags: [b]")], ["tags: [a, b]"]),
    "spans": ([spans(1), spans(1, 3), spans(1, 5)], ["start: 1", "start: 3", "start: 5"]),
    "ancestors that disagreed": (
        [
            record(DISPUTED + "tags: [a]"),
            *(record(f"strauss_status: draft\ntags: [a, {tag}]") for tag in "bc"),
        ],
        ["strauss_status: draft", "tags: [a, b, c]"],
    ),
}


@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
@pytest.mark.parametrize("case", VERSIONS)
def test_records_written_by_other_hands(direct, repo, case, start, newline):
    texts, wanted = VERSIONS[case]
    for name, text in zip("oab", texts, strict=True):
        repo.write(name, text and start + text.replace("\n", newline))
    direct.text("merge-driver", "o", "a", "b", "fact.a.md")
    result = (repo / "a").read_bytes().decode()
    assert [each for each in wanted if each not in result] == []
    assert result.startswith(f"{start}---{newline}")
    assert result.count("\n") == result.count(newline) >= result.count("\r")
    direct.put_text("fact.a.md", result)
    assert [each for each in direct.json("validate") if each["severity"] == "error"] == []
