"""A base's records, in pages. A snapshot shares its unchanged pages with the last one."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, ValuesView
from itertools import chain, groupby
from typing import Any

from strauss_kb.core.format.record import Record

# A change costs the records of one page, and a question about the base costs a step for each page.
PAGE_RECORDS = 256


def in_base_order(concept_id: object) -> str:
    """Its file name, by which `fact.a-b` comes before `fact.a`."""
    return f"{concept_id}.md"


class Page:
    def __init__(self, records: dict[str, Record]) -> None:
        self.records = records
        self.derived: dict[object, Any] = {}

    def __iter__(self) -> Iterator[Record]:
        return iter(self.records.values())


class Records(Mapping[str, Record]):
    """By id, in base order unless another is given. It never changes."""

    def __init__(
        self, pages: Iterable[Page] = (), order: Callable[[object], str] = in_base_order
    ) -> None:
        self._order = order
        self.pages = list(pages) or [Page({})]
        self._starts = [order(next(iter(page.records))) for page in self.pages[1:]]
        self._count = sum(len(page.records) for page in self.pages)

    @staticmethod
    def of(records: Mapping[str, Record]) -> "Records":
        """Any other mapping, in base order, becomes one page."""
        return records if isinstance(records, Records) else Records([Page(dict(records))])

    def page_of(self, concept_id: object) -> Page:
        """The page that holds this id, or would."""
        return self.pages[bisect_right(self._starts, self._order(concept_id))]

    def __getitem__(self, concept_id: str) -> Record:
        return self.page_of(concept_id).records[concept_id]

    def __contains__(self, concept_id: object) -> bool:
        return concept_id in self.page_of(concept_id).records

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(page.records for page in self.pages)

    def __len__(self) -> int:
        return self._count

    def values(self) -> ValuesView[Record]:
        return _Values(self)

    def after(self, changes: Mapping[str, Record | None]) -> "Records":
        """None removes a record."""
        ids = sorted(changes, key=self._order)
        renewed = {
            page: self._paged({**page.records, **{id_: changes[id_] for id_ in its_ids}})
            for page, its_ids in groupby(ids, self.page_of)
        }
        return Records(chain(*(renewed.get(page, [page]) for page in self.pages)), self._order)

    def not_in(self, other: "Records") -> list[Record]:
        """Those that the other snapshot lacks, or holds in another version."""
        shared = set(other.pages)
        unshared = (record for page in self.pages if page not in shared for record in page)
        return [record for record in unshared if other.get(record.id) is not record]

    def _paged(self, records: Mapping[str, Record | None]) -> list[Page]:
        """Of even size, so that a page is split only once it has doubled."""
        kept = [record for id_ in sorted(records, key=self._order) if (record := records[id_])]
        count = len(kept) // PAGE_RECORDS or min(len(kept), 1)
        parts = (kept[len(kept) * n // count : len(kept) * (n + 1) // count] for n in range(count))
        return [Page({record.id: record for record in part}) for part in parts]


class _Values(ValuesView[Record]):
    _mapping: Records

    def __iter__(self) -> Iterator[Record]:
        return chain.from_iterable(self._mapping.pages)
