"""Judging changes with `settle`."""

import re

import pytest

from support.person import Person
from support.records import pick

PAY = """\
MAX_TRIES = 5


def charge(cents):
    total = cents * 3
    return total


def refund(cents):
    return -cents


def locked_out(tries):
    return tries >= MAX_TRIES
"""
FEE = PAY.replace("return total", "return total + 30")
BOTH = FEE.replace("-cents", "0")
TYPED = PAY.replace("charge(cents)", "charge(cents: int) -> int")
REASON = "--reason", "The fee is shown on the receipt."


@pytest.fixture
def base(repo):
    """Writes stamped records on pay.py, and commits them."""

    def write(kb, type="fact", **symbols):
        if not (repo / "pay.py").exists():
            repo.write("pay.py", PAY)
        for slug, names in symbols.items():
            flags = [word for name in names.split() for word in ("--anchor", f"pay.py#{name}")]
            argv = "--slug", slug, "--title", f"Rule {slug}", "--why", "W.", "--tag", "money"
            kb.json("write", type, *argv, *flags, "--resolve")
        repo.commit()

    return write


def listed(kb, *argv):
    changes = kb.json("settle", "--list", "--json", *argv)["changes"]
    return [(c["symbol"], c["grade"], pick(c["records"], "conceptId")) for c in changes]


def test_a_change_is_listed_once_and_settled_in_one_step(kb, repo, base):
    base(kb, a="charge", b="charge")
    repo.write("pay.py", FEE)
    (change,) = kb.json("settle", "--list", "--json")["changes"]
    assert change["diff"] == (
        "@@ -4,3 +4,3 @@\n def charge(cents):\n     total = cents * 3\n"
        "-    return total\n+    return total + 30"
    )
    assert pick(change["records"], "conceptId") == ["fact.a", "fact.b"]
    assert kb.text("settle").count("+ 30") == 1
    assert kb.text("doctor", "--drifted", "--with-diff").count("+ 30") == 1

    kb.text("settle", "--at", "pay.py#charge", "--holds", *REASON)
    assert (listed(kb), kb.json("check", "--json")["findings"]) == ([], [])
    expected = "settle", "agent:writer", REASON[1]
    assert pick(kb.log()[-2:], "operation", "by", "reason") == [expected] * 2


def test_only_what_is_named_is_accepted(direct, repo, base):
    base(direct, a="charge refund", b="refund")
    repo.write("pay.py", BOTH)
    direct.text("settle", "--at", "pay.py#charge", "--holds", *REASON)
    assert listed(direct) == [("refund", "changed", ["fact.a", "fact.b"])]
    direct.call("kb_settle", conceptIds=["fact.b"], holds=True, reason="R.")
    assert listed(direct) == [("refund", "changed", ["fact.a"])]


@pytest.mark.parametrize(
    ("argv", "problem"),
    [
        ("fact.a --holds", "--reason"),
        ("--holds --reason R", "name the records"),
        ("fact.a --retire", "--reason"),
        ("--light --retire --reason R", "name the records"),
        ("fact.a --holds --retire --reason R", "only one"),
        ("fact.a --reason R", "goes with"),
        ("fact.a --replace --title T", "go together"),
        ("fact.a fact.b --replace --title T --why W", "one record"),
        ("fact.a fact.c --holds --reason R", "fact.c"),
        ("fact.a --to pay.py#chrage --reason R", "Did you mean charge"),
        ("--at pay.py#chrage --holds --reason R", "Did you mean charge"),
        ("--at nope.py --holds --reason R", "names no anchor"),
        ("--list fact.a --holds --reason R", "writes nothing"),
    ],
)
def test_a_mistake_changes_nothing(direct, repo, base, argv, problem):
    base(direct, a="charge", b="charge")
    repo.write("pay.py", FEE)
    assert problem in direct.refuses("settle", *argv.split())


def test_what_a_record_mentions_comes_first_and_then_risks(direct, repo, base):
    base(direct, a="charge")
    base(direct, "risk", b="locked_out")
    argv = "--slug", "c", "--title", "A refund has no penalty", "--why", "W."
    direct.json("write", "fact", *argv, "--anchor", "pay.py#refund", "--resolve")
    repo.write("pay.py", FEE.replace("-cents", "penalty - cents").replace(">=", ">"))
    changes = direct.json("settle", "--list", "--json")["changes"]
    assert [(change["symbol"], change.get("urgent")) for change in changes] == [
        ("refund", "fact.c mentions penalty, which the change touches"),
        ("locked_out", "risk.b is a risk"),
        ("charge", None),
    ]


