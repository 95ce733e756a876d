"""Records and their edges as a Mermaid diagram, fenced so that a pull request draws it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from strauss_kb.core.format.text import flatten
from strauss_kb.core.format.vocabulary import Standing

# GitHub refuses a diagram of over 500 edges or 50,000 characters.
MAX_NODES = 100
MAX_EDGES = 300
_MAX_TITLE = 60
_STYLES: dict[Standing, str] = {
    "current": "stroke:#2da44e",
    "open": "stroke:#bf8700",
    "unsettled": "stroke:#bf8700,stroke-dasharray:4",
    "rejected": "stroke:#cf222e",
    "superseded": "stroke:#8c959f,stroke-dasharray:4",
}


class Node(NamedTuple):
    id: str
    title: str | None
    standing: Standing
    drifted: bool = False


def diagram(nodes: Sequence[Node], edges: Iterable[tuple[str, str, str]], left_out: int = 0) -> str:
    """The first node is the root. An edge is (source, target, label)."""
    names = {node.id: f"n{number}" for number, node in enumerate(nodes[:MAX_NODES])}
    drawn = [edge for edge in dict.fromkeys(edges) if edge[0] in names and edge[1] in names]
    lines = [
        *(f'{names[node.id]}["{_label(node)}"]' for node in nodes[:MAX_NODES]),
        *(f'{names[a]} -->|"{_inert(label)}"| {names[b]}' for a, b, label in drawn[:MAX_EDGES]),
        *(f"style {names[node.id]} {_STYLES[node.standing]}" for node in nodes[:MAX_NODES]),
        "style n0 stroke-width:3px",
    ]
    cuts = {"records": left_out + len(nodes) - len(names), "edges": len(drawn[MAX_EDGES:])}
    if cut := ", ".join(f"{what} {count}" for what, count in cuts.items() if count):
        lines.append(f'more(["not drawn: {cut}"])')
    return "\n".join(["```mermaid", "flowchart LR", *(f"  {line}" for line in lines), "```"]) + "\n"


def _label(node: Node) -> str:
    title = flatten(node.title or "")
    title = title if len(title) <= _MAX_TITLE else title[: _MAX_TITLE - 1] + "…"
    standing = node.standing + (", drifted" if node.drifted else "")
    return "<br/>".join(_inert(line) for line in (title, node.id, standing) if line)


def _inert(text: str) -> str:
    """Mermaid reads markup in a label, so all but the plainest characters become entities."""
    return "".join(c if c.isalnum() or c in " .,-_?" else f"#{ord(c)};" for c in text)
