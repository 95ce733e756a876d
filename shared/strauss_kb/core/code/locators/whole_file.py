"""An anchor on a whole file."""

from strauss_kb.core.code.digests import digest, sketch
from strauss_kb.core.code.grammar import GrammarUnavailable
from strauss_kb.core.code.locators.located import Located, Verdict, agrees
from strauss_kb.core.code.outlines.outline import Digests
from strauss_kb.core.code.outlines.table import outlined
from strauss_kb.core.code.source import SourceFile
from strauss_kb.core.format.anchor import Anchor
from strauss_kb.core.format.fingerprints import V2, Fingerprint


def fits(anchor: Anchor) -> bool:
    return True


def locate(source: SourceFile, anchor: Anchor) -> Located:
    return Located(1, source.text.removesuffix("\n").count("\n") + 1)


def fingerprint(source: SourceFile, anchor: Anchor, located: Located) -> Fingerprint:
    (form, tokens), text = _digests(source), source.text
    return Fingerprint(V2 + form, tokens, _shape(source), text=digest(text), words=sketch(text))


def judge(source: SourceFile, anchor: Anchor, stored: Fingerprint) -> Verdict:
    if stored.text == digest(source.text) or agrees(stored, _digests(source)):
        return Verdict(locate(source, anchor), same=True)
    return Verdict(
        locate(source, anchor), light=stored.shape != "" and stored.shape == _shape(source)
    )


def _shape(source: SourceFile) -> str:
    try:
        return outlined(source.path, source.text).outline.shape(None).digest
    except GrammarUnavailable:
        return ""


def _digests(source: SourceFile) -> Digests:
    try:
        return outlined(source.path, source.text).outline.whole()
    except GrammarUnavailable:
        return Digests(digest(source.text))
