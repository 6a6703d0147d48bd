"""Finding out what an id is, and which arguments would configure that object."""

from __future__ import annotations

import re
from typing import Any

from msgspec import Struct

from language.diagnostics import error
from language.values.model import NULL
from providers.contract import Call
from providers.driver.errors import surprises_reported
from providers.driver.fields import Data, Field, Fields
from providers.driver.lifecycle import Lifecycle
from providers.driver.model import Driver
from providers.driver.provider import DriverProvider


class Reference(Struct, frozen=True):
    """An argument that holds the id of another object, of the type `type`."""

    type: str
    id: str


class Arguments(Struct, frozen=True):
    attributes: Data
    blocks: list[tuple[str, Arguments]]


class Found(Struct, frozen=True):
    type: str
    id: str
    # The object's own name, or "".
    name: str
    arguments: Arguments


def types_of(driver: Driver, identifier: str) -> list[str]:
    """The resource types that an id may belong to, going by its form."""
    return [kind.name for kind in driver.resources if kind.id_pattern and re.fullmatch(kind.id_pattern, identifier)]


def discover(provider: DriverProvider, types: list[str], identifier: str, call: Call) -> list[Found]:
    """The object with this id, followed by those that are imported along with it."""
    for name in types:
        resource = provider.resources[name]
        if state := _read(resource, identifier, call):
            found = [_found(resource, state)]
            for type_name, other in resource.kind.dependents(resource.operation("read", state, state, call)):
                if dependent := _read(provider.resources[type_name], other, call):
                    found.append(_found(provider.resources[type_name], dependent))
            return found
    raise error("Nothing to import", f"No object has the id {identifier}. Looked for: {', '.join(types)}.")


def _read(resource: Lifecycle, identifier: str, call: Call) -> Data | None:
    with surprises_reported(resource.kind.name):
        return resource.read(resource.locate(identifier, NULL), call)


def _found(resource: Lifecycle, state: Data) -> Found:
    arguments = _arguments(resource.fields, state | resource.kind.arguments(state))
    return Found(resource.kind.name, state["id"], state.get("name") or "", arguments)


def _arguments(fields: Fields, data: Data) -> Arguments:
    arguments = Arguments({}, [])
    for name, field in fields.items():
        item = data[name]
        if not _worth_writing(field, item) or any(other in _names(arguments) for other in field.conflicts):
            continue
        if field.fields is None:
            arguments.attributes[name] = Reference(field.refers, item) if field.refers else item
        else:
            members = [item] if field.is_singular else item
            arguments.blocks.extend((name, _arguments(field.fields, each)) for each in members)
    return arguments


def _names(arguments: Arguments) -> list[str]:
    return [*arguments.attributes, *(name for name, _ in arguments.blocks)]


def _worth_writing(field: Field, item: Any) -> bool:
    """Secrets are never written, nor is anything that leaving out would give anyway."""
    if item is None or field.sensitive or not field.settable:
        return False
    if field.required:
        return True
    if field.computed:
        return field.essential and item not in ("", [], {})
    if field.default is not None:
        return bool(item != field.default)
    return field.is_singular or bool(item)
