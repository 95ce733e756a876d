"""A record's body as HTML that can run nothing and load nothing."""

import re
from collections.abc import Container, Sequence
from functools import cache
from html import escape
from typing import Any
from urllib.parse import quote, unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.footnote import footnote_plugin

from strauss_kb.core.format.body import footnote, link_sentences
from strauss_kb.core.format.record import Record

_EXTERNAL = re.compile(r"https?://|mailto:", re.I)
_RECORD_FILE = re.compile(r"(?:\./)?([^/#]+)\.md(?:#.*)?")


def body_html(record: Record, ids: Container[str]) -> str:
    """Less what the page shows elsewhere: link sentences, uncited sources, a lone why."""
    meta = record.meta
    footnotes = (footnote(source.id, source.title or source.resource) for source in meta.sources)
    uncited = (line for line in footnotes if record.body.count(line.partition(": ")[0]) == 1)
    shown_elsewhere = {*link_sentences(meta.links), *uncited}
    text = "\n".join(line for line in record.body.split("\n") if line not in shown_elsewhere)
    html: str = "" if text.strip() == meta.description else _markdown().render(text, {"ids": ids})
    return html


@cache
def _markdown() -> MarkdownIt:
    markdown = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    # Left where they are written, since those moved to the end are dropped unless they are cited.
    markdown.use(footnote_plugin, inline=False, move_to_end=False)
    markdown.add_render_rule("footnote_ref", _citation)
    for rule in ("footnote_reference_open", "footnote_reference_close"):
        markdown.add_render_rule(rule, _footnote)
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


def _citation(_: Any, tokens: Sequence[Token], at: int, *__: Any) -> str:
    """A button, since a link to `#note` would be taken for another view."""
    return f'<button type="button" class="cite">{escape(tokens[at].meta["label"])}</button>'


def _footnote(_: Any, tokens: Sequence[Token], at: int, *__: Any) -> str:
    if tokens[at].nesting < 0:
        return "</div></div>\n"
    return f'<div class="footnote" tabindex="-1"><b>{escape(tokens[at].meta["label"])}</b> <div>'


def _cell(_: Any, tokens: Sequence[Token], at: int, *__: Any) -> str:
    """Alignment as a class, since the page's policy forbids `style` attributes."""
    side = str(tokens[at].attrs.get("style", "left")).removeprefix("text-align:")
    return f'<{tokens[at].tag} class="{side}">'


def _heading(_: Any, tokens: Sequence[Token], at: int, *__: Any) -> str:
    """The record's title is the page's only first-level heading."""
    tag = tokens[at].tag.replace("h1", "h2")
    return f"<{tag}>" if tokens[at].nesting > 0 else f"</{tag}>\n"
