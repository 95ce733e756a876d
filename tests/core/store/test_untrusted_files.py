"""A base may come from anyone: a bad file is named, hides nothing else, and stays data."""

import json
import os
import re

import pytest
from markdown_it import MarkdownIt

from support.records import anchored, links, pick, replaced_by, written

BOMB = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)
)


def fenced(yaml):
    return f"---\ntype: fact\n{yaml}\n---\nBody.\n"


UNREADABLE = {
    "empty": ("", "empty"),
    "no frontmatter": ("# Notes\n", "frontmatter"),
    "unclosed": ("---\ntype: fact\n", "---"),
    "javascript": ("---js\n{type: 'fact'}\n---\n", "YAML"),
    "syntax": (fenced("title: a: b"), r"\b3\b"),
    "duplicate key": (fenced("title: a\ntitle: b"), "title"),
    "not a mapping": ("---\n- a\n---\n", "key: value"),
    "no type": ("---\ntitle: A\n---\n", "type"),
    "unknown status": (fenced("strauss_status: done"), "strauss_status"),
    "unknown anchor key": (fenced("strauss_anchors: [{file: a, line: 3}]"), "line"),
    "python tag": (fenced("title: !!python/name:os.getcwd ''"), "tag"),
    "not utf-8": (fenced("title: é").encode("latin-1"), "(?i)utf-8"),
    "alias bomb": (fenced(BOMB), "(?i)alias"),
    "alias loop": (fenced("a: &a [*a]"), "(?i)alias|32"),
    "33 deep": (fenced("a: " + "[" * 33 + "]" * 33), "32"),
    "deep": (fenced("a: " + "[" * 50_000 + "]" * 50_000), "32"),
    "oversized": (fenced("title: A") + "x" * 1024 * 1024, "MiB"),
}


@pytest.mark.parametrize(("content", "cause"), UNREADABLE.values(), ids=UNREADABLE)
def test_an_unreadable_record_is_named_and_hides_nothing(kb, content, cause):
    kb.put("fact.good")
    kb.put_text("fact.bad.md", content)

    listed = kb.run("list")
    (problem,) = kb.json("validate", code=1)

    assert (pick(json.loads(listed.stdout), "conceptId"), listed.code) == (["fact.good"], 0)
    assert re.fullmatch("strauss-kb: notice: .*fact.bad.*\n", listed.stderr)
    assert pick([problem], "check", "conceptId", "severity") == [("parse", "fact.bad", "error")]
    assert "fact.bad.md" in problem["note"] and re.search(cause, problem["note"])


def test_an_unreadable_record_is_never_written_over(kb):
    kb.put_text("fact.bad.md", "Notes.\n")
    assert "fact.bad" in kb.refuses("status", "fact.bad", "open")
    assert "fact.bad" in kb.refuses("write", "fact", "--title", "Bad", "--why", "B")


def test_hand_written_yaml_is_read_tolerantly(kb):
    kb.put_text(
        "fact.a.md",
        "---\ntype: fact\ntitle: no\nstale_after: 2099-01-01\ntags: &tags [yes, 12:30]\n"
        "generated: { by: agent, at: 2026-08-16T09:14:00Z }\nalso: *tags\n---\n\nOne\n---\nTwo\n",
    )
    shown = kb.json("show", "fact.a")
    assert shown["body"] == "\nOne\n---\nTwo\n"
    assert shown["frontmatter"] == {
        "type": "fact",
        "title": "no",
        "tags": ["yes", "12:30"],
        "generated": {"by": "agent", "at": "2026-08-16T09:14:00Z"},
        "stale_after": "2099-01-01",
        "strauss_status": "draft",
        "also": ["yes", "12:30"],
    }


def test_only_markdown_files_directly_in_the_base_are_records(kb, repo):
    kb.put("fact.a")
    kb.put_text("fact.b.md.123.tmp", fenced(""))
    repo.write(".strauss/kb/archive/fact.c.md", fenced(""))
    assert kb.ids("list") == ["fact.a"]


