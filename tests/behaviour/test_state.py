"""Workflow state: its kinds, the rules of a write, and what a workspace may configure."""

import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml
from jsonschema import Draft202012Validator

from support import CliKb, ToolError
from support.driver import ACTOR, split_record
from support.records import TIMESTAMP, pick, replaced_by
from support.remotes import hang_up, hosting

CLAIMANTS = 16
BANNER = "<!-- AUTO-GENERATED — edit JSON, not this file -->"
SETTINGS = ".strauss/state.json"
EXAMPLES = {
    "whereami": ("docs/whereami.json", {"phase": "Construction", "active_agents": ["builder"]}),
    "substrate-config": ("substrate.config.json", {"deploy_targets": {"prod": False}}),
    "preview-state": ("docs/preview-state/a.json", {"current_tier": 2, "status": "shown"}),
    "roadmap": ("docs/roadmaps/a.md", {"next_work_units": [{"id": "b", "status": "pending"}]}),
    "iteration-bet": ("docs/iteration-bets/a.md", {"appetite": "2 weeks", "tickets": [7]}),
    "stack": ("docs/stacks/a.md", {"steps": ["b", "007"]}),
    "step": ("docs/workunits/a.md", {"branch": "1.10", "pr": 12, "parallel_safe": True}),
    "task": (".strauss/tasks/a.md", {"title": "no", "affects": ["src/a.py"]}),
    "decomposition": ("docs/decompositions/a.md", {"authored": "2026-08-08", "wu": 5}),
    "chronicle": ("chronicle/a.md", {"session": "s1", "outcome": "green"}),
    "discovery": ("design/discoveries/a.md", {"title": "Café: 🔑 # one"}),
    "deferred-action": ("docs/deferred-actions/a.md", {"resolves_when": "One\n---\nTwo\n"}),
    "persona": ("docs/personas/a.md", {"goals": ["Ship on Friday"]}),
    "session": ("docs/sessions/a.json", {"agent": "builder", "continued_as": None}),
    "marker": ("state/markers/verify/a.json", {"gate": "verify", "outcome": "pass"}),
    "inbox-work-item": ("state/inbox/a.json", {"to": "reviewer", "payload": {"pr": 12}}),
    "input-artifact": ("docs/input-artifacts/a.json", {"type": "text", "content": "Hello"}),
    "stack-template": ("state/stack-templates/a.json", {"steps": [{"id": "b"}]}),
    "template-instance": ("state/template-instances/a.json", {"template": "t", "stack": "s"}),
    "substrate-hardening": ("state/substrate-hardening/inventory.json", {"items": [{"n": 1}]}),
    "bassclef-platform": ("bassclef-platform.yml", {"organization": "on", "ports": [80]}),
}
SINGLETONS = {"whereami", "substrate-config", "substrate-hardening", "bassclef-platform"}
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


def address(kind, name="a"):
    return [kind] if kind in SINGLETONS else [kind, f"verify/{name}" if kind == "marker" else name]


def put(kb, kind, name="a", **fields):
    return kb.json("state", "put", *address(kind, name), stdin=fields)


def get(kb, kind, name="a"):
    return kb.json("state", "get", *address(kind, name))


def refused_put(kb, kind, name="a", **fields):
    return kb.refuses("state", "put", *address(kind, name), stdin=fields)


def configure(repo, **kinds):
    repo.write(SETTINGS, json.dumps({"kinds": kinds}))


def errors(kb):
    return kb.json("state", "validate", code=1)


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


# Claims


@pytest.mark.parametrize("through_daemon", [(True,), (False,), (True, False)], ids=str)
def test_one_of_sixteen_processes_wins_a_claim(direct, env, shared_daemon, through_daemon):
    def claim(number):
        daemon = shared_daemon if through_daemon[number % len(through_daemon)] else None
        start.wait()
        return CliKb(direct.root, env, daemon).run(
            "state", "claim", "step", "a", actor=f"agent:n{number}"
        )

    put(direct, "step")
    start = threading.Barrier(CLAIMANTS)

    with ThreadPoolExecutor(CLAIMANTS) as pool:
        outcomes = list(pool.map(claim, range(CLAIMANTS)))

    (winner,) = [f"agent:n{number}" for number, each in enumerate(outcomes) if each.code == 0]
    assert get(direct, "step")["data"]["claimed_by"] == winner
    assert sum(f"claimed by {winner};" in each.stderr for each in outcomes) == CLAIMANTS - 1


