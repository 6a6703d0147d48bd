"""Values as the JSON formats hold them: without marks or unknown parts, which get trees of their own."""

from __future__ import annotations

from typing import Any

import msgspec

from language.values import json_codec
from language.values.model import SENSITIVE, Keyed, Marked, Null, Sequential, Unknown, Value, type_of
from language.values.numbers import Real


def dump(document: object, indent: int = 0) -> str:
    encoded = json_codec.dumps(document)
    return (msgspec.json.format(encoded, indent=indent) if indent else encoded).decode()


def known_part(value: Value) -> Any:
    """Unknown attributes are left out, and other unknown parts are null."""
    if isinstance(value, Keyed):
        items = value.items
        return {name: known_part(items[name]) for name in sorted(items) if not is_unknown(items[name])}
    if isinstance(value, Sequential):
        return [known_part(item) for item in value.items]
    if isinstance(value, Marked):
        return known_part(value.value)
    if isinstance(value, Real):
        return json_codec.to_tree(value)
    return None if isinstance(value, Null | Unknown) else value


def is_unknown(value: Value) -> bool:
    return type(value.value if isinstance(value, Marked) else value) is Unknown


def unknown_tree(value: Value) -> Any:
    """The shape of a value, with true where it is unknown. Attributes that would be false are left out."""
    if isinstance(value, Marked):
        return unknown_tree(value.value)
    if isinstance(value, Keyed):
        return {name: tree for name in sorted(value.items) if (tree := unknown_tree(value.items[name])) is not False}
    if isinstance(value, Sequential):
        return [unknown_tree(item) for item in value.items]
    return isinstance(value, Unknown)


def sensitive_tree(value: Value) -> Any:
    """The same for sensitive parts. An unknown collection is an empty one here."""
    if isinstance(value, Marked):
        return bool(value.marks & SENSITIVE) or sensitive_tree(value.value)
    if isinstance(value, Keyed):
        return {name: tree for name in sorted(value.items) if (tree := sensitive_tree(value.items[name])) is not False}
    if isinstance(value, Sequential):
        return [sensitive_tree(item) for item in value.items]
    if isinstance(value, Unknown) and value.type.kind in ("list", "set", "tuple", "map", "object"):
        return {} if value.type.kind in ("map", "object") else []
    return False


def typed(value: Value) -> dict[str, Any]:
    return {"type": json_codec.type_to_json(type_of(value)), "value": known_part(value)}


def without_empty(**members: Any) -> dict[str, Any]:
    """The formats leave out most members that are empty or false."""
    return {name: member for name, member in members.items() if member}
