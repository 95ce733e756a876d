"""`merge-driver`: what git runs for a file that both sides of a merge changed."""

from pathlib import PurePosixPath
from typing import Annotated

from strauss_kb.core.disk.files import read_regular
from strauss_kb.core.disk.publish import replace_file
from strauss_kb.core.format.gitattributes import CONFLICTED
from strauss_kb.core.verb.command import Params, PathText, Result, arg, command
from strauss_kb.core.verb.request import Request
from strauss_kb.features.merging.files import merged_file


class Versions(Params):
    base: Annotated[PathText, arg("The file as both sides found it.", word="one")]
    ours: Annotated[PathText, arg("Our version. The result is written here.", word="one")]
    theirs: Annotated[PathText, arg("Their version.", word="one")]
    path: Annotated[PathText, arg("Its path in the repository.", word="one", completes="path")]


class Outcome(Result):
    disagreements: list[str]


@command(
    effect="writes",
    local=True,
    cli_only=True,
    text=lambda result: "",
    exit_code=lambda params, result: CONFLICTED if result.disagreements else 0,
)
def merge_driver(request: Request, params: Versions) -> Outcome:
    """Merge two versions of a record, an index or derived state. Git runs this.

    `setup git` wires it up. It exits 3 when it has left markers around a real disagreement.
    """
    base, ours, theirs = (
        read_regular(request.path(each)) for each in (params.base, params.ours, params.theirs)
    )
    data, disagreements = merged_file(request, request.path(params.path), base, ours, theirs)
    replace_file(request.path(params.ours), data, request.caller.umask, sync=False)
    for each in disagreements:
        request.notice(f"{PurePosixPath(params.path).stem}: {each}")
    return Outcome(disagreements)
