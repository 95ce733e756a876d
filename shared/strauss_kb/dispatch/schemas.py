"""A command's input and result as JSON Schema, for MCP and `rpc.discover`."""

from typing import Any

from strauss_kb.core.format.json_schema import schema_of
from strauss_kb.dispatch.table import AnyCommand

# Rare in everyday work, or filled in by stamping. They are accepted all the same.
_SELDOM_GIVEN = {"repoRoot", "offline", "restamp", "list", "format", "lexical"}
_STAMPED = {"hash", "hash_kind", "resolved_at", "lines", "resolver"}
_GUARDS = {"minLength", "maxLength", "minItems", "maxItems", "minimum"}


def input_schema(command: AnyCommand) -> dict[str, Any]:
    schema = schema_of(command.params, for_input=True)
    for parameter in schema["properties"].values():
        for key in ("pattern", "maxLength", "maximum"):  # guards that would only cost tokens
            parameter.pop(key, None)
    return schema


def lean(schema: dict[str, Any]) -> dict[str, Any]:
    """An input schema without what an agent can do without. The engine checks the input anyway."""
    kept = {
        key: value for key, value in schema.items() if key not in _GUARDS and value is not False
    }
    if "description" not in kept:
        kept.pop("pattern", None)
    if "items" in kept:
        kept["items"] = lean(kept["items"])
    if "properties" in kept:
        kept["properties"] = {
            name: {"type": "string"} if name == "bundlePath" else lean(each)
            for name, each in kept["properties"].items()
            if name not in _SELDOM_GIVEN | _STAMPED
        }
    return kept


def result_schema(command: AnyCommand) -> dict[str, Any]:
    return schema_of(command.result)
