"""JSON Schema for our types, with every reference inlined: older MCP clients follow none."""

from typing import Any

import msgspec

DIALECT = "https://json-schema.org/draft/2020-12/schema"


def schema_of(shape: Any, *, for_input: bool = False) -> dict[str, Any]:
    """An input schema drops `null` from optional values and defaults that say nothing."""
    root = msgspec.json.schema(shape)
    definitions = root.pop("$defs", {})

    def inline(node: dict[str, Any]) -> dict[str, Any]:
        node = dict(node)
        if "$ref" in node:
            target = definitions[node.pop("$ref").rpartition("/")[2]]
            node = {k: v for k, v in target.items() if k not in ("title", "description")} | node
        if for_input and node.get("anyOf", [])[1:] == [{"type": "null"}]:
            return inline(node.pop("anyOf")[0] | node)
        for key in ("items", "additionalProperties"):
            if isinstance(node.get(key), dict):
                node[key] = inline(node[key])
        for key in node.keys() & {"anyOf", "prefixItems"}:
            node[key] = [inline(each) for each in node[key]]
        if "properties" in node:
            node["properties"] = {key: inline(each) for key, each in node["properties"].items()}
        if "enum" in node and all(isinstance(value, str) for value in node["enum"]):
            node["type"] = "string"
        if node.get("required") == []:
            del node["required"]
        if for_input and not node.get("default"):
            node.pop("default", None)
        return node

    return inline(root)
