"""Functions that ask something of a collection, or pick one value from several."""

from __future__ import annotations

from language.diagnostics import EngineError
from language.functions.arguments import MARKED, OPTIONAL, whole, wrong_type
from language.functions.catalog import builtin
from language.functions.framework import ArgumentError, Parameter, failure
from language.functions.graphemes import graphemes
from language.functions.identity_cache import cached_by_identity
from language.values.convert import convert
from language.values.marks import mark, unmark
from language.values.model import (
    UNKNOWN,
    Keyed,
    List,
    Null,
    Refinement,
    Sequential,
    Tuple,
    Unknown,
    Value,
    is_known,
    type_of,
)
from language.values.numbers import Number
from language.values.operations import equals
from language.values.types import (
    BOOL,
    DYNAMIC,
    NUMBER,
    STRING,
    ListType,
    ObjectType,
    SetType,
    TupleType,
    Type,
    list_of,
)
from language.values.unify import unify
from language.values.unknowns import bounds_of


def length_range(collection: Sequential | Keyed | Unknown) -> tuple[int, int | None]:
    """The fewest and most items that a collection can turn out to have."""
    if isinstance(collection, Unknown):
        if isinstance(collection.type, TupleType):
            return len(collection.type.elements), len(collection.type.elements)
        if isinstance(collection.type, ObjectType):
            return len(collection.type.attributes), len(collection.type.attributes)
    bounds = bounds_of(collection)
    return bounds.min_length, bounds.max_length


@builtin(Parameter(DYNAMIC, allow_unknown=True, allow_untyped=True, allow_marked=True), returns=NUMBER)
def length(value: Value) -> Value:
    value, marks = unmark(value)
    if isinstance(value, str):
        return mark(len(graphemes(value)), marks)
    if not isinstance(value, Sequential | Keyed | Unknown) or (
        isinstance(value, Unknown) and value.type in (NUMBER, BOOL)
    ):
        raise wrong_type(0, "a string or a collection", value)
    fewest, most = length_range(value)
    if fewest == most:
        return mark(fewest, marks)
    if isinstance(value, Unknown) and value.type is DYNAMIC:
        return mark(Unknown(NUMBER), marks)
    if isinstance(value, Unknown) and value.type is STRING:
        return mark(Unknown(NUMBER, Refinement(lower=(len(graphemes(value.refinement.prefix)), True))), marks)
    upper = (2**63 - 1 if most is None else most, True)
    return mark(Unknown(NUMBER, Refinement(lower=(fewest, True), upper=upper)), marks)


def _element_type(items: Value, position: Number | Unknown) -> Type:
    type_ = type_of(items)
    if isinstance(type_, ListType):
        return type_.element
    if not isinstance(type_, TupleType):
        raise wrong_type(0, "a list or tuple", items)
    if isinstance(position, Unknown):
        return DYNAMIC
    return type_.elements[_wrapped(position, len(type_.elements))]


def _wrapped(position: Number, count: int) -> int:
    if not count:
        raise ArgumentError(0, "it must not be empty")
    return whole(position, 1) % count


@builtin(MARKED, NUMBER, returns=_element_type, never_null=False)
def element(items: Value, position: Number) -> Value:
    items, marks = unmark(items)
    if not isinstance(items, List | Tuple):
        raise wrong_type(0, "a list or tuple", items)
    return mark(items.items[_wrapped(position, len(items.items))], marks)


@cached_by_identity
def _positions(known: Sequential) -> dict[tuple[bool, Value], int]:
    """Where each item first occurs. The flag tells `true` from 1, which Python holds to be equal."""
    return {(type(item) is bool, item): position for position, item in reversed(list(enumerate(known.items)))}


@builtin(DYNAMIC, DYNAMIC, returns=NUMBER)
def index(items: Value, wanted: Value) -> Value:
    if not isinstance(items, List | Tuple):
        raise wrong_type(0, "a list or tuple", items)
    if is_known(items) and (found := _positions(items).get((type(wanted) is bool, wanted))) is not None:
        return found
    for position, item in enumerate(items.items):
        equal = equals(item, wanted)
        if equal is not False:
            return position if equal is True else Unknown(NUMBER)
    raise ArgumentError(1, "it is not in the list")


@builtin(DYNAMIC, DYNAMIC, returns=BOOL)
def contains(items: Value, wanted: Value) -> Value:
    if not isinstance(items, Sequential):
        raise wrong_type(0, "a list, tuple or set", items)
    if is_known(items) and is_known(wanted):
        return (type(wanted) is bool, wanted) in _positions(items)
    result: Value = False
    for item in items.items:
        equal = equals(item, wanted)
        if equal is True:
            return True
        if equal is not False:
            result = Unknown(BOOL)
    return result


def _one_type(items: Value) -> Type:
    type_ = type_of(items)
    if isinstance(type_, ListType | SetType):
        return type_.element
    if isinstance(type_, TupleType) and len(type_.elements) < 2:
        return type_.elements[0] if type_.elements else DYNAMIC
    raise ArgumentError(0, "it must be a list, tuple or set of at most one item")


@builtin(DYNAMIC, returns=_one_type, never_null=False)
def one(items: Value) -> Value:
    type_ = _one_type(items)
    assert isinstance(items, Sequential)
    fewest, most = length_range(items)
    if fewest > 1:
        raise ArgumentError(0, f"it must have at most one item, but has {fewest}")
    if fewest != most:
        return Unknown(type_)
    return items.items[0] if items.items else Null(type_)


@builtin(list_of(BOOL), returns=BOOL)
def alltrue(items: List) -> Value:
    first_other = next((item for item in items.items if item is not True), True)
    return Unknown(BOOL) if isinstance(first_other, Unknown) else first_other is True


@builtin(list_of(BOOL), returns=BOOL)
def anytrue(items: List) -> Value:
    return True in items.items or (False if is_known(items) else Unknown(BOOL))


@builtin(variadic=OPTIONAL, returns=DYNAMIC)
def coalesce(*values: Value) -> Value:
    type_ = unify([type_of(value) for value in values]) if values else None
    if type_ is None:
        raise failure("Its arguments must all be of one type.")
    for value in values:
        try:
            converted = convert(value, type_)
        except EngineError:
            continue  # As in Terraform, what doesn't convert counts as null.
        if isinstance(converted, Unknown):
            return Unknown(type_)
        if not isinstance(converted, Null) and converted != "":
            return converted
    raise failure("Every argument is null or an empty string.")


@builtin(variadic=OPTIONAL, returns=DYNAMIC)
def coalescelist(*lists: Value) -> Value:
    for position, each in enumerate(lists):
        if isinstance(each, Unknown):
            break
        if not isinstance(each, List | Tuple) and not isinstance(type_of(each), ListType | TupleType):
            raise wrong_type(position, "a list or tuple", each)
    for each in lists:
        if isinstance(each, Unknown):
            return UNKNOWN
        if isinstance(each, Sequential) and each.items:
            return each
    raise failure("Every argument is null or empty.")
