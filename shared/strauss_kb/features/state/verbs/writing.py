"""Changing workflow state."""

import os
from typing import Annotated, Any, Literal
from uuid import uuid4

import msgspec

from strauss_kb.core.format.anchor import Text
from strauss_kb.core.format.yaml_errors import MAX_DEPTH
from strauss_kb.core.verb.command import NOT_A_FLAG, Params, Result, arg
from strauss_kb.core.verb.request import Request
from strauss_kb.core.workspace.root import git_in
from strauss_kb.errors import KbError, did_you_mean
from strauss_kb.features.state import derived
from strauss_kb.features.state.kinds import SETTINGS, Kind, Settings
from strauss_kb.features.state.reader import Entity
from strauss_kb.features.state.schema import schema_of
from strauss_kb.features.state.transaction import StateTransaction
from strauss_kb.features.state.verbs.common import KindWord, One, State, changing, shown, state_verb
from strauss_kb.features.state.work import BLOCKED, is_open

# Fields that the verbs keep for themselves, and how a writer gets them changed.
_MANAGED = dict.fromkeys(
    ("claimed_by", "claimed_at"), "`state claim` and `state release` change it"
)
_MANAGED["gates_fired"] = "`state fire` adds to it"


class Enabled(Result):
    path: str
    created: bool


@state_verb(view="enabled", effect="writes", idempotent=True)
def state_init(request: Request, params: Params) -> Enabled:
    """Turn state on for `check`, `brief`, the context block and the hooks."""
    with changing(request) as change:
        if created := not change.reader.enabled:
            change.write(SETTINGS, msgspec.json.format(msgspec.json.encode(Settings())) + b"\n")
    if created and not os.path.isdir(request.bundle(None)):
        request.notice("`check` also needs a base; `strauss-kb init` makes one")
    return Enabled(SETTINGS, created)


class Put(One, kw_only=True):
    data: Annotated[dict[str, Any], NOT_A_FLAG]


@state_verb(view="written", effect="writes", stdin="data")
def state_put(request: Request, params: Put) -> State:
    """Create or replace an entity from JSON.

    For a markdown kind the key `body` is its text; without that key, the text stays. What
    `state get` prints is accepted too.
    """
    with changing(request) as change:
        kind, data = change.reader.kind(params.kind), dict(params.data)
        if data.get("kind") == kind.name and "path" in data and isinstance(data.get("data"), dict):
            data = _unwrapped(data)
        has_body = kind.shape == "markdown" and isinstance(data.get("body"), str)
        body = data.pop("body") if has_body else None
        entity = change.put(kind, params.id, data, body)
    for key in _MANAGED:
        if key in data and entity.data.get(key) != data[key]:
            request.notice(f"{key} was not taken; {_MANAGED[key]}")
    return shown(request, change.reader, entity)


def _unwrapped(got: dict[str, Any]) -> dict[str, Any]:
    return {**got["data"], **({"body": got["body"]} if "body" in got else {})}


class Addressed(Params, kw_only=True):
    """The id comes first in `words`, unless the kind has only one file."""

    kind: KindWord
    words: Annotated[
        list[str], arg("[ID] FIELD VALUE. A dotted FIELD reaches inside.", word="rest")
    ]


@state_verb(view="written", effect="writes")
def state_set(request: Request, params: Addressed) -> State:
    """Set one field of an entity.

    VALUE is read as JSON if it is JSON and the field is not text. `null` removes the field.
    Plain text for a list is its one item. The FIELD `body` is a markdown kind's text.
    """
    with changing(request) as change:
        kind = change.reader.kind(params.kind)
        id_, (field, text) = _split(kind, params.words, "FIELD VALUE")
        old = change.reader.find(kind, id_) if kind.view else change.reader.get(kind, id_)
        data, body, keys = old.data if old else {}, None, field.split(".")[:MAX_DEPTH]
        fields = schema_of(change.reader, kind)["properties"]
        if not all(keys):
            raise KbError("invalid-input", f"{field[:80]!r} is not a field; give NAME or NAME.NAME")
        if keys[0] not in (*fields, *data) and (near := did_you_mean(keys[0], fields)):
            request.notice(f"{keys[0]} is not in the schema of {kind.name}.{near}")
        if kind.shape == "markdown" and field == "body":
            body = "" if text == "null" else text
        else:
            data = _with(data, keys, _value(text, fields.get(field, {})))
        if old and data == old.data and (body is None or body.rstrip() == old.body.rstrip()):
            request.notice(f"{field} was {'absent' if text == 'null' else 'that'} already")
        if kind.name == "whereami" and not field.startswith("last_updated"):
            data = data | {"last_updated": {"at": change.at, "by": change.actor}}
        entity = change.amend(old, data, body) if old else change.put(kind, id_, data)
        if keys[0] in _MANAGED and entity.data.get(keys[0]) != data.get(keys[0]):
            raise KbError("refused", f"{keys[0]} cannot be set; {_MANAGED[keys[0]]}")
    return shown(request, change.reader, entity)


class Transition(Params, kw_only=True):
    kind: KindWord
    words: Annotated[list[Text], arg("[ID] STATUS.", word="rest")]
    force: Annotated[bool, arg("Move what another actor has claimed.")] = False


