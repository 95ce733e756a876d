"""Rules in the files that instruct contributors and agents, where they name a file or symbol."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from posixpath import dirname, join, normpath

from strauss_kb.core.codemap.definitions import only_definition
from strauss_kb.core.format.anchor import Anchor
from strauss_kb.core.format.text import flatten
from strauss_kb.features.suggesting.claims import Claim, gives_reason, sentences_of, title_of
from strauss_kb.features.suggesting.cues import INSTRUCTION, RULE
from strauss_kb.features.suggesting.lead import Lead
from strauss_kb.features.suggesting.project import Project

MAX_ANCHORS = 3
_WORTH, _WORTH_WITH_REASON = 8.0, 10.0

_GUIDE = re.compile(
    # Below the root, an `agents.md` in small letters is a page of the product's manual.
    r"^(?:agents?|claude|gemini)\.md$|(?:^|/)(?:(?:(?-i:AGENTS?|CLAUDE|GEMINI)"
    r"|contributing|conventions|hacking|develop(?:ing|ers|ment)"
    r"|architecture|style(?:[_-]?guide)?|[\w-]+[.-]instructions)(?:\.(?:md|markdown|rst|txt|adoc))?"
    r"|\.(?:cursor|windsurf|cline)rules|\.(?:cursor|claude|windsurf)/rules/.+\.mdc?)$",
    re.I,
)
_NAMED = re.compile(r"`+([^`\s]+)`+|\]\(([^)#\s]+)|(?<![\w/.:])([\w.-]*\w(?:/[\w./-]+|\.[a-z]+\b))")
_SYMBOL = re.compile(r"[A-Za-z_]\w*(?:(?:\.|::)\w+)*")
_BOLD = re.compile(r"(?<![\w/`])\*\*(.+?)\*\*")
_LINK = re.compile(r"\[([^\]]+)\]\([^)]*\)")
# What a rule only mentions: an example, or a page to read.
_MENTION = re.compile(
    r"\(e\.g\.[^)]*\)|\[[^\]]+\]\([^)]*\.(?:md|rst)\b[^)]*\)|(?<!\S)[\w/-]+\.md\b"
)


def from_guides(project: Project, path: str) -> Iterator[Lead]:
    if not _GUIDE.search(path):
        return
    for line, paragraph in _paragraphs(project.source(path).text.removeprefix("\ufeff")):
        written = sentences_of(_BOLD.sub(r"\1", paragraph))
        plain = [_LINK.sub(r"\1", each) for each in written]
        for at, sentence in enumerate(plain):
            names = ["".join(groups) for groups in _NAMED.findall(_MENTION.sub("", written[at]))]
            title = title_of(sentence, least_words=3)
            if not (names and title and (RULE.search(title) or INSTRUCTION.search(title))):
                continue
            why = next(filter(gives_reason, plain[at : at + 2]), None)
            claim = Claim(
                "constraint", title, why or sentence, _WORTH_WITH_REASON if why else _WORTH
            )
            quote = sentence if why in (None, sentence) else f"{sentence} {why}"
            yield Lead(claim, quote, path, line, 1, partial(_anchors, project, path, names))


def _paragraphs(text: str) -> Iterator[tuple[int, str]]:
    """With their line numbers. A list item is one, and a heading or a block of code is not."""
    from markdown_it import MarkdownIt

    tokens = MarkdownIt().enable("table").parse(text)
    for opening, token in pairwise(tokens):
        if opening.type == "paragraph_open" and token.map:
            yield token.map[0] + 1, flatten(token.content)


def _anchors(project: Project, guide: str, names: list[str]) -> list[Anchor]:
    found = (_file(project, guide, name) or _symbol(project, name) for name in names)
    return list(dict.fromkeys(filter(None, found)))[:MAX_ANCHORS]


def _file(project: Project, guide: str, name: str) -> Anchor | None:
    """A file or folder, from the guide's folder or the root, or the only file of that name."""
    files = project.map.files
    for path in (normpath(join(dirname(guide), name)), normpath(name).lstrip("/")):
        if path in files or ("/" in name and any(f.startswith(f"{path}/") for f in files)):
            return Anchor(path)
    alike = [path for path in project.files if path.endswith(f"/{name}")]
    return Anchor(alike[0]) if len(alike) == 1 and "." in name else None


def _symbol(project: Project, name: str) -> Anchor | None:
    """The only definition of that name. A plain word counts only with brackets after it."""
    if not _SYMBOL.fullmatch(bare := name.removesuffix("()")) or (
        name.isalpha() and name.islower()
    ):
        return None
    chain = tuple(re.split(r"\.|::", bare))
    sources = map(project.source, project.code)
    return only_definition(chain, [each for each in sources if chain[-1] in each.text])
