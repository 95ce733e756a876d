"""Indexes that follow a base from change to change equal those built from nothing."""

import gc
import random
import weakref

import pytest

from strauss_kb.caller import Caller
from strauss_kb.core.drift.checker import stamped_records, watched_records
from strauss_kb.core.graph import index as index_module
from strauss_kb.core.graph import pages
from strauss_kb.core.graph.graph import Graph
from strauss_kb.core.graph.provenance import by_claim, by_hashed_file, by_source_name, claims_under
from strauss_kb.core.store.base import Base
from strauss_kb.engine import Engine

# `fact.a-b.md` sorts before `fact.a.md`, though its id sorts after.
IDS = ["fact.a", "fact.a-b", "fact.b", "fact.c", "fact.d"]
HASH = "sha256:" + "0" * 64


def some_record(chance):
    pick = chance.choice
    keys = [
        f"strauss_key: {pick('kl')}",
        f"strauss_supersedes: [{pick(IDS)}]",
        f"strauss_superseded_by: {pick(IDS)}",
        f"strauss_links: [{{target: {pick(IDS)}, rel: depends_on}}, {{target: fact.d, rel: x}}]",
        f"strauss_anchors: [{{file: {pick('fg')}, hash: '{HASH}'}}, {{file: f, symbol: s}}]",
        f"sources: [{{id: {pick('st')}, resource: {pick('fg')}, strauss_file_hash: '{HASH}'}}]",
    ]
    lines = [f"title: {pick('xy')}", f"strauss_status: {pick(['accepted', 'rejected'])}"]
    return "\n".join(["---", "type: fact", *lines, *chance.sample(keys, 4), "---", ""])


def indexes(graph):
    own = [graph.inbound, graph.replacers, graph.by_file, graph.by_symbol, graph.by_source]
    others = (by_claim, by_hashed_file, by_source_name, stamped_records, watched_records)
    earlier = [graph.predecessors(id_) for id_ in graph.records]
    return [*own, *(index(graph) for index in others), earlier, claims_under(graph, "k")]


@pytest.mark.parametrize("seed", range(5))
def test_indexes_follow_any_change(tmp_path, seed, monkeypatch):
    monkeypatch.setattr(pages, "PAGE_RECORDS", 1)
    monkeypatch.setattr(index_module, "_MOST_RECENT", 3)
    chance, base, seen = random.Random(seed), Base(tmp_path), []
    for _ in range(60):
        for id_ in chance.sample(IDS, chance.randint(1, 3)):
            file = tmp_path / f"{id_}.md"
            file.write_text(chance.choice([some_record(chance)] * 4 + ["unreadable"]))
            if chance.random() < 0.2:
                file.unlink()
        graph = base.snapshot().graph
        seen.append((graph, indexes(graph)))

    assert all(any(found[column] for _, found in seen) for column in range(len(seen[0][1])))
    for graph, followed in seen:
        assert followed == indexes(Graph(dict(graph.records)))


@pytest.mark.parametrize("verb", ["context", "brief", "load", "stamp", "check", "doctor"])
def test_an_old_state_is_freed_without_the_cycle_collector(direct, verb):
    engine, caller = Engine(resident=True), Caller(str(direct.root), env=direct.env)
    direct.put("fact.a", strauss_key="k")
    direct.text("pin", "--mode", "full")
    gc.disable()
    try:
        assert engine.run_cli([verb], caller).stdout
        with engine.request(caller) as request:
            old = weakref.ref(request.snapshot(None).graph)
            direct.put("fact.b")
            request.snapshot(None)
        assert old() is None
    finally:
        gc.enable()
