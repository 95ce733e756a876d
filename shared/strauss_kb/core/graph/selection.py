"""Records by type and tag, without looking at the others."""

from collections.abc import Collection

from strauss_kb.core.format.record import Record
from strauss_kb.core.graph.derived import once_per_page
from strauss_kb.core.graph.index import grouped
from strauss_kb.core.graph.pages import Page, Records


def selected(records: Records, type_name: str | None, tags: Collection[str] = ()) -> list[Record]:
    return [record for page in records.pages for record in selected_on(page, type_name, tags)]


def selected_on(
    page: Page, type_name: str | None, tags: Collection[str] = ()
) -> Collection[Record]:
    if not tags:
        return page.records.values() if type_name is None else _by_type(page).get(type_name, ())
    wanted = set(tags)
    return [
        record
        for record in min((_by_tag(page).get(tag, []) for tag in wanted), key=len)
        if type_name in (None, record.meta.type) and wanted.issubset(record.meta.tags)
    ]


@once_per_page
def _by_type(page: Page) -> dict[str, list[Record]]:
    return grouped((record.meta.type, record) for record in page)


@once_per_page
def _by_tag(page: Page) -> dict[str, list[Record]]:
    return grouped((tag, record) for record in page for tag in set(record.meta.tags))
