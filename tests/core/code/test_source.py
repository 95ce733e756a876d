import random

import pytest

from strauss_kb.core.code import grammar
from strauss_kb.core.code.legacy import stamps
from strauss_kb.core.code.legacy.stamps import hash_before_grammar, hashed
from strauss_kb.core.code.locators.located import Located
from strauss_kb.core.code.outlines.addresses import without_scopes
from strauss_kb.core.code.source import SourceFile, Unresolved
from strauss_kb.core.code.symbols import symbols_in
from strauss_kb.core.format.anchor import Anchor
from support.code import locate

SHAPES = """\
class Disc:
    def area(self): ...
class Square:
    MAX_SIDE = 3
    def area(self): ...
def area(): ...
"""


def test_an_ambiguous_symbol_lists_spellings_that_resolve():
    source = SourceFile("a.py", SHAPES.replace("def area(): ...", ""))
    rivals = ("Disc.area", "Square.area")
    assert locate(source, "area") == Unresolved("symbol-ambiguous", rivals)
    assert [locate(source, symbol).start for symbol in rivals] == [2, 5]
    assert locate(SourceFile("a.py", SHAPES), "area").start == 6


def test_overloads_are_told_apart_by_their_types():
    source = SourceFile("A.java", "class A {\n  void f() {\n  }\n  void f(int a) {}\n}\n")
    assert locate(source, "f").parts == [(2, 3), (4, 4)]
    assert locate(source, "f(long)").candidates == ("A.f()", "A.f(int)")


@pytest.mark.parametrize(
    ("path", "text", "symbol", "candidates"),
    [
        ("a.py", SHAPES, "Sqare", ("Square",)),
        ("a.py", SHAPES, "DISC", ("Disc",)),
        ("a.py", SHAPES, "unrelated", ()),
        ("a.py", SHAPES, "...", ()),
        ("a.rs", "impl Box {\n  fn open() {}\n}\n", "Crate.open", ("Box.open",)),
        ("a.ts", "const MAX_LINES = 3;\n", "MAX_LINE", ("MAX_LINES",)),
        ("a.sh", "deploy() {\n  :\n}\n", "deplyo", ("deploy",)),
        ("a.md", "# 4.1 (May)\n# 4.12 (June)\n# 14.1 (July)\n", "4.1", ("4.1 (May)",)),
        ("a.md", "# Security issues\n", "security", ("Security issues",)),
        ("a.txt", "port: 1\nport: 2\n", "port", ("a.txt:1", "a.txt:2")),
    ],
)
def test_a_missing_symbol_lists_the_nearest(path, text, symbol, candidates):
    assert locate(SourceFile(path, text), symbol) == Unresolved("symbol-not-found", candidates)


def test_the_hash_from_before_a_grammar_is_still_known():
    text = "function f() {\n  return 1;\n}\n"
    assert (
        hash_before_grammar(SourceFile("a.js", text), "f")
        == hashed(SourceFile("a.txt", text), Anchor("a.txt", "f")).hash
    )


def test_deep_syntax_is_hashed():
    source = SourceFile("a.js", f"function f() {{ return {'(' * 5000}1{')' * 5000} }}")
    assert hashed(source, Anchor("a.js", "f")).hash_kind == "ast"


BEYOND_A_GRAMMAR = {
    "a.js": "function f(){" * 300 + "}" * 300,
    "a.py": "".join(" " * n + "if x:\n" for n in range(600)) + " " * 600 + '"a"\n',
    "a.kt": "val x = " + '"${' * 2000 + "1" + '}"' * 2000,
    "a.ml": "(*" * 300_000,
    "a.rb": "x = <<" + "A" * 1019 + "\nb\n",
}


@pytest.mark.parametrize("path", BEYOND_A_GRAMMAR)
def test_text_beyond_a_grammar_is_a_finding(path):
    source = SourceFile(path, BEYOND_A_GRAMMAR[path])
    assert locate(source, "f") == Unresolved("resolver-unavailable")
    assert symbols_in(source) is None
    assert isinstance(locate(source, None), Located)


def test_a_parse_that_runs_out_of_time_is_a_finding(monkeypatch):
    monkeypatch.setattr(grammar, "MAX_PARSE_SECONDS", -1)
    assert locate(SourceFile("a.c", "int late;\n" * 1000), "f") == Unresolved(
        "resolver-unavailable"
    )


def test_a_parse_that_ran_out_of_time_is_not_tried_for_each_symbol(monkeypatch):
    tries, parse = [], grammar.parse_encoded
    monkeypatch.setattr(grammar, "MAX_PARSE_SECONDS", -1)
    monkeypatch.setattr(grammar, "parse_encoded", lambda *a: tries.append(a) or parse(*a))
    source = SourceFile("a.c", "int later;\n" * 1000)
    found = {stamps.hashed(source, Anchor("a.c", name)) for name in "fgh"}
    assert found == {Unresolved("resolver-unavailable")} and len(tries) == 1


@pytest.mark.parametrize("path", ["a.py", "a.ts", "a.cpp", "a.bin"])
def test_a_binary_file_has_no_symbols(path):
    source = SourceFile.of(path, random.Random(1).randbytes(5000))
    assert locate(source, "settle").reason == "symbol-not-found"


@pytest.mark.parametrize(
    "symbol", [" ", "(a+)+$", "\\", "\0", "\ud800", "a" * 9999, "a." * 9999], ids=range(7)
)
@pytest.mark.parametrize("filler", [" ", "static ", "def ", "'\\"])
def test_no_line_or_symbol_makes_the_regex_crawl(symbol, filler):
    source = SourceFile("a.txt", filler * 50_000)
    assert locate(source, symbol).reason == "symbol-not-found"


@pytest.mark.parametrize(
    ("symbol", "own"), [("put", "put"), ("A.B.put", "put"), ("A.put(Map.Entry)", "put(Map.Entry)")]
)
def test_a_dot_among_parameters_is_no_scope(symbol, own):
    assert without_scopes(symbol) == own
