"""What completion offers for a line. tests/clients/test_shells.py presses Tab in real shells."""

import re

import pytest

from strauss_kb.dispatch import table
from strauss_kb.dispatch.completion import candidates
from strauss_kb.dispatch.options import options
from support import CliKb


def offered(kb, line, **how):
    """Each word, with its description."""
    outcome = kb.run("completion", "fish", f"--line=strauss-kb {line}", **how)
    assert (outcome.code, outcome.stderr) == (0, "")
    return {row.partition("\t")[0]: row.partition("\t")[2] for row in outcome.stdout.splitlines()}


@pytest.fixture
def base(direct):
    direct.put("fact.cache-key", title="The key has a region")
    direct.put("risk.cold-start")
    return direct


def test_ids_come_with_their_titles_from_anywhere_in_the_workspace(kb, repo):
    kb.put("fact.cache-key", title="The key has a region")
    kb.put("risk.cold-start")
    repo.write("src/a.py", "")
    before = kb.files()
    assert offered(kb, "show f", cwd="src") == {"fact.cache-key": "The key has a region"}
    assert kb.files() == before


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("sup", "supersede"),
        ("--bundle kb sup", "supersede"),
        ("help sup", "supersede"),
        ("--v", "--version"),
        ("state cl", "claim"),
        ("state get wh", "whereami"),
        ("daemon st", "start status stop"),
        ("daemon stop ", "--json --help"),
        ("completion ", "bash fish zsh"),
        ("write de", "decision"),
        ("write fact --ti", "--title"),
        ("write fact --title ", ""),
        ("write fact --title 'two words' --supersedes r", "risk.cold-start"),
        ("write fact --supersedes=r", "--supersedes=risk.cold-start"),
        ("write fact --link dep", "depends_on:"),
        ("write fact --link depends_on:r", "depends_on:risk.cold-start"),
        ("show ", "fact.cache-key risk.cold-start"),
        ("show 'f", "fact.cache-key"),
        ("show --json -- f", "fact.cache-key"),
        ("supersede fact.cache-key r", "risk.cold-start"),
        ("status fact.cache-key rej", "rejected"),
        ("promote fact.cache-key risk.cold-start f", "fact.cache-key"),
        ("brief ", ":files"),
        ("types --bundle ", ":files"),
        ("show --bundle nowhere ", ""),
        ("no-such-verb ", ""),
    ],
)
def test_what_may_come_next(base, line, words):
    assert sorted(offered(base, line)) == sorted(words.split())


def test_every_verb_and_flag_in_the_table_is_offered(direct):
    verbs = [each for each in table.commands() if not each.tool_only]
    first_words = {each.name.split()[0] for each in verbs}
    assert set(offered(direct, "")) == first_words | {"watch", "daemon", "completion"}
    for verb in verbs:
        flags = {option.flag for option in options(verb) if not option.word}
        assert set(offered(direct, f"{verb.name} -")) == flags | {"--help"}


@pytest.mark.parametrize("verb", ["daemon", "watch"])
def test_the_clients_own_verbs_offer_what_their_help_lists(direct, env, verb):
    usage = CliKb(direct.root, env, None).text(verb, "--help").splitlines()[0]
    listed = set(re.findall(r"[a-z-]+", usage.partition(verb)[2]))
    assert {*offered(direct, f"{verb} "), *offered(direct, f"{verb} -")} == listed | {"--help"}


@pytest.mark.parametrize("words", ["--bundle kb show", "show --bundle=kb", "show --bundle ~/kb"])
def test_ids_are_those_of_the_base_named_on_the_line(base, repo, env, words):
    repo.write("kb/fact.there.md", "---\ntype: fact\n---\n")
    repo.write(f"{env['HOME']}/kb/fact.there.md", "---\ntype: fact\n---\n")
    assert list(offered(base, f"{words} f")) == ["fact.there"]


def test_a_long_list_is_offered_by_branch_and_every_id_stays_in_reach(base):
    for number in range(candidates.MAX_IDS + 20):
        base.put(f"decision.n{number:03}")
    assert offered(base, "show ") == {
        "decision.n": "120 records",
        "fact.cache-key": "The key has a region",
        "risk.cold-start": "cold-start",
    }
    assert offered(base, "show d") == {"decision.n0": "100 records", "decision.n1": "20 records"}
    assert "decision.n099" in offered(base, "show decision.n0")


def test_odd_files_put_nothing_odd_on_the_line(direct):
    direct.put("fact.a", title="one\nfact.forged\t\x1b[2J")
    direct.put_text("fact.broken.md", "---\ntitle: a: b\n---\n")
    for name in ("fact.two words.md", "fact.$HOME.md", "fact.a.md.bak", "INDEX.md"):
        direct.put_text(name, "")
    found = offered(direct, "show ")
    assert list(found) == ["fact.a", "fact.broken"]
    assert found["fact.a"].isprintable()


def test_a_base_that_leads_out_of_the_workspace_offers_nothing(direct, repo, tmp_path):
    repo.write(tmp_path / "outside/kb/fact.private.md", "---\ntype: fact\n---\n")
    (repo / ".strauss").symlink_to(tmp_path / "outside")
    assert offered(direct, "show ") == {}


def test_an_unknown_shell_is_refused_with_the_choices(direct):
    assert "zsh" in direct.fails("completion", "tcsh")


def test_the_parameters_that_hold_ids_and_paths_say_so():
    wanted = {"conceptId": "id", "supersedes": "id", "links": "link", "anchors": "path"}
    wanted |= dict.fromkeys(("bundlePath", "repoRoot", "file", "path", "out", "to"), "path")
    found = {(o.key, o.completes) for verb in table.commands() for o in options(verb)}
    assert {pair for pair in found if pair[0] in wanted} == set(wanted.items())
