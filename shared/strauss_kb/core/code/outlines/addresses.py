"""Which definitions a symbol names, and which symbol names a definition."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import TypeVar

from strauss_kb.core.code.outlines.outline import FUNCTIONS, VALUES, Definition, Outline
from strauss_kb.core.code.source import Unresolved

K = TypeVar("K")
T = TypeVar("T")

MAX_RIVALS = 10
MAX_NEAR_NAMES = 3
MAX_SYMBOL_LENGTH = 1_000
_MAX_NAMES_COMPARED = 5_000
_MAX_COMPARED_LENGTH = 100
_MIN_LIKENESS = 0.7

_OTHER_SEPARATORS = re.compile(r"::\$?|(?<=\w)(?:#(?=.)|(?:->|[\\:])(?=\w))")
_KEYWORDS = re.compile(r"^(?:struct|union|enum|class) (?=\w+$)|(?<=\)) ?const$")
_NOT_A_TYPE_NAME = re.compile(
    r"\b(?:const|volatile|final|struct|enum|class|typename|this|params|scoped)\b|\w*(?:::|\.(?=\w))|[&*?]"
)
_INDEX = re.compile(r"\[(\d+)]")
_LABEL = re.compile(r"^\w+:(?!:)")
_LABELS = re.compile(r"(?:\w+:)+")


class Addresses:
    def __init__(self, outline: Outline) -> None:
        self.outline = outline

    @cached_property
    def _named(self) -> dict[str, list[Definition]]:
        """By every ending of every chain."""
        index: dict[str, list[Definition]] = {}
        for each in self.outline.definitions:
            chains = (each.chain,) if each.short == each.chain else (each.chain, each.short)
            endings = {".".join(c[at:]) for c in (*chains, each.by_place) for at in range(len(c))}
            if each.kind == "constructor" and each.short[1:]:  # `Till.Till` is `Till.init` too
                owner = each.short[:-1]
                endings.update(".".join((*owner[at:], owner[-1])) for at in range(len(owner)))
            for ending in endings:
                index.setdefault(ending, []).append(each)
        return index

    @cached_property
    def _aliased(self) -> dict[str, list[Definition]]:
        return _grouped(
            (each for each in self.outline.definitions if each.alias), lambda d: _header(d.alias)
        )

    def named(self, name: str) -> list[Definition]:
        return self._named.get(name, [])

    def resolve(self, symbol: str, *, exactly: bool = False) -> list[Definition] | Unresolved:
        """All that has the name, or one overload. `exactly` refuses a name that lacks a scope."""
        groups = self._groups(symbol, exactly=exactly)
        if len(groups) > 1:
            spelled = (self.of_name(group[0]) for group in groups[:MAX_RIVALS])
            return Unresolved("symbol-ambiguous", tuple(spelled))
        return _meant(groups) or Unresolved("symbol-not-found")

    def _groups(self, symbol: str, *, exactly: bool = False) -> list[list[Definition]]:
        """One for each thing that the symbol could mean."""
        if found := self._by_alias(symbol):
            return [found]
        name, types = self._read(symbol)
        rivals = [d for d in self.named(name) if not exactly or _spells_out(name, d)]
        if '"' in symbol and '"' not in name:  # what was quoted is one key, dots and all
            quoted = {*re.findall(r'"([^"]*)"', symbol)}
            rivals = [d for d in rivals if quoted.issubset(d.chain)]
        groups = _likeliest(name, list(_grouped(rivals, lambda each: each.short).values()))
        if types is not None:
            groups = list(filter(None, (self._overloads(group, types) for group in groups)))
        return [self._with_what_they_stand_for(_strongest(group)) for group in groups]

    def _by_alias(self, symbol: str) -> list[Definition]:
        """`impl From for E` covers all that it fits, and `impl From<u8> for E` one of them."""
        if len(symbol) > MAX_SYMBOL_LENGTH or not (found := self._aliased.get(_header(symbol))):
            return []
        wanted = _particulars(symbol)
        return [each for each in found if wanted in ("", _particulars(each.alias))]

    def _with_what_they_stand_for(self, group: list[Definition]) -> list[Definition]:
        for each in [each for each in group if each.stands_for]:
            others = (d for d in self.named(each.stands_for) if not (d.weak or d.shares))
            seen = [d for d in others if d.chain[:-1] == each.chain[: len(d.chain) - 1]]
            nearest = max((len(d.chain) for d in seen), default=0)
            group = group + [d for d in seen if len(d.chain) == nearest and d not in group]
        for each in [each for each in group if each.taken_from]:
            owner = (*each.chain[:-1], each.taken_from)
            inside = (d for d in self.named(each.name) if d.chain[: len(owner)] == owner)
            group = group + [d for d in inside if d.kind in FUNCTIONS]
        return group

    def _read(self, symbol: str) -> tuple[str, list[str] | None]:
        """A name and its parameters' types. A heading or a key may hold any character."""
        if symbol in self._named or len(symbol) > MAX_SYMBOL_LENGTH:
            return symbol, None
        if (unquoted := symbol.replace('"', "")) in self._named:
            return unquoted, None
        symbol = _KEYWORDS.sub("", symbol.strip()) if self.outline.is_code else symbol.strip()
        name, types = split_signature(symbol)
        if name not in self._named and self.outline.is_code:
            name = _OTHER_SEPARATORS.sub(".", name).lstrip(".")
            name = name if name in self._named else without_arguments(name)
        elif name not in self._named and _INDEX.search(name):  # `steps[0]` is `steps.0`
            name = _INDEX.sub(r".\1", name).removeprefix(".")
        return name, types

    def _overloads(self, group: list[Definition], types: list[str]) -> list[Definition]:
        has = [(each, self.outline.parameters(each)) for each in group]
        if not types and all(own is None for _, own in has):
            return group  # people write `charge()` for any function

        def taking(spell: Callable[[str], str], wanted: Iterable[str]) -> list[Definition]:
            key = [*map(spell, wanted)]
            return [d for d, own in has if own is not None and [*map(spell, own)] == key]

        if len(types) == 1 and _LABELS.fullmatch(types[0]):  # as Swift has it: `move(_:to:)`
            return taking(lambda each: each.partition(":")[0], types[0].split(":")[:-1])
        exact = taking(_squeezed, types) or taking(_unlabelled, types)
        if not exact:
            return taking(_simple, types)
        if len({each.kind == "prototype" for each in exact}) == 2:
            return exact
        # A body may spell its types otherwise than its prototype does.
        is_prototype = exact[0].kind == "prototype"
        alike = taking(_unscoped, types)
        return [d for d in alike if d in exact or (d.kind == "prototype") != is_prototype]

    def of_name(self, defined: Definition) -> str:
        """The address of all that shares its name."""
        short, whole = (".".join(defined.short[at:]) for at in (defined.namespaces, 0))
        for symbol in (short, whole, defined.alias):
            if defined in _meant(self._groups(symbol)):
                return symbol
        return whole

    def of(self, defined: Definition) -> str:
        """The address that covers the least besides it."""
        name = self.of_name(defined)
        if len(self.named(name)) == 1:
            return name
        choices = [name, ".".join(defined.chain[defined.namespaces :])]
        if (types := self.outline.parameters(defined)) is not None:
            choices += (f"{name}({', '.join(each)})" for each in (map(_simple, types), types))
        covered = ((self.resolve(symbol), symbol) for symbol in (*choices, defined.alias))
        fitting = [
            (len(f), symbol) for f, symbol in covered if isinstance(f, list) and defined in f
        ]
        return min(fitting, key=lambda each: each[0], default=(0, name))[1]

    def in_full(self, symbol: str, found: list[Definition]) -> str:
        """The symbol with the scopes that it left out."""
        if self.resolve(symbol, exactly=True) == found:
            return symbol
        name = ('"' in symbol and found[0].alias) or self.of_name(found[0])
        return name if self.resolve(name) == found else self.of(found[0])

    def near(self, symbol: str) -> tuple[str, ...]:
        """For a symbol that names nothing: its namesakes, or else the most alike names."""
        wanted = self._read(symbol)[0]
        wanted = wanted if wanted in self._named else wanted.rpartition(".")[2]
        if found := self.named(wanted):
            return tuple(dict.fromkeys(map(self.of, found[:MAX_RIVALS])))
        known = [each.name for each in self.outline.definitions]
        names = [*_headings_with(symbol, known), *most_alike(wanted, known)]
        spelled = (self.of_name(d) for name in names for d in self.named(name)[:MAX_NEAR_NAMES])
        return tuple(dict.fromkeys(spelled))[:MAX_NEAR_NAMES]


