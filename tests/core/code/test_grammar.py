import subprocess
import sys

import pytest

from strauss_kb.core.code import grammar
from strauss_kb.core.code.legacy.stamps import hashed
from strauss_kb.core.code.source import SourceFile
from strauss_kb.core.code.symbols import symbols_in
from strauss_kb.core.format.anchor import Anchor
from support.code import locate


@pytest.mark.parametrize("language", grammar.grammars())
def test_the_grammar_loads_and_its_pinned_queries_compile(language):
    row = grammar.grammars()[language]
    assert row.queries
    assert all(len(file.digest) == 8 for file in row.queries)
    assert grammar.matches(grammar.tags_query(language), grammar.parse(language, ""), b"") == []
    assert {grammar.language_of(f"a/b.{each.upper()}") for each in row.extensions} == {language}


def test_there_are_twenty_languages():
    assert len(grammar.grammars()) == 20
    assert [grammar.language_of(path) for path in ("a.md", ".ts", "a.py/b")] == [None] * 3


def test_a_query_that_is_not_the_pinned_one_is_refused():
    with pytest.raises(grammar.GrammarUnavailable, match="pinned"):
        grammar._read_query(grammar.QueryFile("tree_sitter_go/queries/tags.scm", "00000000"))


def test_an_unknown_grammar_is_unavailable():
    with pytest.raises(grammar.GrammarUnavailable):
        grammar.parse("no_such_language", "")


@pytest.mark.parametrize(
    ("path", "text", "symbol"),
    [
        ("a.kt", "class Box {\n  fun String.open() = 1\n}\n", "Box.open"),
        ("a.swift", "// a\nfunc open() -> Int { return 1 }\n", "open"),
        ("a.ml", "(* a *)\nlet twice x = x * 2\n", "twice"),
        ("a.ql", "// a\npredicate small(int x) { x = 1 }\n", "small"),
    ],
)
def test_languages_without_vectors_resolve(path, text, symbol):
    found = locate(SourceFile(path, text), symbol)
    assert (found.start, found.end) == (2, 2)
    assert hashed(SourceFile(path, text), Anchor(path, symbol))[:3] == (2, 2, "tree-sitter")


@pytest.mark.parametrize("padding", ["", "a"])
def test_a_letter_of_two_code_units_survives_the_edge_of_a_chunk(padding):
    name = padding + "𐐀" * 3000
    assert symbols_in(SourceFile("a.py", f"def {name}(): pass\n"))[0].address == name


def test_tree_sitter_loads_only_when_a_symbol_needs_it():
    script = (
        "import sys, strauss_kb.core.code.worktree as w;"
        "w.locate(w.SourceFile('a.py', 'x = 1'), w.Anchor('a.py'));"
        "print([name for name in sys.modules if name.startswith('tree_sitter')])"
    )
    assert subprocess.check_output([sys.executable, "-c", script]) == b"[]\n"
