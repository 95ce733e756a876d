"""Making users' text safe to place in a line, a name or a report."""

import re
import unicodedata
from collections.abc import Collection
from itertools import islice

from strauss_kb.core.format.vocabulary import CONCEPT_ID

MAX_TITLE_SHOWN = 200
MAX_DERIVED_SLUG = 60

CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_REPORT_HEADING = re.compile(
    rf"^(?= {{0,3}}#+\s+(?:{CONCEPT_ID.pattern}\s+[—\[]"
    r"|KB\s|(?:Records|Superseded|Excluded)\s+\())",
    re.M,
)


def flatten(text: str) -> str:
    """One line, with no control or invisible formatting characters."""
    if not text.isprintable():
        text = "".join(" " if _is_hidden(text, at) else c for at, c in enumerate(text))
    return " ".join(text.split())


def _is_hidden(text: str, at: int) -> bool:
    """A joiner stays inside an emoji, or a word of a script that is spelled with it."""
    if text[at] in "\u200c\u200d" and 0 < at < len(text) - 1:
        return not all(c.isprintable() and c >= "\u0600" for c in (text[at - 1], text[at + 1]))
    return unicodedata.category(text[at]) in ("Cc", "Cf")


def inert(text: str) -> str:
    """Lines and tabs stay; whatever else a terminal would obey is replaced."""
    return CONTROLS.sub("\ufffd", text)


def headline(title: str) -> str:
    flat = flatten(title)
    return flat if len(flat) <= MAX_TITLE_SHOWN else flat[: MAX_TITLE_SHOWN - 1] + "…"


def link_text(title: str) -> str:
    return re.sub(r"[\\\[\]]", r"\\\g<0>", headline(title))


def embedded(body: str) -> str:
    """A body for use inside a report, where it must not pass for one of the report's headings."""
    return _REPORT_HEADING.sub(r"\\", body.rstrip())


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def few(names: Collection[str], most: int = 8) -> str:
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(islice(names, most)) + rest


def slugify(title: str) -> str:
    """Kebab-case ASCII. Letters with no ASCII form are stood in for by a short hash."""
    folded = unicodedata.normalize("NFKD", re.sub("['’]", "", title.casefold()))
    letters = "".join(c for c in folded if not unicodedata.combining(c))
    slug = "-".join(re.findall(r"[a-z0-9]+", letters))
    if len(slug) > MAX_DERIVED_SLUG:
        slug = slug[: MAX_DERIVED_SLUG + 1].rsplit("-", 1)[0][:MAX_DERIVED_SLUG]
    if slug and not any(c.isalnum() and not c.isascii() for c in letters):
        return slug
    import hashlib

    return f"{slug}-{hashlib.sha256(folded.encode()).hexdigest()[:8]}".lstrip("-")
