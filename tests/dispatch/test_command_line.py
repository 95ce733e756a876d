"""Parsing, finding the base, init and schema."""

import json
import re
import subprocess
import sys

import jsonschema
import pytest

from support import DirectKb, Repo

VERBS = [
    *("init", "write", "write-decision", "no-decision", "status", "supersede", "answer", "verify"),
    *("edit", "show", "load", "catalog", "pack", "query", "trace", "impact", "backlinks", "list"),
    *("index", "log", "validate", "doctor", "sweep", "promote", "export", "schema", "types"),
]


def test_usage_lists_every_verb(kb):
    assert kb.text() == kb.text("-h") == kb.text("--help")
    usage = kb.text("--help", "--all")
    assert [verb for verb in VERBS if verb not in usage.split()] == []


def test_usage_groups_verbs_by_task_with_the_everyday_ones_first(direct):
    paragraphs = direct.text("--help", "--all").split("\n\n")[2:-1]
    groups = {each.splitlines()[0]: re.findall(r"^  (\S.*?)  ", each, re.M) for each in paragraphs}
    assert next(iter(groups)) == "Everyday"
    assert {"init", "write", "query", "show", "check"} <= set(groups["Everyday"])
    assert len(groups["Everyday"]) <= 12
    assert groups["This machine"] == ["watch", "daemon", "completion"]
    listed = [verb for verbs in groups.values() for verb in verbs]
    assert len(listed) == len(set(listed))


def test_plain_help_shows_a_dozen_verbs_and_names_the_other_groups(direct):
    usage = direct.text("--help")
    assert len(re.findall(r"^  \S", usage, re.M)) == 12
    headings = re.findall(r"^(\w.*)\n  ", direct.text("--help", "--all"), re.M)
    assert [each for each in headings if each not in " ".join(usage.split())] == []


def test_every_verb_has_help_that_runs_nothing(kb):
    for verb in VERBS:
        assert f"strauss-kb {verb}" in kb.text(verb, "--help")
    assert kb.files() == {}


def test_the_version_is_bare(kb):
    assert kb.text("--version") == kb.text("-v")
    assert kb.text("--version").split(".")[0].isdigit()


def test_json_is_indented_and_unescaped(kb):
    kb.put("fact.a", title="図書館 é")
    text = kb.text("list")
    assert text == json.dumps(json.loads(text), indent=2, ensure_ascii=False) + "\n"
    assert kb.text("list", "--json") == text


@pytest.mark.parametrize(
    "words", ["--bundle kb list", "list --bundle kb", "--bundle=kb list", "list --bundle=kb"]
)
def test_bundle_stands_anywhere_in_either_spelling(kb, repo, words):
    repo.write("kb/fact.there.md", "---\ntype: fact\n---\n")
    kb.put("fact.here")
    assert kb.ids(*words.split()) == ["fact.there"]


def test_everything_after_two_dashes_is_text(kb):
    kb.json("no-decision", "Renamed", "--", "--bundle", "to", "--json", "--help")
    assert kb.frontmatter("decision.none")["description"] == "Renamed --bundle to --json --help"


def test_the_base_is_found_from_below(kb, repo):
    repo.write("src/deep/a.py", "")
    kb.json("no-decision", "None", cwd="src/deep")
    assert kb.ids("list") == kb.ids("list", cwd="src") == ["decision.none"]
    assert kb.ids("list", "--bundle", "../.strauss/kb", cwd="src") == ["decision.none"]


def test_the_nearest_workspace_wins(kb, repo):
    kb.put("fact.outer")
    repo.write("package/.strauss/kb/fact.inner.md", "---\ntype: fact\n---\n")
    repo.write("package/src/a.py", "")
    assert kb.ids("list", cwd="package/src") == ["fact.inner"]


def test_the_search_stops_at_the_work_tree(kb):
    kb.put("fact.outer")
    Repo(kb.root / "vendored")
    assert kb.ids("list", cwd="vendored") == []


def test_the_home_directory_is_no_workspace_from_below(env, direct):
    home = DirectKb(direct.root / env["HOME"], env)
    home.put("fact.personal")
    (home.root / "notes").mkdir()

    home.json("no-decision", "None", cwd="notes")

    assert home.ids("list") == ["fact.personal"]
    assert (home.root / "notes/.strauss/kb/decision.none.md").exists()


def test_a_missing_base_reads_empty_with_a_notice(kb):
    for words in ["list", "query x", "load", "catalog", "log", "doctor"]:
        outcome = kb.run(*words.split())
        assert outcome.code == 0 and outcome.stderr.startswith("strauss-kb: notice: "), words
    assert kb.json("list") == kb.json("query", "x") == kb.json("log")["entries"] == []
    assert kb.run("validate").code == 1
    assert not (kb.root / ".strauss").exists()


def test_a_refused_first_write_creates_no_base(kb):
    kb.fails("status", "fact.a", "open")
    kb.fails("write", "fact", stdin={})
    assert not (kb.root / ".strauss").exists()


def test_init_creates_the_base_once(kb, repo):
    first = kb.json("init", "--json")
    files = kb.files()
    second = kb.json("init", "--json")

    assert (first["bundlePath"], first["created"], second["created"]) == (str(kb.base), True, False)
    assert "strauss-kb write" in str(first["next"])
    assert kb.files() == files
    assert repo.git("check-ignore", ".strauss/kb-pins.local.json")
    assert kb.json("validate") == []


def test_init_keeps_what_is_there(kb, repo):
    kb.put("fact.a")
    repo.write(".gitignore", "one")
    repo.write(".strauss/.gitignore", "two")
    kb.text("init")
    paths = ["one", ".strauss/two", ".strauss/kb-pins.local.json"]
    assert repo.git("check-ignore", *paths).split() == paths
    assert kb.ids("list") == ["fact.a"]


def test_the_schemas_describe_what_is_written(kb):
    schemas = kb.json("schema")
    accepts = {name: jsonschema.Draft202012Validator(s).is_valid for name, s in schemas.items()}
    record = {"slug": "a", "title": "A", "why": "B", "anchors": [{"file": "a.py"}]}
    kb.json("write", "fact", stdin=record)

    assert list(schemas) == ["recordFrontmatter", "composeInput", "logEntry"]
    for schema in schemas.values():
        jsonschema.Draft202012Validator.check_schema(schema)
    assert accepts["composeInput"](record)
    assert not accepts["composeInput"](record | {"extra": 1})
    assert not accepts["composeInput"](record | {"slug": "Not a slug"})
    assert accepts["recordFrontmatter"](kb.frontmatter("fact.a"))
    assert accepts["recordFrontmatter"]({"type": "memo", "custom": 1})
    assert not accepts["recordFrontmatter"]({"type": "fact", "strauss_status": "done"})
    assert accepts["logEntry"](kb.log()[0])
    assert not accepts["logEntry"]({"by": "agent"})


def test_a_call_imports_only_its_own_feature(repo):
    script = """
import os, sys
from strauss_kb.caller import Caller
from strauss_kb.engine import Engine
Engine().run_cli(sys.argv[1:], Caller(os.getcwd()))
print(*{name.split(".")[2] for name in sys.modules if name.startswith("strauss_kb.features.")})
"""
    for verb, feature in {"query": "search", "check": "changes", "list": "reading"}.items():
        loaded = subprocess.check_output([sys.executable, "-c", script, verb], cwd=repo, text=True)
        assert loaded.split() == [feature]
