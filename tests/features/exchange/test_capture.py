import os

import pytest

CODE = "def total(lines):\n    return sum(lines)\n\n\ndef tax(net):\n    return net // 5\n"
ROUNDED = CODE.replace("sum(lines)", "round(sum(lines))")
MESSAGE = "Round\n\nKb-Decision: Round once\nKb-Why: Cents get lost.\n\nCo-authored-by: A <a@b.c>"
ID, HOOK = "decision.round-once", ".git/hooks/post-commit"


def created(kb, *argv):
    return [each["conceptId"] for each in kb.json("capture", *argv)["created"]]


def anchors(kb):
    return kb.json("capture", "--dry-run")["created"][0]["anchors"]


def commit(repo, message, *options, **files):
    """Leaves the base out of the commit."""
    for name, text in files.items():
        repo.git("add", repo.write(f"{name}.py", text))
    repo.git("commit", "--allow-empty", "--cleanup=verbatim", "-m", message, *options)
    return repo.git("rev-parse", "HEAD")


def test_commit_brief_change_drift(kb, repo):
    commit(repo, "Start", pay=CODE)
    kb.text("setup", "git")
    sha = commit(repo, MESSAGE, "--date=2020-01-02T03:04:05Z", pay=ROUNDED)
    assert repo.git("rev-list", "--count", "HEAD") == "2"
    record = kb.frontmatter(ID)
    assert record["generated"] == {"by": "human:test@example.com", "at": "2020-01-02T03:04:05.000Z"}
    assert record["sources"][0]["resource"] == f"git:{sha}"
    assert [a["symbol"] for a in record["strauss_anchors"]] == ["total"]
    assert record["strauss_fingerprints"] and kb.json("validate") == []
    assert ID in kb.text("brief", "pay.py") and kb.run("check").code == 0
    repo.write("pay.py", CODE)
    assert "drifted" in kb.text("brief", "pay.py", "--json") and kb.run("check").code == 1


def test_old_history_shows_todays_drift(direct, repo):
    commit(repo, MESSAGE, pay=CODE)
    commit(repo, "Later", pay=ROUNDED)
    assert created(direct) == [] and created(direct, "--history", "--dry-run") == [ID]
    assert not direct.base.exists()
    assert created(direct, "--history") == [ID]
    assert direct.run("check").code == 1


def test_every_trailer_in_any_case_folded_and_with_crlf(direct, repo):
    direct.put("fact.old")
    first = commit(repo, "Start", pay=CODE)
    commit(repo, MESSAGE)
    lines = ["S", "", "KB-FACT: Tax is", "  a fifth", "kb-anchor: pay.py#tax", "", "Kb-Tag: a, b"]
    lines += [f"Kb-Link: decided_by {ID}", "Kb-Supersedes: fact.old", "Kb-Rejected: A sixth"]
    commit(repo, "\r\n".join([*lines, "Kb-Question: 税?"]))
    decision, fact, question = created(direct, f"{first}..HEAD")
    assert (decision, fact) == (ID, "fact.tax-is-a-fifth") and question.startswith("open-question.")
    record = direct.frontmatter(fact)
    assert record["tags"] == ["a", "b"] and record["strauss_anchors"][0]["hash"]
    assert record["strauss_links"] == [{"target": ID, "rel": "depends_on"}]
    assert "A sixth" in direct.body(fact) and direct.json("validate") == []
    assert direct.frontmatter("fact.old")["strauss_status"] == "superseded"


def test_malformed_trailers_are_named_and_the_rest_written(direct, repo):
    bad = ["Kb-Link: nonsense", "Kb-Link: likes fact.x", "Kb-Anchor: ../x", "Kb-Wy: typo"]
    bad += ["Kb-Supersedes: fact.absent", "Kb-Decison: Typo", "Kb-Why: Orphan", "Kb-Risk:"]
    commit(repo, "\n".join(["S", "", "Kb-Fact: Good", *bad, "Kb-Fact no colon"]))
    outcome = direct.run("capture")
    assert all(f"`{line}`" in outcome.stderr for line in [*bad, "Kb-Fact no colon"])
    assert direct.ids("list") == ["fact.good"] and "Orphan" not in direct.body("fact.good")
    assert direct.json("validate") == []
    for revision in ("nowhere", "HEAD..nowhere"):
        assert "cannot read" in direct.refuses("capture", revision)


def test_derived_anchors(direct, repo):
    direct.put("fact.old")
    repo.commit({"app.txt": "a = 1\n", "uv.lock": "x\n"}, MESSAGE)
    assert anchors(direct) == ["app.txt"]
    repo.commit({"app.toml": "a = 1\n"}, MESSAGE)
    assert anchors(direct) == ["app.toml#a"]
    commit(repo, "Start", pay=CODE.replace("    return net", "    net += 1\n    return net"))
    commit(repo, MESSAGE, pay=CODE[CODE.index("def tax") :])
    assert anchors(direct) == ["pay.py#tax"]
    commit(repo, MESSAGE, many="".join(f"def f{n}():\n    pass\n" for n in range(30)))
    assert len(anchors(direct)) == 10 and "first 10" in direct.run("capture").stderr


