"""What holds between entities: parents, circles, blocks, roadmaps and short references."""

import json

import pytest

from support.state import SETTINGS, configure, errors, get, put, refused_put


@pytest.fixture
def kb(direct):
    direct.json("init", "--json")
    direct.json("state", "init")
    return direct


def notes(kb, code=0):
    return [(f["severity"], f["note"]) for f in kb.json("state", "validate", code=code)]


@pytest.mark.parametrize(
    ("kind", "field", "value", "target"),
    [
        ("iteration-bet", "parent_roadmap", "q3", "docs/roadmaps/q3.md"),
        ("iteration-bet", "parent_roadmap", "../roadmaps/q3.md#may", "docs/roadmaps/q3.md"),
        ("iteration-bet", "stack_manifest", "docs/stacks/s.md", "docs/stacks/s.md"),
        ("iteration-bet", "parent_canvas", "plan", "strategy/canvases/plan.md"),
        ("iteration-bet", "session_board", "monday", "docs/sessions/monday.md"),
        ("roadmap", "bets", ["b"], "docs/iteration-bets/b.md"),
        ("stack", "bet", "b", "docs/iteration-bets/b.md"),
        ("step", "stack", "s", "docs/stacks/s.md"),
        ("step", "depends_on", ["b"], "docs/workunits/b.md"),
    ],
)
def test_a_field_that_leads_nowhere_is_named(kb, repo, kind, field, value, target):
    done = kb.run("state", "put", kind, "a", stdin={field: value})
    assert done.code == 0 and f"{field}: there is no" in done.stderr
    [(severity, note)] = notes(kb)
    assert severity == "warning" and f"{field}: there is no" in note
    assert kb.run("state", "set", kind, "a", "title", "Again").stderr == ""
    repo.write(target, "---\n---\n")
    assert notes(kb) == []


@pytest.mark.parametrize("length", [1, 2, 4])
def test_the_write_that_closes_a_circle_is_refused(kb, length):
    for number in range(length):
        put(kb, "step", f"s{number}", depends_on=[f"s{number - 1}"] * bool(number))
    last = f"s{length - 1}"
    assert f"{last} leads back to s0" in kb.refuses(
        "state", "set", "step", "s0", "depends_on", last
    )
    assert "leads back" in refused_put(kb, "step", "s0", depends_on=[last])


def test_a_circle_from_a_merge_is_named_and_can_be_mended_by_steps(kb, repo):
    for id_, needs in {"a": "[b, c]", "b": "[a]", "c": "[a]", "bystander": "[a]"}.items():
        repo.write(f"docs/workunits/{id_}.md", f"---\ndepends_on: {needs}\n---\n")
    assert [f["conceptId"] for f in errors(kb)] == ["step/a", "step/a", "step/b", "step/c"]
    kb.json("state", "set", "step", "a", "depends_on", "c")
    kb.json("state", "transition", "step", "c", "abandoned")
    assert notes(kb) == []


def test_corrections_that_cancel_each_other_are_named(kb, repo):
    for id_, other in ("ab", "ba"):
        repo.write(f"design/discoveries/{id_}.md", f"---\nsupersedes: {other}\n---\n")
    assert [f["check"] for f in errors(kb)] == ["state_circle"] * 2


def test_only_claim_and_release_change_a_holder(kb):
    put(kb, "step")
    for _ in ("unclaimed", "claimed"):
        for field in ("claimed_by", "claimed_at"):
            assert "`state claim`" in kb.refuses("state", "set", "step", "a", field, "agent:other")
        kb.run("state", "claim", "step", "a")
    assert "`state release`" in kb.refuses("state", "set", "step", "a", "claimed_by", "null")
    replaced = kb.run("state", "put", "step", "a", stdin={"claimed_by": "agent:other"})
    assert "claimed_by was not taken" in replaced.stderr
    assert "absent already" in kb.run("state", "set", "step", "a", "pr", "null").stderr
    assert "already" in kb.run("state", "set", "step", "a", "status", "in_progress").stderr


@pytest.mark.parametrize("kind", ["step", "task"])
def test_blocked_work_says_why_until_that_is_lifted(kb, kind):
    put(kb, kind, title="Deploy")
    put(kb, kind, "free", title="Other")
    assert f"set {kind} a blocked REASON" in kb.refuses("state", "transition", kind, "a", "blocked")
    kb.json("state", "set", kind, "a", "blocked", "No key")
    [row] = kb.json("state", "list", "--status", "blocked")
    assert (row["id"], row["blocked"]) == ("a", "No key")
    assert "Other" not in kb.text("context")
    for verb in ("context", "brief"):
        assert "Deploy · blocked: No key" in kb.text(verb)
    assert "is blocked: No key" in kb.refuses("state", "claim", kind, "a")
    kb.json("state", "set", kind, "a", "blocked", "null")
    assert kb.json("state", "claim", kind, "a")["status"] == "in_progress"
    assert kb.text("context") == ""


