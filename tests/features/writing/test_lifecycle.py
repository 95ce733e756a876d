"""status, supersede, answer, verify and edit."""

import re

import pytest

from support.records import TIMESTAMP, links, pick, replaced_by, replaces, written

HAND_WRITTEN = """\
---
# Keep this comment.
type: fact
title:   "Spaced"   # and this one
custom: {b: 1, a: [x, y]}
generated: { by: agent, at: 2026-08-16T09:14:00Z }
strauss_status: accepted
zzz: |
  kept
---

Body, with trailing spaces.\x20\x20
"""


def test_status_allows_any_move_and_leaves_pointers(kb):
    kb.put("fact.a", **replaced_by("fact.b"))
    moves = ["draft", "proposed", "open", "resolved", "rejected", "superseded", "accepted"]

    for status in [*moves, "accepted"]:
        assert kb.json("status", "fact.a", status) == {"conceptId": "fact.a", "status": status}
        assert kb.frontmatter("fact.a")["strauss_status"] == status

    assert kb.frontmatter("fact.a")["strauss_superseded_by"] == "fact.b"
    assert pick(kb.log(), "operation")[:7] == [f"status:{status}" for status in moves]


@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["lf", "crlf"])
def test_a_mutation_leaves_every_other_byte(kb, newline):
    original = HAND_WRITTEN.replace("\n", newline).encode()
    kb.put_text("fact.a.md", original)

    kb.json("status", "fact.a", "rejected")
    assert kb.path("fact.a").read_bytes() == original.replace(b"accepted", b"rejected")

    kb.json("status", "fact.a", "accepted")
    kb.json("verify", "fact.a", "--note", "Checked")
    kb.json("edit", "fact.a", "--add-tag", "t")
    lines = kb.path("fact.a").read_bytes().splitlines(keepends=True)
    before = original.splitlines(keepends=True)
    assert [line for line in lines if line in before] == before
    assert all(line.endswith(newline.encode()) for line in lines)


def test_a_mutation_keeps_the_file_mode(kb):
    kb.path(kb.put("fact.a")).chmod(0o640)
    kb.json("status", "fact.a", "draft")
    assert kb.path("fact.a").stat().st_mode & 0o777 == 0o640


def test_frontmatter_in_flow_style_can_be_changed(kb):
    kb.put_text("fact.a.md", "---\n{type: fact, title: A}\n---\nBody.\n")
    kb.json("status", "fact.a", "open")
    assert kb.frontmatter("fact.a") == {"type": "fact", "title": "A", "strauss_status": "open"}


def test_supersede_writes_both_directions(kb):
    kb.put("fact.old")
    kb.put("fact.new", **replaces("fact.older"))

    result = kb.json("supersede", "fact.old", "fact.new")

    assert result == {"superseded": "fact.old", "replacedBy": "fact.new"}
    assert kb.frontmatter("fact.old").items() >= replaced_by("fact.new").items()
    assert pick(kb.log(), "operation", "conceptId", "target") == [
        ("supersede", "fact.old", "fact.new"),
        ("supersedes", "fact.new", "fact.old"),
    ]
    kb.json("supersede", "fact.old", "fact.new")
    assert kb.frontmatter("fact.new")["strauss_supersedes"] == ["fact.older", "fact.old"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("fact.c", "fact.c", "itself"),
        ("fact.c", "fact.b", "cycle"),
        ("fact.c", "fact.a", "cycle"),
        ("fact.c", "fact.absent", "fact.absent"),
        ("fact.absent", "fact.c", "fact.absent"),
    ],
)
def test_supersede_refuses(kb, old, new, cause):
    kb.put("fact.a", **replaced_by("fact.b"))
    kb.put("fact.b", **replaced_by("fact.c"), **replaces("fact.a"))
    kb.put("fact.c", **replaces("fact.b"))
    assert cause in kb.refuses("supersede", old, new)


def test_a_write_cannot_close_a_cycle(kb):
    kb.put("fact.a", **replaces("fact.b"))
    record = {"slug": "b", "title": "B", "why": "C", "supersedes": ["fact.a"]}
    assert "cycle" in kb.refuses("write", "fact", stdin=record)


