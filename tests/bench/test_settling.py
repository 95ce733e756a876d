"""The benchmark of settling judges rightly, on code that needs no download."""

from importlib import import_module
from pathlib import Path

import pytest


@pytest.fixture
def settling(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent)
    return import_module("settling")


@pytest.mark.parametrize(
    ("head", "only_annotations"),
    [
        ("import click\n@click.command()\n@click.option('-a', callback=g)", True),
        ("from click import command\n@command()", True),
        ("@deprecated('use the validate command')", True),
        ("import typer as click\n@click.command()", False),
        ("from pydantic import validate_call as checked\n@checked", False),
        ("@app.command()", False),
        ("@app.get('/')", False),
        ("@g.register", False),
    ],
)
def test_a_decorator_reads_annotations_by_what_it_is(settling, head, only_annotations):
    files = [("a.py", f"{head}\ndef f(a: {kind}): pass") for kind in ("int", "str")]
    old, new = (each["f"][1] for each in settling.readings(files))
    assert (old == new) == only_annotations


def test_a_helper_behind_a_light_change_is_an_alarm_of_its_own(settling, tmp_path):
    run, code = settling.Replay(tmp_path, 1), "A = 1\ndef f(a): return A\n"
    run.commit("1", {"a.py": code})
    run.anchor_up_to(2)
    run.commit("2", {"a.py": code.replace("1", "2").replace("(a)", "(a: int)")})
    run.clear("2")
    assert run.alarms == run.commands == {"changed": 1, "light": 1, "nearby": 1}
    assert run.problems == []