@state_verb(view="moved", effect="writes")
def state_transition(request: Request, params: Transition) -> State:
    """Move an entity along its lifecycle.

    A claimed one is moved by its holder. A write-once one is not changed: a newer one supersedes
    it.
    """
    with changing(request) as change:
        kind = change.reader.kind(params.kind)
        id_, (status,) = _split(kind, params.words, "STATUS")
        if not kind.lifecycle:
            raise KbError("refused", f"a {kind.name} has no lifecycle; use `state set`")
        old = change.reader.latest(change.reader.get(kind, id_))
        if status == BLOCKED and status not in kind.lifecycle.statuses:
            how = f"state set {kind.name} {old.id} {BLOCKED} REASON"
            raise KbError("invalid-input", f"blocked work keeps its status; say why with `{how}`")
        if status == kind.lifecycle.claimed:
            entity = _claim(change, old)
        elif kind.write_once and status == old.status:
            entity = old
        elif kind.write_once:
            change.check_move(old, status)
            data = old.data | {"status": status, "supersedes": old.id}
            entity = change.put(
                kind, f"{old.id}.{status}", data | {"at": change.at, "by": change.actor}
            )
        else:
            entity = change.amend(old, old.data | {"status": status}, force=params.force)
    return shown(request, change.reader, entity)


@state_verb(view="claimed", effect="writes")
def state_claim(request: Request, params: One) -> State:
    """Take a step, task or hand-off. Of all who try in one work tree, one wins.

    It is refused while a gate has not passed or a dependency is unfinished.
    """
    with changing(request) as change:
        entity = _claim(change, change.reader.get(change.reader.kind(params.kind), params.id))
    return shown(request, change.reader, entity)


class Release(One, kw_only=True):
    force: Annotated[bool, arg("Release another actor's claim.")] = False


@state_verb(view="released", effect="writes")
def state_release(request: Request, params: Release) -> State:
    """Give a claim back, so that someone else can take it."""
    with changing(request) as change:
        old = change.reader.get(change.reader.kind(params.kind), params.id)
        lifecycle = old.kind.lifecycle
        if not lifecycle or old.status != lifecycle.claimed:
            raise KbError("refused", f"{old.kind.name} {old.id} is not claimed")
        data = old.data | {"status": lifecycle.initial}
        entity = change.amend(old, data, releasing=True, force=params.force)
    return shown(request, change.reader, entity)


def _claim(change: StateTransaction, old: Entity) -> Entity:
    claimed = old.kind.lifecycle.claimed if old.kind.lifecycle else None
    if not claimed:
        able = [k.name for k in change.reader.kinds.values() if k.lifecycle and k.lifecycle.claimed]
        raise KbError(
            "refused", f"a {old.kind.name} cannot be claimed; these can: {', '.join(able)}"
        )
    # Even by the same name, since two agents may share one.
    if old.status == claimed:
        holder = old.data.get("claimed_by") or "someone"
        raise KbError("conflict", f"{old.id} is already claimed by {holder}; take another")
    if not is_open(old):
        raise KbError("refused", f"{old.path} is finished; take another")
    return change.amend(old, old.data | {"status": claimed, "claimed_by": change.actor})


def _split(kind: Kind, words: list[str], wanted: str) -> tuple[str | None, list[str]]:
    count = len(wanted.split())
    if len(words) == count + 1 and (not kind.is_singleton or words[0] == kind.name):
        return words[0], words[1:]
    if len(words) == count and kind.is_singleton:
        return None, words
    form = wanted if kind.is_singleton else f"ID {wanted}"
    raise KbError("invalid-input", f"{kind.name}: give {form}, with quotes around spaces")


def _value(text: str, declared: Any) -> Any:
    types = declared.get("type", ()) if isinstance(declared, dict) else ()
    try:
        value = msgspec.json.decode(text)
    except (ValueError, RecursionError):
        return [text] if types == "array" and not text.lstrip().startswith(("[", "{")) else text
    if isinstance(value, list | dict):
        return text if types in ("string", ["string", "null"]) else value
    if type(value) is int and "integer" in types:
        return value
    return text if "string" in types and isinstance(value, int | float) else value


def _with(data: Any, keys: list[str], value: Any) -> dict[str, Any]:
    changed = dict(data) if isinstance(data, dict) else {}
    changed[keys[0]] = _with(changed.get(keys[0]), keys[1:], value) if keys[1:] else value
    if changed[keys[0]] is None:
        del changed[keys[0]]
    return changed


class Fire(Params, kw_only=True):
    gate: Annotated[Text, arg("The gate, such as verify.", word="one")]
    outcome: Annotated[Literal["pass", "fail", "skip"], arg("How it went.")] = "pass"
    step: Annotated[Text | None, arg("The step that it guards.")] = None
    session: Annotated[Text | None, arg("The session that it fired in.")] = None
    branch: Annotated[Text | None, arg("The branch. Default: the current one.")] = None
    note: Annotated[Text | None, arg("What was checked, or why it was skipped.")] = None


@state_verb(view="fired", effect="writes")
def state_fire(request: Request, params: Fire) -> State:
    """Record that a gate fired, as a new marker.

    A later marker for the same gate and step corrects the earlier. Without a step, the branch
    takes its place. An earlier session keeps the outcome that it had.
    """
    if params.gate == "migration":
        raise KbError("invalid-input", "`state migrate` keeps that name; call the gate another")
    branch = params.branch or git_in(request.workspace, request.caller).branch()
    given = {name: getattr(params, name) for name in Fire.__struct_fields__} | {"branch": branch}
    data = {name: value for name, value in given.items() if value}
    with changing(request) as change:
        kind = change.reader.kind("marker")
        id_ = f"{Kind('gate').checked_id(params.gate)}/{uuid4()}"
        subject = derived.subject(Entity(kind, id_, "", data))
        for earlier in derived.markers(change.reader):
            if (derived.subject(earlier), earlier.data.get("session")) == (subject, params.session):
                data["supersedes"] = earlier.id
        marker = change.put(kind, id_, data)
        if params.step and not change.reader.find(change.reader.kind("step"), params.step):
            request.notice(f"there is no step {params.step} yet; `state list step` has the ids")
    return shown(request, change.reader, marker)