def test_a_roadmap_follows_its_steps_once_it_is_derived(kb, repo):
    def shown():
        data = get(kb, "roadmap")["data"]
        assert data["next_work_units"][1] == {"id": "later", "status": "idea"}
        return data["next_work_units"][0]["status"], data["last_event"]["event"]

    put(kb, "step", "cache")
    rows = [{"id": "cache", "status": "pending"}, {"id": "later", "status": "idea"}]
    put(kb, "roadmap", next_work_units=rows, body="The plan.")
    kb.json("state", "claim", "step", "cache")
    assert get(kb, "roadmap")["data"] == {"next_work_units": rows}
    kb.json("state", "recompute", "roadmap", "a")
    assert shown() == ("in_progress", "task-claimed")
    for verb, rest, expected in [
        ("release", [], ("pending", "task-released")),
        ("claim", [], ("in_progress", "task-claimed")),
        ("set", ["blocked", "No key"], ("blocked", "task-blocked")),
        ("set", ["blocked", "null"], ("in_progress", "task-unblocked")),
        ("transition", ["completed"], ("completed", "task-completed")),
    ]:
        kb.json("state", verb, "step", "cache", *rest)
        assert shown() == expected
    assert notes(kb) == [] and get(kb, "roadmap")["body"] == "The plan.\n"
    repo.write("docs/workunits/cache.md", "---\nstatus: abandoned\n---\n")
    assert [f["check"] for f in errors(kb)] == ["state_derived"]
    kb.json("state", "recompute")
    assert shown() == ("abandoned", "task-abandoned")


@pytest.mark.parametrize("short", ["ADR-015", "adr-15", 15, "ADR-015-schemas"])
def test_an_adr_goes_by_its_number(kb, repo, short):
    path = "architecture/decisions/ADR-015-schemas-first.md"
    repo.commit({path: "", "architecture/decisions/ADR-0150-other.md": ""})
    references = [{"type": "adr", "id": short}]
    assert put(kb, "step", references=references)["references"][0]["path"] == path
    repo.commit()
    (repo / path).unlink()
    assert "there is no adr" in kb.text("check", "--since", "HEAD", code=1)


def test_a_number_that_two_adrs_share_is_refused(kb, repo):
    for name in ("0015-one", "0015-two"):
        repo.write(f"docs/adrs/{name}.md", "")
    message = refused_put(kb, "step", references=[{"type": "adr", "id": "ADR-015"}])
    assert "0015-one.md" in message and "0015-two.md" in message


SLOW, TEXT = "^(a|aa)+$", "a" * 90 + "!"
DRAFT_7 = "http://json-schema.org/draft-07/schema#"


@pytest.mark.parametrize(
    "schema",
    [
        {"properties": {"title": {"pattern": SLOW}}},
        {"properties": {"title": {"$schema": DRAFT_7, "pattern": SLOW}}},
        {"propertyNames": {"pattern": SLOW}},
        {"patternProperties": {SLOW: {}}},
        {"additionalProperties": False, "patternProperties": {SLOW: {}}},
        {"unevaluatedProperties": False, "allOf": [{"patternProperties": {SLOW: {}}}]},
    ],
)
def test_a_pattern_that_backtracks_is_stopped_and_named(kb, repo, monkeypatch, schema):
    monkeypatch.setattr("strauss_kb.features.state.patterns.MAX_SECONDS", 0.02)
    configure(repo, task={"schema": schema})
    assert f"the pattern {SLOW} ran for over" in refused_put(kb, "task", title=TEXT, **{TEXT: 1})


@pytest.mark.parametrize(
    ("pattern", "title", "says"),
    [
        (r"^(\w+\s?)+$", "Put the shared cache behind the gateway of each region.", "not match"),
        (r"^(?!WIP)", "WIP cache", "not match"),
        (r"(a{500}){500}", "a", "repeats too much"),
        (r"a{99999999999}", "a", "repeats too much"),
        (r"(", "a", "properties.title.pattern"),
    ],
)
def test_a_pattern_gives_its_answer_or_is_named(kb, repo, pattern, title, says):
    configure(repo, task={"schema": {"properties": {"title": {"pattern": pattern}}}})
    assert says in refused_put(kb, "task", title=title)
    assert says != "not match" or put(kb, "task", title="Café au lait")


@pytest.mark.parametrize("line", ["outcome: fail", "Outcome: FAIL", "- outcome: failed (2 tests)"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_failure_in_free_text_is_no_pass(kb, repo, line, newline):
    repo.write("state/markers/verify/a.marker", newline.join(["by: me", line, ""]))
    repo.write("docs/whereami.md", newline.join(["phase: One", "note: Two", ""]))
    assert [row["status"] for row in kb.json("state", "list", "gate")] == ["fail"]
    assert get(kb, "whereami")["data"] == {"phase": "One", "note": "Two"}


def test_markers_go_by_the_instant_and_not_by_its_spelling(kb):
    put(kb, "marker", "early", gate="verify", outcome="pass", at="2026-03-14T14:00:00+05:30")
    put(kb, "marker", "late", gate="verify", outcome="fail", at="2026-03-14 09:00:00Z")
    assert [row["status"] for row in kb.json("state", "list", "gate")] == ["fail"]


MARKER, PASSED = "state/markers/verify/a.json", {"gate": "verify", "outcome": "pass"}


@pytest.mark.parametrize(
    ("path", "text", "says"),
    [
        ("docs/workunits/a.md", "---\ndependsOn: [b]\n---\n", "spell it depends_on"),
        ("docs/workunits/a.md", "---\nStatus: completed\n---\n", "spell it status"),
        (MARKER, json.dumps(PASSED | {"at": "14/03/2026"}), "14/03/2026 is not a date"),
        (MARKER, json.dumps(PASSED | {"gate": "Verify"}), "its folder is verify"),
        (SETTINGS, "// ours\n{}", "remove its comments"),
        (SETTINGS, "```json\n{}\n```", "remove its code fence"),
        (SETTINGS, "\n", "it is empty"),
    ],
)
def test_a_slip_in_a_file_is_named(kb, repo, path, text, says):
    repo.write(path, text)
    assert says in kb.run("state", "validate").stdout
