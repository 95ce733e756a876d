import json
import subprocess

import jsonschema
import pytest
from mcp import Client, StdioServerParameters

from strauss_kb.dispatch.table import commands
from support import program

FACT = {"slug": "keys", "title": "Cache keys hold the région", "why": "Rows leak otherwise."}
ID = {"conceptId": "fact.keys"}

# In order: later calls use what earlier ones wrote. Each names a piece of its answer.
TASK = {"kind": "task", "id": "t"}
TOUR = [
    ("kb_init", {}, ".strauss"),
    ("kb_write", {"type": "fact", "input": FACT}, "fact.keys"),
    ("kb_write_decision", {"input": FACT | {"slug": "new"}}, "decision.new"),
    ("kb_no_decision", {"reason": "Only a rename."}, "decision.none"),
    ("kb_status", ID | {"status": "accepted"}, "accepted"),
    ("kb_supersede", {"conceptId": "decision.old", "replacementId": "decision.new"}, "replacedBy"),
    ("kb_answer", {"conceptId": "open-question.why", "answer": "Because."}, "open-question.why"),
    ("kb_verify", {"conceptId": "decision.old", "note": "Read it."}, '"verified": 1'),
    ("kb_edit", ID | {"owner": "human:owner"}, "fact.keys"),
    ("kb_show", ID, "human:owner"),
    ("kb_load", {}, '"loaded": true'),
    ("kb_catalog", {}, "# KB Catalog"),
    ("kb_pack", ID, "# KB Pack"),
    ("kb_query", {"text": "region cache"}, "région"),
    ("kb_trace", {"conceptId": "decision.new"}, "decision.old"),
    ("kb_impact", ID, "fact.keys"),
    ("kb_backlinks", ID, "fact.keys"),
    ("kb_match", {"files": [{"filePath": "a.py", "hunks": []}]}, "[]"),
    ("kb_classify", {"files": [{"filePath": "uv.lock", "hunks": []}]}, "lockfile-path"),
    ("kb_anchor_set", ID | {"input": {"reason": "R.", "anchors": [{"file": "a.py"}]}}, '"add"'),
    ("kb_anchor_resolve", ID, "file-missing"),
    ("kb_reassess", ID, '"packet": null'),
    ("kb_check", {}, '"anchorsUnstamped": 1'),
    ("kb_settle", {}, '"changes": []'),
    ("kb_review", {"since": "HEAD"}, '"fate": "added"'),
    ("kb_brief", {"targets": ["a.py"]}, "inForce"),
    ("kb_annotate", {"file": "a.py", "text": ""}, "fact.keys"),
    ("kb_capture", {"dryRun": True}, "risk.slow"),
    ("kb_suggest", {}, "suggestions"),
    ("kb_mirror_links", {}, "mirrored"),
    ("kb_usage", {}, '"enabled": false'),
    ("kb_state_write", {"action": "put", "arguments": TASK | {"data": {"title": "T"}}}, "open"),
    ("kb_state_read", {"action": "get", "arguments": TASK}, ".strauss/tasks/t.md"),
    ("kb_list", {"type": "fact"}, "fact.keys"),
    ("kb_index", {}, "# KB Index"),
    ("kb_log", {}, '"by": "mcp"'),
    ("kb_validate", {}, "[]"),
    ("kb_doctor", {}, "recordCount"),
    ("kb_sweep", {"tag": "scratch", "terminal": True}, "scratch"),
    ("kb_promote", {"conceptIds": ["fact.keys"], "to": "other"}, "fact.keys"),
    ("kb_export", {"format": "madr", "to": "adr"}, "decision.new"),
    ("kb_import", {"path": "adr"}, '"format": "madr"'),
    ("kb_pin", {"bundlePath": "other", "layer": "user"}, '"alreadyPinned": false'),
    ("kb_pins", {}, '"recordCount": 1'),
    ("kb_context", {"format": "json"}, '{"hookSpecificOutput":'),
    ("kb_stamp", {}, "fact.keys"),
    ("kb_unpin", {"bundlePath": "other"}, '"removed": true'),
    ("kb_symbols", {"name": "load"}, "[]"),
    ("kb_remember", {"text": "Tea", "source": "w", "sourceHash": "a", "confidence": 1}, "fact.tea"),
    ("kb_validate_source", {"sourceId": "w", "hash": "b"}, '"staleCount": 1'),
    ("kb_forget", {"source": "w"}, '"forgottenCount": 1'),
    ("kb_schema", {}, "properties"),
    ("kb_types", {}, "open-question"),
]


