"""`import` blocks: which object each asks for, and for which instance."""

from __future__ import annotations

from collections.abc import Iterator

from engine.config.model import Import
from engine.plan import Importing
from engine.walk.addressing import locate
from engine.walk.frame import Frame
from engine.walk.repetition import Symbols, expand
from language.addresses import InstanceAddress
from language.diagnostics import EngineError, error
from language.evaluator import evaluate
from language.syntax.nodes import Expression
from language.values.convert import convert
from language.values.marks import unmark
from language.values.model import MARKS, List, Null, Object, Set, Tuple, Value, is_known, loop_entries, traits
from language.values.types import STRING, Type, object_of
from providers.schema import Schema


def requested(block: Import, frame: Frame, schema: Schema) -> Iterator[tuple[InstanceAddress, Importing]]:
    for symbols in _repetitions(block, frame):
        address, _ = locate(block.to, frame, symbols)
        if block.identifier:
            identifier = _argument(block.identifier, STRING, "id", frame, symbols)
            if not identifier:
                raise error("Invalid import id", "It is empty.", block.identifier.span)
            yield address, Importing(str(identifier))
        elif block.identity:
            if not schema.identity:
                raise error("Invalid import identity", f"A {block.resource.type} has none. Give an id.", block.span)
            optional = frozenset(name for name, each in schema.identity.attributes.items() if not each.required)
            type_ = object_of(schema.identity.type.attributes, optional)
            yield address, Importing("", _argument(block.identity, type_, "identity", frame, symbols))


def _repetitions(block: Import, frame: Frame) -> list[Symbols]:
    """Here `for_each` makes no instance keys, so it may be any collection."""
    if not block.repetition:
        return [{}]
    expression = block.repetition.expression
    value = evaluate(expression, frame)
    if isinstance(value, List | Tuple) or (isinstance(value, Set) and is_known(value)):
        return [{"each": Object({"key": key, "value": item})} for key, item in loop_entries(value)]
    found = expand(block.repetition, frame)
    if found is None:
        raise error("Invalid for_each argument", "What to import must be known while planning.", expression.span)
    return list(found.values())


def _argument(expression: Expression, type_: Type, name: str, frame: Frame, symbols: Symbols) -> Value:
    value = evaluate(expression, frame, symbols)
    if isinstance(unmark(value)[0], Null) or not is_known(value):
        raise error(f"Invalid import {name}", "It must be known while planning, and not null.", expression.span)
    if traits(value) & MARKS:
        raise error(f"Invalid import {name}", "It is shown in the plan, so it can't be a secret.", expression.span)
    try:
        return convert(value, type_)
    except EngineError as failure:
        detail = f"It is of the wrong type: {failure.diagnostics[0].detail}."
        raise error(f"Invalid import {name}", detail, expression.span) from None
