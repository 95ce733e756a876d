"""Describing the public surface, and finding what a later description has lost.

A description is nested objects and lists, all of which may grow. Three keys are different:

- `needs`: what a caller must give. It may only shrink, except inside a parameter that is new.
- `order`: positional arguments. It may grow only at its end.
- `values`: the choices of a field. It may also go, which allows any value.
"""

import inspect
import json
import os
import re
from contextlib import ExitStack

import strauss_kb
from compat.doors import mcp_server
from support import RpcError


def lost(then, now, at=""):
    """One line for each thing that `then` promised and `now` does not."""
    if isinstance(then, dict) and isinstance(now, dict):
        return [line for key in then for line in _lost_under(key, then, now, f"{at}/{key}")]
    if isinstance(then, list) and isinstance(now, list):
        return [f"{at}: {each} is gone" for each in then if each not in now]
    return [] if then == now else [f"{at}: was {then!r}, is {now!r}"]


def _lost_under(key, then, now, at):
    if key not in now:
        return [] if key == "values" else [f"{at} is gone"]
    if key == "needs":
        return [
            f"{at}: {name} is newly required"
            for name in now[key]
            if name not in then[key] and name.rpartition(".")[0] in ("", *then.get("takes", ()))
        ]
    if key == "order":
        return lost(" ".join(then[key]), " ".join(now[key][: len(then[key])]), at)
    return lost(then[key], now[key], at)


def verb(help_text):
    """A verb's arguments, from the usage line and the rows of its own `--help`."""
    usage = help_text.partition("\n\n")[0]
    words = re.sub(r"\[?< input\.json]?", "", usage)
    required = re.sub(r"\[[^]]*]", "", usage)
    rows = re.findall(r"^ +(?:-\w, )?(--[a-z-]+)( [A-Z][A-Z,]*\b(?= {2}|$))?", help_text, re.M)
    order = re.findall(r"<([\w-]+)(?:\.\.\.)?>", words)
    return {
        "order": order,
        "many": re.findall(r"<([\w-]+)\.\.\.>", words),
        "flags": sorted(f"{flag} VALUE" if value else flag for flag, value in rows),
        "needs": re.findall(r"(?<=<)[\w-]+|--[a-z-]+|(?<=< )input", required),
    }


def schema_fields(schema, document=None):
    """The types and choices at each path of a JSON Schema, and the paths that it requires."""
    fields, required, optional = {}, set(), set()

    def walk(node, path, followed):
        if not isinstance(node, dict):
            return
        if (ref := node.get("$ref")) and ref not in followed:
            target = document if ref.startswith("#/components/") else schema
            for step in ref.split("/")[1:]:
                target = target[step]
            walk(target, path, {*followed, ref})
        for variant in (*node.get("anyOf", ()), *node.get("oneOf", ()), *node.get("allOf", ())):
            walk(variant, path, followed)
        field = fields.setdefault(path or ".", {"types": set(), "values": set()})
        values = node.get("enum", [node["const"]] if "const" in node else [])
        types = node.get("type", [_json_type(each) for each in values])
        field["types"].update([types] if isinstance(types, str) else types)
        field["values"].update(str(each) for each in values if each is not None)
        for name, child in node.get("properties", {}).items():
            inner = f"{path}.{name}".removeprefix(".")
            (required if name in node.get("required", ()) else optional).add(inner)
            walk(child, inner, followed)
        walk(node.get("items"), f"{path}[]", followed)
        walk(node.get("additionalProperties"), f"{path}{{}}", followed)

    walk(schema, "", set())
    described = {
        path: {key: sorted(found) for key, found in field.items() if found or key == "types"}
        for path, field in fields.items()
    }
    return described, sorted(required - optional)


def _json_type(value):
    kinds = {str: "string", bool: "boolean", list: "array", dict: "object", type(None): "null"}
    return kinds.get(type(value), "number")


def value_fields(value, depth=9, path=""):
    """Each path in a JSON value, with its type."""
    found = {f"{path or '.'}: {_json_type(value)}"}
    if isinstance(value, list):
        for each in value:
            found.update(value_fields(each, depth, f"{path}[]"))
    elif isinstance(value, dict) and depth:
        for key, each in value.items():
            found.update(value_fields(each, depth - 1, f"{path}.{key}".removeprefix(".")))
    return sorted(found)


