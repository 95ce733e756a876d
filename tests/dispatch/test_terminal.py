"""What a person sees on a terminal."""

import json
from importlib import import_module

import pytest

from strauss_kb.caller import Caller, Terminal
from strauss_kb.dispatch import table


@pytest.fixture
def screen(direct):
    """Runs a command on a terminal, and gives its lines and then its notices."""

    def run(words, stdin=None):
        terminal = Terminal(columns=80, color=False)
        caller = Caller(str(direct.root), actor="agent:a", terminal=terminal, env=direct.env)
        done = direct.engine.run_cli(words.split(), caller, json.dumps(stdin))
        return (done.stdout + done.stderr).splitlines()

    return run


def test_no_verb_is_left_with_an_outline():
    verbs = [each for each in table.commands() if not each.tool_only and each.result is not str]
    assert [each.name for each in verbs if not each.text and not each.view] == []
    for each in verbs:
        assert not each.view or hasattr(import_module(f"{each.feature}.terminal"), each.view)


def test_capture_says_what_it_found(screen, repo):
    def commit(message):
        repo.git("commit", "--allow-empty", "-m", message)
        return repo.git("rev-parse", "HEAD")[:12]

    commit("Plain")
    assert screen("capture") == ["No Kb- trailers found."]
    commit("Stray\n\nKb-Why: Of nothing")
    assert screen("capture")[0] == "Nothing was captured."
    sha = commit("Cache\n\nKb-Fact: Hourly")
    assert screen("capture --dry-run") == [f"Would capture fact.hourly ({sha})"]
    assert screen("capture") == [
        f"✓ Captured fact.hourly ({sha})",
        "1 new record in .strauss/kb awaiting a commit.",
    ]
    assert screen("capture") == ["✓ Already captured fact.hourly"]


def test_an_unresolved_anchor_is_named_once(screen, repo):
    repo.write("a.py", "def f():\n    return 1\n")
    *view, notice = screen("write fact --title A --why B --anchor a.py#f --anchor a.py#g --resolve")
    assert view == ["✓ Wrote fact.a", "  ✓ stamped  a.py#f", "    lines 1-2: def f():"]
    assert "a.py#g is not stamped" in notice


def test_doctor_names_a_few_orphans_but_every_other_finding(screen, direct):
    ids = [direct.put(f"fact.{slug}", stale_after="2001-01-01") for slug in "abcde"]
    shown = screen("doctor")
    at = shown.index("⚠ orphaned (5)  nothing links to them")
    assert shown[at + 1 : at + 3] == ["  fact.a, fact.b, fact.c and 2 more (--json has all)", ""]
    assert [row.split()[0] for row in shown if "2001-01-01" in row] == ids
    assert direct.text("doctor").count("no record links to it") == 5


def test_the_log_keeps_its_columns(screen, direct, repo):
    repo.write("a.py", "A = 1\n")
    direct.text("anchor-resolve", direct.write("fact", "a", anchors=[{"file": "a.py"}]))
    written, resolved = screen("log")
    assert "anchor-resolve" in resolved and written.index("fact.a") == resolved.index("fact.a")


def test_annotate_goes_by_line(screen, direct, repo):
    repo.write("a.py", "\ndef f():\n    return 1\n")
    assert screen("annotate a.py")[0] == "Nothing to show in that file."
    screen("write fact --title A --why B --anchor a.py#f --link depends_on:fact.gone --resolve")
    repo.write("a.py", "\ndef f():\n    return 2\n")
    shown = screen("annotate a.py")
    assert shown[0] == "line 2  ● current  fact.a  a.py#f  changed"
    assert shown[-1] == "  `strauss-kb settle fact.a`"
    in_record = "\n".join(screen("annotate .strauss/kb/fact.a.md"))
    assert "leads to  a.py:2" in in_record and "link_target" in in_record


