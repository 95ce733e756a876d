import pytest

import strauss_kb
from strauss_kb import KbError, open_base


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
