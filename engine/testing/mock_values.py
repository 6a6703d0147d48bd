"""Making up the computed attributes of an object."""

from __future__ import annotations

from collections.abc import Callable
from random import Random
from string import ascii_lowercase, digits

from language.diagnostics import EngineError, Span, error
from language.values.convert import convert
from language.values.display import attribute_path
from language.values.model import Keyed, List, Map, Null, Object, Path, Sequential, Set, Tuple, Unknown, Value
from language.values.types import BOOL, NUMBER, STRING, ListType, MapType, ObjectType, SetType, TupleType, Type
from providers.changes.objects import map_entries
from providers.schema import Block, Nested

# Gives the value of a computed attribute from its type, what the test has for it, and its place.
Maker = Callable[[Type, Value | None, Path], Value]


class Inventor:
    """`given` is what the test says of the object. One `seed` always gives the same strings, as plan and apply need."""

    def __init__(self, given: dict[str, Value], span: Span | None, seed: str) -> None:
        self._given = Object(given)
        self._span = span
        self._seed = seed

    def known(self, block: Block, value: Value) -> Value:
        return self._filled(block, value, self._given, (), self._invented)

    def unknown(self, block: Block, value: Value) -> Value:
        return self._filled(block, value, None, (), lambda type_, *_: Unknown(type_))

    def _filled(self, block: Block, value: Value, given: Value | None, path: Path, make: Maker) -> Value:
        if not isinstance(value, Object):
            return value
        items, said = dict(value.items), self._members(given, path)
        for name in block.holding["computed"]:
            attribute, nested = block.attributes.get(name), block.nested.get(name)
            if attribute and attribute.computed and isinstance(items[name], Null):
                # For nested objects, one object is a pattern for all of them, and here there are none.
                is_pattern = nested and nested.nesting in ("list", "set") and isinstance(said.get(name), Keyed)
                items[name] = make(attribute.type, None if is_pattern else said.get(name), (*path, name))
            elif nested:
                items[name] = self._each_filled(nested, items[name], said.get(name), (*path, name), make)
        return Object(items)

    def _each_filled(self, nested: Nested, value: Value, given: Value | None, path: Path, make: Maker) -> Value:
        if nested.is_single:
            return self._filled(nested.block, value, given, path, make)

        def fill(key: str | int, item: Value) -> Value:
            # A set's order changes as its items become known.
            return self._filled(nested.block, item, given, path if nested.nesting == "set" else (*path, key), make)

        return map_entries(value, fill)

    def _invented(self, type_: Type, given: Value | None, path: Path) -> Value:
        if isinstance(type_, ObjectType) and not isinstance(given, Null):
            said = self._members(given, path)
            parts = type_.attributes.items()
            return Object({name: self._invented(part, said.get(name), (*path, name)) for name, part in parts})
        if given is None:
            return self._from_nothing(type_, path)
        if isinstance(type_, ListType | SetType) and isinstance(given, Sequential):
            element = type_.element
            given = Tuple([self._invented(element, item, (*path, index)) for index, item in enumerate(given.items)])
        elif isinstance(type_, MapType) and isinstance(given, Keyed):
            element = type_.element
            given = Object({key: self._invented(element, item, (*path, key)) for key, item in given.items.items()})
        try:
            return convert(given, type_)
        except EngineError as failure:
            raise self._misfit(path, failure.diagnostics[0].detail) from None

    def _from_nothing(self, type_: Type, path: Path) -> Value:
        match type_:
            case ListType():
                return List(type_.element, ())
            case SetType():
                return Set(type_.element, ())
            case MapType():
                return Map(type_.element, {})
            case TupleType():
                return Tuple([self._invented(part, None, (*path, index)) for index, part in enumerate(type_.elements)])
        if type_ is STRING:
            return "".join(Random(f"{self._seed}{path}").choices(ascii_lowercase + digits, k=8))
        return 0 if type_ is NUMBER else False if type_ is BOOL else Null(type_)

    def _members(self, given: Value | None, path: Path) -> dict[str, Value]:
        if given is None or isinstance(given, Null):
            return {}
        if not isinstance(given, Keyed):
            raise self._misfit(path, "an object is required")
        return given.items

    def _misfit(self, path: Path, clause: str) -> EngineError:
        return error("Invalid mocked value", f"{attribute_path(path)} doesn't fit the schema: {clause}.", self._span)
