"""validate and doctor."""

import re

import pytest

from support.records import aged, anchored, in_days, links, pick, replaced_by, replaces

HASH = "sha256:" + "0" * 64
SPAN = {"start": 1, "end": 2}
GROUPS = [
    *("expired", "expiring", "unverified", "aging", "orphaned"),
    *("broken-supersession", "superseded-but-cited", "drifted", "unchecked"),
]
PROBLEMS = {
    "unknown type": ({"type": "memo"}, "type", "error"),
    "no replacement": ({"strauss_status": "superseded"}, "superseded_by", "error"),
    "missing replacement": (replaced_by("fact.gone"), "superseded_by", "error"),
    "replaces a missing record": (replaces("fact.gone"), "supersedes", "error"),
    "replaces a live record": (replaces("fact.b"), "supersedes", "error"),
    "unknown rel": (links(invented="fact.b"), "link_rel", "error"),
    "malformed target": (links(informs="Not_An_Id"), "link_target", "error"),
    "missing target": (links(informs="fact.gone"), "link_target", "warning"),
    "self-link": (links(informs="fact.a"), "link_target", "warning"),
    "link in prose only": ({"body": "[b](fact.b.md), [b](fact.b.md)\n"}, "body_link", "warning"),
    "span and symbol": (anchored("a", "f", span=SPAN), "anchor_span", "error"),
    "backwards span": (anchored("a", span={"start": 2, "end": 1}), "anchor_span", "error"),
    "ast span": (anchored("a", span=SPAN, hash=HASH, hash_kind="ast"), "anchor_span", "error"),
    "old side without ref": (anchored("a", side="old"), "anchor_side", "error"),
    "short repo": (anchored("a", repo="org/name"), "anchor_repo", "warning"),
    "sourced assumption": (
        {"strauss_assumption": True, "sources": [{"id": "s", "resource": "r"}]},
        "assumption",
        "error",
    ),
}


@pytest.mark.parametrize(("keys", "check", "severity"), PROBLEMS.values(), ids=PROBLEMS)
def test_validate_names_the_problem_and_only_errors_fail(kb, keys, check, severity):
    kb.put("fact.a", **keys)
    kb.put("fact.b")

    (problem,) = kb.json("validate", code=int(severity == "error"))

    assert problem.pop("note")
    assert problem == {"check": check, "conceptId": "fact.a", "severity": severity}


def test_half_a_supersession_is_charged_to_the_replacement(kb):
    kb.put("fact.a", **replaced_by("fact.b"))
    kb.put("fact.b")
    assert pick(kb.json("validate", code=1), "check", "conceptId") == [("backlink", "fact.b")]


def test_a_sound_base_validates(kb):
    body = "[c](fact.c.md) `[b](fact.b.md)`\n\n```\n[b](fact.b.md)\n```\n\n[me](fact.a.md)\n"
    repo = anchored("a", repo="https://example.com/org/name", side="old", ref="v1")
    kb.put("fact.a", body, **links(informs="fact.c"), **repo)
    kb.put("fact.b", **replaced_by("fact.c"))
    kb.put("fact.c", **replaces("fact.b"))
    assert kb.json("validate") == []


def test_problems_come_by_file_name_then_by_check(kb):
    kb.put("fact.a", type="memo")
    kb.put("fact.a-b", **anchored("a", side="old"), **links(odd="fact.x"), **replaces("fact.y"))
    assert pick(kb.json("validate", code=1), "conceptId", "check") == [
        *(("fact.a-b", check) for check in ["supersedes", "link_rel", "link_target"]),
        ("fact.a-b", "anchor_side"),
        ("fact.a", "type"),
    ]


def findings(kb, *flags):
    groups = kb.json("doctor", "--json", *flags)["groups"]
    return {group["check"]: group["findings"] for group in groups}


def found(kb, check, *flags):
    return pick(findings(kb, *flags)[check], "conceptId")


def test_a_healthy_base_reports_all_nine_groups(kb):
    kb.put("fact.a", **links(informs="fact.b"))
    kb.put("fact.b", **links(informs="fact.a"))

    report = kb.json("doctor", "--json", "--offline", "--strict")

    assert report.pop("checkedAt")
    groups = report.pop("groups")
    assert pick(groups, "check", "count", "findings") == [(check, 0, []) for check in GROUPS]
    assert all(pick(groups, "headline"))
    assert report == {
        "bundlePath": str(kb.base),
        "recordCount": 2,
        "thresholds": {"expiringDays": 30, "unverifiedDays": 90, "agingDays": 90},
        "counts": dict.fromkeys(GROUPS, 0),
        "findingCount": 0,
        "anchorResolvers": {"total": 0, "treeSitter": 0, "regex": 0, "span": 0, "oldSide": 0},
        "healthy": True,
    }
    assert kb.text("doctor").endswith("Nothing to repair.\n")


