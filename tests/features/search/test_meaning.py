"""Search by meaning, with the real model. It is downloaded once a run, or the tests are skipped."""

import json
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from strauss_kb.caller import Caller
from strauss_kb.core.disk.lock import locked
from strauss_kb.core.format.record import parse_record
from strauss_kb.engine import Engine
from strauss_kb.errors import KbError
from strauss_kb.features.search import blend
from strauss_kb.features.search.meaning import cached, download, passages
from support import DirectKb
from support.records import anchored, pick, replaced_by

MONEY = "how do we represent currency amounts"
RECORDS = {
    "fact.cents": ("Money is stored in whole cents", "Floats would round the sums wrongly."),
    "fact.backoff": ("Failed jobs are retried", "A worker waits twice as long each time."),
    "fact.tls": ("Certificates renew by themselves", "An expired one takes the site down."),
}


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    run = tmp_path_factory.getbasetemp()
    run = run.parent if "PYTEST_XDIST_WORKER" in os.environ else run
    folder = run / "model"
    with locked(run, wait=300), pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HOME", str(run / "hub"))
        try:
            if not (folder / "tokenizer.json").exists():
                download.from_hub(download.DEFAULT_MODEL, folder, lambda text: None)
        except KbError as error:
            pytest.skip(error.message)
    return folder


def fill(kb):
    for concept_id, (title, body) in RECORDS.items():
        kb.put(concept_id, f"## Claim\n\n{body}\n", title=title)


@pytest.fixture
def on(direct, model):
    fill(direct)
    assert direct.json("setup", "search", "--model", model, "--json")["records"] == len(RECORDS)
    return direct


def test_every_route_finds_a_record_in_other_words(kb, on):
    hits = kb.json("query", MONEY)

    assert hits == on.call("kb_query", text=MONEY)
    assert pick(hits, "conceptId", "foundBy", "matchedTerms", "passage") == [
        ("fact.cents", ["meaning"], [], "Claim Floats would round the sums wrongly.")
    ]
    assert kb.json("query", MONEY, "--lexical") == []


def test_lexical_and_remove_give_the_answer_of_before(direct, model):
    fill(direct)
    before = direct.run("query", "failed money")
    direct.text("setup", "search", "--model", model)

    assert direct.run("query", "failed money", "--lexical") == before
    assert direct.run("query", "failed money") != before
    assert direct.text("setup", "search", "--remove") == "Search by meaning is off.\n"
    assert direct.run("query", "failed money") == before
    assert (model / "tokenizer.json").exists()
    assert not list(Path(direct.env["HOME"]).rglob("*.sqlite"))


def test_names_come_first(on):
    on.put("fact.users", "Get a user from the table of users.\n", title="Getting a user")
    on.put("fact.audit", "Auditors see each call of get_user.\n", **anchored("src/cents.py"))
    on.put("fact.mention", "As fact.tls says. See fact.tls again.\n", title="On fact.tls")
    expected = {
        "get_user": "fact.audit",
        "how does get_user get a user from the table": "fact.audit",
        "how is money stored in src/cents.py": "fact.audit",
        "fact.tls": "fact.tls",
        "fact.tls.md": "fact.tls",
        "ertificat": "fact.tls",
    }
    firsts = {text: on.json("query", text)[0] for text in expected}

    assert {text: hit["conceptId"] for text, hit in firsts.items()} == expected
    assert not any(hit.get("weak") for hit in firsts.values())
    assert firsts["get_user"]["foundBy"][0] == "name"


def test_a_question_without_an_answer_does_not_look_answered(on):
    unanswered = on.run("query", "how long do I bake sourdough")

    assert pick(json.loads(unanswered.stdout), "conceptId", "weak") == [("fact.backoff", True)]
    assert "every hit is weak" in unanswered.stderr
    assert all(hit["weak"] for hit in on.json("query", "?!"))
    assert on.run("query", "what happens when a task crashes and fails").stderr == ""