def test_the_schema_stays_json(screen, direct):
    assert json.loads("\n".join(screen("schema"))) == direct.json("schema")


def test_a_write_to_state_takes_one_line(screen, direct):
    direct.text("init")
    for words, said in {
        "init": "Turned state on in .strauss/state.json",
        "set whereami phase Build": "Wrote whereami (docs/whereami.json)",
        "put step a": "Wrote step a (pending, docs/workunits/a.md)",
        "fire verify --step a --outcome skip": "Recorded skip for gate verify (step a)",
        "claim step a": "Claimed step a for agent:a",
        "release step a": "Released step a (pending)",
        "transition step a abandoned": "step a is now abandoned",
        "recompute": "Changed active_agents, step_counts, derived_from in whereami",
        "recompute whereami": "Nothing to change in whereami",
    }.items():
        assert screen(f"state {words}", {}) == [f"✓ {said}"]


def test_state_list_takes_a_line_for_each_entity(screen):
    assert screen("state list")[0].startswith("Nothing to list.")
    screen("state put step cache", {"title": "Add the cache"})
    screen("state put step load-test", {})
    screen("state claim step cache")
    screen("state fire temperance --step cache")
    *steps, marker, gate = screen("state list")
    assert steps == [
        "step    cache      in_progress  Add the cache (agent:a)",
        "step    load-test  pending",
    ]
    assert marker.startswith("marker  temperance/") and gate == "gate    temperance/cache  pass"


def test_state_get_shows_the_fields_that_hold_something(screen, direct):
    references = [{"type": "record", "id": direct.put("fact.a")}]
    fields = {"title": "A", "gates": [], "parallel_safe": False, "size": {"of": [1, 2]}}
    screen("state put step a", fields | {"references": references, "body": "Text."})
    assert screen("state get step a") == [
        "step a  pending  docs/workunits/a.md",
        "  A",
        "  parallel_safe  false",
        "  size           of: (1, 2)",
        "  references     record fact.a  ● current",
        "",
        "  Text.",
    ]


def test_kinds_and_their_schemas_are_tables(screen, direct, repo):
    own = {"required": ["cause"], "properties": {"any": True, "one": {"const": 1}}}
    kinds = {"incident": {"path": "incidents/{id}.json", "schema": own}}
    repo.write(".strauss/state.json", json.dumps({"kinds": kinds}))

    def rows(words):
        return [" ".join(row.split()) for row in screen(words)]

    assert {"step docs/workunits/{id}.md", "open → claimed"} <= set(rows("state kinds"))
    assert "affects list of string" in rows("state schema step")
    assert {"cause anything required", "one see --json"} <= set(rows("state schema incident"))
    for kind in direct.json("state", "kinds"):
        assert screen(f"state schema {kind['kind']}")[-1] == "--json gives the whole schema."


def test_compliance_is_a_line_for_each_session(screen):
    assert screen("state compliance") == ["No session to count yet."]
    screen("state fire verify --session one")
    assert screen("state compliance") == [
        "one  temperance missing  verify pass",
        "1 of 2 gates met (50%) in 1 session.",
    ]


def test_instantiate_names_the_steps(screen):
    screen("state put stack-template t", {"steps": [{"id": "{{stack}}-a"}, {"id": "{{stack}}-b"}]})
    assert screen("state instantiate t v2") == ["✓ Made stack v2 with 2 steps", "  v2-a, v2-b"]


def test_migrate_names_what_it_found(screen, repo):
    assert screen("state migrate")[0] == "Nothing to migrate."
    repo.write("docs/whereami.md", "phase: Build\n")
    repo.write("substrate.config.md", "Only prose.\n")
    assert screen("state migrate")[:3] == [
        "✓ Migrated whereami to docs/whereami.json",
        "  The original is docs/whereami.before-migration.md",
        "✗ malformed  substrate-config",
    ]
    assert screen("state migrate whereami") == ["✓ whereami is already JSON"]