def test_expiry_concerns_live_records_and_gates_strict(kb):
    kb.put("fact.soon", stale_after=in_days(10))
    kb.put("fact.later", stale_after=in_days(50))
    kb.put("fact.dead", stale_after="2020-01-01", strauss_status="rejected")
    assert found(kb, "expiring", "--strict") == ["fact.soon"]
    assert found(kb, "expiring", "--expiring-days", 60) == ["fact.later", "fact.soon"]

    kb.put("fact.past", stale_after="2020-01-01")
    kb.put("fact.vague", stale_after="soon")
    assert found(kb, "expired") == ["fact.past", "fact.vague"]
    assert "fact.past" in kb.text("doctor", "--strict", code=1)


def test_age_is_whole_days_past_the_threshold(kb):
    kb.put("fact.a", strauss_status="open", **aged(91))
    kb.put("fact.at-limit", strauss_status="proposed", **aged(90))
    kb.put("fact.checked", verified=[aged(1)["generated"]], **aged(200))
    kb.put("fact.draft", strauss_status="draft", **aged(200))
    kb.put("fact.undated", strauss_status="open")

    assert found(kb, "unverified") == ["fact.a", "fact.draft"]
    assert found(kb, "unverified", "--unverified-days", 100) == ["fact.draft"]
    assert found(kb, "aging") == ["fact.a"]
    assert found(kb, "aging", "--aging-days", 89) == ["fact.a", "fact.at-limit"]


def test_an_orphan_is_a_record_nothing_leads_to(kb):
    kb.put("fact.a", **links(related_to="fact.linked fact.a", invented="fact.odd"))
    kb.put("fact.linked", **replaces("fact.old"))
    kb.put("fact.odd")
    kb.put("fact.old", **replaced_by("fact.linked"))
    assert found(kb, "orphaned") == ["fact.a", "fact.odd"]


def test_broken_supersession_is_one_finding_a_defect(kb):
    kb.put("fact.dangling", **replaced_by("fact.gone"))
    kb.put("fact.live", strauss_superseded_by="fact.new")
    kb.put("fact.new", **replaces("fact.old"))
    kb.put("fact.old", **replaced_by("fact.new"))
    assert found(kb, "broken-supersession") == ["fact.dangling", "fact.live"]


def test_citing_a_dead_record_names_what_replaced_it(kb):
    kb.put("fact.a", **links(depends_on="fact.v1", informs="fact.v1"))
    kb.put("fact.v1", **replaced_by("fact.v2"))
    kb.put("fact.v2", **replaced_by("fact.v3"), **replaces("fact.v1"))
    kb.put("fact.v3", **replaces("fact.v2"), **links(related_to="fact.v2"))

    (finding,) = findings(kb)["superseded-but-cited"]

    assert pick([finding], "conceptId", "title", "status") == [("fact.a", "a", "accepted")]
    assert finding["reference"] == {
        "from": "fact.a",
        "target": "fact.v1",
        "targetStanding": "superseded",
        "rels": ["depends_on", "informs"],
        "replacedBy": ["fact.v2", "fact.v3"],
    }


def test_hashed_anchors_are_counted_by_resolver(kb):
    anchors = [
        {"symbol": "f", "resolver": "tree-sitter"},
        {"symbol": "g"},
        {"span": SPAN, "resolver": "span"},
        {},
    ]
    hashed = [{"file": "a.py", "hash": HASH} | anchor for anchor in anchors]
    kb.put("fact.a", strauss_anchors=[*hashed, {"file": "a.py", "symbol": "unhashed"}])
    counts = kb.json("doctor", "--json")["anchorResolvers"]
    assert counts == {"total": 3, "treeSitter": 1, "regex": 1, "span": 1, "oldSide": 0}


def test_doctor_prints_a_table_and_writes_nothing(kb):
    kb.put("fact.a", title="Alone")
    before = kb.files()

    text = kb.text("doctor")

    assert text.splitlines()[:3] == [
        f"# KB Doctor — {kb.base}",
        "records: 1",
        "thresholds: expiring within 30d, unverified over 90d, aging over 90d",
    ]
    assert all(f"\n  {name:20}  {int(name == 'orphaned'):3}  " in text for name in GROUPS)
    assert re.findall("^## .*", text, re.M) == ["## orphaned (1)"]
    assert "\n- fact.a — Alone: " in text
    assert text.endswith("\n1 finding across 1 of 9 checks.\n")
    assert kb.files() == before
