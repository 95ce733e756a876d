"""The formats that `import` reads. Each is a module that defines `FORMAT`, and a row here."""

from strauss_kb.features.exchange.formats import log4brains, madr, nygard, okf
from strauss_kb.features.exchange.formats.format import Format
from strauss_kb.features.exchange.formats.original import Original

FORMATS: dict[str, Format] = {
    each.FORMAT.name: each.FORMAT for each in (okf, log4brains, madr, nygard)
}


def format_of(found: list[Original]) -> Format:
    """The first that fits."""
    return next(each for each in FORMATS.values() if each.fits(found))