def test_light_changes_pass_when_allowed_and_settle_with_no_reason(direct, repo, base):
    base(direct, a="charge", b="refund")
    repo.write("pay.py", TYPED)
    (found,) = direct.json("check", "--json", code=1)["findings"]
    assert (found["grade"], found["severity"]) == ("light", "error")
    assert "`strauss-kb settle --light --holds`" in found["message"]
    assert direct.text("check", "--allow", "light").count("[light]") == 1

    repo.write("pay.py", TYPED.replace("-cents", "0"))
    direct.text("check", "--allow", "light", code=1)
    direct.text("settle", "--light", "--holds")
    assert listed(direct) == [("refund", "changed", ["fact.b"])]


def test_an_earlier_stamp_is_graded_from_history(direct, repo, base):
    base(direct, a="charge")
    direct.put("fact.a", **direct.frontmatter("fact.a") | {"strauss_fingerprints": None})
    repo.commit({"pay.py": TYPED})
    assert listed(direct) == [("charge", "light", ["fact.a"])]


def test_a_helper_that_changed_is_a_warning_and_no_light_answer_accepts_it(direct, repo, base):
    base(direct, a="locked_out")
    raised = PAY.replace("= 5", "= 5000")
    repo.write("pay.py", raised)
    (found,) = direct.json("check", "--json")["findings"]
    assert (found["grade"], found["severity"]) == ("nearby", "warning")
    assert "MAX_TRIES" in found["message"]

    repo.write("pay.py", raised.replace("(tries)", "(tries: int)"))
    direct.text("settle", "--light", "--holds")
    (change,) = direct.json("settle", "--list", "--json")["changes"]
    assert change["grade"] == "nearby"
    direct.text("settle", "fact.a", "--holds", *REASON)
    assert listed(direct) == []


@pytest.mark.parametrize(
    ("edit", "answer"),
    [(("(tries)", "(tries: int)"), "--light --holds"), (("locked_out", "barred"), "--moved")],
)
def test_a_helper_behind_a_harmless_change_is_named_before_and_after(kb, repo, base, edit, answer):
    base(kb, a="locked_out")
    repo.write("pay.py", PAY.replace("= 5", "= 5000").replace(*edit))
    (change,) = kb.json("settle", "--list", "--json")["changes"]
    assert change["helpers"] == ["MAX_TRIES"]
    done = kb.run("settle", *answer.split())
    assert done.code == 0
    assert "uses MAX_TRIES, whose change is still to judge" in done.stderr
    assert "`strauss-kb settle fact.a`" in done.stderr
    assert [grade for _, grade, _ in listed(kb)] == ["nearby"]


HELPED = """\
Cents = NewType("Cents", int)


class Card:
    def fee(): return 1


class Cash:
    def fee(): return 2


def tax(): return 3


def charge(cents: Cents):
    return cents + Card.fee() + Cash.fee() + tax()
"""


@pytest.mark.parametrize(
    ("old", "new", "helpers"),
    [
        ("", "", []),
        ("return 1", "return 9", ["Card.fee"]),
        ("return 2", "return 9", ["Cash.fee"]),
        ("def tax(): return 3", "", ["tax"]),
        ('Cents = NewType("Cents", int)', "", []),
        ('"Cents", int', '"Cents", float', []),
    ],
)
def test_a_light_answer_leaves_just_the_helpers_that_changed(direct, repo, base, old, new, helpers):
    repo.write("pay.py", HELPED)
    base(direct, a="charge")
    repo.write("pay.py", HELPED.replace(": Cents", ": int").replace(old, new))
    (change,) = direct.json("settle", "--list", "--json")["changes"]
    assert (change["grade"], change.get("helpers", [])) == ("light", helpers)
    assert bool(direct.run("settle", "--light", "--holds").stderr) == bool(helpers)
    left = direct.json("settle", "--list", "--json")["changes"]
    assert [name for each in left for name in each["helpers"]] == helpers


def test_the_diff_of_a_nearby_change_is_the_helpers(direct, repo, base):
    base(direct, a="locked_out")
    repo.commit({"pay.py": PAY.replace("= 5", "= 5000")})
    (change,) = direct.json("settle", "--list", "--json")["changes"]
    assert change["diff"] == "@@ -1,1 +1,1 @@\n-MAX_TRIES = 5\n+MAX_TRIES = 5000"


