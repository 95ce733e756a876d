"""Importing ADR folders and OKF bundles."""

import re
import time

import pytest

from strauss_kb.caller import Caller
from strauss_kb.core.disk.errand import Errand
from strauss_kb.engine import Engine


def imported(kb, path="adr", *flags):
    return kb.json("import", path, "--json", *flags)


def names(rows):
    return [row["file"] for row in rows]


def adrs(repo, files):
    for name, text in files.items():
        repo.write(f"adr/{name}", text)


def nygard(title, status="Accepted", more=""):
    return f"# {title}\n\nDate: 2020-01-02\n\n## Status\n\n{status}\n\n## Context\n\nWhy. {more}\n"


@pytest.mark.parametrize(
    ("folder", "format", "count"),
    [
        ("adr/madr", "madr", 19),
        ("adr/nygard", "nygard", 38),
        ("okf/acme_retail", "okf", 9),
        ("okf/storefront", "okf", 8),
    ],
)
def test_a_sample_imports_whole_and_once(direct, samples, folder, format, count):
    result = imported(direct, samples / folder)
    assert (result["format"], len(result["imported"]), result["failed"]) == (format, count, [])
    assert direct.json("validate") == []
    assert not result["watched"] and "source-changed" not in direct.text("load", "--all")
    for row in result["imported"]:
        text = (samples / folder / row["file"]).read_text()
        text = text.split("\n---\n", 1)[1] if text.startswith("---") else text
        unlinked = [
            re.sub(r"]\(.*?\)", "", t).strip() for t in (text, direct.body(row["conceptId"]))
        ]
        assert unlinked[0] == unlinked[1]
    before = direct.files()
    assert len(imported(direct, samples / folder)["unchanged"]) == count
    assert direct.files() == before


def test_the_madr_sample(direct, samples):
    result = imported(direct, samples / "adr/madr")
    assert names(result["skipped"]) == ["adr-template.md", "index.md"]
    notes = [note for row in result["imported"] for note in row["notes"]]
    assert notes.count("no status, so it is proposed") == 18 and "on hold" in notes[3]
    title = direct.frontmatter("decision.use-cc0-or-mit-as-license")["title"]
    assert title == "Dual License the Work"


def test_the_nygard_sample(direct, samples):
    rows = imported(direct, samples / "adr/nygard")["imported"]
    meta = {row["file"][:4]: direct.frontmatter(row["conceptId"]) for row in rows}
    assert [n for n in meta if meta[n]["strauss_status"] == "superseded"] == ["0004"]
    assert meta["0015"]["strauss_supersedes"] == ["decision.dns-definitions-for-hosts-and-services"]
    assert meta["0003"]["strauss_status"] == meta["0033"]["strauss_status"] == "proposed"
    assert meta["0003"]["strauss_links"] == [{"target": "decision.ip-ranges", "rel": "related_to"}]
    assert meta["0003"]["title"] == "Networking Outline"
    assert meta["0003"]["generated"]["at"].startswith("2017-06-30")
    assert sum(each["strauss_status"] == "accepted" for each in meta.values()) == 29


def test_the_okf_samples(direct, samples):
    imported(direct, samples / "okf/acme_retail")
    imported(direct, samples / "okf/storefront")
    margin, auth = map(direct.frontmatter, ("fact.gross-margin", "affected-system.auth-api"))
    assert margin["not"][0]["term"] and margin["stale_after"] == "2026-12-31T00:00:00Z"
    assert margin["strauss_imported"] == {"status": "stable", "type": "Metric", "format": "okf"}
    assert direct.frontmatter("fact.gross-margin-legacy")["strauss_status"] == "rejected"
    assert auth["verified"][0]["by"] == "human:person-c"
    assert auth["generated"]["by"] == "doc_agent/1.0"
    assert "(decision.use-okf.md)" in direct.body("affected-system.auth-api")


