"""The language server. It keeps the open texts, reads by `annotate` and writes by `settle`."""

import asyncio
import os
import re
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any, TypeVar
from urllib.parse import unquote

import msgspec
from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from strauss_kb.core.code.worktree import MAX_FILE_BYTES
from strauss_kb.core.format.text import counted, flatten, inert
from strauss_kb.core.verb.resolving import Resolution
from strauss_kb.engine import Engine
from strauss_kb.errors import KbError
from strauss_kb.features.anchors import text as settled
from strauss_kb.features.anchors.reassess import Reassessment, as_text
from strauss_kb.features.editors.annotate import Annotations
from strauss_kb_clients import lsp_view, tools, watching
from strauss_kb_clients.address import socket_path
from strauss_kb_clients.connection import Failure, describe_caller
from strauss_kb_clients.lsp_reasons import Answer, Question, Target
from strauss_kb_clients.lsp_view import View
from strauss_kb_clients.version import VERSION

T = TypeVar("T")
POLL_SECONDS = 0.3
SECOND_LOOK_SECONDS = 2.0


class Server(LanguageServer):
    """Handlers run one at a time, so an older answer never overtakes a newer one."""

    def __init__(self) -> None:
        super().__init__(
            "strauss-kb", VERSION, text_document_sync_kind=lsp.TextDocumentSyncKind.Full
        )
        self.scratch = TemporaryDirectory(prefix="strauss-kb-lsp-")
        self.questions: dict[Path, Question] = {}
        self.opens_files = False
        self._engine = Engine()
        self._watchers: dict[tuple[str, str], threading.Thread] = {}
        self._last_failure = ""
        self._shown: dict[str, list[lsp.Diagnostic]] = {}

    def ask(self, tool: str, result: type[T], cwd: str, **arguments: Any) -> T:
        value, notices = tools.call(self._engine, tool, arguments, describe_caller("lsp", cwd))
        for notice in notices:
            self.window_log_message(lsp.LogMessageParams(lsp.MessageType.Warning, notice))
        return msgspec.convert(msgspec.to_builtins(value), result)

    def settle(self, target: Target, **answer: object) -> settled.Settled:
        only = {
            "bundlePath": target.bundle,
            "conceptIds": [target.concept_id],
            "at": [target.anchor],
        }
        return self.ask("kb_settle", settled.Settled, target.workspace, **only, **answer)

    def page(self, target: Target, purpose: str) -> Path:
        """A new one each time, so that no open buffer holds an older text of it."""
        folder = Path(mkdtemp(dir=self.scratch.name)).resolve()
        return folder / f"{purpose}-{Path(target.concept_id).name}.diff"

    def question_at(self, uri: str) -> Question | None:
        return self.questions.get(Path(to_fs_path(uri) or ""))

    def view(self, uri: str) -> View | None:
        if not uri.startswith("file:") or unquote(uri) not in self.workspace.text_documents:
            return None
        path = Path(os.path.realpath(to_fs_path(uri) or ""))
        text = self.workspace.get_text_document(uri).source
        if len(text) > MAX_FILE_BYTES:
            return None
        # A lone surrogate cannot be sent on; its stand-in is as long in UTF-16.
        lines = re.split(r"\r\n?|\n", text.encode(errors="replace").decode())
        # Each file is asked about from its own folder, wherever the editor started us.
        cwd = str(next(folder for folder in path.parents if os.path.isdir(folder)))
        try:
            found = self.ask("kb_annotate", Annotations, cwd, file=str(path), text="\n".join(lines))
        except (KbError, Failure) as error:
            if error.message != self._last_failure:  # not once for each hover
                self.say(error.message, lsp.MessageType.Error)
            self._last_failure = error.message
            return None
        return View(found, lines, self.workspace.position_codec.client_num_units)

    def publish(self, uri: str, *, only_if_new: bool = False) -> None:
        view = self.view(uri)
        if view:
            for bundle in view.found.bundle_paths:
                self._watch(view.found.workspace, bundle)
        diagnostics = view.diagnostics() if view else []
        if is_new := diagnostics != self._shown.pop(uri, []):
            # The daemon tells nothing of a change that was undone before it looked.
            second_look = partial(self.publish, uri, only_if_new=True)
            asyncio.get_running_loop().call_later(SECOND_LOOK_SECONDS, second_look)
        if diagnostics:
            self._shown[uri] = diagnostics
        if is_new or not only_if_new:
            self.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, diagnostics))

    def refresh(self) -> None:
        """Every open file, since saving a record changes what code shows, and the reverse."""
        for document in list(self.workspace.text_documents.values()):
            self.publish(document.uri)
        workspace = self.client_capabilities.workspace
        if workspace and workspace.code_lens and workspace.code_lens.refresh_support:
            self.workspace_code_lens_refresh(None)

    def say(self, message: str, level: lsp.MessageType = lsp.MessageType.Info) -> None:
        self.window_show_message(lsp.ShowMessageParams(level, f"strauss-kb: {message}"))

    def show(self, path: Path) -> None:
        instead = f"see {flatten(str(path))}"

        def answered(reply: Future[lsp.ShowDocumentResult]) -> None:
            if not reply.cancelled() and (reply.exception() or not reply.result().success):
                self.say(instead)

        if self.opens_files:
            params = lsp.ShowDocumentParams(path.as_uri(), take_focus=True)
            self.window_show_document(params).add_done_callback(answered)
        else:
            self.say(instead)

    @contextmanager
    def changing(self) -> Iterator[None]:
        try:
            yield
        except (KbError, Failure) as error:
            self.say(error.message, lsp.MessageType.Error)
        self.refresh()

    def _watch(self, workspace: str, bundle: str) -> None:
        if (watcher := self._watchers.get((workspace, bundle))) and watcher.is_alive():
            return
        if os.environ.get("CI") and not os.path.exists(socket_path()):
            return  # watching would start a daemon
        loop = asyncio.get_running_loop()

        def refresh_soon(_: object) -> None:
            loop.call_soon_threadsafe(self.refresh)

        def relay() -> None:
            # With no daemon to be had, saves still refresh, and the next one tries again.
            with suppress(Failure, RuntimeError):  # the latter once the loop has closed
                caller = describe_caller("lsp", workspace)
                # Also on subscribing, for what changed while the subscription was being made.
                for event in watching.events(bundle, caller, subscribed=refresh_soon):
                    refresh_soon(event)

        watcher = self._watchers[workspace, bundle] = threading.Thread(target=relay, daemon=True)
        watcher.start()


