"""`match` and `classify`, on real git changes and on hunks that a caller supplies."""

import json

import pytest

from strauss_kb import match_to_diff, open_base
from strauss_kb.caller import Caller, Terminal

PAY = "def charge(n):\n    return n * 100\n\n\ndef refund(n):\n    return -n\n"
EDITED = PAY.replace("100", "1000")
LAST = ("--git", "HEAD~1..HEAD")


def anchored(kb, concept_id, file="pay.py", keys=None, **anchor):
    return kb.put(concept_id, strauss_anchors=[{"file": file, **anchor}], **(keys or {}))


def hunk(start, end=None, **more):
    return {"startLine": start, "endLine": end or start, **more}


def changed(path, *hunks, **more):
    return {"filePath": path, "hunks": list(hunks), **more}


def hits(rows):
    return [(r["hunk"], r["precision"], [x["conceptId"] for x in r["records"]]) for r in rows]


def classes(kb, *argv, **options):
    files = kb.json("classify", "--json", *argv, **options)["files"]
    return {file["filePath"]: (file["class"], file["reason"]) for file in files}


def test_every_way_of_giving_a_change_has_the_same_answer(kb, repo):
    anchored(kb, "fact.cents", symbol="charge", keys={"tags": ["money"]})
    anchored(kb, "fact.refunds", symbol="refund")
    repo.commit({"pay.py": PAY})
    repo.commit({"pay.py": EDITED})
    record = {
        "conceptId": "fact.cents",
        "type": "fact",
        "title": "cents",
        "standing": "current",
        "status": "accepted",
        "supersededBy": [],
        "tags": ["money"],
        "anchor": {"file": "pay.py", "symbol": "charge"},
    }
    rows = [{"filePath": "pay.py", "hunk": hunk(2), "precision": "symbol", "records": [record]}]
    files = [changed("pay.py", hunk(2))]
    assert kb.json("match", *LAST, "--offline") == rows
    assert kb.json("match", *LAST, "--stdin", stdin="not read") == rows
    assert kb.json("match", "--git", "HEAD~1") == rows
    assert kb.json("match", "--stdin", stdin={"files": files}) == rows
    assert kb.call("kb_match", files=files) == rows
    assert kb.text("classify", *LAST) == "source  pay.py  (default)\n"
    assert kb.call("kb_classify", files=files) == kb.json("classify", *LAST, "--json")


def test_symbols_come_from_the_versions_compared(direct, repo):
    anchored(direct, "fact.cents", symbol="charge")
    base = repo.commit({"pay.py": PAY})
    repo.commit({"pay.py": EDITED})
    anchored(direct, "fact.was", symbol="charge", side="old", ref=base)
    repo.commit({"pay.py": "\n" * 30 + EDITED})
    assert hits(direct.json("match", "--git", f"{base}...HEAD~1")) == [
        (hunk(2), "symbol", ["fact.cents"]),
        (hunk(2, side="old"), "symbol", ["fact.was"]),
    ]


def test_staged_and_uncommitted_work(direct, repo):
    anchored(direct, "fact.cents", symbol="charge")
    anchored(direct, "fact.new", "new.py")
    repo.write("pay.py", PAY)
    repo.git("add", "pay.py")
    assert hits(direct.json("match", "--staged")) == [(hunk(1, 6), "symbol", ["fact.cents"])]
    repo.commit()
    repo.write("pay.py", EDITED)
    repo.git("add", "pay.py")
    repo.write("pay.py", "\n" * 9 + PAY.replace("-n", "0 - n"))
    repo.write("new.py", "a = 1\nb = 2\n")
    assert hits(direct.json("match", "--staged")) == [(hunk(2), "symbol", ["fact.cents"])]
    assert hits(direct.json("match", "--uncommitted")) == [(hunk(1, 2), "file", ["fact.new"])]


def test_anchors_of_each_kind(direct, repo):
    repo.write("pay.py", PAY)
    repo.git("remote", "add", "origin", "https://example.com/us/pay.git")
    anchored(direct, "fact.file", "./pay.py")
    anchored(direct, "fact.ours", symbol="charge", repo="https://example.com/us/pay")
    anchored(direct, "fact.theirs", repo="https://example.com/them/pay")
    span = {"file": "pay.py", "span": {"start": 5, "end": 6}}
    direct.put("fact.two", strauss_anchors=[{"file": "pay.py", "symbol": "gone"}, span])
    files = [changed("pay.py", hunk(1, id="a"), hunk(6), hunk(1, side="old"))]
    rows = direct.call("kb_match", files=files)
    assert hits(rows) == [
        (hunk(1, id="a"), "file", ["fact.file", "fact.ours", "fact.two"]),
        (hunk(6), "file", ["fact.file", "fact.two"]),
    ]
    assert rows[1]["records"][1]["anchor"] == span


