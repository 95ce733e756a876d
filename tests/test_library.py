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


# Git, an editor or an agent runtime calls these, or another method does their job.
LEFT_OUT = {"hook", "merge-driver", "annotate", "write-decision", "state-read", "state-write"}


def test_every_verb_is_a_method_or_is_left_out_on_purpose():
    methods = {name.rstrip("_").replace("_", "-") for name in dir(KnowledgeBase)}
    assert {verb.replace(" ", "-") for verb in table.MODULES} - methods == LEFT_OUT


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


def test_a_base_in_a_package_is_checked_against_that_packages_code(repo, monkeypatch):
    repo.commit({"a.py": "def f(): return 0\n", "web/a.py": "def f(): return 1\n"})
    monkeypatch.chdir(repo.path / "web")
    base = open_base(".strauss/kb")
    base.init()
    base.remember("It returns one", anchors="a.py#f")
    base.anchor_resolve(all=True)
    monkeypatch.chdir(repo)
    base = open_base("web/.strauss/kb")
    assert base.check().ok and [w.kind for w in base.query("one")[0].warnings] == ["unverified"]
    repo.write("web/a.py", "def f(): return 2\n")
    assert not base.check().ok
    written = base.remember("It has no arguments", anchors="web/a.py#f")
    assert base.show(written.concept_id).anchors[0].file == "a.py"


def test_the_default_base_sees_a_monorepos_others_as_the_command_line_does(repo, monkeypatch):
    repo.commit({"web/a.py": "def f(): return 1\n"})
    monkeypatch.chdir(repo)
    base, web = open_base(), open_base("web/.strauss/kb")
    base.remember("It is a monorepo")
    web.remember("It returns one", anchors="web/a.py#f")
    web.anchor_resolve(all=True)
    repo.commit()
    repo.write("web/a.py", "def f(): return 2\n")
    assert base.check().ok and not base.check(all_bases=True).ok
    assert len(base.match(uncommitted=True)) == len(base.brief("web/a.py").in_force) == 1
    assert open_base(".strauss/kb").match(uncommitted=True) == []


def test_pins_import_and_set_up(repo, monkeypatch):
    monkeypatch.chdir(repo)
    adr = "# 1. Use Postgres\n\n## Status\n\nAccepted\n\n## Decision\n\nWe use Postgres.\n"
    repo.commit({"adr/0001-use-postgres.md": adr, "a.py": "def connect(): pass\n"})
    base = open_base(actor="human:me")
    assert base.init().created
    base.import_(path=repo.path / "adr")
    assert "Use Postgres" in base.catalog()
    assert len(base.export(format="madr", to="out").exported) == 1
    assert base.pin(frozen=True).frozen and len(base.pins()) == 1
    assert "Use Postgres" in base.context()
    with pytest.raises(KbError, match="frozen"):
        base.remember("Nothing new")
    assert base.stamp()[0].record_count == 1
    base.unpin()
    assert base.pins() == []
    assert [each.file for each in base.symbols(name="connect")] == ["a.py"]
    base.setup("claude-code")
    assert "strauss-kb" in (repo.path / ".mcp.json").read_text()


def test_workflow_state(repo, monkeypatch):
    monkeypatch.chdir(repo)
    base = open_base(actor="agent:one")
    assert base.state_init().created
    base.state_put(kind="task", id="a", data={"title": "Write it"})
    assert base.state_set("task", "a", "title", "Ship it").data["title"] == "Ship it"
    assert base.state_claim(kind="task", id="a").data["claimed_by"] == "agent:one"
    assert base.state_transition("task", "a", "done").status == "done"
    assert base.state_set("whereami", None, "branch", "main").data["branch"] == "main"
    assert base.state_validate() == []
    base.state_put(kind="task", id="task", data={"title": "Keep it"})
    with pytest.raises(KbError, match="give ID FIELD VALUE"):
        base.state_set("task", None, "title", "Lose it")
