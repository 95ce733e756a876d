"""Workflow state: its kinds, the rules of a write, and its tools."""

import re

import pytest
import yaml
from jsonschema import Draft202012Validator

from support import ToolError
from support.driver import ACTOR, split_record
from support.records import TIMESTAMP, pick, replaced_by
from support.state import EXAMPLES, SETTINGS, address, errors, get, put, refused_put

BANNER = "<!-- AUTO-GENERATED — edit JSON, not this file -->"
WRITE_ONCE = ["chronicle", "discovery", "session", "marker", "template-instance"]
LIFECYCLES = {
    "iteration-bet": ["active", "closed"],
    "stack": ["created", "branches-resolved", "merged"],
    "step": ["pending", "in_progress", "completed"],
    "task": ["open", "in_progress", "done"],
    "deferred-action": ["open", "claimed", "resolved"],
    "inbox-work-item": ["open", "claimed", "resolved"],
    "input-artifact": ["created", "consumed"],
    "session": ["started", "compacted", "ended"],
}


def test_every_kind_has_a_versioned_schema_and_an_example(direct):
    kinds = direct.json("state", "kinds")
    assert set(pick(kinds, "kind")) == {*EXAMPLES, "gate"}
    assert [row["kind"] for row in kinds if row["writeOnce"]] == WRITE_ONCE
    for kind in pick(kinds, "kind"):
        schema = direct.json("state", "schema", kind)
        Draft202012Validator.check_schema(schema)
        assert schema["$id"] == f"urn:strauss-kb:state:v1:{kind}"


@pytest.mark.parametrize("kind", EXAMPLES)
def test_each_kind_round_trips(direct, kind):
    path, fields = EXAMPLES[kind]
    fields, file = fields | {"our_own": ["kept"]}, direct.root / path
    body = {"body": "# Notes\n\nText.\n"} if file.suffix == ".md" else {}

    written = put(direct, kind, **fields, **body)

    assert written == get(direct, kind)
    assert fields.items() <= written["data"].items()
    assert written.get("body", "").strip() == body.get("body", "").strip()
    on_disk = split_record(file)[0] if body else yaml.safe_load(file.read_text())
    assert on_disk == written["data"]
    assert pick(direct.json("state", "list", kind), "path") == [path]
    assert direct.json("state", "validate") == []


@pytest.mark.parametrize(
    ("kind", "folder"),
    [
        ("chronicle", "docs/chronicle"),
        ("chronicle", "docs/session-logs"),
        ("deferred-action", "docs/deferred-actions/completed"),
    ],
)
def test_other_documented_folders_are_read(direct, repo, kind, folder):
    repo.write(f"{folder}/a.md", "---\ntitle: Elsewhere\n---\n")
    assert get(direct, kind)["data"]["title"] == "Elsewhere"


def test_init_keeps_the_settings_that_are_there(direct, repo):
    assert direct.json("state", "init")["created"]
    repo.write(SETTINGS, '{"gates": ["review"]}')
    assert not direct.json("state", "init")["created"]
    assert (repo / SETTINGS).read_text() == '{"gates": ["review"]}'


# Writing


def test_set_renders_the_view_and_says_who_wrote(kb):
    kb.json("state", "set", "whereami", "phase", "Inception")
    data = kb.json("state", "set", "whereami", "subsystem_phases.api", "Transition")["data"]

    assert (data["phase"], data["subsystem_phases"]) == ("Inception", {"api": "Transition"})
    assert data["last_updated"]["by"] == ACTOR
    view = (kb.root / "docs/whereami.md").read_text()
    assert view.startswith(BANNER) and "Transition" in view


@pytest.mark.parametrize(
    ("field", "typed", "value"),
    [
        ("title", "1.10", "1.10"),
        ("title", "true", "true"),
        ("title", "[1]", "[1]"),
        ("parallel_safe", "true", True),
        ("pr", "12", 12),
        ("affects", '["a.py"]', ["a.py"]),
        ("affects", "a.py", ["a.py"]),
        ("branch", "null", None),
    ],
)
def test_set_reads_a_value_by_its_field(direct, field, typed, value):
    put(direct, "step", branch="main")
    assert direct.json("state", "set", "step", "a", field, typed)["data"].get(field) == value


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("step", "---\r\n# Why\r\ntitle: Old\r\nstatus: pending  # so far\r\n---\r\nText  \r\n"),
        ("bassclef-platform", "# Why\ntitle: Old\nports: [80,  443]  # both\n"),
    ],
)
def test_set_keeps_every_other_byte(direct, repo, kind, text):
    file = repo.write(EXAMPLES[kind][0], text)
    direct.json("state", "set", *address(kind), "title", "New")
    assert file.read_bytes() == text.replace("Old", "New").encode()