def test_code_that_was_never_committed_is_graded_and_never_diffed_against_a_guess(direct, repo):
    repo.commit({"pay.py": PAY.replace("* 3", "* 2")})
    repo.write("pay.py", PAY)
    direct.json(
        "write", "fact", "--title", "T", "--why", "W", "--anchor=pay.py#charge", "--resolve"
    )
    repo.write("pay.py", TYPED)
    (change,) = direct.json("settle", "--list", "--json")["changes"]
    assert (change["grade"], change["diff"]) == ("light", None)
    assert change["code"].startswith("def charge(cents: int) -> int:")
    assert "there is no diff" in direct.text("settle")


def test_all_moves_are_followed_at_once_and_an_edited_one_is_not(direct, repo, base):
    base(direct, a="charge", b="refund", c="locked_out")
    (repo / "pay.py").unlink()
    repo.write("till.py", FEE)
    direct.text("settle", "--moved")
    assert listed(direct) == [("charge", "changed", ["fact.a"])]
    assert "+    return total + 30" in direct.text("settle")
    direct.text("settle", "--at", "till.py#charge", "--holds", *REASON)
    assert direct.json("check", "--json")["findings"] == []


def test_gone_code_cannot_hold_but_the_record_can_point_elsewhere(direct, repo, base):
    base(direct, a="charge refund")
    repo.write("pay.py", re.sub(r"def refund.*\n.*\n", "", FEE))
    left = direct.json("settle", "fact.a", "--holds", *REASON, "--json", code=1)["changes"]
    assert pick(left, "symbol", "grade") == [("refund", "gone")]
    direct.text("settle", "fact.a", "--to", "pay.py#locked_out", *REASON)
    assert pick(direct.frontmatter("fact.a")["strauss_anchors"], "symbol") == [
        "charge",
        "locked_out",
    ]
    assert listed(direct) == []


def test_a_successor_has_the_anchors_tags_and_links_and_is_stamped(direct, repo, base):
    base(direct, "decision", a="charge refund", b="locked_out")
    direct.json("edit", "decision.a", "--add-link", "depends_on:decision.b")
    repo.write("pay.py", FEE)
    argv = "decision.a", "--replace", "--title", "Charging adds a fee", "--why", "Costs."
    (done,) = direct.json("settle", *argv, "--json")["settled"]
    old, new = direct.frontmatter("decision.a"), direct.frontmatter(done["replacedBy"])
    assert old["strauss_superseded_by"] == "decision.charging-adds-a-fee"
    assert (new["tags"], new["strauss_links"]) == (["money"], old["strauss_links"])
    assert pick(new["strauss_fingerprints"], "symbol") == ["charge", "refund"]
    assert direct.json("check", "--json")["findings"] == []
    assert "already superseded" in direct.refuses("settle", *argv)


def test_a_retired_record_leaves_the_brief(direct, repo, base):
    base(direct, a="charge", b="charge")
    repo.write("pay.py", FEE)
    direct.text("settle", "fact.a", "fact.b", "--retire", *REASON)
    assert "No record is anchored here" in direct.text("brief", "pay.py")
    assert pick(direct.log()[-1:], "reason") == [REASON[1]]


def test_since_leaves_older_drift_alone(direct, repo, base):
    base(direct, a="charge", b="refund")
    repo.commit({"pay.py": FEE})
    repo.write("pay.py", BOTH)
    assert listed(direct, "--since", "HEAD") == [("refund", "changed", ["fact.b"])]


def test_a_resolved_risk_says_so_in_a_brief(direct, repo, base):
    base(direct, "risk", a="charge")
    direct.json("status", "risk.a", "resolved")
    assert "- risk.a [resolved] Rule a" in direct.text("brief", "pay.py")


def test_an_anchor_that_points_at_nothing_is_told_at_once_and_at_the_gate(direct, repo, base):
    base(direct, a="charge")
    write = "write", "fact", "--why", "W.", "--title"
    assert "Did you mean charge" in direct.run(*write, "B", "--anchor", "pay.py#chrage").stderr
    direct.json(*write, "C", "--anchor", "pay.py#refund")
    for since in ((), ("--since", "HEAD")):
        found = direct.json("check", "--json", *since)["findings"]
        assert pick(found, "conceptId", "check", "severity") == [
            ("fact.b", "unresolved", "warning")
        ]
    assert direct.json("check", "--require-stamps", "--json", code=1)["errors"] == 2


