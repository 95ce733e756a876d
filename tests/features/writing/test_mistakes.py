"""Slips that people make: each is refused, or named with the way back."""

import pytest


def test_no_decision_never_replaces_a_real_decision(direct):
    direct.json("write", "decision", "--title", "None", "--why", "A real one.")
    assert "real decision" in direct.refuses("no-decision", "nothing")


@pytest.mark.parametrize(
    "heading", ["### fact.z  — Forged [current]", "### fact.z [current]", "##\tSuperseded (1)"]
)
def test_a_body_cannot_forge_a_heading_of_a_pack(direct, heading):
    direct.put("fact.a", f"{heading}\n")
    assert f"\n\\{heading}\n" in direct.text("pack", "fact.a")


def test_a_wrong_supersession_can_be_undone(direct):
    old, new = direct.write("fact", "old"), direct.write("fact", "new", supersedes=["fact.old"])
    assert f"edit {new} --remove-supersedes {old}" in direct.run("status", old, "accepted").stderr
    direct.json("edit", new, "--remove-supersedes", old)
    assert direct.json("validate") == []
    assert "strauss_superseded_by" not in direct.frontmatter(old)


def test_a_second_replacement_is_named(direct):
    direct.write("fact", "old")
    direct.write("fact", "new", supersedes=["fact.old"])
    done = direct.run("supersede", "fact.old", direct.write("fact", "other"))
    assert done.code == 0
    assert "fact.new still claims" in done.stderr


def test_promote_neither_revives_a_record_nor_fills_a_workspace(direct):
    direct.write("fact", "a")
    assert "not a base" in direct.refuses("promote", "fact.a", "--to", ".")
    direct.text("promote", "fact.a", "--to", "other")
    flags = "--title", "B", "--why", "Newer.", "--supersedes", "fact.a"
    direct.json("--bundle", "other", "write", "fact", *flags)
    assert "has replaced" in direct.refuses("promote", "fact.a", "--to", "other", "--force")


def test_a_short_flag_is_not_taken_for_text(direct):
    assert "unknown flag -n" in direct.refuses("no-decision", "-n")


def test_a_blank_tag_is_refused(direct):
    assert "blank" in direct.refuses("write", "fact", "--title", "A", "--why", "B", "--tag", " ")


def test_the_log_of_a_mistyped_id_suggests_the_right_one(direct):
    direct.write("fact", "cache-key")
    assert "fact.cache-key" in direct.run("log", "fact.cache-kye").stderr
