"""Whether what a record was taken from still reads the same."""

from typing import NamedTuple

from strauss_kb.core.code.source import SourceFile, Unresolved
from strauss_kb.core.code.worktree import WorkTree
from strauss_kb.core.format.record import Citation
from strauss_kb.core.graph.provenance import is_named


class Reported(NamedTuple):
    """The hash that a caller says a source has now."""

    name: str
    hash: str


def file_hash(data: bytes) -> str:
    """Of the text, so line endings and a byte-order mark make no difference."""
    return SourceFile.of("", data).text_hash


def current_hash(tree: WorkTree, path: str) -> str | None:
    found = tree.source(path)
    return None if isinstance(found, Unresolved) else found.text_hash


def change_in(tree: WorkTree, source: Citation, reported: Reported | None) -> str | None:
    """A writer's hash is held only against a reported one, and ours only against the file."""
    if reported and is_named(source, reported.name) and source.hash not in (None, reported.hash):
        return "changed"
    if not source.file_hash:
        return None
    found = tree.source(source.resource)
    if isinstance(found, Unresolved):
        return None if found.reason == "outside-repo" else found.reason
    # Earlier releases hashed the lossy text.
    return None if source.file_hash in (found.text_hash, found.lossy.text_hash) else "changed"
