"""Types. They are interned: build them with the functions here, and compare them with `is`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping


class Type:
    __slots__ = ("has_dynamic", "kind")

    def __init__(self, kind: str, has_dynamic: bool = False) -> None:
        self.kind = kind
        self.has_dynamic = has_dynamic

    def __repr__(self) -> str:
        return "any" if self is DYNAMIC else self.kind


class CollectionType(Type):
    __slots__ = ("element",)

    def __init__(self, kind: str, element: Type) -> None:
        super().__init__(kind, element.has_dynamic)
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
        super().__init__("tuple", any(element.has_dynamic for element in elements))
        self.elements = elements

    def __repr__(self) -> str:
        return f"tuple({list(self.elements)!r})"


class ObjectType(Type):
    """`attributes` is sorted by name. Only a type constraint has `optional` ones: a value's type never does."""

    __slots__ = ("attributes", "optional")

    def __init__(self, attributes: dict[str, Type], optional: frozenset[str]) -> None:
        super().__init__("object", any(each.has_dynamic for each in attributes.values()))
        self.attributes = attributes
        self.optional = optional

    def __repr__(self) -> str:
        return "object({" + ", ".join(f"{name} = {each!r}" for name, each in self.attributes.items()) + "})"


STRING = Type("string")
NUMBER = Type("number")
BOOL = Type("bool")
DYNAMIC = Type("dynamic", has_dynamic=True)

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