def connect(repo, env, **options):
    server = StdioServerParameters(command=program("strauss-kb-mcp"), env=env, cwd=repo.path)
    return Client(server, **options)


def texts(result):
    return [item.text for item in result.content]


async def test_a_real_client_drives_every_tool(repo, env, route, direct):
    repo.commit(message="Start\n\nKb-Risk: Slow")
    direct.put("decision.old")
    direct.put("open-question.why", strauss_status="open")
    async with connect(repo, env | route) as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert tools.keys() == {command.tool for command in commands() if command.tool}
        assert tools.keys() == {name for name, _, _ in TOUR}
        for name, arguments, expected in TOUR:
            tool = tools[name]
            assert tool.description and "$ref" not in json.dumps(tool.input_schema)
            jsonschema.validate(arguments, tool.input_schema)
            before = direct.files()
            result = await client.call_tool(name, arguments)
            assert not result.is_error and expected in texts(result)[0], (name, result)
            assert direct.files() == before or not tool.annotations.read_only_hint, name
        assert tools["kb_query"].annotations.read_only_hint
        assert tools["kb_sweep"].annotations.destructive_hint
        assert not tools["kb_write"].annotations.destructive_hint
        fetching = {name for name, tool in tools.items() if tool.annotations.open_world_hint}
        assert fetching == {"kb_anchor_resolve", "kb_anchor_set", "kb_check", "kb_doctor"}


async def test_answers_notices_and_errors(repo, env, route, direct):
    direct.put("fact.keys", title="Clés")
    direct.put_text("fact.broken.md", "---\n: [\n")
    variables = env | route | {"STRAUSS_KB_ACTOR": "agent:named"}
    async with connect(repo, variables, mode="legacy") as client:
        answer, notice = texts(await client.call_tool("kb_list"))
        assert answer + "\n" == direct.text("list")
        assert "fact.broken" in notice

        await client.call_tool("kb_status", ID | {"status": "rejected"})
        assert direct.log()[-1]["by"] == "agent:named"

        for name, arguments, code, hint in [
            ("kb_show", {"conceptId": "fact.kyes"}, "not-found", "fact.keys"),
            ("kb_write", {"type": "fact", "input": FACT}, "conflict", "fact.keys"),
            ("kb_query", {"txet": "a"}, "invalid-input", "text"),
            ("kb_query", {"caller": {"cwd": "/"}}, "invalid-input", "caller"),
            ("kb_qeury", {}, "invalid-input", "kb_query"),
            ("daemon.stop", {}, "invalid-input", "unknown tool"),
        ]:
            result = await client.call_tool(name, arguments)
            (text,) = texts(result)
            assert result.is_error and text.startswith(f"{code}: ") and hint in text, result


async def test_a_lost_write_is_reported_and_the_server_carries_on(repo, env, scripted, direct):
    async with connect(repo, env | {"STRAUSS_KB_DAEMON": "auto"}) as client:
        lost = await client.call_tool("kb_write", {"type": "fact", "input": FACT})
        assert lost.is_error and texts(lost)[0].startswith("outcome-unknown: ")
        assert texts(await client.call_tool("kb_list"))[0] == "[]"


@pytest.mark.parametrize("reads_the_reply", [True, False])
def test_the_server_exits_when_its_client_goes(repo, reads_the_reply):
    client = {"name": "test", "version": "0"}
    params = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params}
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([program("strauss-kb-mcp")], cwd=repo, text=True, **pipes) as server:
        print(json.dumps(request), file=server.stdin, flush=True)
        if reads_the_reply:
            reply = json.loads(server.stdout.readline())
            assert reply["result"]["serverInfo"]["name"] == "strauss-kb"
        server.stdout.close()
        server.stdin.close()
        assert server.wait(60) == 0
        assert "Traceback" not in server.stderr.read()
