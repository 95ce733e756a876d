import inspect

import pytest

import strauss_kb
from strauss_kb import KbError, KnowledgeBase, open_base
from strauss_kb.dispatch import table


def given(slug, **more):
    return {"slug": slug, "title": f"About {slug}", "why": "It matters."} | more


@pytest.fixture
def base(tmp_path):
    return open_base(tmp_path / "kb", actor="agent:test")


def test_every_public_name_exists():
    assert [getattr(strauss_kb, name).__name__ for name in strauss_kb.__all__] == strauss_kb.__all__


def test_an_existing_id_is_replaced_only_when_asked(base):
    base.write(base.compose("fact", given("a")))
    again = base.compose("fact", given("a", title="Second"))
    with pytest.raises(KbError) as refusal:
        base.write(again)
    assert refusal.value.code == "conflict"
    base.write(again, overwrite=True)
    assert base.show("fact.a").title == "Second"


def test_composing_checks_and_writes_nothing(base):
    with pytest.raises(KbError, match="Did you mean tags"):
        base.compose("fact", given("a", tag=["x"]))
    base.compose("fact", given("a"))
    assert not base.path.exists()


def test_reading_and_walking(base):
    base.write(base.compose("fact", given("cache")))
    needs_cache = [{"rel": "depends_on", "target": "fact.cache"}]
    base.write(base.compose("decision", given("old")))
    base.write(
        base.compose("decision", given("new", links=needs_cache, supersedes=["decision.old"]))
    )

    assert [hit.concept_id for hit in base.query("cache", type="fact")] == ["fact.cache"]
    assert [stub.superseded_by for stub in base.load().superseded] == [["decision.new"]]
    assert not base.load(budget_tokens=1).loaded
    assert [row.concept_id for row in base.impact("fact.cache").impacted] == ["decision.new"]
    assert [link.source for link in base.backlinks("fact.cache")] == ["decision.new"]
    assert len(base.trace("decision.new")) == 3
    assert "### fact.cache" in base.pack("decision.new")


def test_the_default_base_is_the_workspaces_and_outside_edits_are_seen(direct, monkeypatch):
    (direct.root / "deep").mkdir()
    monkeypatch.chdir(direct.root / "deep")
    base = open_base()
    assert base.query() == []
    assert "no base" in base.notices[0]
    direct.put("fact.a")
    assert [hit.concept_id for hit in base.query()] == ["fact.a"]
    assert base.notices == []


# Each needs a terminal, a session or files outside a base, or has a method that does its job.
LEFT_OUT = [
    "suggest",
    "init", "setup", "hook", "usage", "pin", "unpin", "pins", "context", "stamp",
    "sync-instructions", "report", "annotate", "capture", "import", "export", "promote", "sweep",
    "mirror-links", "index", "catalog", "symbols", "classify", "validate-source", "types", "schema",
    "write-decision", "no-decision", "fold-log", "merge-driver", "setup search",
]  # fmt: skip


def test_every_verb_is_a_method_or_is_left_out_on_purpose():
    methods = {name.replace("_", "-").removesuffix("-to-diff") for name in dir(KnowledgeBase)}
    verbs = {verb for verb in table.MODULES if not verb.startswith("state")}
    assert verbs - methods == set(LEFT_OUT)


def test_a_record_lives_its_whole_life(repo, monkeypatch):
    monkeypatch.chdir(repo)
    repo.commit({"a.py": "def f(): return 1\n"})
    base, anchors = open_base(actor="human:me"), [{"file": "a.py", "symbol": "f"}]
    written = base.write(base.compose("fact", given("a", anchors=anchors)), resolve=True)
    assert written.resolved[0].state == "stamped" and base.check().ok

    repo.write("a.py", "def f(): return 2\n")
    assert [each.check for each in base.check(repo_root=repo.path).findings] == ["changed"]
    assert base.reassess("fact.a", with_diff=True).packet.anchors[0].diff.added == 1
    assert base.anchor_resolve("fact.a", rebaseline=True).results[0].rebaselined
    assert base.anchor_set("fact.a", [{"file": "a.py"}], reason="Wider.", resolve=True).resolved
    assert base.verify("fact.a", note="Read it.").verified == 1
    assert base.edit("fact.a", add_tags=["x"]).changed == ["tags"]
    assert [note.concept_id for note in base.brief(["a.py"]).in_force] == ["fact.a"]

    successor = base.remember("It returns two").concept_id
    base.supersede("fact.a", successor)
    base.status(successor, "proposed")
    assert [row.status for row in base.list("fact")] == ["superseded", "proposed"]
    base.write(base.compose("open-question", given("q")))
    base.answer("open-question.q", "Yes.")
    assert base.forget(successor).forgotten_count == 1
    assert base.log(limit=1).entries[0]["operation"] == "forget"
    assert base.validate() == [] and base.doctor().record_count == 3


def test_a_method_checks_its_arguments(base):
    with pytest.raises(KbError, match="Did you mean rejected"):
        base.status("fact.a", "rejcted")
    with pytest.raises(TypeError, match="open_base"):
        base.list(bundle_path="elsewhere")


def test_a_method_shows_its_parameters_and_takes_one_word_for_a_list(repo, monkeypatch):
    monkeypatch.chdir(repo)
    base = strauss_kb.open_base()
    assert "anchors" in inspect.signature(base.remember).parameters
    repo.write("a.py", "x = 1\n")
    base.remember("One is enough", anchors="a.py")
    assert [note.title for note in base.brief("a.py").in_force] == ["One is enough"]
    assert all(each.ok for each in base.anchor_resolve(all=True))