def test_filters_standing_and_limits_hold(on, monkeypatch):
    monkeypatch.setattr(blend, "POOL", 2)
    on.put(
        "decision.floats",
        title="Currency amounts are floats",
        tags=["old"],
        **replaced_by("fact.cents"),
    )
    for number in range(5):
        on.put(f"risk.r{number}", "Lawyers represent us.\n")

    every = on.ids("query", MONEY, "--all")
    assert every[:2] == ["decision.floats", "fact.cents"] and len(set(every)) == len(every) == 7
    for limit in range(1, 7):
        cut = on.run("query", MONEY, "--limit", limit)
        assert pick(json.loads(cut.stdout), "conceptId") == every[:limit]
        assert f"of {len(every)} hits" in cut.stderr
    assert pick(on.call("kb_query", text=MONEY), "conceptId") == every[1:]
    assert on.ids("query", MONEY, "--type", "fact") == ["fact.cents"]
    assert on.ids("query", MONEY, "--tag", "old") == ["decision.floats"]


def test_bases_are_ranked_together_by_meaning(on):
    other = DirectKb(on.root / "other", on.env)
    other.put("fact.lawyers", "Lawyers represent us.\n")

    assert on.ids("query", MONEY, "--all-bases") == ["fact.cents", "fact.lawyers"]


def test_vectors_follow_the_text_and_are_made_once(on, monkeypatch):
    from strauss_kb.features.search.meaning.model import Model

    embedded, embed = [], Model.embed
    monkeypatch.setattr(Model, "embed", lambda *given: embedded.append(given[1]) or embed(*given))
    on.text("edit", "fact.backoff", "--add-tag", "jobs")
    on.put("fact.cents", "Backups run at night.\n", title="Backups")
    on.engine = Engine()

    assert on.ids("query", MONEY) == []
    assert embedded == ["Backups", "Backups run at night.", MONEY]


@pytest.mark.parametrize("resident", [False, True])
def test_a_query_before_the_build_ends_says_so(on, monkeypatch, resident):
    monkeypatch.setattr(cached, "PASSAGES_A_QUERY_AWAITS", 4)
    for number in range(3):
        on.put(f"fact.more-{number}", f"Number {number}.\n")
    on.engine = Engine(resident=resident)

    early = on.run("query", MONEY)
    for thread in threading.enumerate():
        if thread.name == "vectors":
            thread.join()

    assert json.loads(early.stdout) == []
    assert "by words alone" in early.stderr and "of 6 records are indexed" in early.stderr
    assert on.ids("query", MONEY)[0] == "fact.cents"


def test_a_damaged_or_unwritable_cache_only_costs_time(on):
    expected = on.run("query", MONEY)
    (path,) = Path(on.env["HOME"]).rglob("*.sqlite")
    whole = path.read_bytes()
    for damaged in (b"junk" * 999, whole[:5000], whole[:-700] + bytes(200) + whole[-500:], None):
        path.write_bytes(damaged) if damaged else (path.unlink(), path.mkdir())
        on.engine = Engine()
        assert on.run("query", MONEY) == expected


def test_a_broken_model_is_named_and_mended(direct, model):
    fill(direct)
    assert direct.json("setup", "search", "--json")["downloaded"]
    expected = direct.run("query", "failed")
    assert "downloaded" not in direct.json("setup", "search", "--json")
    (weights,) = Path(direct.env["XDG_CACHE_HOME"]).rglob("*.onnx")
    setting = Path(direct.env["HOME"], ".config/strauss-kb/search.json")

    for damage in (
        lambda: os.truncate(weights, 1000),
        weights.unlink,
        lambda: setting.write_text("{"),
    ):
        damage()
        done = direct.run("query", "failed")
        assert done.stdout == direct.text("query", "failed", "--lexical")
        assert "`strauss-kb setup search` mends it" in done.stderr
        assert "Search by meaning cannot run" in direct.text("doctor")
        assert direct.run("remember", "Writes go on").code == 0
    direct.path("fact.writes-go-on").unlink()
    direct.text("setup", "search")

    assert direct.run("query", "failed") == expected
    assert "Search by meaning" not in direct.text("doctor")
    direct.text("setup", "search", "--remove")
    assert not weights.exists()


