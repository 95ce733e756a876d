"""`doctor`: what in a base needs someone's attention."""

import shutil
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from strauss_kb.core.drift.assessment import Assessor
from strauss_kb.core.drift.checker import watched_records
from strauss_kb.core.drift.packet import Packet, packet
from strauss_kb.core.drift.packet_text import packet_lines, records_by_change
from strauss_kb.core.format.gitattributes import DRIVER, DRIVER_SETTING
from strauss_kb.core.format.record import Record
from strauss_kb.core.format.text import counted, flatten, headline
from strauss_kb.core.format.times import timestamp
from strauss_kb.core.graph.graph import Graph
from strauss_kb.core.verb.command import (
    BaseParams,
    Count,
    Offline,
    RepoRoot,
    Result,
    WithDiff,
    arg,
    command,
)
from strauss_kb.core.verb.request import Request
from strauss_kb.core.verb.resolving import GRAMMAR_HINT
from strauss_kb.core.workspace.root import git_in
from strauss_kb.errors import KbError
from strauss_kb.features.search.api import model_hints
from strauss_kb.features.upkeep import health


class Doctor(BaseParams, kw_only=True):
    expiring_days: Annotated[Count, arg("Report what goes stale within this many days.")] = 30
    unverified_days: Annotated[Count, arg("Report what is unverified after this many days.")] = 90
    aging_days: Annotated[Count, arg("Report what is open or proposed after this many days.")] = 90
    strict: Annotated[bool, arg("Exit 1 if a record has expired.")] = False
    drifted: Annotated[bool, arg("Give each drifted record as something to judge.")] = False
    with_diff: WithDiff = False
    offline: Offline = False
    repo_root: RepoRoot = None


class AnchorResolvers(Result):
    total: int
    tree_sitter: int
    regex: int
    span: int
    old_side: int


class Health(Result):
    bundle_path: str
    checked_at: str
    record_count: int
    thresholds: health.Thresholds
    counts: dict[str, int]
    groups: list[health.Group]
    finding_count: int
    anchor_resolvers: AnchorResolvers
    healthy: bool
    packets: list[Packet] | None = None
    rebaselinable: list[str] | None = None
    hints: list[str] = []


def _drift_text(report: Health) -> str:
    blocks = [f"# KB Drift — {report.bundle_path}"]
    sharing = records_by_change(report.packets or [])
    blocks += ["\n".join(packet_lines(each, sharing)) for each in report.packets or ()]
    blocks += [
        f"Only moved: {id_}; `strauss-kb settle --moved` follows it."
        for id_ in report.rebaselinable or ()
    ]
    blocks.append(f"{counted(len(report.packets or ()), 'record')} to judge.")
    if unchecked := report.counts["unchecked"]:
        blocks.append(f"{counted(unchecked, 'record')} could not be checked; `doctor` says why.")
    return "\n\n".join(blocks)


def as_text(report: Health) -> str:
    if report.packets is not None:
        return _drift_text(report)
    limits, anchors = report.thresholds, report.anchor_resolvers
    lines = [
        f"# KB Doctor — {report.bundle_path}",
        f"records: {report.record_count}",
        f"thresholds: expiring within {limits.expiring_days}d, "
        f"unverified over {limits.unverified_days}d, aging over {limits.aging_days}d",
        f"checked: {report.checked_at}",
    ]
    if anchors.total:
        spans = f", {anchors.span} span" if anchors.span else ""
        kinds = f"{anchors.tree_sitter} tree-sitter, {anchors.regex} regex{spans}"
        lines.append(f"anchors: {anchors.total} hashed — {kinds}")
    if anchors.old_side:
        lines.append(f"old-side anchors: {anchors.old_side}")
    lines += ["", *(f"  {g.check:<20}  {g.count:>3}  {g.headline}" for g in report.groups), ""]
    failing = [group for group in report.groups if group.count]
    for group in failing:
        lines.append(f"## {group.check} ({group.count})")
        for each in group.findings:
            title = f" — {headline(each.title)}" if each.title else ""
            lines.append(f"- {each.concept_id}{title}: {flatten(each.note)}")
        lines.append("")
    spread = f"across {len(failing)} of {len(report.groups)} checks."
    total = f"{counted(report.finding_count, 'finding')} {spread}"
    return "\n".join([*lines, *report.hints, "Nothing to repair." if report.healthy else total])


