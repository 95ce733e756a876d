"""Finding stamped code by its fingerprint alone, which needs no history."""

from collections.abc import Iterable, Iterator
from functools import partial
from posixpath import basename

from strauss_kb.core.code.answers import key_of
from strauss_kb.core.code.digests import marks_of, may_hold
from strauss_kb.core.code.outlines.table import family_of
from strauss_kb.core.code.source import SourceFile
from strauss_kb.core.drift.codebase import Codebase
from strauss_kb.core.drift.comparison import AnchorCheck, compare
from strauss_kb.core.drift.likeness import Unit, address_of, units_in
from strauss_kb.core.drift.relocation import addresses_of, chain_of, held_at
from strauss_kb.core.drift.tracing import address_in
from strauss_kb.core.format.fingerprints import Baseline
from strauss_kb.core.graph.derived import once_per_object


def is_a_copy(check: AnchorCheck) -> bool:
    """Its imports may differ."""
    return check.state == "match" or bool(check.shifts)


def may_be_an_edit(check: AnchorCheck, stamp: Baseline) -> bool:
    """Whether other code has its address and many of its words, in a file of the same name."""
    return (
        not is_a_copy(check)
        and (basename(check.anchor.path), chain_of(check.baseline))
        == (basename(stamp.anchor.path), chain_of(stamp))
        and has_its_words(SourceFile(check.anchor.path, "\n".join(check.lines)), stamp)
    )


def has_its_words(source: SourceFile, baseline: Baseline) -> bool:
    return not baseline.words or may_hold(source.marks, baseline.words)


class Copies:
    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase

    def candidates(self, check: AnchorCheck) -> Iterator[AnchorCheck]:
        """The stamp, held against each place in the work tree that could be taken for its own."""
        baseline, stored = check.baseline, check.baseline.fingerprint
        if not address_in(baseline):
            for source in self.files_like(baseline):
                is_alike = stored or basename(source.path) == basename(baseline.anchor.path)
                if is_alike or compare(Baseline(baseline.anchor), source).state == "match":
                    yield held_at(self._codebase, baseline, source, None)
            return
        chain = tuple(chain_of(baseline))
        for source in filter(None, {*self.files_like(baseline, chain[-1]), check.source}):
            units, is_own = units_in(source).values(), source is check.source
            class_is_gone = is_own and all(unit.chain != chain[:-1] for unit in units)
            # If what has its name now calls a copy, then only its body was extracted.
            called = {w for unit in units if unit.chain == chain for w in unit.words} - {chain[-1]}
            words = _own_words(baseline) if is_own else None
            fitting = (u for u in units if _may_be(u, chain, class_is_gone, words))
            yield from self._held(baseline, source, (u for u in fitting if u.name not in called))

    def within(self, source: SourceFile, baseline: Baseline) -> list[Baseline]:
        """Each place in the file that has the code, under any name. It may be only a twin."""
        key = key_of("copies", source.path, source.identity, baseline)
        work = partial(self._within, source, baseline)
        return self._codebase.answers.recall(key, list[Baseline], work)

    def _within(self, source: SourceFile, baseline: Baseline) -> list[Baseline]:
        chain, words = tuple(chain_of(baseline)), _own_words(baseline)
        if not address_in(baseline):
            checks = iter([held_at(self._codebase, baseline, source, None)])
        else:
            units = units_in(source).values()
            fitting = (
                unit
                for unit in units
                if _may_be(unit, chain, True, None)
                or (words and unit.nature != "data" and may_hold(marks_of(unit.text), words))
            )
            checks = self._held(baseline, source, fitting)
        return [each.baseline for each in checks if is_a_copy(each) or each.light]

    def _held(
        self, baseline: Baseline, source: SourceFile, units: Iterable[Unit]
    ) -> Iterator[AnchorCheck]:
        addresses = {address_of(source, u, with_overloads=w) for u in units for w in (False, True)}
        if not units_in(source):
            addresses.update(addresses_of(source, chain_of(baseline)[-1]))
        checks = (held_at(self._codebase, baseline, source, each) for each in sorted(addresses))
        # An overload that matches alone also matches as one of all that have its name.
        return (each for each in checks if each.remark != "overloaded")

    def files_like(self, baseline: Baseline, name: str = "") -> Iterator[SourceFile]:
        """Nothing is read until the first is asked for, as the answer may be known already."""
        sources = self._files_with(family_of(baseline.anchor.path), name)
        yield from (each for each in sources if has_its_words(each, baseline))

    @once_per_object
    def _files_with(self, family: str, name: str) -> list[SourceFile]:
        sources = map(self._codebase.tree.source, self._codebase.files_of(family))
        return [each for each in sources if isinstance(each, SourceFile) and name in each.text]


def _own_words(baseline: Baseline) -> str | None:
    """None unless they are those of a whole definition, which can be known under another name."""
    stored = baseline.fingerprint
    return stored.words if stored and stored.is_current and not baseline.anchor.span else None


def _may_be(unit: Unit, chain: tuple[str, ...], class_is_gone: bool, words: str | None) -> bool:
    """With no history, a twin cannot be told from an arrival. So what is small keeps its names."""
    if ".".join(unit.chain) == ".".join(chain):
        return True
    if unit.nature == "data":
        return False
    if unit.name == chain[-1]:
        return class_is_gone or len(chain) == 1 or unit.is_substantial
    return words is not None and unit.is_substantial and may_hold(marks_of(unit.text), words)
