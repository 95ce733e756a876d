"""A brief's sections, their markdown, and fitting them to a budget."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from strauss_kb.core.drift.notes import Note
from strauss_kb.core.format.text import flatten, headline
from strauss_kb.core.graph.budget import text_tokens
from strauss_kb.core.verb.command import Result
from strauss_kb.core.verb.open_work import Work

DEFAULT_BUDGET = 2000


class Drifted(Result):
    concept_id: str
    what: str
    bundle_path: str | None = None

    def __str__(self) -> str:
        bundle = f" (in {flatten(self.bundle_path)})" if self.bundle_path else ""
        return f"- {self.concept_id}{bundle}: {self.what}"


class CodeFile(Result):
    file: str
    count: int | None = None

    def __str__(self) -> str:
        return f"- {flatten(self.file)}" + (f" ({self.count})" if self.count else "")


class RecentCommit(Result):
    commit: str
    date: str
    subject: str

    def __str__(self) -> str:
        return f"- {self.commit[:10]} {self.date[:10]} {headline(self.subject)}"


class Cut(Result):
    section: str
    omitted: int


class Brief(Result):
    targets: list[str]
    summary: str
    open: list[Note]
    in_force: list[Note]
    rejected: list[Note]
    drift: list[Drifted]
    dependants: list[Note]
    importers: list[CodeFile]
    co_changed: list[CodeFile]
    tests: list[CodeFile]
    busiest: list[CodeFile]
    commits: list[RecentCommit]
    cuts: list[Cut]
    work: list[Work] = []


class Section(NamedTuple):
    heading: str
    most: int | None = None  # for each DEFAULT_BUDGET of budget


# In order of importance, which is also the order in which the budget is spent.
SECTIONS = {
    "open": Section("Open risks and questions"),
    "in_force": Section("In force"),
    "work": Section("Open work", 15),
    "rejected": Section("Rejected here"),
    "drift": Section("Drift"),
    "dependants": Section("Records that depend on these"),
    "importers": Section("Imported by", 15),
    "co_changed": Section("Changes together with (commits)", 10),
    "tests": Section("Tests", 10),
    "busiest": Section("Busiest files (commits)", 10),
    "commits": Section("Recent commits", 5),
}
_KEYS = dict(zip(Brief.__struct_fields__, Brief.__struct_encode_fields__, strict=True))


class Offer(NamedTuple):
    """A section's items, made only as far as they are taken."""

    total: int
    items: Iterable[Any]


def fitted(targets: list[str], summary: str, offers: dict[str, Offer], budget: int) -> Brief:
    """Room for naming every cut is set aside first."""
    sections: dict[str, Any] = {name: [] for name in SECTIONS}
    cuts = {name: Cut(_KEYS[name], offers[name].total) for name in SECTIONS if name in offers}
    brief = Brief(targets, summary, **sections, cuts=[cut for cut in cuts.values() if cut.omitted])
    room = budget - text_tokens(as_markdown(brief))
    for name, cut in cuts.items():
        heading, most = SECTIONS[name]
        for item in offers[name].items:
            cost = text_tokens(f"{item}\n" if sections[name] else f"\n## {heading}\n{item}\n")
            if most and len(sections[name]) >= most * max(1, budget // DEFAULT_BUDGET):
                break
            if (room := room - cost) < 0:
                break
            sections[name].append(item)
            cut.omitted -= 1
    brief.cuts = [cut for cut in brief.cuts if cut.omitted]
    return brief


def as_markdown(brief: Brief) -> str:
    return "\n".join(_lines(brief)) + "\n"


def _lines(brief: Brief) -> Iterator[str]:
    yield f"# Brief: {headline(', '.join(brief.targets)) or 'this repository'}"
    yield brief.summary
    for name, section in SECTIONS.items():
        if items := getattr(brief, name):
            yield from ("", f"## {section.heading}", *map(str, items))
    if brief.cuts:
        cuts = ", ".join(f"{cut.section} {cut.omitted}" for cut in brief.cuts)
        yield f"\nLeft out: {cuts}. Double --budget, or ask about less."
