"""query."""

import json
import unicodedata

import pytest

from support.records import anchored, pick, replaced_by

EXAMPLE = {
    "title": "The cache key includes the region",
    "why": "A region-less key serves one region another region's data.",
    "sections": {"Claim": "Every key is prefixed with the region."},
    "anchors": [{"file": "src/cache/order-cache.ts", "symbol": "OrderCache.get"}],
}


def test_a_hit_carries_its_standing_and_the_terms_it_matched(kb):
    record = kb.write("fact", "cache-key-includes-region", **EXAMPLE)

    (hit,) = kb.json("query", "cache", "key", "region", "giraffe")

    assert hit == {
        "conceptId": record,
        "title": EXAMPLE["title"],
        "description": EXAMPLE["why"],
        "standing": "current",
        "supersededBy": [],
        "warnings": [{"kind": "unverified"}],
        "body": kb.body(record),
        "matchedTerms": ["cache", "key", "region"],
    }


def test_what_people_type_finds_the_record(kb):
    kb.put("fact.retry", "Failed jobs are retried with backoff.\n")
    kb.put("fact.camel", **anchored("lib/store.ts", "KbStore.setStatus"))
    kb.put("fact.snake", "Call atomic_write_json to save.\n")
    kb.put("fact.path", **anchored("src/a.py"))
    kb.put("fact.other-path", **anchored("src/b.py"))
    kb.put("fact.ticket", description="Settled in DEC-0054.")
    kb.put("fact.other-ticket", description="Settled in DEC-0055.")
    kb.put("fact.accent", title="The café opens early")
    kb.put("fact.decomposed", title=unicodedata.normalize("NFD", "Our résumé format"))
    kb.put("fact.cjk", "図書館の本は二週間借りられます。\n")
    kb.put("fact.tagged", tags=["billing"])
    kb.put("fact.only-in-slug", title="Nothing here")
    expected = {
        "backoff jobs": "fact.retry",
        "retrying job": "fact.retry",
        "How do we retry a job that failed?": "fact.retry",
        "setStatus": "fact.camel",
        "set status": "fact.camel",
        "KbStore.setStatus": "fact.camel",
        "atomic_write_json": "fact.snake",
        "json write": "fact.snake",
        "src/a.py": "fact.path",
        "DEC-0054": "fact.ticket",
        "CAFÉ": "fact.accent",
        unicodedata.normalize("NFD", "café"): "fact.accent",
        "résumé": "fact.decomposed",
        "図書館": "fact.cjk",
        "二週間": "fact.cjk",
        "billing": "fact.tagged",
        "slug": "fact.only-in-slug",
        "ackof": "fact.retry",
    }

    found = {text: next(iter(kb.ids("query", text)), None) for text in expected}

    assert found == expected


def test_punctuation_is_never_syntax(kb):
    kb.put("fact.a", "About the cache.\n")
    for text in ['"cache', "cache)", "title:cache", "NOT cache", "-cache", "cache^2 [", "cache*"]:
        assert kb.ids("query", "--", text) == ["fact.a"], text
    assert kb.ids("query", "*") == kb.ids("query", "giraffe") == []


def test_the_better_match_comes_first(kb):
    kb.put("fact.a", "Deploys mention the cache once, among many other words.\n")
    kb.put("fact.b", "Cache eviction is by age.\n", title="Cache eviction")
    assert kb.ids("query", "cache", "eviction") == ["fact.b", "fact.a"]


def test_filters_apply_before_the_limit(kb):
    kb.put("fact.a", "cache cache\n", tags=["x"])
    kb.put("risk.b", "cache and more\n", tags=["x"])
    kb.put("fact.c", "cache and still more\n", tags=["x", "y"])
    assert kb.ids("query", "cache", "--limit", 1, "--type", "risk") == ["risk.b"]
    assert kb.ids("query", "cache", "--limit", 1, "--tag", "x", "--tag", "y") == ["fact.c"]


def test_a_cut_is_named(kb):
    for number in range(23):
        kb.put(f"fact.r{number}", "cache\n")

    cut = kb.run("query", "cache")
    whole = kb.run("query", "cache", "--all")

    assert len(json.loads(cut.stdout)) == 20
    assert cut.stderr.startswith("strauss-kb: notice: ") and "23" in cut.stderr
    assert (len(json.loads(whole.stdout)), whole.stderr) == (23, "")
    assert kb.ids("query", "cache", "--limit", 2) == kb.ids("query", "cache")[:2]


def test_no_text_matches_everything(kb):
    kb.put("fact.a")
    kb.put("fact.a-b")
    assert kb.ids("query") == pick(kb.call("kb_query"), "conceptId") == ["fact.a-b", "fact.a"]


def test_a_superseded_hit_is_dropped_only_beside_its_replacement(kb):
    def found(**arguments):
        return sorted(pick(kb.call("kb_query", **arguments), "conceptId"))

    kb.put("fact.old", "paging offsets\n", tags=["t"], **replaced_by("fact.new"))
    kb.put("fact.new", "paging cursors\n")
    kb.put("fact.no", "paging never\n", strauss_status="rejected")

    assert found(text="paging") == ["fact.new", "fact.no"]
    assert found(text="paging", includeNonCurrent=True) == ["fact.new", "fact.no", "fact.old"]
    assert found(text="paging", tags=["t"]) == found(text="offsets") == ["fact.old"]
    hits = kb.json("query", "offsets")
    assert pick(hits, "standing", "supersededBy") == [("superseded", ["fact.new"])]


def test_the_command_line_keeps_superseded_hits(kb):
    kb.put("fact.old", "paging\n", **replaced_by("fact.new"))
    kb.put("fact.new", "paging\n")
    assert sorted(kb.ids("query", "paging")) == ["fact.new", "fact.old"]


@pytest.mark.parametrize("change", ["add", "rewrite", "remove"])
def test_a_change_is_in_the_next_answer(kb, change):
    kb.put("fact.a", "apple\n")
    assert kb.ids("query", "apple") == ["fact.a"]

    if change == "add":
        kb.put("fact.b", "melon\n")
    elif change == "rewrite":
        kb.put("fact.a", "melon\n")
    else:
        kb.path("fact.a").unlink()

    expected = {"add": (["fact.a"], ["fact.b"]), "rewrite": ([], ["fact.a"]), "remove": ([], [])}
    assert (kb.ids("query", "apples"), kb.ids("query", "melons")) == expected[change]


def test_searching_leaves_nothing_in_the_base(kb):
    kb.write("fact", "a")
    before = kb.files()
    assert kb.ids("query", "matters") == ["fact.a"]
    assert kb.files() == before
