"""What may come next on a command line, from the table."""

import re
from collections.abc import Callable, Iterable
from itertools import groupby

from strauss_kb.core.format.vocabulary import RELS
from strauss_kb.core.store.names import ids_starting, title_of
from strauss_kb.core.verb.request import Request
from strauss_kb.core.workspace.root import confined, home
from strauss_kb.dispatch import table, usage
from strauss_kb.dispatch.options import (
    TAKES_VALUE_BEFORE_VERB,
    Option,
    awaits_subverb,
    options,
    take_verb,
)

Offers = dict[str, str]  # each word, with its description

Lookup = Callable[[str], table.AnyCommand | None]
MAX_IDS = 100
# The client parses these verbs itself.
CLIENT_FLAGS = {"daemon": ("--json",), "watch": ("--json", "--bundle")}
DAEMON_VERBS = ("start", "status", "stop", "install", "uninstall")
_HELP = {"--help": "Explain this."}


def candidates(
    request: Request, before: list[str], typed: str, command_named: Lookup
) -> Offers | None:
    """The words that `typed` could become. None where it is a path."""
    if "--" not in before and (inline := re.fullmatch(r"(--[\w-]+)=(.*)", typed, re.S)):
        found = candidates(request, [*before, inline[1]], inline[2], command_named)
        return found and _prefixed(f"{inline[1]}=", found)
    found = _offers(request, before, typed, command_named)
    return found and {word: text for word, text in found.items() if word.startswith(typed)}


def _offers(
    request: Request, before: list[str], typed: str, command_named: Lookup
) -> Offers | None:
    if before and before[-1] in TAKES_VALUE_BEFORE_VERB:
        return None if before[-1] == "--bundle" else {}
    words = list(before)
    verb = take_verb(words)
    if verb == "help":
        verb = take_verb(words)
    if verb is None:
        return _bare(["--bundle", "--help", "--version"]) if typed[:1] == "-" else _verbs(typed)
    if verb == "daemon" and typed[:1] != "-" and take_verb(words) is None:
        return _bare(DAEMON_VERBS)
    if verb in CLIENT_FLAGS:
        return _bare(CLIENT_FLAGS[verb]) | _HELP
    if awaits_subverb(verb, words):
        if (subverb := take_verb(words)) is None:
            return _subverbs(verb)
        verb = f"{verb} {subverb}"
    command = command_named(verb)
    found = _arguments(request, options(command), words, typed) if command else {}
    return found if words or found is None else found | _subverbs(verb)


def _subverbs(verb: str) -> Offers:
    return {name.split()[1]: text for name, text in usage.summaries(table.family(verb)).items()}


def _verbs(typed: str) -> Offers:
    names = [name for name in table.MODULES if name.startswith(typed)]
    families = {
        name.split()[0]: f"{heading}."
        for heading, group in table.GROUPS.items()
        for name in group
        if " " in name and name.split()[0] not in table.MODULES
    }
    return usage.summaries(name for name in names if " " not in name) | families | usage.OWN_VERBS


def _arguments(
    request: Request, known: list[Option], words: list[str], typed: str
) -> Offers | None:
    flags = {option.flag: option for option in known if not option.word}
    slots = [option for option in known if option.word]
    given: dict[str, str] = {}
    awaited, literal = None, False
    for word in words:
        flag, equals, value = word.partition("=")
        if awaited:
            given[awaited], awaited = word, None
        elif literal or not word.startswith("--"):
            slots = slots[1:] if slots and slots[0].word == "one" else slots
        elif word == "--":
            literal = True
        elif equals:
            given[flag] = value
        elif flag == "--bundle" or (flag in flags and flags[flag].kind != "switch"):
            awaited = flag
    if awaited:
        return _values(request, flags[awaited], given.get("--bundle"), typed)
    if slots and (literal or typed[:1] != "-"):
        return _values(request, slots[0], given.get("--bundle"), typed)
    return {} if literal else {flag: each.description for flag, each in flags.items()} | _HELP


def _values(request: Request, option: Option, bundle: str | None, typed: str) -> Offers | None:
    if option.choices:
        earlier = typed[: typed.rfind(",") + 1] if option.commas else ""
        return _bare(f"{earlier}{choice}" for choice in option.choices)
    if option.completes == "id":
        return _ids(request, bundle, typed)
    if option.completes == "link":
        rel, colon, target = typed.partition(":")
        if colon and rel in RELS:
            return _prefixed(f"{rel}:", _ids(request, bundle, target))
        return _bare(f"{rel}:" for rel in RELS)
    if callable(option.completes):
        return _bare(option.completes(request))
    return None if option.completes == "path" else {}


def _ids(request: Request, bundle: str | None, typed: str) -> Offers:
    if bundle and bundle.startswith("~/"):
        bundle = str(home(request.caller) / bundle[2:])
    base = request.bundle(bundle)
    confined(base, request.workspace)
    ids = ids_starting(base, typed)
    if len(ids) <= MAX_IDS:
        return {id_: title_of(base, id_) for id_ in ids}
    # Too many to read: offer the places where they part ways, so that each stays within reach.
    fork = len(_shared_start(ids)) + 1
    branches = (list(branch) for _, branch in groupby(ids, lambda id_: id_[:fork]))
    return {
        _shared_start(branch): (
            f"{len(branch):,} records" if branch[1:] else title_of(base, branch[0])
        )
        for branch in branches
    }


def _shared_start(ordered: list[str]) -> str:
    first, last = ordered[0], ordered[-1]
    return next(first[:end] for end in range(len(first), -1, -1) if last.startswith(first[:end]))


def _bare(words: Iterable[str]) -> Offers:
    return dict.fromkeys(words, "")


def _prefixed(prefix: str, offers: Offers) -> Offers:
    return {prefix + word: text for word, text in offers.items()}
