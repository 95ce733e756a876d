"""The four answers to a change: the record holds, points elsewhere, is replaced or is retired."""

from collections.abc import Iterable
from typing import Literal

from strauss_kb.core.drift.assessment import Assessment, Assessor
from strauss_kb.core.drift.comparison import AnchorCheck
from strauss_kb.core.drift.stamping import carried, stamped
from strauss_kb.core.format.anchor import Anchor
from strauss_kb.core.format.compose import NewLink, RecordInput, compose
from strauss_kb.core.format.fingerprints import Baseline, as_fields, baselines, stamps_of
from strauss_kb.core.format.record import Authorship, Record
from strauss_kb.core.format.shapes import convert, plain
from strauss_kb.core.format.text import few, flatten, slugify
from strauss_kb.core.format.vocabulary import RELS, TYPES
from strauss_kb.core.graph.index import grouped
from strauss_kb.core.store.transaction import Transaction
from strauss_kb.core.verb.command import Result
from strauss_kb.core.verb.request import Request
from strauss_kb.core.verb.resolving import restamp
from strauss_kb.errors import KbError, offering
from strauss_kb.features.writing.api import add_record, retire

_OWN_REASONS = {
    "light": "Only type annotations, local names or layout changed.",
    "moved": "The code is as it was; it moved, or gained an overload.",
}


class Judged(Result):
    concept_id: str
    outcome: Literal["holds", "moved", "pointed", "replaced", "retired"]
    anchors: list[str] = []  # as they now are
    replaced_by: str | None = None


class Judge:
    """Each answer is one transaction. It stamps the code that was assessed, not a later version."""

    def __init__(self, request: Request, bundle: str | None, assessor: Assessor) -> None:
        self._request, self._bundle, self._assessor = request, bundle, assessor

    def holds(self, findings: Iterable[Assessment], reason: str | None) -> list[Judged]:
        """With no reason, each must be light or moved. Those never accept a change to a helper."""
        groups = grouped(((f.record.id, _as_harmless(f)), f) for f in findings)
        judged = []
        with self._request.transaction(self._bundle) as change:
            for (concept_id, grade), group in groups.items():
                restamps = {
                    each.check.baseline: _accepted(each, change.at, reason) for each in group
                }
                why = reason or _OWN_REASONS[grade or ""]
                restamp(change, concept_id, restamps, why, None if reason else grade)
                labels = [each.anchor.label for each in restamps.values()]
                judged.append(Judged(concept_id, "moved" if grade == "moved" else "holds", labels))
        for found in (each for group in groups.values() for each in group):
            if found.now.nearby and _is_unread(found, reason):
                self._request.notice(
                    f"{found.now.anchor.label} uses {few(found.now.nearby)}, whose change is still "
                    f"to judge; run `strauss-kb settle {found.record.id}`"
                )
        return judged

    def explain(self, records: Iterable[Record], reason: str) -> list[Judged]:
        """For code that was accepted without a reason. The stamps stay as they are."""
        stamps = {record.id: stamps_of(record) for record in records if stamps_of(record)}
        with self._request.transaction(self._bundle) as change:
            for concept_id, own in stamps.items():
                restamp(change, concept_id, {each: each for each in own}, reason)
        return [Judged(id_, "holds", [s.anchor.label for s in own]) for id_, own in stamps.items()]

    def point(self, findings: Iterable[Assessment], place: Anchor, reason: str) -> list[Judged]:
        there, groups = self._resolved(place), grouped((f.record.id, f) for f in findings)
        with self._request.transaction(self._bundle) as change:
            fresh = stamped(there, change.at)
            for concept_id, group in groups.items():
                restamp(change, concept_id, {each.check.baseline: fresh for each in group}, reason)
        return [Judged(concept_id, "pointed", [place.label]) for concept_id in groups]

    def retire(self, records: Iterable[Record], reason: str) -> list[Judged]:
        ids = list(dict.fromkeys(record.id for record in records))
        with self._request.transaction(self._bundle) as change:
            for concept_id in ids:
                retire(change, _live(change, concept_id).id, reason)
        return [Judged(concept_id, "retired") for concept_id in ids]

    def replace(self, concept_id: str, title: str, why: str, place: Anchor | None) -> list[Judged]:
        """`place` stands in for the anchors whose code is gone."""
        there = place and self._resolved(place)
        with self._request.transaction(self._bundle) as change:
            old = _live(change, concept_id)
            kept = [
                *self._stamps_for(old, change.at),
                *([stamped(there, change.at)] if there else []),
            ]
            anchors = {each.anchor.address: each for each in kept}.values()
            kind = old.meta.type if old.meta.type in TYPES else "fact"
            given = _successor(old, change.free_slug(kind, slugify(title)), title, why)
            extra = as_fields(old, anchors) | {"strauss_key": old.meta.key}
            extra = {key: value for key, value in extra.items() if value}
            draft = compose(kind, given, Authorship(change.actor, change.at), extra)
            add_record(self._request, change, draft)
        labels = [each.anchor.label for each in anchors]
        return [Judged(concept_id, "replaced", labels, draft.record.id)]

    def _stamps_for(self, old: Record, at: str) -> Iterable[Baseline]:
        for baseline in baselines(old):
            check = self._assessor.checker.codebase.check(baseline)
            if check.state == "unchecked":
                yield baseline
            elif check.is_quiet or check.state == "unstamped":
                yield (
                    stamped(check, at)
                    if check.current_fingerprint or not check.source
                    else baseline
                )
            elif (found := self._assessor.assess(old, check)).can_be_accepted:
                yield stamped(found.now, at)
            else:
                label = baseline.anchor.label
                self._request.notice(
                    f"{label} cannot be stamped, so the new record does not have it"
                )

    def _resolved(self, place: Anchor) -> AnchorCheck:
        found = self._assessor.checker.codebase.check(Baseline(place))
        if found.state != "unstamped":
            problem = f"{place.label} points at nothing ({found.reason})."
            raise KbError("not-found", problem + offering(found.candidates))
        return found


def _as_harmless(found: Assessment) -> str | None:
    return found.grade if found.grade in _OWN_REASONS else None


def _is_unread(found: Assessment, reason: str | None) -> bool:
    return found.only_moved or (found.grade == "light" and not reason)


def _accepted(found: Assessment, at: str, reason: str | None) -> Baseline:
    return carried(found.now) if _is_unread(found, reason) else stamped(found.now, at)


def _live(change: Transaction, concept_id: str) -> Record:
    record = change.record(concept_id)
    if not record.live:
        raise KbError("refused", f"{concept_id} is already {record.standing}")
    return record


def _successor(old: Record, slug: str, title: str, why: str) -> RecordInput:
    meta = old.meta
    return RecordInput(
        slug=slug,
        title=title,
        why=why,
        tags=[*meta.tags],
        links=[convert(plain(link), NewLink, "link") for link in meta.links if link.rel in RELS],
        supersedes=[old.id],
        materiality=meta.materiality,
        owner=meta.owner,
        sections={"Decision": flatten(title), "Rationale": why} if meta.type == "decision" else {},
    )
