"""The typed API for programs. `strauss_kb` exports all of it that is public."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from strauss_kb.caller import Caller
from strauss_kb.core.format import shapes
from strauss_kb.core.format.draft import Draft
from strauss_kb.core.format.vocabulary import RelName, TypeName
from strauss_kb.core.graph.walks import EdgeKind
from strauss_kb.core.verb.command import Command, P
from strauss_kb.engine import Engine
from strauss_kb.features.changes import match
from strauss_kb.features.reading import pack
from strauss_kb.features.reading import records as reading
from strauss_kb.features.reading import walks as walking
from strauss_kb.features.reading.edges import Backlink
from strauss_kb.features.search import query
from strauss_kb.features.writing import api
from strauss_kb.features.writing import write as writing

R = TypeVar("R")


class KnowledgeBase:
    """One base, kept warm in this process. Every call sees the files as they are now.

    Refusals raise KbError. `notices` holds what the last call skipped or cut.
    """

    def __init__(self, path: str | os.PathLike[str] | None = None, *, actor: str = "unknown"):
        self._engine = Engine()
        self._caller = Caller(os.getcwd(), actor, _umask(), env=dict(os.environ))
        with self._engine.request(self._caller) as request:
            self.path: Path = request.bundle(None if path is None else os.fspath(path))
        self.notices: list[str] = []

    def compose(self, type: TypeName, input: Mapping[str, Any]) -> Draft:
        """Check `input`, which is what `strauss-kb write` takes as JSON. Nothing is written."""
        params = shapes.convert({"type": type, "input": input}, writing.Write, "compose")
        with self._engine.request(self._caller) as request:
            return api.drafted(request, params.type, params.input)

    def write(self, draft: Draft, *, overwrite: bool = False) -> api.Written:
        with self._engine.request(self._caller) as request:
            self.notices = request.notices
            return api.write_draft(request, str(self.path), draft, overwrite=overwrite)

    def query(
        self,
        text: str = "",
        *,
        type: TypeName | None = None,
        tags: Sequence[str] = (),
        limit: int | None = query.DEFAULT_LIMIT,
        include_non_current: bool = False,
    ) -> list[query.Hit]:
        return self._run(
            query.query,
            text=text,
            type=type,
            tags=tags,
            limit=limit,
            all=limit is None,
            includeNonCurrent=include_non_current,
        )

    def show(self, concept_id: str) -> reading.Shown:
        return self._run(reading.show, conceptId=concept_id)

    def load(
        self, type: TypeName | None = None, *, budget_tokens: int | None = 25_000
    ) -> reading.Loaded:
        """A budget of None loads everything."""
        everything = budget_tokens is None
        return self._run(reading.load, type=type, budgetTokens=budget_tokens, all=everything)

    def trace(
        self, concept_id: str, *, edges: Sequence[EdgeKind] = (), depth: int = 3
    ) -> list[walking.Step]:
        return self._run(walking.trace, conceptId=concept_id, edges=edges, depth=depth)

    def impact(
        self, concept_id: str, *, depth: int | None = None, rels: Sequence[RelName] = ()
    ) -> walking.ImpactSet:
        found = self._run(walking.impact, conceptId=concept_id, depth=depth, rels=rels)
        assert isinstance(found, walking.ImpactSet)  # only a diagram is text
        return found

    def backlinks(self, concept_id: str) -> list[Backlink]:
        return self._run(walking.backlinks, conceptId=concept_id).backlinks

    def pack(self, concept_id: str, *, hops: int = 2, max_nodes: int = 20) -> str:
        return self._run(pack.pack, conceptId=concept_id, hops=hops, maxNodes=max_nodes)

    def match_to_diff(
        self,
        files: Sequence[Mapping[str, Any]],
        *,
        symbol_ranges: Sequence[Mapping[str, Any]] | None = None,
        repo_root: str | os.PathLike[str] | None = None,
        include_non_current: bool = False,
    ) -> list[match.MatchedHunk]:
        """The records on each hunk. `files` and `symbol_ranges` are as `kb_match` takes them."""
        return self._run(
            match.match,
            files=files,
            symbolRanges=symbol_ranges,
            repoRoot=None if repo_root is None else os.fspath(repo_root),
            includeNonCurrent=include_non_current,
        )

    def _run(self, command: Command[P, R], **arguments: object) -> R:
        arguments["bundlePath"] = str(self.path)
        with self._engine.request(self._caller) as request:
            self.notices = request.notices
            return command.run(request, shapes.convert(arguments, command.params, command.name))


def open_base(
    path: str | os.PathLike[str] | None = None, *, actor: str = "unknown"
) -> KnowledgeBase:
    """The base at `path`, or the workspace's own. The first write creates it."""
    return KnowledgeBase(path, actor=actor)


def match_to_diff(files: Sequence[Mapping[str, Any]], **options: Any) -> list[match.MatchedHunk]:
    """`KnowledgeBase.match_to_diff` on the workspace's own base."""
    return open_base().match_to_diff(files, **options)


def _umask() -> int:
    # It can only be read by setting it; a strict value is harmless to other threads meanwhile.
    umask = os.umask(0o077)
    os.umask(umask)
    return umask
