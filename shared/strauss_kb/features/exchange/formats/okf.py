"""Open Knowledge Format bundles."""

from pathlib import Path

from strauss_kb.features.exchange.formats.format import Format, pages_of
from strauss_kb.features.exchange.formats.original import Original


def _fits(found: list[Original]) -> bool:
    pages = pages_of(found)
    typed = sum("type" in each.fields and not each.number for each in pages)
    return 2 * typed > len(pages) or any("okf_version" in each.fields for each in found)


def _why_skipped(original: Original) -> str | None:
    if Path(original.file).name.lower() in ("index.md", "log.md"):
        return "an index or log"
    return None if original.fields.get("type") or original.fault else "has no `type`"


FORMAT = Format("okf", "an OKF bundle", _fits, _why_skipped, typed=True)
