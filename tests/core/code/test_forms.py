"""What the v2 fingerprint ignores and what it sees, through stamping and comparing."""

import time
from itertools import product
from pathlib import Path

import pytest

from strauss_kb.core.code.forms.tokens import lexicon
from strauss_kb.core.code.grammar import grammars
from strauss_kb.core.code.outlines.rules import rules_for
from strauss_kb.core.code.outlines.table import outlined
from support.code import after_edit

# `v1` sees this, but standard SQL folds the case of a name that is not quoted.
FOLDED = "a.sql ! from t -> from T"


def pairs(file):
    for group in Path(__file__).with_name(file).read_text().split("\n@ ")[1:]:
        head, code, *edits = (line.replace("⏎", "\n") for line in group.strip().split("\n"))
        path, _, symbol = head.partition(" ")
        for edit in edits:
            name = f"{path} {edit}"
            wanted = f"={edit[1:]}" if name == FOLDED else edit
            yield pytest.param(path, symbol or None, code, wanted, id=name)


@pytest.mark.parametrize(
    ("path", "symbol", "code", "edit"), [*pairs("form_pairs.txt"), *pairs("fingerprint_pairs.txt")]
)
def test_pairs(path, symbol, code, edit):
    old, new = edit[2:].split(" -> ")
    assert old in code
    check = after_edit(path, code, code.replace(old, new, 1), symbol)
    # A change around the definition is another test's business.
    is_same = not check.has_drifted or (edit[0] == "=" and bool(check.shifts))
    assert is_same == (edit[0] == "=")


def test_tokens_leave_out_the_own_name_and_follow_renames():
    def digests(name, callee, renames):
        outline = outlined("a.c", f"int {name}(int n) {{ {callee}(); return n; }}").outline
        return outline.digests(outline.definitions[0], renames)

    assert all(digests("f", "old", {}))
    assert digests("f", "old", {}) == digests("other", "new", {"new": "old"})
    assert not set(digests("f", "old", {})) & set(digests("f", "new", {}))


OPENERS = ["/* ", '"', "'\\", "`${", 'R"(', "(* ", "--[[", "url(", "#", '"$(', " / ", "[="]


@pytest.mark.parametrize("language", [*grammars(), "bash", "css", "graphql", "hcl", "proto"])
def test_every_language_has_a_lexicon_that_is_never_slow(language):
    for unit in (*OPENERS, "if (a) ", "{(", " ", '"a" ', "a\n", "a"):
        started = time.process_time()
        lexicon(*rules_for(language).lexicon.items()).tokens(unit * 10_000)
        assert time.process_time() - started < 2, unit


# From loosest to tightest. `_` is the operand that may be in parentheses.
PHP_RANKS = [
    ["_ or $z", "$y or _"],
    ["_ xor $z", "$y xor _"],
    ["_ and $z", "$y and _"],
    ["$y = _", "$y .= _"],
    ["_ ? $p : $q", "$p ? $q : _", "$p ?: _"],
    *(
        [f"_ {each} $z", f"$y {each} _"]
        for each in ["??", "||", "&&", "|", "^", "&", "==", "<", ".", "<<", "+", "*"]
    ),
    ["!_"],
    ["_ instanceof Z"],
    ["-_", "(int) _", "@_"],
    ["_ ** $z"],
]


def test_php_parentheses_that_matter_are_seen():
    shapes = [(rank, shape) for rank, group in enumerate(PHP_RANKS) for shape in group]
    missed = []
    for (high, outer), (low, inner) in product(shapes, repeat=2):
        is_open = inner.endswith("_") if outer.startswith("_") else inner[0] not in "!-(@"
        is_assignment = inner.startswith(("$y =", "$y .=")) and "==" not in inner
        regroups = (
            low == high and outer.startswith("$y") and outer[3] in "+*.<" and "=" not in outer
        )
        if (low < high or regroups) and is_open and not (is_assignment and outer.endswith("_")):
            code = inner.replace("_", "$x")
            before, after = (
                f"<?php f({outer.replace('_', x)});" for x in (f"({code})", f" {code}")
            )
            if not after_edit("a.php", before, after).has_drifted:
                missed.append(before)
    assert missed == []
