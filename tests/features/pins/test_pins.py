import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support.driver import ToolError
from support.records import anchored, pick

MANIFEST = ".strauss/kb-pins.json"
FACT = ("write", "fact", "--title", "New", "--why", "It matters.")
CODE = "def total(rows):\n    return sum(row.price * row.count for row in rows)\n"


def stored(repo):
    return json.loads((repo / MANIFEST).read_text())


def test_pin_list_and_unpin_from_a_subdirectory(kb, repo):
    kb.put("fact.a")
    repo.write("src/a.py", "")
    first = kb.json("pin", "../.strauss/kb", "--mode", "full", "--profiles", "a,b", cwd="src")
    at = first.pop("pinnedAt")
    settings = {"path": ".strauss/kb", "layer": "project", "mode": "full", "profiles": ["a", "b"]}
    assert first == settings | {"alreadyPinned": False}
    found = {"absolutePath": str(kb.base), "valid": True, "recordCount": 1, "frozen": False}
    assert kb.json("pins", cwd="src") == [settings | found | {"pinnedAt": at}]
    assert kb.json("pin", "--mode", "auto", "--all-profiles")["alreadyPinned"]
    assert stored(repo) == {"pins": [{"path": ".strauss/kb", "pinnedAt": at}]}
    kb.json("pin", "--local")
    kb.call("kb_pin", layer="user")
    assert "kb-pins.local.json" not in repo.git("status", "--porcelain", "-uall")
    assert pick(kb.json("pins"), "layer") == ["project"]
    assert kb.json("unpin", cwd="src")["layers"] == ["project", "local", "user"]
    assert kb.json("unpin") == {"path": ".strauss/kb", "removed": False, "layers": []}


def test_the_daemon_leaves_the_user_layer_and_instruction_files_to_the_caller(direct, daemon, env):
    caller = {"cwd": str(direct.root), "env": {"HOME": env["HOME"]}}
    direct.json("pin")
    direct.json("pin", "--user")
    before = direct.files()
    for argv in (["pin", "--user"], ["unpin"], ["sync-instructions", "AGENTS.md"]):
        assert daemon.call("cli.run", {"argv": argv, "caller": caller}) == {"runLocally": True}
    assert direct.files() == before


def test_a_rewrite_keeps_unknown_keys_and_reads_a_bom(direct, repo):
    given = {"note": "é", "pins": [{"path": "a", "why": [1.5, None, 10**30]}]}
    repo.write(MANIFEST, "\ufeff" + json.dumps(given))
    assert "no base" in direct.json("pin", "a", "--frozen")["warning"]
    given["pins"][0]["frozen"] = True
    assert stored(repo) == given


def test_pins_made_at_once_all_land(direct, repo):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: direct.json("pin", f"kb{n}"), range(16)))
    assert len(stored(repo)["pins"]) == 16


@pytest.mark.parametrize(
    "argv",
    [
        FACT,
        ("write-decision", "--title", "New", "--why", "It matters."),
        ("no-decision", "Only a rename."),
        ("edit", "fact.a", "--owner", "human:owner"),
        ("status", "fact.a", "rejected"),
        ("supersede", "fact.a", "fact.b"),
        ("answer", "open-question.q", "Yes."),
        ("verify", "fact.a", "--note", "Read it."),
        ("sweep", "--tag", "x", "--terminal"),
        ("validate", "--fix"),
        ("promote", "fact.a", "--to", "other"),
        ("promote", "fact.c", "--bundle", "source", "--to", ".strauss/kb"),
    ],
    ids=lambda argv: argv[0],
)
def test_a_frozen_base_refuses_a_write(direct, repo, argv):
    direct.put("fact.a")
    direct.put("fact.b")
    direct.put("open-question.q", strauss_status="open")
    repo.write("source/fact.c.md", direct.path("fact.a").read_text())
    direct.json("pin", "--frozen")
    assert "frozen by the project layer" in direct.refuses(*argv)


def test_a_frozen_base_can_still_be_read(kb):
    kb.put("fact.a")
    kb.json("pin", "--frozen")
    assert "fact.a" in kb.text("index")
    assert kb.json("validate") == []
    kb.text("sweep", "--tag", "x", "--terminal", "--dry-run")
    with pytest.raises(ToolError) as refusal:
        change = {"reason": "R.", "anchors": [{"file": "a.py"}]}
        kb.call("kb_anchor_set", conceptId="fact.a", input=change)
    assert refusal.value.code == "frozen"
    kb.json("pin", "--unfreeze")
    kb.text(*FACT)


def test_anchors_of_a_frozen_base_are_reported_and_left(direct, repo):
    repo.commit({"a.py": CODE, "keep.py": "x = 1\n"})
    direct.put("fact.a", **anchored("a.py", "total"))
    direct.put("fact.b", **anchored("keep.py"))
    direct.json("anchor-resolve", "fact.a")
    direct.json("pin", "--frozen")
    repo.commit()
    repo.git("mv", "a.py", "b.py")
    before = direct.files()
    results = direct.call("kb_anchor_resolve", conceptId="fact.b")["results"]
    assert pick(results, "outcome", "outcomeReason") == [("failed", "frozen")]
    reassessed = direct.call("kb_reassess", conceptId="fact.a")
    assert reassessed["frozen"] and reassessed["rebaselined"] == []
    assert direct.files() == before


