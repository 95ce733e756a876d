"""Which new definition a vanished one has become. A wrong guess is worse than none."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from posixpath import basename
from typing import NamedTuple

from strauss_kb.core.code.grammar import GrammarUnavailable
from strauss_kb.core.code.outlines.addresses import Addresses
from strauss_kb.core.code.outlines.outline import FUNCTIONS, VALUES, Definition
from strauss_kb.core.code.outlines.table import outlined
from strauss_kb.core.code.source import SourceFile

ENOUGH = 0.6
CLEAR_LEAD = 0.1
SUBSTANTIAL = 24  # features; anything smaller is too easily written twice
_SAME_NAME, _SAME_OWNER, _SAME_TYPES, _SAME_FILE = 0.2, 0.05, 0.05, 0.05
_TOKEN = re.compile(r"\w+|[^\w\s]")


class Unit(NamedTuple):
    """A definition, all those of one name, or a whole file."""

    path: str
    address: str | None
    chain: tuple[str, ...]
    nature: str  # only units of one nature can be each other
    types: tuple[str, ...] | None
    features: frozenset[object]  # its tokens and pairs of tokens, less its own name

    @property
    def name(self) -> str:
        return self.chain[-1]


def whole(source: SourceFile) -> Unit:
    return Unit(source.path, None, (basename(source.path),), "file", None, _features(source.text))


def unit_at(source: SourceFile, address: str) -> Unit | None:
    names = outlined(source.path, source.text)
    found = names.resolve(address)
    return _unit(source.path, names, address, found) if isinstance(found, list) else None


def units_only_in(source: SourceFile, other: SourceFile | None) -> list[Unit]:
    """What one version of a file defines and the other does not."""

    def work() -> list[Unit]:
        try:
            had = _identities(outlined(other.path, other.text)).keys() if other else set()
            names = outlined(source.path, source.text)
            new = [each for key, each in _identities(names).items() if key not in had]
        except GrammarUnavailable:
            return []
        addresses = dict.fromkeys(spell(d) for d in new for spell in (names.of, names.of_name))
        return list(filter(None, (unit_at(source, address) for address in addresses)))

    return source.once(("only in", other and other.text_hash), work)


def successor(gone: Unit, arrived: Iterable[Unit], departed: Iterable[Unit]) -> Unit | None:
    """The clear winner, unless something else that vanished has a better claim to it."""
    ranked = sorted(((_score(gone, each), each) for each in arrived), key=lambda each: -each[0])
    if not ranked or ranked[0][0] < ENOUGH:
        return None
    (score, best), others = ranked[0], ranked[1:]
    for other_score, other in others:
        is_namesake = (other.chain, other.types) == (best.chain, best.types)
        if score - other_score < CLEAR_LEAD or (is_namesake and other_score >= ENOUGH):
            return None
    rivals = (each for each in departed if each[:2] != gone[:2] and each.features != gone.features)
    return None if any(_score(rival, best) > score for rival in rivals) else best


def _score(old: Unit, new: Unit) -> float:
    same_name, same_owner = old.name == new.name, old.chain[-2:-1] == new.chain[-2:-1]
    if old.nature != new.nature or (old.nature == "data" and old.chain != new.chain):
        return 0
    if len(old.features) < SUBSTANTIAL and not same_name and old.nature in ("value", "type"):
        return 0
    return (
        len(old.features & new.features) / (len(old.features | new.features) or 1)
        + _SAME_NAME * same_name
        + _SAME_OWNER * same_owner
        + _SAME_TYPES * (old.types == new.types)
        + _SAME_FILE * (basename(old.path) == basename(new.path))
    )


def _identities(names: Addresses) -> dict[object, Definition]:
    outline = names.outline
    return {(each.chain, outline.parameters(each)): each for each in outline.definitions}


def _unit(path: str, names: Addresses, address: str, found: Sequence[Definition]) -> Unit:
    outline, first = names.outline, found[0]
    types = {outline.parameters(each) for each in found}
    if len(types) > 1:
        nature = "overloads"
    elif not outline.is_code:
        nature = "section" if first.kind == "section" else "data"
    else:
        nature = (
            "function" if first.kind in FUNCTIONS else "value" if first.kind in VALUES else "type"
        )
    features = _features("\n".join(map(outline.text_of, found)), but=first.name)
    return Unit(
        path, address, first.short, nature, None if len(types) > 1 else types.pop(), features
    )


def _features(text: str, but: str = "") -> frozenset[object]:
    tokens = ["" if token == but else token for token in _TOKEN.findall(text)]
    return frozenset((*tokens, *pairwise(tokens)))
