"""The manual's examples run as written."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

from strauss_kb.surfaces.reference import reference

ROOT = Path(__file__).parents[1]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)


def run(command, cwd):
    done = subprocess.run(command, cwd=cwd, env=os.environ, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_command_reference_is_current():
    assert (ROOT / "docs/commands.md").read_text() == reference()


def test_the_readme_first_screen(repo):
    printed = run(["bash", "-e", "-c", blocks("README.md", "sh")[1]], repo)
    assert '"standing": "current"' in printed
    assert '"matchedTerms"' in printed


def test_the_format_examples(direct):
    direct.put_text("decision.cents.md", blocks("docs/format.md", "markdown")[0])
    written = run(["bash", "-e", "-c", blocks("docs/format.md", "sh")[0]], direct.root)
    assert json.loads(written)["conceptId"] == "fact.ttl"
    assert direct.json("validate") == []
    assert direct.ids("list") == ["decision.cents", "fact.ttl"]


def test_the_library_example(repo):
    printed = run([sys.executable, "-c", blocks("docs/library.md", "python")[0]], repo)
    assert printed == "fact.ttl current ['unverified']\n"


def test_links_between_pages_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
        for target in re.findall(r"]\(([\w./-]+)(?:#[\w-]+)?\)", prose):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_the_two_agent_session(direct, repo):
    repo.write("src/cache.py", "TTL = 60\n")
    script = ["exec 2>&1\n" + block for block in blocks("docs/state.md", "sh")]

    _, refused, _, resumed = (run(["bash", "-e", "-c", part], repo) for part in script)

    refusals = re.findall(r"\|\| true +# (.*)", script[1])
    assert len(refusals) == 2 and all(f"error: {each}" in refused for each in refusals)
    assert "Add the cache" in refused
    assert "Phase: Construction" in resumed and "deploy [open] Deploy to staging" in resumed
    assert direct.json("state", "get", "whereami")["data"]["active_agents"] == ["agent:reviewer"]
    chronicle = direct.json("state", "get", "chronicle", "build")
    assert chronicle["data"]["gates_fired"] == ["temperance", "verify"]
    assert direct.json("state", "compliance")["rate"] == 1


def test_the_state_examples(direct, repo):
    template, settings = blocks("docs/state.md", "json")
    direct.json("state", "put", "stack-template", "port", stdin=template)
    direct.json("state", "instantiate", "port", "v2", "--param", "targets=linux,mac")
    last = direct.json("state", "get", "step", "v2-ship")
    assert last["data"]["depends_on"] == ["v2-linux", "v2-mac"]

    repo.write(".strauss/state.json", settings)
    assert "branch" in direct.refuses("state", "put", "step", "a", stdin={})
    assert direct.json("state", "put", "incident", "a", stdin={})["status"] == "open"
    page = (ROOT / "docs/state.md").read_text()
    kinds = {row["kind"] for row in direct.json("state", "kinds")}
    assert {kind for kind in kinds if f"| `{kind}` |" not in page} == {"incident"}
