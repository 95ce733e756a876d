"""Each kind's JSON Schema, and what an entity's data gets wrong by it."""

from collections.abc import Callable
from typing import Any

from strauss_kb.core.format.json_schema import DIALECT
from strauss_kb.core.format.text import flatten
from strauss_kb.errors import KbError
from strauss_kb.features.state.kinds import SETTINGS, Kind, our_schema
from strauss_kb.features.state.reader import StateReader

_MAX_MESSAGE = 300


def schema_of(reader: StateReader, kind: Kind) -> dict[str, Any]:
    """The kind's own fields, over the common ones and its lifecycle's statuses."""
    own = reader.json_at(kind.schema) if isinstance(kind.schema, str) else kind.schema
    own = our_schema(kind.name) if own is None else own
    if not isinstance(own, dict) or not isinstance(own.get("properties", {}), dict):
        raise _unusable(kind, "it must be an object")
    statuses = {"status": {"enum": kind.lifecycle.statuses}} if kind.lifecycle else {}
    properties = our_schema("common").get("properties", {}) | statuses | own.get("properties", {})
    return {"$schema": DIALECT, "type": "object"} | own | {"properties": properties}


def checker(reader: StateReader, kind: Kind) -> Callable[[dict[str, Any]], list[str]]:
    from jsonschema import Draft202012Validator, SchemaError
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    from strauss_kb.features.state.patterns import Matcher, PatternError

    schema = schema_of(reader, kind)
    try:
        if kind.schema is not None:
            Draft202012Validator.check_schema(schema)
    except SchemaError as error:
        raise _unusable(kind, _explained(error)) from None
    except OverflowError:
        raise _unusable(kind, "a pattern in it repeats too much") from None
    matcher = Matcher()
    validator = Draft202012Validator(schema, registry=Registry())  # empty, so it fetches nothing

    def violations(data: dict[str, Any]) -> list[str]:
        try:
            with matcher.in_jsonschema():
                return sorted(map(_explained, validator.iter_errors(data)))
        except PatternError as error:
            raise _unusable(kind, flatten(str(error))) from None
        except Unresolvable as error:
            raise _unusable(kind, f"$ref {error.ref} is not in it, and none is fetched") from None
        except RecursionError:
            raise _unusable(kind, "its $refs run in a circle") from None

    return violations


def _explained(error: Any) -> str:
    field, message = error.json_path.lstrip("$."), flatten(error.message)
    if len(message) > _MAX_MESSAGE:  # the value comes first, and what is allowed last
        message = f"{message[:60]}…{message[60 - _MAX_MESSAGE :]}"
    return f"{field}: {message}" if field else message


def _unusable(kind: Kind, cause: str) -> KbError:
    file = kind.schema if isinstance(kind.schema, str) else SETTINGS
    return KbError("invalid-input", f"{file}: the schema of {kind.name} is unusable: {cause}")
