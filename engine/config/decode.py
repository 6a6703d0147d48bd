"""Evaluating a body into the object that a provider's schema describes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from engine.config.content import reason
from engine.config.layout import Child, Layout, Loop, collect, layout_of
from language.diagnostics import Diagnostic, EngineError, error
from language.evaluator import Scope, evaluate
from language.syntax.nodes import Body, Expression
from language.values.convert import convert
from language.values.marks import mark, unmark
from language.values.model import Keyed, Null, Object, Sequential, Unknown, Value, loop_entries, type_of
from language.values.types import BOOL, DYNAMIC, NUMBER, STRING, Type
from providers.schema import Block, Nested


def decode(body: Body, block: Block, scope: Scope, symbols: Mapping[str, Value] = {}) -> Value:
    errors: list[Diagnostic] = []
    value = _object(layout_of(body, block), scope, symbols, 0, errors)
    if errors:
        raise EngineError(*dict.fromkeys(errors))
    return value


def _object(layout: Layout, scope: Scope, symbols: Mapping[str, Value], marks: int, errors: list[Diagnostic]) -> Value:
    """`marks` come from the collections of the dynamic blocks around this one, and go on each argument."""
    errors += layout.errors
    items = layout.absent.copy()
    for name, expression, type_, read_only in layout.arguments:
        try:
            value = evaluate(expression, scope, symbols)
            items[name] = value if type_ is DYNAMIC else _converted(value, type_, name, expression)
            if marks:
                items[name] = mark(items[name], marks)
            if read_only and not isinstance(unmark(value)[0], Null | Unknown):
                raise error("Read-only attribute", f'Only the provider can set "{name}".', expression.span)
        except EngineError as failure:
            errors += failure.diagnostics
    for name, (nested, children) in layout.children.items():
        try:
            items[name] = _blocks(name, nested, children, layout, scope, symbols, marks, errors)
        except EngineError as failure:
            errors += failure.diagnostics
    return Object(items)


def _converted(value: Value, type_: Type, name: str, expression: Expression) -> Value:
    try:
        return convert(value, type_)
    except EngineError as failure:
        raise error(f'Invalid value for "{name}"', reason(failure), expression.span) from None


def _blocks(
    name: str,
    nested: Nested,
    children: list[Child],
    parent: Layout,
    scope: Scope,
    symbols: Mapping[str, Value],
    marks: int,
    errors: list[Diagnostic],
) -> Value:
    values: list[Value] = []
    labels: list[str] = []
    origins: list[Child] = []
    is_known = True
    for child in children:
        loop = child.loop
        if loop is None:
            values.append(_object(child.layout, scope, symbols, marks, errors))
            labels.append(child.label)
            origins.append(child)
            continue
        collection, own_marks = unmark(evaluate(loop.for_each, scope, symbols))
        elements = _elements(collection, loop.for_each)
        if isinstance(collection, Unknown):
            is_known = False
            errors += child.layout.errors
        for key, element in elements:
            inner = {**symbols, loop.iterator: Object({"key": key, "value": element})}
            values.append(_object(child.layout, scope, inner, marks | own_marks, errors))
            labels.append(_label(loop, scope, inner))
            origins.append(child)
    if not is_known:
        return Unknown(nested.type)
    if not values and name in parent.block.attributes:
        # An attribute that no block sets is left to the provider, while an empty list would delete what it holds.
        return parent.absent[name]
    _check_count(name, nested, origins, labels, parent)
    return collect(nested, values, labels)


def _elements(collection: Value, for_each: Expression) -> Iterable[tuple[Value, Value]]:
    if isinstance(collection, Keyed | Sequential):
        return loop_entries(collection)
    if isinstance(collection, Unknown) and collection.type not in (STRING, NUMBER, BOOL):
        return ()
    found = "null" if isinstance(collection, Null) else f"a {type_of(collection)!r}"
    raise error("Invalid dynamic for_each", f"It must be a list, set or map, and this is {found}.", for_each.span)


def _label(loop: Loop, scope: Scope, symbols: Mapping[str, Value]) -> str:
    if loop.label is None:
        return ""
    label = _converted(evaluate(loop.label, scope, symbols), STRING, "labels", loop.label)
    if not isinstance(label, str):
        raise error("Invalid dynamic block label", "It can't be null, unknown or sensitive.", loop.label.span)
    return label


def _check_count(name: str, nested: Nested, origins: list[Child], labels: list[str], parent: Layout) -> None:
    most = 1 if nested.is_single else nested.max_items
    if len(origins) < nested.min_items:
        raise error(f"Too few {name} blocks", f"There must be at least {nested.min_items}.", parent.brace)
    if most and len(origins) > most:
        raise error(f"Too many {name} blocks", f"There may be at most {most}.", origins[most].span)
    if nested.nesting == "map":
        seen = set()
        for label, origin in zip(labels, origins, strict=True):
            if label in seen:
                raise error(f"Duplicate {name} block", f'There is already one labelled "{label}".', origin.span)
            seen.add(label)
