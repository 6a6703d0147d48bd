"""`count`, `for_each` and `enabled`: which instances there are, and the one value that they make together."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TypeAlias

from engine.config.model import Repetition
from language.addresses import Key
from language.diagnostics import EngineError, error
from language.evaluator import Scope, evaluate
from language.values.convert import convert
from language.values.marks import unmark
from language.values.model import (
    EPHEMERAL,
    NULL,
    SENSITIVE,
    UNKNOWN,
    Keyed,
    Null,
    Object,
    Set,
    Tuple,
    Unknown,
    Value,
    is_known,
    type_of,
)
from language.values.types import BOOL, DYNAMIC, NUMBER, STRING, MapType, ObjectType, SetType

Symbols: TypeAlias = Mapping[str, Value]

MOST_INSTANCES = 500_000
NO_SYMBOLS: Symbols = {}
_SINGLE: Mapping[Key, Symbols] = {None: NO_SYMBOLS}
_UNKNOWN_SYMBOLS: Symbols = {
    "count": Object({"index": Unknown(NUMBER)}),
    "each": Object({"key": Unknown(STRING), "value": UNKNOWN}),
}
# Stands for every instance that there might be.
ANY_INSTANCE: Mapping[Key, Symbols] = {None: _UNKNOWN_SYMBOLS}


class _Counted(Mapping[Key, Symbols]):
    """Makes nothing until it is read, so that a run with too many instances is refused at once."""

    def __init__(self, indexes: range) -> None:
        self._indexes = indexes

    def __len__(self) -> int:
        return len(self._indexes)

    def __iter__(self) -> Iterator[Key]:
        return iter(self._indexes)

    def __getitem__(self, key: Key) -> Symbols:
        if not isinstance(key, int) or key not in self._indexes:
            raise KeyError(key)
        return symbols_of(key)


def expand(repetition: Repetition | None, scope: Scope) -> Mapping[Key, Symbols] | None:
    """Each instance's key, with its `count` or `each`. None if the keys are not known yet."""
    if repetition is None:
        return _SINGLE
    value, marks = unmark(evaluate(repetition.expression, scope))
    if marks & EPHEMERAL:
        raise _invalid(repetition, "It is ephemeral, but instance keys are stored in the state.")
    if marks & SENSITIVE and repetition.kind != "count":
        raise _invalid(repetition, "It is sensitive, but instance keys are shown in every plan.")
    if isinstance(value, Null):
        raise _invalid(repetition, "It is null.")
    if repetition.kind == "for_each":
        return _for_each(repetition, value)
    try:
        value = convert(value, NUMBER if repetition.kind == "count" else BOOL)
    except EngineError as failure:
        raise _invalid(repetition, failure.reason) from None
    if isinstance(value, Unknown):
        return None
    if isinstance(value, bool):
        return _SINGLE if value else {}
    if not isinstance(value, int) or value < 0:
        raise _invalid(repetition, "It must be a whole number, zero or more.")
    if value > MOST_INSTANCES:
        raise too_many_instances().at(repetition.expression.span)
    return _Counted(range(value))


def _for_each(repetition: Repetition, value: Value) -> Mapping[Key, Symbols] | None:
    type_ = type_of(value)
    if type_ is not DYNAMIC and not isinstance(type_, MapType | ObjectType | SetType):
        hint = " To use a list of strings, pass it through toset()." if type_.kind in ("list", "tuple") else ""
        raise _invalid(repetition, f"It must be a map or a set of strings, not a {type_.kind}.{hint}")
    if isinstance(value, Keyed):
        return {key: {"each": Object({"key": key, "value": value.items[key]})} for key in sorted(value.items)}
    if not isinstance(value, Set) or not is_known(value):
        return None
    if value.items and value.element is not STRING:
        raise _invalid(repetition, f"A set must hold strings, but this is a {type_!r}.")
    keys = [key for key in value.items if isinstance(key, str)]
    if len(keys) < len(value.items):
        raise _invalid(repetition, "The set holds a null.")
    return {key: {"each": Object({"key": key, "value": key})} for key in keys}


def symbols_of(key: Key) -> Symbols:
    """What can be told from an instance's key alone."""
    if key is None:
        return NO_SYMBOLS
    return {"count": Object({"index": key})} if isinstance(key, int) else {"each": Object({"key": key})}


def assemble(repetition: Repetition | None, instances: Mapping[Key, Value]) -> Value:
    """The value of a whole resource or module. `instances` is in the order that `expand` gave."""
    if repetition is None or repetition.kind == "enabled":
        return instances.get(None, NULL)
    if repetition.kind == "count":
        return Tuple(list(instances.values()))
    return Object({str(key): value for key, value in instances.items()})


def too_many_instances() -> EngineError:
    return error("Too many instances", f"One run handles at most {MOST_INSTANCES:,} resource and module instances.")


def _invalid(repetition: Repetition, detail: str) -> EngineError:
    return error(f"Invalid {repetition.kind} argument", detail, repetition.expression.span)
