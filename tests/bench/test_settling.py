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
