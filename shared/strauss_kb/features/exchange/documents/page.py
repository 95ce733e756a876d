"""What one ADR or OKF concept says of itself: title, date, status and what it replaces."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from strauss_kb.core.format.text import flatten, slugify
from strauss_kb.core.format.vocabulary import CONCEPT_ID, TYPES
from strauss_kb.features.exchange.documents import facts
from strauss_kb.features.exchange.documents.dates import date_in, without_dates
from strauss_kb.features.exchange.documents.facts import Place, lines_of
from strauss_kb.features.exchange.documents.markup import Markup, Section
from strauss_kb.features.exchange.documents.replacements import ReplacementClaim, claims_in
from strauss_kb.features.exchange.documents.statuses import (
    Stated,
    is_menu,
    says_it_ended,
    stated_status,
)
from strauss_kb.features.exchange.documents.wording import (
    ENDED,
    MAX_LINE,
    StatusWords,
    fold,
    key_of,
    pattern,
    phrases,
)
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
_TITLE_NUMBER = re.compile(
    r"\[?(?P<prefix>(?:[A-Z]{2,6}[-_ #]*){1,3}|(?i:adr)[-_ #]*)?"
    r"(?P<number>\d{1,5})]?(?P<stop>[.:)])?\s+(?:[-–—:]+\s+)?"
)
_IN_TITLE = re.compile(r"^\W*\[([^]]+)]|[\[(]([^][()]+)[])]\W*$|^([^:]+):|\s[-–—]\s([^-–—]+)$")
_NOT_A_TITLE = r"<status>|<date>|<title>|<context>(?: and problem statement)?|<decision>"


@dataclass(eq=False)
class Page:
    original: Original
    markup: Markup
    type: str
    slug: str
    title: str
    prefix: str  # the RFC of RFC-7
    summary: str
    status: Stated
    dates: list[str]  # as written, the likeliest first
    claims: list[ReplacementClaim]
    tags: list[str]
    exported_as: str | None
    is_record: bool

    @property
    def file(self) -> str:
        return self.original.file


def read_page(original: Original, words: StatusWords, *, typed: bool) -> Page:
    mark = _EXPORT_MARK.search(original.body)
    markup = Markup(original.body[: mark.start()] if mark else original.body)
    # An OKF concept keeps its facts in frontmatter, and its headings are all sections.
    heading, opening, sections = ("", [], markup.sections) if typed else _parts(markup)
    places = facts.places_of(original.fields, opening, [] if typed else sections)
    title = next(iter(_first(places, phrases("title").__contains__)), "")
    title, prefix = title or (heading if mark else markup.plain(heading)), ""
    if not (typed or mark):
        title, prefix = _without_number(title, original)
    title = flatten(title) or flatten(re.sub("[-_]", " ", original.name)) or original.file
    fields = list(_status_fields(places, words))
    if mark:  # what the text said before it was exported may no longer hold
        fields, remarks = fields[-1:], []
    elif typed:
        remarks = list(_flags(places, words))
    else:
        fields = fields or list(filter(None, [_dated_steps(places, words)]))
        fields += filter(None, [facts.badges_in(opening, words), _status_folders(original, words)])
        remarks = [*_flags(places, words), *_remarks(heading or title, opening, sections, words)]
    claims = list(_claims(places, fields, [] if mark else remarks, markup, words))
    decides = any(pattern("<decision>").search(fold(each.heading)) for each in sections)
    name = original.stem if typed else original.name
    tags = _first(places, "tags".__eq__)
    return Page(
        original,
        markup,
        type=_type_of(str(original.fields.get("type"))) if typed else "decision",
        slug=mark[1].partition(".")[2] if mark else slugify(name or title),
        title=title,
        prefix=prefix or original.prefix,
        summary=_summary(places, sections) or title,
        status=stated_status(fields, remarks, claims, words),
        dates=_dates(places, fields, original, words),
        claims=claims,
        tags=[tag for each in tags for part in each.split(",") if (tag := flatten(part))],
        exported_as=mark[1] if mark else None,
        is_record=bool(typed or original.number or fields or decides),
    )


def _parts(markup: Markup) -> tuple[str, list[str], list[Section]]:
    """The title, the paragraphs around it, and the sections that follow."""
    before, *sections = markup.sections
    if not sections or pattern(_NOT_A_TITLE).fullmatch(key_of(sections[0].heading)):
        return "", before.paragraphs, sections
    first, *rest = sections
    return first.heading[:MAX_LINE], before.paragraphs + first.paragraphs, rest


def _without_number(title: str, original: Original) -> tuple[str, str]:
    """And the number's prefix. "12 factors" and "ISO 8601 dates" keep their numbers."""
    if not (match := _TITLE_NUMBER.match(title)):
        return title, ""
    prefix = key_of(match["prefix"] or "").rpartition(" ")[2]
    is_own = original.number.isdigit() and int(original.number) == int(match["number"])
    is_marked = match["stop"] or match["number"].startswith("0")
    if is_own or prefix == "adr" or (is_marked and not prefix):
        return title[match.end() :], prefix
    return title, ""


