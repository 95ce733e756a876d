"""Derived workflow state merges too."""

import pytest

from support.two_branches import Team


@pytest.fixture
def team(direct, repo):
    return Team(direct, repo)


def step(name):
    return lambda kb: kb.json("state", "put", "step", name, stdin={"title": name})


STATE = ["state init", step("a"), step("b"), step("c"), "state recompute"]


def claim(name):
    return lambda kb: kb.json("state", "claim", "step", name, actor=f"agent:{name}")


@pytest.mark.parametrize("finish", [None, "state recompute", "validate --fix"])
@pytest.mark.parametrize("how", ["merge one", "rebase one"])
def test_branches_that_move_different_steps_merge(team, how, finish):
    team.start(*STATE, *["setup git"] * (not finish))
    team.diverge([claim("b"), "state set whereami phase Construction"], [claim("a")])
    team.join(*how.split())
    assert team.conflicts == (["whereami.json", "whereami.md"] if finish else [])
    if finish:
        team.kb.text(*finish.split())
    assert team.kb.json("state", "validate") == []
    found = team.kb.json("state", "get", "whereami")["data"]
    assert found["step_counts"] == {"in_progress": 2, "pending": 1}
    assert (found["phase"], found["active_agents"]) == ("Construction", ["agent:a", "agent:b"])


def test_a_count_that_the_driver_cannot_know_is_one_command_away(team):
    team.start(*STATE, "setup git")
    team.diverge(*[["state transition step a abandoned"]] * 2)
    assert "`strauss-kb state recompute`" in team.join()
    assert team.conflicts == []
    team.kb.text("state", "recompute")
    assert team.kb.json("state", "validate") == []


def test_two_phases_are_a_disagreement(team):
    team.start(*STATE, "setup git")
    team.diverge(*([f"state set whereami phase {each}"] for each in ("Inception", "Construction")))
    assert "its phase is “Construction” on one side and “Inception”" in team.join()
    assert team.conflicts == ["whereami.json"]
    assert "needs a person" in team.kb.run("state", "recompute").stderr
    team.repo.git("checkout", "--theirs", "docs/whereami.json")
    team.kb.text("state", "recompute")
    assert team.kb.json("state", "validate") == []
