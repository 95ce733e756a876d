"""Real processes, with and without the daemon, on one base."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import CliKb
from support.records import TIMESTAMP, links, pick, replaced_by

WRITERS = 16


@pytest.fixture
def routes(repo, env, shared_daemon):
    return CliKb(repo.path, env, shared_daemon), CliKb(repo.path, env, None)


def at_once(routes, work):
    """Run `work(kb, number)` in every writer, alternating between the routes."""
    with ThreadPoolExecutor(WRITERS) as pool:
        return list(pool.map(lambda number: work(routes[number % 2], number), range(WRITERS)))


def test_no_acknowledged_change_is_lost(routes, direct):
    def work(kb, number):
        count = kb.json("verify", "fact.checked", "--note", number, actor=f"agent:n{number}")
        kb.json("supersede", old[number], "fact.new")
        return count["verified"]

    direct.put("fact.checked")
    direct.put("fact.new")
    old = [direct.put(f"fact.old-{number:02}") for number in range(WRITERS)]

    counts = at_once(routes, work)

    assert sorted(counts) == list(range(1, WRITERS + 1))
    notes = pick(direct.frontmatter("fact.checked")["verified"], "note")
    assert sorted(map(int, notes)) == list(range(WRITERS))
    assert sorted(direct.frontmatter("fact.new")["strauss_supersedes"]) == old
    operations = sorted(pick(direct.log(), "operation"))
    assert operations == sorted(["verify", "supersede", "supersedes"] * WRITERS)
    assert (direct.base / "INDEX.md").read_text().count("superseded") == WRITERS
    assert direct.json("validate") == []


def test_one_writer_wins_a_new_id(routes, direct):
    def work(kb, number):
        return kb.run("write", "fact", "--title", "A", "--why", number)

    outcomes = at_once(routes, work)

    (winner,) = [number for number, outcome in enumerate(outcomes) if outcome.code == 0]
    assert sum("exists" in outcome.stderr for outcome in outcomes) == WRITERS - 1
    assert direct.frontmatter("fact.a")["description"] == str(winner)
    assert len(direct.log()) == 1


def test_both_routes_print_the_same_bytes(routes, direct):
    def answer(kb, line):
        return re.sub(TIMESTAMP, "", repr(kb.run(*line.split())))

    warm, cold = routes
    direct.put("fact.a", "Cache keys, clés, 鍵.\n", **links(depends_on="fact.b"))
    direct.put("fact.b", "Cache regions.\n")
    direct.put("fact.c", "Cache.\n")
    assert answer(warm, "query cache") == answer(cold, "query cache")
    direct.put("fact.b", "Regions and keys.\n", **replaced_by("fact.a"))
    direct.path("fact.c").unlink()
    direct.put_text("fact.bad.md", "")

    for line in ["query cache keys", "load", "pack fact.a", "doctor", "validate", "show fact.x"]:
        assert answer(warm, line) == answer(cold, line)
