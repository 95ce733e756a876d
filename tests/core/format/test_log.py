import json
import random
import tracemalloc

import pytest

from strauss_kb.core.format import log
from strauss_kb.core.format.log import parse_log


def line(second, record="fact.a", **more):
    at = f"2026-01-01T{second // 3600:02}:{second // 60 % 60:02}:{second % 60:02}.000Z"
    entry = {"at": at, "by": "human:me", "operation": "write", "conceptId": record, **more}
    return json.dumps(entry).encode() + b"\n"


@pytest.mark.parametrize("seed", range(20))
def test_the_newest_entries_are_the_end_of_the_whole_log(seed, monkeypatch):
    monkeypatch.setattr(log, "_TRIMMED_AT_ONCE", 3)
    chance = random.Random(seed)
    ours = [line(chance.randrange(30), f"fact.n{number}") for number in range(100)]
    merged = [*ours, *ours[chance.randrange(100) :], *ours[:10]]
    newest = chance.choice([1, 5, 99, 100, 101])

    whole, _ = parse_log(merged)
    end, cut = parse_log(merged, newest=newest)

    last_copies = reversed(dict.fromkeys(reversed(merged)))
    assert whole.entries == sorted(map(json.loads, last_copies), key=lambda entry: entry["at"])
    assert (end.entries, cut) == (whole.entries[-newest:], newest < 100)


def test_memory_follows_the_answer_and_not_the_log(monkeypatch):
    monkeypatch.setattr(log, "_TRIMMED_AT_ONCE", 100)
    tracemalloc.start()
    found, _ = parse_log(map(line, range(10_000)), newest=2)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()

    assert found.entries == [json.loads(line(9_998)), json.loads(line(9_999))]
    assert peak < 10_000 * len(line(0)) / 4


def test_a_line_is_malformed_whichever_key_is_at_fault():
    bad_bytes = line(1, note="here").replace(b"here", b"\xff")
    bad_time = line(2).replace(b'Z"', b'Z\\n"')

    found, _ = parse_log([bad_bytes, b"\r\n", bad_time, line(3), line(2)], newest=1)

    assert [each.line for each in found.malformed] == [1, 3]
    assert found.entries == [json.loads(line(3))]
