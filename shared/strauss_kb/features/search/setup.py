"""`setup search`: turning search by meaning on, mending it, and turning it off."""

import os
import re
import shutil
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import msgspec

from strauss_kb.core.disk.files import describe
from strauss_kb.core.disk.publish import replace_file
from strauss_kb.core.format.text import counted
from strauss_kb.core.verb.all_bases import bases_in_tree
from strauss_kb.core.verb.command import BaseParams, PathText, Result, arg, command
from strauss_kb.core.verb.request import Request
from strauss_kb.errors import KbError
from strauss_kb.features.search.meaning.cached import model_of, vector_index, vectors_folder
from strauss_kb.features.search.meaning.download import DEFAULT_MODEL, from_folder, from_hub
from strauss_kb.features.search.meaning.setting import (
    INSTALL,
    Setting,
    Unusable,
    read_setting,
    setting_path,
)

_LIBRARIES = ("huggingface_hub", "numpy", "onnxruntime", "tokenizers")
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)


class SetupSearch(BaseParams, kw_only=True):
    model: Annotated[
        PathText | None,
        arg(
            f"OWNER/NAME on the hub, or a folder. Default: the one in use, or {DEFAULT_MODEL}.",
            completes="path",
        ),
    ] = None
    remove: Annotated[bool, arg("Turn it off, and delete the download and the vectors.")] = False


class SearchSetUp(Result):
    model: str | None
    downloaded: bool = False
    records: int = 0


def _text(result: SearchSetUp) -> str:
    if not result.model:
        return "Search by meaning is off."
    return (
        f"Search by meaning is on, with {result.model}.\n"
        f"{counted(result.records, 'record')} indexed here. Other bases follow as they are queried."
    )


@command(effect="writes", idempotent=True, local=True, cli_only=True, subverb=True, text=_text)
def setup_search(request: Request, params: SetupSearch) -> SearchSetUp:
    """Let `query` find records by meaning as well as by words.

    It downloads a small model, which then runs on this machine, and indexes the bases here. The
    setting is yours, for every repository. It needs `strauss-kb[semantic]`, and is safe to
    interrupt and to repeat.
    """
    path = Path(setting_path(request.caller))
    if params.remove:
        if params.model:
            raise KbError("invalid-input", "setup search: give --model or --remove, not both")
        path.unlink(missing_ok=True)
        _discard_all_but(request, None)
        return SearchSetUp(None)
    if not all(map(find_spec, _LIBRARIES)):
        raise KbError("refused", f"search by meaning needs more libraries; {INSTALL}")
    setting, downloaded = _obtained(request, params.model)
    try:
        model_of(setting)
    except Unusable as reason:
        raise KbError("invalid-input", str(reason)) from None
    replace_file(path, msgspec.json.format(msgspec.json.encode(setting)), request.caller.umask)
    _discard_all_but(request, setting)
    records = sum(_index(request, base) for base in _bases(request, params.bundle_path))
    return SearchSetUp(setting.model, downloaded, records)


def _obtained(request: Request, given: str | None) -> tuple[Setting, bool]:
    """The model, and whether it had to be downloaded."""
    current = None
    with suppress(Unusable):
        current = read_setting(request.caller)
    model = given or (current.model if current else DEFAULT_MODEL)
    # What reads as a hub name is one, or a clone could stand in for it with a folder of that name.
    if not _HUB_NAME.fullmatch(model):
        if not (folder := request.path(model)).is_dir():
            raise KbError(
                "not-found", f"{model} is not a folder; give --model one, or OWNER/NAME on the hub"
            )
        return from_folder(folder), False
    if request.path(model).is_dir():
        request.notice(f"took {model} as a name on the hub; for the folder, write ./{model}")
    if current and current.model == model:
        with suppress(Unusable):
            current.verify()
            return current, False
    request.cache.folder.mkdir(0o700, parents=True, exist_ok=True)
    folder = _models_folder(request) / model.replace("/", "--")
    return from_hub(model, folder, request.progress), True


def _models_folder(request: Request) -> Path:
    return request.cache.folder / "models"


def _discard_all_but(request: Request, kept: Setting | None) -> None:
    """Only what we downloaded or made, and never a folder of the user's."""
    for folder in _models_folder(request).glob("*"):
        if not (kept and Path(kept.weights.path).resolve().is_relative_to(folder.resolve())):
            shutil.rmtree(folder, ignore_errors=True)
    for file in vectors_folder(request).glob("*"):
        if not (kept and file.name.startswith(kept.digest)):
            file.unlink(missing_ok=True)


def _bases(request: Request, bundle: str | None) -> set[str]:
    if bundle:
        return {bundle}
    # Outside git, finding them would mean walking whatever folder this is.
    in_git = os.path.lexists(request.top / ".git")
    return {*map(str, (*request.known_bases(), *(bases_in_tree(request) if in_git else ())))}


def _index(request: Request, base: str) -> int:
    try:
        records = request.snapshot(base).graph.records
        index = vector_index(request, request.cached(base), records)
    except (OSError, KbError, Unusable) as error:
        request.notice(
            f"skipped {base}: {describe(error) if isinstance(error, OSError) else error}"
        )
        return 0
    missing = list(index.missing(records))
    for done in index.build(missing):
        request.progress(f"indexed {done:,} of {len(missing):,} records; Ctrl-C keeps what is done")
    return len(records)
