"""Which of the repository's files an import names. Outside packages name none."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property
from posixpath import basename, dirname, join, normpath, splitext
from typing import NamedTuple

import msgspec

from strauss_kb.core.code.grammar import language_of
from strauss_kb.core.code.imports.folders import ancestors
from strauss_kb.core.code.imports.python_modules import PythonModules

MAX_EXTENDS_DEPTH = 16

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
        self.consulted: frozenset[str] = frozenset()
        self.notes: frozenset[str] = frozenset()
        self._files, self._read = files, read
        self._answers: dict[tuple[str | None, str, str], list[str]] = {}
        self._configs: dict[str, _Aliases] = {}
        self._nearest: dict[str, _Aliases] = {}

    def targets(self, path: str, specifiers: Iterable[str]) -> list[str]:
        language, folder = language_of(path), dirname(path)
        resolve = {"python": self._python.resolve, "go": self._go}.get(language or "", self._script)
        found: set[str] = set()
        for specifier in specifiers:
            if (key := (language, folder, specifier)) not in self._answers:
                self._answers[key] = resolve(folder, specifier)
            found.update(self._answers[key])
        return sorted(found - {path})

    def _first(self, candidates: Iterable[str]) -> list[str]:
        return next(([each] for each in candidates if each in self._files), [])

    def _consult(self, path: str) -> str:
        self.consulted |= {path}
        return self._read(path)

    @cached_property
    def _python(self) -> PythonModules:
        return PythonModules(self._files)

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
            self.notes |= {f"the import aliases in {path} are not followed: {error}"}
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
