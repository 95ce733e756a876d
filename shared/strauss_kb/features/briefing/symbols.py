"""`symbols`: from a guessed name to anchors that resolve."""

from typing import Annotated

from msgspec import Meta

from strauss_kb.core.codemap.map import code_map_of
from strauss_kb.core.codemap.symbols import nearest
from strauss_kb.core.format.text import few, flatten
from strauss_kb.core.verb.command import Count, Params, Result, arg, command
from strauss_kb.core.verb.request import Request

DEFAULT_LIMIT = 10


class SymbolsParams(Params, kw_only=True):
    name: Annotated[
        str,
        Meta(min_length=1, max_length=1000),
        arg("A guess, such as getUser or Cache.load.", word="rest"),
    ]
    limit: Annotated[Count, arg("At most this many definitions.")] = DEFAULT_LIMIT


class Definition(Result):
    anchor: str
    file: str
    kind: str
    start_line: int
    end_line: int
    symbol: str | None = None


def as_text(found: list[Definition]) -> str:
    return "\n".join(
        f"{flatten(each.anchor)}  {each.kind}, line {each.start_line}" for each in found
    )


@command(text=as_text)
def symbols(request: Request, params: SymbolsParams) -> list[Definition]:
    """Find the definitions nearest to a guessed name, spelled as anchors.

    Case, separators, word order and small typos do not matter.
    """
    code_map = code_map_of(request)
    parsed = code_map.all_symbols(request.progress)
    unparsed = [path for path, file in parsed.items() if not file.packed]
    if missed := sorted(code_map.skipped() + unparsed):
        request.notice(f"not searched, as too large or unreadable: {few(missed)}")
    best, count = nearest(parsed, params.name, params.limit)
    if not best:
        request.notice(f"no definition is near {params.name[:80]!r}; try one word of the name")
    elif count > len(best):
        request.notice(f"showing the nearest {len(best)} of {count}; --limit shows more")
    return [
        Definition(
            f"{path}#{symbol.address}",
            path,
            symbol.kind,
            symbol.start,
            symbol.end,
            symbol.address,
        )
        for path, symbol in best
    ]
