"""Gates, compliance, templates and derived files."""

import json

import pytest

FAN_OUT = {
    "parameters": {"services": {}, "goal": {"default": "upgrade"}},
    "stack": {"title": "{{goal}} {{services}}"},
    "steps": [
        {"id": "{{stack}}-plan", "body": "Plan the {{ goal }}."},
        {
            "id": "{{stack}}-{{item}}",
            "for_each": "services",
            "affects": ["src/{{item}}"],
            "depends_on": ["{{stack}}-plan"],
        },
        {"id": "test-{{item}}", "for_each": "services", "depends_on": ["{{stack}}-{{item}}"]},
        {"id": "{{stack}}-ship", "depends_on": ["test-{{item}}"]},
    ],
}


def put(kb, *address, **data):
    return kb.json("state", "put", *address, stdin=data)


def get(kb, *address):
    return kb.json("state", "get", *address)["data"]


def fire(kb, gate, **flags):
    return kb.json("state", "fire", gate, *(f"--{name}={value}" for name, value in flags.items()))


def gates(kb):
    return {row["id"]: row["status"] for row in kb.json("state", "list", "gate")}


def stale(kb):
    problems = json.loads(kb.run("state", "validate").stdout)
    return [each["file"] for each in problems if each["check"] == "state_derived"]


def test_a_later_marker_corrects_the_earlier_and_leaves_its_file(kb, repo):
    repo.git("switch", "--create", "feat/a")
    first = fire(kb, "verify", outcome="fail", note="two tests fail")
    before = (repo / first["path"]).read_bytes()
    assert gates(kb) == {"verify/feat/a": "fail"}
    second = fire(kb, "verify")
    fire(kb, "verify", branch="other", outcome="skip")
    assert gates(kb) == {"verify/feat/a": "pass", "verify/other": "skip"}
    assert second["data"]["supersedes"] == first["id"]
    assert (repo / first["path"]).read_bytes() == before


def test_a_step_waits_on_the_latest_marker_for_that_step(direct):
    put(direct, "step", "a", gates=["verify"])
    fire(direct, "verify")
    fire(direct, "verify", step="b")
    assert "waits on the gates verify" in direct.refuses("state", "claim", "step", "a")
    fire(direct, "verify", step="a", session="s1")
    fire(direct, "verify", step="a", session="s2", branch="other", outcome="fail")
    assert "waits on the gates verify" in direct.refuses("state", "claim", "step", "a")
    fire(direct, "verify", step="a", outcome="skip")
    assert direct.json("state", "claim", "step", "a")["status"] == "in_progress"


@pytest.mark.parametrize("gate", ["../out", "a/b", "migration"])
def test_a_gate_needs_a_plain_name_of_its_own(direct, gate):
    direct.refuses("state", "fire", gate)


def test_compliance_counts_the_last_sessions_or_branches(kb):
    assert kb.json("state", "compliance")["rate"] is None
    put(kb, "session", "idle")
    fire(kb, "verify", session="s1", step="a", outcome="fail")
    fire(kb, "verify", session="s1", step="b")
    fire(kb, "temperance", session="s1", outcome="fail")
    fire(kb, "temperance", session="s1")
    fire(kb, "verify", branch="fix", step="a")
    fire(kb, "temperance", branch="fix", outcome="skip")
    assert kb.json("state", "compliance") == {
        "rate": 0.5,
        "met": 3,
        "expected": 6,
        "sessions": [
            {"branch": "fix", "gates": {"temperance": "skip", "verify": "pass"}},
            {"session": "s1", "gates": {"temperance": "pass", "verify": "fail"}},
            {"session": "idle", "gates": {"temperance": "missing", "verify": "missing"}},
        ],
    }
    assert kb.json("state", "compliance", 2)["rate"] == 0.75
    assert kb.call("kb_state_read", action="compliance", arguments={"last": 1})["rate"] == 1
    assert "positive integer" in kb.fails("state", "compliance", "0")