def _meant(groups: list[list[Definition]]) -> list[Definition]:
    return groups[0] if len(groups) == 1 else []


def _headings_with(words: str, names: list[str]) -> Iterator[str]:
    """`4.2` for `4.2 (2024-03-25)`."""
    within = re.compile(rf"(?i)(?<![\w.]){re.escape(words)}(?!\.?\w)")
    return islice((name for name in names if " " in name and within.search(name)), MAX_NEAR_NAMES)


def most_alike(wanted: str, names: Iterable[str]) -> Iterator[str]:
    from difflib import get_close_matches

    known = _grouped((n for n in dict.fromkeys(names) if len(n) <= _MAX_COMPARED_LENGTH), str.lower)
    key, compared = wanted.lower()[:_MAX_COMPARED_LENGTH], list(known)[:_MAX_NAMES_COMPARED]
    for alike in get_close_matches(key, compared, 2 * MAX_NEAR_NAMES, _MIN_LIKENESS):
        yield from known[alike][:MAX_NEAR_NAMES]


def split_signature(symbol: str) -> tuple[str, list[str] | None]:
    """`post(Map<A, B>, int)` gives `post` and two types."""
    types, depth, end = [], 0, len(symbol) - 1
    for at in range(end, 0, -1) if symbol.endswith(")") else ():
        mark = symbol[at]
        depth += (mark in ")]}>" and symbol[at - 1] not in "-=") - (mark in "([{<")
        if depth == 0 or (depth == 1 and mark == ","):
            types.append(symbol[at + 1 : end].strip())
            end = at
        if depth == 0:
            return symbol[:at].strip(), [each for each in reversed(types) if each]
    return symbol, None


