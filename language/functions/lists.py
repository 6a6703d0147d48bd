"""Functions that make a list or tuple from others."""

from __future__ import annotations

from language.functions.arguments import MARKED, check_item_count, whole, wrong_type
from language.functions.catalog import builtin
from language.functions.framework import ArgumentError, Parameter, failure
from language.functions.queries import length_range
from language.functions.strings import strings_of
from language.values.convert import as_list, convert
from language.values.marks import mark, unmark
from language.values.model import (
    UNKNOWN,
    Keyed,
    List,
    Marked,
    Refinement,
    Sequential,
    Tuple,
    Unknown,
    Value,
    is_known,
    type_of,
)
from language.values.numbers import Number, Real
from language.values.types import DYNAMIC, NUMBER, STRING, ListType, SetType, TupleType, Type, list_of, tuple_of
from language.values.unify import unify
from language.values.unknowns import refined

_LIST = list_of(DYNAMIC)
_STRINGS = list_of(STRING)


def _common_list_type(lists: tuple[Value, ...]) -> ListType | None:
    if not all(isinstance(bare := unmark(each)[0], List | Unknown) and bare.type.kind == "list" for each in lists):
        return None
    unified = unify(map(type_of, lists))
    return unified if isinstance(unified, ListType) else None


def _concat_type(*lists: Value) -> Type:
    if common := _common_list_type(lists):
        return common
    elements: list[Type] = []
    for index, each in enumerate(lists):
        bare, type_ = unmark(each)[0], type_of(each)
        if isinstance(type_, TupleType):
            elements += type_.elements
        elif isinstance(bare, List):
            elements += [bare.element] * len(bare.items)
        elif isinstance(type_, ListType):
            return DYNAMIC
        else:
            raise wrong_type(index, "a list or tuple", each)
    return tuple_of(elements)


@builtin(variadic=MARKED, returns=_concat_type)
def concat(*lists: Value) -> Value:
    if not lists:
        raise failure("It needs at least one list.")
    common = _common_list_type(lists)
    items: list[Value] = []
    marks = 0
    for index, each in enumerate(lists):
        bare, own = unmark(convert(each, common) if common else each)
        if not isinstance(bare, List | Tuple):
            raise wrong_type(index, "a list or tuple", bare)
        check_item_count(len(items) + len(bare.items))
        items += bare.items
        marks |= own
    if common and common.has_dynamic and items:
        # A list of no type leaves the type open, and the items of the others settle it.
        if settled := as_list(items):
            return mark(settled, marks)
        raise failure("The items of the lists must all be of one type.")
    return mark(List(common.element, items) if common else Tuple(items), marks)


@builtin(MARKED, returns=DYNAMIC)
def flatten(items: Value) -> Value:
    outer, own = unmark(items)
    if isinstance(outer, Keyed) and not is_known(outer):
        # Terraform looks at the type only once all is known.
        items = mark(Tuple([outer.items[name] for name in sorted(outer.items)]), own)
    elif not isinstance(outer, Sequential):
        raise wrong_type(0, "a list, tuple or set", items)
    flat: list[Value] = []
    marks = 0
    known = True
    pending = [iter((items,))]
    while pending:
        for item in pending[-1]:
            bare = item.value if isinstance(item, Marked) else item
            if isinstance(bare, Sequential):
                marks |= unmark(item)[1]
                check_item_count(len(flat) + len(bare.items))
                known = known and length_range(bare)[0] == len(bare.items)
                pending.append(iter(bare.items))
                break
            if isinstance(bare, Unknown) and bare.type.kind in ("dynamic", "list", "set", "tuple"):
                marks |= unmark(item)[1]
                known = False
            flat.append(item)
        else:
            pending.pop()
    return mark(Tuple(flat) if known else UNKNOWN, marks)


@builtin(_STRINGS, returns=_STRINGS)
def compact(items: List) -> Value:
    if not is_known(items):
        return Unknown(_STRINGS)
    return List(STRING, [item for item in items.items if isinstance(item, str) and item])


@builtin(_LIST, returns=type_of)
def distinct(items: List) -> Value:
    if not is_known(items):
        return Unknown(items.type)
    return List(items.element, list(dict.fromkeys(items.items)))


