"""A record's markdown body: its sections, and the sentences and footnotes that end it."""

import re
from collections.abc import Iterable, Mapping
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
_SPAN_OR_LINK = re.compile(
    r"(?<!`)(?P<ticks>`{1,3})(?!`).*?(?P=ticks)"
    r"|(?P<lead>(?:\[(?P<text>[^][]*))?](?:\(|:) *<?(?:\./)?)"
    rf"(?P<id>{CONCEPT_ID.pattern})(?=\.md(?![\w.-]))"
)
_MARKUP = re.compile(r"[\s*_\\]+")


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


def with_links_renamed(body: str, renamed: Mapping[str, str]) -> str:
    """A link's text follows if it was the id. Code spans and fenced blocks stay as they are."""
    if not any(f"{old}.md" in body for old in renamed):
        return body

    def mended(found: re.Match[str]) -> str:
        if (new := renamed.get(found["id"])) is None:
            return found[0]
        names_it = (found["text"] or "").strip("`") == found["id"] and "](" in found["lead"]
        return (found["lead"].replace(found["id"], new) if names_it else found["lead"]) + new

    lines, fence = [], ""
    for line in body.split("\n"):
        fence = _fence_after(line, fence)
        lines.append(line if fence else _SPAN_OR_LINK.sub(mended, line))
    return "\n".join(lines)


def reworded(body: str, title: tuple[str, str], why: tuple[str, str]) -> str:
    """Each pair is the old text and the new. A copy is a section that opens with it, in whole
    paragraphs, however a formatter has wrapped it.
    """
    newline = "\r\n" if "\r\n" in body else "\n"
    parts = re.split(r"(\A\s*(?:## .*\n\s*)?|(?<=\n)## .*\n\s*)", body)
    for at in range(1, len(parts), 2):
        heading = parts[at].strip()
        copies = (why, title) if heading in ("", "## Rationale") else (title, why)
        for old, new in copies:
            if end := _copy_ends(parts[at + 1], old):
                if new != old:
                    parts[at + 1] = newline.join(new.splitlines()) + parts[at + 1][end:]
                break
    return "".join(parts)


def _copy_ends(text: str, copied: str) -> int:
    rest, start = _MARKUP.sub("", copied), 0
    for gap in re.finditer(r"\r?\n(?:\r?\n|\Z)|\Z", text):
        paragraph = _MARKUP.sub("", text[start : gap.start()])
        if not rest or not rest.startswith(paragraph):
            break
        if not (rest := rest.removeprefix(paragraph)):
            return gap.start()
        start = gap.end()
    return 0


def _fence_after(line: str, fence: str) -> str:
    if mark := _FENCE.match(line):
        return "" if fence and mark[1].startswith(fence) else fence or mark[1]
    return fence


def sections(body: str) -> dict[str, str]:
    """Each `## ` heading's text, less link sentences and footnotes. Text before any is under ""."""
    found: dict[str, list[str]] = {"": []}
    lines, fence = found[""], ""
    for line in _with_hash_headings(body).split("\n"):
        fence = _fence_after(line, fence)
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