def test_answer_resolves_a_question(kb):
    question = kb.put("open-question.q", "## Question\n\nWhen?\n\n\n", strauss_status="open")

    assert kb.json("answer", question, "On", "Monday.", actor="human:a") == {"conceptId": question}

    keys = kb.frontmatter(question)
    assert (keys["strauss_status"], keys["strauss_answered"]["by"]) == ("resolved", "human:a")
    assert re.fullmatch(TIMESTAMP, keys["strauss_answered"]["at"])
    assert kb.body(question) == "## Question\n\nWhen?\n\n## Answer\n\nOn Monday.\n"
    assert pick(kb.log(), "operation") == ["answer"]


@pytest.mark.parametrize(
    ("record", "status"),
    [
        ("risk.r", "open"),
        ("open-question.q", "resolved"),
        ("open-question.q", "rejected"),
        ("open-question.q", "superseded"),
    ],
)
def test_only_a_live_open_question_takes_an_answer(kb, record, status):
    kb.put(record, strauss_status=status)
    assert record in kb.refuses("answer", record, "Yes")


def test_verify_appends_to_the_trail(kb):
    earlier = {"by": "agent:old", "at": "2026-01-01T00:00:00Z", "tool": "kept"}
    kb.put("fact.a", verified=[earlier])

    result = kb.json("verify", "fact.a", "--note", "Still true", actor="agent:checker")

    assert result == {"conceptId": "fact.a", "verified": 2}
    first, second = kb.frontmatter("fact.a")["verified"]
    assert first == earlier
    assert re.fullmatch(TIMESTAMP, second.pop("at"))
    assert second == {"by": "agent:checker", "note": "Still true"}
    assert pick(kb.log(), "by", "operation") == [("agent:checker", "verify")]


def test_a_generator_cannot_verify_its_own_record(kb):
    before = kb.path(kb.write("fact", "a", actor="agent:a")).read_bytes()

    assert "Agent:A" in kb.fails("verify", "fact.a", "--note", "Fine", actor="Agent:A")

    assert kb.path("fact.a").read_bytes() == before
    assert pick(kb.log(), "operation") == ["write", "verify:refused"]


def test_a_human_can_verify_their_own_record(kb):
    kb.put("fact.a", **written("2026-01-01T00:00:00Z", by="HUMAN:a"))
    assert kb.json("verify", "fact.a", "--note", "Fine", actor="HUMAN:a")["verified"] == 1


@pytest.mark.parametrize("actor", [None, "unknown", "Unknown"])
def test_verify_needs_a_named_actor(kb, actor):
    kb.put("fact.a")
    assert "STRAUSS_KB_ACTOR" in kb.refuses("verify", "fact.a", "--note", "Fine", actor=actor)


def test_edit_changes_tags_owner_and_expiry(kb):
    kb.put("fact.a", tags=["old", "kept"])

    result = kb.json(
        *("edit", "fact.a", "--add-tag", "new", "--add-tag", "kept", "--remove-tag", "old"),
        *("--owner", "platform", "--stale-after", "2099-01-01"),
    )

    changed = {"tags": ["kept", "new"], "strauss_owner": "platform", "stale_after": "2099-01-01"}
    assert (result["conceptId"], sorted(result["changed"])) == ("fact.a", sorted(changed))
    assert kb.frontmatter("fact.a").items() >= changed.items()
    assert kb.body("fact.a") == "Body.\n"
    assert pick(kb.log(), "operation", "conceptId") == [("edit", "fact.a")]


def test_edit_clears_owner_and_expiry(kb):
    kb.put("fact.a", strauss_owner="platform", stale_after="2099-01-01")
    kb.json("edit", "fact.a", "--clear-owner", "--clear-stale-after")
    assert list(kb.frontmatter("fact.a")) == ["type", "title", "strauss_status"]


def test_edit_changes_links_and_their_sentences(kb):
    kb.put("fact.b")
    kb.put("fact.c")
    kb.write("fact", "a", links=links(depends_on="fact.b")["strauss_links"])

    result = kb.json(
        "edit", "fact.a", "--add-link", "informs:fact.c", "--remove-link", "depends_on:fact.b"
    )

    assert result["changed"] == ["strauss_links"]
    assert kb.frontmatter("fact.a").items() >= links(informs="fact.c").items()
    assert kb.body("fact.a") == "It matters.\n\nInforms [fact.c](fact.c.md).\n"
    assert kb.json("validate") == []


def test_an_edit_that_is_already_true_changes_nothing(kb):
    before = kb.path(kb.put("fact.a", tags=["t"])).read_bytes()
    assert kb.json("edit", "fact.a", "--add-tag", "t")["changed"] == []
    assert kb.path("fact.a").read_bytes() == before