@builtin(Parameter(_STRINGS, allow_unknown=True), returns=_STRINGS)
def sort(items: List | Unknown) -> Value:
    if isinstance(items, List) and is_known(items):
        return List(STRING, sorted(strings_of(items, 0)))
    fewest, most = length_range(items)
    return refined(_STRINGS, Refinement(not_null=True, min_length=fewest, max_length=most))


def _slice_bounds(count: int | None, start: Number | Unknown, end: Number | Unknown) -> list[int]:
    """Those of the two bounds that are known."""
    bounds = []
    for index, bound in enumerate((start, end), 1):
        if not isinstance(bound, Unknown):
            bounds.append(whole(bound, index))
            if bounds[-1] < 0:
                raise ArgumentError(index, "it must not be negative")
            if count is not None and bounds[-1] > count:
                raise ArgumentError(index, "it is past the end of the list")
    if bounds != sorted(bounds):
        raise ArgumentError(1, "it must not be greater than the end")
    return bounds


def _slice_type(items: Value, start: Number | Unknown, end: Number | Unknown) -> Type:
    bare, type_ = unmark(items)[0], type_of(items)
    if isinstance(type_, TupleType):
        bounds = _slice_bounds(len(type_.elements), start, end)
        return tuple_of(type_.elements[bounds[0] : bounds[1]]) if len(bounds) == 2 else DYNAMIC
    if not isinstance(type_, ListType):
        raise wrong_type(0, "a list or tuple", items)
    _slice_bounds(len(bare.items) if isinstance(bare, List) else None, start, end)
    return type_


@builtin(MARKED, NUMBER, NUMBER, returns=_slice_type)
def slice_(items: Value, start: Number, end: Number) -> Value:
    items, marks = unmark(items)
    if not isinstance(items, List | Tuple):
        raise wrong_type(0, "a list or tuple", items)
    part = items.items[slice(*_slice_bounds(len(items.items), start, end))]
    return mark(List(items.element, part) if isinstance(items, List) else Tuple(part), marks)


def _reverse_type(items: Value) -> Type:
    type_ = type_of(items)
    if isinstance(type_, TupleType):
        return tuple_of(reversed(type_.elements))
    if not isinstance(type_, ListType | SetType):
        raise wrong_type(0, "a list, tuple or set", items)
    return list_of(type_.element)


@builtin(MARKED, returns=_reverse_type)
def reverse(items: Value) -> Value:
    items, marks = unmark(items)
    if isinstance(items, Tuple):
        return mark(Tuple(items.items[::-1]), marks)
    type_ = _reverse_type(items)
    assert isinstance(items, Sequential) and isinstance(type_, ListType)
    return mark(List(type_.element, items.items[::-1]), marks)


@builtin(
    Parameter(_LIST, allow_marked=True),
    Parameter(NUMBER, allow_marked=True),
    returns=lambda items, _: list_of(type_of(items)),
)
def chunklist(items: Value, size: Value) -> Value:
    (items, marks), (size, size_marks) = unmark(items), unmark(size)
    assert isinstance(items, List) and isinstance(size, int | Real)
    count = len(items.items)
    step = whole(size, 1) or count or 1
    if step < 0:
        raise ArgumentError(1, "it must not be negative")
    chunks = [List(items.element, items.items[start : start + step]) for start in range(0, count, step)]
    return mark(List(items.type, chunks), marks | size_marks)


def _key_type(keys: Value, searched: Value) -> Type:
    type_ = unify([type_of(keys), type_of(searched)])
    if type_ is None:
        raise ArgumentError(2, "its items must be of the same type as the keys")
    return type_


def _matchkeys_type(values: Value, keys: Value, searched: Value) -> Type:
    _key_type(keys, searched)
    return type_of(values)


@builtin(_LIST, _LIST, _LIST, returns=_matchkeys_type)
def matchkeys(values: List, keys: List, searched: List) -> Value:
    type_ = _key_type(keys, searched)
    if len(values.items) != len(keys.items):
        raise ArgumentError(1, "there must be as many keys as values")
    if not searched.items:
        return List(values.element, [])
    if not (is_known(values) and is_known(keys) and is_known(searched)):
        return Unknown(values.type)
    converted_keys, converted_searched = convert(keys, type_), convert(searched, type_)
    assert isinstance(converted_keys, List) and isinstance(converted_searched, List)
    wanted = set(converted_searched.items)
    pairs = zip(values.items, converted_keys.items, strict=True)
    return List(values.element, [value for value, key in pairs if key in wanted])
