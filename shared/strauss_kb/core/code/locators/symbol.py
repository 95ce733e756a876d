"""An anchor on what a name defines."""

import re
from collections.abc import Iterator, Mapping

from strauss_kb.core.code.digests import digest, sketch
from strauss_kb.core.code.locators import by_pattern
from strauss_kb.core.code.locators.located import Located, Shift, Verdict, agrees
from strauss_kb.core.code.outlines.addresses import Addresses, without_scopes
from strauss_kb.core.code.outlines.outline import (
    AROUND,
    NO_RENAMES,
    WILDCARDS,
    Definition,
    Digests,
    Outline,
    Shape,
)
from strauss_kb.core.code.outlines.table import outlined
from strauss_kb.core.code.source import SourceFile, Unresolved
from strauss_kb.core.format.anchor import Anchor
from strauss_kb.core.format.fingerprints import V2, Fingerprint

MAX_HELPERS = 40


def fits(anchor: Anchor) -> bool:
    return bool(anchor.symbol)


def locate(source: SourceFile, anchor: Anchor) -> Located | Unresolved:
    names, symbol = outlined(source.path, source.text), anchor.symbol or ""
    found = names.resolve(symbol)
    if isinstance(found, list):
        return _located(names, found, names.in_full(symbol, found))
    if found.candidates:
        return found
    return by_pattern.locate(source, symbol, names)


def fingerprint(source: SourceFile, anchor: Anchor, located: Located) -> Fingerprint:
    if located.kind == by_pattern.KIND:
        return by_pattern.fingerprint(source, located)
    names = outlined(source.path, source.text)
    found = _definitions(names, located.address)
    form, tokens = _digests(names.outline, found)
    context = _context(names.outline, found)
    used = [names.of_name(helper) for each in found for helper in names.outline.uses(each)]
    helpers = sorted([*dict.fromkeys(used)][:MAX_HELPERS])
    uses = {
        name: helper_digest(names, name) for name in helpers if _definitions(names, name) != found
    }
    return Fingerprint(
        V2 + form,
        tokens,
        shape=_shape(names.outline, found).digest,
        means=located.address if located.address != anchor.symbol else "",
        text=_as_written(names, found, uses),
        words=sketch("\n".join(map(names.outline.text_of, found))),
        context=context,
        uses=uses,
    )


def judge(
    source: SourceFile, anchor: Anchor, stored: Fingerprint, renames: Mapping[str, str] = NO_RENAMES
) -> Verdict:
    if stored.by == by_pattern.KIND:
        return by_pattern.judge(source, anchor.symbol or "", stored)
    names, address = outlined(source.path, source.text), stored.means or anchor.symbol or ""
    outline, found = names.outline, names.resolve(address, exactly=True)
    if isinstance(found, Unresolved):
        return Verdict(found._replace(candidates=found.candidates or names.near(address)))
    located = _located(names, found, names.in_full(address, found))
    if stored.text == _as_written(names, found, stored.uses):
        return Verdict(located, same=True)
    if agrees(stored, _digests(outline, found, renames)):
        shifts, nearby = _around(names, found, stored)
        light = bool(shifts) and _is_light(outline, found, stored, shifts, renames)
        return Verdict(located, True, shifts, nearby, light=light)
    for alone in _overloads(outline, found):
        if agrees(stored, _digests(outline, alone, renames)):
            located = _located(names, alone, names.of(alone[0]))
            return Verdict(located, True, *_around(names, alone, stored), "overloaded")
    if not stored.shape or _shape(outline, found, renames).digest != stored.shape:
        return Verdict(located)
    shifts, nearby = _around(names, found, stored)
    nearby = _still_named(outline, found, nearby)
    return Verdict(located, nearby=nearby, light=_is_light(outline, found, stored, shifts, renames))


def _still_named(
    outline: Outline, found: list[Definition], helpers: tuple[str, ...]
) -> tuple[str, ...]:
    """A type alias is no helper once the annotation that named it has gone."""
    written = _words_in(outline, found)
    return tuple(
        h for h in helpers if written.issuperset(re.findall(r"\w+", without_scopes(h))[:1])
    )


def _words_in(outline: Outline, found: list[Definition]) -> set[str]:
    return {word for each in found for word in re.findall(r"\w+", outline.text_of(each))}


def _is_light(
    outline: Outline,
    found: list[Definition],
    stored: Fingerprint,
    shifts: tuple[Shift, ...],
    renames: Mapping[str, str],
) -> bool:
    """An import that only annotations use may change too."""
    now = _shape(outline, found, renames)
    if not stored.shape or now.digest != stored.shape:
        return False
    return not shifts or {AROUND, *now.names}.isdisjoint(each.key for each in shifts)


