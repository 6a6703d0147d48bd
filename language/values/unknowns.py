"""Unknown values, and what is already certain about them."""

from __future__ import annotations

from msgspec.structs import replace

from language.values.marks import map_items, mark
from language.values.model import (
    UNKNOWN,
    UNREFINED,
    Keyed,
    List,
    Map,
    Marked,
    Null,
    Refinement,
    Sequential,
    Set,
    Unknown,
    Value,
    is_known,
    type_of,
)
from language.values.numbers import Real, compare
from language.values.sets import make_set
from language.values.types import DYNAMIC, CollectionType, ListType, MapType, SetType, Type, conforms


def refined(type_: Type, refinement: Refinement) -> Value:
    """An unknown value, or as much of a known one as the refinement leaves no doubt about."""
    if type_ is DYNAMIC:
        return UNKNOWN
    if refinement.not_null:
        if refinement.lower and refinement.lower[1] and refinement.lower == refinement.upper:
            return refinement.lower[0]
        length = refinement.min_length
        if length == refinement.max_length:
            if isinstance(type_, ListType):
                return List(type_.element, [Unknown(type_.element)] * length)
            if isinstance(type_, SetType) and length <= 1:
                return Set(type_.element, [Unknown(type_.element)] * length)
            if isinstance(type_, MapType) and not length:
                return Map(type_.element, {})
    return Unknown(type_, refinement)


def not_null(value: Value) -> Value:
    """The same value. If it is unknown, it is now certain not to be null."""
    if isinstance(value, Marked):
        return mark(not_null(value.value), value.marks)
    return refined(value.type, replace(value.refinement, not_null=True)) if isinstance(value, Unknown) else value


def bounds_of(value: Value) -> Refinement:
    """What is certain about any unmarked value, known or not."""
    if isinstance(value, Unknown):
        return value.refinement
    if isinstance(value, (Keyed, Sequential)):
        length = len(value.items)
        may_merge = isinstance(value, Set) and not is_known(value)
        return Refinement(not_null=True, min_length=1 if may_merge else length, max_length=length)
    if isinstance(value, str):
        return Refinement(not_null=True, prefix=value)
    if isinstance(value, (int, Real)) and not isinstance(value, bool):
        return Refinement(not_null=True, lower=(value, True), upper=(value, True))
    return UNREFINED if isinstance(value, Null) else Refinement(not_null=True)


def may_become(unknown: Unknown, value: Value) -> bool:
    """Whether an unknown value could turn out to be `value`, which is unmarked and not itself unknown."""
    certain = unknown.refinement
    if isinstance(value, Null):
        return not certain.not_null
    if not conforms(type_of(value), unknown.type):
        return False
    if isinstance(value, str):
        return value.startswith(certain.prefix)
    if isinstance(value, (int, Real)):
        sides = ((certain.lower, 1), (certain.upper, -1))
        return all(compare(value, bound[0]) * side >= (0 if bound[1] else 1) for bound, side in sides if bound)
    if isinstance(value, (Keyed, Sequential)) and isinstance(unknown.type, CollectionType):
        too_long = certain.max_length is not None and bounds_of(value).min_length > certain.max_length
        return not too_long and len(value.items) >= certain.min_length
    return True


def unknown_as_null(value: Value) -> Value:
    if is_known(value):
        return value
    if isinstance(value, Unknown):
        return Null(value.type)
    if isinstance(value, Marked):
        return mark(unknown_as_null(value.value), value.marks)
    if isinstance(value, Set):
        return make_set(value.element, map(unknown_as_null, value.items))
    return map_items(value, lambda _, item: unknown_as_null(item))
