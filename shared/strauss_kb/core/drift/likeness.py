"""The things that can move, and how alike two of them are. Only their text is compared."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from posixpath import basename

from strauss_kb.core.code.grammar import GrammarUnavailable
from strauss_kb.core.code.outlines.outline import FUNCTIONS, VALUES, Definition, Outline
from strauss_kb.core.code.outlines.table import outlined
from strauss_kb.core.code.source import SourceFile

Identity = tuple[tuple[str, ...], tuple[str, ...] | None]  # a whole chain, and parameters' types

WORD = re.compile(r"\w+")
_TOKEN = re.compile(r"""\w+|[^\w\s'"`,;{}]""")  # less what formatters add and take away
# A guess that fits most languages. A miss only blurs a score, and never hides an edit.
_STRING_OR_COMMENT = re.compile(
    r'"""(?:.*?"""|.*)|/\*(?:.*?\*/|.*)|(?://|(?<!\S)#[\s#])[^\n]*|("(?:\\.|[^"\\\n])*"?)', re.S
)
_DOCSTRING = re.compile(r'(?:(?!:\n).)*+:\s*r?"""(.*?)"""', re.S)  # right after its header
_PROSE_WORD = re.compile(r"(?<!\S)\w+(?=[.,:;]?(?!\S))")  # a directive to a linter has few
_COMMENT_STARTS = ("*", "/*", "//", "# ", "-- ")
_BODY = re.compile(r"\{|=")
_PARENTS = re.compile(
    r"\(([^():]*)\):\s*\n"  # Python
    r"|<\s*([\w:]+)"  # Ruby
    r"|(?:\([^{]*?\)\s*)?(?:extends|implements|:(?!\s*\n))([^{]*?)(?:\{|\bwhere\b|\bpermits\b)"
)
_MAX_HEADER_LENGTH = 500
_TYPE_ARGUMENTS = re.compile(r"<(?! )[^<>]*>|\[[^][]*\]")
_PARENTHESES = re.compile(r"\([^()]*\)")
_FILLER = re.compile(
    r"\d|return|pass|raise|throw|new|end|self|this|super|true|false|null|nil|none|undefined|ok"
    r"|todo|unimplemented|panic|not|implemented|\w*(?:error|exception)",
    re.I,
)
_SUBSTANTIAL_STATEMENTS, _SUBSTANTIAL_WORDS = 3, 12
_TELLING_DOC_WORDS = 8


@dataclass(eq=False)
class Unit:
    """A definition, or a whole file."""

    path: str
    identity: Identity
    chain: tuple[str, ...]  # less namespaces; empty for a file
    name: str
    nature: str  # only units of one nature can be each other
    text: str
    has_comments: bool
    shares_its_line: bool = False  # so its text says more about its neighbours than about it
    comment: str = ""  # the lines just above it

    @property
    def place(self) -> tuple[str, Identity]:
        return self.path, self.identity

    @property
    def types(self) -> tuple[str, ...] | None:
        return self.identity[1]

    @property
    def owner(self) -> Identity:
        """That of its class, if it has one."""
        return self.identity[0][:-1], None

    @property
    def class_name(self) -> str:
        return "".join(self.chain[-2:-1])

    @property
    def is_constructor(self) -> bool:
        return self.nature == "function" and self.chain[-2:-1] == (self.name,)

    @property
    def is_abstract(self) -> bool:
        return self.nature == "function" and self.code.endswith(";") and not _BODY.search(self.code)

    @property
    def is_named_after_a_field(self) -> bool:
        """As a getter can be."""
        name, rest = self.name, self.code.partition(self.name)[2]
        return self.nature == "function" and bool(re.search(rf"\b{re.escape(name)}\b(?!\()", rest))

    @cached_property
    def code(self) -> str:
        """Less its comments, unless it has nothing else."""
        if self.shares_its_line:
            return self.name
        code = _STRING_OR_COMMENT.sub(r"\1", self.text) if self.has_comments else ""
        return code.strip() or self.text

    @cached_property
    def doc(self) -> tuple[str, ...]:
        """The words of its docstring or of the comment above it, if they are many."""
        inside = _DOCSTRING.match(self.text) if self.has_comments else None
        words = _PROSE_WORD.findall(inside[1] if inside else self.comment)
        return tuple(words) if len(words) >= _TELLING_DOC_WORDS and self.chain else ()

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(WORD.findall(self.code))

    @cached_property
    def parents(self) -> frozenset[str]:
        """The names that a class says it extends or implements."""
        named = re.search(rf"\b[a-z]+\s+{re.escape(self.name)}\b", self.code)
        header = self.code[named.end() :][:_MAX_HEADER_LENGTH] if named else ""
        found = _PARENTS.match(
            _TYPE_ARGUMENTS.sub("", _TYPE_ARGUMENTS.sub("", header)).lstrip(" \n")
        )
        listed = _PARENTHESES.sub("", "".join(found.groups(""))) if found else ""
        return frozenset(WORD.findall(listed)) - {self.name}

    @cached_property
    def is_substantial(self) -> bool:
        """Anything less, such as a stub, a getter or a number, is too easily written twice."""
        outer = _PARENTHESES.sub("", _PARENTHESES.sub("", self.code))
        statements = sum(bool(re.match(r"[^@\w]*\w", line)) for line in outer.split("\n"))
        body = self.code.partition(")")[2] if self.nature == "function" else self.code
        return (statements >= _SUBSTANTIAL_STATEMENTS and self.nature != "value") or len(
            set(WORD.findall(body))
        ) >= _SUBSTANTIAL_WORDS

    @cached_property
    def own_words(self) -> set[str]:
        """The words of a function's body that say anything. A stub has none, and a getter one."""
        body = re.split(r"[{:]|=>?", self.code.partition(")")[2], maxsplit=1)[-1]
        words = set(WORD.findall(body)) if self.nature == "function" else set()
        return {word for word in words if not _FILLER.fullmatch(word)}

    @property
    def size(self) -> int:
        return len(_features(self.code, self.words & {self.name}))


def likeness(one: Unit, other: Unit) -> float:
    """From 0 to 1, which means the same tokens but for their own names."""
    names = frozenset((one.name, other.name))
    these, those = (_features(each.code, names & each.words) for each in (one, other))
    shared = len(these & those)
    return shared / (len(these) + len(those) - shared) if these or those else 1


@lru_cache(maxsize=2048)
def _features(code: str, own_names: frozenset[str]) -> frozenset[int]:
    """Each word and each pair of tokens, as often as it occurs."""
    tokens = ["" if token in own_names else token for token in _TOKEN.findall(code)]
    counts = Counter((*filter(WORD.match, tokens), *pairwise(tokens)))
    return frozenset(hash((each, nth)) for each, count in counts.items() for nth in range(count))


def stem_of(path: str) -> str:
    return basename(path).rpartition(".")[0] or basename(path)


def whole(source: SourceFile) -> Unit:
    def work() -> Unit:
        try:
            is_code = outlined(source.path, source.text).outline.is_code
        except GrammarUnavailable:
            is_code = False
        return Unit(source.path, ((), None), (), stem_of(source.path), "file", source.text, is_code)

    return source.once("as a unit", work)


def units_in(source: SourceFile) -> dict[Identity, Unit]:
    try:
        return _units_in(source.path, source.text)
    except GrammarUnavailable:
        return {}


def units_at(source: SourceFile, address: str) -> list[Unit]:
    """One for each overload."""

    def work() -> list[Identity]:
        names = outlined(source.path, source.text)
        found = names.resolve(address)
        found = found if isinstance(found, list) else []
        return [_identity(names.outline, d) for d in found if d.short == found[0].short]

    return [units_in(source)[each] for each in dict.fromkeys(source.once(("at", address), work))]


def address_of(source: SourceFile, unit: Unit, *, with_overloads: bool = False) -> str:
    def work() -> str:
        names = outlined(source.path, source.text)
        defined = next(
            each
            for each in names.outline.definitions
            if each.name == unit.name and _identity(names.outline, each) == unit.identity
        )
        return names.of_name(defined) if with_overloads else names.of(defined)

    return source.once(("address of", unit.identity, with_overloads), work)


# By text, because the versions that come from git are read anew for each request.
@lru_cache(maxsize=256)
def _units_in(path: str, text: str) -> dict[Identity, Unit]:
    outline = outlined(path, text).outline
    declared = [each for each in outline.definitions if not each.is_assignment]
    starting = Counter((each.start, len(each.chain)) for each in declared)
    units: dict[Identity, Unit] = {}
    for each in declared:
        shares_its_line = starting[each.start, len(each.chain)] > 1
        own = "\n".join(outline.rows[each.start - 1 : each.end])
        identity, chain = _identity(outline, each), each.short[each.namespaces :] or each.short
        if identity not in units or len(own) > len(units[identity].text):  # a body, not a prototype
            nature, above = _nature(outline, each), _comment_above(outline, each)
            units[identity] = Unit(
                path,
                identity,
                chain,
                each.name,
                nature,
                own,
                outline.is_code,
                shares_its_line,
                above,
            )
    return units


def _comment_above(outline: Outline, defined: Definition) -> str:
    rows, first = outline.rows, defined.start - 1
    while first and outline.is_code and rows[first - 1].lstrip().startswith(_COMMENT_STARTS):
        first -= 1
    return "\n".join(rows[first : defined.start - 1]) if first else ""  # or it is the file's own


def _identity(outline: Outline, defined: Definition) -> Identity:
    return defined.chain, outline.parameters(defined)


def _nature(outline: Outline, defined: Definition) -> str:
    if not outline.is_code:
        return "section" if defined.kind == "section" else "data"
    return (
        "function" if defined.kind in FUNCTIONS else "value" if defined.kind in VALUES else "type"
    )
