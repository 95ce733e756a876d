"""The typed API for programs. `strauss_kb` exports all of it that is public."""

import os
from collections.abc import Callable, Mapping, Sequence
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from msgspec import structs, to_builtins

from strauss_kb.caller import Caller
from strauss_kb.core.format import shapes
from strauss_kb.core.format.draft import Draft
from strauss_kb.core.format.vocabulary import RelName, TypeName
from strauss_kb.core.graph.walks import EdgeKind
from strauss_kb.core.verb.command import Command, P, Selection
from strauss_kb.engine import Engine
from strauss_kb.features.anchors import anchor_set, reassess, resolve, settle
from strauss_kb.features.briefing import brief
from strauss_kb.features.changes import check, match, review
from strauss_kb.features.reading import log, pack
from strauss_kb.features.reading import records as reading
from strauss_kb.features.reading import walks as walking
from strauss_kb.features.reading.edges import Backlink
from strauss_kb.features.search import query
from strauss_kb.features.upkeep import doctor, validate
from strauss_kb.features.writing import api, edit, forget, lifecycle, remember
from strauss_kb.features.writing import write as writing

R = TypeVar("R")
Arguments = ParamSpec("Arguments")


def _method(
    shape: Callable[Arguments, P], command: Command[P, R]
) -> Callable[Concatenate["KnowledgeBase", Arguments], R]:
    """A verb as a method. It takes the fields of the verb's parameters, and gives its result."""

    lists = [f.encode_name for f in structs.fields(command.params) if f.default_factory is list]

    def method(self: "KnowledgeBase", /, *words: Arguments.args, **named: Arguments.kwargs) -> R:
        if "bundle_path" in named:
            raise TypeError("a method works on its own base; use open_base for another")
        given = to_builtins(shape(*words, **named), enc_hook=os.fspath)
        lone = {name: [given[name]] for name in lists if isinstance(given.get(name), str)}
        return self._run(command, **given | lone)

    method.__name__, method.__doc__ = command.name.replace("-", "_"), command.help
    own = [each for each in signature(shape).parameters.values() if each.name != "bundle_path"]
    vars(method)["__signature__"] = Signature([Parameter("self", Parameter.POSITIONAL_ONLY), *own])
    return method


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

    def write(self, draft: Draft, *, overwrite: bool = False, resolve: bool = False) -> api.Written:
        """`resolve` stamps the anchors, so that drift is noticed."""
        with self._engine.request(self._caller) as request:
            self.notices = request.notices
            codebase = request.for_base(str(self.path)).codebase(None) if resolve else None
            return api.write_draft(request, str(self.path), draft, codebase, overwrite=overwrite)

    def query(
        self,
        text: str = "",
        *,
        type: TypeName | None = None,
        tags: Sequence[str] = (),
        limit: int | None = query.DEFAULT_LIMIT,
        include_non_current: bool = False,
        lexical: bool = False,
    ) -> list[query.Hit]:
        return self._run(
            query.query,
            text=text,
            type=type,
            tags=tags,
            limit=limit,
            all=limit is None,
            includeNonCurrent=include_non_current,
            lexical=lexical,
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

    def anchor_set(
        self,
        concept_id: str,
        anchors: Sequence[Mapping[str, Any]],
        *,
        reason: str,
        resolve: bool = False,
    ) -> anchor_set.AnchorsSet:
        given = {"reason": reason, "anchors": anchors}
        return self._run(anchor_set.anchor_set, conceptId=concept_id, input=given, resolve=resolve)

    remember = _method(remember.Remember, remember.remember)
    edit = _method(edit.Edit, edit.edit)
    forget = _method(forget.Forget, forget.forget)
    status = _method(lifecycle.SetStatus, lifecycle.status)
    supersede = _method(lifecycle.Supersede, lifecycle.supersede)
    answer = _method(lifecycle.AnswerQuestion, lifecycle.answer)
    verify = _method(lifecycle.Verify, lifecycle.verify)
    anchor_resolve = _method(resolve.Resolve, resolve.anchor_resolve)
    settle = _method(settle.Settle, settle.settle)
    review = _method(review.Review, review.review)
    reassess = _method(reassess.Reassess, reassess.reassess)
    check = _method(check.Check, check.check)
    validate = _method(validate.Validate, validate.validate)
    doctor = _method(doctor.Doctor, doctor.doctor)
    brief = _method(brief.AskBrief, brief.brief)
    log = _method(log.ReadLog, log.log)
    list = _method(Selection, reading.list_)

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