def test_given_ranges_replace_resolution(direct, repo):
    repo.write("pay.py", PAY)
    anchored(direct, "fact.cents", symbol="charge")
    given = {
        "files": [changed("pay.py", hunk(2), hunk(41))],
        "symbolRanges": [{"file": "pay.py", "symbol": "charge", **hunk(40, 42)}],
    }
    rows = direct.json("match", "--stdin", stdin=given)
    assert hits(rows) == [(hunk(41), "symbol", ["fact.cents"])]


def test_records_that_are_not_current_are_counted_or_ordered(direct):
    for slug, status in zip("abcd", ["rejected", "open", "proposed", "accepted"], strict=True):
        anchored(direct, f"risk.{slug}", keys={"strauss_status": status})
    given = {"files": [changed("pay.py", hunk(1), hunk(9))]}
    stdout, stderr, _ = direct.run("match", "--stdin", stdin=given)
    assert hits(json.loads(stdout))[0][2] == ["risk.d"]
    assert "left out 3 records" in stderr
    rows = direct.json("match", "--stdin", "--include-non-current", stdin=given)
    assert hits(rows)[0][2] == ["risk.d", "risk.c", "risk.b", "risk.a"]


def test_drift_and_staleness_are_shown(direct, repo):
    repo.commit({"pay.py": PAY})
    keys = {"stale_after": "2020-01-01"}
    anchored(direct, "fact.cents", symbol="charge", hash="sha256:" + "0" * 64, keys=keys)
    repo.write("pay.py", EDITED)
    (row,) = direct.json("match", "--uncommitted")
    assert {warning["kind"] for warning in row["records"][0]["warnings"]} == {"stale", "drifted"}


@pytest.mark.parametrize("name", ["billing.py", 'a b/"é"\t.py'])
def test_renames_are_followed(direct, repo, name):
    anchored(direct, "fact.cents", symbol="charge")
    repo.commit({"pay.py": PAY})
    (repo / "pay.py").unlink()
    repo.commit({name: PAY})
    assert classes(direct, *LAST) == {name: ("rename", "rename pay.py")}
    stdout, stderr, _ = direct.run("match", *LAST)
    assert stdout == "[]\n" and "renamed from pay.py" in stderr and "fact.cents" in stderr
    repo.commit({name: EDITED})
    (row,) = direct.json("match", "--git", "HEAD~2..HEAD")
    assert (row["filePath"], row["renamedFrom"], row["precision"]) == (name, "pay.py", "symbol")
    assert list(classes(direct, *LAST)) == [name]


def test_removals_and_content_that_looks_like_a_patch(direct, repo):
    for file in ("a.txt", "gone.txt"):
        sides = [{"file": file}, {"file": file, "side": "old", "ref": "HEAD"}]
        direct.put(f"fact.{file[0]}", strauss_anchors=sides)
    repo.commit({"a.txt": "x\n-- b\n@@ -1 +1 @@\ndiff --git c c\ny\n", "gone.txt": "z"})
    (repo / "gone.txt").unlink()
    repo.commit({"a.txt": "x\ny\n", "image.png": b"\0\xff"})
    found = [row["hunk"] for row in direct.json("match", *LAST)]
    assert found == [hunk(1), hunk(2, 4, side="old"), hunk(1), hunk(1, side="old")]
    assert list(classes(direct, *LAST)) == ["a.txt", "gone.txt", "image.png"]


def test_a_root_below_the_top_of_the_repository(direct, repo):
    anchored(direct, "fact.cents", symbol="charge")
    repo.commit({"app/pay.py": PAY})
    repo.commit({"app/pay.py": EDITED, "pay.py": PAY})
    rows = direct.json("match", *LAST, "--repo-root", "app")
    assert hits(rows) == [(hunk(2), "symbol", ["fact.cents"])]


def test_paths_and_lines_decide_a_class(direct):
    paths = {
        "test": "a/tests/x.md x.spec.ts test_x.py x_test.go src/tests.rs",
        "ci": ".github/x.md a/ci/x.yml Dockerfile.dev x.tf .gitlab-ci.yml",
        "docs": "x.md a/docs/x.py LICENSE",
        "lockfile": "a/package-lock.json uv.lock poetry.lock Cargo.lock go.sum",
        "config": "ci/a/x.yml .env .env.local vite.config.ts .eslintrc.js go.mod",
        "source": ".env.ts contest_x.py latest/x.py Tests/x.py test ../x.py",
    }
    expected = {path: name for name, group in paths.items() for path in group.split()}
    files = direct.call("kb_classify", files=[changed(path) for path in expected])["files"]
    assert {file["filePath"]: file["class"] for file in files} == expected

    lines = {
        "a.ts": ["import a from 'a'", "} from 'b';", "export * from 'c'", "class A {}", "go()", ""],
        "a.py": ["from .a import b"],
        "a.go": ["package a", '\t"net/http"'],
        "a.rs": ["pub(crate) use a::b;", "mod c;"],
        "b.go": ['return "a"'],
        "b.py": ["important = 1"],
    }
    files = [changed(path, hunk(30, lines=text)) for path, text in lines.items()]
    reasons = [file["reason"] for file in direct.call("kb_classify", files=files)["files"]]
    assert reasons == ["boilerplate 80%", *["boilerplate 100%"] * 3, "default", "default"]