def _introduced(ls: Server, params: lsp.InitializeParams) -> None:
    window, editor = params.capabilities.window, params.client_info
    declared = window and window.show_document and window.show_document.support
    # Helix opens files for a server, but does not declare it.
    ls.opens_files = bool(declared or (editor and editor.name == "helix"))
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, _terminated, ls)


def _leaving(ls: Server, _: None = None) -> None:
    """`:wq` saves a reason and quits at once. An editor may kill us as soon as we answer."""
    for question in list(ls.questions.values()):
        with suppress(BrokenPipeError):
            _take_reason(ls, question)
    ls.scratch.cleanup()


def _terminated(ls: Server) -> None:
    """How Neovim 0.11 quits. The loop calls this between handlers, so no write is cut short."""
    try:
        _leaving(ls)
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        signal.raise_signal(signal.SIGTERM)


def _opened(ls: Server, params: lsp.DidOpenTextDocumentParams) -> None:
    ls.publish(params.text_document.uri)


def _saved(ls: Server, params: lsp.DidSaveTextDocumentParams) -> None:
    if (question := ls.question_at(params.text_document.uri)) and not question.autosaved:
        _take_reason(ls, question)
    ls.refresh()


def _saving(ls: Server, params: lsp.WillSaveTextDocumentParams) -> None:
    if question := ls.question_at(params.text_document.uri):
        question.autosaved = params.reason != lsp.TextDocumentSaveReason.Manual


