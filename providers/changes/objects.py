"""Reaching the objects inside a nested block or nested attribute, however they are nested."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from language.values.model import (
    Keyed,
    List,
    Map,
    Null,
    Object,
    Path,
    Sequential,
    Set,
    Tuple,
    Unknown,
    Value,
    items_of,
    type_of,
)
from language.values.sets import make_set
from language.values.types import DYNAMIC
from providers.schema import Block, Nested


def item_at(value: Value, key: str | int) -> Value | None:
    """An item of a collection. That of an unknown one is unknown."""
    if isinstance(value, Keyed) and isinstance(key, str):
        return value.items.get(key)
    if isinstance(value, Sequential) and isinstance(key, int):
        return value.items[key] if key < len(value.items) else None
    return Unknown(DYNAMIC) if isinstance(value, Unknown) else None


def objects_in(nested: Nested, value: Value) -> Iterable[Value]:
    return (value,) if nested.is_single else items_of(value)


def map_entries(value: Value, change: Callable[[str | int, Value], Value]) -> Value:
    """A collection of the same kind, with each item changed. The items' type may change, if they all agree."""
    if isinstance(value, Keyed) and value.items:
        named = {name: change(name, item) for name, item in value.items.items()}
        return Map(type_of(next(iter(named.values()))), named) if isinstance(value, Map) else Object(named)
    if isinstance(value, Sequential) and value.items:
        items = [change(index, item) for index, item in enumerate(value.items)]
        if isinstance(value, Set):
            return make_set(type_of(items[0]), items)
        return List(type_of(items[0]), items) if isinstance(value, List) else Tuple(items)
    return value


def map_objects(nested: Nested, value: Value, change: Callable[[Value], Value]) -> Value:
    return change(value) if nested.is_single else map_entries(value, lambda _, item: change(item))


def empty_object(block: Block) -> Object:
    """What a body with nothing in it decodes to."""
    items: dict[str, Value] = {name: Null(attribute.type) for name, attribute in block.attributes.items()}
    return Object(items | {name: no_blocks(nested) for name, nested in block.blocks.items()})


def no_blocks(nested: Nested) -> Value:
    """The value of a kind of block of which none is written."""
    inner = nested.block.type
    match nested.nesting:
        case "single":
            return Null(inner)
        case "group":
            return empty_object(nested.block)
        case "set":
            return Set(inner, ())
        case "list":
            return Tuple(()) if inner.has_dynamic else List(inner, ())
        case "map":
            return Object({}) if inner.has_dynamic else Map(inner, {})


def showable(block: Block, path: Path) -> Path:
    """A path, cut short at a sensitive attribute: even its keys are secret."""
    position = 0
    while position < len(path) and isinstance(name := path[position], str):
        if name in block.attributes and block.attributes[name].sensitive:
            return path[: position + 1]
        if name not in block.nested:
            break
        position += 1 if block.nested[name].is_single else 2
        block = block.nested[name].block
    return path
