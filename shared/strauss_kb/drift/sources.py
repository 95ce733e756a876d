"""Whether the files that records were taken from still read the same."""

from strauss_kb.code.source import Source as SourceFile


def file_hash(data: bytes) -> str:
    """Of the text, so line endings and a byte-order mark make no difference."""
    return SourceFile.of("", data).text_hash
