"""Standing and warnings, and the verbs that hand records over: show, load, list and catalog."""

import hashlib
import re

import pytest

from support.records import anchored, in_days, links, pick, replaced_by, replaces, written

UNVERIFIED = {"kind": "unverified"}
VERIFIED = {"verified": [{"by": "human:a", "at": "2026-01-01T00:00:00Z"}]}


def warnings(kb, record):
    return {warning.pop("kind"): warning for warning in kb.json("show", record)["warnings"]}


@pytest.mark.parametrize(
    ("status", "standing", "expected"),
    [
        ("accepted", "current", []),
        ("resolved", "current", []),
        (None, "unsettled", [{"kind": "unsettled", "status": "draft"}]),
        ("proposed", "unsettled", [{"kind": "unsettled", "status": "proposed"}]),
        ("open", "open", [{"kind": "unresolved-question"}]),
        ("rejected", "rejected", [{"kind": "rejected"}]),
    ],
)
def test_status_gives_standing(kb, status, standing, expected):
    kb.put("fact.a", strauss_status=status, **VERIFIED)
    assert pick(kb.json("load")["records"], "standing", "warnings") == [(standing, expected)]


def test_freshness_warnings_follow_the_status(kb):
    kb.put("fact.a", strauss_status="rejected", stale_after="2020-01-01")
    kb.put("fact.b", stale_after=in_days(2))
    kb.put("fact.c", stale_after="soon")
    assert pick(kb.json("load")["records"], "warnings") == [
        [{"kind": "rejected"}, {"kind": "stale", "staleAfter": "2020-01-01"}, UNVERIFIED],
        [UNVERIFIED],
        [UNVERIFIED],
    ]


def test_a_chain_resolves_to_its_head_by_either_pointer(kb):
    kb.put("fact.a", **replaced_by("fact.b"))
    kb.put("fact.b", strauss_status="superseded")
    kb.put("fact.c", strauss_status="rejected", **replaces("fact.b"))
    assert warnings(kb, "fact.a") == {"superseded": {"by": ["fact.c"]}, "unverified": {}}


def test_a_broken_chain_names_the_missing_record(kb):
    kb.put("fact.a", **replaced_by("fact.gone"), **VERIFIED)
    assert warnings(kb, "fact.a") == {"broken-chain": {"missing": "fact.gone"}}


def test_a_fork_reports_every_head(kb):
    kb.put("fact.a", **replaced_by("fact.c"), **VERIFIED)
    kb.put("fact.b", **replaces("fact.a"))
    kb.put("fact.c", **replaces("fact.a"))
    assert list(warnings(kb, "fact.a").items()) == [
        ("forked-chain", {"heads": ["fact.c", "fact.b"]}),
        ("superseded", {"by": ["fact.c", "fact.b"]}),
    ]


def test_a_cycle_ends_the_walk(kb):
    kb.put("fact.a", **replaced_by("fact.b"), **VERIFIED)
    kb.put("fact.b", **replaced_by("fact.a"))
    assert warnings(kb, "fact.a") == {"chain-cycle": {"through": ["fact.a", "fact.b"]}}


def test_branches_that_rejoin_are_no_cycle(kb):
    kb.put("fact.a", **replaced_by("fact.b"), **VERIFIED)
    kb.put("fact.b", **replaced_by("fact.d"), **replaces("fact.a"))
    kb.put("fact.c", **replaced_by("fact.d"), **replaces("fact.a"))
    kb.put("fact.d", **replaces("fact.b", "fact.c"))
    assert warnings(kb, "fact.a") == {"superseded": {"by": ["fact.d"]}}


def test_show_gives_one_record_whole(kb):
    keys = replaced_by("fact.b") | anchored("a.py", "f") | links(informs="fact.b")
    kb.put("fact.a", description="Why.", tags=["t"], custom={"x": [1]}, **keys)
    kb.put("fact.b", **links(depends_on="fact.a"))

    shown = kb.json("show", "fact.a")

    assert pick(shown.pop("backlinks"), "from", "rel") == [("fact.b", "depends_on")]
    assert pick(shown.pop("links"), "target", "rel") == [("fact.b", "informs")]
    assert shown == {
        "conceptId": "fact.a",
        "type": "fact",
        "title": "a",
        "description": "Why.",
        "status": "superseded",
        "standing": "superseded",
        "supersededBy": ["fact.b"],
        "warnings": [{"kind": "superseded", "by": ["fact.b"]}, UNVERIFIED],
        "tags": ["t"],
        "anchors": [{"file": "a.py", "symbol": "f"}],
        "frontmatter": kb.frontmatter("fact.a"),
        "body": "Body.\n",
    }


@pytest.mark.parametrize("typed", ["fact.cache-kye", "cache-key", "decision.cache-key"])
def test_show_suggests_near_ids(kb, typed):
    kb.put("fact.cache-key")
    kb.put("risk.unrelated")
    message = kb.fails("show", typed)
    assert "fact.cache-key" in message and "unrelated" not in message


def test_load_gives_records_and_stubs_in_file_name_order(kb):
    kb.put("fact.a", title=None, **anchored("a.py"))
    kb.put("fact.a-b")
    kb.put("fact.old", **replaced_by("fact.a"), **written("2026-01-01T00:00:00Z"))

    loaded = kb.json("load")

    assert " ".join(loaded) == (
        "loaded recordCount tokensLoaded budgetTokens records superseded digest"
    )
    assert pick([loaded], "loaded", "recordCount", "budgetTokens") == [(True, 3, 25000)]
    assert pick(loaded["records"], "conceptId") == ["fact.a-b", "fact.a"]
    assert loaded["records"][1] == {
        "conceptId": "fact.a",
        "title": None,
        "standing": "current",
        "supersededBy": [],
        "warnings": [UNVERIFIED],
        "anchors": [{"file": "a.py"}],
        "body": "Body.\n",
    }
    stub = {"conceptId": "fact.old", "title": "old", "supersededBy": ["fact.a"]}
    assert loaded["superseded"] == [stub | {"at": "2026-01-01T00:00:00Z"}]


