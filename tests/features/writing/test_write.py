"""write, write-decision and no-decision."""

import re
import shlex

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from support.records import TIMESTAMP, pick

MINIMAL = {"slug": "a", "title": "A", "why": "It matters."}
CLAIM = ["Claim", "Evidence", "Implication"]
TYPES = {
    "fact": (CLAIM, "accepted"),
    "requirement": (CLAIM, "proposed"),
    "constraint": (CLAIM, "accepted"),
    "decision": (["Decision", "Rationale", "Rejected", "Impact"], "accepted"),
    "assumption": (["Claim", "Why we think so", "What would falsify it"], "draft"),
    "open-question": (["Question", "Why it matters", "Default assumption"], "open"),
    "risk": (["Risk", "Why it matters", "Mitigation", "Verification"], "open"),
    "contract": (["Contract", "Producer", "Consumer", "Compatibility"], "proposed"),
    "flow": (["Flow", "Trigger", "Steps", "Failure modes"], "accepted"),
    "affected-system": (["System", "How it is affected", "Blast radius"], "accepted"),
    "source-note": (["Note", "Where it came from"], "accepted"),
}
PHRASES = {
    "depends_on": "Depends on",
    "constrains": "Constrains",
    "informs": "Informs",
    "blocks": "Blocks",
    "invalidates": "Invalidates",
    "verified_by": "Verified by",
    "satisfies": "Satisfies",
    "related_to": "Relates to",
}


def test_a_minimal_record(kb):
    result = kb.json("write", "fact", stdin=MINIMAL | {"tags": [], "assumption": False})

    assert result == {"conceptId": "fact.a", "action": "created", "supersededIds": []}
    keys = kb.frontmatter("fact.a")
    assert re.fullmatch(TIMESTAMP, keys["generated"].pop("at"))
    assert keys == {
        "type": "fact",
        "title": "A",
        "description": "It matters.",
        "generated": {"by": "agent:writer"},
        "verified": [],
        "strauss_status": "accepted",
    }
    assert kb.body("fact.a") == "It matters.\n"
    assert pick(kb.log(), "by", "operation", "conceptId") == [("agent:writer", "write", "fact.a")]
    names = {path.name for path in kb.base.iterdir()}
    assert names == {"fact.a.md", "INDEX.md", "log.jsonl", ".gitattributes"}


def test_every_field_lands_in_canonical_order(kb):
    sources = [
        {"id": "rfc", "resource": "https://example.com/rfc", "title": "The RFC"},
        {"id": "note", "resource": "docs/note.md", "author": "Ops", "last_modified": "2026-01-02"},
    ]
    anchors = [
        {"file": "src/a.py", "symbol": "Cache.get"},
        {"file": "ci.yml", "span": {"start": 2, "end": 4}},
    ]
    kb.write(
        "fact",
        "a",
        owner="platform",
        confidence="high",
        materiality="blocking",
        supersedes=["fact.old"],
        links=[{"target": "fact.b", "rel": "depends_on"}],
        relatedConceptIds=["fact.b", "fact.c"],
        tags=["cache"],
        verify=["Read a key"],
        stale_after="2099-01-01",
        sources=sources,
        anchors=anchors,
        sections={"Evidence": "Seen.[^rfc]", "Implication": "", "Claim": "It holds."},
    )

    keys = kb.frontmatter("fact.a")
    assert list(keys.items()) == [
        ("type", "fact"),
        ("title", "a"),
        ("description", "It matters."),
        ("tags", ["cache"]),
        ("sources", sources),
        ("generated", keys["generated"]),
        ("verified", []),
        ("stale_after", "2099-01-01"),
        ("strauss_anchors", anchors),
        ("strauss_verify", ["Read a key"]),
        (
            "strauss_links",
            [{"target": "fact.b", "rel": "depends_on"}, {"target": "fact.c", "rel": "related_to"}],
        ),
        ("strauss_status", "accepted"),
        ("strauss_supersedes", ["fact.old"]),
        ("strauss_materiality", "blocking"),
        ("strauss_confidence", "high"),
        ("strauss_owner", "platform"),
    ]
    assert kb.body("fact.a").split("\n\n") == [
        "## Claim",
        "It holds.",
        "## Evidence",
        "Seen.[^rfc]",
        "Relates to [fact.b](fact.b.md).",
        "Relates to [fact.c](fact.c.md).",
        "Depends on [fact.b](fact.b.md).",
        "[^rfc]: The RFC\n[^note]: docs/note.md\n",
    ]


def test_each_type_has_its_sections_and_first_status(kb):
    table = kb.json("types")
    assert list(table) == list(TYPES)
    for type, (sections, status) in TYPES.items():
        assert pick([table[type]], "sections", "initialStatus") == [(sections, status)]
        assert table[type]["purpose"]
        record = kb.write(type, "a", sections=dict.fromkeys(reversed(sections), "Text."))
        assert kb.frontmatter(record)["strauss_status"] == status
        assert re.findall("^## (.*)", kb.body(record), re.M) == sections


def test_each_rel_renders_as_its_sentence(kb):
    kb.write("fact", "a", links=[{"target": "fact.b", "rel": rel} for rel in PHRASES])
    sentences = [f"{phrase} [fact.b](fact.b.md)." for phrase in PHRASES.values()]
    assert kb.body("fact.a").strip().split("\n\n")[1:] == sentences


def test_an_assumption_is_flagged(kb):
    assert kb.frontmatter(kb.write("fact", "a", assumption=True))["strauss_assumption"] is True