def _shape(
    outline: Outline, found: list[Definition], renames: Mapping[str, str] = NO_RENAMES
) -> Shape:
    shapes = [outline.shape(each, renames) for each in found]
    if not all(digests := [each.digest for each in shapes]):
        return Shape()
    return Shape(digest(digests), lambda: frozenset().union(*(each.names for each in shapes)))


def _definitions(names: Addresses, address: str) -> list[Definition]:
    found = names.resolve(address, exactly=True)
    return found if isinstance(found, list) else []


def _located(names: Addresses, found: list[Definition], address: str) -> Located:
    declared = [each for each in found if not each.is_assignment] or found
    main = max(declared, key=lambda each: (each.kind != "prototype", each.end - each.start))
    lines = names.outline.lines(main)
    borrowed = (part for each in found for part in names.outline.borrowed_lines(each))
    others = sorted({*map(names.outline.lines, found), *borrowed} - {lines})
    return Located(*lines, tuple(others), address, main.kind)


def _overloads(outline: Outline, found: list[Definition]) -> list[list[Definition]]:
    """Nothing where a second definition of a name replaces the first."""
    # What one of them stands for, as a constructor does for `init`, goes with it.
    others = {each.stands_for for each in found if each.stands_for != each.name}
    stood_for = [each for each in found if each.name in others]
    by_types: dict[object, list[Definition]] = {}
    for each in (each for each in found if each not in stood_for):
        by_types.setdefault((each.chain, outline.parameters(each)), []).append(each)
    groups = [*by_types.values()] if len(by_types) > 1 else []
    return [own + stood_for if any(each.stands_for for each in own) else own for own in groups]


def _digests(
    outline: Outline, found: list[Definition], renames: Mapping[str, str] = NO_RENAMES
) -> Digests:
    ordered = sorted(found, key=lambda each: (each.chain, _types(outline, each)))
    forms, tokens = zip(*(outline.digests(each, renames) for each in ordered), strict=True)
    if len(found) == 1:
        return Digests(forms[0], tokens[0])
    return Digests(digest(forms), digest(tokens) if all(tokens) else "")


def _types(outline: Outline, defined: Definition) -> list[str]:
    return ["".join(each.split()) for each in outline.parameters(defined) or ()]


def _context(outline: Outline, found: list[Definition], *, roughly: bool = False) -> dict[str, str]:
    values: dict[str, set[str]] = {}
    for each in found:
        for key, value in outline.context(each, roughly=roughly).items():
            values.setdefault(key, set()).add(value)
    return {key: " | ".join(sorted(values[key])) for key in sorted(values)}


def helper_digest(names: Addresses, address: str) -> str:
    """A light change to a helper is none, and nor is a new name for its class."""
    if not (found := _definitions(names, address)):
        return ""
    outline, owners = names.outline, dict.fromkeys(found[0].short[:-1], "(owner)")
    return (_shape(outline, found, owners).digest or _digests(outline, found, owners).form)[:8]


def _as_written(names: Addresses, found: list[Definition], uses: Mapping[str, str]) -> str:
    """This costs little beside the parse, and most code has not been touched."""
    watched = [*found, *(each for name in sorted(uses) for each in _definitions(names, name))]
    context = _context(names.outline, found, roughly=True)
    return digest(f"{each}\0" for each in (context, *map(names.outline.text_of, watched)))


def _around(
    names: Addresses, found: list[Definition], stored: Fingerprint
) -> tuple[tuple[Shift, ...], tuple[str, ...]]:
    nearby = (name for name, then in stored.uses.items() if helper_digest(names, name) != then)
    return tuple(_shifts(stored, _context(names.outline, found))), tuple(nearby)


def _shifts(stored: Fingerprint, now: dict[str, str]) -> Iterator[Shift]:
    then = stored.context
    for key in sorted((then.keys() | now.keys()) - {WILDCARDS}):
        before, after = then.get(key, ""), now.get(key, "")
        # An import that a wildcard took over, or gave up, still binds the same thing.
        wildcard = f"{(before or after).removesuffix(key)}*"
        if (
            not (before and after)
            and wildcard in (now if before else then).get(WILDCARDS, "").split()
        ):
            continue
        if before != after and (before or key not in stored.uses):  # a helper that left is nearby
            yield Shift(key, before, after)
