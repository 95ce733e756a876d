"""Holding a stamp against its code at a new address, where names and imports may differ."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from posixpath import splitext

from msgspec import structs

from strauss_kb.core.code.grammar import GrammarUnavailable
from strauss_kb.core.code.locators import symbol as symbols
from strauss_kb.core.code.locators.located import Located, Shift, Verdict
from strauss_kb.core.code.locators.table import fingerprint, judge, locate
from strauss_kb.core.code.outlines.addresses import split_signature
from strauss_kb.core.code.outlines.outline import AROUND
from strauss_kb.core.code.outlines.table import outlined
from strauss_kb.core.code.source import SourceFile
from strauss_kb.core.drift.codebase import Codebase
from strauss_kb.core.drift.comparison import AnchorCheck, compare, concluded
from strauss_kb.core.drift.tracing import address_in
from strauss_kb.core.format.anchor import Anchor, Span
from strauss_kb.core.format.fingerprints import Baseline

_IMPORT_ENDINGS = ("index", "js", "jsx", "mjs", "cjs", "ts", "tsx")


def chain_of(baseline: Baseline) -> list[str]:
    return split_signature(address_in(baseline) or "")[0].split(".")


def addresses_of(source: SourceFile, name: str) -> list[str]:
    def work() -> list[str]:
        with suppress(GrammarUnavailable):
            names = outlined(source.path, source.text)
            if found := names.named(name):
                return list(dict.fromkeys(map(names.of, found)))
        return [name] if isinstance(locate(source, Anchor(source.path, name)), Located) else []

    return source.once(("addresses", name), work)


def held_at(
    codebase: Codebase, baseline: Baseline, source: SourceFile, address: str | None
) -> AnchorCheck:
    anchor, stored = baseline
    if anchor.span:
        within = stored and structs.replace(stored, means=address or "")
        found = compare(Baseline(structs.replace(anchor, file=source.path), within), source)
        if not found.located:
            return found
        place = structs.replace(found.anchor, span=Span(found.located.start, found.located.end))
        return found._replace(baseline=Baseline(place, within))
    there = baseline.at(structs.replace(anchor, file=source.path, symbol=address))
    there = there._replace(
        fingerprint=there.fingerprint and structs.replace(there.fingerprint, means="")
    )
    verdict = judge(source, there)
    pairs = zip(chain_of(there)[::-1], chain_of(baseline)[::-1], strict=False)
    renames = {new: old for new, old in pairs if new != old}
    if renames and not verdict.same and there.fingerprint and there.is_current:
        verdict = symbols.judge(source, there.anchor, there.fingerprint, renames)
    if anchor.path != source.path and stored and isinstance(verdict.located, Located):
        verdict = _in_another_file(codebase, verdict, there, anchor.path, source)
    # A helper that is not beside it any more was left behind, or renamed with its class.
    nearby = tuple(name for name in verdict.nearby if addresses_of(source, name))
    return concluded(there, source, verdict._replace(nearby=nearby))


def _in_another_file(
    codebase: Codebase, verdict: Verdict, there: Baseline, old_path: str, source: SourceFile
) -> Verdict:
    """There it imports what used to be beside it, and the rest by other relative paths."""
    assert isinstance(verdict.located, Located)
    if not (there.is_current and there.anchor.symbol and (verdict.same or verdict.light)):
        return verdict
    context = fingerprint(source, there.anchor, verdict.located).context
    helpers = (Shift(name, "", context[name]) for name in verdict.nearby if name in context)
    shifts = (each for each in (*verdict.shifts, *helpers) if _rebinds(each, old_path, source))
    as_before = {k: v for k, v in context.items() if all(k != each.key for each in verdict.shifts)}
    kept = (*shifts, *_in_another_folder(codebase, as_before, old_path, source.path))
    return verdict._replace(shifts=kept, light=verdict.light and set(kept) <= {*verdict.shifts})


def _in_another_folder(
    codebase: Codebase, imports: Mapping[str, str], old_path: str, new_path: str
) -> Iterator[Shift]:
    """An import of `./config` reads as it did, and names the `config` of its new neighbours."""
    for key, path in imports.items():
        then, now = (_imported_file(codebase, each, path) for each in (old_path, new_path))
        if not (then and now) or then.text == now.text:
            continue
        name = path.rpartition(".")[2]
        has_gone_along = name in now.text and name not in then.text
        if not has_gone_along:
            yield Shift(key, then.path, now.path)


def _imported_file(codebase: Codebase, importer: str, path: str) -> SourceFile | None:
    """`path` is a module, or a name in one."""
    for module in (path, re.sub(r"(?<!\.)\.(\w+|\*)$", "", path)) if path[:1] == "." else ():
        for file in codebase.resolver.targets(importer, [module]):
            source = codebase.tree.source(file)
            return source if isinstance(source, SourceFile) else None
    return None


def _rebinds(shift: Shift, old_path: str, source: SourceFile) -> bool:
    before, after, left, reached = (
        set(re.findall(r"\w+", each))
        for each in (shift.before, shift.after, splitext(old_path)[0], splitext(source.path)[0])
    )
    if shift.key == AROUND:
        return True
    if not before:
        return left.isdisjoint(after) and shift.after != f".{shift.key}"
    if not after:
        # It needs none if it has moved into the file or the package that it imported from.
        origin = [w for w in re.split(r"[./]+", shift.before)[:-1] if w not in _IMPORT_ENDINGS]
        return {*origin[-1:]}.isdisjoint(splitext(source.path)[0].split("/")[-2:])
    return not before ^ after <= left | reached | {"self", "super", "crate"}
