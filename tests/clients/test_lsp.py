"""A real LSP client against the installed server.

The tests start pytest-lsp's client themselves. Its `fixture` decorator would run it on
pytest-asyncio's loop, while anyio runs the tests on another.
"""

import asyncio
import subprocess
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from lsprotocol import types as lsp
from pygls.uris import to_fs_path
from pytest_lsp import ClientServerConfig

from support import Repo, program
from support.records import links

CODE = 'import os\n\n\ndef total(é="😀"):\n    return 1\n\n\ndef other():\n    return "a"\n'
EDITED = CODE.replace("return 1", "return 2")
SUMMING = CODE.replace(
    "return 1", "rows = os.listdir(é)\n    return 1 + sum(map(len, sorted(rows)))"
)
TITLE = "Totals [x](https://example.com) <b> ```"
DIFF = "\n-    return 1\n+    return 2\n"
PATIENCE = 30


@pytest.fixture
def code(repo, direct):
    path = repo.write("src/café.py", CODE)
    anchors = [{"file": "src/café.py", "symbol": name} for name in ("total", "other")]
    direct.write("fact", "total", title=TITLE, anchors=anchors)
    direct.run("anchor-resolve", "fact.total")
    repo.commit()
    return path


@asynccontextmanager
async def editor(env, encoding=None, name="any", opens_files=True):
    """The server starts in this repository, far from the files it is shown."""
    client = await ClientServerConfig(
        [program("strauss-kb-lsp"), "--stdio"], server_env=env
    ).start()
    capabilities = lsp.ClientCapabilities(
        general=lsp.GeneralClientCapabilities(position_encodings=encoding and [encoding]),
        window=lsp.WindowClientCapabilities(
            show_document=lsp.ShowDocumentClientCapabilities(support=opens_files)
        ),
    )
    async with asyncio.timeout(PATIENCE):
        await client.initialize_session(
            lsp.InitializeParams(capabilities, client_info=lsp.ClientInfo(name))
        )
    try:
        async with asyncio.timeout(PATIENCE):
            yield client
    finally:
        if client._server.returncode is None:
            await client.shutdown_session()
        await client.stop()


def named(path):
    return lsp.TextDocumentIdentifier(path.as_uri())


async def diagnostics(client, path, count):
    while (
        path.as_uri() not in client.diagnostics or len(client.diagnostics[path.as_uri()]) != count
    ):
        await asyncio.sleep(0.01)
    return client.diagnostics[path.as_uri()]


async def opened(client, path, count, text=None):
    item = lsp.TextDocumentItem(path.as_uri(), "text", 1, text or path.read_bytes().decode())
    client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))
    return await diagnostics(client, path, count)


async def saved(client, path, text, count):
    path.write_text(text)
    change = lsp.TextDocumentContentChangeWholeDocument(text)
    document = lsp.VersionedTextDocumentIdentifier(version=2, uri=path.as_uri())
    client.text_document_did_change(lsp.DidChangeTextDocumentParams(document, [change]))
    client.text_document_did_save(lsp.DidSaveTextDocumentParams(named(path)))
    return await diagnostics(client, path, count)


async def run(client, command):
    params = lsp.ExecuteCommandParams(command.command, command.arguments)
    await client.workspace_execute_command_async(params)


def span(line, start, end):
    return lsp.Range(lsp.Position(line, start), lsp.Position(line, end))


async def test_a_diagnostic_appears_and_clears(env, route, code):
    async with editor(env | route) as client:
        await opened(client, code, 0)
        [found] = await saved(client, code, EDITED, 1)
        assert (found.code, found.range) == ("changed", span(3, 0, 18))
        assert "fact.total" in found.message
        await saved(client, code, CODE, 0)


async def test_the_daemon_tells_of_changes_made_elsewhere(env, through_daemon, code):
    async with editor(env | through_daemon) as client:
        await opened(client, code, 0)
        code.write_text(EDITED)
        await diagnostics(client, code, 1)
        code.write_text(CODE)
        await diagnostics(client, code, 0)


async def test_a_change_that_is_undone_unannounced_does_not_leave_its_diagnostic(env, code):
    async with editor(env | {"STRAUSS_KB_DAEMON": "off"}) as client:
        code.write_text(EDITED)
        await opened(client, code, 1)
        code.write_text(CODE)
        assert not await diagnostics(client, code, 0)


async def test_closing_a_file_clears_its_diagnostics(env, code):
    async with editor(env | {"STRAUSS_KB_DAEMON": "off"}) as client:
        code.write_text(EDITED)
        await opened(client, code, 1)
        client.text_document_did_close(lsp.DidCloseTextDocumentParams(named(code)))
        assert not await diagnostics(client, code, 0)


