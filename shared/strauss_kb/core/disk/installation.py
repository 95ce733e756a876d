"""The files that make up this build."""

import os
from collections.abc import Iterator
from importlib.util import find_spec

ENGINE_PACKAGES = ("strauss_kb", "strauss_kb_grammars")


def installed_files(*packages: str) -> Iterator[str]:
    for spec in filter(None, map(find_spec, packages)):
        for root in spec.submodule_search_locations or ():
            for folder, inside, names in os.walk(root):
                inside[:] = [each for each in inside if each != "__pycache__"]
                for name in names:
                    if name.endswith((".py", ".scm", ".json", ".toml")) and name[0] != ".":
                        yield f"{folder}/{name}"