@pytest.mark.parametrize("kind", ["step", "task", "deferred-action", "inbox-work-item"])
def test_a_released_claim_can_be_taken(direct, kind):
    unclaimed = put(direct, kind, title="A")
    assert "not claimed" in direct.refuses("state", "release", kind, "a")
    direct.json("state", "claim", kind, "a")
    assert "already claimed" in direct.refuses("state", "claim", kind, "a")

    assert direct.json("state", "release", kind, "a") == unclaimed
    taken = direct.json("state", "claim", kind, "a", actor="agent:other")
    assert taken["data"]["claimed_by"] == "agent:other"


def test_anothers_claim_is_taken_away_only_by_force(direct):
    put(direct, "step")
    direct.json("state", "claim", "step", "a", actor="agent:other")

    assert "--force" in direct.refuses("state", "release", "step", "a")
    assert "state release" in direct.refuses("state", "transition", "step", "a", "pending")
    assert "state release" in direct.refuses("state", "set", "step", "a", "status", "pending")
    assert "state release" in refused_put(direct, "step", status="pending")
    assert "agent:other" in direct.refuses("state", "transition", "step", "a", "in_progress")
    assert put(direct, "step", claimed_by=ACTOR)["data"]["claimed_by"] == "agent:other"

    assert direct.json("state", "release", "step", "a", "--force")["status"] == "pending"


@pytest.mark.parametrize("status", ["completed", "abandoned"])
def test_anothers_claim_is_ended_only_by_force(direct, status):
    put(direct, "step")
    direct.json("state", "claim", "step", "a", actor="agent:other")

    for message in (
        direct.refuses("state", "transition", "step", "a", status),
        direct.refuses("state", "set", "step", "a", "status", status),
        refused_put(direct, "step", status=status, claimed_by=ACTOR),
    ):
        assert "claimed by agent:other" in message and "transition --force" in message

    assert direct.json("state", "transition", "step", "a", status, "--force")["status"] == status


@pytest.mark.parametrize(
    ("kind", "path", "status"),
    [
        ("step", "docs/workunits/a.md", "completed"),
        ("step", "docs/workunits/a.md", "done"),
        ("deferred-action", "docs/deferred-actions/completed/a.md", "active"),
    ],
)
def test_finished_work_cannot_be_claimed(direct, repo, kind, path, status):
    repo.write(path, f"---\nstatus: {status}\n---\n")
    assert "finished" in direct.refuses("state", "claim", kind, "a")


def test_a_claim_waits_for_its_dependencies(direct):
    put(direct, "step")
    put(direct, "step", "b", depends_on=["a"])
    direct.json("state", "claim", "step", "a")
    assert "depends on a" in direct.refuses("state", "claim", "step", "b")
    direct.json("state", "transition", "step", "a", "completed")
    assert direct.json("state", "claim", "step", "b")["status"] == "in_progress"


def test_a_missing_dependency_is_named(direct):
    put(direct, "step", depends_on=["typo"])
    assert "depends on typo, which does not exist" in direct.refuses("state", "claim", "step", "a")
    found = direct.json("state", "validate")
    assert pick(found, "check", "severity") == [("state_reference", "warning")]


def test_any_final_status_but_abandoned_meets_a_dependency(direct, repo):
    moves = {"new": ["taken", "shipped", "abandoned"]}
    configure(repo, step={"lifecycle": {"initial": "new", "claimed": "taken", "moves": moves}})
    for status in ("shipped", "abandoned"):
        put(direct, "step", status, status=status)
        put(direct, "step", f"after-{status}", depends_on=[status])
    assert direct.json("state", "claim", "step", "after-shipped")["status"] == "taken"
    assert "which is abandoned" in direct.refuses("state", "claim", "step", "after-abandoned")


def test_a_claim_waits_for_its_gates(direct):
    put(direct, "step", gates=["verify"])
    put(direct, "marker", gate="verify", outcome="fail", step="a")
    assert "verify" in direct.refuses("state", "claim", "step", "a")
    put(direct, "marker", "b", gate="verify", outcome="pass", step="a", supersedes="verify/a")
    assert direct.json("state", "claim", "step", "a")["status"] == "in_progress"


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


