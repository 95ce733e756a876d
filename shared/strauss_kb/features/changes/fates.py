"""What a change did to each record, by comparing the base before it with the base now.

The log is asked only for reasons, so nothing is hidden by leaving it out.
"""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, get_args

from msgspec import structs

from strauss_kb.core.drift.assessment import Assessment, Assessor
from strauss_kb.core.drift.comparison import AnchorCheck
from strauss_kb.core.format.anchor import Anchor
from strauss_kb.core.format.body import sections
from strauss_kb.core.format.fingerprints import Baseline, baselines
from strauss_kb.core.format.log import SETTLE, stamps_settled
from strauss_kb.core.format.record import Record, parse_record
from strauss_kb.core.format.text import headline
from strauss_kb.core.format.yaml_text import ParseError
from strauss_kb.core.git.process import GitError
from strauss_kb.core.graph.renames import renames
from strauss_kb.core.graph.warnings import RecordWarning
from strauss_kb.core.store.base import Base
from strauss_kb.core.store.log_reader import Wanted
from strauss_kb.core.store.owned import LOG, LOG_FOLDER
from strauss_kb.errors import KbError

# A record with several has the first as its fate.
Fate = Literal[
    "deleted",
    "unsettled",
    "unanchored",
    "restamped",
    "superseded",
    "retired",
    "holds",
    "reworded",
    "moved",
    "added",
]
Hidden = Literal["deleted", "unanchored", "restamped"]
LogLine = dict[str, Any]


@dataclass
class Story:
    """Of one record."""

    before: Record | None
    after: Record | None
    fates: set[Fate] = field(default_factory=set)
    findings: list[Assessment] = field(default_factory=list)  # the code's changes that bear on it
    reasons: list[LogLine] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)  # anchors that are no longer watched

    @property
    def record(self) -> Record:
        record = self.after or self.before
        assert record
        return record

    @property
    def in_order(self) -> list[Fate]:
        return [fate for fate in get_args(Fate) if fate in self.fates]

    @property
    def hidden(self) -> list[Hidden]:
        """The ways in which a record that was in force went quiet with no reason given."""
        was_live = self.before and self.before.live
        finished = self.before and self.before.meta.status == "resolved" and not self.after
        return [
            fate for fate in get_args(Hidden) if fate in self.fates and was_live and not finished
        ]

    @property
    def warnings(self) -> list[RecordWarning]:
        claim = headline((self.before or self.record).meta.title or self.record.id)
        return [RecordWarning(fate, claim=claim) for fate in self.hidden]


