"""A tool's arguments as models really send them: quoted twice, bare for a list, or null."""

from contextlib import suppress
from functools import cache
from typing import Any

import msgspec
from msgspec import inspect as types

from strauss_kb.core.format.shapes import bare

_QUOTED = (types.StructType, types.DictType, types.IntType, types.FloatType, types.BoolType)
_LISTS = (types.ListType, types.VarTupleType)


def as_meant(arguments: dict[str, Any], params: type) -> dict[str, Any]:
    """Only what would be refused as it stands is read another way."""
    meant: dict[str, Any] = _fitted(arguments, _described(params))
    return meant


@cache
def _described(params: type) -> types.Type:
    return types.type_info(params)


def _fitted(value: Any, described: types.Type) -> Any:
    shape = bare(described)
    if isinstance(value, str) and isinstance(shape, _QUOTED + _LISTS):
        if any(isinstance(each, types.StrType) for each in _choices(described)):
            return value
        with suppress(msgspec.DecodeError, UnicodeError, RecursionError):
            unquoted = msgspec.json.decode(value)
            if isinstance(shape, _QUOTED) or isinstance(unquoted, list | dict):
                value = unquoted
    if isinstance(shape, _LISTS) and value is not None:
        items = value if isinstance(value, list) else [value]
        return [_fitted(item, shape.item_type) for item in items]
    if isinstance(shape, types.StructType) and isinstance(value, dict):
        fields = {field.encode_name: field.type for field in shape.fields}
        return _members(value, fields)
    if isinstance(shape, types.DictType) and isinstance(value, dict):
        return _members(value, dict.fromkeys(value, shape.value_type))
    return value


def _members(given: dict[str, Any], known: dict[str, types.Type]) -> dict[str, Any]:
    return {
        key: _fitted(value, known[key]) if key in known else value
        for key, value in given.items()
        if value is not None or key not in known or _takes_null(known[key])
    }


def _takes_null(described: types.Type) -> bool:
    return any(isinstance(each, types.NoneType | types.AnyType) for each in _choices(described))


def _choices(described: types.Type) -> list[types.Type]:
    if isinstance(described, types.Metadata):
        return _choices(described.type)
    if isinstance(described, types.UnionType):
        return [choice for each in described.types for choice in _choices(each)]
    return [described]
