"""`export`: decisions as numbered MADR files."""

import re
from pathlib import Path
from typing import Annotated, Literal

from strauss_kb.core.disk.files import make_directory, read_regular
from strauss_kb.core.disk.publish import replace_file
from strauss_kb.core.format.text import counted, flatten
from strauss_kb.core.format.vocabulary import NO_DECISION
from strauss_kb.core.graph.chains import heads
from strauss_kb.core.verb.command import BaseParams, PathText, Result, arg, command
from strauss_kb.core.verb.request import Request
from strauss_kb.core.workspace.root import confined
from strauss_kb.errors import KbError
from strauss_kb.features.exchange.formats.madr import as_madr
from strauss_kb.features.exchange.formats.original import EXPORT_MARK


class Export(BaseParams, kw_only=True):
    format: Annotated[Literal["madr"], arg("The format to write.")]
    to: Annotated[PathText, arg("The folder to write into.", completes="path")]


class ExportedFile(Result):
    concept_id: str
    file: str
    status: str | None = None


class Exported(Result):
    to: str
    format: str
    exported: list[ExportedFile]
    foreign: list[ExportedFile]


def as_text(result: Exported) -> str:
    return "\n".join(
        [
            f"Exported {counted(len(result.exported), 'decision')} to {flatten(result.to)}.",
            *(f"- {each.file} ({each.status})" for each in result.exported),
            *(f"- {each.file}: left alone, as export did not write it" for each in result.foreign),
        ]
    )


@command(effect="writes", local=True, text=as_text)
def export(request: Request, params: Export) -> Exported:
    """Write the decisions out as numbered MADR files.

    Numbers stay put between runs, and a file that export did not write is never replaced.
    """
    snapshot = request.snapshot(params.bundle_path)
    graph, folder = snapshot.graph, confined(request.path(params.to), request.workspace)
    if folder.resolve() == snapshot.path:
        raise KbError("invalid-input", "export: --to names the base itself; name another folder")
    make_directory(folder, request.caller.umask)
    names = sorted(path.name for path in folder.iterdir())
    numbered = [match for name in names if (match := re.fullmatch(r"(\d{4,5})-(.*)", name))]
    by_ending = {match[2]: match[0] for match in reversed(numbered)}
    number = max((int(match[1]) for match in numbered), default=0)
    result = Exported(params.to, params.format, [], [])
    for concept_id in sorted(graph.records):
        if not concept_id.startswith("decision.") or concept_id == NO_DECISION:
            continue
        ending = f"{concept_id.removeprefix('decision.')}.md"
        name = by_ending.get(ending)
        if name and not _is_ours(folder / name):
            result.foreign.append(ExportedFile(concept_id, name))
            continue
        if not name:
            number += 1
            name = f"{number:04}-{ending}"
        record = graph.records[concept_id]
        replaced_by = ", ".join(heads(graph, record))
        status = f"superseded by {replaced_by}" if replaced_by else record.meta.status
        text = as_madr(record, status, request.notice).encode()
        replace_file(folder / name, text, request.caller.umask, sync=False)  # it can be made again
        result.exported.append(ExportedFile(concept_id, name, status))
    return result


def _is_ours(path: Path) -> bool:
    try:
        return EXPORT_MARK.encode() in read_regular(path)
    except OSError:
        return False
