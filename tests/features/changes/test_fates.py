"""What `review` says that a branch did to each record."""

import re

import pytest
from markdown_it import MarkdownIt

from support.records import pick

PAY = "def charge(cents):\n    return cents\n\n\ndef refund(cents):\n    return -cents\n"
FEE = PAY.replace("return cents", "return cents + 30")
HOLDS = "settle fact.fee --holds --reason Shown."


def typed(text):
    return text.replace("charge(cents)", "charge(cents: int)")


def without(key):
    return lambda kb: kb.put(
        "fact.fee", kb.body("fact.fee"), **kb.frontmatter("fact.fee") | {key: None}
    )


def delete(kb):
    kb.path("fact.fee").unlink()


def reword(kb):
    kb.path("fact.fee").write_text(kb.path("fact.fee").read_text().replace("no fee", "a fee"))


def spoil(kb):
    kb.put_text("fact.fee.md", "<<<<<<< ours\n")


def forget_the_log(kb):
    (kb.base / "log.jsonl").write_text("")


@pytest.fixture
def branch(direct, repo):
    repo.write("pay.py", PAY)
    argv = "--slug", "fee", "--title", "Charging adds no fee", "--why", "Receipts must match."
    direct.json("write", "fact", *argv, "--tag", "t", "--anchor", "pay.py#charge", "--resolve")
    repo.commit()
    repo.git("switch", "--quiet", "--create", "topic")

    def take(*steps):
        """A step is pay.py's new text, files, a command line or a function."""
        for step in steps:
            if callable(step):
                step(direct)
            elif isinstance(step, dict):
                (repo / "pay.py").unlink()
                repo.commit(step)
            elif "\n" in step:
                repo.commit({"pay.py": step})
            else:
                direct.text(*step.split())
        repo.commit()

    return take


REBASELINE = "anchor-resolve --all --rebaseline"
POINT = "anchor-set fact.fee --reason R. --resolve --anchor pay.py#"
ADD = "anchor-set fact.fee --reason R. --anchor pay.py#charge --anchor pay.py#refund"
LIGHT = "settle --light --holds"
# The steps, the fate, its reason, and whether --strict fails.
CASES = [
    ([FEE], "unsettled", None, True),
    ([typed(PAY)], "unsettled", None, True),
    ([FEE, HOLDS], "holds", "Shown.", False),
    ([FEE, HOLDS, FEE.replace("30", "40")], "unsettled", "Shown.", True),
    ([FEE, HOLDS, FEE.replace("30", "40"), REBASELINE], "restamped", None, True),
    ([FEE, HOLDS, typed(FEE), LIGHT], "holds", "Shown.", False),
    ([FEE, HOLDS, forget_the_log], "restamped", None, True),
    ([FEE, REBASELINE], "restamped", None, True),
    ([FEE, REBASELINE, typed(FEE), LIGHT], "restamped", None, True),
    ([typed(PAY), LIGHT], "holds", "Only type annotations, local names or layout changed.", False),
    ([FEE, POINT + "charge"], "holds", "R.", False),
    ([ADD, FEE, REBASELINE], "restamped", None, True),
    ([{"till.py": PAY}], "moved", None, False),
    ([{"till.py": PAY}, "settle --moved"], "moved", None, False),
    ([{"till.py": FEE}, HOLDS], "holds", "Shown.", False),
    ([{"till.py": FEE}, REBASELINE], "restamped", None, True),
    ([FEE, "settle fact.fee --to pay.py#refund --reason There."], "holds", "There.", False),
    ([FEE, POINT + "refund"], "unanchored", "R.", True),
    ([FEE, without("strauss_anchors")], "unanchored", None, True),
    ([without("strauss_fingerprints")], "unanchored", None, True),
    ([reword], "reworded", None, False),
    ([FEE, "settle fact.fee --replace --title New --why W"], "superseded", None, False),
    ([FEE, "settle fact.fee --retire --reason Over."], "retired", "Over.", False),
    ([FEE, delete], "deleted", None, True),
    ([spoil], "deleted", None, True),
]  # fmt: skip


@pytest.mark.parametrize(("steps", "fate", "reason", "fails"), CASES)
def test_fates(direct, branch, steps, fate, reason, fails):
    branch(*steps)
    records = direct.json("review", "--since", "main", "--strict", "--json", code=int(fails))[
        "records"
    ]
    (found,) = (each for each in records if each["conceptId"] == "fact.fee")
    assert (found["fate"], found.get("reason")) == (fate, reason)
    assert found.get("actor") == (reason and "agent:writer")
    assert f"{fate}: fact.fee" in direct.text("review", "--since", "main")


