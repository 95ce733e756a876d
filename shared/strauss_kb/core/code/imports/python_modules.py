"""Which file a Python import names, without knowing `sys.path`."""

import re
import sys
from collections.abc import Iterable
from posixpath import join

from strauss_kb.core.code.imports.folders import ancestors

_ENDINGS = (".pyi", "/__init__.pyi", ".py", "/__init__.py")  # a later one wins


class PythonModules:
    def __init__(self, files: Iterable[str]) -> None:
        sources = [f"/{path}" for path in files if path.endswith((".py", ".pyi"))]
        self._files = {
            path.removesuffix(ending)[1:]: path[1:]
            for ending in _ENDINGS
            for path in sources
            if path.endswith(ending)
        }
        self._packages = {name for name, path in self._files.items() if "/__init__." in path}
        self._importable = {above for name in self._files for above in ancestors(name)}
        self._roots: dict[tuple[str, str], list[str]] = {}
        # By top-level name: the folders that hold it as a package, and any `src` that holds it.
        self._source_roots: dict[str, set[str]] = {}
        for module in self._files:
            folder, _, name = module.rpartition("/")
            if module in self._packages and self._is_outside_packages(folder):
                self._source_roots.setdefault(name, set()).add(folder)
            if found := re.match(r"((?:.*/)?src)/([^/]+)", module):
                self._source_roots.setdefault(found[2], set()).add(found[1])

    def resolve(self, folder: str, specifier: str) -> list[str]:
        module, _, name = specifier.partition(":")
        stem = module.lstrip(".").replace(".", "/")
        if dots := len(module) - len(stem):
            roots = list(ancestors(folder))[dots - 1 : dots]
        else:
            key = folder, stem.partition("/")[0]
            if key not in self._roots:
                self._roots[key] = self._roots_holding(*key)
            roots = self._roots[key]
        for root in roots:
            place = f"{root}/{stem}".strip("/")
            if found := self._files.get(f"{place}/{name}".strip("/")) or self._files.get(place):
                return [found]
        return []

    def _roots_holding(self, folder: str, top: str) -> list[str]:
        """The folders above the importer, then other source roots; of each, the nearest first."""
        standard = top in sys.stdlib_module_names  # which only a script's own folder can shadow
        above = [folder] if standard else list(ancestors(folder))
        own = [
            r for r in above if join(r, top) in self._importable and self._is_outside_packages(r)
        ]
        others = () if standard else self._source_roots.get(top, ())
        return own + sorted(others, key=lambda r: (-len({*above} & {*ancestors(r)}), r))

    def _is_outside_packages(self, folder: str) -> bool:
        return self._packages.isdisjoint(ancestors(folder))