def test_rewriting_makes_no_duplicate_and_a_reused_title_does(direct, repo):
    start = commit(repo, "Start", pay=CODE)
    sha = commit(repo, MESSAGE, "--date=2020-01-01T00:00:00Z", pay=ROUNDED)
    assert created(direct) == [ID]
    direct.write("decision", "newer", supersedes=[ID])
    for rewrite in (
        ("commit", "--amend", "-m", MESSAGE.replace("Cents", "Pence")),
        ("commit", "--amend", "--reset-author", "-m", MESSAGE),
        ("rebase", "--force-rebase", start),
    ):
        repo.git(*rewrite)
        assert direct.json("capture")["existing"] == [ID]
    repo.git("checkout", "-b", "other", start)
    repo.git("cherry-pick", "-x", sha)
    assert created(direct) == []
    commit(repo, MESSAGE)
    assert created(direct) == [f"{ID}-2"] and created(direct, "--history") == []


@pytest.mark.parametrize("how", ["rebase", "cherry-pick", "conflict", "revert", "am"])
def test_the_hook_keeps_out_of_gits_own_sequences(direct, repo, tmp_path, monkeypatch, how):
    start = commit(repo, "Start", pay=CODE)
    sha = commit(repo, MESSAGE, pay=ROUNDED)
    patch = repo.git("format-patch", "-1", "-o", tmp_path)
    if how not in ("rebase", "revert"):
        repo.git("checkout", "-b", "other", start)
    direct.text("setup", "git")
    monkeypatch.setenv("GIT_EDITOR", "echo 'Kb-Fact: Undone' >>")
    if how == "conflict":
        commit(repo, "Other", pay=CODE.replace("sum", "max"))
        repo.git("cherry-pick", sha, check=False)
        commit(repo, MESSAGE, pay=ROUNDED)
    else:
        words = {"rebase": ["-f", start], "revert": ["--edit", sha], "am": [patch]}
        repo.git(how, *words.get(how, [sha]))
    assert direct.ids("list") == [] and created(direct)


@pytest.mark.parametrize(
    "script",
    [
        "#!/bin/sh -eu\ntouch ran\nexit 0\n",
        "#!/usr/bin/env bash\nexec touch ran",
        "touch ran\n",
        "#!/usr/bin/env python\nopen('ran', 'w')\n",
    ],
)
@pytest.mark.parametrize("linked", [False, True])
def test_an_existing_hook_keeps_working(direct, repo, script, linked):
    repo.write(".git/hooks/theirs" if linked else HOOK, script).chmod(0o755)
    if linked:
        (repo / HOOK).symlink_to("theirs")
    before = sorted(os.listdir(repo / ".git/hooks"))
    direct.text("setup", "git", "--dry-run")
    assert (repo / HOOK).read_text() == script
    direct.text("setup", "git")
    assert "Nothing to change" in direct.text("setup", "git")
    commit(repo, MESSAGE)
    assert (repo / "ran").exists() and direct.ids("list") == [ID]
    direct.text("setup", "git", "--remove")
    assert (repo / HOOK).read_text() == script and (repo / HOOK).is_symlink() == linked
    assert sorted(os.listdir(repo / ".git/hooks")) == before


@pytest.mark.parametrize("folder", [".githooks", ".husky/_"])
def test_hooks_path(direct, repo, folder):
    repo.git("config", "core.hooksPath", folder)
    repo.write(".husky/_/h", 'sh -e "$(dirname "$0")/../$(basename "$0")"\n')
    repo.write(".husky/_/post-commit", '#!/bin/sh\n. "$(dirname "$0")/h"\n').chmod(0o755)
    hook = f"{folder.removesuffix('/_')}/post-commit"
    assert f"create  {hook}" in direct.text("setup", "git")
    commit(repo, MESSAGE)
    assert direct.ids("list") == [ID]
    direct.text("setup", "git", "--remove")
    assert not (repo / hook).exists()


def test_a_workspace_below_the_root_of_a_linked_worktree(direct, repo, tmp_path):
    repo.commit({"app/.strauss/kb/.keep": "", "app/pay.py": CODE})
    tree = tmp_path / "linked"
    repo.git("worktree", "add", tree)
    direct.text("setup", "git", cwd=tree / "app")
    (tree / "app/pay.py").write_text(ROUNDED)
    repo.git("-C", tree, "commit", "-m", MESSAGE, "app/pay.py")
    assert ID in direct.text("brief", "pay.py", cwd=tree / "app")
    assert direct.ids("list", cwd="app") == []


def test_a_plain_commit_starts_no_program_of_ours(direct, repo, tmp_path, monkeypatch):
    direct.text("setup", "git")
    repo.write("bin/strauss-kb", "#!/bin/sh\ntouch started\nexit 1\n").chmod(0o755)
    monkeypatch.setenv("PATH", f"{repo / 'bin'}:{os.environ['PATH']}")
    commit(repo, "Plain")
    assert not (repo / "started").exists()
    commit(repo, MESSAGE)
    (repo / "started").unlink()
    commit(repo, "Plain again")
    assert not (repo / "started").exists()


def test_a_reason_that_an_editor_wrapped_is_kept_whole(direct, repo):
    commit(
        repo, "S\n\nKb-Fact: A\nKb-Why: Rounding\nloses cents.\nSigned-off-by: Test <t@example.com>"
    )
    (id_,) = created(direct, "HEAD")
    assert direct.frontmatter(id_)["description"] == "Rounding loses cents."