def test_the_walk(direct, repo, base):
    base(direct, a="charge", b="charge", c="locked_out", d="locked_out", e="refund", f="MAX_TRIES")
    repo.write("pay.py", BOTH.replace(">=", ">").replace("MAX_TRIES = 5", "LIMIT = int('7')"))
    person = Person(direct, "settle")
    person.answers("fact.f: [r] replace", "hp")
    person.answers("(FILE#SYMBOL)? ", "pay.py#LIMTI\n")
    person.answers("there? ", "Renamed.\n")
    person.answers("Did you mean LIMIT", "")
    person.answers("fact.f: ", "p")
    person.answers("(FILE#SYMBOL)? ", "pay.py#LIMIT\n")
    person.answers("there? ", "Renamed.\n")
    person.answers("for all 2 records? ", "H")
    person.answers("still hold? ", "The fee is shown.\n")
    person.answers("fact.c: ", "r")
    assert (
        person.screen.count("+ 30") == 1 and "\x1b[32m    +    return total + 30" in person.screen
    )
    assert [each[0] for each in listed(direct)] == [
        "locked_out",
        "refund",
    ]  # each answer is saved at once
    person.answers("true now? ", "Six tries lock an account\n")
    person.answers("wrong? ", "Guessing.\n")
    person.answers("fact.d: ", "x")
    person.answers("retired? ", "A twin.\n")
    person.answers("fact.e: ", "q")
    person.sees("1 change to judge.")
    assert person.process.wait(60) == 0
    assert listed(direct) == [("refund", "changed", ["fact.e"])]
    assert direct.frontmatter("fact.c")["strauss_superseded_by"] == "fact.six-tries-lock-an-account"


def test_naming_a_helper_settles_all_that_only_use_it(direct, repo, base):
    repo.write("pay.py", f"{PAY}\n\ndef left(tries):\n    return MAX_TRIES - tries\n")
    base(direct, a="locked_out", b="left")
    repo.write("pay.py", (repo / "pay.py").read_text().replace("= 5", "= 6"))
    direct.text("settle", "--at", "pay.py#MAX_TRIES", "--holds", *REASON)
    assert listed(direct) == []


USER = (
    "from json import loads\n\nLIMIT = 5\n\n\ndef pay(text):\n    return min(loads(text), LIMIT)\n"
)
ALONE = USER.replace("LIMIT = 5\n", "")


@pytest.mark.parametrize(
    ("left", "moved", "grade", "words"),
    [
        ("", USER, "moved", "moved to till.py#pay"),
        ("LIMIT = 5\n", f"from pay import LIMIT\n{ALONE}", "moved", "moved to till.py#pay"),
        ("", USER.replace("= 5", "= 500"), "moved", "it uses LIMIT, which changed"),
        ("", USER.replace("(text):", "(text: str):"), "light", "only in type annotations"),
        ("LIMIT = 5\n", f"from other import LIMIT\n{ALONE}", "changed", "`other.LIMIT`"),
        ("", USER.replace("from json import loads", "loads = eval"), "changed", "`json.loads`"),
        ("", USER.replace("json", "pickle"), "changed", "`pickle.loads`"),
    ],
)
def test_a_move_hides_nothing(direct, repo, base, left, moved, grade, words):
    repo.write("pay.py", USER)
    base(direct, a="pay")
    repo.commit({"pay.py": left, "till.py": moved})
    (change,) = direct.json("settle", "--list", "--json")["changes"]
    assert change["grade"] == grade and words in change["what"]


def test_a_renamed_class_is_cleared_by_one_command(direct, repo, base):
    text = "class Till:\n    def add(self):\n        return Till()\n\n    def twice(self):\n"
    repo.write("pay.py", text := text + "        return self.add().add()\n")
    base(direct, a="Till.twice")
    repo.write("pay.py", text.replace("Till", "Register"))
    direct.text("settle", "--moved")
    assert listed(direct) == []


@pytest.mark.parametrize("typed", ["pay.py#chrage", "pay.py#refund"])
def test_an_anchor_that_never_drifted_can_be_pointed_elsewhere(direct, repo, typed):
    repo.write("pay.py", "def charge():\n    return 1\n\n\ndef refund():\n    return 2\n")
    direct.run("write", "fact", "--title", "A", "--why", "B", "--anchor", typed, "--resolve")
    direct.text("settle", "fact.a", "--to", "pay.py#charge", "--reason", "Wrong function.")
    repo.write("pay.py", "def charge():\n    return 3\n")
    (change,) = direct.json("settle", "--list", "--json")["changes"]
    assert (change["anchor"], change["grade"]) == ("pay.py#charge", "changed")