def _closed(ls: Server, params: lsp.DidCloseTextDocumentParams) -> None:
    if question := ls.question_at(params.text_document.uri):
        _take_reason(ls, question)
    ls.publish(params.text_document.uri)  # which clears it


def _lenses(ls: Server, params: lsp.CodeLensParams) -> list[lsp.CodeLens] | None:
    view = ls.view(params.text_document.uri)
    return view.lenses() if view else None


def _hover(ls: Server, params: lsp.HoverParams) -> lsp.Hover | None:
    view = ls.view(params.text_document.uri)
    return view.hover(params.position) if view else None


def _definitions(ls: Server, params: lsp.DefinitionParams) -> list[lsp.Location] | None:
    view = ls.view(params.text_document.uri)
    return view.definitions(params.position) if view else None


def _actions(ls: Server, params: lsp.CodeActionParams) -> list[lsp.Command] | None:
    view = ls.view(params.text_document.uri)
    return view.actions(params.range) if view else None


def _open(ls: Server, workspace: str, bundle: str, id_: str) -> None:
    ls.show(Path(bundle, f"{id_}.md"))


def _as_page(text: str) -> str:
    """Without its indent, an editor colours the diff."""
    return inert(text).replace("\n    ", "\n") + "\n"


def _show(ls: Server, workspace: str, bundle: str, id_: str, anchor: str) -> None:
    target = Target(workspace, bundle, id_, anchor)
    with ls.changing():
        text, page = settled.as_text(ls.settle(target, list=True)), ls.page(target, "change")
        page.write_text(_as_page(text), encoding="utf-8")
        ls.show(page)


def _accept_light(ls: Server, workspace: str, bundle: str, id_: str, anchor: str) -> None:
    _settle_grade(ls, Target(workspace, bundle, id_, anchor), "light")


def _follow(ls: Server, workspace: str, bundle: str, id_: str, anchor: str) -> None:
    _settle_grade(ls, Target(workspace, bundle, id_, anchor), "moved")


def _holds(ls: Server, workspace: str, bundle: str, id_: str, anchor: str) -> None:
    with ls.changing():
        _ask_why(ls, Target(workspace, bundle, id_, anchor), "holds")


def _retire(ls: Server, workspace: str, bundle: str, id_: str, anchor: str) -> None:
    with ls.changing():
        _ask_why(ls, Target(workspace, bundle, id_, anchor), "retire")


def _settle_grade(ls: Server, target: Target, grade: str) -> None:
    """The code may have changed since the action was offered. `settle` takes only this grade."""
    with ls.changing():
        _alone(target, ls.settle(target, list=True, **{grade: True}))
        _tell(ls, target, ls.settle(target, holds=True, **{grade: True}))


def _alone(target: Target, listed: settled.Settled) -> None:
    """To `settle`, a file's name also means the anchors on its symbols."""
    if any(change.anchor != target.anchor for change in listed.changes):
        problem = f"{target.anchor} covers other drifted anchors of {target.concept_id}"
        raise KbError("refused", flatten(f"{problem}; settle those first"))


def _tell(ls: Server, target: Target, result: settled.Settled) -> None:
    nothing = f"nothing was settled; see `strauss-kb settle {target.concept_id} --list`"
    ls.say("; ".join(map(settled.outcome, result.settled)) or flatten(nothing))


def _as_it_stands(ls: Server, target: Target) -> object:
    """A diff is cut short and has line numbers, so it cannot tell whether code is the same."""
    record = {"bundlePath": target.bundle, "file": f"{target.bundle}/{target.concept_id}.md"}
    found = ls.ask("kb_annotate", Annotations, target.workspace, **record)
    return [(each.record, each.drift) for each in found.anchored if each.anchor == target.anchor]


