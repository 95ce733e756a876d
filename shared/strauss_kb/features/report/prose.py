"""A record's body as HTML that can run nothing and load nothing."""

import re
from collections.abc import Container, Sequence
from functools import cache
from html import escape
from typing import Any
from urllib.parse import quote, unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token

from strauss_kb.core.format.body import footnote, link_sentences
from strauss_kb.core.format.record import Record

_EXTERNAL = re.compile(r"https?://|mailto:", re.I)
_RECORD_FILE = re.compile(r"(?:\./)?([^/#]+)\.md(?:#.*)?")


def body_html(record: Record, ids: Container[str]) -> str:
    """Less what the page shows from the frontmatter: link sentences, footnotes, a lone why."""
    meta = record.meta
    footnotes = (footnote(source.id, source.title or source.resource) for source in meta.sources)
    shown_elsewhere = {*link_sentences(meta.links), *footnotes}
    text = "\n".join(line for line in record.body.split("\n") if line not in shown_elsewhere)
    html: str = "" if text.strip() == meta.description else _markdown().render(text, {"ids": ids})
    return html


@cache
def _markdown() -> MarkdownIt:
    markdown = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    markdown.add_render_rule("link_open", _link)
    markdown.add_render_rule("image", _image)
    for rule in ("th_open", "td_open"):
        markdown.add_render_rule(rule, _cell)
    for rule in ("heading_open", "heading_close"):
        markdown.add_render_rule(rule, _heading)
    return markdown


def _link(_: Any, tokens: Sequence[Token], at: int, __: Any, env: dict[str, Any]) -> str:
    href = str(tokens[at].attrs["href"])
    if _EXTERNAL.match(href):
        return f'<a href="{escape(href)}" target="_blank" rel="noopener noreferrer">'
    file = _RECORD_FILE.fullmatch(unquote(href))
    if file and file[1] in env["ids"]:
        return f'<a href="#/record/{quote(file[1])}">'
    return f'<a title="{escape(href)}">'  # the page travels alone, so a path leads nowhere


def _image(_: Any, tokens: Sequence[Token], at: int, *__: Any) -> str:
    source, words = escape(str(tokens[at].attrs["src"])), escape(tokens[at].content)
    return f'<span class="image" title="{source}">{words or source}</span>'


def _cell(_: Any, tokens: Sequence[Token], at: int, *__: Any) -> str:
    """Alignment as a class, since the page's policy forbids `style` attributes."""
    side = str(tokens[at].attrs.get("style", "left")).removeprefix("text-align:")
    return f'<{tokens[at].tag} class="{side}">'


def _heading(_: Any, tokens: Sequence[Token], at: int, *__: Any) -> str:
    """The record's title is the page's only first-level heading."""
    tag = tokens[at].tag.replace("h1", "h2")
    return f"<{tag}>" if tokens[at].nesting > 0 else f"</{tag}>\n"
