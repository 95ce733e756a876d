"""Holding a stamp against its code at a new address, where names and imports may differ."""

from contextlib import suppress

from msgspec import structs

from strauss_kb.core.code.grammar import GrammarUnavailable
from strauss_kb.core.code.locators import symbol as symbols
from strauss_kb.core.code.locators.located import Located, Shift, Verdict
from strauss_kb.core.code.locators.table import fingerprint, judge, locate
from strauss_kb.core.code.outlines.addresses import split_signature
from strauss_kb.core.code.outlines.table import outlined
from strauss_kb.core.code.source import SourceFile
from strauss_kb.core.drift.bindings import Bindings
from strauss_kb.core.drift.codebase import Codebase
from strauss_kb.core.drift.comparison import AnchorCheck, compare, concluded
from strauss_kb.core.drift.tracing import address_in
from strauss_kb.core.format.anchor import Anchor, Span
from strauss_kb.core.format.fingerprints import Baseline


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
    codebase: Codebase,
    baseline: Baseline,
    source: SourceFile,
    address: str | None,
    commit: str = "",
) -> AnchorCheck:
    """`commit` is one that had the code at its old address."""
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
        bindings = Bindings(codebase, codebase.path_of(anchor), source.path, commit)
        verdict = _in_another_file(bindings, verdict, there, source)
    # A helper that is not beside it any more was left behind, or renamed with its class.
    nearby = tuple(name for name in verdict.nearby if addresses_of(source, name))
    return concluded(there, source, verdict._replace(nearby=nearby))


def _in_another_file(
    bindings: Bindings, verdict: Verdict, there: Baseline, source: SourceFile
) -> Verdict:
    """There it imports what used to be beside it, and the rest by other relative paths."""
    assert isinstance(verdict.located, Located)
    if not (there.is_current and there.anchor.symbol and (verdict.same or verdict.light)):
        return verdict
    context = fingerprint(source, there.anchor, verdict.located).context
    helpers = (Shift(name, "", context[name]) for name in verdict.nearby if name in context)
    kept = tuple(bindings.rebound([*verdict.shifts, *helpers], context))
    return verdict._replace(shifts=kept, light=verdict.light and set(kept) <= {*verdict.shifts})