STATUSES = [
    ("---\nstatus: Accepted\n---\n# T\n", "accepted"),
    ("---\ntitle: T: broken\nstatus: rejected\n---\n# T\n", "rejected"),
    ("# T\n\n* Status: accepted\n* Date: 2020-01-02\n", "accepted"),
    ("# T\n\n- **Status:** ✅ Approved\n", "accepted"),
    ("# T\n\n**Date**: 2020-01-02\n**Status**: Draft\n", "draft"),
    ("# T\n\n| Status | Rejected |\n|---|---|\n| Date | 2020-01-02 |\n", "rejected"),
    ("# T\n\n| Key | Value |\n|---|---|\n| **Status** | Accepted |\n", "accepted"),
    ("# T\n\n| Status | Date |\n|---|---|\n| Accepted | 2020-01-02 |\n", "accepted"),
    ("\ufeffT\r\n===\r\n\r\nStatus\r\n------\r\n\r\nAccepted\r\n", "accepted"),
    ("# T\n\n## Status: Accepted\n", "accepted"),
    (nygard("1. T", "Proposed 2020-01-01\n\nAccepted 2020-02-01"), "accepted"),
    (nygard("ADR-1: T", "~~Accepted~~ Deprecated"), "rejected"),
    (nygard("T", "- [ ] Accepted\n- [x] Rejected"), "rejected"),
    (nygard("T", "Superseded by ADR-0999"), "rejected"),
    (nygard("T", "Accepted\n\nSuperseded by [Gone](gone.md)"), "rejected"),
    (nygard("T", "Not accepted"), "proposed"),
    (nygard("T", "Accepted | Rejected | Superseded by ADR-2"), "proposed"),
    ("# T\n\n```\nStatus: accepted\n```\n\n## Options\n\nStatus: accepted\n", "proposed"),
]


def test_status_wherever_it_is_spelled(direct, repo):
    adrs(repo, {f"{n:04}-same.md": text for n, (text, _) in enumerate(STATUSES)})
    rows = imported(direct)["imported"]
    assert [row["status"] for row in rows] == [status for _, status in STATUSES]
    assert rows[2]["conceptId"] == "decision.same-3"
    assert {direct.frontmatter(row["conceptId"])["title"] for row in rows[2:]} == {"T"}
    assert direct.json("validate") == []


@pytest.mark.parametrize(
    ("old", "new", "replaced"),
    [
        (nygard("A", "Superceded by [2. B](0002-b.md)"), nygard("B"), True),
        (nygard("A"), nygard("B", "Accepted\n\nSupercedes [1. A](./0001-a.md#top)"), True),
        (nygard("A", "Superseded by\n[B][b]\n\n[b]: 0002-b.md"), nygard("B"), True),
        ("---\nstatus: superseded by ADR-0002\n---\n# A\n", nygard("B"), True),
        (nygard("A"), "---\nstatus: accepted\nsupersedes: [1]\n---\n# B\n", True),
        (nygard("A"), nygard("B", more="\n\n## Links\n\n- Supersedes [A](0001-a.md)"), True),
        (nygard("A", "Superseded by 2"), nygard("B", "Superseded by 1"), True),
        (nygard("A"), nygard("B", "Proposed\n\nSupersedes ADR-1"), False),
        (nygard("A"), nygard("B", "Accepted\n\nPartially supersedes ADR-1"), False),
        (nygard("A", "Accepted, may be superseded by ADR-2"), nygard("B"), False),
        (nygard("A", "Accepted\n\nAmended by [2. B replaces 1](0002-b.md)"), nygard("B"), False),
    ],
)
def test_supersession(direct, repo, old, new, replaced):
    adrs(repo, {"0001-a.md": old, "0002-b.md": new})
    imported(direct)
    a, b = direct.frontmatter("decision.a"), direct.frontmatter("decision.b")
    assert a["strauss_status"] == ("superseded" if replaced else "accepted")
    assert b.get("strauss_supersedes") == (["decision.a"] if replaced else None)
    assert direct.json("validate") == []


def test_log4brains(direct, repo):
    old = "# A\n\n- Status: superseded by [20210304-b](20210304-b.md)\n- Tags: db, ops\n"
    adrs(repo, {"20200102-a.md": old, "20210304-b.md": "# B\n\n- Status: accepted\n"})
    adrs(repo, {"template.md": "# T\n", "README.md": "# R\n", "20220101-mail-template.md": "# M\n"})
    result = imported(direct)
    assert result["format"] == "log4brains"
    assert names(result["skipped"]) == ["README.md", "template.md"]
    meta = direct.frontmatter("decision.a")
    assert (meta["strauss_superseded_by"], meta["tags"]) == ("decision.b", ["db", "ops"])
    assert meta["generated"]["at"].startswith("2020-01-02")


