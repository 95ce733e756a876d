"""How a path in the repository is spelled wherever two are compared. Stored text stays as it is."""

import posixpath


def canonical(path: str) -> str:
    """One spelling for `./src/a.py`, `src//a.py` and `src/../src/a.py`."""
    return path if "\0" in path else posixpath.normpath(path)  # some Pythons cut the text there


def leaves_root(path: str) -> bool:
    return f"{canonical(path)}/".startswith(("/", "../"))
