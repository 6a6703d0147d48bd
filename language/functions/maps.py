"""Functions on maps and objects."""

from __future__ import annotations

from language.diagnostics import EngineError
from language.functions.arguments import ANYTHING, MARKED, wrong_type
from language.functions.catalog import builtin
from language.functions.framework import ArgumentError, Parameter, failure
from language.functions.identity_cache import cached_by_identity
from language.functions.strings import strings_of
from language.values.convert import convert
from language.values.marks import mark, unmark
from language.values.model import Keyed, List, Map, Null, Object, Sequential, Tuple, Unknown, Value, is_known, type_of
from language.values.types import (
    DYNAMIC,
    STRING,
    ListType,
    MapType,
    ObjectType,
    TupleType,
    Type,
    list_of,
    map_of,
    object_of,
    tuple_of,
)

_STRINGS = list_of(STRING)
_MAP_OR_OBJECT = "a map or object"
_PERHAPS_UNKNOWN = Parameter(DYNAMIC, allow_unknown=True, allow_marked=True)


@cached_by_identity
def _keys(mapping: Keyed) -> Value:
    names = sorted(mapping.items)
    return List(STRING, names) if isinstance(mapping, Map) else Tuple(names)


@cached_by_identity
def _values(mapping: Keyed) -> Value:
    items = [mapping.items[name] for name in sorted(mapping.items)]
    return List(mapping.element, items) if isinstance(mapping, Map) else Tuple(items)


@builtin(_PERHAPS_UNKNOWN, returns=DYNAMIC)
def keys(mapping: Value) -> Value:
    mapping, marks = unmark(mapping)
    if isinstance(mapping, Keyed):
        return mark(_keys(mapping), marks)
    type_ = type_of(mapping)
    if not isinstance(type_, MapType | ObjectType):
        raise wrong_type(0, _MAP_OR_OBJECT, mapping)
    return mark(Tuple(list(type_.attributes)) if isinstance(type_, ObjectType) else Unknown(_STRINGS), marks)


def _values_type(mapping: Value) -> Type:
    type_ = type_of(mapping)
    if not isinstance(type_, MapType | ObjectType):
        raise wrong_type(0, _MAP_OR_OBJECT, mapping)
    return list_of(type_.element) if isinstance(type_, MapType) else tuple_of(type_.attributes.values())


@builtin(MARKED, returns=_values_type)
def values(mapping: Value) -> Value:
    mapping, marks = unmark(mapping)
    if not isinstance(mapping, Keyed):
        raise wrong_type(0, _MAP_OR_OBJECT, mapping)
    return mark(_values(mapping), marks)


def _default_of_type(default: Value, type_: Type) -> Value:
    try:
        return convert(default, type_)
    except EngineError:
        raise ArgumentError(2, "it must be of the same type as the map's items") from None


def _lookup_type(mapping: Value, key: Value, *default: Value) -> Type:
    type_ = type_of(mapping)
    if isinstance(type_, MapType):
        if default:
            _default_of_type(default[0], type_.element)
        return type_.element
    if not isinstance(type_, ObjectType):
        raise wrong_type(0, _MAP_OR_OBJECT, mapping)
    if not isinstance(key, str):
        return DYNAMIC
    if key not in type_.attributes and not default:
        raise ArgumentError(1, "there is no such key, and no default was given")
    return type_.attributes.get(key) or type_of(default[0])


@builtin(
    _PERHAPS_UNKNOWN,
    Parameter(STRING, allow_unknown=True, allow_marked=True),
    variadic=ANYTHING,
    returns=DYNAMIC,
    never_null=False,
)
def lookup(mapping: Value, key: Value, *default: Value) -> Value:
    if len(default) > 1:
        raise failure(f"It takes two or three arguments, not {len(default) + 2}.")
    (mapping, marks), (key, key_marks) = unmark(mapping), unmark(key)
    marks |= key_marks
    if not isinstance(mapping, Keyed) or not isinstance(key, str):
        return mark(Unknown(_lookup_type(mapping, key, *default)), marks)
    if default and isinstance(mapping, Map):
        default = (_default_of_type(default[0], mapping.element),)
    if key not in mapping.items and not default:
        absent = "such key" if key_marks else f'key "{key}"'
        raise ArgumentError(1, f"there is no {absent}, and no default was given")
    return mark(mapping.items.get(key, *default), marks)