def test_importing_again(kb, repo):
    repo.write("src/db.py", "x = 1\n")
    adrs(repo, {"0001-a.md": nygard("A", more="See `src/db.py`, not src/gone.py.")})
    before = kb.files()
    assert "Would import 1 record" in kb.text("import", "adr", "--dry-run")
    assert kb.files() == before
    imported(kb)
    assert kb.frontmatter("decision.a")["strauss_anchors"] == [{"file": "src/db.py"}]
    assert "source-changed" not in kb.text("show", "decision.a")
    adrs(repo, {"0001-a.md": nygard("A", "Superseded by ADR-2")})
    before = kb.files()
    assert "source-changed: 0001-a.md" in kb.text("import", "adr")
    assert kb.files() == before and "source-changed" in kb.text("show", "decision.a")
    adrs(repo, {"0002-b.md": "# B\n"})
    assert imported(kb, "adr", "--assume-status", "accepted")["imported"][0]["status"] == "accepted"
    assert kb.frontmatter("decision.a")["strauss_superseded_by"] == "decision.b"
    assert kb.json("validate") == []


def test_bad_files_do_not_stop_the_rest(direct, repo, tmp_path):
    (tmp_path / "0009-outside.md").write_text(nygard("Outside"))
    bad = {"0002-latin.md": b"# caf\xe9\n", "0003-big.md": "x" * 2**21, "0004-c.md": "<<<<<<< a\n"}
    adrs(repo, bad | {"0001-a.md": nygard("A", more="[C](0004-c.md) `[A](0001-a.md)`")})
    (repo / "adr/0005-link.md").symlink_to(tmp_path / "0009-outside.md")
    (repo / "adr/more").symlink_to(tmp_path)
    result = imported(direct)
    assert (names(result["imported"]), names(result["failed"])) == (["0001-a.md"], list(bad))
    assert names(result["skipped"]) == ["0005-link.md", "more"]
    assert "[C](0004-c.md) `[A](0001-a.md)`" in direct.body("decision.a")
    assert "not a folder" in direct.refuses("import", "nowhere")


def test_export_then_import(direct):
    direct.write("decision", "old", title="1. Use *stars*")
    direct.write("decision", "new", title="Clés: 2", supersedes=["decision.old"])
    for status in ("draft", "proposed", "rejected", "open"):
        direct.put(f"decision.{status}", strauss_status=status)
    direct.text("export", "--format", "madr", "--to", "adr")
    assert imported(direct)["imported"] == []
    rows = imported(direct, "adr", "--bundle", "copy")["imported"]
    assert len(rows) == 6 and direct.json("validate", "--bundle", "copy") == []
    keys = ("title", "strauss_status", "strauss_supersedes", "strauss_superseded_by")
    before = [[direct.frontmatter(row["conceptId"]).get(key) for key in keys] for row in rows]
    direct.base = direct.root / "copy"
    assert [[direct.frontmatter(r["conceptId"]).get(key) for key in keys] for r in rows] == before


def test_progress_waits_a_second_between_lines(repo, monkeypatch):
    lines = []
    with Errand(show=lines.append).running(), Engine().request(Caller(str(repo.path))) as request:
        request.progress("too early")
        later = time.monotonic() + 2
        monkeypatch.setattr(time, "monotonic", lambda: later)
        request.progress("shown")
        request.progress("too soon")
    assert lines == ["shown"]


def test_every_section_of_an_imported_decision_is_exported(direct, repo):
    sections = {
        "Context and Problem Statement": "Orders come in bursts.\n\nWorkers fall behind.",
        "Decision Drivers": "* No order is lost.",
        "Considered Options": "* A queue\n* Polling",
        "Decision Outcome": "A queue.\n\n### Consequences\n\n* One more service.",
        "More Information": "Ask the platform team.",
    }
    body = "".join(f"## {heading}\n\n{text}\n\n" for heading, text in sections.items())
    repo.write(
        "adr/0001-queue.md", f"# Use a queue\n\n* Status: accepted\n* Team: orders\n\n{body}"
    )
    direct.text("import", "adr")
    direct.text("export", "--format", "madr", "--to", "out")
    assert (repo / "out/0001-queue.md").read_text() == (
        f"# Use a queue\n\n* Team: orders\n\n## Status\n\naccepted\n\n{body}"
        "<!-- strauss-kb export: decision.queue -->\n"
    )
