"""The code map: files, imports, symbols and history. Derived, and never stored in a base."""
