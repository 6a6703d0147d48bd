"""Types. They are interned: build them with the functions here, and compare them with `is`."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache

from language.diagnostics import EngineError, error

# Whatever is stored has a type, so no state or plan is written that would be too deep to read again.
MAX_DEPTH = 512


def too_deep() -> EngineError:
    return error("Nested too deeply", f"A value may be nested {MAX_DEPTH} levels deep at most.")


class Type:
    __slots__ = ("depth", "has_dynamic", "kind")

    def __init__(self, kind: str, parts: Iterable[Type] = ()) -> None:
        self.kind = kind
        self.has_dynamic = kind == "dynamic"
        self.depth: int = 0
        for part in set(parts):
            self.has_dynamic |= part.has_dynamic
            self.depth = max(self.depth, part.depth + 1)
        if self.depth > MAX_DEPTH:
            raise too_deep()

    def __repr__(self) -> str:
        return "any" if self is DYNAMIC else self.kind


class CollectionType(Type):
    __slots__ = ("element",)

    def __init__(self, kind: str, element: Type) -> None:
        super().__init__(kind, (element,))
        self.element = element

    def __repr__(self) -> str:
        return f"{self.kind}({self.element!r})"


class ListType(CollectionType):
    __slots__ = ()


class SetType(CollectionType):
    __slots__ = ()


class MapType(CollectionType):
    __slots__ = ()


class TupleType(Type):
    __slots__ = ("elements",)

    def __init__(self, elements: tuple[Type, ...]) -> None:
        super().__init__("tuple", elements)
        self.elements = elements

    def __repr__(self) -> str:
        return f"tuple({list(self.elements)!r})"


class ObjectType(Type):
    """`attributes` is sorted by name. Only a type constraint has `optional` ones: a value's type never does."""

    __slots__ = ("attributes", "optional")

    def __init__(self, attributes: dict[str, Type], optional: frozenset[str]) -> None:
        super().__init__("object", attributes.values())
        self.attributes = attributes
        self.optional = optional

    def __repr__(self) -> str:
        return "object({" + ", ".join(f"{name} = {each!r}" for name, each in self.attributes.items()) + "})"


STRING = Type("string")
NUMBER = Type("number")
BOOL = Type("bool")
DYNAMIC = Type("dynamic")

_NONE_OPTIONAL: frozenset[str] = frozenset()
_tuples: dict[tuple[Type, ...], TupleType] = {}
_objects: dict[tuple[object, ...], ObjectType] = {}
_lists: dict[Type, ListType] = {}
_sets: dict[Type, SetType] = {}
_maps: dict[Type, MapType] = {}

# `setdefault` is atomic, so worker threads that race to intern a type all get the same one.


def list_of(element: Type) -> ListType:
    return _lists.get(element) or _lists.setdefault(element, ListType("list", element))


def set_of(element: Type) -> SetType:
    return _sets.get(element) or _sets.setdefault(element, SetType("set", element))


def map_of(element: Type) -> MapType:
    return _maps.get(element) or _maps.setdefault(element, MapType("map", element))


def tuple_of(elements: Iterable[Type]) -> TupleType:
    key = tuple(elements)
    return _tuples.get(key) or _tuples.setdefault(key, TupleType(key))


def object_of(attributes: Mapping[str, Type], optional: frozenset[str] = _NONE_OPTIONAL) -> ObjectType:
    key = (frozenset(attributes.items()), optional)
    return _objects.get(key) or _objects.setdefault(key, ObjectType(dict(sorted(attributes.items())), optional))


def conforms(given: Type, wanted: Type) -> bool:
    """Whether `given` is `wanted`, but for the places where that allows any type."""
    if given is wanted or wanted is DYNAMIC:
        return True
    if given.kind != wanted.kind or not wanted.has_dynamic:
        return False
    if isinstance(given, ObjectType) and isinstance(wanted, ObjectType):
        if given.attributes.keys() != wanted.attributes.keys():
            return False
    elif len(parts_of(given)) != len(parts_of(wanted)):
        return False
    return all(map(conforms, parts_of(given), parts_of(wanted)))


def parts_of(type_: Type) -> Collection[Type]:
    """The types directly inside a type."""
    if isinstance(type_, ObjectType):
        return type_.attributes.values()
    if isinstance(type_, TupleType):
        return type_.elements
    return (type_.element,) if isinstance(type_, CollectionType) else ()


def with_parts(type_: Type, parts: Iterable[Type]) -> Type:
    """A type of the same shape, with other types inside it and no optional attributes."""
    if isinstance(type_, ObjectType):
        return object_of(dict(zip(type_.attributes, parts, strict=True)))
    if isinstance(type_, TupleType):
        return tuple_of(parts)
    return COLLECTIONS[type_.kind](*parts) if isinstance(type_, CollectionType) else type_


@cache
def without_optional(type_: Type) -> Type:
    """The type of the values that a constraint produces."""
    return with_parts(type_, map(without_optional, parts_of(type_)))


def type_name(type_: Type) -> str:
    """For messages, such as "list of string"."""
    return f"{type_.kind} of {type_name(type_.element)}" if isinstance(type_, CollectionType) else type_.kind


PRIMITIVES = {"string": STRING, "number": NUMBER, "bool": BOOL}
COLLECTIONS: dict[str, Callable[[Type], Type]] = {"list": list_of, "set": set_of, "map": map_of}