def _first(places: list[Place], fits: Callable[[str], bool]) -> list[str]:
    """The lines of the first place that has such a key."""
    found = ([line for key, line in place if fits(key) and line.strip()] for place in places)
    return next(filter(None, found), [])


def _status_fields(places: list[Place], words: StatusWords) -> Iterator[list[str]]:
    for place in places:
        written = _first([place], facts.is_status_key)
        # A status that is all struck out is still stated, so that none is assumed for it.
        struck = [f"not {line}" for line in written if re.match("~~|<(?:del|s|strike)>", line)]
        if lines := list(filter(None, (facts.as_words(each, words) for each in written))) or struck:
            yield lines


def _dated_steps(places: list[Place], words: StatusWords) -> list[str]:
    """A status and its date under any label, as in `Changed: Accepted (2021-05-20)`."""
    lines = (facts.as_words(line, words) for place in places for _, line in place)
    return [
        each
        for each in lines
        if words.meaning(key_of(without_dates(fold(each)))) and date_in(each, day_first=True)
    ]


def _status_folders(original: Original, words: StatusWords) -> list[str]:
    return [name for name in Path(original.file).parts[:-1] if words.meaning(name)]


def _flags(places: list[Place], words: StatusWords) -> Iterator[str]:
    """`deprecated: true`, `superseded: ADR-7` and `withdrawn: 2021-05-20`."""
    for key, line in (pair for place in places for pair in place):
        if words.meaning(key) in ENDED and re.search(r"^(?:true|yes)$|\d", line, re.I):
            yield f"{key}: {line}"


def _remarks(
    title: str, opening: list[str], sections: list[Section], words: StatusWords
) -> Iterator[str]:
    """A mark in the title, a banner, or a sentence, which says that the page has ended."""
    marks = [part for match in _IN_TITLE.finditer(title) for part in match.groups() if part]
    banners = [*marks, *lines_of(opening)]
    banners += [each.heading for each in sections[:1] if key_of(each.heading) != "rejected"]
    for line in (facts.as_words(each, words) for each in banners):
        if says_it_ended(line, words, is_banner=True):
            yield line
    for section in sections:
        of_itself = [each for each in section.paragraphs if pattern("<this>").search(fold(each))]
        for line in lines_of(of_itself):
            for sentence in re.split(r"(?<=[a-z]\.) ", facts.as_words(line, words)):
                if says_it_ended(sentence, words, is_banner=False):
                    yield sentence


def _claims(
    places: list[Place],
    fields: list[list[str]],
    remarks: list[str],
    markup: Markup,
    words: StatusWords,
) -> Iterator[ReplacementClaim]:
    stated = [
        f"{relation}: {facts.as_words(line, words)}"
        for place in places
        for key, line in place
        if (relation := facts.relation_in(key))
    ]
    for line in (*(line for lines in fields for line in lines), *stated, *remarks):
        if not is_menu(line, words):
            yield from claims_in(line, in_metadata=True)
    claiming = pattern("<successor>|<replaces>")
    for section in markup.sections:
        for line in lines_of(section.paragraphs):
            if claiming.search(fold(line)) and not is_menu(line, words):
                yield from claims_in(facts.as_words(line, words), in_metadata=False)


def _dates(
    places: list[Place], fields: list[list[str]], original: Original, words: StatusWords
) -> list[str]:
    order = {key: at for at, key in enumerate(phrases("date"))}
    labelled = [pair for place in places for pair in place if facts.is_date_key(pair[0])]
    labelled.sort(key=lambda pair: ("updated" in pair[0], order.get(pair[0], len(order))))
    others = [original.number] if len(original.number) >= len("YYYYMMDD") else []
    others += (line for lines in fields for line in lines)
    others += (line for place in places for key, line in place if words.meaning(key))
    dated = [each for each in others if date_in(each, day_first=True)]
    return [flatten(line) for _, line in labelled if line.strip()] + dated


def _summary(places: list[Place], sections: list[Section]) -> str:
    if description := _first(places, "description".__eq__):
        return flatten(description[0])
    context = (each for each in sections if pattern("<context>").search(fold(each.heading)))
    others = (e for e in sections if not pattern("<status>|<date>").fullmatch(key_of(e.heading)))
    prose = (
        paragraph
        for section in (*context, *others)
        for paragraph in section.paragraphs
        if not paragraph.startswith(("|", "![", "Technical Story"))
    )
    text = re.sub(r"\[([^]]*)]\([^)]*\)", r"\1", flatten(next(prose, "")[:MAX_LINE]))
    return text if len(text) <= MAX_SUMMARY else text[:MAX_SUMMARY].rsplit(" ", 1)[0] + "…"


def _type_of(written: str) -> str:
    slug = slugify(written)
    words = (slug, *reversed(slug.split("-")))
    return next((_TYPE_WORDS[word] for word in words if word in _TYPE_WORDS), "fact")
