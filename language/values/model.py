"""Values. Strings, booleans and whole numbers are Python's own; everything else is a small class.

Values are immutable and shared: nothing may change the `items` of one after it is made.
Python holds that `True == 1`, so compare values that may be of different types with `same`.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TypeAlias

from msgspec import Struct

from language.values.numbers import Real
from language.values.types import (
    BOOL,
    DYNAMIC,
    NUMBER,
    STRING,
    Type,
    list_of,
    map_of,
    object_of,
    set_of,
    too_deep,
    tuple_of,
)

SENSITIVE = 1
EPHEMERAL = 2
# Not a mark, but `traits` reports it beside them.
HOLDS_UNKNOWN = 4
MARKS = SENSITIVE | EPHEMERAL


class Null:
    __slots__ = ("type",)

    def __init__(self, type_: Type) -> None:
        self.type = type_

    def __eq__(self, other: object) -> bool:
        return type(other) is Null and self.type is other.type

    def __hash__(self) -> int:
        return hash(self.type)

    def __repr__(self) -> str:
        return f"Null({self.type!r})"


class Refinement(Struct, frozen=True):
    """What is already certain about an unknown value. A bound is a number and whether it is included."""

    not_null: bool = False
    prefix: str = ""
    lower: tuple[int | Real, bool] | None = None
    upper: tuple[int | Real, bool] | None = None
    min_length: int = 0
    max_length: int | None = None


UNREFINED = Refinement()
NOT_NULL = Refinement(not_null=True)


class Unknown:
    """A value that only apply will tell."""

    __slots__ = ("refinement", "type")

    def __init__(self, type_: Type, refinement: Refinement = UNREFINED) -> None:
        self.type = type_
        self.refinement = refinement

    def __eq__(self, other: object) -> bool:
        return type(other) is Unknown and self.type is other.type and self.refinement == other.refinement

    def __hash__(self) -> int:
        return hash(self.type)

    def __repr__(self) -> str:
        return f"Unknown({self.type!r})"


class Marked:
    """A value with SENSITIVE or EPHEMERAL bits. Never directly inside another `Marked`, nor anywhere inside a set."""

    __slots__ = ("marks", "value")

    def __init__(self, value: Value, marks: int) -> None:
        self.value = value
        self.marks = marks

    @property
    def type(self) -> Type:
        return type_of(self.value)

    def __eq__(self, other: object) -> bool:
        return type(other) is Marked and self.marks == other.marks and same(self.value, other.value)

    def __hash__(self) -> int:
        return hash(self.value)

    def __repr__(self) -> str:
        return f"Marked({self.type!r}, {self.marks})"


class Sequential:
    """A tuple, list or set."""

    __slots__ = ("_traits", "_type", "items")
    items: Sequence[Value]
    _type: Type | None
    _traits: int

    @property
    def type(self) -> Type:
        if self._type is None:
            self._type = tuple_of(map(type_of, self.items))
        return self._type

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequential) and tuple(self.items) == tuple(other.items) and self.type is other.type

    def __hash__(self) -> int:
        return hash(tuple(self.items))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({list(self.items)!r})"


class Tuple(Sequential):
    __slots__ = ()

    def __init__(self, items: Sequence[Value]) -> None:
        self.items = items
        self._type = None
        self._traits = -1


class List(Sequential):
    """Every item must already be of type `element`."""

    __slots__ = ("element",)

    def __init__(self, element: Type, items: Sequence[Value]) -> None:
        self.element = element
        self.items = items
        self._type = list_of(element)
        self._traits = -1


class Set(Sequential):
    """`items` must be distinct, unmarked and in cty's order. `sets.make_set` sees to that."""

    __slots__ = ("element",)

    def __init__(self, element: Type, items: Sequence[Value]) -> None:
        self.element = element
        self.items = items
        self._type = set_of(element)
        self._traits = -1

    def __eq__(self, other: object) -> bool:
        """cty's order has ties, which stay in the order that they were added."""
        if type(other) is not Set or self.element is not other.element or len(self.items) != len(other.items):
            return False
        return tuple(self.items) == tuple(other.items) or frozenset(self.items) == frozenset(other.items)

    def __hash__(self) -> int:
        return hash(frozenset(self.items))