async def test_lenses_and_hovers_follow_unsaved_text_and_stay_text(env, route, code, direct):
    async with editor(env | route) as client:
        await opened(client, code, 0, text="\n\n" + CODE)
        lenses = await client.text_document_code_lens_async(lsp.CodeLensParams(named(code)))
        assert [lens.range.start.line for lens in lenses] == [5, 9]
        hover, nothing = [
            await client.text_document_hover_async(lsp.HoverParams(named(code), lsp.Position(n, 4)))
            for n in (6, 2)
        ]
        expected = f"```text\nfact.total [current] {TITLE}\nwhy: It matters.\n```"
        assert (hover.contents.value, nothing) == (expected, None)
        await run(client, lenses[0].command)
        assert client.shown_documents[0].uri == direct.path("fact.total").as_uri()


async def actions(client, path, line):
    params = lsp.CodeActionParams(named(path), span(line, 0, 0), lsp.CodeActionContext([]))
    found = await client.text_document_code_action_async(params)
    return {each.command.removeprefix("strauss-kb."): each for each in found}


async def shown_page(client, number=0):
    while len(client.shown_documents) <= number:
        await asyncio.sleep(0.01)
    return Path(to_fs_path(client.shown_documents[number].uri))


def unsettled(kb):
    return [each["symbol"] for each in kb.call("kb_settle", list=True)["changes"]]


async def test_the_released_commands_still_work(env, route, code, direct):
    code.write_text(EDITED.replace('"a"', '"b"'))
    arguments = [str(direct.root), str(direct.base), "fact.total"]
    async with editor(env | route) as client:
        await opened(client, code, 2)
        await run(client, lsp.Command("", "strauss-kb.reassess", arguments=arguments))
        page = await shown_page(client)
        assert DIFF in page.read_text()
        await run(client, lsp.Command("", "strauss-kb.rebaseline", arguments=arguments))
        await diagnostics(client, code, 0)
        assert client.messages[-1].message == "strauss-kb: fact.total: rebaselined 2 anchors."
    assert direct.log()[-1]["by"] == "lsp"
    assert not page.exists()


@pytest.mark.parametrize(
    ("text", "grade", "step", "action"),
    [
        (SUMMING.replace('"):', '") -> int:'), "light", "--light --holds", "acceptLight"),
        (SUMMING.replace("def total", "def summed"), "moved", "--moved", "followMove"),
    ],
    ids=["light", "moved"],
)
async def test_a_harmless_change_needs_no_reason(
    env, repo, code, direct, text, grade, step, action
):
    code.write_text(SUMMING)
    direct.text("anchor-resolve", "fact.total", "--rebaseline")
    repo.commit()
    code.write_text(text.replace("other():", "other() -> str:"))
    async with editor(env) as client:
        found, _ = await opened(client, code, 2)
        assert found.message.startswith(f"{grade}: ")
        assert found.message.endswith(f"run `strauss-kb settle {step}`")
        lens, _ = await client.text_document_code_lens_async(lsp.CodeLensParams(named(code)))
        hover = await client.text_document_hover_async(
            lsp.HoverParams(named(code), found.range.start)
        )
        assert all(f"drift: {grade}]" in t for t in (lens.command.title, hover.contents.value))
        offered = await actions(client, code, found.range.start.line)
        assert list(offered) == ["showChange", action]
        before = code.read_text()
        code.write_text(before.replace("return 1", "return 2"))
        await run(client, offered[action])
        assert "nothing was settled" in client.messages[-1].message
        code.write_text(before)
        await run(client, offered[action])
    assert unsettled(direct) == ["other"]


@pytest.mark.parametrize(("answer", "left"), [("holds", ["other"]), ("retire", [])])
async def test_a_reason_is_typed_into_a_page(env, route, code, direct, answer, left):
    code.write_text(EDITED.replace('"a"', '"b"'))
    async with editor(env | route) as client:
        await opened(client, code, 2)
        offered = await actions(client, code, 3)
        assert list(offered) == ["showChange", "holds", "retire"]
        await run(client, offered["showChange"])
        await run(client, offered[answer])
        change, page = await shown_page(client), await shown_page(client, 1)
        assert all(DIFF in p.read_text() and '"b"' not in p.read_text() for p in (change, page))
        code.write_text("# Elsewhere in the file.\n" + code.read_text())
        page.write_text("Two is\nright." + page.read_text())  # and the editor tells us nothing
        await diagnostics(client, code, len(left))
    entry = direct.log()[-1]
    assert (entry["by"], entry["reason"], unsettled(direct)) == ("lsp", "Two is right.", left)


@pytest.mark.parametrize("name", ["helix", "other"])
async def test_an_editor_that_does_not_say_that_it_opens_files(env, code, direct, name):
    record = direct.path("fact.total")
    arguments = [str(direct.root), str(direct.base), "fact.total"]
    async with editor(env, name=name, opens_files=False) as client:
        await run(client, lsp.Command("", "strauss-kb.open", arguments=arguments))
    seen = [d.uri for d in client.shown_documents], [m.message for m in client.messages]
    opened_it, named_it = ([record.as_uri()], []), ([], [f"strauss-kb: see {record}"])
    assert seen == (opened_it if name == "helix" else named_it)


