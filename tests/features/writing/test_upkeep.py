"""Mending a typo, renaming a record, and taking back a supersession."""

import pytest

from strauss_kb.core.format.body import reworded, with_links_renamed

BASE = ".strauss/kb"


def text(repo, concept_id):
    return (repo.path / BASE / f"{concept_id}.md").read_text()


def test_a_typo_is_mended_in_the_body_too(direct, repo):
    flags = "--title", "Use teh cache", "--why", "It is fsat.", "--slug", "a"
    direct.json("write", "decision", *flags, "--section", "Impact=Use teh cache less.")
    done = direct.json("edit", "decision.a", "--title", "Use the cache", "--why", "It is fast.")
    assert done["changed"] == ["title", "description"]
    assert text(repo, "decision.a").endswith(
        "## Decision\n\nUse the cache\n\n## Rationale\n\nIt is fast.\n\n"
        "## Impact\n\nUse teh cache less.\n"
    )
    assert direct.json("log", "decision.a")["entries"][-1]["reason"] == "changed title, description"


def test_a_remembered_text_is_mended_everywhere_while_it_is_renamed(direct, repo):
    direct.json("remember", "Teh rate")
    direct.json("edit", "fact.teh-rate", "--title", "The rate", "--rename", "rate")
    assert text(repo, "fact.rate").count("The rate") == 3


@pytest.mark.parametrize(
    ("body", "mended"),
    [
        ("\n## Decision\n\nA _b_\nc\n\nMore.\n", "\n## Decision\n\nT\n\nMore.\n"),
        ("One.\r\n\r\nTwo.\r\n", "W\r\nX\r\n"),
        ("One.\n\nThree.\n", "One.\n\nThree.\n"),
        ("", ""),
    ],
)
def test_a_copy_is_found_however_it_is_laid_out(body, mended):
    assert reworded(body, ("A *b* c", "T"), ("One.\n\nTwo.", "W\nX")) == mended


@pytest.mark.parametrize(
    ("body", "mended"),
    [
        ("[fact.a](fact.a.md) [it](./fact.a.md#x)", "[fact.b](fact.b.md) [it](./fact.b.md#x)"),
        ("[fact.a]: <fact.a.md>", "[fact.a]: <fact.b.md>"),
        ("[`fact.a`](fact.a.md)", "[`fact.b`](fact.b.md)"),
        ("`[x](fact.a.md)` [y](fact.a-2.md) [z](other/fact.a.md)", None),
        ("```\n[x](fact.a.md)\n```\n", None),
    ],
)
def test_prose_links_follow_a_rename(body, mended):
    assert with_links_renamed(body, {"fact.a": "fact.b"}) == (mended or body)


def test_a_rename_rewrites_every_reference(direct, repo):
    direct.write("fact", "first")
    direct.write("fact", "old", supersedes=["fact.first"])
    direct.write("fact", "last", supersedes=["fact.old"])
    direct.write("fact", "user", links=[{"rel": "depends_on", "target": "fact.old"}])
    direct.json("edit", "fact.user", "--why", "See [it](fact.old.md).")
    assert direct.json("edit", "fact.old", "--rename", "new")["conceptId"] == "fact.new"
    assert direct.json("validate") == []
    for each in ("first", "last", "user"):
        assert "fact.old" not in text(repo, f"fact.{each}")
    assert "renamed to fact.new" in direct.refuses("show", "fact.old")
    assert "renamed to fact.new" in direct.refuses("status", "fact.old", "accepted")
    assert "old id of fact.new" in direct.refuses("edit", "fact.user", "--rename", "old")
    direct.json("edit", "fact.new", "--rename", "fact.old")
    assert direct.frontmatter("fact.old")["strauss_former_ids"] == ["fact.new"]
    assert direct.json("validate") == []


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (("--rename", "b"), "already exists"),
        (("--rename", "../b"), "kebab-case"),
        (("--title", " "), "blank"),
    ],
)
def test_a_bad_edit_is_refused(direct, flags, said):
    direct.write("fact", "b")
    assert said in direct.refuses("edit", direct.write("fact", "a"), *flags)


def test_a_late_link_to_an_old_id_is_mended(direct, repo):
    direct.json("edit", direct.write("fact", "old"), "--rename", "new")
    direct.write("fact", "late", links=[{"rel": "depends_on", "target": "fact.old"}])
    assert "renamed" in [each["check"] for each in direct.json("validate")]
    assert direct.json("validate", "--fix") == []
    assert "fact.old" not in text(repo, "fact.late")


@pytest.mark.parametrize("status", ["accepted", "proposed", "rejected"])
def test_a_supersession_is_taken_back_to_the_byte(direct, repo, status):
    old, new = direct.write("fact", "old"), direct.write("fact", "new")
    path = repo.path / BASE / f"{old}.md"
    path.write_text(path.read_text().replace("status: accepted", f"status: {status}"))
    before = text(repo, old), text(repo, new)
    direct.json("supersede", old, new)
    direct.json("edit", new, "--remove-supersedes", old)
    assert (text(repo, old), text(repo, new)) == before


def test_taking_back_one_side_of_a_fork_leaves_the_other(direct):
    old = direct.write("fact", "old")
    kept, wrong = (direct.write("fact", slug, supersedes=[old]) for slug in ("kept", "wrong"))
    direct.json("edit", wrong, "--remove-supersedes", old)
    assert direct.frontmatter(old)["strauss_superseded_by"] == kept
    assert direct.json("validate") == []


def test_an_expiry_that_is_no_date_is_named(direct, repo):
    direct.json("init")
    (repo.path / BASE / "fact.a.md").write_text("---\ntype: fact\nstale_after: 2020/03/14\n---\n")
    assert [(e["check"], e["severity"]) for e in direct.json("validate")] == [
        ("stale_after", "warning")
    ]


def test_a_symlinked_base_is_refused_with_the_way_in(direct, repo, tmp_path_factory):
    (repo.path / ".strauss").mkdir(exist_ok=True)
    (repo.path / BASE).symlink_to(tmp_path_factory.mktemp("elsewhere"))
    assert "--bundle REAL-PATH" in direct.refuses("remember", "note")