def test_a_bad_choice_is_refused_and_the_setting_stays(on, model):
    (on.root / "empty").mkdir()
    shutil.copytree(model, on.root / "junk", ignore=shutil.ignore_patterns("*.onnx"))
    (on.root / "junk/model.onnx").write_text("junk")
    refusals = {
        "nowhere": "is not a folder",
        "empty": "needs tokenizer.json",
        "junk": "does not run as a text embedding model",
    }
    for given, cause in refusals.items():
        assert cause in on.fails("setup", "search", "--model", given)
    assert "not both" in on.fails("setup", "search", "--model", model, "--remove")
    assert on.ids("query", MONEY) == ["fact.cents"]


def test_a_write_names_a_twin_in_other_words(on):
    assert on.json("remember", "Try again any job that has failed")["closeIds"] == ["fact.backoff"]
    assert "closeIds" not in on.json("remember", "Jobs are logged to a file")


WATCHED_QUERY = """
import os, sys
from strauss_kb.caller import Caller
from strauss_kb.engine import Engine

def watch(event, arguments):
    if event == "import" and arguments[0] in ("onnxruntime", "huggingface_hub"):
        print(arguments[0], os.environ.get("ORT_DISABLE_TELEMETRY"))
    elif event.startswith("socket."):
        print(event)

sys.addaudithook(watch)
caller = Caller(os.getcwd(), env={"HOME": os.environ["HOME"]})
print(Engine().call("kb_query", {"text": sys.argv[1]}, caller).value[0].concept_id)
held = (os.path.realpath(f"/dev/fd/{fd}") for fd in os.listdir("/dev/fd"))
print([path for path in held if "socket:" in path])
"""


def test_a_query_opens_no_connection_and_leaves_no_trace(on, tmp_path):
    """Native code is out of the audit hook's sight, so its switch and its files are checked too."""
    home, temporary = Path(on.env["HOME"]), tmp_path / "temporary"
    temporary.mkdir()
    env = {name: value for name, value in on.env.items() if "TELEMETRY" not in name}
    before = set(home.rglob("*"))

    output = subprocess.check_output(
        [sys.executable, "-c", WATCHED_QUERY, MONEY],
        cwd=on.root,
        env=env | {"TMPDIR": str(temporary)},
        text=True,
    )

    assert output.splitlines() == ["onnxruntime 1", "fact.cents", "[]"]
    assert set(home.rglob("*")) == before and not list(temporary.iterdir())


def test_without_the_extra_the_next_step_is_named(on, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    monkeypatch.delitem(sys.modules, "strauss_kb.features.search.meaning.model")

    done = on.run("query", "failed")

    assert json.loads(done.stdout)[0]["conceptId"] == "fact.backoff"
    assert "strauss-kb[semantic]" in done.stderr
    assert "strauss-kb[semantic]" in on.fails("setup", "search")


def test_a_repository_cannot_choose_a_model(direct, env):
    fill(direct)
    (direct.root / "config/strauss-kb").mkdir(parents=True)
    (direct.root / "config/strauss-kb/search.json").write_text("{}")
    caller = Caller(str(direct.root), env={"HOME": env["HOME"], "XDG_CONFIG_HOME": "config"})

    assert direct.engine.call("kb_query", {"text": "failed"}, caller).notices == []


def test_setup_search_is_a_verb_beside_setup(direct):
    assert "--model" in direct.text("setup", "search", "--help")
    assert "--model" in direct.text("help", "setup", "search")
    assert "setup search" in direct.text("setup", "--help")
    assert "claude-code, codex" in direct.text("setup")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("", []),
        ("## Claim\n\nSee [the guide](https://example.com/a).\n", ["Claim See the guide."]),
        ("word " * 100, [("word " * 60).strip(), ("word " * 40).strip()]),
        ("本" * 400, ["本" * 300, "本" * 100]),
        ("x" * 900_000, ["x" * 300] * passages.MAX_PASSAGES),
    ],
    ids=["empty", "markup", "words", "unspaced", "huge"],
)
def test_passages(body, expected):
    record = parse_record("fact.a", f"---\ntype: fact\ntitle: Title\n---\n{body}".encode())

    assert passages.passages(record) == ["Title", *expected]