def test_load_of_one_type_takes_standing_from_the_whole_base(kb):
    kb.put("fact.a", **replaced_by("decision.b"))
    kb.put("decision.b")
    loaded = kb.json("load", "fact")
    assert (loaded["recordCount"], loaded["records"]) == (1, [])
    assert pick(loaded["superseded"], "supersededBy") == [["decision.b"]]


def test_tokens_are_counted_as_the_typescript_tool_counts_them(kb):
    kb.put(
        "fact.a",
        "## Claim\n\nKeys start with the region.\n\nDepends on [fact.b](fact.b.md).\n\n"
        "[^rfc]: https://example.com/rfc\n",
        title="Keys: one per region",
        description="A key without the region hands one region the cached rows of another, and "
        "nobody notices for days.",
        tags=["cache"],
        sources=[{"id": "rfc", "resource": "https://example.com/rfc"}],
        verified=[],
        stale_after="2027-01-01",
        **written("2026-09-01T10:00:00.000Z", by="agent:a"),
        **links(depends_on="fact.b"),
    )
    assert kb.json("load")["tokensLoaded"] == 133
    kb.put("fact.old", title="Old", **replaced_by("fact.a"))
    assert kb.json("load")["tokensLoaded"] == 133 + 19
    kb.put("risk.b", "📚" * 100)
    astral = kb.json("load", "risk")["tokensLoaded"]
    kb.put("risk.b", "é" * 200)
    assert kb.json("load", "risk")["tokensLoaded"] == astral


def test_load_refuses_past_its_budget_and_exits_zero(kb):
    kb.put("fact.a")
    whole = kb.json("load", "--all")
    cost = whole["tokensLoaded"]

    refused = kb.json("load", f"--budget={cost - 1}")

    assert whole["budgetTokens"] is None
    assert kb.json("load", "--budget", cost)["loaded"]
    message = refused.pop("message")
    assert all(word in message for word in [str(cost - 1), "catalog", "all", "budget"])
    assert refused == {
        "loaded": False,
        "recordCount": 1,
        "approxTokens": cost,
        "budgetTokens": cost - 1,
        "digest": whole["digest"],
    }


def test_the_digest_follows_content_and_not_styling(kb):
    def digest_of(text):
        kb.put_text("fact.a.md", text)
        return kb.json("load")["digest"]

    assert kb.json("load")["digest"] == hashlib.sha256().hexdigest()
    plain = digest_of("---\ntype: fact\ntitle: A\n---\nBody.\n")
    assert re.fullmatch("[0-9a-f]{64}", plain)
    assert digest_of("---\ntitle: 'A' # note\ntype: fact\n---\nBody.\n") == plain
    assert digest_of("---\ntype: fact\ntitle: B\n---\nBody.\n") != plain
    assert digest_of("---\ntype: fact\ntitle: A\n---\nBodY.\n") != plain
    assert digest_of("---\ntype: fact\ntitle: A\ncustom: 1\n---\nBody.\n") != plain


def test_list_narrows_by_type_and_every_tag(kb):
    kb.put("fact.a", title=None, tags=["x", "y"], **anchored("a.py"))
    kb.put("fact.a-b", tags=["x"])
    kb.put("risk.c", tags=["y", "x"])

    assert kb.ids("list") == ["fact.a-b", "fact.a", "risk.c"]
    assert kb.ids("list", "--tag", "x", "--tag", "y") == ["fact.a", "risk.c"]
    assert kb.ids("list", "--tag", "X") == []
    assert kb.json("list", "fact", "--tag", "y") == [
        {
            "conceptId": "fact.a",
            "title": None,
            "description": None,
            "status": "accepted",
            "anchors": [{"file": "a.py"}],
        }
    ]


def test_catalog_is_a_line_a_record(kb):
    kb.put("risk.r", title=None, strauss_status="open")
    kb.put("fact.z", title="New", stale_after="2020-01-01")
    kb.put("fact.old", title="Old", **replaced_by("fact.z"))
    kb.put("fact.lost", title="lost", **replaced_by("fact.gone"))

    lines = kb.text("catalog").splitlines()

    assert lines[:3] == [
        "# KB Catalog",
        f"bundle: {kb.base}",
        "4 records: 1 current · 1 open · 2 superseded",
    ]
    assert lines[3].startswith("1 stale — ")
    assert lines[4:-1] == [
        "",
        "- fact.z · fact · New · current · stale",
        "- fact.old · fact · Old · superseded → fact.z",
        "- fact.lost · fact · lost · superseded → (no surviving head)",
        "- risk.r · risk · (untitled) · open",
        "",
    ]
    assert all(tool in lines[-1] for tool in ["kb_pack", "kb_load", "kb_query", "kb_trace"])


def test_catalog_names_its_filters_and_they_do_not_change_standing(kb):
    kb.put("fact.old", tags=["a", "b"], **replaced_by("fact.new"))
    kb.put("fact.new")

    lines = kb.text("catalog", "--tag", "a", "--tag", "b", "fact").splitlines()

    assert (lines[0], lines[2]) == ("# KB Catalog — fact · tags: a, b", "1 record: 1 superseded")
    assert lines[4] == "- fact.old · fact · old · superseded → fact.new"
    assert "0 records: none" in kb.text("catalog", "risk")
