"""The driver, on records that this tool did not write."""

import pytest


def record(head, body="One. Two."):
    return f"---\ntype: fact\ntitle: T\n{head}\n---\n{body}\n"


def seen(who):
    return f"{{by: 'human:{who}', at: '2026-01-01T00:00:00.000Z'}}"


def spans(*lines):
    items = (f"\n  - {{file: pay.py, span: {{start: {n}, end: {n + 1}}}}}" for n in lines)
    return record("strauss_anchors:" + "".join(items))


DISPUTED = "<<<<<<< a\nstrauss_status: draft\n=======\nstrauss_status: rejected\n>>>>>>> b\n"
VERSIONS = {
    "sets and sentences": (
        [record("tags: [a]"), record("tags: [a, b]", "1. Two."), record("tags: [c]", "One. 2.")],
        ["tags: [b, c]", "1. 2."],
    ),
    "comments": (
        [record("tags: [a]"), record("# ours\ntags: [a, b]"), record("tags: [a, c] # theirs")],
        ["# ours", "# theirs", "tags: [a, b, c]"],
    ),
    "a lone verification": (
        [record("tags: [a]"), *(record(f"verified: {seen(who)}") for who in "xy")],
        ["human:x", "human:y"],
    ),
    "one id added twice": (["", record("tags: [a]"), record("tags: [b]")], ["tags: [a, b]"]),
    "spans": ([spans(1), spans(1, 3), spans(1, 5)], ["start: 1", "start: 3", "start: 5"]),
    "ancestors that disagreed": (
        [
            record(DISPUTED + "tags: [a]"),
            *(record(f"strauss_status: draft\ntags: [a, {tag}]") for tag in "bc"),
        ],
        ["strauss_status: draft", "tags: [a, b, c]"],
    ),
}


@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
@pytest.mark.parametrize("case", VERSIONS)
def test_records_written_by_other_hands(direct, repo, case, start, newline):
    texts, wanted = VERSIONS[case]
    for name, text in zip("oab", texts, strict=True):
        repo.write(name, text and start + text.replace("\n", newline))
    direct.text("merge-driver", "o", "a", "b", "fact.a.md")
    result = (repo / "a").read_bytes().decode()
    assert [each for each in wanted if each not in result] == []
    assert result.startswith(f"{start}---{newline}")
    assert result.count("\n") == result.count(newline) >= result.count("\r")
    direct.put_text("fact.a.md", result)
    assert [each for each in direct.json("validate") if each["severity"] == "error"] == []
