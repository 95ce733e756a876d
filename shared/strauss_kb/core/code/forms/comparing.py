"""The `v2` digests of a piece of syntax."""

from collections.abc import Callable

from strauss_kb.core.code.digests import digest
from strauss_kb.core.code.forms.canonical import Form, serialise
from strauss_kb.core.code.forms.pieces import Piece, lines_of
from strauss_kb.core.code.forms.rules import Rules


def digests_of(
    pieces: list[Piece],
    forms: list[Form],
    rows: list[str],
    rules: Rules,
    spelled: Callable[[Form], str],
) -> tuple[str, str]:
    """That of the tree, and that of the tokens if they are proof enough by themselves."""
    if any(piece.node.has_error for piece in pieces):
        start, end = lines_of([piece.node for piece in pieces])
        return digest("\n".join(rows[start - 1 : end])), ""
    return digest(serialise(forms, spelled)), ""
