"""`state migrate`: hand-written markdown becomes JSON with a rendered view."""

import os
from itertools import count
from typing import Annotated, Literal

from strauss_kb.core.disk.files import describe
from strauss_kb.core.format.anchor import Text
from strauss_kb.core.format.text import few
from strauss_kb.core.verb.command import Params, Result, arg
from strauss_kb.core.verb.request import Request
from strauss_kb.errors import KbError
from strauss_kb.features.state.kinds import Kind
from strauss_kb.features.state.reader import Entity, StateReader
from strauss_kb.features.state.references import Records, references
from strauss_kb.features.state.schema import checker
from strauss_kb.features.state.storage import Data
from strauss_kb.features.state.transaction import StateTransaction
from strauss_kb.features.state.verbs.common import (
    changing,
    kind_names,
    reader_of,
    records_of,
    state_verb,
)

SET_ASIDE = "unmigrated"
_FAILURES = {"malformed": 3, "write-failed": 4}


class Migrate(Params, kw_only=True):
    kind: Annotated[
        Text | None, arg("Default: each kind that has a view.", word="one", completes=kind_names)
    ] = None
    id: Annotated[Text | None, arg("Default: each one of the kind.", word="one")] = None


class Migration(Result):
    kind: str
    id: str | None
    outcome: Literal["migrated", "already-json", "missing", "malformed", "write-failed"]
    path: str | None = None
    original: str | None = None
    marker: str | None = None
    set_aside: list[str] = []
    problem: str | None = None


def _exit_code(params: Migrate, result: list[Migration]) -> int:
    """Few workspaces have every kind, so a missing one fails only if all are."""
    if all(each.outcome == "missing" for each in result):
        return 1
    return max(_FAILURES.get(each.outcome, 0) for each in result)


@state_verb(view="migrated", effect="writes", idempotent=True, exit_code=_exit_code)
def state_migrate(request: Request, params: Migrate) -> list[Migration]:
    """Turn hand-written markdown into JSON and a view, keeping the original beside them.

    Values that the schema rejects go under `unmigrated`. Exits 1 if there is neither markdown nor
    JSON, 3 on malformed markdown, and 4 if a write failed.
    """
    reader = reader_of(request)
    kinds = [kind for kind in reader.kinds.values() if kind.view]
    if params.kind:
        if reader.kind(params.kind) not in kinds:
            able = ", ".join(kind.name for kind in kinds)
            raise KbError("invalid-input", f"a {params.kind} needs no migration; these do: {able}")
        kinds = [reader.kind(params.kind)]
    done = []
    for kind in kinds:
        ids = [kind.checked_id(params.id)] if params.id or kind.is_singleton else _ids(reader, kind)
        done += [_attempt(request, kind, id_) for id_ in ids] or [_missing(kind, None)]
    all_missing = all(each.outcome == "missing" for each in done)
    for each in done:
        if each.problem and (all_missing or each.outcome != "missing"):
            request.notice(each.problem)
        if each.set_aside:
            request.notice(
                f"{each.path}: {few(each.set_aside)} did not fit, and went under `{SET_ASIDE}`; "
                f"`strauss-kb state schema {each.kind}` says what does"
            )
    return done


def _ids(reader: StateReader, kind: Kind) -> list[str]:
    entities, unreadable = reader.scan(kind)
    broken = (kind.id_at(place, each.file) for each in unreadable for place in kind.places)
    return sorted({*(each.id for each in entities), *filter(None, broken)})


def _missing(kind: Kind, id_: str | None) -> Migration:
    files = f"{kind.path} nor {kind.view}".replace("{id}", id_ or "*")
    return Migration(kind.name, id_, "missing", problem=f"neither {files} holds a {kind.name}")


def _attempt(request: Request, kind: Kind, id_: str) -> Migration:
    """Each is a change of its own, so that one bad file does not hold up the rest."""
    try:
        with changing(request) as change:
            return _migrate(change, records_of(request), kind, id_)
    except OSError as error:
        problem = describe(error)
    except KbError as error:
        problem = error.message
    return Migration(kind.name, id_, "write-failed", problem=f"{problem}; nothing was changed")


def _migrate(change: StateTransaction, records: Records, kind: Kind, id_: str) -> Migration:
    reader = change.reader
    for path in (place.replace("{id}", id_) for place in (kind.path, *kind.also)):
        if os.path.isfile(reader.root / path):
            return Migration(kind.name, id_, "already-json", path)
    try:
        old = reader.find(kind, id_)
    except KbError as error:
        return Migration(kind.name, id_, "malformed", problem=error.message)
    if old is None:
        return _missing(kind, id_)
    if not old.data:
        problem = f"{old.path} has no frontmatter and no `key: value` line; add one"
        return Migration(kind.name, id_, "malformed", problem=problem)

    original = _keep(change, old.path)
    data, rejected = _sorted_out(reader, records, old)
    new = change.put(kind, id_, data | ({SET_ASIDE: rejected} if rejected else {}))
    name = kind.name if kind.is_singleton else f"{kind.name}-{id_}"
    marker = f"state/markers/migration/{name}-json-bootstrap-{change.at.replace(':', '-')}.marker"
    lines = {"at": change.at, "by": change.actor, "to": new.path, "original": original}
    change.write(marker, "".join(f"{key}: {value}\n" for key, value in lines.items()).encode())
    return Migration(kind.name, id_, "migrated", new.path, original, marker, list(rejected))


def _keep(change: StateTransaction, path: str) -> str:
    """Copy the markdown to a name that holds nothing else, such as an earlier original."""
    raw, stem = change.reader.read(path) or b"", path.removesuffix(".md")
    names = (f"{stem}{f'.{n}' if n > 1 else ''}.before-migration.md" for n in count(1))
    free = next(name for name in names if change.reader.read(name) in (None, raw))
    change.write(free, raw)
    return free


def _sorted_out(reader: StateReader, records: Records, old: Entity) -> tuple[Data, Data]:
    """The fields that may be written, and those that may not."""
    violations = checker(reader, old.kind)
    regardless = set(violations({}))

    def fits(field: Data) -> bool:
        dangling = any(r.problem for r in references(reader, old._replace(data=field), records))
        return not dangling and SET_ASIDE not in field and regardless.issuperset(violations(field))

    given = {key: value for key, value in old.data.items() if value is not None}
    rejected = {key: value for key, value in given.items() if not fits({key: value})}
    data = {key: value for key, value in given.items() if key not in rejected}
    if old.kind.lifecycle:
        data.setdefault("status", old.kind.lifecycle.initial)
    return data, rejected
