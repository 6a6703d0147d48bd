"""Converting a value to a type. An error's `path` leads to the part at fault, and its text shows no marked value."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from language.diagnostics import error, suggest
from language.values import numbers
from language.values.marks import mark
from language.values.model import (
    MARKS,
    Keyed,
    List,
    Map,
    Marked,
    Null,
    Object,
    Refinement,
    Sequential,
    Set,
    Tuple,
    Unknown,
    Value,
    is_known,
    traits,
    type_of,
)
from language.values.sets import make_set
from language.values.strings import go_quoted
from language.values.types import (
    BOOL,
    DYNAMIC,
    NUMBER,
    STRING,
    CollectionType,
    ListType,
    MapType,
    ObjectType,
    SetType,
    TupleType,
    Type,
    parts_of,
    type_name,
    with_parts,
    without_optional,
)
from language.values.unify import convertible, element_for, unify
from language.values.unknowns import refined

_PLAIN_TYPES: dict[type, Type] = {str: STRING, int: NUMBER, bool: BOOL}
_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}
_MIXED = "all of its elements must have the same type"


class _Mismatch(Exception):
    """`steps` grows, from the inside out, as this passes through the containers of the part at fault."""

    def __init__(self, reason: str, missing: str = "", present: Iterable[str] = ()) -> None:
        self.reason = reason
        self.missing = missing
        self.present = present
        self.steps: list[str | int] = []


def convert(value: Value, target: Type) -> Value:
    try:
        return _convert(value, target)
    except _Mismatch as mismatch:
        path = tuple(reversed(mismatch.steps))
        place = "".join(f"[{go_quoted(step) if isinstance(step, str) else step}]" for step in path)
        reason = mismatch.reason
        if near := next((name for name in sorted(mismatch.present) if suggest(name, [mismatch.missing])), None):
            reason += f" (is {go_quoted(near)} a misspelling of it?)"
        raise error("Unsuitable value", f"at {place}, {reason}" if place else reason, path=path) from None


def _convert(value: Value, target: Type) -> Value:
    if target is DYNAMIC or _PLAIN_TYPES.get(type(value)) is target:
        return value
    if isinstance(value, Keyed):
        if value._type is target:
            return value
        if isinstance(target, ObjectType):
            return _to_object(value, target)
        if isinstance(target, MapType):
            return _to_map(value, target)
    elif isinstance(value, Sequential):
        if value._type is target:
            return value
        if isinstance(target, (ListType, SetType)):
            return _to_list_or_set(value, target)
        if isinstance(target, TupleType) and isinstance(value, Tuple):
            if len(value.items) != len(target.elements):
                raise _Mismatch(f"a tuple of length {len(target.elements)} is required")
            return Tuple(list(map(_convert_at, range(len(value.items)), value.items, target.elements)))
    elif isinstance(value, (Null, Unknown)):
        return _retyped(value, target)
    elif isinstance(value, Marked):
        try:
            return mark(_convert(value.value, target), value.marks)
        except _Mismatch as mismatch:
            # Even the keys of a marked value are secret.
            inside = "somewhere inside it, " * bool(mismatch.steps)
            raise _Mismatch(inside + mismatch.reason) from None
    elif type(target) is Type:
        return _to_primitive(value, target)
    raise _wrong_type(type_of(value), target)


def _convert_at(step: str | int, value: Value, target: Type) -> Value:
    try:
        return _convert(value, target)
    except _Mismatch as mismatch:
        mismatch.steps.append(step)
        raise


def _wrong_type(source: Type, target: Type) -> _Mismatch:
    if source.kind == target.kind and not isinstance(target, CollectionType):
        return _Mismatch(f"this {source.kind} has other parts than the required {target!r}")
    return _Mismatch(f"{type_name(target).replace('dynamic', 'any one type')} is required, not {type_name(source)}")


def _to_primitive(value: str | numbers.Number, target: Type) -> Value:
    if isinstance(value, str):
        found = numbers.parse(value) if target is NUMBER else _BOOLEANS.get(value)
        if found is None:
            wanted = "a number" if target is NUMBER else '"true" or "false"'
            raise _Mismatch(f"a {target.kind} is required, and this string is not {wanted}")
        return found
    if target is STRING:
        return ("true" if value else "false") if isinstance(value, bool) else numbers.to_string(value)
    if type_of(value) is not target:
        raise _wrong_type(type_of(value), target)
    return value


def _to_object(value: Keyed, target: ObjectType) -> Value:
    given = value.items
    items: dict[str, Value] = {}
    for name, wanted in target.attributes.items():
        item = given.get(name)
        if item is not None:
            if type(item) is Marked and type_of(value) is not without_optional(target):
                item = _bare_if_null(item)
            items[name] = item if _PLAIN_TYPES.get(type(item)) is wanted else _convert_at(name, item, wanted)
        elif name in target.optional:
            items[name] = Null(without_optional(wanted))
        else:
            raise _Mismatch(f'the attribute "{name}" is required', name, given.keys() - target.attributes.keys())
    result = Object(items)
    if not target.has_dynamic:
        result._type = without_optional(target)
    return result


def _to_map(value: Keyed, target: MapType) -> Value:
    if isinstance(value, Map) and target.element is DYNAMIC:
        return value
    element, items = _converted_items(value, value.items, value.items.values(), target)
    return Map(element, dict(zip(value.items, items, strict=True)))


def _to_list_or_set(value: Sequential, target: CollectionType) -> Value:
    if isinstance(value, Set) and isinstance(target, ListType) and len(value.items) > 1 and not is_known(value):
        # Unknown members may turn out to be equal, so not even the length is known.
        return _retyped(Unknown(value.type), target)
    given = value.items
    if (isinstance(value, List) or isinstance(target, SetType)) and traits(value) & MARKS:
        given = list(map(_bare_if_null, given))
    element, items = _converted_items(value, range(len(given)), given, target)
    return make_set(element, items) if isinstance(target, SetType) else List(element, items)


def _bare_if_null(item: Value) -> Value:
    """cty drops the marks of a null in some conversions, which decides whether an output must be declared sensitive."""
    return item.value if isinstance(item, Marked) and isinstance(item.value, Null) else item


def _converted_items(
    value: Keyed | Sequential, steps: Collection[str | int], items: Collection[Value], target: CollectionType
) -> tuple[Type, list[Value]]:
    """The element type of the new collection, and its items."""
    element: Type | None = target.element
    if isinstance(value, (List, Set, Map)):
        if not items and not convertible(value.type, target):
            raise _wrong_type(value.type, target)
        if element is DYNAMIC or element is value.element:
            return value.element, list(items)
    elif element is DYNAMIC:
        element = element_for(map(type_of, items), target)
    if element is None:
        raise _Mismatch(_MIXED)
    converted = _all_converted(steps, items, element)
    if not element.has_dynamic or not items:
        return without_optional(element), converted
    if isinstance(target, MapType):
        reconciles = isinstance(element, (CollectionType, ObjectType))
    else:
        reconciles = isinstance(target, ListType) and isinstance(value, Tuple)
    if reconciles:
        element = unify(map(type_of, converted))
        if element is None:
            raise _Mismatch(_MIXED)
        converted = _all_converted(steps, converted, element)
    settled = as_list(converted)
    if settled is None:
        raise _Mismatch(_MIXED)
    return settled.element, list(settled.items)


def as_list(items: Sequence[Value]) -> List | None:
    """A list of items just as they are, if they have one type. An item of no type takes that of the others."""
    types = set(map(type_of, items)) - {DYNAMIC}
    if len(types) > 1:
        return None
    element = types.pop() if types else DYNAMIC
    return List(element, [_convert(item, element) for item in items])


def _all_converted(steps: Iterable[str | int], items: Collection[Value], element: Type) -> list[Value]:
    plain = _PLAIN_TYPES.get
    pairs: Iterable[tuple[Any, Value]] = zip(steps, items, strict=True)
    return [item if plain(type(item)) is element else _convert_at(step, item, element) for step, item in pairs]


def _retyped(value: Null | Unknown, target: Type) -> Value:
    source = value.type
    if source is target:
        return value
    if not convertible(source, target):
        raise _wrong_type(source, target)
    result = _filled(without_optional(target), source)
    if isinstance(value, Null):
        return Null(result)
    if result is source and not isinstance(result, SetType):
        return value
    certain = value.refinement
    if not isinstance(result, CollectionType) or source is DYNAMIC:
        return Unknown(result, Refinement(certain.not_null))
    least, most = certain.min_length, certain.max_length
    if not isinstance(source, CollectionType):
        least = most = len(parts_of(source))
    if isinstance(result, SetType):
        least = min(least, 1)
    return refined(result, Refinement(certain.not_null, min_length=least, max_length=most))


def _filled(target: Type, source: Type | None) -> Type:
    """`target`, with what it leaves open taken from `source`."""
    if not target.has_dynamic or source is None or source is DYNAMIC:
        return target
    if target is DYNAMIC:
        return source
    given: Iterable[Type | None] = parts_of(source)
    if isinstance(target, CollectionType):
        given = [unify(parts_of(source))]
    elif isinstance(target, ObjectType) and isinstance(source, ObjectType):
        given = map(source.attributes.get, target.attributes)
    elif isinstance(source, MapType):
        given = [source.element] * len(parts_of(target))
    elif source.kind != target.kind or len(parts_of(source)) != len(parts_of(target)):
        return target
    return with_parts(target, map(_filled, parts_of(target), given))
