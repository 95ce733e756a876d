"""pack, trace, impact and backlinks."""

import re

import pytest

from support.records import TIMESTAMP, anchored, links, pick, replaced_by, replaces, written


def chain(kb, names):
    """Each record depends on the next."""
    for name, following in zip(names, [*names[1:], "absent"], strict=True):
        kb.put(f"fact.{name}", **links(depends_on=f"fact.{following}"))


def packed(kb, *argv):
    """The ids that a pack holds, and those it names as excluded."""
    held, _, excluded = kb.text("pack", *argv).partition("\n## Excluded")
    return re.findall(r"^### (\S+)", held, re.M), re.findall(r"^- (\S+)", excluded, re.M)


def test_pack_prints_records_stubs_and_cuts(kb):
    kb.put(
        "fact.a",
        "Body.\n\n\n",
        title="Root",
        stale_after="2020-01-01",
        strauss_status="draft",
        strauss_anchors=[{"file": "src/a.ts", "symbol": "Cache.get"}, {"file": "src/b.ts"}],
    )
    keys = replaced_by("fact.a") | written("2026-01-01T00:00:00Z") | links(informs="fact.far")
    kb.put("fact.old", **keys)
    kb.put("fact.far")

    lines = kb.text("pack", "fact.a", "--hops", 1).splitlines()

    assert lines[:2] == ["# KB Pack — fact.a", f"bundle: {kb.base}"]
    assert re.fullmatch(r"budget: ~\d+ of 25000 tokens, 2 records", lines[2])
    assert re.fullmatch(f"packed: {TIMESTAMP}", lines[3])
    assert "\n".join(lines[4:]).split("\n\n") == [
        "\n## Records (1)",
        "### fact.a — Root [unsettled]\n"
        "warnings: unsettled (draft); stale since 2020-01-01; unverified\n"
        "anchors: src/a.ts#Cache.get, src/b.ts",
        "Body.",
        "## Superseded (1)\n- fact.old → fact.a (2026-01-01T00:00:00Z)",
        "## Excluded (1)\n- fact.far",
    ]


def test_pack_names_what_its_bounds_cut(kb):
    chain(kb, "abcde")
    assert packed(kb, "fact.a") == (["fact.a", "fact.b", "fact.c"], ["fact.d", "fact.e"])
    assert packed(kb, "fact.b", "--max-nodes", 2) == (["fact.b", "fact.c"], ["fact.d", "fact.e"])


def test_pack_ranks_by_depth_type_and_title(kb):
    order = ["decision.z", "constraint.z", "requirement.z", "fact.y", "fact.x", "risk.a", "odd.a"]
    kb.put("fact.root", **links(related_to=" ".join(sorted(order))))
    for record in order:
        kb.put(record, title="apple" if record == "fact.y" else "Banana")
    assert packed(kb, "fact.root") == (["fact.root", *order], [])


def test_pack_refuses_past_its_budget(kb):
    kb.put("fact.a")
    cost = kb.json("load")["tokensLoaded"]
    message = kb.fails("pack", "fact.a", "--budget", cost - 1)
    assert str(cost) in message and str(cost - 1) in message
    assert packed(kb, "fact.a", "--budget", cost) == (["fact.a"], [])


@pytest.fixture
def neighbours(kb):
    """A seed with a neighbour by each kind of edge, and records that only look like one."""
    source = {"id": "rfc", "resource": "one"}
    out = links(depends_on="fact.linked", related_to="fact.related", invented="fact.odd")
    keys = out | anchored("a.py", "f") | replaces("fact.old")
    kb.put("fact.seed", "See [it](fact.prose.md).\n", sources=[source], **keys)
    for name in ["linked", "related", "odd", "prose"]:
        kb.put(f"fact.{name}")
    kb.put("fact.old", **replaced_by("fact.seed"))
    kb.put("fact.inbound", **links(depends_on="fact.seed"))
    kb.put("fact.same-symbol", **anchored("a.py", "f"))
    kb.put("fact.other-symbol", **anchored("a.py", "g"))
    kb.put("fact.same-source", sources=[source])
    kb.put("fact.other-source", sources=[{"id": "blog", "resource": "two"}])


def test_trace_follows_four_kinds_of_edge(kb, neighbours):
    rows = kb.json("trace", "fact.seed")
    assert {row["conceptId"]: (row["depth"], row["via"]) for row in rows} == {
        "fact.seed": (0, []),
        "fact.linked": (1, ["typed-link"]),
        "fact.old": (1, ["supersession"]),
        "fact.same-symbol": (1, ["anchor"]),
        "fact.same-source": (1, ["source"]),
    }
    narrowed = kb.ids("trace", "fact.seed", "source", "supersession")
    assert sorted(narrowed) == ["fact.old", "fact.same-source", "fact.seed"]


def test_pack_also_follows_related_to(kb, neighbours):
    names = ["seed", "linked", "related", "same-source", "same-symbol"]
    assert packed(kb, "fact.seed") == ([f"fact.{name}" for name in names], [])


