"""A command's input and result as JSON Schema, for MCP and `rpc.discover`."""

from typing import Any

from strauss_kb.commands.table import AnyCommand
from strauss_kb.format.json_schema import schema_of


def input_schema(command: AnyCommand) -> dict[str, Any]:
    schema = schema_of(command.params, for_input=True)
    for parameter in schema["properties"].values():
        for key in ("pattern", "maxLength", "maximum"):  # guards that would only cost tokens
            parameter.pop(key, None)
    return schema


def result_schema(command: AnyCommand) -> dict[str, Any]:
    return schema_of(command.result)
