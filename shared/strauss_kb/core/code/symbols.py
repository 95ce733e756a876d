"""Every definition of a file, spelled as an anchor's symbol."""

from typing import NamedTuple

from strauss_kb.core.code.grammar import GrammarUnavailable
from strauss_kb.core.code.outlines.outline import VALUES
from strauss_kb.core.code.outlines.table import outlined
from strauss_kb.core.code.source import SourceFile


class Symbol(NamedTuple):
    address: str
    chain: tuple[str, ...]
    kind: str
    start: int
    end: int
    local: bool

    @property
    def is_local_value(self) -> bool:
        """Such as a function's variable, which is too fleeting to anchor to unasked."""
        return self.local and self.kind in VALUES


def symbols_in(source: SourceFile) -> list[Symbol] | None:
    """In source order, outermost first. None if its grammar gives no tree."""
    try:
        names = outlined(source.path, source.text)
        outline = names.outline
        return [
            Symbol(address, each.short, each.kind, *outline.lines(each), each.local)
            for each in outline.definitions
            if not each.is_assignment
            if isinstance(found := names.resolve(address := names.of(each)), list) and each in found
        ]
    except GrammarUnavailable:
        return None
