"""Other vocabularies' words for links, and prose citations, end up as our eight rels."""

import shutil

import pytest

from support.records import pick

ALIASES = {
    "implements": "satisfies",
    "guarded_by": "verified_by",
    "decided_by": "depends_on",
    **dict.fromkeys(["relates_to", "recurs_with", "presents", "warns_about"], "related_to"),
}


@pytest.mark.parametrize(("word", "rel"), ALIASES.items())
def test_an_alias_is_stored_as_our_rel(direct, word, rel):
    direct.write("fact", "json", links=[{"target": "fact.x", "rel": word}])
    direct.json("write", "fact", "--title", "Flag", "--why", "W.", "--link", f"{word}:fact.x")
    direct.json("edit", direct.write("fact", "edit"), "--add-link", f"{word}:fact.x")
    for id_ in ("fact.json", "fact.flag", "fact.edit"):
        assert direct.frontmatter(id_)["strauss_links"] == [{"target": "fact.x", "rel": rel}]
    direct.json("edit", "fact.edit", "--remove-link", f"{word}:fact.x")
    assert "strauss_links" not in direct.frontmatter("fact.edit")


def test_co_changed_is_never_written(direct):
    assert "co_changed" in direct.refuses(
        "edit", direct.put("fact.a"), "--add-link", "co_changed:fact.x"
    )


def test_citations_become_links_once(kb):
    body = "See [b](fact.b.md), [itself](fact.a.md) and `[code](fact.c.md)`.\n"
    kb.put("fact.a", body)
    kb.put("fact.b")
    before, planned = kb.files(), [{"conceptId": "fact.a", "added": ["fact.b"]}]
    assert kb.json("mirror-links", "--dry-run", "--json")["mirrored"] == planned
    assert kb.files() == before
    assert kb.json("mirror-links", "--json")["mirrored"] == planned
    assert pick(kb.json("backlinks", "fact.b")["backlinks"], "rel") == ["related_to"]
    assert (kb.body("fact.a"), kb.json("validate")) == (body, [])
    assert kb.text("mirror-links") == "Added 0 links.\n"


def test_a_base_from_before_typed_links(direct, samples):
    shutil.copytree(
        samples / "written-by-typescript-tool/base", direct.base, copy_function=shutil.copyfile
    )
    direct.base.chmod(0o755)
    assert "body_link" in pick(direct.json("validate"), "check")
    direct.text("mirror-links")
    assert pick(direct.json("validate"), "check") == ["link_target"]
