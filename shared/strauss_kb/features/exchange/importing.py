"""`import`: a folder of ADRs or an OKF bundle, as records."""

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta

from strauss_kb.core.format.anchor import Text
from strauss_kb.core.format.record import Authorship, Record
from strauss_kb.core.format.text import counted, few, flatten, headline
from strauss_kb.core.format.times import timestamp
from strauss_kb.core.format.vocabulary import NO_DECISION, Status
from strauss_kb.core.store.transaction import Transaction
from strauss_kb.core.verb.command import BaseParams, PathText, Result, arg, command
from strauss_kb.core.verb.request import Request
from strauss_kb.core.verb.supersession import list_superseded, mark_superseded
from strauss_kb.core.workspace.root import confined
from strauss_kb.errors import KbError
from strauss_kb.features.exchange.documents.anchoring import NamedCode
from strauss_kb.features.exchange.documents.dates import is_day_first
from strauss_kb.features.exchange.documents.drafting import (
    NO_STATUS,
    UNKNOWN_STATUS,
    Drafted,
    Drafter,
)
from strauss_kb.features.exchange.documents.folder import Folder, LeftOut
from strauss_kb.features.exchange.documents.page import Page, read_page
from strauss_kb.features.exchange.documents.relations import Relations
from strauss_kb.features.exchange.documents.wording import ENDED, StatusWords
from strauss_kb.features.exchange.formats.original import IMPORTED
from strauss_kb.features.exchange.formats.table import FORMATS


class Import(BaseParams, kw_only=True):
    path: Annotated[
        PathText, arg("A folder of ADRs, or an OKF bundle.", word="one", completes="path")
    ]
    assume_status: Annotated[
        Literal["draft", "proposed", "accepted", "rejected"],
        arg("For a file that states no status."),
    ] = "proposed"
    status_map: Annotated[
        list[Text], arg("WORD=STATUS, for a word of your own, as in parked=proposed.")
    ] = []
    dry_run: Annotated[bool, arg("Say what would be imported, and write nothing.")] = False


class ImportedFile(Result):
    file: str
    concept_id: str
    status: Status
    notes: list[str] = []
    undated: bool = False


class OmittedFile(Result):
    file: str
    reason: str


class Imported(Result):
    path: str
    format: Annotated[str, Meta(extra_json_schema={"enum": sorted(FORMATS)})]
    dry_run: bool
    watched: bool
    imported: list[ImportedFile]
    unchanged: list[ImportedFile]
    source_changed: list[ImportedFile]
    skipped: list[OmittedFile]
    failed: list[OmittedFile]

    @property
    def read_nothing(self) -> bool:
        return not (self.imported or self.unchanged or self.source_changed)


def as_text(result: Imported) -> str:
    return "\n".join(map(flatten, _report(result)))


def _report(result: Imported) -> Iterator[str]:
    verb = "Would import" if result.dry_run else "Imported"
    count = counted(len(result.imported), "record")
    if result.read_nothing:
        yield f"Nothing in {result.path} could be read as a decision; check the path."
    else:
        yield f"{verb} {count} from {result.path}, read as {FORMATS[result.format].title}."
    if urgent := list(_to_look_at(result)):
        yield from ("Look at these first:", *urgent)
    if clear := [_row(each) for each in result.imported if not each.notes]:
        yield from ("The rest:", *clear) if urgent else clear
    if undated := [each.file for each in result.imported if each.undated]:
        yield f"No date was read, so today's is used, in {few(undated, 3)}."
    if result.unchanged:
        yield f"Already in the base and unchanged: {counted(len(result.unchanged), 'file')}."
    yield from (f"Skipped {each.file}: {each.reason}." for each in result.skipped)
    if not (result.watched or result.read_nothing):
        yield "The folder is outside the repository, so only another import will notice edits."


def _to_look_at(result: Imported) -> Iterator[str]:
    """What is missing or out of date, then what is current and in doubt, then other notes."""

    def lacks_only_status(row: ImportedFile) -> bool:
        return all(note.startswith(NO_STATUS) for note in row.notes)

    yield from (f"Not imported: {each.file}: {each.reason}." for each in result.failed)
    for each in result.source_changed:
        edited = f"source-changed: {each.file} was edited; {each.concept_id} is left as it was"
        yield "; ".join([edited, *each.notes]) + "."
    noted = [each for each in result.imported if each.notes]
    noted.sort(key=lambda each: (lacks_only_status(each), each.status != "accepted"))
    yield from map(_row, noted)
    notes = [note for each in noted for note in each.notes]
    if result.dry_run and any(note.startswith(UNKNOWN_STATUS) for note in notes):
        yield "Say what an unknown status means with --status-map WORD=STATUS."
    if result.dry_run and f"{NO_STATUS} proposed" in notes:
        yield "If the files with no status are in force, add --assume-status accepted."


def _row(row: ImportedFile) -> str:
    return "; ".join([f"- {row.file} → {row.concept_id} ({row.status})", *row.notes])


