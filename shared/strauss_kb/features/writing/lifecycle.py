"""Moving a record through its life: status, supersession, answers and verification."""

from typing import Annotated

from strauss_kb.core.format.anchor import Text
from strauss_kb.core.format.record import Authorship
from strauss_kb.core.format.vocabulary import Status
from strauss_kb.core.verb.command import BaseParams, ConceptId, Result, arg, command
from strauss_kb.core.verb.request import Request
from strauss_kb.core.verb.supersession import (
    list_superseded,
    mark_superseded,
    name_other_replacements,
)
from strauss_kb.errors import KbError


class SetStatus(BaseParams):
    concept_id: ConceptId
    status: Annotated[Status, arg("The new status.", word="one")]


class StatusSet(Result):
    concept_id: str
    status: Status


@command(view="status_set", effect="writes")
def status(request: Request, params: SetStatus) -> StatusSet:
    """Move a record to another status.

    To replace a record, use supersede, which also links the two.
    """
    with request.transaction(params.bundle_path) as change:
        change.revise(params.concept_id, {"strauss_status": params.status})
        change.log(f"status:{params.status}", params.concept_id)
        if params.status != "superseded":
            name_other_replacements(request, change, params.concept_id, None)
        elif not change.record(params.concept_id).meta.superseded_by:
            request.notice(
                "`check` fails until the record names its replacement: run "
                f"`strauss-kb supersede {params.concept_id} NEW-ID`, or set it to rejected"
            )
    return StatusSet(params.concept_id, params.status)


class Supersede(BaseParams):
    concept_id: ConceptId
    replacement_id: Annotated[
        Text, arg("The id of the record that replaces it.", word="one", completes="id")
    ]


class Superseded(Result):
    superseded: str
    replaced_by: str


@command(view="superseded", effect="writes")
def supersede(request: Request, params: Supersede) -> Superseded:
    """Mark a record as replaced by another, linking both ways.

    The old one stays readable, and points readers to the new.
    """
    old, new = params.concept_id, params.replacement_id
    with request.transaction(params.bundle_path) as change:
        change.record(new)
        mark_superseded(request, change, old, new)
        list_superseded(change, old, new)
    return Superseded(old, new)


class AnswerQuestion(BaseParams):
    concept_id: ConceptId
    answer: Annotated[Text, arg("The answer.", word="rest")]


class Answered(Result):
    concept_id: str


@command(view="answered", effect="writes")
def answer(request: Request, params: AnswerQuestion) -> Answered:
    """Resolve an open question, and append the answer to it."""
    text = _not_blank(params.answer, "answer")
    with request.transaction(params.bundle_path) as change:
        record = change.record(params.concept_id)
        if record.meta.type != "open-question":
            raise KbError("refused", f"{record.id} is not an open question; use `status` for it")
        if not record.live or record.meta.status == "resolved":
            raise KbError(
                "refused",
                f"{record.id} is already {record.meta.status}, not open; "
                "supersede it if the answer has changed",
            )
        resolved = {
            "strauss_status": "resolved",
            "strauss_answered": Authorship(change.actor, change.at),
        }
        change.revise(record.id, resolved, append=["## Answer", text])
        change.log("answer", record.id)
    return Answered(record.id)


class Verify(BaseParams):
    concept_id: ConceptId
    note: Annotated[Text, arg("What you checked, and what you found.")]


class Verified(Result):
    concept_id: str
    verified: int


@command(view="verified", effect="writes")
def verify(request: Request, params: Verify) -> Verified:
    """Add a check to a record's trail: who confirmed it, when and how.

    The record's own writer cannot verify it, unless the actor starts with `human:`.
    """
    note, actor = _not_blank(params.note, "note"), request.actor.casefold()
    if actor == "unknown":
        raise KbError(
            "refused",
            "the actor `unknown` cannot verify; set STRAUSS_KB_ACTOR, for example to human:me",
        )
    with request.transaction(params.bundle_path) as change:
        record = change.record(params.concept_id)
        writer = record.meta.generated.by.casefold() if record.meta.generated else None
        if writer != actor or actor.startswith("human:"):
            trail = [*record.fields.get("verified", ()), Authorship(change.actor, change.at, note)]
            change.revise(record.id, {"verified": trail})
            change.log("verify", record.id)
            return Verified(record.id, len(trail))
        change.log("verify:refused", record.id)
    raise KbError(
        "refused", f"{request.actor} wrote {record.id}, so another actor or a human must verify it"
    )


def _not_blank(text: str, name: str) -> str:
    if not text.strip():
        raise KbError("invalid-input", f"{name}: must not be blank")
    return text.strip()