class BaseChanges:
    def __init__(self, assessor: Assessor, base: Base, since: str) -> None:
        self._assessor, self._base, self._since = assessor, base, since
        self._codebase, self._records = assessor.checker.codebase, assessor.checker.graph.records
        self._folder = os.path.relpath(base.path, self._codebase.root)

    def stories(self, ids: Iterable[str]) -> dict[str, Story]:
        """For the records whose files differ."""
        paths = {os.path.normpath(f"{self._folder}/{id_}.md"): id_ for id_ in sorted(ids)}
        then = {paths[path]: _parsed(paths[path], data) for path, data in self._blobs(paths)}
        found = {id_: Story(then.get(id_), self._records.get(id_)) for id_ in paths.values()}
        for old, new in renames(self._assessor.checker.graph).items():
            if (before := then.get(old)) and new in found and not found[new].before:
                del found[old]
                found[new] = Story(structs.replace(before, id=new), found[new].after, {"reworded"})
        for story in found.values():
            self._tell(story)
        return {id_: story for id_, story in found.items() if story.fates}

    def _blobs(self, paths: Iterable[str]) -> list[tuple[str, bytes]]:
        try:
            return list(self._codebase.git.blobs(self._since, paths))
        except GitError as error:
            raise KbError("io", f"git could not read the base as it was: {error}") from None

    def _tell(self, story: Story) -> None:
        before, after = story.before, story.after
        if not before or (after and after.live and not before.live):
            story.fates.update(["added"] if after else [])
        elif not after:
            story.fates.add("deleted")
            story.findings = self._assessor.of_record(before) if before.live else []
        elif before.live and not after.live:
            story.fates.add("superseded" if after.standing == "superseded" else "retired")
            story.findings = self._assessor.of_record(before)
            story.reasons = [line for line in self._log(after) if line.get("reason")][-1:]
        else:
            if after.meta.status == "resolved" != before.meta.status:
                story.fates.add("retired")
            elif _wording(before) != _wording(after):
                story.fates.add("reworded")
            if before.live:
                self._tell_of_anchors(story, before, after)

    def _tell_of_anchors(self, story: Story, before: Record, after: Record) -> None:
        had, has = baselines(before), {each.anchor.address: each for each in baselines(after)}
        known = {each.anchor.address for each in had}
        fresh = [each for address, each in has.items() if address not in known and each.anchor.hash]
        for old in (each for each in had if each.anchor.hash):
            new = has.get(old.anchor.address)
            if new and (new.anchor.hash, new.fingerprint) == (old.anchor.hash, old.fingerprint):
                continue
            check = self._codebase.check(self._as_if_stamped_today(old))
            found = None if check.is_quiet else self._assessor.assess(before, check)
            story.findings += [found] if found else []
            new = new or next(
                (e for e in fresh if self._is_where(e, found.now if found else check)), None
            )
            story.fates.update(self._fate_of(story, old, new, found, fresh))
        for old in (each for each in had if not each.anchor.hash and not fresh):
            if old.anchor.address not in has:
                story.fates.add("unanchored")
                story.dropped.append(old.anchor.label)

    def _as_if_stamped_today(self, old: Baseline) -> Baseline:
        """Upgrading a stamp must not take in an edit that only today's stamps can see."""
        if old.is_current or not self._codebase.in_work_tree(old.anchor):
            return old
        then = self._assessor.history.at(self._since, old)
        return Baseline(old.anchor, (then.is_quiet and then.current_fingerprint) or old.fingerprint)

    def _is_where(self, baseline: Baseline, then: AnchorCheck) -> bool:
        now = self._codebase.check(baseline)
        same_file = now.anchor.path == then.anchor.path
        return bool(
            same_file and now.located and then.located and now.located.parts == then.located.parts
        )

    def _fate_of(
        self,
        story: Story,
        old: Baseline,
        new: Baseline | None,
        found: Assessment | None,
        fresh: list[Baseline],
    ) -> Iterator[Fate]:
        log = self._log(story.record)
        if new and new.anchor.hash and (found or not _is_weaker(new, old)):
            has_moved = (new.anchor.path, new.anchor.symbol) != (old.anchor.path, old.anchor.symbol)
            if found and not found.only_moved:
                is_light = found.grade == "light"
                reasons = [_reason_for(each, log, is_light=is_light) for each in _gained(old, new)]
                story.reasons += filter(None, reasons)
                yield "holds" if all(reasons) else "restamped"
            elif found or has_moved:
                yield "moved"
            return
        # Pointing a record at other code is a judgement when its own is gone, or when settled.
        is_lost = found is not None and found.kind in ("gone", "unchecked")
        reason = next((line for line in reversed(log) if _lets_go_of(line, old.anchor)), None)
        story.reasons += [reason] if reason else []
        if not new and reason and (reason["operation"] == SETTLE or (is_lost and fresh)):
            yield "holds"
        else:
            story.dropped.append(old.anchor.label)
            yield "unanchored"

    def _log(self, record: Record) -> list[LogLine]:
        """What this change logged about it, under any of its ids, oldest first."""
        former = tuple(id_ for id_ in record.meta.former_ids if id_ not in self._records)
        lines = self._base.log.read(Wanted(record.id, former_ids=former), None)[0].entries
        own = (line for line in lines if line["conceptId"] in (record.id, *former))
        return [line for line in own if line["at"].encode() not in self._log_before]

    @cached_property
    def _log_before(self) -> bytes:
        parts = self._codebase.git.files_at(self._since, f"{self._folder}/{LOG_FOLDER}")
        return b"".join(data for _, data in self._blobs([f"{self._folder}/{LOG}", *parts]))


def _gained(old: Baseline, new: Baseline) -> list[Baseline]:
    """A merge keeps both sides' stamps, and the branch answers only for its own."""
    had = {each.mark for each in (old, *old.rivals)}
    return [each for each in (new, *new.rivals) if each.mark not in had] or [new]


def _reason_for(stamp: Baseline, log: list[LogLine], *, is_light: bool) -> LogLine | None:
    """Settling a light change or a move gives no reason for a larger change before it."""
    mark = stamp.mark
    for line in reversed(log):
        for each in (each for each in stamps_settled(line) if each.get("stamp") == mark):
            if is_light or not each.get("grade"):
                return line
            mark = str(each.get("was"))
    return None


def _lets_go_of(line: LogLine, anchor: Anchor) -> bool:
    if line["operation"] != "anchor-set":
        return any(
            each.get("from") == anchor.label != each.get("to") for each in stamps_settled(line)
        )
    listed = line.get("anchors")
    dropped = (each.get("from") for each in listed or () if isinstance(each, dict))
    address = anchor.file, anchor.symbol
    return any(isinstance(d, dict) and (d.get("file"), d.get("symbol")) == address for d in dropped)


def _is_weaker(new: Baseline, old: Baseline) -> bool:
    then, now = old.fingerprint, new.fingerprint
    if not (then and now):
        return bool(then)
    is_in_place = new.anchor.address == old.anchor.address
    return old.is_current > new.is_current or (
        is_in_place and not then.uses.keys() <= now.uses.keys()
    )


def _wording(record: Record) -> object:
    """A formatter's line breaks are no rewording. Nor is a sentence that a new link adds."""
    meta = record.meta
    prose = [" ".join(text.split()) for text in sections(record.body).values()]
    return meta.title, meta.description, meta.status, meta.materiality, prose


def _parsed(concept_id: str, data: bytes) -> Record | None:
    try:
        return parse_record(concept_id, data)
    except ParseError:
        return None
