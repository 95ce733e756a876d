"""sweep, promote and export."""

import pytest

from support.driver import split_record
from support.records import anchored, links, pick, replaced_by, replaces, written

SWEEP = ("sweep", "--tag", "review", "--terminal")
DONE = {"tags": ["review"], "strauss_status": "resolved"}


def test_sweep_deletes_tagged_terminal_records(kb):
    kb.put("risk.done", **DONE)
    kb.put("risk.dropped", tags=["review"], strauss_status="rejected")
    kb.put("risk.open", tags=["review"], strauss_status="open")
    kb.put("risk.untagged", strauss_status="resolved")
    before = kb.files()
    doomed = ["risk.done", "risk.dropped"]
    expected = {"tag": "review", "candidates": doomed, "skipped": [], "failed": []}

    assert kb.json(*SWEEP, "--dry-run", "--json") == expected | {"dryRun": True, "deleted": []}
    assert "risk.done" in kb.text(*SWEEP, "--dry-run")
    assert kb.files() == before

    assert kb.json(*SWEEP, "--json") == expected | {"dryRun": False, "deleted": doomed}
    assert kb.ids("list") == ["risk.open", "risk.untagged"]
    assert pick(kb.log(), "operation", "conceptId") == [("sweep", record) for record in doomed]
    assert "risk.done" not in (kb.base / "INDEX.md").read_text()


def test_sweep_spares_what_a_survivor_reaches(kb):
    kb.put("fact.live", **links(invented="risk.a"), **replaces("risk.old"))
    kb.put("risk.a", **DONE, **links(related_to="risk.b"))
    kb.put("risk.b", **DONE)
    kb.put("risk.old", **DONE | replaced_by("fact.live"))
    kb.put("risk.x", **DONE | replaced_by("risk.y"))
    kb.put("risk.y", **DONE, **replaces("risk.x"))

    result = kb.json(*SWEEP, "--json")

    assert result["deleted"] == ["risk.x", "risk.y"]
    assert pick(result["skipped"], "conceptId", "heldBy") == [
        ("risk.a", ["fact.live"]),
        ("risk.b", ["risk.a"]),
        ("risk.old", ["fact.live"]),
    ]


def test_sweep_spares_a_record_cited_only_in_prose(kb):
    kb.put("fact.live", "Relates to [risk.a](risk.a.md).\n")
    kb.put("risk.a", **DONE)
    assert kb.json(*SWEEP, "--json")["deleted"] == []


def test_sweep_keeps_what_an_unreadable_record_may_need(kb):
    kb.put("fact.live", strauss_status="typo", **links(depends_on="risk.a"))
    kb.put("risk.a", **DONE)
    (failure,) = kb.json(*SWEEP, "--json")["failed"]
    assert failure["conceptId"] == "risk.a" and "fact.live.md" in failure["reason"]
    assert kb.path("risk.a").exists()


def test_promote_copies_a_record_without_its_review_history(kb):
    kept = anchored("a.py") | written("2026-01-01T00:00:00Z") | {"custom": 1}
    kb.put("fact.b", tags=["review"], **links(informs="fact.left"))
    kb.put("fact.left")
    kb.put(
        "fact.a",
        "Claim.\n\nDepends on [fact.b](fact.b.md).\n\nInforms [fact.left](fact.left.md).\n",
        strauss_status="proposed",
        tags=["review", "review:42", "reviewed"],
        verified=[{"by": "human:a", "at": "2026-01-02T00:00:00Z"}],
        **kept | replaces("fact.old") | links(depends_on="fact.b", informs="fact.left"),
    )
    original = kb.path("fact.a").read_bytes()
    target = kb.root / "docs/kb"

    result = kb.json("promote", "fact.b", "fact.a", "--to", "docs/kb", "--json")

    dropped = {"droppedLinks": [{"target": "fact.left", "rel": "informs"}]}
    assert result == {
        "mode": "promote",
        "to": str(target),
        "promoted": [{"conceptId": "fact.b"} | dropped, {"conceptId": "fact.a"} | dropped],
    }
    keys, body = split_record(target / "fact.a.md")
    changed = {"strauss_status": "accepted", "tags": ["reviewed"]} | links(depends_on="fact.b")
    assert keys == {"type": "fact", "title": "a"} | kept | changed
    assert body == "Claim.\n\nDepends on [fact.b](fact.b.md).\n"
    assert list(split_record(target / "fact.b.md")[0]) == ["type", "title", "strauss_status"]
    assert kb.path("fact.a").read_bytes() == original
    assert pick(kb.log(), "operation", "target") == [("promote-out", str(target))] * 2
    entries = kb.json("--bundle", target, "log", "fact.a")["entries"]
    assert pick(entries, "operation") == ["write", "promote-in"]
    assert entries[1]["target"] == str(kb.base)


