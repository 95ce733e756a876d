"""INDEX.md, log.jsonl and .gitattributes, alone and through git merges."""

import json
import re

import pytest

from support.records import TIMESTAMP, pick

LOG_RULE = "log.jsonl text eol=lf merge=union linguist-generated=true\n"
INDEX_RULE = "INDEX.md linguist-generated=true\n"
SQLITE_RULE = ".index.sqlite linguist-generated=true\n"


def entry(day, by="agent", record="fact.a", **more):
    at = f"2026-01-{day:02}T10:00:00Z"
    return {"at": at, "by": by, "operation": "write", "conceptId": record} | more


def put_log(kb, *lines):
    texts = [line if isinstance(line, str) else json.dumps(line) for line in lines]
    kb.put_text("log.jsonl", "".join(f"{text}\n" for text in texts))


def stored_index(kb):
    return (kb.base / "INDEX.md").read_text()


def test_the_index_is_a_line_a_record_in_id_order(kb):
    kb.put("fact.a-b", title=None, strauss_status=None)
    kb.put("fact.a", title="Title", tags=["x", "y"], description="Why.")
    assert kb.text("index") == stored_index(kb)
    assert stored_index(kb) == (
        "# KB Index\n\n"
        "- [Title](fact.a.md) — fact · accepted · tags: x, y · Why.\n"
        "- [fact.a-b](fact.a-b.md) — fact · draft\n"
    )


def test_the_index_of_an_empty_base(kb):
    kb.base.mkdir(parents=True)
    assert kb.text("index") == "# KB Index\n\n\n"


def test_every_mutation_leaves_the_index_current(kb):
    kb.write("fact", "a")
    kb.json("status", "fact.a", "rejected")
    kb.json("edit", "fact.a", "--add-tag", "t")
    assert stored_index(kb).endswith("— fact · rejected · tags: t · It matters.\n")


def test_an_index_that_is_not_ours_is_kept_and_named(kb):
    kb.put_text("INDEX.md", "# Welcome\n")
    kb.write("fact", "a")

    assert "INDEX.md" in kb.run("index").stderr
    assert "INDEX.md" in kb.run("validate").stdout
    assert stored_index(kb) == "# Welcome\n"


def test_a_log_line_is_compact_json(kb):
    kb.write("fact", "a")
    line = f'{{"at":"{TIMESTAMP}","by":"agent:writer","operation":"write","conceptId":"fact.a"}}\n'
    assert re.fullmatch(line, (kb.base / "log.jsonl").read_text())


def test_the_log_reads_sorted_deduplicated_and_forward(kb):
    future = entry(2, added={"by": "a later version"})
    put_log(kb, entry(3), future, "", entry(2), dict(reversed(entry(3).items())), entry(1))
    entries = [entry(1), future, entry(2), entry(3)]
    assert kb.json("log") == {"entries": entries, "malformed": [], "conflicted": False}


def test_malformed_lines_are_reported_and_never_rewritten(kb):
    local_time = json.dumps(entry(1) | {"at": "2026-01-01T10:00:00+01:00"})
    bad = ["not json", "[]", '{"at":"2026-01-01T10:00:00Z"}', local_time]
    put_log(kb, entry(1), *bad)
    before = (kb.base / "log.jsonl").read_bytes()
    kb.write("fact", "b")

    log = kb.json("log")

    assert pick(log["malformed"], "line", "text") == list(enumerate(bad, 2))
    assert pick(log["entries"], "conceptId") == ["fact.a", "fact.b"]
    assert (kb.base / "log.jsonl").read_bytes().startswith(before)


def test_a_torn_last_line_does_not_swallow_the_next_entry(kb):
    kb.put_text("log.jsonl", b'{"at":"2026-\xff')
    kb.write("fact", "a")
    log = kb.json("log")
    assert (pick(log["entries"], "conceptId"), pick(log["malformed"], "line")) == (["fact.a"], [1])


def test_conflict_markers_are_skipped_and_both_sides_kept(kb):
    put_log(kb, "<<<<<<< HEAD", entry(2), "||||||| base", "=======", entry(1), ">>>>>>> other")
    assert kb.json("log") == {"entries": [entry(1), entry(2)], "malformed": [], "conflicted": True}


def test_the_log_filters_by_record_actor_and_date(kb):
    def days(*words):
        return [int(row["at"][8:10]) for row in kb.json("log", *words)["entries"]]

    put_log(kb, entry(1), entry(2, by="human:a"), entry(3, record="fact.b"), entry(4))

    assert days("fact.a") == [1, 2, 4]
    assert days("--actor", "human:a") == [2]
    assert days("--since", "2026-01-02", "--until", "2026-01-03") == [2, 3]
    assert days("fact.a", "--limit", 2) == [2, 4]
    assert "notice" in kb.run("log", "--limit", 2).stderr


@pytest.mark.parametrize(
    ("existing", "added"),
    [
        (None, LOG_RULE + INDEX_RULE + SQLITE_RULE),
        ("*.png binary", "\n" + LOG_RULE + INDEX_RULE + SQLITE_RULE),
        ("# log.jsonl merge=ours\n" + INDEX_RULE, LOG_RULE + SQLITE_RULE),
        (
            "log.jsonl merge=ours\nINDEX.md -linguist-generated\n",
            "log.jsonl linguist-generated=true\n" + SQLITE_RULE,
        ),
    ],
    ids=["none", "unrelated", "commented", "already chosen"],
)
def test_gitattributes_gains_only_what_it_lacks(kb, existing, added):
    if existing:
        kb.put_text(".gitattributes", existing)
    kb.write("fact", "a")
    kb.write("fact", "b")
    assert (kb.base / ".gitattributes").read_text() == (existing or "") + added


@pytest.mark.parametrize("repair", [["index"], ["no-decision", "Merged"]], ids=["index", "write"])
@pytest.mark.parametrize("shared_start", [True, False], ids=["one base", "two new bases"])
def test_two_branches_merge_with_git(kb, repo, repair, shared_start):
    records = [kb.write("fact", "a")] if shared_start else []
    repo.commit()
    repo.git("switch", "--create", "other")
    records.append(kb.write("fact", "b"))
    repo.commit()
    repo.git("switch", "main")
    records.append(kb.write("fact", "c"))
    repo.commit()

    repo.git("merge", "other", check=False)

    assert repo.git("diff", "--name-only", "--diff-filter=U") == ".strauss/kb/INDEX.md"
    assert pick(kb.json("validate", code=1), "check", "file") == [("store_file", "INDEX.md")]
    log = kb.json("log")
    assert (pick(log["entries"], "conceptId"), log["conflicted"]) == (records, False)
    kb.text(*repair)
    assert kb.json("validate") == []
    assert "<<<<<<<" not in stored_index(kb)
    assert all(f"({record}.md)" in stored_index(kb) for record in records)
