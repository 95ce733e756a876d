"""What an engine keeps between requests. Any of it can be dropped at any moment."""

import threading
from collections import OrderedDict
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from strauss_kb.store.base import Base

if TYPE_CHECKING:
    from strauss_kb.search.index import SearchIndex

MAX_BASES = 32


class WarmBase:
    def __init__(self, base: Base) -> None:
        self.base = base

    @cached_property
    def search(self) -> "SearchIndex":
        from strauss_kb.search.index import SearchIndex

        return SearchIndex()


class Warm:
    def __init__(self) -> None:
        self._guard = threading.Lock()
        self._bases: OrderedDict[Path, WarmBase] = OrderedDict()

    def get(self, real_path: Path) -> WarmBase:
        with self._guard:
            if real_path not in self._bases:
                self._bases[real_path] = WarmBase(Base(real_path))
            self._bases.move_to_end(real_path)
            while len(self._bases) > MAX_BASES:
                self._bases.popitem(last=False)
            return self._bases[real_path]

    def bases(self) -> list[Base]:
        with self._guard:
            return [each.base for each in self._bases.values()]
