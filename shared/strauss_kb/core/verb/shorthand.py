"""Writing a record with flags instead of JSON."""

import os
import re
from collections.abc import Mapping
from typing import Annotated, Any

from strauss_kb.core.format.anchor import Anchor, Span, Text
from strauss_kb.core.format.compose import NewLink
from strauss_kb.core.format.shapes import convert, plain
from strauss_kb.core.format.text import flatten, slugify
from strauss_kb.core.format.vocabulary import Confidence, Materiality
from strauss_kb.core.verb.command import Shorthand, arg
from strauss_kb.core.verb.request import Request
from strauss_kb.errors import KbError

AnchorWords = Annotated[
    list[Text],
    arg(
        "Code it is about: FILE, FILE#SYMBOL, FILE:START-END, FOLDER/ or a glob.",
        flag="anchor",
        completes="path",
    ),
]


class _CommonFlags(Shorthand, kw_only=True):
    title: Annotated[Text, arg("The claim, in one line. With flags, standard input is not read.")]
    why: Annotated[Text, arg("What breaks if this is wrong.")]
    slug: Annotated[Text | None, arg("The id's second half. Default: from the title.")] = None
    anchors: AnchorWords = []
    tags: Annotated[list[Text], arg("A label.", flag="tag")] = []
    links: Annotated[
        list[Text], arg("REL:ID, such as depends_on:fact.x.", flag="link", completes="link")
    ] = []
    supersedes: Annotated[
        list[Text], arg("The id of a record that this one replaces.", completes="id")
    ] = []
    stale_after: Annotated[Text | None, arg("When to stop trusting it: YYYY-MM-DD.")] = None
    owner: Annotated[Text | None, arg("Who answers for it.")] = None
    materiality: Annotated[Materiality | None, arg("How much it matters.")] = None
    confidence: Annotated[Confidence | None, arg("How sure you are.")] = None

    def as_input(self, request: Request, arguments: Mapping[str, Any]) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__struct_fields__} | {
            "slug": self.slug or slugify(self.title),
            "anchors": plain([parse_anchor(request, word) for word in self.anchors]),
            "links": plain([parse_link(word) for word in self.links]),
        }


class DecisionFlags(_CommonFlags, kw_only=True):
    alternative: Annotated[str, arg("What was rejected, and why.")] = ""
    impact: Annotated[str, arg("What follows from the decision.")] = ""


class RecordFlags(_CommonFlags, kw_only=True):
    sections: Annotated[
        list[Text], arg("HEADING=TEXT; `strauss-kb types` lists the headings.", flag="section")
    ] = []

    def as_input(self, request: Request, arguments: Mapping[str, Any]) -> dict[str, Any]:
        sections: dict[str, str] = {}
        for word in self.sections:
            heading, equals, text = word.partition("=")
            if not equals or heading in sections:
                problem = f"give each section once, as HEADING=TEXT, not {word[:80]!r}"
                raise KbError("invalid-input", f"--section: {problem}")
            sections[heading] = text
        if arguments.get("type") == "decision":
            sections = {"Decision": flatten(self.title), "Rationale": self.why} | sections
        return super().as_input(request, arguments) | {"sections": sections}


def parse_anchor(request: Request, word: str) -> Anchor:
    """A `#` in a real file's name is no symbol."""
    if lines := re.fullmatch(r"(.+)(?::|#L)([1-9]\d{0,8})(?:-L?([1-9]\d{0,8}))?", word):
        span = Span(int(lines[2]), int(lines[3] or lines[2]))
        return Anchor(request.repo_path(_meant(request, lines[1])), span=span)
    cuts = [mark.start() for mark in re.finditer("#", word)] + [len(word)]
    cut = next(
        (cut for cut in cuts if request.path(_meant(request, word[:cut])).is_file()), cuts[0]
    )
    if not word[:cut]:
        raise KbError("invalid-input", f"{word!r} names no file; write FILE#SYMBOL")
    path, symbol = request.repo_path(_meant(request, word[:cut])), word[cut + 1 :] or None
    return Anchor(f"{path}/" if word.endswith("/") and not symbol else path, symbol)


def _meant(request: Request, path: str) -> str:
    """From the caller's directory, unless it exists only from the root, as answers spell it."""
    roots = (request.workspace, request.code_root)
    from_root = next((r / path for r in roots if os.path.lexists(r / path)), None)
    pasted = not path.startswith(("./", "../")) and not os.path.lexists(request.path(path))
    return str(from_root) if pasted and from_root else path


def parse_link(word: str) -> NewLink:
    parts = re.fullmatch(r"([^:= ]+)[:= ](.+)", word)
    if not parts:
        raise KbError("invalid-input", f"write a link as REL:ID, not {word[:80]!r}")
    return convert({"rel": parts[1], "target": parts[2]}, NewLink, "link")
