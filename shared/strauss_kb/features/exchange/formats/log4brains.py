"""log4brains, which starts a file's name with its date."""

from strauss_kb.features.exchange.formats.format import Format, pages_of
from strauss_kb.features.exchange.formats.original import Original


def _fits(found: list[Original]) -> bool:
    pages = pages_of(found)
    return 2 * sum(len(each.number) >= len("YYYYMMDD") for each in pages) >= max(len(pages), 1)


FORMAT = Format("log4brains", "log4brains decisions", _fits)
