"""Hashes equal the TypeScript tool's, its blind spots included."""

import json
from pathlib import Path

import pytest

from strauss_kb.core.code.grammar import language_of
from strauss_kb.core.code.legacy.stamps import hashed
from strauss_kb.core.code.legacy.tokens import token_stream
from strauss_kb.core.code.source import SourceFile, Unresolved
from strauss_kb.core.format.anchor import Anchor, Span

VECTORS = Path(__file__).with_name("vectors")
CASES = json.loads((VECTORS / "expected.json").read_bytes())
EDITS = json.loads((VECTORS / "weak-spots.json").read_bytes())


def test_every_case_is_here():
    assert len(CASES) == 236


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['file']}#{case.get('symbol')}")
def test_resolution(case):
    source = SourceFile.of(case["file"], (VECTORS / f"{case['file']}.txt").read_bytes())
    span = Span(**case["span"]) if "span" in case else None
    found = hashed(source, Anchor(case["file"], case.get("symbol"), span))
    if "reason" in case:
        assert isinstance(found, Unresolved)
        assert found.reason == case["reason"]
        return
    if "tokens" in case:
        text = source.lossy.text_of(found.start, found.end)
        assert token_stream(language_of(source.path), text) == case["tokens"]
    fields = ("resolver", "start", "end", "lines", "hash_kind", "hash")
    assert {f: getattr(found, f) for f in fields} == {f: case.get(f) for f in fields}
    assert found.hash_in("ast") == case["hash"]
    assert found.hash_in("raw") == found.hash_in(None) == case.get("raw_hash", case["hash"])


@pytest.mark.parametrize("edit", EDITS, ids=lambda edit: edit["name"])
@pytest.mark.parametrize("side", ["before", "after"])
def test_weak_spots_keep_their_hashes(edit, side):
    found = hashed(SourceFile(edit["file"], edit[side]), Anchor(edit["file"], edit["symbol"]))
    assert found.hash == edit[f"{side}_hash"]