def _merge_type(*mappings: Value) -> Type:
    attributes: dict[str, Type] = {}
    known = True
    for index, each in enumerate(mappings):
        bare, type_ = unmark(each)[0], type_of(each)
        if type_ is DYNAMIC:
            return DYNAMIC
        if not isinstance(type_, MapType | ObjectType):
            raise wrong_type(index, _MAP_OR_OBJECT, each)
        if isinstance(bare, Map):
            attributes |= dict.fromkeys(bare.items, bare.element)
        elif isinstance(type_, ObjectType) and not isinstance(bare, Null):
            attributes |= type_.attributes
        elif isinstance(bare, Unknown):
            known = False
    if len(set(map(type_of, mappings))) == 1:
        return type_of(mappings[0])
    return object_of(attributes) if known else DYNAMIC


def _adds_nothing(value: Value, after_untyped: bool) -> bool:
    """Terraform stops checking the types of `merge`'s arguments at the first plain `null`."""
    if isinstance(value, Null):
        return after_untyped or value.type.kind in ("dynamic", "map", "object")
    return after_untyped and isinstance(value, Sequential) and not value.items


@builtin(variadic=Parameter(DYNAMIC, allow_null=True, allow_untyped=True, allow_marked=True), returns=_merge_type)
def merge(*mappings: Value) -> Value:
    merged: dict[str, Value] = {}
    # None stands for any object, whose type would be costly to work out.
    types: set[Type | None] = set()
    marks = 0
    for index, each in enumerate(mappings):
        bare, own = unmark(each)
        if isinstance(bare, Keyed):
            merged |= bare.items
            marks |= own
        elif not _adds_nothing(bare, after_untyped=DYNAMIC in types):
            raise wrong_type(index, _MAP_OR_OBJECT, bare)
        types.add(None if isinstance(bare, Object) else type_of(bare))
    shared = types.pop() if len(types) == 1 else None
    return mark(Map(shared.element, merged) if isinstance(shared, MapType) else Object(merged), marks)


def _zipped_names(names: List, count: int) -> tuple[list[str], int]:
    if len(names.items) != count:
        raise failure("There must be as many keys as values.")
    marks = 0
    for name in names.items:
        marks |= unmark(name)[1]
    return strings_of(List(STRING, [unmark(name)[0] for name in names.items]), 0), marks


def _zipmap_type(names: Value, items: Value) -> Type:
    names, type_ = unmark(names)[0], type_of(items)
    if isinstance(type_, ListType):
        return map_of(type_.element)
    if not isinstance(type_, TupleType):
        raise wrong_type(1, "a list or tuple", items)
    if not isinstance(names, List) or not is_known(names):
        return DYNAMIC
    return object_of(dict(zip(_zipped_names(names, len(type_.elements))[0], type_.elements, strict=True)))


@builtin(Parameter(_STRINGS, allow_marked=True), MARKED, returns=_zipmap_type)
def zipmap(keys: Value, values: Value) -> Value:
    (keys, key_marks), (values, value_marks) = unmark(keys), unmark(values)
    if not is_known(keys) or not isinstance(keys, List) or not isinstance(values, List | Tuple):
        return mark(Unknown(_zipmap_type(keys, values)), key_marks | value_marks)
    names, name_marks = _zipped_names(keys, len(values.items))
    zipped = dict(zip(names, values.items, strict=True))
    result = Map(values.element, zipped) if isinstance(values, List) else Object(zipped)
    return mark(result, key_marks | value_marks | name_marks)


@builtin(map_of(_STRINGS), returns=map_of(_STRINGS))
def transpose(mapping: Map) -> Value:
    if not is_known(mapping):
        return Unknown(mapping.type)
    swapped: dict[str, list[Value]] = {}
    for key in sorted(mapping.items):
        items = mapping.items[key]
        if not isinstance(items, List):
            raise ArgumentError(0, f'the list for "{key}" is null')
        for item in strings_of(items, 0):
            swapped.setdefault(item, []).append(key)
    return Map(_STRINGS, {item: List(STRING, owners) for item, owners in swapped.items()})