def _ask_why(ls: Server, target: Target, answer: Answer, earlier_reason: str = "") -> None:
    shown, listed = _as_it_stands(ls, target), ls.settle(target, list=True)
    if not listed.changes:
        ls.say(flatten(f"{target.concept_id} has nothing to settle at {target.anchor}"))
        return
    if answer == "holds":
        _alone(target, listed)
    question = Question(ls.page(target, answer), target, answer, shown)
    question.write(_as_page(settled.as_text(listed)), earlier_reason)
    ls.questions[question.page] = question
    ls.show(question.page)
    _poll(ls, question)


def _poll(ls: Server, question: Question) -> None:
    """An editor tells us of a save only if it attaches this server to the page, and few do."""
    if question.page in ls.questions:
        asyncio.get_running_loop().call_later(POLL_SECONDS, _poll, ls, question)
        if not any(
            ls.question_at(each.uri) is question for each in ls.workspace.text_documents.values()
        ):
            _take_reason(ls, question)


def _take_reason(ls: Server, question: Question) -> None:
    if not (reason := question.reason()):
        return
    target = ls.questions.pop(question.page).target
    with ls.changing():
        if _as_it_stands(ls, target) != question.shown:
            again = "the code or the record changed after it was shown, so nothing was settled"
            ls.say(again, lsp.MessageType.Warning)
            _ask_why(ls, target, question.answer, reason)
            return
        if question.answer == "holds":
            _alone(target, ls.settle(target, list=True))
        _tell(ls, target, ls.settle(target, reason=reason, **{question.answer: True}))


def _reassess(ls: Server, workspace: str, bundle: str, id_: str) -> None:
    with ls.changing():
        result = ls.ask(
            "kb_reassess", Reassessment, workspace, bundlePath=bundle, conceptId=id_, withDiff=True
        )
        page = Path(ls.scratch.name, f"{result.concept_id}.diff")
        page.write_text(_as_page(as_text(result)), encoding="utf-8")
        ls.show(page)


def _rebaseline(ls: Server, workspace: str, bundle: str, id_: str) -> None:
    with ls.changing():
        arguments = {"bundlePath": bundle, "conceptId": id_, "rebaseline": True, "offline": True}
        result = ls.ask("kb_anchor_resolve", Resolution, workspace, **arguments)
        accepted = counted(sum(each.rebaselined for each in result.results), "anchor")
        ls.say(flatten(f"{id_}: rebaselined {accepted}. {result.note or ''}"))


def serve() -> None:
    server = Server()
    server.feature(lsp.INITIALIZE)(_introduced)
    server.feature(lsp.SHUTDOWN)(_leaving)
    server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)(_opened)
    server.feature(lsp.TEXT_DOCUMENT_WILL_SAVE)(_saving)
    server.feature(lsp.TEXT_DOCUMENT_DID_SAVE)(_saved)
    server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)(_closed)
    server.feature(lsp.TEXT_DOCUMENT_CODE_LENS)(_lenses)
    server.feature(lsp.TEXT_DOCUMENT_HOVER)(_hover)
    server.feature(lsp.TEXT_DOCUMENT_DEFINITION)(_definitions)
    server.feature(lsp.TEXT_DOCUMENT_CODE_ACTION)(_actions)
    server.command(lsp_view.OPEN)(_open)
    server.command(lsp_view.SHOW)(_show)
    server.command(lsp_view.ACCEPT_LIGHT)(_accept_light)
    server.command(lsp_view.FOLLOW)(_follow)
    server.command(lsp_view.HOLDS)(_holds)
    server.command(lsp_view.RETIRE)(_retire)
    # No action offers these two, but key bindings may name them.
    server.command(lsp_view.REASSESS)(_reassess)
    server.command(lsp_view.REBASELINE)(_rebaseline)
    with server.scratch:
        server.start_io()
