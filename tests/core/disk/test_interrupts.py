"""Ctrl-C in the middle of any write ends the process after that write."""

import os
import signal

import pytest

TEMPLATE = {
    "title": "Port",
    "parameters": {"targets": {"default": ["a", "b", "c"]}},
    "steps": [{"id": "{{stack}}-{{item}}", "for_each": "targets", "title": "Build for {{item}}"}],
}


@pytest.mark.parametrize(
    ("words", "last"),
    [
        ("state instantiate port v2", "docs/workunits/v2-c.md"),
        ("setup claude-code", ".claude/skills/strauss-kb/SKILL.md"),
        ("sync-instructions AGENTS.md", "AGENTS.md"),
    ],
)
def test_an_interrupted_write_is_whole(direct, monkeypatch, words, last):
    direct.write("fact", "a")
    direct.json("pin")
    direct.json("state", "put", "stack-template", "port", stdin=TEMPLATE)
    link = os.link

    def interrupted(*paths):
        link(*paths)
        signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(os, "link", interrupted)
    with pytest.raises(KeyboardInterrupt):
        direct.run(*words.split())
    assert last in direct.files()
    assert [name for name in direct.files() if name.endswith(".tmp")] == []
