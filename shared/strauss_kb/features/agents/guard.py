"""The tool calls that a hook refuses."""

import os
import re
from itertools import islice
from pathlib import Path

from strauss_kb.core.code.source import SourceFile
from strauss_kb.core.drift.governing import governing
from strauss_kb.core.format.anchor import Anchor, Span
from strauss_kb.core.store.owned import ATTRIBUTES, INDEX, LOG, LOG_FOLDER
from strauss_kb.core.verb.bases import OpenBase
from strauss_kb.core.verb.request import Request
from strauss_kb.features.agents import news
from strauss_kb.features.agents.session import SessionMemory

MAX_PLACES = 50
_OWNED = {name.lower() for name in (INDEX, LOG, LOG_FOLDER, ATTRIBUTES, ".index.sqlite")}


def base_holding(request: Request, path: Path) -> Path | None:
    """The base that a file lies directly in, pinned or named as bases are."""
    folder = Path(os.path.realpath(path)).parent
    by_name = folder.name == ".kb" or folder.parts[-2:] == (".strauss", "kb")
    is_base = by_name or str(folder) in map(os.path.realpath, request.known_bases())
    return folder if is_base else None


def why_not_edit(request: Request, path: Path) -> str | None:
    owned = path.parent if path.parent.name == LOG_FOLDER else path
    if owned.name.lower() in _OWNED and base_holding(request, owned):
        return (
            f"{path.name} is kept by strauss-kb, and an edit would be lost or would damage its "
            "history. Change records with the kb_ tools or the strauss-kb command."
        )
    return None


def why_not_read(request: Request, path: Path) -> str | None:
    if base_holding(request, path) or base_holding(request, path / "any"):
        return (
            "In its file, a superseded record reads like a current one. Use kb_show, kb_query or "
            "kb_catalog, which say whether each record still holds."
        )
    return None


def rules_unseen(
    request: Request,
    bases: list[OpenBase],
    files: list[Path],
    replaced: list[str],
    memory: SessionMemory,
) -> str:
    """Saying them counts as showing them, so the same edit passes the next time."""
    unseen = [
        (base, base.shown(request, found))
        for base in bases
        for targets in [[t for path in base.spelled(files) for t in _touched(base, path, replaced)]]
        for found in governing(base.checker, targets)
        if news.is_rule(found.record) and news.key_in(base, found.record) not in memory.rules_shown
    ]
    lead = (
        "this edit was not made, because you have not seen a rule on that code. "
        "If the edit keeps to it, make the edit again. If it does not, ask your person."
    )
    reason = news.showing(request, lead, unseen, memory)
    memory.rules_shown |= {news.key_in(base, found.record) for base, found in unseen}
    return reason


def _touched(base: OpenBase, path: str, replaced: list[str]) -> list[Anchor]:
    """The whole file, where the edit does not say which text it replaces."""
    source, spans = base.checker.codebase.tree.source(path), []
    text = source.text if isinstance(source, SourceFile) else ""
    for old in replaced[:MAX_PLACES]:
        for found in islice(re.finditer(re.escape(old), text), MAX_PLACES):
            start = text.count("\n", 0, found.start()) + 1
            spans.append(Span(start, start + old.rstrip("\n").count("\n")))
    is_known = spans and max(len(spans), len(replaced)) < MAX_PLACES
    return [Anchor(path, span=span) for span in spans] if is_known else [Anchor(path)]
