import os
from pathlib import Path

from strauss_kb.core.workspace import access_log
from support.records import anchored, links, replaced_by, replaces


def folder(env):
    return Path(env["XDG_STATE_HOME"], "strauss-kb/usage")


def test_usage_is_off_until_enabled_and_never_changes_an_answer(kb, repo, env):
    kb.put("fact.cache")
    kb.put("fact.code", **anchored("a.py"))
    kb.put("fact.unread")
    repo.commit({"a.py": ""})
    before = kb.json("query", "cache")
    assert not kb.json("usage", "--json")["enabled"] and not folder(env).exists()

    files = kb.files()
    kb.text("usage", "--enable")
    for argv in (["show", "fact.cache"], ["brief", "a.py"], ["query", "Zzz"], ["query", "zzz"]):
        kb.text(*argv)
    assert kb.json("query", "cache") == before
    kb.text("query", "other", "--bundle", "elsewhere")

    usage = kb.json("usage", "--json")
    assert [tuple(row.values()) for row in usage["surfaced"]] == [
        ("fact.cache", 2),
        ("fact.code", 1),
    ]
    assert usage["neverSurfaced"] == ["fact.unread"]
    assert usage["missedQueries"] == [{"query": "zzz", "count": 2}]
    assert kb.files() == files
    assert "is off" in kb.text("usage", "--disable") and not folder(env).exists()


def test_the_log_is_bounded_and_private(direct, env, monkeypatch):
    monkeypatch.setattr(access_log, "MAX_BYTES", 1000)
    direct.put("fact.a")
    direct.text("usage", "--enable")
    for _ in range(60):
        direct.text("show", "fact.a")
    assert sum(path.stat().st_size for path in folder(env).iterdir()) < 2500
    assert {path.stat().st_mode & 0o077 for path in (folder(env), *folder(env).iterdir())} == {0}


def test_a_log_that_cannot_be_written_fails_no_read(direct, env):
    direct.put("fact.a")
    direct.text("usage", "--enable")
    os.mkfifo(folder(env) / "access.jsonl")
    assert direct.run("show", "fact.a")[1:] == ("", 0)


def test_pack_and_impact_as_mermaid(kb):
    kb.put("fact.root", title='"]\n```\nclick n0 <b>', **replaces("fact.old"))
    kb.put("fact.old", **replaced_by("fact.root"))
    kb.put("decision.needs", **links(depends_on="fact.root"))

    impact = kb.text("impact", "fact.root", "--format", "mermaid")
    assert impact.startswith("```mermaid\nflowchart LR\n") and impact.count("```") == 2
    assert 'n0["#34;#93; #96;#96;#96; click n0 #60;b#62;<br/>fact.root<br/>current"]' in impact
    assert 'n1 -->|"depends_on"| n0' in impact
    assert kb.call("kb_impact", conceptId="fact.root", format="mermaid") == impact

    pack = kb.text("pack", "decision.needs", "--format", "mermaid")
    assert 'n0 -->|"depends_on"| n1' in pack and 'n1 -->|"supersedes"| n2' in pack
    assert "not drawn: records 1" in kb.text(
        "pack", "decision.needs", "--format=mermaid", "--hops=1"
    )
