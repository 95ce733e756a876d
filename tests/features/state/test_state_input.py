"""Bad input to workflow state, and what a workspace may configure."""

import json

import pytest
import yaml

from support.records import pick
from support.remotes import hang_up, hosting
from support.state import (
    EXAMPLES,
    SETTINGS,
    configure,
    errors,
    put,
    refused_put,
)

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
