"""A record's markdown body: its sections, and the sentences and footnotes that end it."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

from strauss_kb.core.format.record import Link
from strauss_kb.core.format.text import flatten
from strauss_kb.core.format.vocabulary import CONCEPT_ID, RELS

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_PHRASES = "|".join(rel.phrase for rel in RELS.values())
_GENERATED_LINE = re.compile(rf"(?:{_PHRASES}) \[([^]]+)]\(\1\.md\)\.|\[\^[^]]+]: .*")
_CITATION = re.compile(rf"({CONCEPT_ID.pattern})\.md")
_LINK_TARGET = re.compile(rf"(?:\(\s*|]: *)<?{_CITATION.pattern}")
_UNDERLINE = re.compile(r"\S *\n(?:=+|-+) *$", re.M)
_FENCE = re.compile(r" {0,3}(`{3,}|~{3,})")


def is_generated_line(line: str) -> bool:
    return _GENERATED_LINE.fullmatch(line) is not None


def link_sentence(rel: str, target: str) -> str:
    return f"{RELS[rel].phrase} [{target}]({target}.md)."


def link_sentences(links: Iterable[Link]) -> list[str]:
    return [link_sentence(link.rel, link.target) for link in links if link.rel in RELS]


def footnote(source_id: str, text: str) -> str:
    return f"[^{flatten(source_id).replace('[', '(').replace(']', ')')}]: {flatten(text)}"


def with_blocks(body: str, blocks: Iterable[str], newline: str = "\n") -> str:
    added = [block.replace("\r\n", "\n").replace("\n", newline) for block in blocks]
    kept = body.rstrip("\r\n")
    return (newline * 2).join(filter(None, [kept, *added])) + newline if added else body


def without_lines(body: str, lines: Iterable[str]) -> str:
    """Drop each line, and the blank line before it when it was a block of its own."""
    for line in map(re.escape, lines):
        block = rf"(?:^\r?\n)?^{line}(?:\r?\n|\Z)(?=\r?\n|\Z)"
        body = re.sub(rf"{block}|^{line}\r?\n", "", body, flags=re.M)
    return body


def sections(body: str) -> dict[str, str]:
    """Each `## ` heading's text, less link sentences and footnotes. Text before any is under ""."""
    found: dict[str, list[str]] = {"": []}
    lines, fence = found[""], ""
    for line in _with_hash_headings(body).split("\n"):
        if mark := _FENCE.match(line):
            fence = "" if fence and mark[1].startswith(fence) else fence or mark[1]
        if not fence and line.startswith("## "):
            lines = found.setdefault(line[3:].strip(), [])
        elif fence or not is_generated_line(line):
            lines.append(line)
    return {heading: text for heading in found if (text := "\n".join(found[heading]).strip())}


def _with_hash_headings(body: str) -> str:
    """An imported record may underline its headings."""
    if not _UNDERLINE.search(body):  # parsing costs a hundred times this check
        return body
    lines = body.split("\n")
    for opening, text in reversed(list(pairwise(commonmark().parse(body)))):
        if opening.markup in ("=", "-") and opening.type == "heading_open" and opening.map:
            marks = "#" * int(opening.tag[1])
            lines[slice(*opening.map)] = [f"{marks} {flatten(text.content)}"]
    return "\n".join(lines)


def citations(body: str, ignore: set[str]) -> list[str]:
    """Ids that the prose links to. Code spans and code blocks do not count."""
    if set(_LINK_TARGET.findall(body)) <= ignore:  # parsing costs a hundred times this check
        return []
    hrefs = (
        str(token.attrs["href"])
        for block in commonmark().parse(body)
        for token in block.children or ()
        if token.type == "link_open"
    )
    cited = (match[1] for href in hrefs if (match := _CITATION.fullmatch(href)))
    return [target for target in dict.fromkeys(cited) if target not in ignore]


@cache
def commonmark() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt()