def test_a_change_cannot_mark_existing_code_as_generated(direct, repo):
    banner = "# DO NOT EDIT\n"
    marks = "api.py linguist-generated\nown.py -linguist-generated\n"
    files = {"pb.py": banner + PAY, "own.py": banner + PAY, "api.py": PAY, "pay.py": PAY}
    repo.commit(files | {".gitattributes": marks})
    files = {name: text.replace("100", "1000") for name, text in files.items()}
    repo.commit(files | {"pay.py": banner + EDITED, "new.py": "# @generated\n"})
    repo.write("pb.py", PAY)
    assert classes(direct, *LAST) == {
        "api.py": ("generated", "linguist-generated"),
        "new.py": ("generated", "generated-header @generated"),
        "own.py": ("source", "default"),
        "pay.py": ("source", "default"),
        "pb.py": ("generated", "generated-header do not edit"),
    }
    doubted, added = direct.run("classify", *LAST).stderr.splitlines()[-2:]
    assert doubted.endswith("pay.py") and added.endswith("new.py")

    added_banner = hunk(1, lines=[banner.strip()])
    given = {"files": [changed("pay.py", added_banner), changed("absent.py", added_banner)]}
    found = classes(direct, "--stdin", stdin=given)
    assert [name for name, _ in found.values()] == ["source", "generated"]

    repo.commit({".gitattributes": "*.py linguist-generated\n", "pay.py": PAY})
    assert classes(direct, *LAST)["pay.py"] == ("source", "default")


def test_overrides_reach_only_what_they_are_anchored_to(direct, repo):
    tagged = {"tags": ["review:generated"]}
    anchored(direct, "fact.part", symbol="charge", keys=tagged)
    anchored(direct, "fact.lost", symbol="gone", keys=tagged)
    anchored(direct, "fact.draft", keys=tagged | {"strauss_status": "draft"})
    anchored(direct, "fact.whole", "b.py", keys={"tags": ["review:move", "review:generated"]})
    repo.commit({"pay.py": PAY})
    repo.commit({"pay.py": EDITED, "b.py": "b = 1\n"})
    stdout, stderr, _ = direct.run("classify", *LAST, "--json")
    whole, part = json.loads(stdout)["files"]
    assert whole == {"filePath": "b.py", "class": "rename", "reason": "kb-override fact.whole"}
    assert part["class"] == "source" and "fact.lost is not applied" in stderr
    assert part["hunks"] == [
        hunk(2, side="new") | {"class": "generated", "reason": "kb-override fact.part"},
        hunk(2, side="old") | {"class": "source", "reason": "default"},
    ]
    for verb, shown in [("match", "pay.py#charge, on lines 2"), ("classify", "lines 2: generated")]:
        caller = Caller(str(repo), terminal=Terminal(color=False), env=direct.env)
        assert shown in direct.engine.run_cli([verb, *LAST], caller).stdout


@pytest.mark.parametrize("verb", ["match", "classify"])
def test_bad_input_is_one_line(direct, repo, verb):
    repo.commit()
    for argv, stdin, cause in [
        ([], None, "say what changed"),
        (["--stdin"], "diff --git", "not valid JSON"),
        (["--stdin"], [], '"files"'),
        (["--stdin"], {"files": [changed("a", hunk(0))]}, "files[0].hunks[0]: startLine"),
        (["--stdin"], {"files": [changed("a", hunk(3, 2))]}, "before startLine"),
        (["--git", "HEAD.."], None, "both ends"),
        (["--git", "nope..HEAD"], None, "'nope' is not a commit"),
        (["--git=--output=x..HEAD"], None, "is not a commit"),
        (["--staged", "--uncommitted"], None, "only one"),
        (["--staged", "--repo-root", ".."], None, "not a git repository"),
    ]:
        assert cause in direct.refuses(verb, *argv, stdin=stdin)


def test_the_library(direct, repo, monkeypatch):
    monkeypatch.chdir(repo)
    repo.write("pay.py", PAY)
    anchored(direct, "fact.cents", symbol="charge")
    files = [changed("pay.py", hunk(2), hunk(6))]
    (row,) = match_to_diff(files)
    assert (row.hunk, row.records[0].concept_id) == (hunk(2), "fact.cents")
    assert open_base().match_to_diff(files) == [row]
