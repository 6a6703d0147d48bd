"""Acting on the attributes that a schema calls sensitive or write-only."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from language.values.marks import mark, mark_paths, unmark
from language.values.model import SENSITIVE, Null, Object, Path, Set, Value, entries
from providers.changes.objects import map_objects
from providers.schema import Block, Flag


def mark_sensitive(block: Block, value: Value) -> Value:
    """An object with its sensitive attributes marked, null ones too. A set that holds one is marked whole."""
    if not block.holding["sensitive"]:
        return value
    return mark_paths(value, [path for path, _ in _flagged(block, value, "sensitive", ())], SENSITIVE)


def write_only_paths(block: Block, value: Value) -> list[Path]:
    """Where an object has a value for a write-only attribute."""
    if not block.holding["write_only"]:
        return []
    return [path for path, item in _flagged(block, value, "write_only", ()) if not isinstance(unmark(item)[0], Null)]


def null_write_only(block: Block, value: Value) -> Value:
    """An object as it may be stored: with nothing, not even a mark, in its write-only attributes."""
    bare, marks = unmark(value)
    if not block.holding["write_only"] or not isinstance(bare, Object):
        return value
    items = dict(bare.items)
    for name in block.holding["write_only"]:
        if name in block.attributes and block.attributes[name].write_only:
            items[name] = Null(block.attributes[name].type)
        else:
            nested = block.nested[name]
            inner, inner_marks = unmark(items[name])
            items[name] = mark(map_objects(nested, inner, partial(null_write_only, nested.block)), inner_marks)
    return mark(Object(items), marks)


def _flagged(block: Block, value: Value, flag: Flag, path: Path) -> Iterator[tuple[Path, Value]]:
    value, _ = unmark(value)
    if not isinstance(value, Object):
        return
    for name in block.holding[flag]:
        member = value.items[name]
        if name in block.attributes and getattr(block.attributes[name], flag):
            yield (*path, name), member
        elif (nested := block.nested[name]).is_single:
            yield from _flagged(nested.block, member, flag, (*path, name))
        else:
            member, _ = unmark(member)
            for key, item in entries(member):
                yield from _flagged(nested.block, item, flag, (*path, name, item if isinstance(member, Set) else key))
