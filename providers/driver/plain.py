"""Between the language's values and the plain Python that drivers work with."""

from __future__ import annotations

from typing import Any

from language.values import json_codec
from language.values.model import UNKNOWN, Keyed, List, Map, Null, Object, Sequential, Unknown, Value
from language.values.numbers import Real
from language.values.sets import make_set
from language.values.types import NUMBER, CollectionType, MapType, ObjectType, SetType, Type
from providers.driver.fields import Data, Fields


def known(*parts: Any) -> bool:
    """Whether nothing in some plain data is unknown."""
    for part in parts:
        if part is UNKNOWN:
            return False
        if isinstance(part, dict | list) and not known(*(part.values() if isinstance(part, dict) else part)):
            return False
    return True


def without_unknown(data: Any) -> Any:
    if isinstance(data, dict):
        return {name: without_unknown(item) for name, item in data.items()}
    if isinstance(data, list):
        return [without_unknown(item) for item in data]
    return None if data is UNKNOWN else data


def to_data(value: Value, fields: Fields) -> Data:
    """An object as plain data. Every field of a null one is None, and of an unknown one `UNKNOWN`."""
    if not isinstance(value, Keyed):
        return dict.fromkeys(fields, _plain(value))
    data: Data = {}
    for name, field in fields.items():
        item = value.items[name]
        if field.fields is None or not isinstance(item, Keyed | Sequential):
            data[name] = _plain(item)
        elif isinstance(item, Keyed):
            data[name] = to_data(item, field.fields)
        else:
            objects = [to_data(each, field.fields) for each in item.items]
            data[name] = next(iter(objects), None) if field.is_singular else objects
    return data


def _plain(value: Value) -> Any:
    if isinstance(value, str | int):
        return value
    if isinstance(value, Map):
        # As in Terraform's SDK, a key whose value is null is not there.
        return {key: _plain(item) for key, item in value.items.items() if not isinstance(item, Null)}
    if isinstance(value, Keyed):
        return {name: _plain(item) for name, item in value.items.items()}
    if isinstance(value, Sequential):
        return [_plain(item) for item in value.items]
    if isinstance(value, Real):
        return float(json_codec.encode(value, NUMBER))
    return UNKNOWN if isinstance(value, Unknown) else None


def to_value(data: Any, type_: Type) -> Value:
    """Plain data as a value of `type_`. What it lacks is null, and what the type lacks is left out."""
    if data is UNKNOWN:
        return Unknown(type_)
    if isinstance(type_, CollectionType):
        return _collection(data, type_)
    if data is None:
        return Null(type_)
    if isinstance(type_, ObjectType):
        return Object({name: to_value(data.get(name), each) for name, each in type_.attributes.items()})
    # A float goes by way of its shortest decimal text, so that 0.1 equals the 0.1 of a configuration.
    return (
        json_codec.decode(repr(data).encode(), type_) if isinstance(data, float) else json_codec.from_tree(data, type_)
    )


def _collection(data: Any, type_: CollectionType) -> Value:
    element = type_.element
    if isinstance(element, ObjectType) and not isinstance(type_, MapType) and not isinstance(data, list):
        data = [] if data is None else [data]
    if data is None:
        return Null(type_)
    if isinstance(type_, MapType):
        return Map(element, {key: to_value(item, element) for key, item in data.items()})
    items = [to_value(item, element) for item in data]
    return make_set(element, items) if isinstance(type_, SetType) else List(element, items)
