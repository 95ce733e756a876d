"""Folders as the map spells them: relative to the root, which is the empty string."""

from collections.abc import Iterator


def ancestors(folder: str) -> Iterator[str]:
    """The folder itself, and each above it up to the root."""
    while folder:
        yield folder
        folder = folder.rpartition("/")[0]
    yield ""