def rpc_methods(daemon):
    document, methods = daemon.call("rpc.discover"), {}
    for method in document["methods"]:
        params = {
            "properties": {each["name"]: each["schema"] for each in method["params"]},
            "required": [each["name"] for each in method["params"] if each.get("required")],
        }
        takes, needs = schema_fields(params, document)
        gives, always = schema_fields(method["result"]["schema"], document)
        if method["name"] != "cli.run":  # the caller is the same everywhere, so once is enough
            takes = {path: each for path, each in takes.items() if not path.startswith("caller.")}
            needs = [path for path in needs if not path.startswith("caller.")]
        del takes["."]
        methods[method["name"]] = {"takes": takes, "needs": needs, "gives": gives, "always": always}
    return methods


def rpc_replies(user):
    """What the OpenRPC document has no schema for: the daemon's own results, and errors."""
    caller, folder = {"caller": user.caller()}, os.stat(user.root)
    hello = {"version": "0", "cwd": str(user.root), "device": folder.st_dev, "inode": folder.st_ino}
    calls = {
        "hello": ("daemon.hello", hello),
        "ping": ("daemon.ping", {}),
        "status": ("daemon.status", {}),
        "run": ("cli.run", caller | {"argv": ["list"]}),
        "needs standard input": ("cli.run", caller | {"argv": ["write", "fact"]}),
        "runs locally": ("kb_init", caller),
        "no such method": ("kb_nothing", caller),
        "no such parameter": ("kb_list", caller | {"nothing": 1}),
        "no such record": ("kb_show", caller | {"conceptId": "fact.nothing"}),
        "frozen": ("kb_no_decision", caller | {"bundlePath": "docs/kb", "reason": "None."}),
        "subscribe": ("watch.subscribe", caller | {"versions": True}),
    }
    with user.daemon.connect() as client:

        def ask(method, params):
            try:
                return value_fields(client.call(method, params), depth=1)
            except RpcError as error:
                return {"code": error.code, "data.code": error.data["code"]}

        replies = {name: ask(*call) for name, call in calls.items()}
        user.put("fact.watched")
        news = json.loads(client.lines.readline())
        replies[news["method"]] = value_fields(news["params"], depth=1)
        replies["unsubscribe"] = ask("watch.unsubscribe", caller)
    return replies


def mcp_servers(user, commands):
    """The tools of each command line, and the form of an answer and of a refusal."""
    with ExitStack() as stack:
        servers = {each: stack.enter_context(mcp_server(user, each)) for each in commands}
        return {command: _mcp(server) for command, server in servers.items()}


def _mcp(server):
    server.greet()
    tools = {}
    for tool in server.call("tools/list")["tools"]:
        takes, needs = schema_fields(tool["inputSchema"])
        del takes["."]
        tools[tool["name"]] = {"takes": takes, "needs": needs}
    found = server.call("tools/call", name="kb_query", arguments={"text": "whole cents"})
    missing = server.call("tools/call", name="kb_show", arguments={"conceptId": "fact.nothing"})
    return {
        "tools": tools,
        "answer": value_fields(json.loads(found["content"][0]["text"]), depth=1),
        "refusal": {
            "isError": missing["isError"],
            "code": missing["content"][0]["text"].partition(":")[0],
        },
    }


def library():
    return {name: _exported(getattr(strauss_kb, name)) for name in strauss_kb.__all__}


def _exported(value):
    if not inspect.isclass(value):
        return _signature(value)
    members = {name: getattr(value, name) for name in dir(value) if not name.startswith("_")}
    fields = [
        name
        for name, each in members.items()
        if inspect.isdatadescriptor(each) and not hasattr(Exception, name)
    ]
    fields += getattr(value, "__dataclass_fields__", ())
    methods = {
        name: _signature(each)
        for name, each in (members | {"__init__": value.__init__}).items()
        if inspect.isfunction(each) or inspect.ismethod(each)
    }
    return {"fields": sorted(set(fields)), "methods": methods}


def _signature(function):
    given = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    named = [p for p in given if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]
    return {
        "order": [p.name for p in given if p.kind <= p.POSITIONAL_OR_KEYWORD],
        "keywords": [p.name for p in named],
        "needs": [p.name for p in named if p.default is p.empty],
    }


def play(user, step):
    """Take one step of a script, and describe how it ended."""
    if "change" in step:
        user.change(*step["change"])
    done = user.run(*step["argv"], stdin=step.get("stdin"))
    ended = {"exit": done.code}
    if done.stdout.startswith(("{", "[")):
        # Further down, a JSON Schema is its generator's layout and no field of ours.
        depth = 2 if "schema" in step["argv"] else 9
        ended["fields"] = value_fields(json.loads(done.stdout), depth)
    return ended
