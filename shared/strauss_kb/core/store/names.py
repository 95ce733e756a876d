"""Ids and titles for a caller who cannot wait for a whole base to be read."""

import os
from pathlib import Path

from strauss_kb.core.format.vocabulary import CONCEPT_ID
from strauss_kb.core.store.entries import read_entry


def ids_starting(base: Path, prefix: str) -> list[str]:
    """Sorted. Only well-formed ids, since a clone chooses its file names and a shell gets them."""
    stems = (name[:-3] for name in os.listdir(base) if name.endswith(".md"))
    return sorted(stem for stem in stems if stem.startswith(prefix) and CONCEPT_ID.fullmatch(stem))


def title_of(base: Path, concept_id: str) -> str:
    name = f"{concept_id}.md"
    record = read_entry(base, name, os.lstat(base / name), None).record
    return (record and record.meta.title) or ""
