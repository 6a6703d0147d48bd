"""Putting marks on values and taking them off."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from language.values.model import (
    MARKS,
    Keyed,
    List,
    Map,
    Marked,
    Object,
    Path,
    Sequential,
    Set,
    Tuple,
    Value,
    traits,
)


def mark(value: Value, marks: int) -> Value:
    if not marks:
        return value
    if isinstance(value, Marked):
        return Marked(value.value, value.marks | marks)
    return Marked(value, marks)


def unmark(value: Value) -> tuple[Value, int]:
    """A value without its own marks, and those marks. Its parts keep theirs."""
    return (value.value, value.marks) if isinstance(value, Marked) else (value, 0)


def strip(value: Value, marks: int = MARKS) -> Value:
    """A value without `marks` at any depth."""
    if not traits(value) & marks:
        return value
    if isinstance(value, Marked):
        return mark(strip(value.value, marks), value.marks & ~marks)
    return map_items(value, lambda _, item: strip(item, marks))


def marked_paths(value: Value, marks: int, path: Path = ()) -> Iterator[Path]:
    """Every place in a value that carries one of `marks`."""
    if not traits(value) & marks:
        return
    value, own = unmark(value)
    if own & marks:
        yield path
    if isinstance(value, Keyed):
        for name in sorted(value.items):
            yield from marked_paths(value.items[name], marks, (*path, name))
    elif isinstance(value, Sequential):
        for index, item in enumerate(value.items):
            yield from marked_paths(item, marks, (*path, index))


def mark_paths(value: Value, paths: Iterable[Path], marks: int) -> Value:
    """Mark each of `paths` that exists in a value. A path into a set marks the whole set."""
    below: dict[Value, list[Path]] = {}
    value, own = unmark(value)
    for path in paths:
        if not path or isinstance(value, Set):
            own |= marks
        else:
            below.setdefault(path[0], []).append(path[1:])
    if below:
        value = map_items(value, lambda key, item: mark_paths(item, below[key], marks) if key in below else item)
    return mark(value, own)


def map_items(value: Value, change: Callable[[str | int, Value], Value]) -> Value:
    """A tuple, list, object or map with each item passed through `change`, which must keep its type."""
    if isinstance(value, Keyed):
        named = {name: change(name, item) for name, item in value.items.items()}
        return Map(value.element, named) if isinstance(value, Map) else Object(named)
    if isinstance(value, (List, Tuple)):
        items = [change(index, item) for index, item in enumerate(value.items)]
        return List(value.element, items) if isinstance(value, List) else Tuple(items)
    return value
