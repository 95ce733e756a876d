"""The format, described by the code that enforces it."""

from typing import Any

from strauss_kb.core.format.compose import RecordInput
from strauss_kb.core.format.json_schema import DIALECT, schema_of
from strauss_kb.core.format.log import LogEntry
from strauss_kb.core.format.record import Frontmatter
from strauss_kb.core.format.vocabulary import TYPES, Status
from strauss_kb.core.verb.command import Params, Result, command
from strauss_kb.core.verb.request import Request


class TypeDescription(Result):
    purpose: str
    sections: tuple[str, ...]
    initial_status: Status


@command(view="types")
def types(request: Request, params: Params) -> dict[str, TypeDescription]:
    """Each record type's purpose, section headings and first status."""
    return {name: TypeDescription(*spec) for name, spec in TYPES.items()}


@command(view="schemas")
def schema(request: Request, params: Params) -> dict[str, dict[str, Any]]:
    """JSON Schema for a record's frontmatter, for write's input and for a log entry."""
    shapes = {"recordFrontmatter": Frontmatter, "composeInput": RecordInput, "logEntry": LogEntry}
    return {
        name: {"$schema": DIALECT, **schema_of(shape, for_input=True)}
        for name, shape in shapes.items()
    }
