"""Whether the names in code that has moved to another file still mean what they meant."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from posixpath import splitext
from typing import NamedTuple

from strauss_kb.core.code.grammar import GrammarUnavailable
from strauss_kb.core.code.locators.located import Shift
from strauss_kb.core.code.locators.symbol import helper_digest
from strauss_kb.core.code.outlines.outline import AROUND, WILDCARDS
from strauss_kb.core.code.outlines.table import family_of, outlined
from strauss_kb.core.code.source import SourceFile, Unresolved
from strauss_kb.core.drift.codebase import Codebase

_IMPORT_ENDINGS = ("index", "js", "jsx", "mjs", "cjs", "ts", "tsx")
_RESOLVED = ("python", "javascript")  # the families in which an import names one file
_LAST_NAME = re.compile(r"(?<!\.)\.(\w+|\*)$")

_Reader = Callable[[str], SourceFile | Unresolved]


class _Target(NamedTuple):
    path: str
    name: str  # empty for the whole module

    def digest(self, read: _Reader) -> str:
        """Empty if the file does not define it, as when it only passes a name on."""
        source = read(self.path)
        with suppress(GrammarUnavailable):
            if isinstance(source, SourceFile):
                return source.once(("binds", self.name), partial(self._digest_in, source))
        return ""

    def _digest_in(self, source: SourceFile) -> str:
        names = outlined(source.path, source.text)
        return helper_digest(names, self.name) if self.name else names.outline.whole().form


class Bindings(NamedTuple):
    codebase: Codebase
    old_path: str
    new_path: str
    commit: str  # that had it at its old path; empty with no history

    def rebound(self, shifts: list[Shift], context: Mapping[str, str]) -> Iterator[Shift]:
        """Of the imports that read otherwise now, and of those in `context` that read the same."""
        for each in shifts:
            if each.key == AROUND:
                yield each
            elif (is_other := self._is_other(*self._targets(each))) is None:
                yield from [each] * self._reads_as_another(each)
            elif is_other:
                yield each
        for key in sorted(context.keys() - {AROUND, WILDCARDS, *(each.key for each in shifts)}):
            then, now = self._targets(Shift(key, context[key], context[key]))
            if then and now and self._is_other(then, now):
                yield Shift(key, then.path, now.path)

    def _targets(self, shift: Shift) -> tuple[_Target | None, _Target | None]:
        """With no import, a name is its own file's."""
        if not self.commit or family_of(self.old_path) not in _RESOLVED:
            return None, None
        then = self._imported(self.old_path, shift.before, self.commit)
        now = self._imported(self.new_path, shift.after, "")
        return (
            then if shift.before else _Target(self.old_path, shift.key),
            now if shift.after else _Target(self.new_path, shift.key),
        )

    def _imported(self, importer: str, path: str, commit: str) -> _Target | None:
        """`path` is a module, or a name in one."""
        resolver, last = (
            self.codebase.resolver(family_of(importer), commit),
            _LAST_NAME.search(path),
        )
        for file in resolver.targets(importer, [path] if path else []):
            return _Target(file, "")
        for file in resolver.targets(importer, [path[: last.start()]] if last else []):
            return _Target(file, last[1] if last and last[1] not in ("*", "default") else "")
        return None

    def _is_other(self, then: _Target | None, now: _Target | None) -> bool | None:
        """None if the files cannot tell. What went along is the same, even if it was edited."""
        if not (then and now):
            return None
        if then == now:
            return False
        past, present = partial(self.codebase.source_at, self.commit), self.codebase.tree.source
        was, is_now = then.digest(past), now.digest(present)
        if not (was and is_now):
            return None
        if was == is_now:
            return False
        has_stayed, was_there = then.digest(present), now.digest(past)
        return True if has_stayed or was_there else None

    def _reads_as_another(self, shift: Shift) -> bool:
        """By its words alone: those of the two files' paths are expected to come and go."""
        old, new = splitext(self.old_path)[0], splitext(self.new_path)[0]
        before, after, left, reached = (
            set(re.findall(r"\w+", each)) for each in (shift.before, shift.after, old, new)
        )
        if not before:
            return left.isdisjoint(after) and shift.after != f".{shift.key}"
        if not after:
            # It needs none if it has moved into the file or the package that it imported from.
            origin = [w for w in re.split(r"[./]+", shift.before)[:-1] if w not in _IMPORT_ENDINGS]
            return {*origin[-1:]}.isdisjoint(new.split("/")[-2:])
        return not before ^ after <= left | reached | {"self", "super", "crate"}
