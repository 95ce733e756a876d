"""`report`: the base as one HTML page."""

import os
import shlex
from functools import partial
from pathlib import Path
from typing import Annotated

from strauss_kb.core.disk.files import printable, read_regular
from strauss_kb.core.disk.publish import replace_file
from strauss_kb.core.format.log import parse_log
from strauss_kb.core.format.text import counted, flatten
from strauss_kb.core.store.owned import LOG, log_lines
from strauss_kb.core.verb.all_bases import aimed
from strauss_kb.core.verb.command import BaseParams, PathText, RepoRoot, Result, arg, command
from strauss_kb.core.verb.request import Request
from strauss_kb.core.workspace.root import confined, work_tree
from strauss_kb.errors import KbError

DEFAULT_NAME = "kb-report.html"
MAX_LOG_ENTRIES = 50_000


class Report(BaseParams, kw_only=True):
    out: Annotated[
        PathText | None,
        arg(f"The file to write. Default: {DEFAULT_NAME} in the workspace.", completes="path"),
    ] = None
    open: Annotated[bool, arg("Open the page in your browser.")] = False
    repo_root: RepoRoot = None


class Reported(Result):
    file: str
    record_count: int
    needing_attention: int


def as_text(result: Reported) -> str:
    records, attention = counted(result.record_count, "record"), result.needing_attention
    return f"Wrote {flatten(result.file)}: {records}, {attention} needing attention."


@command(effect="writes", idempotent=True, local=True, cli_only=True, text=as_text)
def report(request: Request, params: Report) -> Reported:
    """Write the base as one HTML page that works offline.

    It shows what needs attention, every record with its neighbours, and a timeline. A file that
    report did not write is never replaced.
    """
    # Not at the top, where `--help` would pay for the markdown parser.
    from strauss_kb.features.report.contents import contents
    from strauss_kb.features.report.page import BANNER, page

    snapshot = request.snapshot(params.bundle_path)
    file = _target(request, params.out, snapshot.path, BANNER)
    log, cut = parse_log(log_lines(snapshot.path), newest=MAX_LOG_ENTRIES)
    if cut:
        request.notice(f"the timeline has the log's newest {MAX_LOG_ENTRIES:,} entries")
    if log.malformed:
        request.notice(f"{LOG} has {counted(len(log.malformed), 'malformed line')}")
    name = printable((snapshot.path if params.bundle_path else request.workspace).name)
    checker = request.checker(snapshot, params.repo_root)
    shown = contents(name, partial(_aimed, params), checker, log.entries, request.progress)
    shown.notices = list(request.notices)
    if shown.unwatched:  # which the page says in its own way
        unwatched = counted(shown.unwatched, "anchor")
        request.notice(f"not watched: {unwatched} with no stamp; see `{shown.how_to_watch}`")
    replace_file(file, page(shown), request.caller.umask)
    if params.open:
        import webbrowser

        if not webbrowser.open(file.as_uri()):
            request.notice(f"no browser could be started; open {file.as_uri()} yourself")
    return Reported(printable(str(file)), len(shown.records), shown.needing_attention)


def _aimed(params: Report, command: str) -> str:
    root = f" --repo-root {shlex.quote(flatten(params.repo_root))}" if params.repo_root else ""
    return aimed(command, params.bundle_path) + root


def _target(request: Request, given: str | None, base: Path, banner: bytes) -> Path:
    asked = request.path(given) if given else request.workspace / DEFAULT_NAME
    file = Path(os.path.realpath(confined(asked, work_tree(request.workspace, request.caller))))
    if file.is_relative_to(base):
        problem = "is inside the base"
    elif os.path.lexists(file) and not (
        file.is_file() and read_regular(file, len(banner)) == banner
    ):
        problem = "exists, and report did not write it"
    else:
        return file
    raise KbError("refused", f"report: {printable(str(asked))} {problem}; name another with --out")