# Bad input


@pytest.mark.parametrize(
    ("kind", "fields", "words"),
    [
        ("step", {"status": "doing"}, "status: in_progress"),
        ("step", {"affects": ["a.py", 1]}, "affects[1]: string"),
        ("step", {"references": [{"type": "ticket", "id": 7}]}, "ticket record"),
        ("task", {}, "title required"),
        ("marker", {"gate": "verify", "outcome": "ok"}, "outcome: skip"),
        ("whereami", {"last_updated": []}, "last_updated: object"),
    ],
)
def test_a_violation_names_the_file_the_field_and_what_is_allowed(direct, kind, fields, words):
    message = refused_put(direct, kind, **fields)
    assert all(word in message for word in [EXAMPLES[kind][0], *words.split()]), message


@pytest.mark.parametrize("kind", ["step", "marker"])
@pytest.mark.parametrize("id_", ["../a", "a/../../b", "a/..", "..", ".git", "a\nb", "a" * 300])
def test_an_id_cannot_leave_its_folder(direct, kind, id_):
    assert f"not a {kind} id" in direct.refuses("state", "put", kind, id_, stdin=EXAMPLES[kind][1])
    assert f"not a {kind} id" in direct.refuses("state", "get", kind, id_)


@pytest.mark.parametrize(
    ("line", "stdin", "hint"),
    [
        ("get stpe a", None, "step"),
        ("get step", None, "give an id"),
        ("get step b", None, "no step b"),
        ("put step b", "{", "JSON"),
        ("put step b", "[]", "object"),
        ("put step README", "{}", "another id"),
        ("put gate verify", "{}", "state fire"),
        ("set step a title", None, "ID FIELD VALUE"),
        ("transition roadmap a done", None, "no lifecycle"),
        ("claim roadmap a", None, "step"),
        ("claim task a", None, "Did you mean roadmap a?"),
        ("get gate", None, "give an id"),
        ("set step a title. x", None, "not a field"),
        ("set step a affects [a.py,", None, "array"),
        ("set whereami phase In Review", None, "quotes"),
    ],
)
def test_a_mistake_gets_one_line(direct, line, stdin, hint):
    put(direct, "step")
    put(direct, "roadmap")
    assert hint in direct.refuses("state", *line.split(), stdin=stdin)


@pytest.mark.parametrize(
    ("line", "hint"),
    [
        ("set whereami phse Inception", "Did you mean phase?"),
        ("list step --status in-progress", "in_progress"),
        ("init", "`strauss-kb init`"),
    ],
)
def test_a_likely_slip_gets_a_notice(direct, line, hint):
    done = direct.run("state", *line.split())
    assert done.code == 0 and hint in done.stderr


def test_a_file_whose_name_is_no_id_is_named(direct, repo):
    for name in ("my step.md", "README.md", ".#a.md", "a picture.png"):
        repo.write(f"docs/workunits/{name}", "---\ntitle: A\n---\n")
    assert "my step.md" in direct.run("state", "list").stderr
    assert pick(errors(direct), "check", "file") == [("state_parse", "docs/workunits/my step.md")]


def test_what_could_not_be_read_back_is_not_written(direct):
    assert "1 MiB" in refused_put(direct, "step", body="x" * 2**20)


@pytest.mark.parametrize(
    ("kind", "content"),
    [
        ("step", "---\ntitle: [\n---\n"),
        ("step", "---\n- a list\n---\n"),
        ("step", b"---\ntitle: \xff\n---\n"),
        ("inbox-work-item", ""),
        ("inbox-work-item", "[]"),
        ("inbox-work-item", "<<<<<<< HEAD\n{}\n"),
        pytest.param("inbox-work-item", '{"a":' * 5000 + "1" + "}" * 5000, id="deep"),
    ],
)
def test_one_malformed_file_never_hides_the_rest(direct, repo, kind, content):
    path = EXAMPLES[kind][0]
    repo.write(path, content)
    put(direct, kind, "b")

    listed = direct.run("state", "list")

    assert pick(json.loads(listed.stdout), "id") == ["b"] and path in listed.stderr
    assert pick(errors(direct), "check", "file") == [("state_parse", path)]
    assert path in refused_put(direct, kind)