@command(
    view="health",
    fetches=True,
    text=as_text,
    exit_code=lambda params, result: params.strict and result.counts["expired"] > 0,
)
def doctor(request: Request, params: Doctor) -> Health:
    """What has drifted, expired, aged, gone unverified or lost its links.

    It changes nothing.
    """
    if params.with_diff and not params.drifted:
        raise KbError("invalid-input", "doctor: --with-diff goes with --drifted")
    snapshot = request.snapshot(params.bundle_path)
    graph = snapshot.graph
    watched = [record for record in watched_records(graph) if record.live]
    wanted = () if params.offline else (a for r in watched for a in r.meta.anchors if a.hash)
    checker = request.checker(snapshot, params.repo_root, fetching=wanted)
    drift = [
        (record, warning)
        for record in checker.studied(watched)
        for warning in checker.code_warnings(record)
    ]
    limits = health.Thresholds(params.expiring_days, params.unverified_days, params.aging_days)
    found = list(health.examine(graph, request.now, limits))
    found += [
        health.finding(w.kind, r, flatten(", ".join(map(str, w.anchors or w.sources))))
        for r, w in drift
    ]
    groups = health.in_groups(graph, found)
    count = sum(group.count for group in groups)
    report = Health(
        bundle_path=request.bundle_as_given(params.bundle_path),
        checked_at=timestamp(request.now),
        record_count=len(graph.records),
        thresholds=limits,
        counts={group.check: group.count for group in groups},
        groups=groups,
        finding_count=count,
        anchor_resolvers=_resolvers(graph),
        healthy=not count,
    )
    if any(a.reason == "resolver-unavailable" for _, warning in drift for a in warning.anchors):
        report.hints = [GRAMMAR_HINT]
    report.hints = [*report.hints, *_merge_hints(request, snapshot.path), *model_hints(request)]
    if params.drifted:
        drifted = sorted((r for r, w in drift if w.kind == "drifted"), key=lambda record: record.id)
        _add_packets(report, Assessor(checker), drifted, with_diff=params.with_diff)
    return report


def _merge_hints(request: Request, base: Path) -> Iterator[str]:
    git = git_in(base, request.caller)
    if not git.head:
        return
    ordinary = "so records get git's ordinary merge"
    if not (git.setting(DRIVER_SETTING) and git.merge_driver_of("fact.any.md") == DRIVER):
        yield f"This clone has no merge driver, {ordinary}; `strauss-kb setup git` adds it."
    elif (path := request.caller.env.get("PATH")) and not shutil.which("strauss-kb", path=path):
        yield f"The merge driver is set up, but strauss-kb is not on PATH, {ordinary}."


def _add_packets(
    report: Health, assessor: Assessor, records: list[Record], *, with_diff: bool
) -> None:
    report.packets, report.rebaselinable = [], []
    for record in records:
        found = assessor.of_record(record)
        if made := packet(assessor, record, found, with_diff=with_diff):
            report.packets.append(made)
        if any(each.only_moved for each in found):
            report.rebaselinable.append(record.id)


def _resolvers(graph: Graph) -> AnchorResolvers:
    hashed = [a for record in graph.records.values() for a in record.meta.anchors if a.hash]
    used = Counter(
        "span" if anchor.span else anchor.resolver or "regex"
        for anchor in hashed
        if anchor.symbol or anchor.span
    )
    old_side = sum(anchor.side == "old" for anchor in hashed)
    return AnchorResolvers(used.total(), used["tree-sitter"], used["regex"], used["span"], old_side)
