"""The state that is made from other state."""

from typing import Annotated, Any
from uuid import uuid4

from strauss_kb.core.format.anchor import Text
from strauss_kb.core.verb.command import NOT_A_FLAG, Count, Params, Result, arg
from strauss_kb.core.verb.request import Request
from strauss_kb.errors import KbError
from strauss_kb.features.state import derived, merging, templates
from strauss_kb.features.state.reader import Entity, StateReader
from strauss_kb.features.state.storage import Data
from strauss_kb.features.state.transaction import StateTransaction
from strauss_kb.features.state.verbs.common import (
    IdWord,
    changing,
    kind_names,
    name_unreadable,
    reader_of,
    state_verb,
)


class Recent(Params, kw_only=True):
    last: Annotated[Count, arg("How many sessions to count.", word="one")] = 10


class SessionGates(Result):
    gates: dict[str, str]
    session: str = ""
    branch: str = ""


class Compliance(Result):
    rate: float | None
    met: int
    expected: int
    sessions: list[SessionGates]


@state_verb(view="compliance")
def state_compliance(request: Request, params: Recent) -> Compliance:
    """How many of the expected gates the last sessions met, newest first.

    The rate is met / expected, where expected is the number of sessions times the number of `gates`
    in .strauss/state.json. A session meets a gate if it fired it, and its latest marker for each
    step or branch is a pass or a skip. Markers that name no session count as one session for each
    branch. With nothing expected, the rate is null.
    """
    reader = reader_of(request)
    name_unreadable(request, reader, "marker", "session")
    rows = [
        SessionGates(
            {gate: outcomes.get(gate, "missing") for gate in reader.settings.gates}, session, branch
        )
        for session, branch, outcomes in reversed(derived.sittings(reader)[-params.last :])
    ]
    met = [outcome in derived.MET for row in rows for outcome in row.gates.values()]
    return Compliance(round(sum(met) / len(met), 3) if met else None, sum(met), len(met), rows)


class Instantiate(Params, kw_only=True):
    template: Annotated[Text, arg("The id of a stack-template.", word="one")]
    id: Annotated[Text, arg("The id of the new stack.", word="one")]
    param: Annotated[list[Text], arg("NAME=VALUE. Put commas between a list's items.")] = []
    parameters: Annotated[dict[str, Any], NOT_A_FLAG] = {}


class Instantiated(Result):
    stack: str
    steps: list[str]
    instance: str
    parameters: dict[str, Any]


@state_verb(view="instantiated", effect="writes")
def state_instantiate(request: Request, params: Instantiate) -> Instantiated:
    """Make a stack, its steps and an audit record from a template, all or nothing.

    In the template's text, `{{name}}` is a parameter and `{{stack}}` is the new stack's id. A step
    whose `for_each` names a list parameter is made once for each `{{item}}`. Another step that has
    its id in `depends_on`, spelled as in the template, waits for all the copies.
    """
    given = params.parameters | _pairs(params.param)
    with changing(request) as change:
        reader = change.reader
        template = reader.get(reader.kind("stack-template"), params.template)
        made = templates.expand(template, reader.kind("stack").checked_id(params.id), given)
        _create(change, "stack", params.id, made.stack | {"template": template.id})
        for id_, step in made.steps.items():
            _create(change, "step", id_, step)
            for needed in step.get("depends_on", ()):
                if needed not in made.steps:
                    reader.get(reader.kind("step"), needed)
        steps = list(made.steps)
        audit: Data = {"template": template.id, "stack": params.id, "steps": steps}
        audit["parameters"] = made.parameters
        instance = change.put(reader.kind("template-instance"), str(uuid4()), audit)
    return Instantiated(params.id, steps, instance.id, made.parameters)


def _pairs(words: list[str]) -> Data:
    pairs: Data = {}
    for word in words:
        name, equals, value = word.partition("=")
        if not equals:
            raise KbError("invalid-input", f"--param takes NAME=VALUE, not {word[:80]!r}")
        if name in pairs:
            raise KbError("invalid-input", f"--param {name[:80]} is given twice; a list is a,b")
        pairs[name] = value
    return pairs


def _create(change: StateTransaction, kind_name: str, id_: str, data: Data) -> None:
    kind, fields = change.reader.kind(kind_name), dict(data)
    if old := change.reader.find(kind, id_):
        advice = "choose another id" if kind_name == "stack" else "put {{stack}} in the step's id"
        raise KbError("conflict", f"{old.path} exists, so nothing was made; {advice}")
    body = fields.pop("body") if isinstance(fields.get("body"), str) else None
    change.put(kind, id_, fields, body)


class Recompute(Params, kw_only=True):
    kind: Annotated[
        Text | None,
        arg("whereami, roadmap, preview-state or chronicle.", word="one", completes=kind_names),
    ] = None
    id: IdWord = None


class Recomputed(Result):
    kind: str
    id: str
    path: str
    changed: list[str]


@state_verb(view="recomputed", effect="writes", idempotent=True)
def state_recompute(request: Request, params: Recompute) -> list[Recomputed]:
    """Bring derived fields up to date, and set `derived_from` so that `validate` checks them.

    whereami takes `iteration_bet`, `active_agents` and `step_counts` from bets, claims and
    steps. A roadmap's `next_work_units` take the status of their steps and tasks. A
    preview-state takes `current_tier` and `selected_variant` from the last `to` and
    `selected_variant` in its `escalation_history`. A chronicle takes `gates_fired` from its
    session's markers; being write-once, it is superseded if they differ. Other fields stay. With no
    kind, this does whereami and every file that has `derived_from`. From then on, a verb that
    changes a bet, step or claim updates whereami and roadmaps too. It also finishes a merge of
    these files.
    """
    if left := merging.resolve_markers(request):
        raise KbError("conflict", f"{left[0]}; choose one in the file, and run this again")
    with changing(request) as change:
        name_unreadable(request, change.reader, *change.reader.kinds)
        done = [_recompute(change, each) for each in _targets(change.reader, params)]
        change.refresh_views()
    return done


def _targets(reader: StateReader, params: Recompute) -> list[Entity]:
    if not params.kind:
        marked = (
            each
            for kind in map(reader.kind, derived.RULES)
            for each in reader.standing(kind)
            if "derived_from" in each.data and not kind.is_singleton
        )
        return [*_targets(reader, Recompute(kind="whereami")), *marked]
    kind = reader.kind(params.kind)
    if kind.name not in derived.RULES:
        problem = f"a {kind.name} is not derived; these are: {', '.join(derived.RULES)}"
        raise KbError("invalid-input", problem)
    if kind.is_singleton:
        return [reader.find(kind, None) or Entity(kind, kind.name, kind.path, {})]
    return [reader.latest(reader.get(kind, params.id))] if params.id else reader.standing(kind)


def _recompute(change: StateTransaction, old: Entity) -> Recomputed:
    new, changed = change.recompute(old)
    return Recomputed(new.kind.name, new.id, new.path, changed)
