"""The last resort for a name that no outline has: lines that look as if they define it."""

import re

from strauss_kb.core.code.digests import digest, sketch
from strauss_kb.core.code.legacy import pattern
from strauss_kb.core.code.locators.located import Located, Verdict
from strauss_kb.core.code.outlines.addresses import (
    MAX_NEAR_NAMES,
    MAX_RIVALS,
    Addresses,
    most_alike,
)
from strauss_kb.core.code.outlines.table import kind_of, outlined
from strauss_kb.core.code.source import SourceFile, Unresolved
from strauss_kb.core.format.fingerprints import V2, Fingerprint

KIND = "pattern"


def locate(source: SourceFile, symbol: str, names: Addresses) -> Located | Unresolved:
    """A pattern goes by the last name alone, so it never overrules what an outline knows."""
    *scopes, name = symbol.split(".")
    if kind_of(source.path):
        found = None if scopes else _overlooked(source, name, names)
        return found or Unresolved("symbol-not-found", names.near(symbol))
    found = _find(source, symbol)
    if found and all(_mentioned(scope, _around(source, found.start, name)) for scope in scopes):
        return found
    return Unresolved("symbol-not-found", _near(source, name))


def fingerprint(source: SourceFile, located: Located) -> Fingerprint:
    words = sketch(source.text_of(located.start, located.end))
    return Fingerprint(V2 + _digest(source, located), by=KIND, words=words)


def judge(source: SourceFile, symbol: str, stored: Fingerprint) -> Verdict:
    if found := _find(source, symbol):
        return Verdict(found, stored.value == V2 + _digest(source, found))
    return Verdict(Unresolved("symbol-not-found"))


def _overlooked(source: SourceFile, name: str, names: Addresses) -> Located | None:
    """To a pattern, the line of `get!` defines `get`."""
    found = _find(source, name) if names.outline.is_code and not names.named(name) else None
    taken = (each.start for each in names.outline.definitions if name in each.name)
    return found if found and found.start not in taken else None


def _find(source: SourceFile, symbol: str) -> Located | None:
    found = pattern.find(source.lines, symbol, _tiers(source))
    return Located(*found, address=symbol, kind=KIND) if found else None


def _tiers(source: SourceFile) -> tuple[pattern.Tier, ...]:
    return pattern.NARROW_TIERS if kind_of(source.path) else pattern.FULL_TIERS


def _around(source: SourceFile, line: int, name: str) -> str:
    """What can name its scopes: for an indented line, no block that has ended before it."""
    own = source.lines[line - 1]
    if not (depth := _indent(own)):
        return source.text_of(1, line)
    found = re.findall(rf"[\w.:]+(?={re.escape(name)})", own)
    for each in reversed(source.lines[: line - 1]):
        if _indent(each) < depth:
            found.append(each)
            depth = _indent(each) if re.match(r"\s*(}|end\b)", each) else depth
    return "\n".join(found)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _mentioned(name: str, text: str) -> bool:
    return name in re.findall(r"\w+", text)


def _digest(source: SourceFile, located: Located) -> str:
    leaves = outlined(source.path, source.text).outline.leaves(None)
    inside = [f"{leaf.text}\0" for leaf in leaves if located.touches(leaf.start, leaf.end)]
    return digest(inside or source.text_of(located.start, located.end))


def _near(source: SourceFile, name: str) -> tuple[str, ...]:
    """Spans for the lines that the pattern could not settle on, or else the most alike names."""
    if rows := pattern.matching_rows(source.lines, name, _tiers(source)):
        return tuple(f"{source.path}:{row + 1}" for row in rows[:MAX_RIVALS])
    alike = most_alike(name, pattern.declared_names(source.text))
    return tuple(each for each in alike if _find(source, each))[:MAX_NEAR_NAMES]
