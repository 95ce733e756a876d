"""Hand-written markdown becomes JSON, and no text is lost."""

import json
import re
import shutil

import pytest

from strauss_kb.features.state.legacy import read_singleton

WHEREAMI = "---\ntier: lite\n---\n# Where\n\nSome prose.\n\nphase: Construction\n"


@pytest.fixture
def untidy(direct, samples):
    shutil.copytree(
        samples / "spine", direct.root, dirs_exist_ok=True, copy_function=shutil.copyfile
    )
    for folder in [direct.root, *direct.root.glob("[ds]*/**/")]:
        folder.chmod(0o755)
    direct.json("state", "init")
    return direct


def outcomes(kb, *words, code=0):
    return {row["id"]: row["outcome"] for row in kb.json("state", "migrate", *words, code=code)}


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("a: `x`: y, PR #10 # why\r\n", {"a": "`x`: y, PR #10"}),
        (
            "a: [x, y]\nb: [a link](x)\nc: '@x # y'",
            {"a": ["x", "y"], "b": "[a link](x)", "c": "@x # y"},
        ),
        ("a: 1.10\nb: 007\nc: 3\nd: true", {"a": "1.10", "b": "007", "c": 3, "d": True}),
        ("a:\n  # why\n  b:\n  c:\n    d: `e`: f\n", {"a": {"b": None, "c": {"d": "`e`: f"}}}),
        (
            "a:\n- x\n- y\n\n- prose\nb:\n  - c: 1\n    d: 2\n",
            {"a": ["x", "y"], "b": [{"c": 1, "d": 2}]},
        ),
        ("a: |\n  one\n  # two\nb: one\n  two\n", {"a": "one\n# two", "b": "one two"}),
        ("# a: 1\n```\nb: 2\n```\n<!--\nc: 3\n-->\nNote: prose\nhttp://x\n", {}),
        ("---\na: 1\n---\na: 2\nb: 3\nb: 4\n", {"a": 1, "b": 3}),
    ],
)
def test_fields_in_the_body(text, fields):
    assert read_singleton(text) == fields


def test_migration_keeps_the_original_and_happens_once(kb, repo):
    repo.write("docs/whereami.md", WHEREAMI)
    assert kb.json("state", "get", "whereami")["data"]["phase"] == "Construction"
    assert "state migrate" in kb.refuses("state", "set", "whereami", "phase", "Transition")

    (done,) = kb.json("state", "migrate", "whereami")
    assert (repo / done["original"]).read_text() == WHEREAMI
    assert json.loads((repo / done["path"]).read_text()) == {
        "tier": "lite",
        "phase": "Construction",
    }
    assert "AUTO-GENERATED" in (repo / "docs/whereami.md").read_text()
    assert re.fullmatch(
        r"state/markers/migration/whereami-json-bootstrap-.+\.marker", done["marker"]
    )
    assert (repo / done["marker"]).is_file()
    assert kb.json("state", "validate") == []

    before = kb.files()
    assert outcomes(kb)["whereami"] == "already-json"
    assert kb.files() == before


def test_nothing_to_migrate_exits_1(direct):
    assert set(outcomes(direct, code=1).values()) == {"missing"}
    assert "whereami" in direct.refuses("state", "migrate", "task")
    direct.refuses("state", "migrate", "preview-state", "../x")


@pytest.mark.parametrize(
    "text", ["---\na: [\n---\n", "---\na: 1\n", b"a: \xff", "Prose.\n", "<<<<<<< ours\na: 1\n"]
)
def test_malformed_markdown_exits_3_and_holds_up_nothing_else(direct, repo, text):
    before = repo.write("docs/whereami.md", text).read_bytes()
    repo.write("substrate.config.md", "execution_mode: sequential\n")
    done = outcomes(direct, code=3)
    assert (done["whereami"], done["substrate-config"]) == ("malformed", "migrated")
    assert [path.read_bytes() for path in (repo / "docs").iterdir()] == [before]


def test_a_failed_write_exits_4_and_changes_nothing(direct, repo):
    repo.write("docs/whereami.md", WHEREAMI)
    repo.write("state/markers/migration", "A file is in the folder's way.")
    before = direct.files()
    assert outcomes(direct, "whereami", code=4) == {"whereami": "write-failed"}
    assert direct.files() == before


def test_rejected_values_are_set_aside(direct, repo):
    odd = {"phase": [1], "references": [{"type": "adr", "id": "none"}]}
    repo.write("docs/whereami.md", f"---\n{json.dumps(odd)}\n---\nnote: Kept.\n")
    assert direct.json("state", "migrate", "whereami")[0]["setAside"] == list(odd)
    assert direct.json("state", "get", "whereami")["data"] == {"note": "Kept.", "unmigrated": odd}


def test_an_earlier_original_is_not_replaced(direct, repo):
    earlier = repo.write("docs/whereami.before-migration.md", "Earlier.\n")
    repo.write("docs/whereami.md", WHEREAMI)
    (done,) = direct.json("state", "migrate", "whereami")
    assert (earlier.read_text(), (repo / done["original"]).read_text()) == ("Earlier.\n", WHEREAMI)


def test_each_preview_migrates(direct, repo):
    for slug in "abc":
        repo.write(f"docs/preview-state/{slug}.md", f"slug: {slug}\nstatus: [odd]\n")
    assert outcomes(direct, "preview-state", "a") == {"a": "migrated"}
    assert outcomes(direct, "preview-state") == {
        "a": "already-json",
        "b": "migrated",
        "c": "migrated",
    }
    assert len(direct.json("state", "list", "preview-state")) == 3


def test_the_samples_are_listed_read_and_found_wanting(untidy):
    rows = [row for row in untidy.json("state", "list") if row["kind"] != "gate"]
    unlisted = {path for path in untidy.files() if "/" in path} - {row["path"] for row in rows}
    assert not [path for path in unlisted if not re.search("adrs|session-logs|^.strauss", path)]
    for row in rows:
        assert untidy.json("state", "get", row["kind"], row["id"])["path"] == row["path"]
    checks = {problem["check"] for problem in untidy.json("state", "validate", code=1)}
    assert {"state_legacy", "state_schema"} <= checks and "state_parse" not in checks
    block = untidy.text("context")
    assert "Phase: Construction" in block and "session-rescue" in block
    assert "closeout-markers" not in block


def test_the_samples_migrate(untidy, samples):
    done = [row for row in untidy.json("state", "migrate") if row["outcome"] == "migrated"]
    for row, name in zip(done, ["docs/whereami.md", "substrate.config.md"], strict=True):
        assert (untidy.root / row["original"]).read_bytes() == (
            samples / "spine" / name
        ).read_bytes()
        assert "setAside" not in row
    whereami, config = (untidy.json("state", "get", row["kind"])["data"] for row in done)
    assert whereami["phase"] == "Construction"
    assert whereami["note"].endswith("§Amendment 2026-08-12 pass 2.")
    assert config["deploy_targets"] == {"local": True, "staging": False, "prod": False}
    assert config["budget"]["warning_threshold"] == "75%"
    assert config["npm_package"] == "@thebassclef/core"
