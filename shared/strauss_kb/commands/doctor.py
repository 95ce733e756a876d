"""`doctor`: what in a base needs someone's attention."""

from collections import Counter
from typing import Annotated

from strauss_kb.commands.command import BaseParams, Count, RepoRoot, Result, arg, command
from strauss_kb.commands.request import Request
from strauss_kb.format.text import counted, flatten, headline
from strauss_kb.format.times import timestamp
from strauss_kb.graph import health
from strauss_kb.graph.graph import Graph


class Doctor(BaseParams, kw_only=True):
    expiring_days: Annotated[Count, arg("Report what goes stale within this many days.")] = 30
    unverified_days: Annotated[Count, arg("Report what is unverified after this many days.")] = 90
    aging_days: Annotated[Count, arg("Report what is open or proposed after this many days.")] = 90
    strict: Annotated[bool, arg("Exit 1 if a record has expired.")] = False
    offline: Annotated[bool, arg("Fetch nothing.")] = False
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


def as_text(report: Health) -> str:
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
    return "\n".join([*lines, "Nothing to repair." if report.healthy else total])


@command(
    text=as_text, exit_code=lambda params, result: params.strict and result.counts["expired"] > 0
)
def doctor(request: Request, params: Doctor) -> Health:
    """What has expired, aged, gone unverified or lost its links.

    It changes nothing.
    """
    graph = request.snapshot(params.bundle_path).graph
    limits = health.Thresholds(params.expiring_days, params.unverified_days, params.aging_days)
    found = list(health.examine(graph, request.now, limits))
    groups = health.in_groups(found)
    return Health(
        bundle_path=request.bundle_as_given(params.bundle_path),
        checked_at=timestamp(request.now),
        record_count=len(graph.records),
        thresholds=limits,
        counts={group.check: group.count for group in groups},
        groups=groups,
        finding_count=len(found),
        anchor_resolvers=_resolvers(graph),
        healthy=not found,
    )


def _resolvers(graph: Graph) -> AnchorResolvers:
    hashed = [a for record in graph.records.values() for a in record.meta.anchors if a.hash]
    used = Counter(
        "span" if anchor.span else anchor.resolver or "regex"
        for anchor in hashed
        if anchor.symbol or anchor.span
    )
    old_side = sum(anchor.side == "old" for anchor in hashed)
    return AnchorResolvers(used.total(), used["tree-sitter"], used["regex"], used["span"], old_side)
