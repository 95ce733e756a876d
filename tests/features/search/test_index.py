import json
import random
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from strauss_kb.core.format.record import parse_record
from strauss_kb.errors import KbError
from strauss_kb.features.search import bm25
from strauss_kb.features.search.index import MAX_QUERY_CHARACTERS, SearchIndex

VOCABULARY = [f"w{number}" for number in range(40)]


def record(id, body="", **fields):
    head = json.dumps({"type": id.partition(".")[0], **fields}, ensure_ascii=False)
    return parse_record(id, f"---\n{head}\n---\n{body}\n".encode())


def base(*records):
    return {record.id: record for record in sorted(records, key=lambda record: record.id)}


def ids(records, text, index=None, **filters):
    found = (index or SearchIndex()).search(records, text, **filters)
    return [match.id for match in found.matches]


def terms(body, text):
    found = SearchIndex().search(base(record("note.one", body)), text)
    return found.matches[0].terms if found.matches else None


def nfd(text):
    return unicodedata.normalize("NFD", text)


@pytest.fixture
def indexed(monkeypatch):
    """The ids that went into tantivy, a list for each batch."""
    batches = []
    add = bm25.add

    def watched(index, entries):
        batches.append([entry.record.id for entry in entries])
        add(index, entries)

    monkeypatch.setattr(bm25, "add", watched)
    return batches


@pytest.mark.parametrize(
    ("body", "text", "expected"),
    [
        ("The region is in the cache key.", "key cache region", ["key", "cache", "region"]),
        ("It retries twice.", "Why does it retry?", ["retry"]),
        ("It retries twice.", "what's the retry budget", ["retry"]),
        ("To be or not to be.", "be to", ["be", "to"]),
        ("Call setStatus first.", "set_status", ["set_status"]),
        ("Call set_status first.", "setStatus", ["setStatus"]),
        ("Call setStatus first.", "status", ["status"]),
        ("Call setstatus first.", "setStatus", ["setStatus"]),
        ("The status.", "KbStore::setStatus", ["Status"]),
        ("An HTTPServer.", "server http", ["server", "http"]),
        ("Use parseURLs.", "url", ["url"]),
        ("Use `atomic_write_json()`.", "atomic_write_json", ["atomic_write_json"]),
        ("Use atomic_write.", "atomic_write_json", ["atomic_write"]),
        ("See pkg/src/a.py.", "src/a.py", ["src/a.py"]),
        ("See lib/a.py.", "src/a.py", ["a.py"]),
        ("See src/b.py.", "src/a.py", ["src", "py"]),
        ("Look at the API.", "a.py a.ts", None),
        ("Per DEC-0054.", "dec-0054", ["dec-0054"]),
        ("Per DEC-0055.", "DEC-0054", ["DEC"]),
        ("Hash with SHA-256.", "sha256", ["sha256"]),
        ("We have 3 of them.", "S3", None),
        ("The tenant's quota.", "tenants", ["tenants"]),
        ("Un café, l'été.", "ete CAFE", ["ete", "CAFE"]),
        ("Un café noir.", nfd("noir café"), ["noir", "café"]),
        (nfd("Un café noir."), "noir café", ["noir", "café"]),
        ("Die Straße in Łódź.", "lodz STRASSE", ["lodz", "STRASSE"]),
        ("Η απόφαση.", "ΑΠΟΦΑΣΗ x", ["ΑΠΟΦΑΣΗ"]),
        ("यह हिन्दी है", "हिन्दी दी", ["हिन्दी"]),
        ("缓存键包含区域。", "区域 缓存", ["区域", "缓存"]),
        ("缓存键包含区域。", "为什么缓存键这么长", ["缓存键"]),
        ("缓存键包含区域。", "键 x", ["键"]),
        ("缓存键包含区域。", "存区", None),
        ("Redisのキャッシュを使う", "ｷｬｯｼｭ redis", ["キャッシュ", "redis"]),
        (nfd("캐시를 지운다"), "캐시 x", ["캐시"]),
        ("⚠️Careful here.", "⚠️ here careful", ["here", "careful"]),
        ("An error in foo.", 'error: "foo AND -bar* (baz^2', ["error", "foo"]),
    ],
)
def test_what_is_found_and_how_it_is_reported(body, text, expected):
    assert terms(body, text) == expected


