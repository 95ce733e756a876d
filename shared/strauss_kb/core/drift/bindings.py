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
        """Empty if the file does not define it, as when it only passes names on."""
        source = read(self.path)
        with suppress(GrammarUnavailable):
            if isinstance(source, SourceFile):
                return source.once(("binds", self.name), partial(self._digest_in, source))
        return ""

    def _digest_in(self, source: SourceFile) -> str:
        names = outlined(source.path, source.text)
        if self.name not in ("", "default"):
            return helper_digest(names, self.name)
        return names.outline.whole().form if names.outline.definitions else ""


class Bindings(NamedTuple):
    codebase: Codebase
    old_path: str
    new_path: str
    commit: str  # that had it at its old path; empty with no history

    def rebound(self, shifts: list[Shift], context: Mapping[str, str]) -> Iterator[Shift]:
        """The shifts that matter, and one for each unchanged import that leads elsewhere now."""
        for each in shifts:
            is_other = each.key == AROUND or self._is_other(*self._targets(each))
            if is_other or (is_other is None and self._reads_as_another(each)):
                yield each
        for key in sorted(context.keys() - {AROUND, *(each.key for each in shifts)}):
            for path in context[key].split() if key == WILDCARDS else [context[key]]:
                then, now = self._targets(Shift(key, path, path))
                is_other = self._is_other(then, now)
                if then and now and (is_other or (is_other is None and self._has_both(then, now))):
                    yield Shift(key, then.path, now.path)

    def _targets(self, shift: Shift) -> tuple[_Target | None, _Target | None]:
        """With no import, a name is its own file's."""
        if family_of(self.old_path) not in _RESOLVED:
            return None, None
        then = self._imported(self.old_path, shift.before, self.commit)
        now = self._imported(self.new_path, shift.after, "")
        return (
            then if shift.before else _Target(self.old_path, shift.key),
            now if shift.after else _Target(self.new_path, shift.key),
        )

    def _imported(self, importer: str, path: str, commit: str) -> _Target | None:
        """`path` is a module, or a name in one."""
        resolver = self.codebase.resolver(family_of(importer), commit)
        if path and (files := resolver.targets(importer, [path])):
            return _Target(files[0], "")
        last = _LAST_NAME.search(path)
        if last and (files := resolver.targets(importer, [path[: last.start()]])):
            return _Target(files[0], last[1].strip("*"))
        return None

    def _past(self, path: str) -> SourceFile | Unresolved:
        return self.codebase.source_at(self.commit, path) if self.commit else Unresolved("")

    def _is_other(self, then: _Target | None, now: _Target | None) -> bool | None:
        """None if their definitions cannot tell. Two that stood side by side are never one."""
        if not (then and now):
            return None
        if then.path == now.path or then.name != now.name:
            return then != now
        present = self.codebase.tree.source
        was, is_now = then.digest(self._past), now.digest(present)
        if not (was and is_now):
            return None
        stood_there = now.digest(self._past)
        if then.digest(present) or stood_there == is_now:
            return True
        if was == is_now:
            return False
        return True if stood_there else None

    def _has_both(self, then: _Target, now: _Target) -> bool:
        """Whether both files are there and differ, and the old one has not handed the name over."""
        present = self.codebase.tree.source
        old, new = present(then.path), present(now.path)
        if not (isinstance(old, SourceFile) and isinstance(new, SourceFile)):
            return False
        is_a_shim = then.digest(self._past) and not then.digest(present)
        has_gone_along = then.name in new.text and then.name not in old.text
        return old.text != new.text and not (is_a_shim or has_gone_along)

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
