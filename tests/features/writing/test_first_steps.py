"""What a newcomer is told: mistakes lead somewhere, and a printed command can be copied."""

import pytest

from strauss_kb.caller import Caller, Terminal


def on_a_narrow_terminal(kb, *argv):
    caller = Caller(str(kb.root), terminal=Terminal(columns=40, color=False), env=kb.env)
    return kb.engine.run_cli(argv, caller).stdout


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ("search cache", "Did you mean query?"),
        ("add", "Did you mean write?"),
        ("version", "Did you mean --version?"),
        ("write decision", "give --title and --why"),
        ("write --title A --why B", "decision, fact"),
        ("setup nonesuch", "claude-code, codex"),
    ],
)
def test_a_first_mistake_names_the_way_on(direct, words, advice):
    assert advice in direct.refuses(*words.split())


def test_a_mistyped_anchor_names_the_verb_that_corrects_it(direct, repo):
    repo.write("a.py", "def charge():\n    return 1\n")
    flags = ("--title", "A", "--why", "B", "--anchor", "a.py#chrage", "--resolve")
    notice = direct.run("write", "fact", *flags).stderr
    assert "Did you mean charge?" in notice and "anchor-set" in notice


def test_the_steps_after_init_are_not_broken_across_lines(direct):
    steps = direct.json("init")["next"]
    lines = on_a_narrow_terminal(direct, "init").splitlines()
    assert lines[-len(steps) :] == [f"  {s}" for s in steps]


@pytest.mark.parametrize("words", ["check", "anchor-resolve fact.a", "reassess fact.a"])
def test_the_step_after_drift_is_not_broken_across_lines(direct, repo, words):
    repo.write("a.py", "def f():\n    return 1\n")
    direct.text("write", "fact", "--title", "A", "--why", "B", "--anchor", "a.py#f", "--resolve")
    repo.write("a.py", "def f():\n    return 2\n")
    assert "strauss-kb settle fact.a" in on_a_narrow_terminal(direct, *words.split())


@pytest.mark.parametrize("words", ["completion bash", "pack fact.a --format mermaid", "index"])
def test_a_script_or_document_is_the_same_on_a_terminal_as_in_a_pipe(direct, words):
    direct.put("fact.a", title="A title that is a good deal wider than the terminal")
    assert on_a_narrow_terminal(direct, *words.split()) == direct.text(*words.split())
