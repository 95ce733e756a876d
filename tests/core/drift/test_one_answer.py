"""Every verb gives the same answer on where an anchor is, and on whether it has drifted."""

import json

import pytest

from strauss_kb.core.drift import moved_in
from support import DirectKb, Repo

ADD = "int add(int a, int b)\n{\n    int sum = a + b;\n    return sum;\n}\n"


def stamp(kb, slug, *anchors):
    given = {"slug": slug, "title": slug, "why": "It matters.", "anchors": anchors}
    return kb.json("write", "fact", "--resolve", stdin=given)["conceptId"]


def test_every_spelling_of_a_path_is_the_same_file(direct, repo):
    repo.write("src/a.py", "def f(): return 1\n")
    spellings = ["src/a.py", "./src//a.py", "src/./a.py", "src/../src/a.py", f"{repo}/src/a.py"]
    ids = [stamp(direct, f"p{n}", {"file": p, "symbol": "f"}) for n, p in enumerate(spellings)]
    repo.commit()
    repo.write("src/a.py", "def f(): return 2\n")
    for words in ("check", "brief src/a.py", "match --uncommitted", "annotate src/a.py"):
        said = direct.run(*words.split()).stdout
        assert [id_ for id_ in ids if id_ in said] == ids, words
    assert direct.frontmatter(ids[1])["strauss_anchors"][0]["file"] == spellings[1]


def test_the_body_of_a_c_function_is_part_of_it(direct, repo):
    repo.write("m.c", ADD)
    id_ = stamp(direct, "adds", {"file": "m.c", "symbol": "add"})
    repo.commit()
    repo.write("m.c", ADD.replace("a + b", "a - b"))
    assert id_ in direct.text("check", code=1)
    assert id_ in direct.text("match", "--uncommitted")
    assert id_ in direct.text("brief", "m.c:3")
    assert direct.json("annotate", "m.c")["anchored"][0]["place"]["endLine"] == 5
    assert direct.json("symbols", "add", "--json")[0]["endLine"] == 5
    repo.commit(message="Subtract\n\nKb-Fact: It subtracts")
    assert direct.json("capture")["created"][0]["anchors"] == ["m.c#add"]


def test_a_shallow_clone_fails_as_a_full_one_does(direct, repo, env, tmp_path):
    repo.write("src/a.py", "def f(): return 1\n")
    stamp(direct, "f", {"file": "src/a.py", "symbol": "f"})
    repo.commit()
    repo.git("rm", "-r", "src")
    repo.commit()
    repo.git("clone", "--depth", "1", f"file://{repo}", str(tmp_path / "clone"))
    assert DirectKb(tmp_path / "clone", env).text("check", code=1) == direct.text("check", code=1)


def test_a_check_that_found_none_of_the_code_does_not_pass(direct, repo, env, tmp_path):
    repo.write("a.py", "def f(): return 1\n")
    stamp(direct, "f", {"file": "a.py", "symbol": "f"})
    elsewhere = DirectKb(Repo(tmp_path / "other").path, env)
    elsewhere.text("check", "--bundle", direct.base)  # its own workspace has the code
    moved = direct.base.rename(tmp_path / "kb")
    (finding,) = elsewhere.json("check", "--bundle", moved, "--json", code=1)["findings"]
    assert finding["check"] == "repo-root" and "--repo-root" in finding["message"]
    elsewhere.text("check", "--bundle", moved, "--repo-root", repo)


def test_stamp_reports_new_drift_in_a_record_that_had_some(direct, repo, tmp_path):
    repo.commit({"a.py": "def a(): return 1\n", "b.py": "def b(): return 1\n", "n.md": "text\n"})
    two = stamp(direct, "two", {"file": "a.py", "symbol": "a"}, {"file": "b.py", "symbol": "b"})
    noted = direct.json("remember", "From the notes", "--source", "n.md")["conceptId"]
    repo.write("a.py", "def a(): return 2\n")
    words, earlier = ("stamp", "--bundle", direct.base, "--json"), tmp_path / "stamps.json"
    earlier.write_text(json.dumps(direct.json(*words)))
    assert direct.json(*words, "--since", earlier) == []
    repo.write("b.py", "def b(): return 2\n")
    repo.write("n.md", "other\n")
    assert direct.json(*words, "--since", earlier)[0]["newlyDrifted"] == [noted, two]


@pytest.mark.parametrize("many_files", [0, moved_in.MANY_FILES])
def test_match_follows_moved_code_however_many_files_changed(direct, repo, monkeypatch, many_files):
    monkeypatch.setattr(moved_in, "MANY_FILES", many_files)
    repo.write("old.c", ADD)
    repo.write("kept.c", "int one(void) { return 1; }\n")
    id_ = stamp(direct, "adds", {"file": "old.c", "symbol": "add"})
    stamp(direct, "one", {"file": "kept.c", "symbol": "one"})
    repo.commit()
    repo.git("mv", "old.c", "new.c")
    repo.commit()
    assert "drifted: old.c#add (moved)" in direct.text("brief", "new.c")
    repo.write("new.c", ADD.replace("a + b", "b + a"))
    assert "(moved)" not in direct.text("brief", "new.c")
    (row,) = direct.json("match", "--uncommitted", "--json")
    assert (row["filePath"], row["records"][0]["conceptId"]) == ("new.c", id_)


@pytest.mark.parametrize(
    ("old", "new", "grade"),
    [
        ("", "", "moved"),
        ("x * 2", "x * 300", "nearby"),
        ("total", "result", "light"),
        ("+ 1", "- 1", "changed"),
    ],
)
def test_a_brief_grades_code_that_moved_into_the_file(direct, repo, old, new, grade):
    code = "def rate(x):\n    return x * 2\n\n\n"
    code += "def charge(amount):\n    total = rate(amount) + 1\n    return total\n"
    repo.commit({"old.py": code})
    stamp(direct, "charges", {"file": "old.py", "symbol": "charge"})
    repo.git("mv", "old.py", "new.py")
    repo.write("new.py", code.replace(old, new))
    assert f"old.py#charge ({grade})" in direct.text("brief", "new.py")