# A workspace's own kinds


def test_a_workspace_adds_a_kind(direct, repo):
    repo.write("risk.json", '{"required": ["owner"]}')
    lifecycle = {"initial": "seen", "claimed": "owned", "moves": {"seen": ["owned"]}}
    risk = {"path": "risks/{id}.yml", "shape": "yaml", "schema": "risk.json"}
    configure(repo, risk=risk | {"lifecycle": lifecycle})

    assert "owner" in refused_put(direct, "risk")
    put(direct, "risk", owner="ops")
    direct.json("state", "claim", "risk", "a")
    assert yaml.safe_load((repo / "risks/a.yml").read_text())["status"] == "owned"


def test_a_workspace_overrides_a_schema_and_keeps_the_rest_of_the_row(direct, repo):
    put(direct, "step")
    number = {"$defs": {"n": {"type": "integer"}}, "properties": {"pr": {"$ref": "#/$defs/n"}}}
    configure(repo, step={"schema": number | {"required": ["pr"]}})

    assert pick(errors(direct), "check", "file") == [("state_schema", "docs/workunits/a.md")]
    assert "integer" in refused_put(direct, "step", pr="12")
    assert put(direct, "step", pr=12)["status"] == "pending"


@pytest.mark.parametrize("keyword", ["$ref", "$dynamicRef"])
def test_a_remote_ref_is_never_fetched(direct, repo, keyword):
    put(direct, "step")
    with hosting(hang_up) as host:
        configure(repo, step={"schema": {keyword: f"http://{host.address}/step.json"}})
        assert "none is fetched" in refused_put(direct, "step")
        assert pick(errors(direct), "check") == ["state_settings"]
    assert host.connections == 0


@pytest.mark.parametrize("schema", [{"type": "text"}, {"$ref": "#"}, {"properties": []}])
def test_an_unusable_schema_stops_its_own_kind_only(direct, repo, schema):
    configure(repo, step={"schema": schema})
    assert "unusable" in refused_put(direct, "step")
    assert put(direct, "stack")["status"] == "created"


@pytest.mark.parametrize(
    "row",
    [
        {"path": "../{id}.json"},
        {"path": "OUTSIDE/{id}.json"},
        {"path": ".git/{id}.json"},
        {"path": "sub/.GIT/{id}.json"},
        {"path": "{id}/a.json"},
        {"path": "scripts/{id}.sh"},
        {"path": ".strauss/kb/{id}.md", "shape": "markdown"},
        {"path": "risks/{id}.json", "also": ["../{id}.json"]},
        {"path": "risks/{id}.json", "schema": "../risk.json"},
        {"pth": "risks/{id}.json"},
    ],
    ids=str,
)
def test_settings_name_only_state_files_in_the_work_tree(direct, repo, tmp_path, row):
    configure(repo, risk=json.loads(json.dumps(row).replace("OUTSIDE", str(tmp_path))))
    assert f"{SETTINGS}: kinds.risk" in refused_put(direct, "risk")
    assert pick(errors(direct), "check") == ["state_settings"]
    assert not list(tmp_path.rglob("a.json"))


@pytest.mark.parametrize("target", ["../outside", ".git/inside"])
@pytest.mark.parametrize("link", ["state/inbox", "state/inbox/a.json"])
def test_a_symlink_out_of_the_work_tree_is_not_followed(direct, repo, link, target):
    file = repo.write(f"{target}/a.json", '{"title": "Private"}')
    (repo / link).parent.mkdir(parents=True)
    (repo / link).symlink_to(file if link.endswith(".json") else file.parent)

    assert direct.json("state", "list") == []
    assert pick(errors(direct), "check") == ["state_parse"]
    assert "Private" not in direct.fails("state", "get", "inbox-work-item", "a")
    refused_put(direct, "inbox-work-item")
    assert file.read_text() == '{"title": "Private"}'


def test_a_schema_is_not_read_through_a_symlink_that_leaves(direct, repo):
    (repo / "step.json").symlink_to(repo.write("../step.json", '{"title": "Private"}'))
    configure(repo, step={"schema": "step.json"})
    assert "step.json" in direct.fails("state", "schema", "step")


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
