"""Who may take a piece of work, and when."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import CliKb
from support.driver import ACTOR
from support.records import pick
from support.state import configure, get, put, refused_put

CLAIMANTS = 16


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