def test_what_changes_nothing_has_no_fate(direct, branch):
    branch(f"import os\n{PAY}", "anchor-resolve --all --restamp", "edit fact.fee --add-tag u")
    assert direct.json("review", "--since", "main", "--json")["records"] == []


def test_what_main_did_meanwhile_is_not_the_branchs(kb, branch, repo):
    branch("remember New")
    repo.git("switch", "--quiet", "main")
    branch(FEE, REBASELINE)
    repo.git("switch", "--quiet", "topic")
    assert pick(kb.json("review", "--since", "main", "--strict", "--json")["records"], "fate") == [
        "added"
    ]


@pytest.mark.parametrize("status", ["rejected", "resolved"])
def test_sweeping_a_finished_record_is_no_alarm(direct, branch, status):
    branch(f"status fact.fee {status}")
    branch("sweep --tag t --terminal")
    records = direct.json("review", "--since", "HEAD~1", "--strict", "--json")["records"]
    assert pick(records, "fate") == ["deleted"]
    assert direct.json("check", "--since", "HEAD~1", "--json")["findings"] == []


@pytest.mark.parametrize(
    ("step", "kind"),
    [(delete, "deleted"), (REBASELINE, "restamped"), (without("strauss_anchors"), "unanchored")],
)
def test_check_and_match_name_what_a_branch_hid(direct, branch, step, kind):
    branch(FEE, step)
    (found,) = direct.json("check", "--since", "main", "--json")["findings"]
    assert (found["conceptId"], found["check"], found["severity"]) == ("fact.fee", kind, "warning")
    assert "Charging adds no fee" in found["message"]
    (record,) = direct.json("match", "--git", "main...HEAD")[0]["records"]
    assert {"kind": kind, "claim": "Charging adds no fee"} in record["warnings"]


def test_the_comment_leads_with_what_needs_a_person_and_keeps_text_as_text(direct, branch):
    text = "@team <img src=x> ![a](https://example.com/a.png) #12 **b** `c` </details> &lt;"
    branch(FEE.replace("30", "'```'"))
    direct.text("settle", "fact.fee", "--holds", "--reason", text)
    direct.write("fact", "new", title=text)
    page = direct.text("review", "--since", "main", "--format", "markdown")
    assert (
        page.index("fact.fee") < page.index("+    return cents + '```'") < page.index("<details>")
    )
    html = MarkdownIt().render(page)
    assert not re.search(r"<img|<a |@team|#12|<strong>b|https://", html)
    assert html.count("</details>") == 1
    assert (
        html.replace("\u200b", "").count(
            text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
        )
        == 2
    )


def test_the_comment_fits_and_says_what_it_left_out(direct, branch):
    fields = direct.frontmatter("fact.fee") | {"title": "é" * 199, "description": "<" * 900}
    for number in range(300):
        direct.put(f"fact.n{number}", **fields)
    branch(FEE)
    page = direct.text("review", "--since", "main", "--format", "markdown")
    assert len(page.encode()) < 65_536 and "more do not fit here" in page


def test_an_upgrade_takes_in_no_edit_and_a_weakened_stamp_shows(direct, branch):
    text = "from json import loads\nFEE = 3\ndef charge(cents):\n    return loads(cents) + FEE\n"

    def weaken(kb):
        fields = kb.frontmatter("fact.fee")
        del fields["strauss_fingerprints"][0]["uses"]
        kb.put("fact.fee", kb.body("fact.fee"), **fields)

    def fates():
        return pick(direct.json("review", "--since", "HEAD~1", "--json")["records"], "fate")

    branch(text, REBASELINE, without("strauss_fingerprints"))
    branch(
        lambda kb: (kb.root / "pay.py").write_text(text.replace("json", "pickle")),
        "anchor-resolve --all",
    )
    assert fates() == ["restamped"]
    branch(weaken)
    assert fates() == ["unanchored"]


def test_a_restamp_can_be_given_its_reason_afterwards(branch, direct, repo):
    repo.write("pay.py", FEE)
    direct.json("anchor-resolve", "--all", "--rebaseline")
    review, stamped = ("review", "--since", "main"), direct.path("fact.fee").read_bytes()
    assert "--holds --since REF" in direct.text(*review, "--strict", code=1)
    direct.text(*HOLDS.split(), "--since", "main")
    told = direct.json(*review, "--strict", "--json")["records"]
    assert pick(told, "fate", "reason") == [("holds", "Shown.")]
    assert direct.path("fact.fee").read_bytes() == stamped
