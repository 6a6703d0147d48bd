"""What the JSON and MessagePack codecs share: values to and from trees of dicts and lists, guided by a type."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

from language.diagnostics import EngineError, error
from language.values.convert import as_list, convert
from language.values.model import Keyed, List, Map, Marked, Null, Object, Sequential, Tuple, Unknown, Value, type_of
from language.values.numbers import Number, Real
from language.values.sets import make_set
from language.values.strings import normalized
from language.values.types import (
    BOOL,
    COLLECTIONS,
    DYNAMIC,
    PRIMITIVES,
    STRING,
    CollectionType,
    MapType,
    ObjectType,
    SetType,
    TupleType,
    Type,
    object_of,
    tuple_of,
    type_name,
    without_optional,
)

Reader: TypeAlias = Callable[[Any], Value]

_INT64 = 1 << 63


def type_to_json(type_: Type) -> Any:
    """A type as cty writes it in JSON, in dicts and lists."""
    if isinstance(type_, CollectionType):
        return [type_.kind, type_to_json(type_.element)]
    if isinstance(type_, TupleType):
        return ["tuple", [type_to_json(each) for each in type_.elements]]
    if isinstance(type_, ObjectType):
        attributes = {name: type_to_json(each) for name, each in type_.attributes.items()}
        return ["object", attributes, sorted(type_.optional)] if type_.optional else ["object", attributes]
    return type_.kind


def type_from_json(tree: Any) -> Type:
    if type(tree) is str and (tree in PRIMITIVES or tree == "dynamic"):
        return PRIMITIVES.get(tree, DYNAMIC)
    match tree:
        case ["list" | "set" | "map" as kind, element]:
            return COLLECTIONS[kind](type_from_json(element))
        case ["object", dict(attributes)]:
            return object_of({name: type_from_json(each) for name, each in attributes.items()})
        case ["object", dict(attributes), list(optional)]:
            parts = {name: type_from_json(each) for name, each in attributes.items()}
            return object_of(parts, frozenset(map(str, optional)))
        case ["tuple", list(elements)]:
            return tuple_of(map(type_from_json, elements))
    raise malformed("it names a type that doesn't exist")


def malformed(reason: str) -> EngineError:
    return error("Malformed value", f"An encoded value can't be read: {reason}.")


class Writer:
    """Turns values into trees. Marks are left out, and keys are sorted."""

    def __init__(
        self,
        number: Callable[[Number], Any],
        unknown: Callable[[Unknown], Any],
        wrap: Callable[[Type, Any], Any],
    ) -> None:
        self._number = number
        self._unknown = unknown
        self._wrap = wrap

    def bare(self, value: Any) -> Any:
        """With no record of any type."""
        kind = type(value)
        if kind is str or kind is bool:
            return value
        if kind is Null:
            return None
        if kind is Object or kind is Map:
            items, bare = value.items, self.bare
            return {name: item if type(item := items[name]) is str else bare(item) for name in sorted(items)}
        if kind is int:
            return value if -_INT64 <= value < _INT64 else self._number(value)
        if kind is Real:
            return self._number(value)
        if kind is Unknown:
            return self._unknown(value)
        return self.bare(value.value) if kind is Marked else list(map(self.bare, value.items))

    def typed(self, value: Value, type_: Type) -> Any:
        """Wherever `type_` allows any type, the value is wrapped together with its own."""
        if not type_.has_dynamic:
            return self.bare(value)
        if isinstance(value, Marked):
            value = value.value
        if type_ is DYNAMIC:
            actual = type_of(value)
            return self.bare(value) if actual is DYNAMIC else self._wrap(actual, self.typed(value, actual))
        if isinstance(value, Keyed):
            if isinstance(type_, ObjectType):
                return {name: self.typed(value.items[name], each) for name, each in type_.attributes.items()}
            if isinstance(type_, MapType):
                return {name: self.typed(value.items[name], type_.element) for name in sorted(value.items)}
        elif isinstance(value, Sequential):
            if isinstance(type_, TupleType):
                return list(map(self.typed, value.items, type_.elements))
            if isinstance(type_, CollectionType):
                return [self.typed(item, type_.element) for item in value.items]
        return self.bare(value)


class Readers:
    """Builds, once for each type, the function that turns a tree into a value of that type.

    An attribute that the tree lacks is null, and one that the type lacks is dropped.
    """

    def __init__(
        self, scalar: Callable[[Any, Type], Value | None], unwrap: Callable[[Any], tuple[Type, Any] | None]
    ) -> None:
        self._scalar = scalar
        self._unwrap = unwrap
        self._built: dict[Type, Reader] = {}

    def of(self, type_: Type) -> Reader:
        return self._built.get(type_) or self._built.setdefault(type_, self._build(without_optional(type_)))

    def _build(self, type_: Type) -> Reader:
        null = Null(type_)

        def otherwise(tree: Any) -> Value:
            if tree is None:
                return null
            found = self._scalar(tree, type_)
            if found is None or (type_ is DYNAMIC and not isinstance(found, Unknown)):
                raise malformed(f"something else stands where its type has {type_name(type_)}")
            try:
                return convert(found, type_)
            except EngineError as problem:
                raise malformed(problem.diagnostics[0].detail) from None

        if type_ is STRING:
            return lambda tree: (tree if tree.isascii() else normalized(tree)) if type(tree) is str else otherwise(tree)
        if type_ is DYNAMIC:
            return lambda tree: self.of(pair[0])(pair[1]) if (pair := self._unwrap(tree)) else otherwise(tree)
        if isinstance(type_, ObjectType):
            return self._object_reader(type_, otherwise)
        if isinstance(type_, TupleType):
            return self._tuple_reader(type_, otherwise)
        if isinstance(type_, CollectionType):
            return self._collection_reader(type_, otherwise)
        if type_ is BOOL:
            return lambda tree: tree if type(tree) is bool else otherwise(tree)
        return lambda tree: tree if type(tree) is int and -_INT64 <= tree < _INT64 else otherwise(tree)

    def _object_reader(self, type_: ObjectType, otherwise: Reader) -> Reader:
        readers = {name: self.of(each) for name, each in type_.attributes.items()}
        nulls: dict[str, Value] = {name: Null(each) for name, each in type_.attributes.items()}
        exact_type = None if type_.has_dynamic else type_

        def read(tree: Any) -> Value:
            if type(tree) is not dict:
                return otherwise(tree)
            items = nulls.copy()
            for name, item in tree.items():
                if item is not None and name in readers:
                    items[name] = readers[name](item)
            value = Object(items)
            value._type = exact_type
            return value

        return read

    def _tuple_reader(self, type_: TupleType, otherwise: Reader) -> Reader:
        readers = [self.of(each) for each in type_.elements]

        def read(tree: Any) -> Value:
            if type(tree) is not list or len(tree) != len(readers):
                return otherwise(tree)
            return Tuple([reader(item) for reader, item in zip(readers, tree, strict=True)])

        return read

    def _collection_reader(self, type_: CollectionType, otherwise: Reader) -> Reader:
        element = type_.element
        read_item = self.of(element)
        build = make_set if isinstance(type_, SetType) else List

        def read_map(tree: Any) -> Value:
            if type(tree) is not dict:
                return otherwise(tree)
            actual, items = _agreed(element, list(map(read_item, tree.values())))
            return Map(actual, dict(zip(map(normalized, map(str, tree)), items, strict=True)))

        def read_sequence(tree: Any) -> Value:
            return build(*_agreed(element, list(map(read_item, tree)))) if type(tree) is list else otherwise(tree)

        return read_map if isinstance(type_, MapType) else read_sequence


def _agreed(element: Type, items: list[Value]) -> tuple[Type, list[Value]]:
    """Where a collection's type is open, its items settle it."""
    if not element.has_dynamic or not items:
        return element, items
    settled = as_list(items)
    if settled is None:
        raise malformed("the elements of a collection are of different types")
    return settled.element, list(settled.items)