def test_supersedes_marks_each_existing_record_once(kb):
    kb.put("fact.old")
    named = ["fact.old", "fact.old", "fact.a", "fact.absent"]

    result = kb.json("write", "fact", stdin=MINIMAL | {"supersedes": named})

    assert pick([result], "action", "supersededIds") == [("superseded-prior", ["fact.old"])]
    old = kb.frontmatter("fact.old")
    assert (old["strauss_status"], old["strauss_superseded_by"]) == ("superseded", "fact.a")
    assert kb.frontmatter("fact.a")["strauss_status"] == "accepted"
    assert kb.frontmatter("fact.a")["strauss_supersedes"] == ["fact.old", "fact.absent"]
    assert pick(kb.log(), "operation", "conceptId") == [
        ("write", "fact.a"),
        ("supersede", "fact.old"),
    ]
    assert kb.log()[1]["target"] == "fact.a"


def test_write_decision_fills_the_sections(kb):
    result = kb.json("write-decision", stdin=MINIMAL | {"alternative": "B.", "impact": "Less."})

    assert result == {"conceptId": "decision.a", "action": "created", "supersededIds": []}
    assert kb.body("decision.a") == (
        "## Decision\n\nA\n\n## Rationale\n\nIt matters.\n\n"
        "## Rejected\n\nB.\n\n## Impact\n\nLess.\n"
    )


def test_no_decision_replaces_its_record(kb):
    kb.json("no-decision", "First")
    assert kb.json("no-decision", "Only", "a", "rename") == {"conceptId": "decision.none"}

    keys = kb.frontmatter("decision.none")
    assert (keys["title"], keys["description"]) == ("No decision to record", "Only a rename")
    assert kb.body("decision.none") == "## Decision\n\nOnly a rename\n"
    assert pick(kb.log(), "operation") == ["overwrite", "overwrite"]


def test_a_person_writes_with_flags(kb):
    result = kb.json(
        *("write", "decision", "--title", "Use cursors, not offsets!", "--why=Offsets skip rows."),
        *("--anchor", "src/api.py#Api.list", "--anchor", "schema.sql"),
        *("--section", "Rejected=offset=N", "--tag", "paging", "--tag", "api"),
    )

    record = result["conceptId"]
    assert record == "decision.use-cursors-not-offsets"
    keys = kb.frontmatter(record)
    assert (keys["description"], keys["tags"]) == ("Offsets skip rows.", ["paging", "api"])
    assert keys["strauss_anchors"] == [
        {"file": "src/api.py", "symbol": "Api.list"},
        {"file": "schema.sql"},
    ]
    assert "## Rejected\n\noffset=N\n" in kb.body(record)


def test_an_anchor_flag_is_relative_to_the_working_directory(kb):
    (kb.root / "src").mkdir()
    kb.json("write", "fact", "--title", "A", "--why", "B", "--anchor", "a.py#f", cwd="src")
    assert kb.frontmatter("fact.a")["strauss_anchors"] == [{"file": "src/a.py", "symbol": "f"}]


def test_a_slug_keeps_the_letters_of_accented_words(kb):
    result = kb.json("write", "fact", "--title", "Café: déjà vu", "--why", "B")
    assert result["conceptId"] == "fact.cafe-deja-vu"


def test_titles_in_other_scripts_get_slugs_of_their_own(kb):
    for title in ["図書館", "本棚"]:
        kb.json("write", "fact", "--title", title, "--why", "B")
    assert sorted(pick(kb.json("list"), "title")) == ["図書館", "本棚"]


def test_text_that_looks_like_another_yaml_type_stays_text(kb):
    tags = ["no", "y", "null", "~", "0123", "0o17", "1e3", "1_000", "12:30", "2026-03-01", "<<"]
    kb.write("fact", "a", tags=tags)

    assert kb.frontmatter("fact.a")["tags"] == kb.json("show", "fact.a")["tags"] == tags
    text = kb.path("fact.a").read_text()
    assert [tag for tag in tags if f"- {tag}\n" in text] == []


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(text=st.text(st.characters(codec="utf-8") | st.sampled_from("\n\r-:# '"), max_size=30))
def test_any_text_comes_back_as_written(direct, text):
    text = f"a{text}z"
    direct.path("fact.a").unlink(missing_ok=True)
    direct.write("fact", "a", why=text, sections={"Claim": text})

    assert direct.json("show", "fact.a")["description"] == text
    assert direct.body("fact.a") == f"## Claim\n\n{text}\n"


@pytest.mark.parametrize("actor", ["agent", "human:Zoë", "ci_bot-2:a.b@c+d/e"])
def test_the_actor_is_stamped_and_logged(kb, actor):
    kb.write("fact", "a", actor=actor)
    assert kb.frontmatter("fact.a")["generated"]["by"] == kb.log()[0]["by"] == actor


def test_the_default_actor_is_unknown(kb):
    kb.write("fact", "a", actor=None)
    assert kb.log()[0]["by"] == "unknown"


@pytest.mark.parametrize("where", [(), ("--bundle", "team kb")])
def test_an_unstamped_anchor_gets_a_notice_whose_command_stamps_it(kb, repo, where):
    repo.write("a.py", "def f():\n    return 1\n")
    done = kb.run("write", "fact", "--title", "A", "--why", "B", "--anchor", "a.py#f", *where)
    assert done.code == 0 and "drift goes unnoticed" in done.stderr

    kb.text(*shlex.split(done.stderr.split("`")[1])[1:])
    repo.write("a.py", "def f():\n    return 2\n")
    assert "fact.a" in kb.text("check", *where, code=1)


@pytest.mark.parametrize("flags", [(), ("--anchor", "a.py#f", "--resolve")])
def test_a_write_that_leaves_nothing_to_stamp_gets_no_notice(kb, repo, flags):
    repo.write("a.py", "def f():\n    return 1\n")
    done = kb.run("write", "fact", "--title", "A", "--why", "B", *flags)
    assert (done.code, done.stderr) == (0, "")