@pytest.mark.parametrize(
    "holder",
    [
        record("fact.about-ledger"),
        record("fact.b", title="Ledger"),
        record("fact.b", description="Ledger"),
        record("fact.b", tags=["ledger"]),
        record("fact.b", strauss_anchors=[{"file": "src/ledger.py"}]),
        record("fact.b", strauss_anchors=[{"file": "x.py", "symbol": "Book.ledger"}]),
        record("fact.b", "Ledger"),
    ],
)
def test_every_field_is_searched(holder):
    assert ids(base(record("fact.a", "Other"), holder), "ledgers") == [holder.id]


@pytest.mark.parametrize(
    ("text", "exact", "near"),
    [
        ("setStatus", "Call setStatus on it", "Set the status on it"),
        ("src/a.py", "See src/a.py", "See src/b.py"),
        ("DEC-0054", "See DEC-0054", "See DEC-0055, row 0054"),
        ("cache key region", "The cache key has the region", "The cache, the cache and its key"),
    ],
)
def test_the_closer_record_ranks_first(text, exact, near):
    records = base(record("fact.near", near), record("fact.then", exact))
    assert ids(records, text) == ["fact.then", "fact.near"]


def test_substring_is_only_a_fallback():
    records = base(record("fact.a", "Idempotent"), record("fact.b", "Potent"))
    assert ids(records, "potent") == ["fact.b"]
    assert ids(records, " OTEN ") == ["fact.a", "fact.b"]
    assert terms("x => y", " => ") == ["=>"]
    assert terms(nfd("Décoration"), "ÉCOR") == ["ÉCOR"]
    assert terms("Anything", "zzyzx") is None


def test_empty_text_matches_everything_in_base_order_without_indexing(indexed):
    records = {id: record(id) for id in ["risk.b", "fact.c", "fact.a"]}
    found = SearchIndex().search(records, " ", limit=2)
    assert found.total == 3
    assert [(match.id, match.terms) for match in found.matches] == [("risk.b", []), ("fact.c", [])]
    assert indexed == []


@pytest.mark.parametrize("text", ["", "cache", "ach"])
def test_filters_are_exact_and_come_before_the_limit(text):
    records = base(
        record("fact.a", "cache", tags=["Hot path"]),
        record("fact.b", "cache", tags=["hot", "db"]),
        record("risk.c", "cache", tags=["hot"]),
    )
    assert ids(records, text, type="risk", limit=1) == ["risk.c"]
    assert ids(records, text, tags=["Hot path"]) == ["fact.a"]
    assert ids(records, text, tags=["hot", "db"]) == ["fact.b"]
    assert ids(records, text, type="risk", tags=["db"]) == []
    assert ids(records, text, tags=["Hot"]) == ids(records, text, tags=["fact"]) == []
    assert ids(records, text, type="") == []
    assert SearchIndex().search(records, text, tags=["hot"], limit=0).total == 2


def test_ties_break_by_id_across_the_limit():
    names = [f"fact.n{number:03}" for number in range(600)]
    records = {id: record(id, "cache") for id in reversed(names)}
    index = SearchIndex()
    assert ids(records, "cache", index, limit=3) == names[:3]
    everything = index.search(records, "cache miss", limit=10**30)
    assert [(match.id, match.terms) for match in everything.matches] == [
        (id, ["cache"]) for id in names
    ]


def test_a_long_query_reports_every_term():
    assert terms(" ".join(VOCABULARY[::2]), " ".join(VOCABULARY)) == VOCABULARY[::2]
    assert terms(" ".join(VOCABULARY), " ".join(VOCABULARY)) == VOCABULARY


def test_query_length_is_limited():
    assert ids({}, "x" * MAX_QUERY_CHARACTERS) == []
    with pytest.raises(KbError, match="4,000") as refusal:
        ids({}, "x" * (MAX_QUERY_CHARACTERS + 1))
    assert refusal.value.code == "too-large"


def test_a_huge_word_hides_nothing_else():
    assert terms("A" * 100_000 + " caches", "caching") == ["caching"]


