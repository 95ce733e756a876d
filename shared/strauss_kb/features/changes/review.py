"""`review`: what a branch did to the team's knowledge, for its reviewer."""

from collections.abc import Collection
from difflib import unified_diff
from pathlib import Path
from typing import Annotated, Literal

from msgspec import structs

from strauss_kb.core.drift.assessment import Assessor
from strauss_kb.core.drift.checker import stamped_records
from strauss_kb.core.drift.diffs import shortened
from strauss_kb.core.drift.since import BranchChanges
from strauss_kb.core.drift.snapshot import version
from strauss_kb.core.drift.unsettled import changes_behind
from strauss_kb.core.format.record import Record
from strauss_kb.core.format.text import flatten
from strauss_kb.core.graph.chains import heads
from strauss_kb.core.verb.all_bases import (
    AllBases,
    each_base,
)
from strauss_kb.core.verb.command import BaseParams, PathText, RepoRoot, arg, command
from strauss_kb.core.verb.request import Request
from strauss_kb.features.changes.fates import BaseChanges, Story
from strauss_kb.features.changes.review_text import (
    Reviewed,
    ReviewedRecord,
    as_markdown,
    as_text,
    rank,
)

_Version = tuple[str, str]  # a record's id, and a digest of what it says


class Review(BaseParams, kw_only=True):
    since: Annotated[PathText, arg("The git ref that this branch will be merged into.")]
    format: Annotated[Literal["text", "json", "markdown"] | None, arg("How to report.")] = None
    strict: Annotated[
        bool, arg("Exit 1 if a live record is unsettled, restamped, unanchored or deleted.")
    ] = False
    repo_root: RepoRoot = None
    all_bases: AllBases = False


@command(
    text=as_text,
    formats={"text": as_text, "markdown": as_markdown},
    exit_code=lambda params, result: params.strict and not result.ok,
)
def review(request: Request, params: Review) -> Reviewed:
    """What this branch did to the records: what it settled and why, and what it left or hid.

    It compares the base where the branch began with the base now, uncommitted changes included.
    """
    if not params.all_bases:
        return _review(request, params)
    bases = [*each_base(request, params, since=params.since)]
    parts, added = {}, list[Record]()
    for name, each, own in (base for base in bases if request.path(base[0]).is_dir()):
        parts[name], held = _review(each, own), each.snapshot(own.bundle_path).graph.records
        new = (r.concept_id for r in parts[name].records if "added" in (r.fate, *r.also))
        added += (held[id_] for id_ in new)
    for name, each, own in (base for base in bases if base[0] not in parts):
        # Its folder may have gone with it, or only been renamed.
        root = next(filter(Path.is_dir, (each.code_root, *each.code_root.parents)))
        moved = {(r.id, version(r)) for r in added if not _has_code_in(each.code_root, r)}
        parts[name] = _review(each, structs.replace(own, repo_root=str(root)), moved_out=moved)
    records = [structs.replace(r, bundle_path=name) for name in parts for r in parts[name].records]
    start = next(iter(parts.values())).since
    return Reviewed(start, all(part.ok for part in parts.values()), sorted(records, key=rank))


def _has_code_in(root: Path, record: Record) -> bool:
    return any((root / anchor.path).is_file() for anchor in record.meta.anchors)


def _review(request: Request, params: Review, moved_out: Collection[_Version] = ()) -> Reviewed:
    snapshot = request.snapshot(params.bundle_path)
    assessor = Assessor(checker := request.checker(snapshot, params.repo_root))
    branch = BranchChanges(checker.codebase, snapshot.path, params.since, request.notice)
    base = request.cached(params.bundle_path).base
    stories = BaseChanges(assessor, base, branch.start).stories(branch.record_ids)
    if moved_out:
        stories = {k: s for k, s in stories.items() if (k, version(s.record)) not in moved_out}
    blocking = {id_ for id_, story in stories.items() if story.hidden}
    for found in assessor.of_all(stamped_records(snapshot.graph), branch):
        if found.is_open or found.only_moved or found.kind == "nearby":
            story = stories.setdefault(found.record.id, Story(found.record, found.record))
            story.fates.add("moved" if found.only_moved else "unsettled")
            story.findings.append(found)
            blocking.update([found.record.id] if found.is_open else [])
    records = [_told(assessor, story, id_ in blocking) for id_, story in stories.items()]
    return Reviewed(branch.start, not (blocking or checker.doubt), sorted(records, key=rank))


def _told(assessor: Assessor, story: Story, blocking: bool) -> ReviewedRecord:
    record, before, (fate, *also) = story.record, story.before, story.in_order
    reasons = {line["reason"]: line["by"] for line in story.reasons if line.get("reason")}
    was = before.meta if before and story.after and "reworded" in story.fates else None
    successors = heads(assessor.checker.graph, record) if fate == "superseded" else []
    return ReviewedRecord(
        concept_id=record.id,
        fate=fate,
        also=also,
        blocking=blocking,
        title=record.meta.title,
        why=record.meta.description,
        reason=" ".join(map(str, reasons)) or None,
        actor=", ".join(dict.fromkeys(reasons.values())) or None,
        rewording=_rewording(before, record) if was and before else None,
        dropped=story.dropped,
        replaced_by={id_: assessor.checker.graph.records[id_].meta.title for id_ in successors},
        changes=[each.change for each in changes_behind(assessor, story.findings)],
    )


def _rewording(before: Record, after: Record) -> str:
    def lines(record: Record) -> list[str]:
        meta = record.meta
        keys = {"title": meta.title, "why": meta.description, "status": meta.status}
        keys |= {"materiality": meta.materiality, "renamed from": ", ".join(meta.former_ids)}
        return [*(f"{k}: {flatten(v)}" for k, v in keys.items() if v), *record.body.split("\n")]

    changed = [*unified_diff(lines(before), lines(after), n=0, lineterm="")][2:]
    return shortened([line for line in changed if not line.startswith("@@")])