def test_put_without_a_body_keeps_the_text(direct):
    put(direct, "step", branch="main", body="Keep this.")
    replaced = put(direct, "step", title="New")
    assert replaced["data"] == {"title": "New", "status": "pending"}
    assert replaced["body"].strip() == "Keep this."


def test_set_body_writes_the_text(direct):
    before = put(direct, "step", body="Old.")
    after = direct.json("state", "set", "step", "a", "body", "New.")
    assert (after["data"], after["body"].strip()) == (before["data"], "New.")


def test_what_get_prints_can_be_put_back(direct):
    got = put(direct, "step", title="Old", body="Text.")
    got["data"]["title"] = "New"
    assert direct.json("state", "put", "step", "a", stdin=got) == got


def test_an_untidy_file_is_worked_on_and_mended_a_field_at_a_time(direct, repo):
    untidy = "affects: a.py\nbranch:\nreferences: [{type: ticket, id: 7}]"
    repo.write("docs/workunits/a.md", f"---\n{untidy}\n---\n")

    claimed = direct.run("state", "claim", "step", "a")
    assert claimed.code == 0 and "3 earlier faults" in claimed.stderr
    assert "boolean" in direct.refuses("state", "set", "step", "a", "parallel_safe", "maybe")
    assert "affects" in refused_put(direct, "step", affects="a.py")
    for field, value in [("affects", "a.py"), ("branch", "main"), ("references", "null")]:
        assert direct.run("state", "set", "step", "a", field, value).code == 0
    assert direct.json("state", "validate") == []


def test_a_move_to_the_same_status_supersedes_nothing(direct):
    session = put(direct, "session")
    assert direct.json("state", "transition", "session", "a", "started") == session


def test_a_view_never_replaces_handwriting_and_the_json_is_not_written_alone(direct, repo):
    repo.write("docs/whereami.md", "# Ours\n\nphase: Inception\n")
    assert "state migrate" in refused_put(direct, "whereami", phase="Construction")


def test_an_edited_view_is_a_finding(direct, repo):
    put(direct, "whereami", phase="Inception")
    repo.write("docs/whereami.md", f"{BANNER}\n\nphase: Transition\n")
    assert pick(direct.json("state", "validate"), "check") == ["state_view"]
    assert get(direct, "whereami")["data"]["phase"] == "Inception"


@pytest.mark.parametrize("kind", LIFECYCLES)
def test_a_lifecycle_runs_forward_only(direct, kind):
    first, *later = LIFECYCLES[kind]
    assert put(direct, kind, title="A")["status"] == first
    for status in later:
        direct.json("state", "transition", kind, "a", status)
        assert get(direct, kind)["status"] == status
    assert "final" in direct.refuses("state", "transition", kind, "a", first)


def test_no_verb_skips_a_status(direct):
    put(direct, "step")
    for message in (
        direct.refuses("state", "transition", "step", "a", "completed"),
        direct.refuses("state", "set", "step", "a", "status", "completed"),
        refused_put(direct, "step", status="completed"),
    ):
        assert "from pending to completed" in message and "in_progress, abandoned" in message


def test_a_status_outside_the_lifecycle_can_be_mended(direct, repo):
    repo.write("docs/iteration-bets/a.md", "---\nstatus: filed\n---\n")
    assert pick(errors(direct), "check") == ["state_schema"]
    direct.json("state", "transition", "iteration-bet", "a", "closed")
    assert direct.json("state", "validate") == []


