from support.records import pick, replaced_by, replaces


def test_either_half_of_a_supersession_is_completed(kb):
    kb.put("fact.a", **replaced_by("fact.b"))
    kb.put("fact.b")
    kb.put("fact.c")
    kb.put("fact.d", **replaces("fact.c"))
    assert pick(kb.json("validate", code=1), "check") == ["backlink", "supersedes"]

    assert kb.json("validate", "--fix") == []
    assert kb.frontmatter("fact.b")["strauss_supersedes"] == ["fact.a"]
    assert kb.json("show", "fact.c")["supersededBy"] == ["fact.d"]
    assert pick(kb.log(), "operation", "conceptId") == [
        ("supersedes", "fact.b"),
        ("supersede", "fact.c"),
    ]


def test_staging_files_are_named_and_removed(kb):
    kb.put("fact.a")
    for name in (".fact.a.md.0123456789ab.tmp", "fact.b.md.4711.tmp", "notes.tmp"):
        kb.put_text(name, "half")
    found = kb.json("validate", code=1)
    assert pick(found, "check", "conceptId") == [("staging", "fact.a"), ("staging", "fact.b")]

    assert kb.json("validate", "--fix") == []
    assert [path.name for path in kb.base.glob("*.tmp")] == ["notes.tmp"]


def test_what_needs_a_person_is_left_alone(direct):
    direct.put("fact.a", **replaced_by("fact.b"), **replaces("fact.b"))
    direct.put("fact.b", **replaced_by("fact.a"), **replaces("fact.a"))
    direct.put("fact.revived", strauss_superseded_by="fact.new")
    direct.put("fact.new", **replaces("fact.revived"))
    direct.put_text("fact.broken.md", "---\ntitle: a: b\n---\n")
    before = direct.files()

    found = direct.json("validate", "--fix", code=1)
    assert pick(found, "check") == ["parse", *["supersession_cycle"] * 2, "supersedes"]
    assert direct.files() == before
