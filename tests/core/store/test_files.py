"""Records as people save them: read alike, reported by line, and changed no more than asked."""

import json
import re

import pytest
from hypothesis import HealthCheck, given, settings

from support.layouts import typed_records
from support.records import TIMESTAMP, pick

CLEAN = """\
---
type: fact
title: Keys
tags:
  - cache
verified:
  - by: human:me
    at: '2026-03-03T09:00:00Z'
stale_after: '2099-01-01'
strauss_status: accepted
---
One hour.
"""
SAVED = {
    "a BOM": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "no final newline": CLEAN.removesuffix("\n"),
    "a blank line before the fence": "\n" + CLEAN,
    "spaces after the fences": CLEAN.replace("---", "---  "),
    "unquoted dates and timestamps": CLEAN.replace("'", ""),
    "a lone tag": CLEAN.replace("\n  - cache", " cache"),
    "a bare verified": CLEAN.replace("  - by", "    by"),
    "a status in capitals": CLEAN.replace("accepted", "Accepted"),
}
SAME = {name: (text, CLEAN) for name, text in SAVED.items()} | {
    "a number for a title": (CLEAN.replace("Keys", "404"), CLEAN.replace("Keys", "'404'")),
    "no for a title": (CLEAN.replace("Keys", "no"), CLEAN.replace("Keys", "'no'")),
    "empty tags": (CLEAN.replace("\n  - cache", ""), CLEAN.replace("tags:\n  - cache\n", "")),
}
CONFLICT = "<<<<<<< HEAD\n{0}\n=======\n{0}!\n>>>>>>> topic\n"
BROKEN = {
    "colon": (CLEAN.replace("Keys", "Keys: short"), 3, "unquoted colon"),
    "tab": (CLEAN.replace("  - cache", "\t- cache"), 5, "tab"),
    "duplicate": (CLEAN.replace("stale_after", "title"), 9, "duplicate key title"),
    "unclosed": (CLEAN.replace("---\nOne", "One"), 1, "fence is not closed"),
    "conflict": (CLEAN.replace("title: Keys\n", CONFLICT.format("title: Keys")), 3, "conflict"),
    "conflict in the body": (CLEAN + CONFLICT.format("Text"), 13, "conflict"),
    "CRLF conflict": ((CLEAN + CONFLICT.format("Text")).replace("\n", "\r\n"), 13, "conflict"),
    "empty": ("", 1, "empty"),
    "Latin-1": (CLEAN.replace("One", "Café").encode("latin-1"), 12, "not UTF-8"),
    "UTF-16": (CLEAN.encode("utf-16"), 1, "not UTF-8"),
    "UTF-16 without a BOM": (CLEAN.encode("utf-16-le"), 1, "not UTF-8"),
}
MISNAMED = ["Fact.Cache-Key.md", "fact.cache-key.MD", "fact.a copy.md", "notes.md"]
FAULTS = {name: ("fact.bad.md", *fault) for name, fault in BROKEN.items()} | {
    name: (name, CLEAN, 1, "not a concept id") for name in MISNAMED
}


@pytest.mark.parametrize(("saved", "clean"), SAME.values(), ids=SAME)
def test_a_saved_record_reads_as_the_clean_one(direct, saved, clean):
    def answers(text):
        direct.put_text("fact.a.md", text)
        return [direct.text(*argv) for argv in (["show", "fact.a"], ["load"], ["validate"])]

    assert saved != clean
    assert answers(saved) == answers(clean)


@pytest.mark.parametrize(("name", "content", "line", "cause"), FAULTS.values(), ids=FAULTS)
def test_a_broken_file_is_named_and_left_alone(direct, name, content, line, cause):
    direct.put("fact.good")
    direct.put_text(name, content)
    before = (direct.base / name).read_bytes()

    (problem,) = direct.json("validate", code=1)
    assert pick([problem], "check", "severity", "file", "line") == [("parse", "error", name, line)]
    assert problem["note"].startswith(f"{name}:{line}: ") and cause in problem["note"]
    assert direct.ids("list") == ["fact.good"]

    direct.refuses("status", name[:-3], "rejected")
    direct.refuses("supersede", "fact.good", name[:-3])
    direct.text("status", "fact.good", "rejected")
    direct.text("index")
    assert (direct.base / name).read_bytes() == before


def test_other_files_are_neither_records_nor_errors(direct):
    direct.put("fact.a")
    swap_files = [".fact.a.md.swp", "fact.a.md~", ".#fact.a.md", "#fact.a.md#", "~$ct.a.md", "4913"]
    for name in ["README.md", "index.md", "log.md", "._fact.a.md", *swap_files]:
        direct.put_text(name, b"# Notes \xff\n")
    listed = direct.run("list")
    assert (pick(json.loads(listed.stdout), "conceptId"), listed.stderr) == (["fact.a"], "")
    assert direct.json("validate") == []


