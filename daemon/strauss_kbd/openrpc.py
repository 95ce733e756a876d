"""The OpenRPC document: the command table, and the daemon's own methods."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import msgspec

from strauss_kb.caller import Caller
from strauss_kb.dispatch.schemas import input_schema, result_schema
from strauss_kb.dispatch.table import commands
from strauss_kb_clients.version import VERSION
from strauss_kbd.jsonrpc import Reply

Json = dict[str, Any]

DESCRIPTION = (
    "JSON-RPC 2.0, one message per line. A response may have `notices` beside `result`: lines "
    "naming what was cut or could not be read. An error has a stable `data.code`. A kb_ method "
    "whose work needs the caller's own process runs nothing and answers {runLocally: true}."
)


class OwnMethod(NamedTuple):
    """A method that is not a tool. The docstring of `run` is its description."""

    name: str
    params: type[msgspec.Struct]
    run: Callable[[Any], Reply]


def document(own_methods: Iterable[OwnMethod]) -> Json:
    own = list(own_methods)
    (caller, *_), schemas = msgspec.json.schema_components(
        [Caller, *(method.params for method in own)], ref_template="#/components/schemas/{name}"
    )
    caller_param = {"name": "caller", "required": True, "schema": caller}
    methods = [
        _method(
            command.tool,
            command.help,
            [caller_param, *_params(input_schema(command))],
            result_schema(command),
        )
        for command in commands()
        if command.tool
    ]
    methods += [
        _method(
            method.name,
            " ".join((method.run.__doc__ or "").split()),
            _params(schemas[method.params.__name__]),
            {"type": "object"},
        )
        for method in own
    ]
    return {
        "openrpc": "1.3.2",
        "info": {"title": "strauss-kb", "version": VERSION, "description": DESCRIPTION},
        "methods": methods,
        "components": {"schemas": schemas},
    }


def _method(name: str, description: str, params: list[Json], result: Json) -> Json:
    return {
        "name": name,
        "description": description,
        "paramStructure": "by-name",
        # OpenRPC wants the required parameters first.
        "params": sorted(params, key=lambda param: not param["required"]),
        "result": {"name": "result", "schema": result},
    }


def _params(schema: Json) -> list[Json]:
    return [
        {"name": name, "required": name in schema.get("required", ()), "schema": shape}
        for name, shape in schema.get("properties", {}).items()
    ]
