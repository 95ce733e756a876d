"""Branches that merge, with real git."""

import os

import pytest

from support.records import pick
from support.two_branches import HIGH, LOW, PAY, Team, holds, sentence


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


@pytest.mark.parametrize(("one", "two"), [(LOW, HIGH), (HIGH, LOW)])
def test_a_review_after_a_merge_finds_the_branchs_own_reason(team, one, two):
    team.start("setup git")
    team.diverge([one, holds("Theirs.")], [two, holds("Ours.")])
    team.join()
    (record,) = team.kb.json("review", "--since", "one", "--json")["records"]
    assert (record["fate"], record["also"], record["reason"]) == ("unsettled", ["holds"], "Ours.")


def test_a_review_finds_the_reason_given_before_a_rename(team):
    team.start("setup git")
    team.diverge(["edit fact.a --rename b"], [LOW, holds("Floor.")])
    team.join()
    (record,) = team.kb.json("review", "--since", "main", "--strict", "--json")["records"]
    assert (record["conceptId"], record["fate"], record["reason"]) == ("fact.b", "holds", "Floor.")
    assert record["rewording"] == "+renamed from: fact.a"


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
    assert team.kb.json("log") == before
    assert sorted(team.kb.log(), key=lambda entry: entry["at"]) == before["entries"]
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


def test_a_criss_cross_keeps_all_the_work_and_accepts_nothing_unread(team):
    team.start("setup git")
    team.diverge(
        [LOW, holds("Floor."), "edit fact.a --add-tag x"],
        [HIGH, holds("Ceiling."), "edit fact.a --add-tag y"],
    )
    tips = team.repo.git("rev-parse", "one", "two").split()
    for name, other, tag in (("one", tips[1], "p"), ("two", tips[0], "q")):
        team.repo.git("switch", "--quiet", name)
        team.join("merge", other)
        team.take(f"edit fact.a --add-tag {tag}")
    team.join()
    assert (team.conflicts, team.kb.json("validate")) == ([], [])
    assert sorted(team.kb.frontmatter("fact.a")["tags"]) == ["old", "p", "q", "x", "y"]
    assert team.kb.json("check", "--json", code=1)["errors"] == 1


def test_a_span_that_both_sides_accept_at_different_lines_stays_one_anchor(team):
    span = {"file": "pay.py", "span": {"start": 2, "end": 6}}
    team.start(
        lambda kb: kb.write("fact", "s", anchors=[span]), "anchor-resolve --all", "setup git"
    )
    shifted, accept = "# One\n# Two\n" + LOW, "settle fact.a fact.s --holds --reason Fine."
    team.diverge([shifted, accept], [HIGH, accept])
    team.join()
    assert team.conflicts == []
    anchors = team.kb.frontmatter("fact.s")["strauss_anchors"]
    assert pick(anchors, "span") == [{"start": 4, "end": 8}]
    assert team.kb.json("check", "--json", code=1)["errors"] == 2
    team.repo.write("pay.py", shifted)
    assert team.kb.json("check", "--json")["findings"] == []


@pytest.mark.parametrize("two", [["edit fact.a --add-tag y"], [HIGH, holds("Ceiling.")]])
def test_a_stamp_with_a_hash_alone_merges_as_the_typescript_tool_left_it(team, two):
    def as_typescript(kb):
        fields = kb.frontmatter("fact.a") | {"strauss_fingerprints": None}
        kb.put("fact.a", kb.body("fact.a"), **fields)

    team.start("setup git", as_typescript)
    team.diverge([LOW, holds("Floor."), as_typescript], two)
    team.join()
    assert (team.conflicts, team.kb.json("validate")) == ([], [])
    unread = int(HIGH in two)
    assert team.kb.json("check", "--json", code=unread)["errors"] == unread


def test_deleting_a_record_conflicts_only_with_a_change_to_it(team):
    team.start("setup git")
    gone = [lambda kb: kb.path("fact.a").unlink(), lambda kb: kb.path("open-question.q").unlink()]
    team.diverge([*gone, "remember B"], ["edit fact.a --add-tag y"])
    team.join()
    assert team.conflicts == ["fact.a.md"]
    assert "open-question.q" not in (team.kb.base / "INDEX.md").read_text()


def test_an_open_branch_takes_up_the_team_layout_and_a_team_can_go_back(team):
    team.start("setup git")
    team.diverge(["init --team", "remember B"], ["remember C"])
    team.join()
    assert team.conflicts == ["INDEX.md"]
    team.repo.git("rm", "--cached", ".strauss/kb/INDEX.md")
    team.take("validate --fix")
    assert "INDEX.md" not in team.repo.git("ls-files")
    assert (team.kb.base / "INDEX.md").read_text() == team.kb.text("index")

    before = team.kb.json("log")["entries"]
    team.kb.text("fold-log")
    team.repo.git("rm", "-r", ".strauss/kb/log")
    (team.kb.base / ".gitignore").write_text("")
    team.take("remember D")
    assert len(team.kb.log()) == len(before) + 1
    assert "INDEX.md" in team.repo.git("ls-files")


def test_validate_fix_rebuilds_an_index_that_is_the_only_conflict(direct):
    direct.write("fact", "a")
    index = direct.base / "INDEX.md"
    whole = index.read_text()
    index.write_text(f"{whole}<<<<<<< HEAD\n- ours\n=======\n- theirs\n>>>>>>> other\n")
    direct.text("validate", "--fix")
    assert index.read_text() == whole