def test_json_on_stdin_may_have_a_bom(kb):
    stdin = '\ufeff{"slug": "a", "title": "A",\r\n"why": "B"}\r\n'
    assert kb.json("write", "fact", stdin=stdin)["conceptId"] == "fact.a"


def test_broken_json_is_named_by_line_and_column(direct):
    stdin = '{"slug": "a",\n "title": "Café" "why": "B"}'
    assert "line 2, column 18" in direct.fails("write", "fact", stdin=stdin)


ID = "open-question.a"
SUPERSEDED = "strauss_status strauss_superseded_by strauss_status_before"
VERBS = {
    f"status {ID} rejected": "strauss_status",
    f"supersede {ID} fact.other": SUPERSEDED,
    f"supersede fact.other {ID}": "strauss_supersedes",
    f"write fact --title New --why W --supersedes {ID}": SUPERSEDED,
    f"answer {ID} Yes": "strauss_status strauss_answered",
    f"verify {ID} --note Seen": "verified",
    f"edit {ID} --add-tag 1.20 --add-link blocks:fact.c": "tags strauss_links",
    f"edit {ID} --remove-tag a --remove-link fact.a": "tags strauss_links",
    f"edit {ID} --owner no --stale-after 2100-01-01": "strauss_owner stale_after",
    f"edit {ID} --clear-owner --clear-stale-after": "strauss_owner stale_after",
    f"edit {ID} --remove-supersedes fact.z": "strauss_supersedes",
}


@pytest.mark.parametrize(("line", "keys"), VERBS.items(), ids=VERBS)
@settings(max_examples=15, suppress_health_check=list(HealthCheck))
@given(typed=typed_records())
def test_a_verb_changes_only_its_keys(direct, line, keys, typed):
    def other_keys():
        fields = direct.json("show", ID)["frontmatter"]
        return {key: value for key, value in fields.items() if key not in keys.split()}

    direct.put("fact.other")
    direct.path("fact.new").unlink(missing_ok=True)
    direct.put_text(f"{ID}.md", typed.text)
    before = other_keys()
    direct.text(*line.split())
    assert other_keys() == before
    typed.assert_kept(direct.path(ID).read_bytes().decode(), keys.split())


def after(direct, text, *argv):
    direct.put_text(f"{ID}.md", text)
    direct.text(argv[0], ID, *argv[1:])
    return re.sub(f"'{TIMESTAMP}'", "NOW", direct.path(ID).read_bytes().decode())


def test_a_mutation_leaves_numbers_comments_and_line_endings(direct):
    text = (
        "\ufeff---\r\ntype: fact\r\n# Why\r\nticket: 0123\r\nversion: 1.10\r\nat: 12:30\r\n"
        "strauss_status: draft  # for now\r\n---\r\nText"
    )
    assert after(direct, text, "status", "accepted") == text.replace("draft", "accepted")


def test_removing_the_last_tag_and_link_keeps_their_comments(direct):
    text = (
        "---\ntype: fact\ntags: [a]  # few\nstrauss_links:\n  # why\n  - target: fact.b\n"
        "    rel: informs\n---\nText.\n\nInforms [fact.b](fact.b.md).\n"
    )
    edited = after(direct, text, "edit", "--remove-tag", "a", "--remove-link", "fact.b")
    assert edited == "---\ntype: fact\n# few\n# why\n---\nText.\n"


def test_verify_makes_a_bare_mapping_the_first_item(direct):
    text = "---\ntype: fact\nverified:\n  by: me  # first\n  at: 2026-01-01\n---\n"
    assert after(direct, text, "verify", "--note", "Seen") == (
        "---\ntype: fact\nverified:\n- by: me  # first\n  at: 2026-01-01\n"
        "- by: agent:writer\n  at: NOW\n  note: Seen\n---\n"
    )


def test_answer_on_crlf_without_a_final_newline(direct):
    text = "---\r\ntype: open-question\r\n---\r\nWhy?"
    assert after(direct, text, "answer", "One.\nTwo.") == (
        "---\r\ntype: open-question\r\nstrauss_status: resolved\r\nstrauss_answered:\r\n"
        "  by: agent:writer\r\n  at: NOW\r\n---\r\nWhy?\r\n\r\n## Answer\r\n\r\nOne.\r\nTwo.\r\n"
    )
