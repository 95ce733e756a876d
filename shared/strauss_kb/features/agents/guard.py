"""The tool calls that a hook refuses."""

import os
from collections.abc import Sequence
from pathlib import Path

from strauss_kb.core.store.owned import ATTRIBUTES, INDEX, LOG, LOG_FOLDER

_OWNED = {name.lower() for name in (INDEX, LOG, LOG_FOLDER, ATTRIBUTES, ".index.sqlite")}


def base_holding(path: Path, known: Sequence[Path]) -> Path | None:
    """The base that a file lies directly in, pinned or named as bases are."""
    folder = Path(os.path.realpath(path)).parent
    by_name = folder.name == ".kb" or folder.parts[-2:] == (".strauss", "kb")
    return folder if by_name or str(folder) in map(os.path.realpath, known) else None


def why_not_edit(path: Path, known: Sequence[Path]) -> str | None:
    owned = path.parent if path.parent.name == LOG_FOLDER else path
    if owned.name.lower() in _OWNED and base_holding(owned, known):
        return (
            f"{path.name} is kept by strauss-kb, and an edit would be lost or would damage its "
            "history. Change records with the kb_ tools or the strauss-kb command."
        )
    return None


def why_not_read(path: Path, known: Sequence[Path]) -> str | None:
    if base_holding(path, known) or base_holding(path / "any", known):
        return (
            "In its file, a superseded record reads like a current one. Use kb_show, kb_query or "
            "kb_catalog, which say whether each record still holds."
        )
    return None
