"""Checks a request's JSON against a shape that is written as data.

A shape is `str`, `bool`, `int` or `float`; `[shape]` for a list; `{str: shape}` for a map; a dict of shapes for an
object; a tuple of names for an enumeration; or a function that checks a value and returns its standard form.
Protobuf numbers an enumeration from 1, and "" stands for a number that it skips.
"""

from __future__ import annotations

import re
from typing import Any

from providers.sandbox.cloud import BadField
from providers.sandbox.store import Json

_WORDS = {str: "a string", bool: "true or false", int: "a whole number", float: "a number"}


def conform(shape: Any, value: Any, protobuf: bool = False, path: str = "") -> Any:
    """`value` without its null members. Unknown members are dropped.

    By protobuf's rules they are refused instead, names may be in snake case, and members with zero values are dropped.
    """
    if isinstance(shape, dict):
        if not isinstance(value, dict):
            raise BadField(path, "must be an object", "format")
        if str in shape:
            return {key: conform(shape[str], item, protobuf, f"{path}.{key}") for key, item in value.items()}
        return _members(shape, value, protobuf, path)
    if isinstance(shape, list):
        if not isinstance(value, list):
            raise BadField(path, "must be a list", "format")
        return [conform(shape[0], item, protobuf, f"{path}[{index}]") for index, item in enumerate(value)]
    if isinstance(shape, tuple):
        if protobuf and type(value) is int and 0 < value <= len(shape):
            value = shape[value - 1]
        if not value or value not in shape:
            raise BadField(path, f"must be one of {', '.join(filter(None, shape))}")
        return value
    if shape not in _WORDS:
        return shape(value, path)
    if type(value) is not shape and (shape, type(value)) != (float, int):
        raise BadField(path, f"must be {_WORDS[shape]}", "format")
    return value


def _members(shape: Json, value: Json, protobuf: bool, path: str) -> Json:
    result = {}
    for key, item in value.items():
        name = camel_case(key) if protobuf else key
        inner = f"{path}.{name}" if path else name
        if name not in shape:
            if protobuf:
                raise BadField(inner, "is not a known field", "unknown")
        elif item is not None and not _is_unset(shape[name], item):
            item = conform(shape[name], item, protobuf, inner)
            if not protobuf or not _is_zero(shape[name], item):
                result[name] = item
    return result


def _is_unset(shape: Any, value: Any) -> bool:
    """Clients send an enumeration's zero value for one that wasn't given."""
    pattern = r"|0|unknown_\w+|default_volume_type|\w+_UNSPECIFIED"
    return isinstance(shape, tuple) and bool(re.fullmatch(pattern, str(value)))


def _is_zero(shape: Any, value: Any) -> bool:
    if isinstance(shape, dict) and str not in shape:
        return False
    return not value or (shape is int64 and value == "0")


def int64(value: Any, path: str) -> str:
    if isinstance(value, bool) or not re.fullmatch("-?[0-9]{1,19}", str(value)):
        raise BadField(path, "must be a whole number", "format")
    return str(int(value))


def camel_case(name: str) -> str:
    return re.sub("_([a-z0-9])", lambda found: found[1].upper(), name)


def require(given: Json, *names: str) -> None:
    for name in names:
        if given.get(name) in (None, ""):
            raise BadField(name, "is required", "required")


def at_most_one(given: Json, *names: str) -> None:
    present = [name for name in names if name in given]
    if len(present) > 1:
        raise BadField(present[1], f"can't be set together with {present[0]}")


def merge(target: Json, changes: Json) -> None:
    """Write `changes` into `target`, member by member in nested objects."""
    for name, value in changes.items():
        if isinstance(value, dict):
            merge(target[name], value)
        else:
            target[name] = value