def test_compliance_follows_the_settings_and_the_files(direct, repo):
    repo.write(".strauss/state.json", '{"gates": ["review"]}')
    repo.write("state/markers/migration/whereami-json-bootstrap-1.marker", "")
    repo.write("state/markers/review/broken.json", "{")
    repo.write("state/markers/review/feat-old.marker", "")
    marker = fire(direct, "review", outcome="fail")
    assert direct.json("state", "compliance")["rate"] == 0.5
    (repo / marker["path"]).unlink()
    assert direct.json("state", "compliance")["rate"] == 1
    assert "broken.json" in direct.run("state", "compliance").stderr


def test_gates_fired_is_computed_on_each_call(direct):
    fire(direct, "verify", session="s1")
    fire(direct, "diagnose", session="s2")
    written = put(direct, "chronicle", "day", session="s1", gates_fired=["invented"])
    assert written["data"]["gates_fired"] == ["verify"]
    fire(direct, "citation", session="s1")
    assert get(direct, "chronicle", "day")["gates_fired"] == ["citation", "verify"]


def test_a_stale_chronicle_is_superseded_and_not_rewritten(direct, repo):
    put(direct, "chronicle", "s1", derived_from=["marker"], body="It went well.")
    before = (repo / "chronicle/s1.md").read_bytes()
    fire(direct, "verify", session="s1")
    assert stale(direct) == ["chronicle/s1.md"]
    direct.json("state", "recompute")
    latest = direct.json("state", "get", "chronicle", "s1")
    assert (latest["data"]["gates_fired"], latest["body"].strip()) == (["verify"], "It went well.")
    assert (repo / "chronicle/s1.md").read_bytes() == before
    assert stale(direct) == []


def test_whereami_follows_bets_steps_and_claims(kb, repo):
    put(kb, "whereami", phase="Construction", note="By hand.")
    put(kb, "iteration-bet", "one")
    put(kb, "iteration-bet", "two", status="closed")
    put(kb, "step", "a")
    kb.json("state", "recompute")
    repo.write("docs/workunits/a.md", "---\nstatus: in_progress\nclaimed_by: agent:one\n---\n")
    assert stale(kb) == ["docs/whereami.json"]
    assert kb.json("state", "recompute")[0]["changed"] == ["active_agents", "step_counts"]
    wanted = {
        "phase": "Construction",
        "note": "By hand.",
        "iteration_bet": "one",
        "active_agents": ["agent:one"],
        "step_counts": {"in_progress": 1},
    }
    assert wanted.items() <= get(kb, "whereami").items()
    before = kb.files()
    kb.json("state", "recompute", "whereami")
    assert (kb.files(), stale(kb)) == (before, [])


def test_a_derived_whereami_moves_with_each_verb(kb):
    put(kb, "whereami", phase="Construction")
    put(kb, "step", "a")
    assert get(kb, "whereami") == {"phase": "Construction"}
    kb.json("state", "recompute")

    put(kb, "step", "b")
    put(kb, "iteration-bet", "one")
    kb.json("state", "claim", "step", "a", actor="agent:one")

    data = get(kb, "whereami")
    assert (data["iteration_bet"], data["active_agents"]) == ("one", ["agent:one"])
    assert data["step_counts"] == {"in_progress": 1, "pending": 1}
    assert set(data) <= set(kb.json("state", "schema", "whereami")["properties"])
    assert kb.json("state", "validate") == []


@pytest.mark.parametrize("broken", ["docs/whereami.json", "docs/whereami.md"])
def test_a_broken_whereami_holds_up_no_claim(direct, repo, broken):
    put(direct, "step", "a")
    direct.json("state", "recompute")
    repo.write(broken, "By hand.")
    before = (repo / "docs/whereami.json").read_bytes()

    done = direct.run("state", "claim", "step", "a")

    assert done.code == 0 and broken in done.stderr
    assert get(direct, "step", "a")["status"] == "in_progress"
    assert (repo / "docs/whereami.json").read_bytes() == before


def test_a_free_text_marker_counts_for_the_branch_in_its_name(direct, repo):
    repo.write("state/markers/temperance/feat-a.marker", "")
    repo.write("state/markers/verify/feat-b.marker", "")
    assert gates(direct) == {"temperance/feat-a": "pass", "verify/feat-b": "pass"}
    assert direct.json("state", "compliance")["rate"] == 0.5