def test_a_whole_file_anchor_meets_every_symbol_in_it(kb):
    kb.put("fact.f", **anchored("a.py", "f"))
    kb.put("fact.file", **anchored("a.py"))
    kb.put("fact.g", **anchored("a.py", "g"))
    rows = pick(kb.json("trace", "fact.f"), "conceptId", "depth")
    assert rows == [("fact.f", 0), ("fact.file", 1), ("fact.g", 2)]


def test_trace_is_a_timeline(kb):
    kb.put("fact.a", **written("2026-03-01T00:00:00Z"), **links(informs="fact.b fact.c"))
    kb.put("fact.b", **written("2026-01-01T00:00:00Z"))
    kb.put("fact.c", title=None, strauss_status="rejected")

    rows = kb.json("trace", "fact.a")

    assert pick(rows, "conceptId") == ["fact.c", "fact.b", "fact.a"]
    assert rows[0] == {
        "conceptId": "fact.c",
        "at": None,
        "status": "rejected",
        "title": None,
        "depth": 1,
        "via": ["typed-link"],
        "body": "Body.\n",
    }


def test_trace_goes_three_deep_unless_told(kb):
    chain(kb, "abcde")
    assert pick(kb.json("trace", "fact.a"), "depth") == [0, 1, 2, 3]
    assert pick(kb.call("kb_trace", conceptId="fact.a", depth=1), "depth") == [0, 1]


def test_trace_of_an_unknown_id_is_empty_with_a_notice(kb):
    kb.put("fact.a")
    outcome = kb.run("trace", "fact.absent")
    assert (outcome.stdout, outcome.code) == ("[]\n", 0)
    assert "fact.absent" in outcome.stderr


def test_impact_follows_each_rel_toward_its_dependant(kb):
    source_depends = ["depends_on", "satisfies", "verified_by"]
    target_depends = ["blocks", "constrains", "informs", "invalidates"]
    names = {rel: rel.replace("_", "-") for rel in [*source_depends, *target_depends, "related_to"]}
    kb.put("fact.root", **links(**{rel: f"fact.out-{name}" for rel, name in names.items()}))
    for rel, name in names.items():
        kb.put(f"fact.out-{name}")
        kb.put(f"fact.in-{name}", **links(**{rel: "fact.root"}))

    assert pick(kb.json("impact", "fact.root")["impacted"], "conceptId") == [
        *(f"fact.in-{names[rel]}" for rel in source_depends),
        *(f"fact.out-{rel}" for rel in target_depends),
    ]
    narrowed = kb.json("impact", "fact.root", "--rels", "blocks,satisfies")
    assert pick(narrowed["impacted"], "conceptId") == ["fact.in-satisfies", "fact.out-blocks"]


def test_impact_lists_each_edge_and_stops_at_dead_records(kb):
    kb.put("fact.a", **links(informs="fact.b fact.absent"))
    kb.put("fact.b", strauss_status="rejected", **links(depends_on="fact.a"))
    kb.put("fact.c", **links(depends_on="fact.b"))

    assert kb.json("impact", "fact.a") == {
        "root": "fact.a",
        "impacted": [
            {
                "conceptId": "fact.b",
                "title": "b",
                "standing": "rejected",
                "warnings": [{"kind": "rejected"}, {"kind": "unverified"}],
                "depth": 1,
                "via": [
                    {"source": "fact.b", "target": "fact.a", "rel": "depends_on"},
                    {"source": "fact.a", "target": "fact.b", "rel": "informs"},
                ],
            }
        ],
        "stopped": ["fact.b"],
        "truncated": False,
        "unexpanded": [],
    }


def test_impact_survives_a_loop_and_names_its_frontier(kb):
    chain(kb, "abc")
    kb.put("fact.c", **links(depends_on="fact.a"))

    whole = kb.json("impact", "fact.c")
    cut = kb.json("impact", "fact.c", "--depth", 1)

    assert pick(whole["impacted"], "conceptId", "depth") == [("fact.b", 1), ("fact.a", 2)]
    assert pick([whole, cut], "truncated", "unexpanded") == [(False, []), (True, ["fact.b"])]


def test_backlinks_are_one_hop_of_any_rel(kb):
    kb.put("fact.t", **links(informs="fact.t"))
    kb.put("fact.b", **links(related_to="fact.t", depends_on="fact.t fact.t"))
    kb.put("fact.a", title=None, strauss_status="rejected", **links(invented="fact.t"))
    kb.put("fact.far", "[t](fact.t.md)\n", **links(depends_on="fact.b"))

    result = kb.json("backlinks", "fact.t")

    assert result["target"] == "fact.t"
    assert pick(result["backlinks"], "from", "rel", "title", "standing") == [
        ("fact.a", "invented", None, "rejected"),
        ("fact.b", "depends_on", "b", "current"),
        ("fact.b", "related_to", "b", "current"),
    ]
    assert result["backlinks"][1]["warnings"] == [{"kind": "unverified"}]
