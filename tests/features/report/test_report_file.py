"""Where `report` writes, and what it leaves alone."""

import pytest

from support import CliKb


def test_the_default_is_beside_the_base_and_is_replaced_by_the_next_run(kb):
    kb.put("fact.a")
    before = kb.files()
    page = kb.root / "kb-report.html"
    assert kb.text("report", cwd=".strauss/kb") == f"Wrote {page}: 1 record, 0 needing attention.\n"
    assert kb.files() == before | {page.name: page.read_bytes()}

    kb.put("risk.later", strauss_status="open")
    assert kb.json("report", "--json") == {
        "file": str(page),
        "recordCount": 2,
        "needingAttention": 1,
    }
    assert "risk.later" in page.read_text()


@pytest.mark.parametrize(
    ("out", "cause"),
    [
        ("mine.html", "report did not write it"),
        (".strauss", "report did not write it"),
        (".strauss/kb/page.html", "inside the base"),
        (".git/page.html", "into .git"),
        ("away/page.html", "leads out of the workspace"),
        (None, "leads out of the workspace"),
    ],
)
def test_places_that_are_refused(direct, repo, tmp_path, out, cause):
    direct.put("fact.a")
    repo.write("mine.html", "<!doctype html>\n<p>Mine.")
    (outside := tmp_path / "outside").mkdir()
    (repo / "away").symlink_to(outside)
    (repo / "kb-report.html").symlink_to(outside / "page.html")
    assert cause in direct.refuses("report", *(["--out", out] if out else []))
    assert not list(outside.iterdir())


def test_open_hands_the_page_to_the_browser(direct, repo, tmp_path):
    browser = repo.write("browser", '#!/bin/sh\nprintf %s "$1" > opened\n')
    browser.chmod(0o755)
    direct.put("fact.a")
    out = tmp_path / "new folder/page.html"
    user = CliKb(repo.path, direct.env | {"BROWSER": str(browser)}, None)
    user.text("report", "--open", "--out", out)
    assert (repo / "opened").read_text() == out.as_uri()


def test_commands_name_the_base_and_the_code_that_were_read(direct):
    direct.put("fact.a", strauss_anchors=[{"file": "a.py"}])
    outcome = direct.run("report", "--bundle", ".strauss/kb", "--repo-root", ".")
    command = "strauss-kb --bundle .strauss/kb anchor-resolve --all --repo-root ."
    assert f"not watched: 1 anchor with no stamp; see `{command}`" in outcome.stderr
    assert command in (direct.root / "kb-report.html").read_text()
