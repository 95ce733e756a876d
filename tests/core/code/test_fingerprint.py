import ast
import itertools
import json
from pathlib import Path

import msgspec
import pytest

from strauss_kb.core.code.grammar import grammars, language_of
from strauss_kb.core.code.source import SourceFile
from support.code import stamp, v1_of

HERE = Path(__file__).parent
WEAK_SPOTS = json.loads((HERE / "vectors/weak-spots.json").read_text())


def fingerprint(path, text, symbol=None):
    value = v1_of(SourceFile(path, text), symbol)
    assert value
    return value


def read_groups():
    for group in (HERE / "fingerprint_pairs.txt").read_text().split("\n@ ")[1:]:
        head, code, *edits = (line.replace("⏎", "\n") for line in group.strip().split("\n"))
        path, _, symbol = head.partition(" ")
        yield path, symbol or None, code, edits


GROUPS = list(read_groups())


@pytest.mark.parametrize("case", WEAK_SPOTS, ids=lambda case: case["name"])
def test_weak_spots_of_the_hash(case):
    before, after = (
        fingerprint(case["file"], case[s], case["symbol"]) for s in ("before", "after")
    )
    assert (before != after) == (case["kind"] == "blind")


@pytest.mark.parametrize(
    ("path", "symbol", "code", "edit"),
    [
        pytest.param(path, symbol, code, edit, id=f"{path} {edit}")
        for path, symbol, code, edits in GROUPS
        for edit in edits
    ],
)
def test_pairs(path, symbol, code, edit):
    old, new = edit[2:].split(" -> ")
    assert old in code
    edited = code.replace(old, new, 1)
    same = fingerprint(path, code, symbol) == fingerprint(path, edited, symbol)
    assert same == (edit[0] == "=")


def test_every_language_has_pairs():
    assert {language_of(path) for path, *_ in GROUPS} >= set(grammars())


def test_python_parentheses_go_only_where_python_agrees():
    binary = ["or", "and", "<", "in", "|", "^", "&", "<<", "+", "-", "*", "/", "//", "%", "@", "**"]
    shapes = [f"{{}} {operator} z" for operator in binary] + [f"y {op} {{}}" for op in binary]
    shapes += ["not {}", "-{}", "~{}", "await {}", "lambda: {}", "{}.a", "{}()", "{}[0]", "w := {}"]
    shapes += ["{} if p else q", "p if {} else q", "p if q else {}", "*{},", "{}, k", "yield {}"]
    shapes += ["[i for i in {}]", "[{} for i in j]", "[i for i in j if {}]", "s[{}:]", "g(*{})"]
    for outer, inner in itertools.product(shapes, repeat=2):
        inner = inner.format("x")
        texts = [f"v = ({outer.format(each)})" for each in (inner, f"({inner})")]
        try:
            trees = {ast.dump(ast.parse(text)) for text in texts}
        except SyntaxError:
            continue
        regrouped = any(word in outer.split() and word in inner.split() for word in ("and", "or"))
        if len(trees) == 2 and not regrouped:
            assert fingerprint("a.py", texts[0]) != fingerprint("a.py", texts[1]), texts


@pytest.mark.parametrize("path", ["a.yaml", "a.md", "Makefile", "a.sh", "a.txt"])
def test_none_where_whitespace_may_matter(path):
    assert v1_of(SourceFile(path, "a: 1\n"), None) is None


def test_none_without_one_declaration():
    assert v1_of(SourceFile("a.py", "def f(): pass\ndef f(): pass\n"), "f") is None
    assert v1_of(SourceFile("a.py", "x = 1\n"), "y") is None
    assert v1_of(SourceFile("a.json", '{"a": 1}'), "a") is None
    assert v1_of(SourceFile("a.ts", "// const a = 1;\nfunction f(a) {}\n"), "a") is None


def test_moved_code_keeps_its_fingerprint():
    alone = fingerprint("a.py", "def f(x):\n    return x\n", "f")
    assert fingerprint("b/c.py", "# 😀\nclass K:\n  def f(x):\n    return x\n", "K.f") == alone


def test_deep_nesting():
    deep = "const a = " + "[" * 20_000 + "{}" + "]" * 20_000
    assert fingerprint("a.js", deep) != fingerprint("a.js", deep.replace("{}", "1"))


def test_stored_values_never_change():
    """Users' records hold these. Another value for the same code needs another scheme."""
    stored = json.loads((HERE / "fingerprint_v1.json").read_text())
    values = [[path, symbol, fingerprint(path, code, symbol)] for path, symbol, code, _ in GROUPS]
    assert values == stored


def stamped_values():
    return [
        [path, symbol, stamp(path, code, symbol).fingerprint] for path, symbol, code, _ in GROUPS
    ]


def test_stored_values_of_the_second_scheme_never_change():
    stored = json.loads((HERE / "fingerprint_v2.json").read_text())
    assert json.loads(msgspec.json.encode(stamped_values())) == stored
