"""Tidying the objects of plugins that are built on the legacy SDK."""

from __future__ import annotations

from language.values.model import List, Null, Object, Set, Unknown, Value
from providers.changes.objects import is_single, map_objects, no_blocks
from providers.schema import Block, Nested


def normalize_legacy(block: Block, value: Value) -> Value:
    """An object with its blocks as a configuration would have them: never null collections, nor wholly unknown."""
    if not block.blocks or not isinstance(value, Object):
        return value
    return Object(value.items | {name: _normalized(nested, value.items[name]) for name, nested in block.blocks.items()})


def _normalized(nested: Nested, value: Value) -> Value:
    # The legacy SDK has neither maps of blocks nor dynamic types.
    if nested.nesting == "map" or nested.block.type.has_dynamic:
        return value
    if isinstance(value, Null):
        return no_blocks(nested)
    if isinstance(value, Unknown):
        return _placeholder(nested)
    return map_objects(nested, value, lambda item: normalize_legacy(nested.block, item))


def _placeholder(nested: Nested) -> Value:
    """One block whose attributes are all unknown."""
    block = nested.block
    items: dict[str, Value] = {name: Unknown(attribute.type) for name, attribute in block.attributes.items()}
    item = Object(items | {name: _normalized(inner, Unknown(inner.type)) for name, inner in block.blocks.items()})
    if is_single(nested):
        return item
    return Set(block.type, [item]) if nested.nesting == "set" else List(block.type, [item])
