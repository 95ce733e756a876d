"""What one ADR or OKF concept says of itself: title, date, status and what it replaces."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from strauss_kb.core.format.text import flatten, slugify
from strauss_kb.core.format.vocabulary import CONCEPT_ID, TYPES
from strauss_kb.features.exchange.documents import wording
from strauss_kb.features.exchange.documents.markup import Markup, Section
from strauss_kb.features.exchange.documents.wording import Claim
from strauss_kb.features.exchange.formats.original import EXPORT_MARK, Original

MAX_SUMMARY = 400

# An OKF type is free text. Its last word that is known here decides; any other is a fact.
_TYPE_WORDS = {
    **{name: name for name in TYPES},
    "adr": "decision",
    "question": "open-question",
    **dict.fromkeys(("policy", "standard", "rule"), "constraint"),
    **dict.fromkeys(("api", "schema", "table", "dataset", "endpoint"), "contract"),
    **dict.fromkeys(("runbook", "playbook", "process", "skill", "workflow"), "flow"),
    **dict.fromkeys(("service", "system", "component"), "affected-system"),
    **dict.fromkeys(("note", "reference"), "source-note"),
}
_EXPORT_MARK = re.compile(rf"^{EXPORT_MARK}({CONCEPT_ID.pattern}) -->\s*\Z", re.M)
_TITLE_NUMBER = re.compile(r"(?:\[?ADR[-_ #]*\d+]?[.:]?|\d{1,5}[.:]|0\d+)\s+(?:[-–—:]\s+)?", re.I)
_FIELD = re.compile(r"[\W_]*([a-z][a-z _-]{1,24}?)[*_ ]*:[*_]*(?!//)\s*(.*)", re.I)
_STATUS_KEYS = ("strauss status", "status", "state", "adr status", "decision status")
_DATE_KEYS = ("date", "decision date", "decided", "created", "timestamp", "last updated", "updated")
_RELATION_KEY = re.compile(r"(?:strauss )?(super[sc]ede(?:s|d ?by)|replaces|replaced ?by)")
_METADATA_HEADINGS = ("metadata", "meta", "header", "details", "info")
_NOT_TITLES = (*_STATUS_KEYS, "date", "context", "decision", "title")


@dataclass(eq=False)
class Page:
    original: Original
    markup: Markup
    type: str
    slug: str
    title: str
    summary: str
    status: str  # as written
    written_date: str
    date: datetime | None
    claims: list[Claim]
    tags: list[str]
    exported_as: str | None
    is_record: bool

    @property
    def file(self) -> str:
        return self.original.file


def read_page(original: Original, *, typed: bool) -> Page:
    mark = _EXPORT_MARK.search(original.body)
    markup = Markup(original.body[: mark.start()] if mark else original.body)
    # An OKF concept keeps its facts in frontmatter, and its headings are all sections.
    heading, opening, sections = ("", [], markup.sections) if typed else _parts(markup)
    facts = _facts(original, opening, [] if typed else sections)
    title = flatten(" ".join(facts["title"][:1])) or flatten(heading)
    if not (typed or mark) and (number := _TITLE_NUMBER.match(title)):
        title = title[number.end() :]
    title = title or flatten(re.sub("[-_]", " ", original.name)) or original.file
    status_lines = next((facts[key] for key in _STATUS_KEYS if facts[key]), [])
    status_lines = [line for each in status_lines if (line := _without_undone(each))]
    dates = [line for key in _DATE_KEYS for line in facts[key]]
    dated_name = [original.number] if len(original.number) >= len("YYYYMMDD") else []
    readings = map(wording.date_in, [*dates, *dated_name, *status_lines])
    decides = any("decision" in each.heading.lower() for each in sections)
    name = original.stem if typed else original.name
    return Page(
        original,
        markup,
        type=_type_of(str(original.fields.get("type"))) if typed else "decision",
        slug=mark[1].partition(".")[2] if mark else slugify(name or title),
        title=title,
        summary=_summary(facts, sections) or title,
        status=flatten(wording.current_status(status_lines)),
        written_date=flatten(dates[0]) if dates else "",
        date=next(filter(None, readings), None),
        claims=list(_claims(facts, status_lines, markup)),
        tags=[tag for each in facts["tags"] for part in each.split(",") if (tag := flatten(part))],
        exported_as=mark[1] if mark else None,
        is_record=bool(typed or original.number or status_lines or decides),
    )


def _parts(markup: Markup) -> tuple[str, list[str], list[Section]]:
    """The title, the paragraphs around it, and the sections that follow."""
    before, *sections = markup.sections
    if not sections or _key(sections[0].heading) in _NOT_TITLES:
        return "", before.paragraphs, sections
    return sections[0].heading, before.paragraphs + sections[0].paragraphs, sections[1:]


def _facts(original: Original, opening: list[str], sections: list[Section]) -> dict[str, list[str]]:
    """Lines by key, from the first place that has the key. Deeper text is never metadata."""
    top = max(sections[0].level, 2) if sections else 0
    places = [_frontmatter(original), _labelled(opening)]
    for section in (each for each in sections if each.level <= top):
        key = _key(section.heading)
        if key in (*_STATUS_KEYS, *_DATE_KEYS, "title") or _RELATION_KEY.fullmatch(key):
            lines = _lines(section.paragraphs)
            places += [_labelled(section.paragraphs), [(key, line) for line in lines]]
        elif key in _METADATA_HEADINGS:
            places.append(_labelled(section.paragraphs))
        else:
            places.append(_labelled([section.heading]))
    facts: dict[str, list[str]] = defaultdict(list)
    for place in places:
        known = set(facts)
        for key, line in place:
            if key not in known and line.strip():
                facts[key].append(line[: wording.MAX_LINE])
    return facts


def _frontmatter(original: Original) -> list[tuple[str, str]]:
    return [
        (_key(key), str(item))
        for key, value in original.fields.items()
        for item in (value if isinstance(value, list) else [value])
        if item is not None and not isinstance(item, dict)
    ]


def _labelled(paragraphs: list[str]) -> list[tuple[str, str]]:
    """`Key: value` lines in any emphasis, and tables that run either way."""
    pairs: list[tuple[str, str]] = []
    for paragraph in paragraphs:
        lines = _lines([paragraph])
        rules = [line for line in lines if "|" in line and not line.strip("|:- ")]
        if not rules:
            pairs += [(_key(m[1]), m[2]) for line in lines if (m := _FIELD.fullmatch(line))]
            continue
        rows = [line.strip("|").split("|") for line in lines if line not in rules] or [[]]
        keys = [_key(cell) for cell in rows[0]]
        if len(keys) > 2 or {"status", "date"} <= set(keys) or "status" in keys[1:] or not keys[1:]:
            pairs += zip(keys, rows[-1], strict=False) if rows[1:] else []
        else:
            pairs += [(_key(row[0]), row[1]) for row in rows if row[1:]]
    return pairs


def _lines(paragraphs: list[str]) -> list[str]:
    """A line that ends in the middle of a claim is joined to the next."""
    text = re.sub(r"(?i)(\bby|cedes|sedes|\band|,)(:?) *\n", r"\1\2 ", "\n".join(paragraphs))
    return [line.strip()[: wording.MAX_LINE] for line in text.split("\n")]


def _key(text: str) -> str:
    return " ".join(re.findall(r"[a-z]+", text.lower()))


def _without_undone(line: str) -> str:
    """Less struck-out words, comments, tags, emoji codes and boxes that are not ticked."""
    return re.sub(r"~~.*?~~|<!--.*?-->|</?\w+[^>]*>|:\w+:|^\[ ].*|^\[[xX]]", "", line).strip()


def _claims(facts: dict[str, list[str]], status: list[str], markup: Markup) -> Iterator[Claim]:
    stated = [
        f"{match[1]} {line}"
        for key, lines in facts.items()
        if (match := _RELATION_KEY.fullmatch(key))
        for line in lines
    ]
    for line in (*status, *stated):
        yield from wording.claims_in(line, in_metadata=True)
    for section in markup.sections:
        claiming = [each for each in section.paragraphs if re.search("(?i)super[sc]ede", each)]
        for line in _lines(claiming):
            yield from wording.claims_in(_without_undone(line), in_metadata=False)


def _summary(facts: dict[str, list[str]], sections: list[Section]) -> str:
    context = (each for each in sections if re.search("context|problem", each.heading.lower()))
    others = (each for each in sections if _key(each.heading) not in (*_STATUS_KEYS, "date"))
    prose = (
        paragraph
        for section in (*context, *others)
        for paragraph in section.paragraphs
        if not paragraph.startswith(("|", "![", "Technical Story"))
    )
    if facts["description"]:
        return flatten(facts["description"][0])
    text = re.sub(r"\[([^]]*)]\([^)]*\)", r"\1", flatten(next(prose, "")[: wording.MAX_LINE]))
    return text if len(text) <= MAX_SUMMARY else text[:MAX_SUMMARY].rsplit(" ", 1)[0] + "…"


def _type_of(written: str) -> str:
    slug = slugify(written)
    words = (slug, *reversed(slug.split("-")))
    return next((_TYPE_WORDS[word] for word in words if word in _TYPE_WORDS), "fact")
