"""Finding text inside words, for a query that matches no whole word."""

import unicodedata
from collections.abc import Collection

from strauss_kb.core.format.record import Record
from strauss_kb.core.graph.derived import once_per_page
from strauss_kb.core.graph.pages import Page


def caseless(text: str) -> bytes:
    folded = unicodedata.normalize("NFC", unicodedata.normalize("NFD", text).casefold())
    return folded.encode(errors="surrogatepass")


def holders(page: Page, among: Collection[Record], needle: bytes) -> Collection[Record]:
    """Those of a page's records that hold the caseless text."""
    if not (needle and among):
        return among
    if not all(piece in _vocabulary(page) for piece in needle.split()):
        return ()
    texts = _texts(page)
    return [record for record in among if needle in texts[record.id]]


@once_per_page
def _vocabulary(page: Page) -> bytes:
    """Each of its words once. That is a fraction of its text, and rules most pages out."""
    return b" ".join(set(caseless(" ".join(map(_text, page))).split()))


@once_per_page
def _texts(page: Page) -> dict[str, bytes]:
    return {record.id: caseless(_text(record)) for record in page}


def _text(record: Record) -> str:
    meta = record.meta
    return f"{record.id}\0{meta.title or ''}\0{meta.description or ''}\0{record.body}"
