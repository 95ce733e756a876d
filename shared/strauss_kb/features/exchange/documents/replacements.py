"""How people say that one decision replaces another."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from strauss_kb.features.exchange.documents.dates import without_dates
from strauss_kb.features.exchange.documents.wording import fold, pattern

LINK = "\ufffc"

# German and unaccented French have one word for both directions, so it needs an object to count.
_RELATION = (
    r"(?<![/-])(?:(?P<by><successor>)|(?P<over><replaces>)(?=[\W]*[\w\ufffc])(?! *<follower>)"
    r"|(?P<bare><superseded>)(?=[\W]*(?:\ufffc|\d|\w+[- ]?\d)))"
)
_OPENS = r"[\W]*(?:<filler>\W+)*(?:<this> )?(?:<is> )?(?:<filler> |<partly> )*$"
_ASIDE = re.compile(r";|(?<=[^\d\s])\. |(?<=\d)\. (?=[a-z]+s )|\b(?:see|amend\w+|because|which)\b")
_ANOTHER_SUBJECT = r"\d|\ufffc|\b(?:which|that|earlier|previous|older)\b"
_PART = (
    r"<partly>|^\W*(?:[^\W\d]+ )*?(?!(?:decisions?|record|one|adr|approach|made|recorded|all) )"
    r"[^\W\d]+ <part_of> (?:l')?[\w -]{0,12}[\d\ufffc]"
    r"|[\d\ufffc](?:'s| *\(?(?:§|(?:for|only|regarding)\b))"
)
_BLANK = (
    r"(?:<successor>|<replaces>|<deprecated>|<superseded>)[* ]*:[* `(]*"
    r"(?:<nothing>(?! \w)|[-–—](?![\s*]*[\w\ufffc]))|<successor>[* ]*:[* ]*$"
)


class ReplacementClaim(NamedTuple):
    """That this page replaces what `others` names, or is replaced by it."""

    replaced: bool
    others: str
    in_metadata: bool  # where a bare number can only mean a record
    whole: bool


def masked(line: str) -> str:
    """Folded, less links and blank fields, whose words say nothing. Nothing moves."""
    links = r"\[[^][]*](?:\([^)]*\)|\[[^][]*])|\b\w+://\S+"
    text = re.sub(links, lambda link: LINK * len(link[0]), line)
    return pattern(_BLANK).sub(lambda blank: ";" * len(blank[0]), fold(text))


def clause_before(text: str, at: int) -> str:
    return re.split(r"[.,;:!()|→⇒>—–]|\s-\s|\b(?:but|and)\b", text[:at])[-1]


def is_hedged(text: str, at: int) -> bool:
    """Whether the word at this place is denied, or lies in the future."""
    sentence = re.split(r"[.;]", text[:at])[-1]
    return bool(
        pattern("<not_yet>").search(without_dates(clause_before(text, at)))
        or re.match(r"\W*(?:if|when|once|unless|should)\b", sentence)
    )


def claims_in(line: str, *, in_metadata: bool) -> Iterator[ReplacementClaim]:
    """In prose, only a sentence that opens with the claim makes one."""
    text = masked(line)
    found = list(pattern(_RELATION).finditer(text))
    for at, match in enumerate(found):
        end = found[at + 1].start() if at + 1 < len(found) else len(line)
        if stop := _ASIDE.search(text, match.end(), end):
            end = stop.start()
        opens = pattern(_OPENS).match(text[: match.start()])
        if not (opens or (in_metadata and not match["bare"])) or is_hedged(text, match.start()):
            continue
        subject = clause_before(without_dates(text, "|"), match.start())
        others = text[match.end() : end]
        is_part = pattern("<partly>").search(subject) or pattern(_PART).search(others)
        if re.match(r"\W*this\b", others) and match["by"]:  # "ADR-1 is superseded by this one"
            named = line[match.start() - len(subject) : match.start()]
            yield ReplacementClaim(False, named, in_metadata, whole=not is_part)
        elif re.search(r"[\w\ufffc]", others) and not re.search(_ANOTHER_SUBJECT, subject):
            yield ReplacementClaim(
                not match["over"], line[match.end() : end], in_metadata, not is_part
            )


def numbers_in(words: str, prefixes: set[str], *, bare: bool) -> list[int]:
    """ADR-7 always names a record, but PR 7 does not, nor OEP-7 unless that is the log's prefix.

    Where a bare number may, so may one that is padded like a file's or heads a list of numbers.
    """
    text = without_dates(fold(words))
    named = [
        number
        for prefix, number in re.findall(r"\b([a-z]+)[- #]*(\d{1,9})\b", text)
        if prefix in prefixes
        or pattern("[a-z]{0,3}drs?|<decision>").fullmatch(prefix)
        or (bare and number.startswith("0"))
    ]
    listed = re.match(r"(?:\W|\d|and\b)*", text) if bare else None
    return [int(number) for number in named or re.findall(r"\d{1,9}", listed[0] if listed else "")]
