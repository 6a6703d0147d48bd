"""Which types convert to which, and the one type that several can all become."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache

from language.values.types import (
    COLLECTIONS,
    DYNAMIC,
    PRIMITIVES,
    STRING,
    CollectionType,
    MapType,
    ObjectType,
    TupleType,
    Type,
    parts_of,
    with_parts,
)

# Within a family, a type can become any collection. The earlier kinds are preferred.
_SEQUENCES = ("list", "tuple", "set")
_MAPPINGS = ("map", "object")
_COLLECTION_FOR = {"tuple": "list", "object": "map"}


def unify(types: Iterable[Type]) -> Type | None:
    """The most general type that all of `types` convert to, if there is one."""
    distinct = tuple(dict.fromkeys(types))
    if len(distinct) > 1:
        return _unify(distinct)
    return distinct[0] if distinct else None


@lru_cache(maxsize=4096)
def convertible(source: Type, target: Type) -> bool:
    """Whether some value of type `source` converts to `target`."""
    if source is target or source is DYNAMIC or target is DYNAMIC:
        return True
    if isinstance(target, CollectionType):
        if source.kind not in (_MAPPINGS if isinstance(target, MapType) else _SEQUENCES):
            return False
        element = element_for(parts_of(source), target)
        return element is not None and all(convertible(part, element) for part in parts_of(source))
    if isinstance(target, ObjectType):
        return _convertible_to_object(source, target)
    if isinstance(target, TupleType):
        alike = isinstance(source, TupleType) and len(source.elements) == len(target.elements)
        return alike and all(map(convertible, parts_of(source), target.elements))
    return type(source) is Type and STRING in (source, target)


def element_for(parts: Iterable[Type], target: CollectionType) -> Type | None:
    """The type that items must take to form the collection `target`, which may leave it open."""
    if target.element is not DYNAMIC:
        return target.element
    distinct = dict.fromkeys(parts)
    element = unify(distinct) if distinct else DYNAMIC
    return None if element is DYNAMIC and len(distinct) > 1 and not isinstance(target, MapType) else element


def _convertible_to_object(source: Type, target: ObjectType) -> bool:
    wanted = target.attributes.items()
    if isinstance(source, MapType):
        return all(name in target.optional or convertible(source.element, part) for name, part in wanted)
    if not isinstance(source, ObjectType):
        return False
    given = source.attributes
    return all(convertible(given[name], part) if name in given else name in target.optional for name, part in wanted)


@lru_cache(maxsize=4096)
def _unify(types: tuple[Type, ...]) -> Type | None:
    kinds = {each.kind for each in types if each is not DYNAMIC}
    if len(kinds) == 1 and kinds <= {*_SEQUENCES, *_MAPPINGS}:
        return DYNAMIC if DYNAMIC in types else _unify_one_kind(types)
    for structure, collection in _COLLECTION_FOR.items():
        if kinds == {structure, collection}:
            merged = _as_collection([each for each in types if each.kind == structure], collection)
            found = merged and unify(merged if each.kind == structure else each for each in types)
            if found and found.kind == collection:
                return found
    if kinds >= _COLLECTION_FOR.keys():
        return None
    if not any(kinds.issubset(family) for family in (PRIMITIVES, _SEQUENCES, _MAPPINGS)):
        return DYNAMIC if DYNAMIC in types else None
    return next((each for each in _by_preference(types) if _all_convertible(types, each)), None)


def _unify_one_kind(types: Sequence[Type]) -> Type | None:
    first = types[0]
    if all(_same_shape(first, each) for each in types):
        columns = [unify(column) for column in zip(*map(parts_of, types), strict=True)]
        if None in columns:
            return None
        merged = with_parts(first, filter(None, columns))
        if _all_convertible(types, merged):
            return merged
    return _as_collection(types, _COLLECTION_FOR[first.kind]) if first.kind in _COLLECTION_FOR else None


def _as_collection(types: Sequence[Type], kind: str) -> Type | None:
    element = unify(part for each in types for part in parts_of(each))
    merged = element and COLLECTIONS[kind](element)
    return merged if merged and _all_convertible(types, merged) else None


def _all_convertible(types: Sequence[Type], target: Type) -> bool:
    return all(convertible(each, target) for each in types)


def _same_shape(first: Type, second: Type) -> bool:
    if isinstance(first, ObjectType) and isinstance(second, ObjectType):
        return first.attributes.keys() == second.attributes.keys()
    return first.kind == second.kind and len(parts_of(first)) == len(parts_of(second))


def _by_preference(types: Sequence[Type]) -> list[Type]:
    """Each type comes after all that are more general, and otherwise they keep their order."""
    yields_to = {each: sum(_is_more_general(other, each) for other in types) for each in types}
    ordered = [each for each in types if not yields_to[each]]
    for general in ordered:
        for each in types:
            if _is_more_general(general, each):
                yields_to[each] -= 1
                if not yields_to[each]:
                    ordered.append(each)
    return ordered


def _is_more_general(first: Type, second: Type) -> bool:
    if first is second or first is DYNAMIC:
        return False
    if second is DYNAMIC or (first is STRING and type(second) is Type):
        return True
    if _same_shape(first, second):
        mine, theirs = parts_of(first), parts_of(second)
        return any(map(_is_more_general, mine, theirs)) and not any(map(_is_more_general, theirs, mine))
    return any(
        first.kind in family and second.kind in family[family.index(first.kind) + 1 :]
        for family in (_SEQUENCES, _MAPPINGS)
    )
