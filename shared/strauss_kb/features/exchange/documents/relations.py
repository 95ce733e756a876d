"""Which page a link or a number means, and which pages replace which."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from urllib.parse import unquote

from strauss_kb.core.format.text import headline
from strauss_kb.core.graph.chains import reached_from
from strauss_kb.features.exchange.documents.page import Page
from strauss_kb.features.exchange.documents.replacements import ReplacementClaim, numbers_in
from strauss_kb.features.exchange.documents.wording import key_of
from strauss_kb.features.exchange.formats.markups.table import SUFFIXES

_URL = re.compile(r"[a-z][a-z0-9+.-]*:|//", re.I)


def local_path(destination: str) -> str:
    """A link's file, or nothing for a URL."""
    return "" if _URL.match(destination) else unquote(re.split("[#?]", destination)[0])


class Relations:
    def __init__(self, pages: list[Page], folder: str) -> None:
        """`folder` is the pages' folder from the repository's root."""
        self._folder = folder
        self._by_file = {page.file: page for page in pages}
        self._by_label = {label: page for page in pages for label in page.original.labels}
        # The pages of a folder called keps are known as KEP-7.
        self._prefixes = {key_of(posixpath.basename(folder)).removesuffix("s")}
        self._prefixes |= {page.prefix for page in pages}
        self._by_name: dict[str | int, list[Page]] = defaultdict(list)
        for page in pages:
            number = page.original.number
            # By the file's number, as headings repeat theirs.
            names = {
                page.original.stem,
                page.exported_as,
                int(number) if number.isdigit() else None,
            }
            for name in names:
                if name is not None:
                    self._by_name[name].append(page)
        self.replacers: dict[Page, list[Page]] = defaultdict(list)
        self.replaced: dict[Page, list[Page]] = defaultdict(list)
        self.mentioned: dict[Page, list[Page]] = defaultdict(list)
        self.notes: dict[Page, list[str]] = defaultdict(list)
        # What a page says of its own end outranks what another says of it.
        for replaced in (True, False):
            for page in pages:
                for claim in page.claims:
                    if claim.replaced == replaced:
                        self._take(page, claim)

    def linked(self, page: Page, destination: str) -> Page | None:
        if not (path := local_path(destination)):
            labelled = self._by_label.get(destination.removeprefix("#").lower())
            return None if labelled is page else labelled
        if path.startswith("/"):
            file = path.removeprefix(f"/{self._folder}/").lstrip("/")
        else:
            whole = posixpath.join("/", self._folder, posixpath.dirname(page.file), path)
            file = posixpath.relpath(whole, posixpath.join("/", self._folder))
        # Site generators drop the suffix, or turn it into .html.
        bare = file.removesuffix(".html").rstrip("/")
        stems = (bare, f"{bare}/README", f"{bare}/index")
        names = (file, *(stem + suffix for stem in stems for suffix in SUFFIXES))
        return next((self._by_file[name] for name in names if name in self._by_file), None)

    def _take(self, page: Page, claim: ReplacementClaim) -> None:
        others = self._named(page, claim)
        if not others and claim.in_metadata and re.search(r"\d|\.\w", claim.others):
            self._note(page, f"found no record for “{headline(claim.others).lstrip(': ')}”")
        for other in others:
            old, new = (page, other) if claim.replaced else (other, page)
            if new in self.replacers[old]:
                continue
            stated, ended = new.status.meaning, old.status.meaning == "superseded"
            self.mentioned[page].append(other)
            if not claim.whole:
                self._note(old, f"{new.file} replaces a part of it")
            elif not (claim.replaced or ended) and stated in ("draft", "proposed", "rejected"):
                self._note(old, f"{new.file} would replace it, but is {stated}")
            elif old in reached_from(new, self.replacers.__getitem__):
                self._note(page, f"supersession with {other.file} would make a cycle; only linked")
            else:
                self.replacers[old].append(new)
                self.replaced[new].append(old)

    def _named(self, page: Page, claim: ReplacementClaim) -> list[Page]:
        words, destinations = page.markup.inline(claim.others)
        found = [self.linked(page, each) for each in destinations]
        if not any(found):
            # A link may be stale or a URL, and still hold the file's name or number.
            names = re.findall(r"\w[\w.-]*\w", claim.others)
            stems = (
                posixpath.splitext(name)[0] if name.endswith(SUFFIXES) else name
                for name in names
                if not name.isdigit()
            )
            found = self._nearest(page, stems)
        found += self._nearest(page, numbers_in(words, self._prefixes, bare=False))
        if not any(found):
            numbers = numbers_in(claim.others, self._prefixes, bare=claim.in_metadata)
            found = self._nearest(page, numbers)
        return [each for each in dict.fromkeys(found) if each and each is not page]

    def _nearest(self, page: Page, names: Iterable[str | int]) -> list[Page | None]:
        """Subfolders may each count from one. A name that stays ambiguous means no page."""
        found: list[Page | None] = []
        for name in names:
            named = self._by_name.get(name, [])
            here = posixpath.dirname(page.file)
            near = [each for each in named if posixpath.dirname(each.file) == here] or named
            found += near if len(near) == 1 else []
        return found

    def _note(self, page: Page, note: str) -> None:
        if note not in self.notes[page]:
            self.notes[page].append(note)
