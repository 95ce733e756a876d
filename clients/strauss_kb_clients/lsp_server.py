"""The language server. It keeps the editor's open texts, and asks `annotate` for all else."""

import asyncio
import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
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
from strauss_kb.features.anchors.reassess import Reassessment, as_text
from strauss_kb.features.editors.annotate import Annotations
from strauss_kb_clients import tools, watching
from strauss_kb_clients.address import socket_path
from strauss_kb_clients.connection import Failure, describe_caller
from strauss_kb_clients.lsp_view import OPEN, REASSESS, REBASELINE, View
from strauss_kb_clients.version import VERSION

T = TypeVar("T")


class Server(LanguageServer):
    """Handlers run one at a time, so an older answer never overtakes a newer one."""

    def __init__(self) -> None:
        super().__init__(
            "strauss-kb", VERSION, text_document_sync_kind=lsp.TextDocumentSyncKind.Full
        )
        self.scratch = TemporaryDirectory(prefix="strauss-kb-lsp-")
        self._engine = Engine()
        self._watchers: dict[tuple[str, str], threading.Thread] = {}
        self._last_failure = ""

    def ask(self, tool: str, result: type[T], cwd: str, **arguments: Any) -> T:
        value, notices = tools.call(self._engine, tool, arguments, describe_caller("lsp", cwd))
        for notice in notices:
            self.window_log_message(lsp.LogMessageParams(lsp.MessageType.Warning, notice))
        return msgspec.convert(msgspec.to_builtins(value), result)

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

    def publish(self, uri: str) -> None:
        view = self.view(uri)
        if view:
            for bundle in view.found.bundle_paths:
                self._watch(view.found.workspace, bundle)
        diagnostics = view.diagnostics() if view else []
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
        window = self.client_capabilities.window
        if window and window.show_document and window.show_document.support:
            self.window_show_document(lsp.ShowDocumentParams(path.as_uri(), take_focus=True))
        else:
            self.say(f"see {flatten(str(path))}")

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


def _opened(ls: Server, params: lsp.DidOpenTextDocumentParams) -> None:
    ls.publish(params.text_document.uri)


def _saved(ls: Server, params: lsp.DidSaveTextDocumentParams) -> None:
    ls.refresh()


def _closed(ls: Server, params: lsp.DidCloseTextDocumentParams) -> None:
    ls.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(params.text_document.uri, []))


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


def _reassess(ls: Server, workspace: str, bundle: str, id_: str) -> None:
    with ls.changing():
        result = ls.ask(
            "kb_reassess", Reassessment, workspace, bundlePath=bundle, conceptId=id_, withDiff=True
        )
        page = Path(ls.scratch.name, f"{result.concept_id}.diff")
        # Without its indent, an editor colours the diff.
        page.write_text(inert(as_text(result)).replace("\n    ", "\n") + "\n", encoding="utf-8")
        ls.show(page)


def _rebaseline(ls: Server, workspace: str, bundle: str, id_: str) -> None:
    with ls.changing():
        arguments = {"bundlePath": bundle, "conceptId": id_, "rebaseline": True, "offline": True}
        result = ls.ask("kb_anchor_resolve", Resolution, workspace, **arguments)
        accepted = counted(sum(each.rebaselined for each in result.results), "anchor")
        ls.say(flatten(f"{id_}: rebaselined {accepted}. {result.note or ''}"))


def serve() -> None:
    server = Server()
    server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)(_opened)
    server.feature(lsp.TEXT_DOCUMENT_DID_SAVE)(_saved)
    server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)(_closed)
    server.feature(lsp.TEXT_DOCUMENT_CODE_LENS)(_lenses)
    server.feature(lsp.TEXT_DOCUMENT_HOVER)(_hover)
    server.feature(lsp.TEXT_DOCUMENT_DEFINITION)(_definitions)
    server.feature(lsp.TEXT_DOCUMENT_CODE_ACTION)(_actions)
    server.command(OPEN)(_open)
    server.command(REASSESS)(_reassess)
    server.command(REBASELINE)(_rebaseline)
    with server.scratch:
        server.start_io()
