"""Source code: git, parsing, symbols and hashes. Knows nothing of records."""
