"""Tidying the objects of plugins that are built on the legacy SDK."""

from __future__ import annotations

from language.values.model import Null, Object, Value
from providers.changes.objects import map_objects, no_blocks
from providers.schema import Block, Nested


def normalize_legacy(block: Block, value: Value) -> Value:
    """An object with its blocks as a configuration would have them: empty collections, never null ones."""
    if not block.blocks or not isinstance(value, Object):
        return value
    return Object(value.items | {name: _normalized(nested, value.items[name]) for name, nested in block.blocks.items()})


def _normalized(nested: Nested, value: Value) -> Value:
    # The legacy SDK has neither maps of blocks nor dynamic types.
    if nested.nesting == "map" or nested.block.type.has_dynamic:
        return value
    if isinstance(value, Null):
        return no_blocks(nested)
    return map_objects(nested, value, lambda item: normalize_legacy(nested.block, item))
