"""The agent runtimes. Each is a word here, and a module of that name that defines `RUNTIME`."""

from importlib import import_module
from typing import Literal, get_args

from strauss_kb.features.agents.runtimes.runtime import Runtime

RuntimeName = Literal[
    "claude-code", "codex", "gemini", "copilot", "cursor", "opencode", "antigravity"
]


def runtime_named(name: str) -> Runtime:
    runtime: Runtime = import_module(f"{__package__}.{name.replace('-', '_')}").RUNTIME
    return runtime


def runtimes() -> list[Runtime]:
    return [runtime_named(name) for name in get_args(RuntimeName)]