@pytest.mark.parametrize("kind", WRITE_ONCE)
def test_a_write_once_entity_is_corrected_by_a_newer_one(direct, kind):
    path, fields = EXAMPLES[kind]
    old = put(direct, kind, **fields)
    before = direct.files()[path]
    assert old["data"]["by"] == ACTOR and re.fullmatch(TIMESTAMP, old["data"]["at"])
    assert "supersedes" in refused_put(direct, kind, **fields)
    assert "write-once" in direct.refuses("state", "set", *address(kind), "title", "New")

    newer = put(direct, kind, "b", **fields, supersedes=old["id"])
    newest = put(direct, kind, "c", **fields, supersedes=newer["id"])

    assert get(direct, kind)["id"] == newest["id"]
    assert pick(direct.json("state", "list", kind), "id") == [newest["id"]]
    assert len(direct.json("state", "list", kind, "--all")) == 3
    assert direct.files()[path] == before


def test_a_correction_needs_something_to_correct(direct):
    assert "no discovery gone" in refused_put(direct, "discovery", supersedes="gone")


# References


@pytest.mark.parametrize(
    ("type", "path"),
    [
        ("chronicle", "docs/chronicle/x.md"),
        ("discovery", "design/discoveries/x.md"),
        ("adr", "architecture/decisions/x.md"),
        ("decomposition", "docs/decompositions/x.md"),
        ("spec", "docs/specs/x.md"),
        ("session", "docs/sessions/x.md"),
        ("iteration-bet", "docs/iteration-bets/x.md"),
        ("roadmap", "docs/roadmaps/x.md"),
    ],
)
def test_a_reference_must_resolve(direct, repo, type, path):
    references = [{"type": type, "id": "x", "anchor": "Decision"}]
    assert f"no {type} x" in refused_put(direct, "step", references=references)

    file = repo.write(path, "---\ntitle: X\n---\n")
    found = put(direct, "step", references=references)["references"]
    assert pick(found, "path", "anchor") == [(path, "Decision")]

    file.unlink()
    assert pick(errors(direct), "check", "file") == [("state_reference", "docs/workunits/a.md")]


def test_a_record_is_shown_with_its_standing_of_today(direct):
    references = [{"type": "record", "id": "fact.old"}]
    assert "no record fact.old" in refused_put(direct, "step", references=references)
    direct.put("fact.old")
    assert pick(put(direct, "step", references=references)["references"], "standing") == ["current"]
    direct.put("fact.old", **replaced_by(direct.put("fact.new")))
    assert pick(get(direct, "step")["references"], "standing") == ["superseded"]


# The tools


def test_the_tools_answer_as_the_verbs_do(kb):
    def write(action, **arguments):
        return kb.call("kb_state_write", action=action, arguments=arguments)

    write("init")
    write("put", kind="step", id="a", data={"title": "A"})
    write("set", kind="step", words=["a", "branch", "main"])
    claimed = write("claim", kind="step", id="a")

    assert (claimed["data"]["branch"], claimed["data"]["claimed_by"]) == ("main", ACTOR)
    for action, arguments in [("get", {"kind": "step", "id": "a"}), ("list", {}), ("validate", {})]:
        answer = kb.call("kb_state_read", action=action, arguments=arguments)
        assert answer == kb.json("state", action, *arguments.values())


def test_the_tools_take_a_field_and_a_status_by_name(direct):
    def write(action, **arguments):
        return direct.call("kb_state_write", action=action, arguments=arguments)["data"]

    put(direct, "step")
    write("set", kind="step", id="a", field="affects", value=["a.py"])
    moved = write("transition", kind="step", id="a", status="abandoned")
    assert moved == {"affects": ["a.py"], "status": "abandoned"}
    assert write("set", kind="whereami", field="phase", value="Inception")["phase"] == "Inception"


@pytest.mark.parametrize(
    ("tool", "action", "arguments", "code"),
    [
        ("kb_state_read", "release", {"kind": "step", "id": "a"}, "invalid-input"),
        ("kb_state_read", "get", {"kind": "step", "name": "a"}, "invalid-input"),
        ("kb_state_read", "get", {"kind": "step", "id": "b"}, "not-found"),
        ("kb_state_write", "claim", {"kind": "step", "id": "a"}, "conflict"),
        ("kb_state_write", "set", {"kind": "step", "id": "a", "field": "pr"}, "invalid-input"),
    ],
)
def test_a_tool_refuses_with_a_code(direct, tool, action, arguments, code):
    put(direct, "step", status="in_progress")
    with pytest.raises(ToolError) as refusal:
        direct.call(tool, action=action, arguments=arguments)
    assert refusal.value.code == code
