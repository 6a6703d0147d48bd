"""Comparing values and reaching into them. No message shows a marked key, or the keys of a marked value."""

from __future__ import annotations

from language.diagnostics import EngineError, error
from language.values.convert import convert
from language.values.marks import mark, strip, unmark
from language.values.model import (
    HOLDS_UNKNOWN,
    MARKS,
    NOT_NULL,
    UNKNOWN,
    Keyed,
    Null,
    Path,
    Sequential,
    Set,
    Unknown,
    Value,
    is_known,
    items_of,
    same,
    traits,
    type_of,
)
from language.values.numbers import Real, whole
from language.values.strings import go_quoted
from language.values.types import (
    BOOL,
    DYNAMIC,
    NUMBER,
    STRING,
    ListType,
    MapType,
    ObjectType,
    TupleType,
    conforms,
    type_name,
)
from language.values.unknowns import may_become

UNKNOWN_BOOL = Unknown(BOOL, NOT_NULL)


def equals(first: Value, second: Value) -> Value:
    """The `==` operator: true, false or unknown, with the marks found anywhere in either side."""
    found = traits(first) | traits(second)
    if found & MARKS:
        return mark(equals(strip(first), strip(second)), found & MARKS)
    if isinstance(second, Unknown):
        first, second = second, first
    if isinstance(first, Unknown):
        return UNKNOWN_BOOL if isinstance(second, Unknown) or may_become(first, second) else False
    if isinstance(first, Null) or isinstance(second, Null):
        return type(first) is type(second)
    if not found & HOLDS_UNKNOWN:
        return same(first, second)
    left, right = type_of(first), type_of(second)
    if _has_untyped_part(first) or _has_untyped_part(second):
        return UNKNOWN_BOOL if conforms(left, right) or conforms(right, left) else False
    return left is right and _items_equal(first, second)


def _has_untyped_part(value: Value) -> bool:
    if is_known(value) or not type_of(value).has_dynamic:
        return False
    return not isinstance(value, Keyed | Sequential) or any(map(_has_untyped_part, items_of(value)))


def _items_equal(first: Value, second: Value) -> Value:
    if isinstance(first, Keyed) and isinstance(second, Keyed):
        if first.items.keys() != second.items.keys():
            return False
        answers = [equals(item, second.items[name]) for name, item in first.items.items()]
        return False not in answers and (UNKNOWN_BOOL not in answers or UNKNOWN_BOOL)
    if isinstance(first, Sequential) and isinstance(second, Sequential) and not isinstance(first, Set):
        in_turn = map(equals, first.items, second.items)
        return len(first.items) == len(second.items) and next((each for each in in_turn if each is not True), True)
    return UNKNOWN_BOOL


def get_attribute(value: Value, name: str) -> Value:
    """`value.name`."""
    value, marks = unmark(value)
    if isinstance(value, Null):
        raise error("Attempt to get attribute from null value", f'This value is null, so it has no "{name}".')
    if isinstance(value, Keyed):
        if name in value.items:
            return mark(value.items[name], marks)
        raise error("Unsupported attribute", f'This {_kind(value)} has nothing named "{name}".')
    type_ = type_of(value)
    if isinstance(type_, ObjectType) and name in type_.attributes:
        return mark(Unknown(type_.attributes[name]), marks)
    if isinstance(type_, MapType) or type_ is DYNAMIC:
        return mark(Unknown(type_.element) if isinstance(type_, MapType) else UNKNOWN, marks)
    advice = f" To take it from every element, write [*].{name}." if type_.kind in ("list", "set", "tuple") else ""
    raise error("Unsupported attribute", f'This {type_name(type_)} has no attribute named "{name}".{advice}')


def index(value: Value, key: Value) -> Value:
    """`value[key]`."""
    value, marks = unmark(value)
    key, key_marks = unmark(key)
    if isinstance(value, Null):
        raise error("Attempt to index null value", "This value is null, so it has no elements.")
    if isinstance(key, Null):
        raise _invalid_index("A key can't be null.")
    kind = _kind(value)
    if kind == "dynamic" or type_of(key) is DYNAMIC:
        return mark(UNKNOWN, marks)
    if kind == "set":
        raise _invalid_index("The elements of a set have no keys or positions. Convert it with tolist first.")
    if kind not in ("list", "tuple", "map", "object"):
        raise _invalid_index(f"A {kind} has no elements.")
    try:
        key = convert(key, NUMBER if kind in ("list", "tuple") else STRING)
    except EngineError as problem:
        raise _invalid_index(f"This key doesn't suit a {kind}: {problem.diagnostics[0].detail}.") from None
    if isinstance(key, Unknown) or (isinstance(value, Unknown) and kind in ("list", "map")):
        type_ = type_of(value)
        return mark(Unknown(type_.element) if isinstance(type_, (ListType, MapType)) else UNKNOWN, marks)
    item = _item(value, key)
    if item is None:
        raise _invalid_index(_absence(value, key, secret=bool(marks | key_marks)))
    # As in Terraform, choosing an object's attribute doesn't pass on the marks of the key.
    return mark(item, marks if kind == "object" else marks | key_marks)


def at_path(value: Value, path: Path) -> Value | None:
    """The part of a value at `path`, with the marks of all that hold it. None if there is no such part."""
    marks = 0
    for step in path:
        value, own = unmark(value)
        marks |= own
        if isinstance(value, Set):
            found = step if any(same(step, item) for item in value.items) else None
        elif isinstance(value, Unknown):
            try:
                found = get_attribute(value, step) if isinstance(step, str) else index(value, step)
            except EngineError:
                return None
        else:
            found = _item(value, step)
        if found is None:
            return None
        value = found
    return mark(value, marks)


def _item(value: Value, key: Value) -> Value | None:
    if isinstance(value, Keyed):
        return value.items.get(key) if isinstance(key, str) else None
    if isinstance(value, Unknown) and isinstance(value.type, ObjectType) and key in value.type.attributes:
        return Unknown(value.type.attributes[str(key)])
    position = whole(key) if isinstance(key, (int, Real)) else None
    if position is None or position < 0:
        return None
    if isinstance(value, Sequential):
        return value.items[position] if position < len(value.items) else None
    type_ = type_of(value)
    if isinstance(value, Unknown) and isinstance(type_, TupleType) and position < len(type_.elements):
        return Unknown(type_.elements[position])
    return None


def _absence(value: Value, key: Value, secret: bool) -> str:
    kind = _kind(value)
    if secret:
        return f"This {kind} has no element with the given key."
    if isinstance(key, str):
        return f"This {kind} has no element with the key {go_quoted(key)}."
    position = whole(key) if isinstance(key, (int, Real)) else None
    if position is None or position < 0:
        return f"A position in a {kind} must be a whole number, counted from 0."
    if not isinstance(value, Sequential):
        return f"This {kind} is too short to have that element."
    return f"The last position in this {kind} is {len(value.items) - 1}." if value.items else f"This {kind} is empty."


def _kind(value: Value) -> str:
    """The kind of a value's type, without the cost of working out the whole type."""
    return type(value).__name__.lower() if isinstance(value, (Keyed, Sequential)) else type_of(value).kind


def _invalid_index(detail: str) -> EngineError:
    return error("Invalid index", detail)