@pytest.mark.parametrize("by_signal", [False, True], ids=["shutdown", "SIGTERM"])
async def test_a_reason_saved_as_the_editor_quits_counts(env, code, direct, by_signal):
    code.write_text(EDITED)
    async with editor(env) as client:
        await opened(client, code, 1)
        await run(client, (await actions(client, code, 3))["holds"])
        page = await shown_page(client)
        await opened(client, page, 0)  # so the server waits to be told, and does not poll
        page.write_text("Two is right." + page.read_text())
        if by_signal:
            client._server.terminate()
            await client._server.wait()
    assert (direct.log()[-1].get("reason"), page.exists()) == ("Two is right.", False)


async def test_only_a_finished_reason_for_the_code_that_was_shown_counts(env, code, direct):
    long = CODE.replace("    return 1", "    print()\n" * 70 + "    return 2")
    code.write_text(long)
    async with editor(env) as client:

        async def save(page, text, why):
            client.text_document_will_save(lsp.WillSaveTextDocumentParams(named(page), why))
            await saved(client, page, text, 0)
            await actions(client, code, 3)  # answered after the save

        await opened(client, code, 1)
        await run(client, (await actions(client, code, 3))["holds"])
        page, before = await shown_page(client), direct.log()
        blank = page.read_text()
        await opened(client, page, 0)
        await save(page, blank, lsp.TextDocumentSaveReason.Manual)
        await save(page, "It pri" + blank, lsp.TextDocumentSaveReason.AfterDelay)
        code.write_text(long.replace("return 2", "return 3"))  # past the end of the diff
        await save(page, "It prints." + blank, lsp.TextDocumentSaveReason.Manual)
        again = await shown_page(client, 1)
        assert (direct.log(), "you wrote: It prints." in again.read_text()) == (before, True)
        await opened(client, again, 0)
        await save(again, "Still fine." + again.read_text(), lsp.TextDocumentSaveReason.Manual)
    assert (direct.log()[-1]["reason"], unsettled(direct)) == ("Still fine.", [])


async def test_a_whole_file_does_not_settle_the_symbols_in_it(env, code, direct):
    anchors = [{"file": "src/café.py"}, {"file": "src/café.py", "symbol": "total"}]
    direct.run("anchor-resolve", direct.write("fact", "both", anchors=anchors))
    code.write_text(EDITED)
    async with editor(env) as client:
        await opened(client, code, 3)
        await run(client, (await actions(client, code, 0))["holds"])
        assert client.messages[-1].message.endswith("settle those first")
        assert client.shown_documents == []


@pytest.mark.parametrize(("encoding", "start"), [(None, 5), ("utf-8", 8), ("utf-32", 4)])
async def test_records_with_a_bom_and_crlf(env, code, direct, encoding, start):
    anchors = [{"file": "src/café.py", "symbol": name} for name in ("total", "other")]
    body = "é\u2028\n😀é  fact.total\n"
    record = direct.path(
        direct.put("fact.b", body, strauss_anchors=anchors, **links(depends_on="fact.nowhere"))
    )
    lines = record.read_text().split("\n")
    record.write_bytes(("\ufeff" + "\r\n".join(lines)).encode())

    async with editor(env, encoding) as client:

        async def follow(line, character):
            params = lsp.DefinitionParams(named(record), lsp.Position(line, character))
            places = await client.text_document_definition_async(params)
            return [(place.uri, place.range.start.line) for place in places or ()]

        [found] = await opened(client, record, 1)
        assert found.range == span(lines.index("- target: fact.nowhere"), 10, 22)
        assert await follow(len(lines) - 2, start) == [(direct.path("fact.total").as_uri(), 0)]
        assert await follow(len(lines) - 2, start - 1) == []
        assert await follow(lines.index("  symbol: other"), 4) == [(code.as_uri(), 7)]
        await saved(client, record, "---\ntype: fact\ntags: {a: 1}\n---\n", 1)
        await follow(0, 0)  # answered after the save's diagnostics
        [broken] = client.diagnostics[record.as_uri()]
        assert (broken.code, broken.range.start.line) == ("parse", 2)


async def test_each_file_is_held_against_its_own_workspace(env, route, code, tmp_path):
    code.write_text(EDITED)
    stranger = Repo(tmp_path / "second").write("src/café.py", EDITED)
    async with editor(env | route) as client:
        await opened(client, stranger, 0)
        await opened(client, code, 1)
        assert client.messages == []


def test_annotate_gives_places_in_the_saved_file(kb, code):
    code.write_bytes(("\ufeff" + EDITED.replace("\n", "\r\n")).encode())
    changed, same = kb.json("annotate", "src/café.py")["anchored"]
    assert changed["place"] == {"line": 4, "column": 1, "endLine": 5, "endColumn": 13}
    assert (changed["drift"]["kind"], same["drift"]) == ("changed", None)
    assert "not a file" in kb.fails("annotate", "nowhere.py")


def test_without_the_extra_one_line_says_how_to_get_it():
    script = "import sys; sys.modules['pygls'] = None; import strauss_kb_clients.lsp as m; m.main()"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "[lsp]" in done.stderr
