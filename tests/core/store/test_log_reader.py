"""Passing over blocks of the log changes no answer."""

import json
import random
from datetime import UTC, datetime

import pytest

from strauss_kb.core.disk import stamps
from strauss_kb.core.format import log as log_format
from strauss_kb.core.format.log import parse_numbered
from strauss_kb.core.store import log_reader
from strauss_kb.core.store.log_reader import LogReader, Wanted

EVERYTHING = Wanted(None, None, None, None)
ODD_LINES = [b"\n", b"=======\n", b"{torn\n", b"\xff\n"]


def line(day, record="fact.a", by="human:me", month=1, **more):
    at = f"2026-{month:02}-{day:02}T00:00:00.000Z"
    entry = {"at": at, "by": by, "operation": "write", "conceptId": record, **more}
    return json.dumps(entry).encode() + b"\n"


def some_line(chance, day):
    if chance.random() < 0.03:
        return chance.choice([*ODD_LINES, line(30, month=2)])
    record, target = (f"fact.n{chance.randrange(12)}" for _ in range(2))
    by = chance.choice(["human:me", "agent:one", "agent:two"])
    return line(day, record, by, target=chance.choice([None, target, [target]]))


@pytest.mark.parametrize("seed", range(10))
def test_any_question_after_any_change_is_answered_as_by_reading_every_line(
    tmp_path, seed, monkeypatch
):
    monkeypatch.setattr(log_reader, "BLOCK_BYTES", 300)
    chance, reader, lines = random.Random(seed), LogReader(tmp_path), []
    pick, days = chance.choice, [None, None, *(datetime(2026, 1, n, tzinfo=UTC) for n in (5, 20))]
    for day in range(1, 29):
        lines += [some_line(chance, day) for _ in range(chance.randrange(1, 6))]
        if chance.random() < 0.3:  # a merge
            at = chance.randrange(len(lines))
            lines[at : at + 1] = [pick(lines), some_line(chance, chance.randint(1, 28))]
        data = b"".join(lines).removesuffix(pick([b"", b"\n"]))
        (tmp_path / "log.jsonl").write_bytes(data)
        for _ in range(5):
            actor = pick([None, None, "agent", "human:me"])
            wanted = Wanted(pick([None, "fact.n3"]), actor, pick(days), pick(days))
            newest, numbered = pick([None, 1, 4, 30]), enumerate(data.splitlines(), 1)
            assert reader.read(wanted, newest) == parse_numbered(numbered, wanted.entry, newest)


def test_a_settled_log_is_read_again_after_an_edit_that_keeps_its_size(tmp_path, monkeypatch):
    monkeypatch.setattr(stamps, "SETTLING_NS", 0)
    file, reader = tmp_path / "log.jsonl", LogReader(tmp_path)
    file.write_bytes(line(1, "fact.a"))
    wanted, before = EVERYTHING._replace(concept_id="fact.b"), file.stat().st_ctime_ns
    assert reader.read(wanted, None)[0].entries == []

    while file.stat().st_ctime_ns == before:
        file.write_bytes(line(1, "fact.b"))

    assert reader.read(wanted, None)[0].entries == [json.loads(line(1, "fact.b"))]


def test_after_an_append_only_the_end_is_parsed(tmp_path, monkeypatch):
    monkeypatch.setattr(log_reader, "BLOCK_BYTES", 1_000)
    file, reader = tmp_path / "log.jsonl", LogReader(tmp_path)
    old = b"".join(line(1 + n // 100, f"fact.n{n}") for n in range(2_000))
    file.write_bytes(old)
    reader.read(EVERYTHING, 1)
    file.write_bytes(old + line(28))
    parsed, decode = [], log_format._gist_of
    monkeypatch.setattr(log_format, "_gist_of", lambda text: parsed.append(text) or decode(text))

    newest, cut = reader.read(EVERYTHING, 1)
    one, _ = reader.read(EVERYTHING._replace(concept_id="fact.n7"), None)

    assert (newest.entries, cut) == ([json.loads(line(28))], True)
    assert one.entries == [json.loads(line(1, "fact.n7"))]
    assert len(parsed) < 100
