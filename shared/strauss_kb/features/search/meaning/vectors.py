"""A base's vectors, which follow whichever snapshot they are asked about."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, chain, islice
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from strauss_kb.core.format.record import Record
from strauss_kb.core.graph.pages import Page, Records
from strauss_kb.features.search.meaning.model import Model, Vectors
from strauss_kb.features.search.meaning.passages import content_key, passages
from strauss_kb.features.search.meaning.store import Store

_RECORDS_A_SAVE = 16
_ON_DISK = np.float16


class _Block(NamedTuple):
    """A page's passages, one in each row."""

    matrix: Vectors
    places: dict[str, int]  # of each record in the page
    starts: NDArray[np.intp]  # each record's first row
    lengths: Vectors  # of the sum of each record's rows

    def similarities(self, cosines: Vectors) -> Vectors:
        closest: Vectors = np.maximum.reduceat(cosines, self.starts)
        summed: Vectors = np.add.reduceat(cosines, self.starts)
        return ((closest + summed / self.lengths) / 2).astype(np.float32)


class Closeness:
    """How close one text is to each record of a snapshot.

    A similarity is the mean of two cosines: with the record's closest passage, and with all its
    passages together. The first alone would favour long records, which have more chances.
    """

    def __init__(self, records: Records, blocks: dict[Page, _Block], vector: Vectors) -> None:
        self._records, self._blocks = records, blocks
        # Row by row, so that a score does not depend on its neighbours, and on one core.
        self._cosines = {page: np.vecdot(block.matrix, vector) for page, block in blocks.items()}
        self._similarities = {
            page: block.similarities(self._cosines[page]) for page, block in blocks.items()
        }

    def of_passages(self, concept_id: str) -> list[float]:
        page = self._records.page_of(concept_id)
        block = self._blocks[page]
        place = block.places[concept_id]
        start, end, *_ = *block.starts[place : place + 2], None
        cosines: list[float] = self._cosines[page][start:end].tolist()
        return cosines

    def of(self, concept_id: str) -> float:
        page = self._records.page_of(concept_id)
        return float(self._similarities[page][self._blocks[page].places[concept_id]])

    def nearest(self, at_least: float) -> Iterator[Record]:
        """Ties keep base order."""
        if not self._blocks:
            return
        similarities = np.concatenate(list(self._similarities.values()))
        records = list(chain(*self._blocks))
        near = np.flatnonzero(similarities >= at_least)
        for at in near[np.argsort(-similarities[near], kind="stable")]:
            yield records[at]


class VectorIndex:
    """One for a base and a model, shared by threads. No request waits for another's work."""

    def __init__(self, model: Model, store: Store) -> None:
        self.model, self._store = model, store
        self._blocks: WeakKeyDictionary[Page, _Block] = WeakKeyDictionary()
        self._building = threading.Lock()

    def missing(self, records: Records) -> Iterator[Record]:
        """Those that have no vectors yet. A page that has them all is loaded on the way."""
        for page in records.pages:
            if page.records and page not in self._blocks:
                keys = [content_key(record) for record in page]
                saved = self._store.get(keys)
                if lacking := [r for r, key in zip(page, keys, strict=True) if key not in saved]:
                    yield from lacking
                else:
                    self._blocks[page] = self._block(page, [saved[key] for key in keys])

    def closeness(self, records: Records, text: str, most_passages: int) -> Closeness | None:
        """None if more passages than that would have to be embedded first."""
        few, is_all = _within(most_passages, self.missing(records))
        if not is_all:
            return None
        self._embed(few)
        if any(self.missing(records)):  # the cache was cleared meanwhile
            return None
        blocks = {page: self._blocks[page] for page in records.pages if page.records}
        return Closeness(records, blocks, self.model.embed(text))

    def build(self, records: Iterable[Record]) -> Iterator[int]:
        """Says after each save how many are done. Stopping there loses nothing."""
        left, done = iter(records), 0
        while some := list(islice(left, _RECORDS_A_SAVE)):
            self._embed(some)
            yield (done := done + len(some))

    def build_some(self, records: Records, most_passages: int) -> None:
        self._embed(_within(most_passages, self.missing(records))[0])

    def build_in_background(self, records: Records, is_wanted: Callable[[], bool]) -> None:
        def build() -> None:
            try:
                for _ in self.build(self.missing(records)):
                    if not (threading.main_thread().is_alive() and is_wanted()):
                        break
            finally:
                self._building.release()

        if self._building.acquire(blocking=False):
            # Not a daemon thread, which would abort the process if it ended inside the model.
            threading.Thread(target=build, name="vectors", daemon=False).start()

    def _embed(self, records: Sequence[Record]) -> None:
        made = {
            content_key(record): np.array([*map(self.model.embed, passages(record))], _ON_DISK)
            for record in records
        }
        if made:
            self._store.put({key: vectors.tobytes() for key, vectors in made.items()})

    def _block(self, page: Page, saved: list[bytes]) -> _Block:
        rows = np.frombuffer(b"".join(saved), _ON_DISK).reshape(-1, self.model.dimensions)
        starts = np.array([0, *accumulate(len(data) // rows[0].nbytes for data in saved[:-1])])
        matrix = rows.astype(np.float32)
        lengths = np.linalg.norm(np.add.reduceat(matrix, starts), axis=1)
        places = {concept_id: place for place, concept_id in enumerate(page.records)}
        return _Block(matrix, places, starts, lengths)


def _within(most_passages: int, records: Iterable[Record]) -> tuple[list[Record], bool]:
    """The first records that have no more passages than that, and whether those are all."""
    taken = list[Record]()
    for record in records:
        if (most_passages := most_passages - len(passages(record))) < 0:
            return taken, False
        taken.append(record)
    return taken, True
