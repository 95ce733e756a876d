"""SQL: what a script creates, together with whatever alters or drops it there."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from strauss_kb.core.code.outlines.listed import ListedOutline
from strauss_kb.core.code.outlines.outline import Chain, Definition, Leaf, Outline
from strauss_kb.core.code.outlines.sql_statements import Script

_MAX_QUALIFIERS = 4
_BEFORE_A_NAME = frozenset({"if", "not", "exists", "only", "concurrently", "body", "column"})
_ACTIONS = frozenset({"add", "alter", "drop", "modify", "change", "rename"})
_CONSTRAINTS = frozenset({"constraint", "primary", "foreign", "unique", "check", "exclude", "like"})
_INDEXES = frozenset({"key", "index", "fulltext", "spatial"})  # or columns with these names
_KINDS = {"proc": "function", "procedure": "function"}


class SqlOutline(ListedOutline):
    def __init__(self, text: str, script: Script) -> None:
        super().__init__(text)
        self._script = script
        self._known: dict[Chain, Chain] = {}  # as first spelled, by kind and folded name
        self._built: dict[Chain, list[Definition]] = {}  # each table's, until it is renamed

    def read(self) -> tuple[list[Leaf], list[Definition]]:
        script, leaves, found, position = self._script, list[Leaf](), list[Definition](), 0
        for statement in script.statements():
            leaves += script.tokens[position : statement.start] + script.leaves(statement)
            position = statement.stop
            if (at := script.kind_at(statement.start)) and at < statement.stop:
                found += self._defined(statement, at)
        return leaves + script.tokens[position:], found

    def _name(self, at: int) -> str:
        written = self._script.written[at]
        return written[1:-1] if written[0] in "\"`['" else written

    def _quotes(self, names: Iterable[int]) -> list[Leaf]:
        """The quotes of `"userId"` count, as PostgreSQL reads `userId` in lower case."""
        quoted = (at for at in names if self._script.written[at].startswith('"'))
        cased = (at for at in quoted if self._name(at) != self._name(at).lower())
        return [self._script.tokens[at]._replace(text='"') for at in cased]

    def _past_options(self, at: int, stop: int) -> int:
        while at + 1 < stop and self._script.word(at) in _BEFORE_A_NAME:
            if self._script.word(at) == "body" and self._script.word(at - 1) != "package":
                break
            at += 1
        return at

    def _defined(self, statement: range, kind_at: int) -> Iterator[Definition]:
        script, kind = self._script, self._script.word(kind_at)
        verb, first = script.word(statement.start), self._past_options(kind_at + 1, statement.stop)
        if (kind, script.word(first)) == ("index", "on"):  # with no name, it is its table's
            verb, kind, first = "index", "table", self._past_options(first + 1, statement.stop)
        listed = self._items(range(first, statement.stop)) if verb in ("drop", "rename") else ()
        for start in [each.start for each in listed] or [first]:
            yield from self._named(statement, verb, _KINDS.get(kind, kind), start)

    def _names_at(self, first: int) -> range:
        last = first
        while self._script.word(last + 1) == "." and last < first + 2 * _MAX_QUALIFIERS:
            last += 2
        return range(first, last + 1, 2)

    def _named(self, statement: range, verb: str, kind: str, first: int) -> Iterator[Definition]:
        script, names = self._script, self._names_at(first)
        if names[-1] >= statement.stop or script.word(first) in ("on", "("):
            return
        rest, quotes = range(names[-1] + 1, statement.stop), self._quotes(names)
        chain = self._chain(kind, tuple(map(self._name, names)), verb == "create")
        own = script.tokens[statement.start : first] + quotes + script.leaves(rest)
        found = [Definition(chain, kind, own[0].start, script.tokens[statement[-1]].end, own)]
        if (kind, verb) == ("table", "alter"):
            found += self._columns(chain, rest, quotes)
        elif (kind, verb, script.word(rest.start)) == ("table", "create", "("):
            found += self._columns(chain, rest[1:], quotes)
        yield from found
        if kind == "table":
            self._built.setdefault(chain, []).extend(found)
            yield from self._in_place_of_another(chain, rest)

    def _in_place_of_another(self, table: Chain, rest: range) -> Iterator[Definition]:
        """A table is often altered by building a second, and giving that the name of the first."""
        to = rest.start + (self._script.word(rest.start) == "rename")
        if self._script.word(to) != "to" or (names := self._names_at(to + 1))[-1] not in rest:
            return
        built = self._built.pop(table)
        if ("table", "", self._name(names[-1]).lower()) in self._known:
            other = self._chain("table", tuple(map(self._name, names)), creates=False)
            for each in built:
                chain = self._column(other, each.name) if each.kind == "column" else other
                yield replace(each, chain=chain, short=())

    def _column(self, table: Chain, name: str) -> Chain:
        return self._known.setdefault(("column", *table, name.lower()), (*table, name))

    def _chain(self, kind: str, names: Chain, creates: bool) -> Chain:
        """`users` and `public.Users` are one table, unless the script creates both."""
        whole = (kind, *map(str.lower, names))
        bare, namesake = (kind, whole[-1]), self._known.get((kind, "", whole[-1]))
        if whole not in self._known:
            is_same = namesake and not creates and (whole == bare or len(namesake) == 1)
            self._known[whole] = namesake if namesake and is_same else names
        self._known.setdefault((kind, "", whole[-1]), names)
        return self._known[whole]

    def _items(self, part: range) -> Iterator[range]:
        """Between commas, up to the bracket that closes the list."""
        depth, start = 0, part.start
        for at in part:
            word = self._script.word(at)
            depth += (word == "(") - (word == ")")
            if depth < 0 or (depth == 0 and word == ","):
                yield range(start, at)
                start = at + 1
            if depth < 0:
                return
        yield range(start, part.stop)

    def _columns(self, table: Chain, part: range, quotes: list[Leaf]) -> Iterator[Definition]:
        for item in filter(None, self._items(part)):
            tokens = self._script.tokens[item.start : item.stop]
            name_at = self._column_at(item)
            if name_at is None:  # a constraint belongs to each column that it names
                words = [each.text for each in tokens] + ["references"]
                named = (self._name(at).lower() for at in item[: words.index("references")])
                known = (self._known.get(("column", *table, name)) for name in named)
                chains, own = list(dict.fromkeys(filter(None, known))), tokens
            else:
                chains = [self._column(table, self._name(name_at))]
                place = name_at - item.start
                own = tokens[:place] + self._quotes([name_at]) + tokens[place + 1 :]
            own = [tokens[0]._replace(text='".') for _ in quotes] + own  # its table's
            for chain in chains:
                yield Definition(chain, "column", tokens[0].start, tokens[-1].end, own)

    def _column_at(self, item: range) -> int | None:
        word, at = self._script.word, item.start
        if word(at) in _ACTIONS:
            at = self._past_options(at + 1, item.stop)
        elif word(at - 1) not in ("(", ","):
            return None  # `OWNER TO` and the like
        bracket = next((b for b in range(at + 1, at + 4) if word(b) == "("), None)
        lists_columns = bracket and not word(bracket + 1).isdigit()
        is_index = word(at) in _INDEXES and (lists_columns or word(at - 1) in _ACTIONS)
        is_other = is_index or word(at) in _CONSTRAINTS or word(at) in ("to", "(")
        return None if is_other or at >= item.stop else at


def outline(text: str, kind: str) -> Outline:
    try:
        return SqlOutline(text, Script(text))
    except ValueError:
        return Outline(text)
