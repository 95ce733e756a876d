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
from strauss_kb.core.verb.command import BaseParams, Command, P, Params, Selection
from strauss_kb.engine import Engine
from strauss_kb.features.agents import setup, usage
from strauss_kb.features.anchors import anchor_set, reassess, resolve, settle
from strauss_kb.features.briefing import brief, symbols
from strauss_kb.features.changes import check, classify, diffing, match, review
from strauss_kb.features.exchange import capture, export, importing, promote
from strauss_kb.features.pins import context, instructions, stamp
from strauss_kb.features.pins import pins as pinning
from strauss_kb.features.reading import catalog, describe, log, pack
from strauss_kb.features.reading import records as reading
from strauss_kb.features.reading import walks as walking
from strauss_kb.features.reading.edges import Backlink
from strauss_kb.features.report import report
from strauss_kb.features.search import query
from strauss_kb.features.search import setup as search_setup
from strauss_kb.features.state.verbs import common as state
from strauss_kb.features.state.verbs import deriving, migrate
from strauss_kb.features.state.verbs import reading as state_reading
from strauss_kb.features.state.verbs import writing as state_writing
from strauss_kb.features.suggesting import suggest
from strauss_kb.features.upkeep import doctor, fold_log, mirror, sweep, validate
from strauss_kb.features.writing import (
    api,
    edit,
    forget,
    init,
    lifecycle,
    remember,
    validate_source,
)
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

    method.__name__, method.__doc__ = command.run.__name__, command.help
    own = [each for each in signature(shape).parameters.values() if each.name != "bundle_path"]
    vars(method)["__signature__"] = Signature([Parameter("self", Parameter.POSITIONAL_ONLY), *own])
    return method


class KnowledgeBase:
    """One base, kept warm in this process. Every call sees the files as they are now.

    Pins, state, symbols and set-up are those of the workspace that was current when it was opened.
    Refusals raise KbError. `notices` holds what the last call skipped or cut.
    """

    def __init__(self, path: str | os.PathLike[str] | None = None, *, actor: str = "unknown"):
        self._engine = Engine()
        self._caller = Caller(os.getcwd(), actor, _umask(), env=dict(os.environ))
        with self._engine.request(self._caller) as request:
            self.path: Path = request.bundle(None if path is None else os.fspath(path))
        self._is_named = path is not None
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
            bundlePath=str(self.path),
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

    def state_set(self, kind: str, id: str | None, field: str, value: str) -> state.State:
        """A kind with one file has no id. `value` is read as JSON, unless the field is text."""
        return self._run(state_writing.state_set, kind=kind, words=_addressed(id, field, value))

    def state_transition(
        self, kind: str, id: str | None, status: str, *, force: bool = False
    ) -> state.State:
        words = _addressed(id, status)
        return self._run(state_writing.state_transition, kind=kind, words=words, force=force)

    init = _method(init.Init, init.init)
    suggest = _method(suggest.Suggest, suggest.suggest)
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
    index = _method(BaseParams, catalog.index)
    catalog = _method(Selection, catalog.catalog)
    list = _method(Selection, reading.list_)
    symbols = _method(symbols.SymbolsParams, symbols.symbols)
    match = _method(match.Match, match.match)
    classify = _method(diffing.ChangeParams, classify.classify)
    report = _method(report.Report, report.report)
    usage = _method(usage.AskUsage, usage.usage)
    types = _method(Params, describe.types)
    schema = _method(Params, describe.schema)

    no_decision = _method(writing.NoDecision, writing.no_decision)
    validate_source = _method(validate_source.ValidateSource, validate_source.validate_source)
    capture = _method(capture.Capture, capture.capture)
    import_ = _method(importing.Import, importing.import_)
    export = _method(export.Export, export.export)
    promote = _method(promote.Promote, promote.promote)
    mirror_links = _method(mirror.Mirror, mirror.mirror_links)
    sweep = _method(sweep.Sweep, sweep.sweep)
    fold_log = _method(BaseParams, fold_log.fold_log)

    pin = _method(pinning.Pinning, pinning.pin)
    unpin = _method(pinning.Unpin, pinning.unpin)
    pins = _method(Params, pinning.pins)
    context = _method(context.Context, context.context)
    stamp = _method(stamp.Stamping, stamp.stamp)
    sync_instructions = _method(instructions.Sync, instructions.sync_instructions)
    setup = _method(setup.Setup, setup.setup)
    setup_search = _method(search_setup.SetupSearch, search_setup.setup_search)

    state_init = _method(Params, state_writing.state_init)
    state_kinds = _method(Params, state_reading.state_kinds)
    state_schema = _method(state_reading.OneKind, state_reading.state_schema)
    state_get = _method(state.One, state_reading.state_get)
    state_list = _method(state_reading.ListState, state_reading.state_list)
    state_validate = _method(Params, state_reading.state_validate)
    state_put = _method(state_writing.Put, state_writing.state_put)
    state_claim = _method(state.One, state_writing.state_claim)
    state_release = _method(state_writing.Release, state_writing.state_release)
    state_fire = _method(state_writing.Fire, state_writing.state_fire)
    state_compliance = _method(deriving.Recent, deriving.state_compliance)
    state_instantiate = _method(deriving.Instantiate, deriving.state_instantiate)
    state_recompute = _method(deriving.Recompute, deriving.state_recompute)
    state_migrate = _method(migrate.Migrate, migrate.state_migrate)

    def _run(self, command: Command[P, R], **arguments: object) -> R:
        with self._engine.request(self._caller) as request:
            self.notices = request.notices
            # Naming the default base would hide a monorepo's others from `brief` and its like.
            is_default = not self._is_named and request.bundle(None) == self.path
            if "bundle_path" in command.params.__struct_fields__ and not is_default:
                arguments["bundlePath"] = str(self.path)
                request.aim_at(str(self.path))
            return command.run(request, shapes.convert(arguments, command.params, command.name))


def open_base(
    path: str | os.PathLike[str] | None = None, *, actor: str = "unknown"
) -> KnowledgeBase:
    """The base at `path`, or the workspace's own. The first write creates it."""
    return KnowledgeBase(path, actor=actor)


def match_to_diff(files: Sequence[Mapping[str, Any]], **options: Any) -> list[match.MatchedHunk]:
    """`KnowledgeBase.match_to_diff` on the workspace's own base."""
    return open_base().match_to_diff(files, **options)


def _addressed(id: str | None, *words: str) -> list[str]:
    return [*words] if id is None else [id, *words]


def _umask() -> int:
    # It can only be read by setting it; a strict value is harmless to other threads meanwhile.
    umask = os.umask(0o077)
    os.umask(umask)
    return umask
