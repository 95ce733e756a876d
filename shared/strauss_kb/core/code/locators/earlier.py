"""Judging a stamp that an earlier release or the TypeScript tool made, just as they judged it."""

import re

from strauss_kb.core.code.legacy.stamps import (
    Hashed,
    hash_before_grammar,
    hashed,
    is_defined,
    overloads,
    raw_hashed,
    v1_fingerprint,
)
from strauss_kb.core.code.locators.located import Located, Verdict
from strauss_kb.core.code.outlines.outline import Definition
from strauss_kb.core.code.outlines.table import outlined
from strauss_kb.core.code.source import SourceFile, Unresolved
from strauss_kb.core.format.anchor import Anchor
from strauss_kb.core.format.fingerprints import Baseline


def judge(source: SourceFile, baseline: Baseline, meant: Located | Unresolved) -> Verdict:
    """`meant` is what the address names today."""
    anchor, stored = baseline.anchor, baseline.fingerprint and baseline.fingerprint.value
    taken = hashed(source, anchor)
    if isinstance(taken, Hashed) and _left_its_scope(source, anchor, taken):
        return Verdict(meant)
    current = v1_fingerprint(source, anchor) if stored else None
    if isinstance(taken, Unresolved):
        # A formatter can take away the `;` that the regex resolver needs to find a constant.
        if current == stored is not None and taken.reason == "symbol-not-found":
            return Verdict(meant if isinstance(meant, Located) else Located(1, 1), same=True)
        return _without_a_hash(source, baseline, meant) if anchor.symbol else Verdict(taken)
    if not (current == stored if current else taken.hash_in(anchor.hash_kind) == anchor.hash):
        changed = not current and _only_resolver_changed(source, anchor, taken)
        is_blank = isinstance(meant, Unresolved) and anchor.span
        where = Located(taken.start, taken.end) if is_blank else meant
        return Verdict(where, remark="resolver-changed" if changed else None)
    return _on_the_right_code(source, anchor, taken, meant)


def _on_the_right_code(
    source: SourceFile, anchor: Anchor, taken: Hashed, meant: Located | Unresolved
) -> Verdict:
    as_taken = Located(taken.start, taken.end)
    if isinstance(meant, Located):
        if not anchor.symbol or _takes_a_body(source, meant, taken):
            return Verdict(meant, same=True)
        return Verdict(as_taken, same=True, remark="wrong-code")
    if not anchor.symbol or meant.reason == "resolver-unavailable":
        return Verdict(as_taken, same=True)
    names = outlined(source.path, source.text)
    namesakes = names.named(anchor.symbol.rpartition(".")[2])
    there = [each for each in namesakes if as_taken.touches(each.start, each.end)]
    was_named = there and taken.resolver == "tree-sitter" and not there[0].local
    is_in_package = there and _is_in_package(source, anchor.symbol, there[0])
    if was_named or is_in_package or (there and there[0] in names.named(anchor.symbol)):
        return Verdict(as_taken._replace(address=names.of(there[0])), same=True)
    return Verdict(as_taken, same=True, remark="wrong-code" if namesakes else None)


def _is_in_package(source: SourceFile, symbol: str, defined: Definition) -> bool:
    """Whether the symbol is the definition's address, after the name of the file's package."""
    package = symbol.removesuffix(".".join(("", *defined.short))).rpartition(".")[2]
    line = rf"(?m)^(?:package|namespace) (?:.*\W)?{re.escape(package)}\b"
    return bool(re.search(line, source.text))


def _takes_a_body(source: SourceFile, meant: Located, taken: Hashed) -> bool:
    if meant.kind == "constructor" and taken.start < meant.start <= meant.end < taken.end:
        return False  # the whole class
    if not meant.others:
        return meant.touches(taken.start, taken.end)
    found = outlined(source.path, source.text).resolve(meant.address)
    return isinstance(found, list) and any(
        each.start <= taken.end and taken.start <= each.end
        for each in found
        if (each.kind != "prototype" or meant.kind == "prototype") and not each.is_assignment
    )


def _without_a_hash(source: SourceFile, baseline: Baseline, meant: Located | Unresolved) -> Verdict:
    """For an address that the TypeScript tool cannot resolve, or no longer can."""
    anchor, stored = baseline.anchor, baseline.fingerprint and baseline.fingerprint.value
    if isinstance(meant, Unresolved):
        return Verdict(meant)
    names = outlined(source.path, source.text)
    found = names.resolve(meant.address)
    for one, value in overloads(source, anchor.symbol or ""):
        if value == stored if stored else one.hash_in(anchor.hash_kind) == anchor.hash:
            for each in found if isinstance(found, list) else ():
                address = names.of(each)
                if each.start <= one.end and one.start <= each.end and address != meant.address:
                    alone = Located(*names.outline.lines(each), address=address)
                    return Verdict(alone, same=True, remark="overloaded")
    own = raw_hashed(source, meant.start, meant.end, "tree-sitter")
    return Verdict(meant, same=not stored and not meant.others and own.hash == anchor.hash)


def _left_its_scope(source: SourceFile, anchor: Anchor, taken: Hashed) -> bool:
    """The regex resolver would take `B.limit` for `A.limit`, as it goes by the last name."""
    by_pattern = anchor.resolver == "tree-sitter" and taken.resolver == "regex"
    return by_pattern and is_defined(source, (anchor.symbol or "").rpartition(".")[2])


def _only_resolver_changed(source: SourceFile, anchor: Anchor, taken: Hashed) -> bool:
    return (
        anchor.resolver in ("regex", None)
        and taken.resolver == "tree-sitter"
        and hash_before_grammar(source, anchor.symbol or "") == anchor.hash
    )