def without_scopes(symbol: str) -> str:
    """`Store.put(Map.Entry)` gives `put(Map.Entry)`."""
    return symbol[split_signature(symbol)[0].rfind(".") + 1 :]


def without_arguments(name: str) -> str:
    """`Map<K, List<V>>` gives `Map`."""
    while (shorter := re.sub(r"(?<=\w)(?<!operator)\s*(?:<[^<>]*>|\[[^\[\]]+])", "", name)) != name:
        name = shorter
    return name


def _header(alias: str) -> str:
    """`impl<T> fmt::Debug for Pool<T>` gives `impl Debug for Pool`, and `extension A: B` less B."""
    if alias.startswith("extension "):
        return alias.partition(":")[0].strip()
    is_header = alias.startswith(("impl ", "impl<"))
    return re.sub(r"\w+::", "", without_arguments(alias)) if is_header else alias


def _particulars(header: str) -> str:
    """What tells blocks of one header apart: a trait's arguments, or an extension's protocol."""
    found = re.search(r" [\w:]+(<.*>) for |^extension [^:]*:\s*(\w+)", header)
    return _squeezed(found[1] or found[2]) if found else ""


def _squeezed(type_name: str) -> str:
    return "".join(type_name.split())


def _unlabelled(type_name: str) -> str:
    return _squeezed(_LABEL.sub("", type_name))


def _unscoped(type_name: str) -> str:
    return _squeezed(re.sub(r"\b(?:const|struct|enum)\b|\w*::", "", _LABEL.sub("", type_name)))


def _simple(type_name: str) -> str:
    bare = _NOT_A_TYPE_NAME.sub(" ", without_arguments(_LABEL.sub("", type_name)))
    return " ".join(bare.split()).replace(" [", "[")


def _spells_out(name: str, defined: Definition) -> bool:
    chains, skipped = (defined.chain, defined.short), range(defined.namespaces + 1)
    return any(name == ".".join(chain[at:]) for chain in chains for at in skipped)


def _strongest(group: list[Definition]) -> list[Definition]:
    """A field that is given a function in the constructor is that function too."""
    strong = [each for each in group if not (each.weak or each.shares)]
    are_values = all(each.kind in VALUES for each in strong)
    kept = [d for d in group if not d.weak or (are_values and d.kind in FUNCTIONS)]
    return kept if strong else group


def _likeliest(name: str, groups: list[list[Definition]]) -> list[list[Definition]]:
    """Each test narrows the choice, unless it would leave nothing."""
    if len(groups) < 2:
        return groups
    chains = {group[0].short for group in groups}
    tests: tuple[Callable[[Definition], bool], ...] = (
        lambda each: name in map(".".join, (each.chain, each.short, each.by_place)),
        lambda each: _spells_out(name, each),
        lambda each: not each.local,
        lambda each: each.by_place[-1:] in ((), each.chain[-1:]),  # a key, and not an item's name
        lambda each: '"' not in each.alias,  # `a.b` is `b` under `a`, and not the key "a.b"
        lambda each: each.kind != "prototype",  # a method, and not the interface's line for it
        lambda each: each.short[:-1] not in chains,  # a class, and not its constructor
        lambda each: name.endswith(each.name),  # `Till.Till`, and not an `init` beside it
    )
    for holds in tests:
        groups = [group for group in groups if any(map(holds, group))] or groups
    return groups


def _grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups: dict[K, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups
