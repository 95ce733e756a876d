"""Which of the repository's files an import names. Outside packages name none."""

import re
import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property
from posixpath import basename, dirname, join, normpath, splitext
from typing import NamedTuple

import msgspec

from strauss_kb.code.grammar import language_of

MAX_EXTENDS_DEPTH = 16

_PYTHON_ENDINGS = ("/__init__.py", ".py", "/__init__.pyi", ".pyi")
_SCRIPT_ENDINGS = (".ts", ".tsx", ".d.ts", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".json")
_COMPILED_FROM = {
    ".js": (".ts", ".tsx", ".d.ts"),
    ".jsx": (".tsx",),
    ".mjs": (".mts",),
    ".cjs": (".cts",),
}
_STRING = r'("(?:[^"\\]++|\\.)*+"?)'
_JSON_EXTRAS = (rf"(?s){_STRING}|//[^\n]*+|/\*.*?(?:\*/|\Z)", rf"{_STRING}|,(?=\s*+[\]}}])")


class _Options(msgspec.Struct, rename="camel"):
    base_url: str | None = None
    paths: dict[str, list[str]] | None = None


class _TsConfig(msgspec.Struct, rename="camel"):
    extends: str | list[str] = []
    compiler_options: _Options = msgspec.field(default_factory=_Options)


class _Aliases(NamedTuple):
    base_url: str | None = None
    paths: dict[str, list[str]] | None = None
    declared_in: str = ""


class Resolver:
    """Holds as long as the list of files and those in `consulted` stay as they are."""

    def __init__(self, files: Collection[str], read: Callable[[str], str]) -> None:
        self.consulted: set[str] = set()
        self.notes: list[str] = []
        self._files, self._read = files, read
        self._answers: dict[tuple[str | None, str, str], list[str]] = {}
        self._configs: dict[str, _Aliases] = {}
        self._nearest: dict[str, _Aliases] = {}
        self._own_roots: dict[str, list[str]] = {}

    def targets(self, path: str, specifiers: Iterable[str]) -> list[str]:
        language, folder = language_of(path), dirname(path)
        resolve = {"python": self._python, "go": self._go}.get(language or "", self._script)
        found: set[str] = set()
        for specifier in specifiers:
            if (key := (language, folder, specifier)) not in self._answers:
                self._answers[key] = resolve(folder, specifier)
            found.update(self._answers[key])
        return sorted(found - {path})

    def _first(self, candidates: Iterable[str]) -> list[str]:
        return next(([each] for each in candidates if each in self._files), [])

    def _consult(self, path: str) -> str:
        self.consulted.add(path)
        return self._read(path)

    def _python(self, folder: str, specifier: str) -> list[str]:
        module, _, name = specifier.partition(":")
        stem = module.lstrip(".").replace(".", "/")
        if dots := len(module) - len(stem):
            roots = [join(folder, *[".."] * (dots - 1))]
        else:
            roots = self._roots_for(folder, stem.partition("/")[0])
        return self._first(
            (normpath(join(root, stem, last)) + ending).removeprefix("./")
            for root in roots
            for last in ((name, "") if name else ("",))
            for ending in _PYTHON_ENDINGS
        )

    def _roots_for(self, folder: str, top: str) -> list[str]:
        """The folders above the importer, then other source roots; of each, the nearest first."""
        if folder not in self._own_roots:
            self._own_roots[folder] = list(filter(self._is_outside_packages, ancestors(folder)))
        own = self._own_roots[folder]
        if top in sys.stdlib_module_names:
            return [root for root in own if root == folder]
        if top not in self._python_names:
            return []
        near = set(ancestors(folder))
        others = self._source_roots.get(top, ())
        return own + sorted(others, key=lambda r: (-len(near.intersection(ancestors(r))), r))

    def _is_outside_packages(self, folder: str) -> bool:
        return not folder or not any(each in self._packages for each in ancestors(folder) if each)

    @cached_property
    def _modules(self) -> list[str]:
        return [splitext(path)[0] for path in self._files if path.endswith((".py", ".pyi"))]

    @cached_property
    def _python_names(self) -> set[str]:
        return {part for module in self._modules for part in module.split("/")}

    @cached_property
    def _packages(self) -> set[str]:
        return {dirname(module) for module in self._modules if basename(module) == "__init__"}

    @cached_property
    def _source_roots(self) -> dict[str, set[str]]:
        """By top-level name: the folders that hold it as a package, and any `src` that holds it."""
        roots: dict[str, set[str]] = {}
        for package in self._packages:
            if self._is_outside_packages(dirname(package)):
                roots.setdefault(basename(package), set()).add(dirname(package))
        for module in self._modules:
            if found := re.match(r"((?:.*/)?src)/([^/]+)", module):
                roots.setdefault(found[2], set()).add(found[1])
        return roots

    def _script(self, folder: str, specifier: str) -> list[str]:
        specifier = specifier.partition("?")[0]
        relative = specifier.partition("/")[0] in (".", "..")
        places = [join(folder, specifier)] if relative else self._aliased(folder, specifier)
        return self._first(file for place in places for file in _script_files(place))

    def _aliased(self, folder: str, specifier: str) -> Iterator[str]:
        if folder not in self._nearest:
            names = ("tsconfig.json", "jsconfig.json")
            config = self._first(join(above, name) for above in ancestors(folder) for name in names)
            self._nearest[folder] = self._aliases(config[0]) if config else _Aliases()
        base_url, paths, declared_in = self._nearest[folder]
        base = declared_in if base_url is None else base_url
        for pattern, places in (paths or {}).items():
            before, star, after = pattern.partition("*")
            if pattern == specifier or (
                star and specifier.startswith(before) and specifier[len(before) :].endswith(after)
            ):
                matched = specifier[len(before) :].removesuffix(after)
                yield from (join(base, place.replace("*", matched)) for place in places)
                break
        if base_url is not None:
            yield join(base_url, specifier)

    def _aliases(self, path: str, depth: int = 0) -> _Aliases:
        if path in self._configs or depth > MAX_EXTENDS_DEPTH:
            return self._configs.get(path, _Aliases())
        self._configs[path] = aliases = _Aliases()  # so that a cycle ends
        config, folder = self._tsconfig(path), dirname(path)
        for name in [config.extends] if isinstance(config.extends, str) else config.extends:
            for parent in self._first(normpath(join(folder, name + end)) for end in ("", ".json")):
                aliases = _overlaid(aliases, self._aliases(parent, depth + 1))
        options = config.compiler_options
        base_url = None if options.base_url is None else join(folder, options.base_url)
        # The most specific pattern first: an exact one, then the longest prefix.
        paths = options.paths and dict(
            sorted(options.paths.items(), key=lambda item: ("*" in item[0], -item[0].find("*")))
        )
        self._configs[path] = _overlaid(aliases, _Aliases(base_url, paths, folder))
        return self._configs[path]

    def _tsconfig(self, path: str) -> _TsConfig:
        text = self._consult(path)
        for extra in _JSON_EXTRAS:
            text = re.sub(extra, r"\1", text)
        try:
            return msgspec.json.decode(text.strip() or "{}", type=_TsConfig)
        except (msgspec.MsgspecError, RecursionError) as error:
            self.notes.append(f"the import aliases in {path} are not followed: {error}")
            return _TsConfig()

    def _go(self, folder: str, specifier: str) -> list[str]:
        near = set(ancestors(folder))
        for module in ancestors(specifier):
            for root in sorted(self._go_modules.get(module, ()), key=lambda r: r not in near):
                return self._go_packages.get(f"{root}{specifier[len(module) :]}".lstrip("/"), [])
        return []

    @cached_property
    def _go_modules(self) -> dict[str, list[str]]:
        modules: dict[str, list[str]] = {}
        for path in sorted((p for p in self._files if basename(p) == "go.mod"), reverse=True):
            if found := re.search(r'(?m)^[ \t]*+module\s++"?([^\s"]++)', self._consult(path)):
                modules.setdefault(found[1], []).append(dirname(path))
        return modules

    @cached_property
    def _go_packages(self) -> dict[str, list[str]]:
        packages: dict[str, list[str]] = {}
        for path in self._files:
            if path.endswith(".go") and not path.endswith("_test.go"):
                packages.setdefault(dirname(path), []).append(path)
        return packages


def ancestors(folder: str) -> Iterator[str]:
    """The folder itself, and each above it up to the root, which is the empty string."""
    while folder:
        yield folder
        folder = folder.rpartition("/")[0]
    yield ""


def _overlaid(under: _Aliases, over: _Aliases) -> _Aliases:
    base_url = under.base_url if over.base_url is None else over.base_url
    return (under if over.paths is None else over)._replace(base_url=base_url)


def _script_files(place: str) -> Iterator[str]:
    path = normpath(place)
    if basename(place) not in ("", ".", ".."):
        stem, ending = splitext(path)
        yield from (stem + source for source in _COMPILED_FROM.get(ending, ()))
        yield from (path + ending for ending in ("", *_SCRIPT_ENDINGS))
    yield from (f"{path}/index{ending}".removeprefix("./") for ending in _SCRIPT_ENDINGS)
