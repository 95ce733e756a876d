"""The shared anchor cases, judged in this process."""

import json
from pathlib import Path

import pytest

from strauss_kb.core.code.source import SourceFile, Unresolved
from support.code import after_edit, locate

FILE = Path(__file__).parents[4] / "shared/vectors/anchor-cases.json"
CASES = json.loads(FILE.read_bytes()) if FILE.exists() else []


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case(case):
    path, symbol = case["anchor"]["file"], case["anchor"].get("symbol")
    if case["expect"] == "refused":
        assert isinstance(locate(SourceFile(path, case["files"][path]), symbol), Unresolved)
        return
    check = after_edit(path, case["files"][path], case["edit"][path], symbol)
    assert check.has_drifted == (case["expect"] == "alarm")
    assert bool(check.nearby) == (case["expect"] == "noticed") or case["kind"] != "reach"
