"""An anchor on a whole file."""

from strauss_kb.core.code.locators.located import Hashed, Located
from strauss_kb.core.code.source import SourceFile, Unresolved
from strauss_kb.core.code.tokens import hash_text
from strauss_kb.core.format.anchor import Anchor


def fits(anchor: Anchor) -> bool:
    return True


def locate(source: SourceFile, anchor: Anchor) -> Located | Unresolved:
    digest = hash_text(source.text)
    count = source.text.removesuffix("\n").count("\n") + 1
    return Located(1, count, Hashed(1, count, None, "raw", digest, digest))


def fingerprint(source: SourceFile, anchor: Anchor) -> str | None:
    from strauss_kb.core.code.fingerprint import of_file

    return of_file(source.path, source.text)
