"""`capture`: records from the `Kb-` trailers of commits."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from itertools import islice
from pathlib import PurePosixPath
from typing import Annotated, Literal, TypeVar

from strauss_kb.core.code.file_classes import class_of_path
from strauss_kb.core.drift.comparison import compare
from strauss_kb.core.drift.stamping import stamped
from strauss_kb.core.format.anchor import Anchor
from strauss_kb.core.format.compose import (
    NewLink,
    NewSource,
    RecordInput,
    check_anchors,
    check_links,
    compose,
)
from strauss_kb.core.format.draft import Draft
from strauss_kb.core.format.fingerprints import Baseline, as_fields
from strauss_kb.core.format.record import Authorship, Link
from strauss_kb.core.format.text import counted, flatten, headline, slugify
from strauss_kb.core.format.times import timestamp
from strauss_kb.core.format.trailers import LINE_PATTERN, Claim, parse_trailers
from strauss_kb.core.format.vocabulary import TYPES
from strauss_kb.core.git.changed_symbols import changed_symbols
from strauss_kb.core.git.changes import of_commit
from strauss_kb.core.git.process import GitError
from strauss_kb.core.git.repository import Commit
from strauss_kb.core.graph.derived import once_per_object
from strauss_kb.core.store.owned import INDEX, LOG
from strauss_kb.core.store.transaction import Transaction
from strauss_kb.core.verb.command import BaseParams, PathText, Result, arg, command
from strauss_kb.core.verb.request import MAX_ACTOR, Request
from strauss_kb.core.verb.shorthand import parse_anchor, parse_link
from strauss_kb.core.workspace.root import FOLDER
from strauss_kb.errors import KbError, offering
from strauss_kb.features.exchange.capture_marks import KEY, Captured, Mark
from strauss_kb.features.writing.api import add_record

MAX_DERIVED_ANCHORS = 10
MAX_FILES_SEARCHED = 100

T = TypeVar("T")


class Capture(BaseParams, kw_only=True):
    revision: Annotated[PathText, arg("A commit, or a range A..B.", word="one")] = "HEAD"
    history: Annotated[bool, arg("Read every commit that leads to the revision too.")] = False
    dry_run: Annotated[bool, arg("Say what would be written, and write nothing.")] = False
    format: Annotated[Literal["json", "text"] | None, arg("`text` gives a line a record.")] = None


class CapturedRecord(Result):
    concept_id: str
    title: str
    commit: str
    anchors: list[str]


class Malformed(Result):
    commit: str
    problem: str


class CaptureResult(Result):
    dry_run: bool
    created: list[CapturedRecord]
    existing: list[str]
    problems: list[Malformed]
    next: list[str]


def _text(result: CaptureResult) -> str:
    done = "would capture" if result.dry_run else "captured"
    lines = [f"{done} {each.concept_id}" for each in result.created]
    lines += [f"already captured {concept_id}" for concept_id in result.existing]
    return "\n".join(f"strauss-kb: {line}" for line in [*lines, *result.next])


@command(view="captured", effect="writes", idempotent=True, local=True, formats={"text": _text})
def capture(request: Request, params: Capture) -> CaptureResult:
    """Write the records that commit messages give in Kb- trailers.

    Kb-Decision, Kb-Fact, Kb-Constraint, Kb-Risk or Kb-Question starts a record. Kb-Why,
    Kb-Rejected, Kb-Anchor, Kb-Tag, Kb-Link and Kb-Supersedes add to it. Safe to repeat.
    """
    try:
        reader = _Reader(request, params)
        if not reader.commits:  # as after most commits, so the hook reads no record
            return CaptureResult(params.dry_run, [], [], [], [])
        # The rehearsal does the slow reading of git before the base is locked.
        snapshot = request.cached(params.bundle_path).base.snapshot()
        result = reader.plan(Transaction(snapshot, request.actor))
        if result.created and not params.dry_run:
            with request.transaction(params.bundle_path, create=True) as change:
                result = reader.plan(change)
    except GitError as error:
        problem = f"capture: cannot read {params.revision}: {error}"
        raise KbError("invalid-input", f"{problem}; name a commit or a range A..B") from None
    if result.created and not params.dry_run:
        base = request.relative(request.bundle(params.bundle_path))
        result.next = [f"{counted(len(result.created), 'new record')} in {base} awaiting a commit"]
    return result


class _Reader:
    def __init__(self, request: Request, params: Capture) -> None:
        self._request, self._params = request, params
        self._at_root = request.moved_to(str(request.workspace))
        self._code = request.codebase(None)
        self._bases = [request.bundle(params.bundle_path), *request.known_bases()]
        self.commits = self._code.git.commits_matching(
            LINE_PATTERN, params.revision, walk=params.history
        )
        self._problems: dict[tuple[str, str], Malformed] = {}

    def plan(self, change: Transaction) -> CaptureResult:
        result = CaptureResult(self._params.dry_run, [], [], [], [])
        captured = Captured(change.snapshot.graph.records.values(), self._history)
        for commit in self.commits:
            claims, problems = parse_trailers(commit.message)
            for problem in problems:
                self._report(commit, problem)
            for claim in claims:
                mark = Mark.of(commit, claim)
                if found := captured.find(mark):
                    result.existing.append(found[1])
                    if found[0].details != mark.details:
                        self._request.notice(
                            f"the trailers of {found[1]} changed after it was captured; "
                            "`strauss-kb edit` it, or delete its file and capture again"
                        )
                elif created := self._create(change, commit, claim):
                    captured.add(mark, created.concept_id)
                    result.created.append(created)
        result.problems = list(self._problems.values())
        return result

    def _create(self, change: Transaction, commit: Commit, claim: Claim) -> CapturedRecord | None:
        try:
            draft = self._draft(change, commit, claim)
        except KbError as error:
            self._report(commit, f"`{headline(claim.title)}` was not written: {error.message}")
            return None
        add_record(self._request, change, draft)
        labels = [anchor.label for anchor in draft.record.meta.anchors]
        return CapturedRecord(draft.record.id, claim.title, commit.sha, labels)

    def _draft(self, change: Transaction, commit: Commit, claim: Claim) -> Draft:
        slug = change.free_slug(claim.type, slugify(claim.title))

        def each(key: str, parse: Callable[[str], T]) -> Iterator[T]:
            for value in dict.fromkeys(claim.details[key]):
                try:
                    yield parse(value)
                except KbError as error:
                    line = f"Kb-{key.title()}: {headline(value)}"
                    self._report(commit, f"`{line}` was left out: {error.message}")

        def link(word: str) -> NewLink:
            found = parse_link(word)
            check_links(f"{claim.type}.{slug}", [Link(found.target, found.rel)])
            return found

        given = _as_input(commit, claim, slug)
        given.links = list(each("link", link))
        given.supersedes = list(each("supersedes", lambda id_: change.record(id_).id))
        named = claim.details["anchor"]
        anchors = dict.fromkeys(each("anchor", self._anchor)) if named else self._changed(commit)
        draft = compose(claim.type, given, _generated(commit))
        changes: dict[str, object] = {KEY: str(Mark.of(commit, claim))}
        if anchors:
            changes |= as_fields(draft.record, [self._stamp(commit, anchor) for anchor in anchors])
        # Only a decision has a section for these, but a reader of any record wants them.
        rejected = claim.details["rejected"] if claim.type != "decision" else []
        return draft.revised(changes, append=[f"Rejected: {text}" for text in rejected])

    def _anchor(self, word: str) -> Anchor:
        anchor = parse_anchor(self._at_root, word)
        check_anchors([anchor])
        if self._in_a_base(anchor.path):
            raise KbError("invalid-input", "it is inside a base; use Kb-Link to name a record")
        return anchor

    def _stamp(self, commit: Commit, anchor: Anchor) -> Baseline:
        check = compare(Baseline(anchor), self._code.git.committed(commit.sha, anchor.path))
        if check.located:
            return stamped(check, _generated(commit).at)
        near = offering(check.candidates)
        self._report(commit, f"{anchor.label} is not stamped ({check.reason}).{near}")
        return check.baseline

    @once_per_object
    def _changed(self, commit: Commit) -> list[Anchor]:
        """The symbols that the commit changed, or else the files. Source comes before tests."""
        diff = of_commit(self._code.git, self._code.tree, commit.sha)
        files = [
            file
            for file in sorted(diff.files, key=lambda file: class_of_path(file.path) is not None)
            if file.hunks and class_of_path(file.path) != "lockfile"
            if not self._in_a_base(file.path) and not os.path.islink(self._code.root / file.path)
        ]
        searched = files[:MAX_FILES_SEARCHED]
        anchors = _over_the_cap(
            Anchor(file.path, symbol) for file in searched for symbol in changed_symbols(diff, file)
        ) or _over_the_cap(
            Anchor(file.path)
            for file in searched
            if compare(Baseline(Anchor(file.path)), diff.new.source(file.path)).located
        )
        if len(anchors) > MAX_DERIVED_ANCHORS or len(files) > MAX_FILES_SEARCHED:
            self._request.notice(
                f"{commit.sha[:12]} changed more than is anchored (the first {MAX_DERIVED_ANCHORS} "
                f"places in {MAX_FILES_SEARCHED} files); choose with Kb-Anchor or `anchor-set`"
            )
        return anchors[:MAX_DERIVED_ANCHORS]

    def _in_a_base(self, path: str) -> bool:
        file = self._code.root / path
        return (
            FOLDER in PurePosixPath(path).parts
            or any(map(file.is_relative_to, self._bases))
            or all(os.path.exists(file.parent / name) for name in (LOG, INDEX))
        )

    @once_per_object
    def _history(self) -> list[Mark]:
        tips = ("HEAD", self.commits[-1].sha)
        commits = self._code.git.commits_matching(LINE_PATTERN, *tips, walk=True)
        return [Mark.of(c, claim) for c in commits for claim in parse_trailers(c.message).claims]

    def _report(self, commit: Commit, problem: str) -> None:
        self._problems[commit.sha, problem] = Malformed(commit.sha, problem)
        self._request.notice(f"{commit.sha[:12]}: {problem}")


def _over_the_cap(anchors: Iterable[Anchor]) -> list[Anchor]:
    """One more than is kept, so that a cut shows without parsing every file."""
    return list(islice(anchors, MAX_DERIVED_ANCHORS + 1))


def _as_input(commit: Commit, claim: Claim, slug: str) -> RecordInput:
    subject, why = flatten(commit.subject), " ".join(claim.details["why"])
    headings = TYPES[claim.type].sections
    sections = {headings[0]: claim.title, headings[1]: why}
    if claim.type == "decision":
        sections["Rejected"] = "\n\n".join(claim.details["rejected"])
    source = NewSource(
        f"commit-{commit.sha[:12]}", f"git:{commit.sha}", subject, flatten(commit.name) or None
    )
    tags = (tag.strip() for line in claim.details["tag"] for tag in line.split(","))
    return RecordInput(
        slug=slug,
        title=claim.title,
        why=why or subject or claim.title,
        sections=sections,
        sources=[source],
        tags=list(filter(None, tags)),
    )


def _generated(commit: Commit) -> Authorship:
    name = "-".join(re.findall(r"[\w.@+/-]+", commit.email or commit.name)) or "unknown"
    try:
        authored = datetime.fromtimestamp(commit.authored, UTC)
    except (ValueError, OverflowError, OSError):
        raise KbError("invalid-input", "the commit's date is out of range") from None
    return Authorship(f"human:{name}"[:MAX_ACTOR], timestamp(authored))