def test_a_new_date_that_is_refused_fails_only_if_it_was_asked_for(direct, repo):
    repo.commit({"a.py": CODE})
    direct.put("fact.a", **anchored("a.py", "total"))
    direct.json("anchor-resolve", "fact.a")
    direct.json("pin", "--frozen")
    assert "outcome" not in direct.json("anchor-resolve", "fact.a")["results"][0]
    found = direct.json("anchor-resolve", "fact.a", "--restamp", code=1)
    assert found["frozen"]
    assert pick(found["results"], "outcome", "outcomeReason") == [("failed", "frozen")]


def test_frozen_in_any_layer_by_any_path_from_anywhere(direct, repo, tmp_path):
    direct.put("fact.a")
    direct.json("pin", "--local", "--frozen")
    assert "still frozen" in direct.run("pin", "--unfreeze").stderr
    assert pick(direct.json("pins"), "layer", "frozen") == [("project", True)]
    (tmp_path / "alias").symlink_to(direct.base)
    assert "--unfreeze --local" in direct.refuses(*FACT, "--bundle", "alias", cwd=tmp_path)
    (repo / "package/.strauss").mkdir(parents=True)
    direct.json("pin", "package/.strauss/kb", "--frozen")
    assert "frozen" in direct.refuses(*FACT, cwd="package")


@pytest.mark.parametrize(
    "content",
    [
        b'{"pins": [{"path": ".strauss/kb", "frozen": true},]}',
        b'{"pins": {"path": ".strauss/kb", "frozen": true}}',
        b'{"pins": [{"pth": ".strauss/kb", "frozen": true}]}',
        '{"pins": [{"path": ".strauss/kb", "frozen": true}]}'.encode("utf-16"),
        b" " * 2**21,
    ],
    ids=["comma", "shape", "entry", "utf-16", "huge"],
)
def test_a_broken_manifest_is_named_and_never_unfreezes(direct, repo, content):
    direct.put("fact.a")
    repo.write(MANIFEST, content)
    assert MANIFEST in direct.refuses(*FACT)
    for verb in ("pins", "context", "stamp"):
        outcome = direct.run(verb)
        assert outcome.code == 0 and MANIFEST in outcome.stderr
    assert pick(direct.json("validate", code=1), "check") == ["manifest"]
    assert pick(direct.json("check", "--json", code=1)["findings"], "file") == [MANIFEST]
    assert MANIFEST in direct.refuses("sync-instructions", "AGENTS.md")


@pytest.mark.parametrize("content", [b"", b"[]", b"\xff{", b'{"a":' + b"[" * 5000])
def test_a_broken_manifest_that_froze_nothing_blocks_only_its_own_rewrite(direct, repo, content):
    repo.write(MANIFEST, content)
    direct.text(*FACT)
    assert "mend or remove" in direct.refuses("pin")


def test_a_bad_setting_is_a_warning_and_keeps_the_pin(direct, repo):
    direct.put("fact.a")
    repo.write(MANIFEST, '{"pins": [{"path": ".strauss/kb", "mode": "all"}], "context": {"a": 1}}')
    assert pick(direct.json("pins"), "mode") == [None]
    assert pick(direct.json("validate"), "severity") == ["warning", "warning"]


def test_what_a_clone_brings_names_nothing_outside_it(direct, repo, tmp_path, env):
    direct.put("fact.a")
    direct.text(*FACT, "--bundle", tmp_path / "private")
    (repo / "link").symlink_to(tmp_path / "private")
    outside = ("../private", "link", ".git/kb")
    for path in outside:
        assert "--user" in direct.refuses("pin", path)
    repo.write(MANIFEST, json.dumps({"pins": [{"path": path} for path in outside]}))
    assert direct.text("context").startswith("A pin manifest has a fault")
    assert pick(direct.json("validate", code=1), "check") == ["manifest"] * 3

    direct.json("pin", "../private", "--local")
    assert "fact.new" in direct.text("context")
    repo.git("add", "--force", ".strauss/kb-pins.local.json")
    assert direct.text("context").startswith("A pin manifest has a fault")
    direct.json("pin", "../private", "--user")
    assert "fact.new" in direct.text("context")
    assert (Path(env["HOME"]) / MANIFEST).is_file()


def test_a_manifest_is_not_opened_through_a_symlink_that_leaves(direct, repo, tmp_path):
    direct.put("fact.a")
    (target := tmp_path / "theirs.json").write_text('{"pins": [{"path": ".strauss/kb"}]}')
    (repo / MANIFEST).symlink_to(target)
    assert direct.json("pins") == []
    assert "symlink" in direct.refuses("pin", "other")
    assert "symlink" in direct.refuses(*FACT)