def test_a_bet_named_by_hand_stays_until_it_ends(direct):
    put(direct, "whereami", iteration_bet="docs/iteration-bets/one.md")
    direct.json("state", "recompute")
    put(direct, "iteration-bet", "one")
    direct.json("state", "recompute")
    assert get(direct, "whereami")["iteration_bet"] == "docs/iteration-bets/one.md"
    direct.json("state", "transition", "iteration-bet", "one", "closed")
    direct.json("state", "recompute")
    assert "iteration_bet" not in get(direct, "whereami")


def test_a_preview_follows_its_escalations(direct):
    history = [{"to": 2, "selected_variant": "b"}, "a note", {"from": 2, "to": 3}]
    put(direct, "preview-state", "shop", current_tier=1, escalation_history=history)
    direct.json("state", "recompute", "preview-state", "shop")
    data = get(direct, "preview-state", "shop")
    assert (data["current_tier"], data["selected_variant"]) == (3, "b")
    direct.json("state", "set", "preview-state", "shop", "current_tier", "9")
    assert stale(direct) == ["docs/preview-state/shop.json"]
    assert "is not derived" in direct.refuses("state", "recompute", "step")


def test_a_template_becomes_a_stack_its_steps_and_a_record(kb):
    put(kb, "stack-template", "fan", **FAN_OUT)
    made = kb.json("state", "instantiate", "fan", "q3", "--param", "services=api, web")
    steps = ["q3-plan", "q3-api", "q3-web", "test-api", "test-web", "q3-ship"]
    stack = get(kb, "stack", "q3")
    assert (stack["title"], stack["steps"]) == ("upgrade api, web", steps)
    assert get(kb, "step", "q3-web")["affects"] == ["src/web"]
    assert get(kb, "step", "test-web")["depends_on"] == ["q3-web"]
    assert get(kb, "step", "q3-ship")["depends_on"] == ["test-api", "test-web"]
    parameters = {"goal": "upgrade", "services": ["api", "web"]}
    audit = {"template": "fan", "stack": "q3", "steps": steps, "parameters": parameters}
    assert audit.items() <= get(kb, "template-instance", made["instance"]).items()
    assert kb.json("state", "validate") == []


def test_a_parameter_is_only_text(direct):
    put(direct, "stack-template", "fan", **FAN_OUT)
    goal = '{{services}} \\1 "x"\nstatus: merged'
    arguments = {"template": "fan", "id": "q3", "parameters": {"services": ["a"], "goal": goal}}
    direct.call("kb_state_write", action="instantiate", arguments=arguments)
    stack = get(direct, "stack", "q3")
    assert (stack["title"], stack["status"]) == (f"{goal} a", "created")
    assert direct.json("state", "get", "step", "q3-plan")["body"].strip() == f"Plan the {goal}."


@pytest.mark.parametrize(
    ("step", "words", "complaint"),
    [
        ({}, [], "needs services"),
        ({}, ["servics=a"], "Did you mean services"),
        ({}, ["services"], "NAME=VALUE"),
        ({}, ["services=a", "services=b"], "given twice"),
        ({}, ["services=a,a"], "two steps would be"),
        ({}, ["services=a,../b"], "is not a step id"),
        ({}, ["services=" + ",".join(map(str, range(1000)))], "over the limit"),
        ({"id": "taken"}, ["services=a"], "taken.md exists"),
        ({"title": "{{other}}"}, ["services=a"], "uses {{other}}"),
        ({"for_each": "other"}, ["services=a"], "for_each names other"),
        ({"depends_on": ["gone"]}, ["services=a"], "no step gone"),
        ({"depends_on": ["last"]}, ["services=a"], "circle"),
        ({"status": "odd"}, ["services=a"], "status"),
    ],
)
def test_instantiating_is_all_or_nothing(direct, step, words, complaint):
    put(direct, "step", "taken")
    steps = [*FAN_OUT["steps"], {"id": "last"} | step]
    put(direct, "stack-template", "fan", **FAN_OUT | {"steps": steps})
    flags = [f"--param={word}" for word in words]
    assert complaint in direct.refuses("state", "instantiate", "fan", "q3", *flags)


def test_firing_for_an_unknown_step_says_so(direct):
    direct.json("state", "put", "step", "cache", stdin={})
    assert direct.run("state", "fire", "verify", "--step", "cache").stderr == ""
    assert "no step cahce" in direct.run("state", "fire", "verify", "--step", "cahce").stderr