def test_promote_overwrites_only_by_force_and_keeps_one_source(kb):
    kb.put(
        "fact.a", "Claim.\n\n[^promoted]: one\n", sources=[{"id": "promoted", "resource": "one"}]
    )
    assert "fact.a" in kb.text("promote", "fact.a", "--to", "kb")
    assert "force" in kb.refuses("promote", "fact.a", "--to", "kb")

    kb.text("promote", "fact.a", "--to", "kb", "--force", "--source", "two")

    keys, body = split_record(kb.root / "kb/fact.a.md")
    assert keys["sources"] == [{"id": "promoted", "resource": "two"}]
    assert body == "Claim.\n\n[^promoted]: two\n"
    operations = pick(kb.json("--bundle", "kb", "log")["entries"], "operation")
    assert operations[2:] == ["overwrite", "promote-in"]


def test_records_promoted_from_different_places_are_not_neighbours(kb):
    kb.put("fact.a", sources=[{"id": "promoted", "resource": "pull/1"}])
    kb.put("fact.b", sources=[{"id": "promoted", "resource": "pull/2"}])
    assert kb.ids("trace", "fact.a") == ["fact.a"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--to .strauss/../.strauss/kb", "base"),
        ("../fact.a --to kb", "../fact.a"),
        ("fact.absent --to kb", "fact.absent"),
        ("fact.rejected --to kb", "fact.rejected"),
        ("fact.old --to kb --force", "fact.old"),
        ("", "to"),
    ],
)
def test_promote_refuses_before_any_write(kb, words, cause):
    kb.put("fact.a")
    kb.put("fact.rejected", strauss_status="rejected")
    kb.put("fact.old", **replaced_by("fact.a"))
    assert cause in kb.refuses("promote", "fact.a", *words.split())
    assert not (kb.root / "kb").exists()


def test_promote_lists_what_outlives_a_review(kb):
    expected = [
        kb.put("constraint.proposed", strauss_status="proposed"),
        kb.put("contract.any"),
        kb.put("decision.kept", tags=["review:1"], **links(satisfies="requirement.met")),
        kb.put("requirement.met"),
        kb.put("risk.blocking", strauss_status="open", strauss_materiality="blocking"),
    ]
    for record in ["constraint.accepted", "decision.none", "requirement.unmet", "risk.minor"]:
        kb.put(record)
    kb.put("contract.rejected", strauss_status="rejected")
    kb.put("decision.review", tags=["review"])
    kb.put("risk.resolved", strauss_status="resolved", strauss_materiality="blocking")

    result = kb.json("promote", "--list", "--json")

    assert (result["mode"], pick(result["candidates"], "conceptId")) == ("list", expected)
    assert list(result["candidates"][0]) == ["conceptId", "type", "title", "why"]


def export(kb):
    return kb.json("export", "--format", "madr", "--to", "adr", "--json")


def test_export_writes_decisions_as_madr(kb):
    decision = {"slug": "b", "title": "Use B", "why": "A is slow.", "alternative": "Keep A."}
    more = {"impact": "Faster.", "sources": [{"id": "s", "resource": "r"}]}
    kb.put("decision.a", title=None)
    kb.put("decision.none")
    kb.put("fact.x")
    pointers = {"supersedes": ["decision.a"], "relatedConceptIds": ["fact.x"]}
    kb.json("write-decision", stdin=decision | more | pointers)
    log = kb.log()

    result = export(kb)

    assert pick([result], "to", "format", "foreign") == [("adr", "madr", [])]
    files = pick(result["exported"], "conceptId", "file")
    assert files == [("decision.a", "0001-a.md"), ("decision.b", "0002-b.md")]
    assert result["exported"][1]["status"] == "accepted"
    assert (kb.root / "adr/0001-a.md").read_text() == (
        "# decision.a\n\n## Status\n\nsuperseded by decision.b\n\n"
        "<!-- strauss-kb export: decision.a -->\n"
    )
    assert (kb.root / "adr/0002-b.md").read_text().split("\n\n") == [
        *("# Use B", "## Status", "accepted", "## Context and Problem Statement", "A is slow."),
        *("## Considered Options", "Keep A.", "## Decision Outcome", "Use B"),
        *("## Consequences", "Faster.", "<!-- strauss-kb export: decision.b -->\n"),
    ]
    assert kb.log() == log


def test_export_keeps_numbers_and_other_peoples_files(kb, repo):
    theirs = repo.write("adr/0007-theirs.md", "Written by hand.\n")
    kb.put("decision.theirs")
    kb.put("decision.z")
    export(kb)
    kb.put("decision.a")

    result = export(kb)

    assert pick(result["exported"], "file") == ["0009-a.md", "0008-z.md"]
    assert result["foreign"] == [{"conceptId": "decision.theirs", "file": "0007-theirs.md"}]
    assert theirs.read_text() == "Written by hand.\n"
