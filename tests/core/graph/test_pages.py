"""What is kept page by page is never out of date, and a change costs only the pages it touches."""

import json
import random
import sys

import pytest

from strauss_kb.caller import Caller
from strauss_kb.core.format.record import parse_record
from strauss_kb.core.graph import pages
from strauss_kb.core.graph.pages import Records
from strauss_kb.engine import Engine
from support import DirectKb
from support.records import anchored, links, replaced_by, replaces

# `fact.a-b.md` sorts before `fact.a.md`, though its id sorts after.
IDS = [f"{type}.{slug}" for type in ("fact", "risk") for slug in ("a", "a-b", "a-c", *"bcdefg")]
SESSION = {"session_id": "s", "hook_event_name": "SessionStart"}
CHECKOUT = SESSION | {
    "hook_event_name": "PostToolUse",
    "tool_name": "Bash",
    "tool_input": {"command": "git checkout main"},
}
READS = [
    "brief",
    "brief app",
    "catalog --type risk",
    "check",
    "context",
    "context --full-under 900 --exclude-tag hot",
    "index",
    "list --tag hot --tag old",
    "load --budget 1",
    "load --type fact",
    "mirror-links --dry-run",
    "query ach",
    "query cache",
    "query --tag hot",
    "show fact.a-x",
    "stamp --json",
    "sweep --tag old --terminal --dry-run",
    "validate",
]


def change_something(kb, chance):
    pick = chance.choice
    concept_id = pick(IDS)
    keys = [
        links(depends_on=pick(IDS)),
        replaced_by(pick(IDS)),
        replaces(pick(IDS)),
        anchored(pick(["app/a.py", "app.py", "app0/a.py"])),
        {"strauss_key": pick("kl")},
        {"strauss_status": pick(["open", "rejected"])},
        {"stale_after": "2020-01-01"},
        {"tags": pick([["hot"], ["old"], ["hot", "old"]])},
    ]
    body = pick(["The cache.", "A queue.", f"See [this]({pick(IDS)}.md)."])
    kb.put(concept_id, body, **{k: v for each in chance.sample(keys, 3) for k, v in each.items()})
    if chance.random() < 0.2:
        kb.path(concept_id).unlink()


@pytest.mark.parametrize("seed", range(4))
def test_a_warm_engine_answers_as_a_new_one_after_any_change(direct, seed, monkeypatch):
    chance = random.Random(seed)
    (direct.root / "app").mkdir()
    direct.put("fact.a")
    direct.text("pin")
    for _ in range(25):
        with monkeypatch.context() as patch:
            patch.setattr(pages, "PAGE_RECORDS", 1)
            for _ in range(chance.choice([1, 1, 3])):
                direct.run("show", "fact.a")  # a snapshot in between, of which little is asked
                change_something(direct, chance)
            warm = [direct.run(*line.split()) for line in READS]
        new = DirectKb(direct.root, direct.env)
        assert warm == [new.run(*line.split()) for line in READS]


@pytest.mark.parametrize("seed", range(5))
def test_records_behave_as_a_sorted_dict_and_earlier_states_stay(seed, monkeypatch):
    monkeypatch.setattr(pages, "PAGE_RECORDS", 2)
    chance, states = random.Random(seed), [(Records(), {})]
    for _ in range(40):
        changes = {
            id_: chance.choice([None, parse_record(id_, b"---\ntype: fact\n---\n")])
            for id_ in chance.sample(IDS, chance.choice([1, 3, len(IDS)]))
        }
        last, plain = states[-1]
        records = last.after(changes)
        states.append((records, {id_: r for id_, r in (plain | changes).items() if r}))
        assert {r.id for r in records.not_in(last)} == {id_ for id_ in changes if changes[id_]}

    for records, plain in states:
        assert list(records) == sorted(plain, key=lambda id_: f"{id_}.md")
        assert len(records) == len(records.values()) == len(plain)
        assert all(records.get(id_) is plain.get(id_) for id_ in IDS)
        assert all(len(page.records) < 4 for page in records.pages)


def test_a_session_is_told_what_changed_however_the_pages_fall(direct, monkeypatch):
    for concept_id in IDS:
        direct.put(concept_id)
    monkeypatch.setattr(pages, "PAGE_RECORDS", 2)
    direct.text("hook", "claude-code", stdin=SESSION)
    direct.put("fact.b", "Another body.")
    direct.put("fact.z")
    direct.path("risk.c").unlink()
    monkeypatch.setattr(pages, "PAGE_RECORDS", 3)

    answer = DirectKb(direct.root, direct.env).json("hook", "claude-code", stdin=CHECKOUT)

    lines = answer["hookSpecificOutput"]["additionalContext"].splitlines()
    assert [(line.split()[1], line.split()[-1]) for line in lines if line.startswith("- ")] == [
        ("fact.b", "changed"),
        ("fact.z", "new"),
        ("risk.c", "removed"),
    ]


def test_what_callers_ask_of_a_page_does_not_pile_up(direct):
    direct.put("fact.a")
    direct.text("pin")
    for number in range(200):
        assert "fact.a" in direct.text("context", "--exclude-tag", f"t{number}")

    with direct.engine.request(Caller(str(direct.root), env=direct.env)) as request:
        (kept,) = request.snapshot(None).graph.derived_by_page.values()
    assert 0 < len(kept) < 100


def calls_made(action):
    count = 0

    def counting(frame, event, argument):
        nonlocal count
        count += 1

    sys.setprofile(counting)
    try:
        action()
    finally:
        sys.setprofile(None)
    return count


@pytest.mark.skipif(sys.platform != "linux", reason="without inotify, every file is compared")
def test_after_a_write_a_small_answer_takes_no_step_for_each_record(direct):
    """Steps are function calls, which unlike time are the same on every machine."""
    verbs = ["brief", "brief app", "check", "context", "list --tag rare", "mirror-links"]
    verbs += ["query rare", "query zzyzx", "sweep --tag rare --terminal", "validate"]
    direct.engine = Engine(resident=True)
    (direct.root / "app").mkdir()
    direct.text("remember", "First")
    direct.text("pin")

    def steps_after(note):
        steps = {"remember": calls_made(lambda: direct.text("remember", note, "--tag", "rare"))}
        steps["hook"] = calls_made(lambda: direct.text("hook", "claude-code", stdin=SESSION))
        return steps | {verb: calls_made(lambda v=verb: direct.text(*v.split())) for verb in verbs}

    steps = []
    for numbers in (range(1_024), range(1_024, 5_120)):
        for number in numbers:
            keys = {"type": "decision", "title": "One of many", "strauss_status": "accepted"}
            direct.put_text(f"decision.n{number}.md", f"---\n{json.dumps(keys)}\n---\nBody.\n")
        steps += [[steps_after(f"Note {numbers.stop} {turn}") for turn in range(3)][-1]]

    small, large = steps
    assert {verb: large[verb] for verb in large if large[verb] - small[verb] > 2_000} == {}
