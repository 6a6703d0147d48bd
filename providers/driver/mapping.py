"""Between a driver's objects and an API's JSON, as the fields direct."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

from language.values.model import UNKNOWN
from language.values.types import NUMBER
from providers.driver.fields import Data, Field, Fields, zero_of

# Gives the API's name for a field that doesn't state one.
Naming: TypeAlias = Callable[[str], str]


def camel_case(name: str) -> str:
    first, *others = name.split("_")
    return first + "".join(each.capitalize() for each in others)


def from_api(fields: Fields, reply: Data, naming: Naming = str) -> Data:
    """The mapped fields of a reply. What it leaves out is "", 0, false or empty, as in Terraform's SDK."""
    return {
        name: _read(field, _dig(reply, field.api or naming(name)), naming)
        for name, field in fields.items()
        if field.api is not None and not field.local
    }


def _dig(reply: Any, path: str) -> Any:
    for step in filter(None, path.split(".")):
        reply = reply.get(step) if isinstance(reply, dict) else None
    return reply


def _read(field: Field, found: Any, naming: Naming) -> Any:
    if found is None:
        return zero_of(field)
    if field.from_api:
        return field.from_api(found)
    if field.fields is None:
        # Protobuf's JSON has 64-bit integers as strings.
        return int(found) if field.type is NUMBER and isinstance(found, str) else found
    if isinstance(found, dict):
        item = from_api(field.fields, found, naming)
        return item if field.is_singular else [item]
    return [from_api(field.fields, each, naming) for each in found]


def request_path(name: str, field: Field, naming: Naming = str) -> str | None:
    """Where a request has a field, as an update mask names it. None if it is not sent."""
    if field.local or not field.settable or field.send is None or (field.api is None and not field.send):
        return None
    return field.send or field.api or naming(name)


def to_api(fields: Fields, data: Data, naming: Naming = str) -> Data:
    """A request's body. Null and unknown are left out; false, 0, "" and an empty block are sent."""
    body: Data = {}
    for name, item in data.items():
        path = request_path(name, fields[name], naming) if name in fields else None
        if path is None or item is None or item is UNKNOWN:
            continue
        written = _write(fields[name], item, naming)
        if path == ".":
            body |= written
        elif written is not None:
            *parents, last = path.split(".")
            holder = body
            for step in parents:
                holder = holder.setdefault(step, {})
            holder[last] = written
    return body


def _write(field: Field, item: Any, naming: Naming) -> Any:
    if field.to_api:
        return field.to_api(item)
    if field.fields is None:
        return item
    if field.is_singular:
        return to_api(field.fields, item, naming)
    return [to_api(field.fields, each, naming) for each in item]


def without_zeros(fields: Fields, data: Data) -> Data:
    """An object without the values that protobuf's JSON leaves out. An empty block stays."""
    result: Data = {}
    for name, item in data.items():
        members = fields[name].fields if name in fields else None
        if members is not None and isinstance(item, dict):
            result[name] = without_zeros(members, item)
        elif item:
            result[name] = item if members is None else [without_zeros(members, each) for each in item]
    return result


def cleared(fields: Fields, data: Data) -> Data:
    """An object with zeros for its nulls, for an API where leaving a field out of an update keeps its old value."""
    result: Data = {}
    for name, field in fields.items():
        if name not in data:
            continue
        if (item := data[name]) is None and not field.computed:
            item = zero_of(field)
        result[name] = cleared(field.fields, item) if field.fields and isinstance(item, dict) else item
    return result
