"""Steps that look right and would quietly do less than was meant."""

import pytest

CODE = "def split_opt():\n    return 1\n"
CLAIM = ("write", "fact", "--why", "B")


@pytest.mark.parametrize("at_once", [True, False])
def test_a_replacement_without_anchors_says_what_is_no_longer_watched(direct, repo, at_once):
    repo.write("a.py", CODE)
    direct.text(*CLAIM, "--title", "Old", "--anchor", "a.py#split_opt", "--resolve")
    done = direct.run(*CLAIM, "--title", "New", *["--supersedes", "fact.old"] * at_once)
    done = done if at_once else direct.run("supersede", "fact.old", "fact.new")
    assert "changes to a.py#split_opt are no longer flagged" in done.stderr


def test_an_anchor_from_symbols_can_be_pasted_in_any_folder(direct, repo):
    repo.write("src/a.py", CODE)
    (found,) = direct.json("symbols", "split", "opt", "--json", cwd=direct.root / "src")
    direct.text(*CLAIM, "--title", "A", "--anchor", found["anchor"], cwd=direct.root / "src")
    assert direct.frontmatter("fact.a")["strauss_anchors"][0]["file"] == "src/a.py"
    assert "fact.a" in direct.text("brief", "src/a.py", cwd=direct.root / "src")


@pytest.mark.parametrize(("word", "meant"), [("a.py", "src/a.py"), ("./b.py", "src/b.py")])
def test_the_callers_folder_comes_before_the_root(direct, repo, word, meant):
    for path in ("a.py", "b.py", "src/a.py"):
        repo.write(path, CODE)
    direct.text(*CLAIM, "--title", "A", "--anchor", word, cwd=direct.root / "src")
    assert direct.frontmatter("fact.a")["strauss_anchors"][0]["file"] == meant


def test_superseded_by_status_alone_says_what_is_missing(direct):
    direct.put("fact.a")
    assert "supersede fact.a NEW-ID" in direct.run("status", "fact.a", "superseded").stderr


def test_a_missing_base_elsewhere_is_not_made_by_a_plain_init(direct):
    assert "init --bundle" in direct.run("list", "--bundle", "docs/kb").stderr
    assert "`strauss-kb init`" in direct.run("list").stderr