class Keyed:
    """An object or map. `items` is in no particular order, so sort it wherever order shows."""

    __slots__ = ("_traits", "_type", "items")
    items: dict[str, Value]
    _type: Type | None
    _traits: int

    @property
    def type(self) -> Type:
        if self._type is None:
            items, plain = self.items, _PRIMITIVE_TYPES.get
            shape = (*items, *[plain(type(item)) or item.type for item in items.values()])  # type: ignore[union-attr]
            self._type = _shapes.get(shape)
            if self._type is None:
                self._type = _shapes[shape] = object_of({name: type_of(item) for name, item in items.items()})
        return self._type

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Keyed) and self.items == other.items and self.type is other.type

    def __hash__(self) -> int:
        return hash(frozenset(self.items.items()))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.items!r})"


class Object(Keyed):
    __slots__ = ()

    def __init__(self, items: dict[str, Value]) -> None:
        self.items = items
        self._type = None
        self._traits = -1


class Map(Keyed):
    """Every item must already be of type `element`."""

    __slots__ = ("element",)

    def __init__(self, element: Type, items: dict[str, Value]) -> None:
        self.element = element
        self.items = items
        self._type = map_of(element)
        self._traits = -1


Value: TypeAlias = str | bool | int | Real | Null | Unknown | Marked | Sequential | Keyed
# Steps into a value: an attribute name or map key, a list index, or a set's element itself.
Path: TypeAlias = tuple[Value, ...]

NULL = Null(DYNAMIC)
UNKNOWN = Unknown(DYNAMIC)

# An object's type by its names and their types, in the order written, which is cheaper to look up than a set of them.
_shapes: dict[tuple[object, ...], Type] = {}
_PRIMITIVE_TYPES: dict[type, Type] = {str: STRING, bool: BOOL, int: NUMBER, Real: NUMBER}
_WITHOUT_TRAITS = frozenset((*_PRIMITIVE_TYPES, Null))


def type_of(value: Value) -> Type:
    return _PRIMITIVE_TYPES.get(type(value)) or value.type  # type: ignore[union-attr]


def check_depth(value: Value) -> None:
    """Refuse now what could not be stored later. A type that is too deep can't be made."""
    try:
        type_of(value)
    except RecursionError:
        raise too_deep() from None


def same(first: Value, second: Value) -> bool:
    """Whether two values are identical, in their types, marks and unknown parts too."""
    if type(first) is type(second):
        return first is second or first == second
    return (type(first) is Real or type(second) is Real) and first == second


def traits(value: Value) -> int:
    """The marks found anywhere in a value, with HOLDS_UNKNOWN if any part is unknown. Worked out once."""
    if type(value) in _WITHOUT_TRAITS:
        return 0
    if isinstance(value, Keyed):
        if value._traits < 0:
            value._traits = _traits_of_all(value.items.values())
        return value._traits
    if isinstance(value, Sequential):
        if value._traits < 0:
            value._traits = _traits_of_all(value.items)
        return value._traits
    if isinstance(value, Marked):
        return value.marks | traits(value.value)
    return HOLDS_UNKNOWN if isinstance(value, Unknown) else 0


def _traits_of_all(values: Iterable[Value]) -> int:
    found = 0
    for value in values:
        if type(value) not in _WITHOUT_TRAITS:
            found |= traits(value)
    return found


def is_known(value: Value) -> bool:
    """Whether no part of a value is unknown."""
    return not traits(value) & HOLDS_UNKNOWN


def items_of(value: Value) -> Iterable[Value]:
    """A collection's items. Anything else has none."""
    return value.items.values() if isinstance(value, Keyed) else value.items if isinstance(value, Sequential) else ()


def entries(value: Value) -> Iterable[tuple[str | int, Value]]:
    """A collection's keys or positions, with its items. Anything else has none."""
    if isinstance(value, Keyed):
        return value.items.items()
    return enumerate(value.items) if isinstance(value, Sequential) else ()


def loop_entries(value: Value) -> Iterable[tuple[Value, Value]]:
    """As `for` and `for_each` see them: keys are in order, and a set's items are their own keys."""
    if isinstance(value, Keyed):
        names = sorted(value.items)
        return zip(names, map(value.items.__getitem__, names), strict=True)
    return zip(value.items, value.items, strict=True) if isinstance(value, Set) else entries(value)