@command(
    effect="writes",
    idempotent=True,
    local=True,
    text=as_text,
    exit_code=lambda params, result: result.read_nothing,
)
def import_(request: Request, params: Import) -> Imported:
    """Import a folder of ADRs or proposals (Markdown, reStructuredText, AsciiDoc) or an OKF bundle.

    Text, dates, status, supersession and links are kept. A file is imported once: a later edit to
    it shows as source-changed. Exits 1 if nothing could be read.
    """
    folder, pages = _read(request, params)
    stamp = Authorship(request.actor, timestamp(request.now))
    code = NamedCode(request.codebase(None), folder, pages, request.progress)
    day_first = is_day_first(date for page in pages for date in page.dates)
    drafter = Drafter(folder, code, stamp, params.assume_status, day_first)
    result = Imported(
        params.path, folder.format.name, params.dry_run, drafter.watched, [], [], [], [], []
    )
    if params.dry_run or not pages:
        snapshot = request.cached(params.bundle_path).base.snapshot()
        _add(request, Transaction(snapshot, request.actor), drafter, pages, result)
    else:
        with request.transaction(params.bundle_path, create=True) as change:
            _add(request, change, drafter, pages, result)
            request.progress("saving")
    result.skipped = [OmittedFile(*each) for each in sorted(folder.skipped)]
    result.failed = [OmittedFile(*each) for each in sorted(folder.failed)]
    return result


def _read(request: Request, params: Import) -> tuple[Folder, list[Page]]:
    words = StatusWords(params.status_map)
    path = Path(os.path.realpath(confined(request.path(params.path), request.workspace)))
    base = request.cached(params.bundle_path).base.path
    if not path.is_dir():
        raise KbError("not-found", f"import: {params.path} is not a folder; name the ADRs' folder")
    if path == base:
        raise KbError("invalid-input", "import: that is the base itself; name another folder")
    folder, pages = Folder(path, base), []
    if not (folder.originals or folder.skipped or folder.failed):
        raise KbError(
            "not-found",
            f"import: {params.path} has no .md, .rst or .adoc files; check the path",
        )
    for done, original in enumerate(folder.originals):
        request.progress(f"read {done} of {len(folder.originals)} files")
        page = read_page(original, words, typed=folder.format.typed)
        if not (original.body.strip() or original.fields):
            folder.skipped.append(LeftOut(page.file, "empty"))
        elif page.is_record:
            pages.append(page)
        else:
            folder.skipped.append(LeftOut(page.file, "has no number, status or decision"))
    return folder, pages


def _add(
    request: Request, change: Transaction, drafter: Drafter, pages: list[Page], result: Imported
) -> None:
    known = _imported_before(change, drafter, pages)
    ids = {page: record.id for page, record in known.items()}
    ids |= _new_ids(change, [page for page in pages if page not in known])
    relations = Relations(pages, drafter.place)
    drafts: dict[Page, Drafted] = {}
    failed = set()
    for page in (each for each in pages if each not in known):
        request.progress(f"drafted {len(drafts)} of {len(pages) - len(known)} records")
        try:
            drafts[page] = drafter.draft(page, ids, relations)
        except KbError as error:
            drafter.folder.failed.append(LeftOut(page.file, error.message))
            failed.add(page)
    if failed:  # the others must not point at records that will not exist
        _add(request, change, drafter, [page for page in pages if page not in failed], result)
        return
    for page, (draft, notes, is_dated) in drafts.items():
        change.create(draft)
        status, undated = draft.record.meta.status, not (is_dated or drafter.folder.format.typed)
        result.imported.append(ImportedFile(page.file, ids[page], status, notes, undated))
    for page in drafts:
        for old in (ids[each] for each in relations.replaced[page] if each in known):
            if change.record(old).meta.status != "superseded":
                mark_superseded(request, change, old, ids[page])
        for new in (ids[each] for each in relations.replacers[page] if each in known):
            list_superseded(change, ids[page], new)
    for page, record in known.items():
        cited = {each.file_hash or each.hash for each in record.meta.sources}
        edited = _hash_of(record) and not cited.issuperset(page.original.hashes.values())
        row = ImportedFile(page.file, record.id, change.record(record.id).meta.status)
        if edited and page.status.meaning in ENDED and row.status not in ENDED:
            row.notes = [
                f"the file now says “{headline(page.status.written)}”, so retire the record"
            ]
        (result.source_changed if edited else result.unchanged).append(row)


def _imported_before(
    change: Transaction, drafter: Drafter, pages: list[Page]
) -> dict[Page, Record]:
    """By path; else by text, for a file that moved; else as the record it was exported from."""
    records = change.snapshot.graph.records
    ours = [record for record in records.values() if _hash_of(record)]
    by_path = {record.meta.sources[0].resource: record for record in ours}
    found = {page: by_path.pop(drafter.path_of(page.file), None) for page in pages}
    by_hash = {_hash_of(record): record for record in by_path.values()}
    for page in pages:
        found[page] = found[page] or by_hash.pop(page.original.hash, None)
        exported = records.get(page.exported_as or "")
        if exported and flatten(exported.meta.title or exported.id) == flatten(page.title):
            found[page] = found[page] or exported
    return {page: record for page, record in found.items() if record}


def _hash_of(record: Record) -> str | None:
    """Of the file that the record was imported from, if it was."""
    if not record.meta.sources or IMPORTED not in record.fields:
        return None
    return record.meta.sources[0].file_hash or record.meta.sources[0].hash


def _new_ids(change: Transaction, pages: list[Page]) -> dict[Page, str]:
    """All are chosen before any record is drafted, as the records name each other."""
    ids: dict[Page, str] = {}
    taken, tries = {NO_DECISION}, Counter[str]()
    for page in pages:
        concept_id = wanted = f"{page.type}.{page.slug}"
        while concept_id in taken or change.holds(concept_id):
            tries[wanted] += 1
            concept_id = f"{wanted}-{tries[wanted] + 1}"
        taken.add(concept_id)
        ids[page] = concept_id
    return ids