def test_a_pipe_named_like_a_record_does_not_block(kb):
    kb.put("fact.a")
    os.mkfifo(kb.path("fact.pipe"))
    assert kb.ids("list") == ["fact.a"]
    assert pick(kb.json("validate", code=1), "conceptId") == ["fact.pipe"]


@pytest.mark.parametrize("breaker", ["\n", "\r", "\u2028", "\x85", "\x1b[2J\n"])
def test_a_records_text_cannot_forge_a_line(kb, breaker):
    text = f"x{breaker}- FORGED"
    keys = anchored(text, text) | written(text) | {"description": text, "stale_after": text}
    kb.put("decision.a", title=text, tags=[text, "t"], **keys)
    kb.put("decision.old", title=text, tags=["t"], **keys | replaced_by("decision.a"))
    kb.put("fact.b", type=text, **links(informs="decision.old"), **replaced_by(text))
    kb.put_text(f"fact.{text}.md", fenced(""))
    kb.put_text(f"bad.{text}.md", "")
    lines = ["index", "catalog", "pack decision.a", "doctor", "promote --list"]

    for line in [*lines, "sweep --tag t --terminal --dry-run"]:
        output = "".join(kb.run(*line.split())[:2])
        assert output and "\x1b" not in output, line
        assert not any(row.startswith("- FORGED") for row in output.splitlines()), line


def test_a_title_cannot_redirect_its_index_link(kb):
    kb.write("fact", "a", title="x](https://example.com) [y\\")
    assert re.findall('href="(.*?)"', MarkdownIt().render(kb.text("index"))) == ["fact.a.md"]


def test_a_symlinked_record_is_not_followed_out_of_the_base(kb, repo):
    outside = repo.write("outside.md", fenced("title: private"))
    kb.put("fact.a")
    kb.path("decision.none").symlink_to(outside)

    assert kb.ids("list") == ["fact.a"]
    assert "private" not in "".join(kb.run("show", "decision.none")[:2])
    assert pick(kb.json("validate", code=1), "conceptId") == ["decision.none"]
    kb.refuses("status", "decision.none", "open")
    kb.run("no-decision", "None")
    assert outside.read_text() == fenced("title: private")


@pytest.mark.parametrize("name", ["log.jsonl", "INDEX.md", ".gitattributes"])
def test_a_symlinked_store_file_is_neither_read_nor_written(kb, repo, name):
    outside = repo.write("outside", "# KB Index\nprivate\n")
    kb.put("fact.a")
    (kb.base / name).symlink_to(outside)

    outcomes = [kb.run(*line.split()) for line in ["no-decision None", "log", "index"]]

    assert outside.read_text() == "# KB Index\nprivate\n"
    assert "private" not in str(outcomes)
    assert name in kb.run("validate").stdout


def test_a_write_that_cannot_be_logged_is_refused(kb, repo):
    kb.put("fact.a")
    (kb.base / "log.jsonl").symlink_to(repo / "absent")
    assert "log.jsonl" in kb.refuses("status", "fact.a", "open")


@pytest.mark.parametrize("link", [".strauss", ".strauss/kb"])
def test_the_default_base_cannot_lead_out_of_the_workspace(kb, tmp_path, link):
    outside = tmp_path / "outside"
    outside.mkdir()
    (kb.root / link).parent.mkdir(exist_ok=True)
    (kb.root / link).symlink_to(outside)

    assert ".strauss" in kb.fails("no-decision", "None")
    kb.run("init")
    assert list(outside.iterdir()) == []


def test_export_does_not_write_through_a_symlink(kb, repo):
    kb.put("decision.a")
    (repo / "adr").mkdir()
    (repo / "adr/0001-a.md").symlink_to(repo / "absent")
    kb.run("export", "--format", "madr", "--to", "adr")
    assert not (repo / "absent").exists()
