"""The manual's examples run as written."""

import json
import os
import pty
import re
import shlex
import shutil
import subprocess
import sys
import termios
from contextlib import suppress
from pathlib import Path

import pytest

from strauss_kb.dispatch.reference import reference

ROOT = Path(__file__).parents[1]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)


def headings(path):
    titles = re.findall(r"^#+ (.*)", path.read_text().lower(), re.M)
    return [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]


def run(command, cwd):
    done = subprocess.run(command, cwd=cwd, env=os.environ, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_command_reference_is_current():
    assert (ROOT / "docs/reference/commands.md").read_text() == reference()


def on_a_terminal(command, cwd):
    """The exit code, and what an 80-column terminal without colour shows."""
    terminal, far_end = pty.openpty()
    termios.tcsetwinsize(far_end, (24, 80))
    env = os.environ | {"NO_COLOR": "1"}
    with subprocess.Popen(command, cwd=cwd, env=env, stdout=far_end, stderr=far_end) as process:
        os.close(far_end)
        shown = b""
        with suppress(OSError):  # how Linux says that the far end has closed
            while chunk := os.read(terminal, 4096):
                shown += chunk
    os.close(terminal)
    return process.returncode, re.sub(r"\r[^\r\n]*\x1b\[K", "", shown.decode()).replace(
        "\r\n", "\n"
    )


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_the_readme_first_screen(tmp_path, shell):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    pasted = [shell, "-c", blocks("README.md", "sh")[1]]
    assert on_a_terminal(pasted, tmp_path) == (1, blocks("README.md", "text")[0])


def test_the_readme_first_screen_passes_a_reformat(tmp_path):
    reformatted = "# By region.\\n    return (\\n        region,\\n        order,\\n    )"
    script = blocks("README.md", "sh")[1].replace(
        "echo 'def cache_key(region, order): return (region.lower(), order)'",
        f"printf 'def cache_key(region, order):  {reformatted}\\n'",
    )
    assert "0 errors, 0 warnings in 1 record and 1 anchor" in run(["bash", "-c", script], tmp_path)


def test_the_readme_everyday_commands_follow_on(tmp_path):
    on_a_terminal(["bash", "-c", blocks("README.md", "sh")[1]], tmp_path)
    assert "holds: decision" in run(["bash", "-ec", blocks("README.md", "sh")[2]], tmp_path)
    tables = re.findall(r"\| Run \|\n(.*?)\n\n", (ROOT / "README.md").read_text(), re.S)
    commands = [shlex.split(each) for each in re.findall("`(.*?)`", "".join(tables))]
    printed = [(command[1], run(command, tmp_path)) for command in commands]
    assert len(tables) == 2 and all(text for _, text in printed)
    assert json.loads(dict(printed)["query"])[0]["conceptId"] == "decision.keys-include-the-region"
    assert "0 errors" in run(["strauss-kb", "check"], tmp_path)


def test_the_format_examples(direct):
    direct.put_text("decision.cents.md", blocks("docs/reference/format.md", "markdown")[0])
    written = run(["bash", "-e", "-c", blocks("docs/reference/format.md", "sh")[0]], direct.root)
    assert json.loads(written)["conceptId"] == "fact.ttl"
    assert direct.json("validate") == []
    assert direct.ids("list") == ["decision.cents", "fact.ttl"]


def test_the_library_example(repo):
    printed = run([sys.executable, "-c", blocks("docs/reference/interfaces.md", "python")[0]], repo)
    assert printed == "fact.ttl current ['unverified']\n"


def test_links_between_pages_lead_somewhere():
    for page in [*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")]:
        prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
        for file, heading in re.findall(r"]\(([\w./-]*)(?:#([\w-]+))?\)", prose):
            target = page.parent / (file or page.name)
            assert target.exists(), f"{page.name}: {file}"
            if heading:
                assert headings(target).count(heading) == 1, f"{page.name}: {file}#{heading}"


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"]\((docs/[\w/-]+\.md)\)", (ROOT / "README.md").read_text()))
    assert listed == {str(page.relative_to(ROOT)) for page in (ROOT / "docs").rglob("*.md")}


def test_the_two_agent_session(direct, repo):
    repo.write("src/cache.py", "TTL = 60\n")
    script = ["exec 2>&1\n" + block for block in blocks("docs/guides/state.md", "sh")]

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
    template, settings = blocks("docs/guides/state.md", "json")
    direct.json("state", "put", "stack-template", "port", stdin=template)
    direct.json("state", "instantiate", "port", "v2", "--param", "targets=linux,mac")
    last = direct.json("state", "get", "step", "v2-ship")
    assert last["data"]["depends_on"] == ["v2-linux", "v2-mac"]

    repo.write(".strauss/state.json", settings)
    assert "branch" in direct.refuses("state", "put", "step", "a", stdin={})
    assert direct.json("state", "put", "incident", "a", stdin={})["status"] == "open"
    page = (ROOT / "docs/guides/state.md").read_text()
    kinds = {row["kind"] for row in direct.json("state", "kinds")}
    assert {kind for kind in kinds if f"| `{kind}` |" not in page} == {"incident"}
