"""Gathering leads from every source, and choosing the best."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from heapq import heapify, heappop, heappush

from strauss_kb.core.git.process import GitError
from strauss_kb.core.verb.request import Request
from strauss_kb.features.suggesting.comments import from_comments
from strauss_kb.features.suggesting.commits import from_commits
from strauss_kb.features.suggesting.guides import from_guides
from strauss_kb.features.suggesting.lead import ORIGIN_DIGITS, Lead, origin_key, wording_of
from strauss_kb.features.suggesting.project import Project, lies_under
from strauss_kb.features.suggesting.result import Suggestion

_CROWDING = 0.95  # what each suggestion from a file leaves of the next one's rank
_SAME_CLAIM = 0.6  # the share of their words that two titles have in common


def best(
    request: Request, project: Project, places: Collection[str], taken: Collection[str]
) -> Iterator[Suggestion]:
    """Best first, each claim once, and none whose wording is `taken`."""
    leads = list(_leads(request, project, lambda _: True, places))
    known = {_words(lead.claim.title) for lead in leads if wording_of(lead.key) in taken}
    queue = [(-lead.claim.worth * lead.weight, at, 0) for at, lead in enumerate(leads)]
    heapify(queue)
    offered = Counter[str]()
    while queue:
        rank, at, crowd = heappop(queue)
        lead = leads[at]
        if (now := offered[lead.origin]) > crowd:
            heappush(queue, (rank * _CROWDING ** (now - crowd), at, now))
            continue
        words = _words(lead.claim.title)
        if any(len(words & other) >= _SAME_CLAIM * len(words | other) for other in known):
            continue
        request.progress(f"anchoring suggestion {offered.total() + 1}")
        found = _anchored(request, lead)
        files = [lead.origin, *(anchor.file for anchor in found.anchors)] if found else []
        if found and any(lies_under(file, places) for file in files):
            known.add(words)
            offered[lead.origin] += 1
            yield found


def with_keys(request: Request, project: Project, keys: Collection[str]) -> dict[str, Suggestion]:
    origins = {key[:ORIGIN_DIGITS] for key in keys}
    leads = _leads(request, project, lambda origin: origin_key(origin) in origins, ())
    found: dict[str, Suggestion] = {}
    for lead in leads:
        if lead.key in keys and lead.key not in found and (each := _anchored(request, lead)):
            found[lead.key] = each
    return found


def _leads(
    request: Request, project: Project, is_wanted: Callable[[str], bool], places: Collection[str]
) -> Iterator[Lead]:
    for number, path in enumerate(project.files, 1):
        if is_wanted(path):
            request.progress(f"reading file {number:,} of {len(project.files):,}")
            yield from from_guides(project, path)
            if lies_under(path, places):
                yield from from_comments(project, path)
    request.progress("reading commit messages")
    try:
        yield from from_commits(project, is_wanted, lambda path: lies_under(path, places))
    except GitError as error:
        request.notice(f"commit messages were not read: {error}")


def _anchored(request: Request, lead: Lead) -> Suggestion | None:
    try:
        return lead.suggestion()
    except GitError as error:  # as in a clone that lacks old contents
        request.notice(f"some commits were left out: {error}")
        return None


def _words(title: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", title.casefold()))
