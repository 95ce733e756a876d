"""Everything the TypeScript tool offers is here, and the core set is small."""

import re
import subprocess
from importlib.resources import files

import jsonschema
from mcp import Client, StdioServerParameters

from strauss_kb.dispatch.table import CORE
from support import program

TYPESCRIPT_TOOLS = {
    *("kb_write", "kb_write_decision", "kb_no_decision", "kb_status", "kb_supersede", "kb_answer"),
    *("kb_verify", "kb_anchor_resolve", "kb_anchor_set", "kb_reassess", "kb_promote", "kb_load"),
    *("kb_catalog", "kb_pack", "kb_export", "kb_query", "kb_trace", "kb_impact", "kb_backlinks"),
    *("kb_match", "kb_classify", "kb_list", "kb_index", "kb_log", "kb_stamp", "kb_validate"),
    *("kb_doctor", "kb_sweep", "kb_schema", "kb_types", "kb_pin", "kb_unpin", "kb_pins"),
    "kb_context",
}
TYPESCRIPT_VERBS = {tool[3:].replace("_", "-") for tool in TYPESCRIPT_TOOLS} | {"sync-instructions"}
MAX_CORE_BYTES = 12_000


def connect(repo, env, *args):
    command = program("strauss-kb-mcp")
    return Client(StdioServerParameters(command=command, args=[*args], env=env, cwd=repo.path))


def test_every_typescript_verb_exists(direct):
    assert len(TYPESCRIPT_VERBS) == 35
    for verb in TYPESCRIPT_VERBS:
        assert f"strauss-kb {verb}" in direct.text(verb, "--help")


async def test_all_34_typescript_tools_are_offered_by_default(repo, env):
    async with connect(repo, env) as client:
        offered = {tool.name for tool in (await client.list_tools()).tools}
    assert len(TYPESCRIPT_TOOLS) == 34
    assert TYPESCRIPT_TOOLS - offered == set()
    assert not offered & {"kb_sync_instructions", "kb_setup"}


async def test_the_core_set_serves_the_skill_and_refuses_the_rest(repo, env, direct):
    skill = files("strauss_kb.features.agents.wiring").joinpath("skill.md").read_text()
    record = {"slug": "a", "title": "A", "why": "B", "anchors": [{"file": "a.py", "symbol": "f"}]}
    arguments = {"type": "decision", "input": record | {"sections": {"Rejected": "C"}}}
    async with connect(repo, env, "--tools", "core") as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert list(tools) == [f"kb_{verb.replace('-', '_')}" for verb in CORE]
        assert set(re.findall(r"kb_\w+", skill)) <= tools.keys()

        jsonschema.validate(arguments, tools["kb_write"].input_schema)
        assert not (await client.call_tool("kb_write", arguments)).is_error
        before = direct.files()
        refused = await client.call_tool("kb_no_decision", {"reason": "None."})
        assert refused.is_error and "`strauss-kb no-decision`" in refused.content[0].text
        assert direct.files() == before


def test_the_core_list_is_small_on_the_wire(repo):
    client = '"capabilities":{},"clientInfo":{"name":"test","version":"0"}'
    messages = [
        f'"id":1,"method":"initialize","params":{{"protocolVersion":"2025-06-18",{client}}}',
        '"method":"notifications/initialized"',
        '"id":2,"method":"tools/list"',
    ]
    command = [program("strauss-kb-mcp"), "--tools", "core"]
    pipes = dict.fromkeys(["stdin", "stdout"], subprocess.PIPE)
    with subprocess.Popen(command, cwd=repo, bufsize=0, **pipes) as server:
        for message in messages:
            server.stdin.write(f'{{"jsonrpc":"2.0",{message}}}\n'.encode())
            if '"id"' in message:
                reply = server.stdout.readline()
    assert reply.count(b'"inputSchema"') == len(CORE)
    assert len(reply) < MAX_CORE_BYTES
