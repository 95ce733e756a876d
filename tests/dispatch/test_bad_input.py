"""A mistake gets one line that names it, exit 1, and nothing written."""

import shlex

import pytest

RECORD = {"slug": "new", "title": "New", "why": "It matters."}
MIB = 1024 * 1024
BAD_FIELDS = {
    "unknown key": ({"tgas": ["t"]}, "tags"),
    "unknown section": ({"sections": {"Clame": "x"}}, "Claim"),
    "slug with a space": ({"slug": "Not a slug"}, "slug"),
    "slug with a path": ({"slug": "../new"}, "slug"),
    "slug with a newline": ({"slug": "new\n"}, "slug"),
    "slug past a file name": ({"slug": "a" * 300}, "slug"),
    "id that exists": ({"slug": "a"}, "fact.a"),
    "blank title": ({"title": "  "}, "title"),
    "title of another type": ({"title": 5}, "title"),
    "no why": ({"why": ""}, "why"),
    "impossible date": ({"stale_after": "2027-02-30"}, "stale_after"),
    "date in another form": ({"stale_after": "20270201"}, "stale_after"),
    "unknown materiality": ({"materiality": "huge"}, "materiality"),
    "unknown rel": ({"links": [{"target": "fact.a", "rel": "depend_on"}]}, "depends_on"),
    "malformed target": ({"links": [{"target": "a](b", "rel": "informs"}]}, "a](b"),
    "unknown link key": ({"links": [{"target": "fact.a", "rel": "informs", "why": "x"}]}, "why"),
    "self-link": ({"links": [{"target": "fact.new", "rel": "informs"}]}, "itself"),
    "65 links": ({"links": [{"target": f"fact.n{n}", "rel": "informs"} for n in range(65)]}, "64"),
    "malformed related id": ({"relatedConceptIds": ["a](b"]}, "a](b"),
    "malformed superseded id": ({"supersedes": ["../a"]}, "supersedes"),
    "33 superseded": ({"supersedes": [f"fact.n{n}" for n in range(33)]}, "32"),
    "source without resource": ({"sources": [{"id": "s"}]}, "resource"),
    "unknown anchor key": ({"anchors": [{"file": "a", "line": 3}]}, "line"),
    "anchor twice": ({"anchors": [{"file": "a.py"}, {"file": "a.py"}]}, "a.py"),
    "backwards span": ({"anchors": [{"file": "a", "span": {"start": 2, "end": 1}}]}, "span"),
    "old side without ref": ({"anchors": [{"file": "a", "side": "old"}]}, "ref"),
    "oversized": ({"sections": {"Claim": "x" * MIB}}, "MiB"),
}
BAD_LINES = {
    "qurey cache": "query",
    "write fcat --title A --why B": "fact",
    "write test-obligation --title A --why B": "test-obligation",
    "write fact --title New": "why",
    "write fact --title New --why B --section Claim": "section",
    "no-decision": "reason",
    "no-decision ' '": "reason",
    "status fact.a": "status",
    "status fact.a acepted": "accepted",
    "status fact.a open surplus": "surplus",
    "status fact.absent open": "fact.absent",
    "status ../kb/fact.a open": "../kb/fact.a",
    "answer open-question.q": "answer",
    "verify fact.a": "note",
    "verify fact.a --note ' '": "note",
    "verify fact.absent --note Fine": "fact.absent",
    "edit fact.a": "nothing",
    "edit fact.a --stale-after 2027-02-30": "date",
    "edit fact.a --add-link fact.b": "link",
    "edit fact.a --add-link needs:fact.b": "needs",
    "edit fact.a --add-link informs:fact.a": "itself",
    "edit fact.a --owner x --clear-owner": "owner",
    "load --budget": "budget",
    "load --budget=": "budget",
    "load --budget --all": "budget",
    "load --budget 0": "budget",
    "load --budget 1.5": "budget",
    "load --budget 5 --all": "all",
    "list --bundle": "bundle",
    "list facts": "fact",
    "query cache --limt 3": "--limit",
    "pack fact.absent": "fact.absent",
    "trace fact.a ancor": "anchor",
    "impact fact.absent": "fact.absent",
    "impact fact.a --rels related_to": "related_to",
    "impact fact.a --rels needs": "needs",
    "backlinks fact.absent": "fact.absent",
    "log --since yesterday": "since",
    "sweep --terminal": "tag",
    "sweep --tag review": "terminal",
    "sweep --tag review --terminal --dryrun": "--dry-run",
    "export --format html --to out": "madr",
    "export --format madr": "to",
    "export --format madr --to .strauss/kb/fact.a.md": "fact.a.md",
    "no-decision None --bundle .strauss/kb/fact.a.md": "fact.a.md",
}


@pytest.fixture(autouse=True)
def records(kb):
    kb.put("fact.a", tags=["review"], strauss_status="resolved")
    kb.put("open-question.q", strauss_status="open")


@pytest.mark.parametrize(("fields", "cause"), BAD_FIELDS.values(), ids=BAD_FIELDS)
def test_a_bad_field(kb, fields, cause):
    assert cause in kb.refuses("write", "fact", stdin=RECORD | fields)


@pytest.mark.parametrize("line", BAD_LINES)
def test_a_bad_command_line(kb, line):
    message = kb.refuses(*shlex.split(line))
    assert BAD_LINES[line] in message.removeprefix(line.split()[0] + ": ")


@pytest.mark.parametrize(
    "stdin",
    ["", "{", "[]", "null", '{"slug":"new","title":"\\ud800","why":"B"}', "[" * 100_000],
    ids=["empty", "cut", "array", "null", "half a character", "deep"],
)
def test_bad_json(kb, stdin):
    message = kb.refuses("write", "fact", stdin=stdin)
    assert "JSON" in message or "object" in message


def test_a_decision_takes_no_sections(kb):
    assert "sections" in kb.refuses("write-decision", stdin=RECORD | {"sections": {}})


@pytest.mark.parametrize("actor", ["two words", "1st", "agent:", "a:b:c", "agent\n"])
def test_a_bad_actor_can_read_but_not_write(kb, actor):
    assert "actor" in kb.refuses("write", "fact", stdin=RECORD, actor=actor).lower()
    assert "actor" in kb.refuses("status", "fact.a", "open", actor=actor).lower()
    assert len(kb.json("list", actor=actor)) == 2


def test_a_change_cannot_grow_a_record_past_the_limit(kb):
    kb.put("fact.big", "x" * (MIB - 200))
    assert "MiB" in kb.refuses("verify", "fact.big", "--note", "y" * 500)


def test_an_error_stays_one_line_whatever_it_quotes(kb):
    assert "\x1b" not in kb.refuses("show", "fact.a\nforged\x1b[2J")