@given(st.text(st.characters(exclude_categories=["Cs", "Cc"])))
def test_a_record_is_found_by_its_own_text(text):
    assert ids(base(record("fact.a", f"- {text} -")), text) == ["fact.a"]


def test_undecodable_arguments_are_just_text():
    records = base(record("fact.a", "cache"))
    assert ids(records, "cache\udcff\0") == ["fact.a"]
    assert ids(records, "cache", tags=["\udcff"]) == []


def test_only_what_changed_is_indexed(indexed):
    index = SearchIndex()
    a, b = record("fact.a", "cache"), record("fact.b", "queue")
    accepted = record("fact.a", "cache", strauss_status="accepted")
    for records, batches, holders in [
        (base(a), [["fact.a"]], ["fact.a"]),
        (base(a, b), [["fact.b"]], ["fact.a"]),
        (base(accepted, b), [], ["fact.a"]),
        (base(a, record("fact.b", "cache")), [["fact.a", "fact.b"]], ["fact.a", "fact.b"]),
        (base(a), [["fact.a"]], ["fact.a"]),
        (base(), [], []),
    ]:
        indexed.clear()
        assert ids(records, "cache", index) == ids(records, "caches", index) == holders
        assert indexed == batches


def test_a_request_just_behind_a_write_costs_no_rebuild(indexed):
    index = SearchIndex()
    before = base(record("fact.a", "cache"))
    after = base(*before.values(), record("fact.b", "cache"))
    index.catch_up(before)
    index.catch_up(after)
    assert ids(before, "cache", index) == ["fact.a"]
    assert indexed == [["fact.a"], ["fact.b"]]


def history(rng, steps):
    """Snapshots of a base that mostly grows."""
    records, numbers = {}, iter(rng.sample(range(10_000), 10_000))
    for _ in range(steps):
        names = [f"fact.n{next(numbers)}" for _ in range(rng.randint(1, 15))]
        if records and rng.random() < 0.15:
            del records[rng.choice(list(records))]
        if records and rng.random() < 0.15:
            names.append(rng.choice(list(records)))
        for id in names:
            body = " ".join(rng.choices(VOCABULARY, k=rng.randint(5, 30)))
            records[id] = record(id, body, title=rng.choice(VOCABULARY))
        yield base(*records.values())


def test_any_history_answers_as_a_fresh_index_does():
    rng, index = random.Random(1), SearchIndex()
    for records in history(rng, 25):
        fresh = SearchIndex()
        for _ in range(10):
            text, limit = " ".join(rng.sample(VOCABULARY, 6)), rng.choice([1, 5, None])
            found = index.search(records, text, limit=limit)
            assert found == fresh.search(records, text, limit=limit)


def test_scores_do_not_depend_on_segments():
    """To the last bit, on more records than tantivy scores in one batch."""
    rng, weights = random.Random(2), [rank**-2 for rank in range(1, len(VOCABULARY) + 1)]
    bodies = (" ".join(rng.choices(VOCABULARY, weights, k=20)) for _ in range(5_000))
    records = (record(f"fact.n{n}", body, tags=[f"t{n % 3}"]) for n, body in enumerate(bodies))
    entries = list(map(bm25.Entry, records))
    whole, pieced = bm25.new_index(), bm25.new_index()
    bm25.add(whole, entries)
    for start in range(5):
        bm25.add(pieced, entries[start::5])
    assert pieced.searcher().num_segments > 1
    for _ in range(30):
        terms, tags = rng.sample(VOCABULARY, rng.randint(3, 30)), rng.choice([[], ["t1"]])
        limit = rng.choice([1, 20, len(entries)])
        first, second = (
            bm25.Search(index.searcher(), terms, None, tags).best(limit)
            for index in (whole, pieced)
        )
        assert first[0] and first == second


def test_concurrent_requests_each_get_their_own_snapshot():
    snapshots = list(history(random.Random(3), 6))
    expected = [SearchIndex().search(records, "w1 w2 w3") for records in snapshots]
    index = SearchIndex()
    with ThreadPoolExecutor(6) as pool:
        found = pool.map(lambda records: index.search(records, "w1 w2 w3"), snapshots * 5)
        assert list(found) == expected * 5
