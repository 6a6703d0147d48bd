"""References, attributes, indexes and splats."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from language.diagnostics import EngineError, Span, suggest
from language.evaluator.evaluation import HANDLERS, Evaluation, evaluates
from language.evaluator.memo import LARGE, remembered
from language.syntax.nodes import Access, Index, Splat, SplatItem, Step, Traversal
from language.values.marks import mark, unmark
from language.values.model import (
    NOT_NULL,
    UNKNOWN,
    Keyed,
    List,
    Map,
    Marked,
    Null,
    Object,
    Sequential,
    Tuple,
    Unknown,
    Value,
    type_of,
)
from language.values.operations import get_attribute, index
from language.values.types import DYNAMIC, ListType, ObjectType, SetType, TupleType, Type, list_of, parts_of, tuple_of
from language.values.unknowns import refined

# Looking for a near miss takes time, and a loop may fail for every item.
_MOST_HINTS = 10
_MOST_HINT_CANDIDATES = 5000


@evaluates(Traversal)
def _traversal(expression: Traversal, run: Evaluation) -> Value:
    value = run.symbols.get(expression.root)
    if value is not None:
        return _follow(value, expression.steps, run) if expression.steps else value
    resolved = run.resolved
    if resolved and expression in resolved:
        return resolved[expression]
    try:
        value, used = run.scope.resolve(expression)
    except EngineError as problem:
        return run.report(problem, expression.span)
    if used < len(expression.steps):
        value = _follow(value, expression.steps[used:], run)
    if resolved is not None and value is not UNKNOWN:
        resolved[expression] = value
    return value


@evaluates(Access)
def _access(expression: Access, run: Evaluation) -> Value:
    return _follow(run.value(expression.source), expression.steps, run)


@evaluates(Index)
def _index(expression: Index, run: Evaluation) -> Value:
    source, key = expression.source, expression.key
    value = HANDLERS[type(source)](source, run)
    chosen = HANDLERS[type(key)](key, run)
    if type(chosen) is str:
        if (type(value) is Object or type(value) is Map) and chosen in value.items:
            return value.items[chosen]
    elif type(chosen) is int and (type(value) is Tuple or type(value) is List) and 0 <= chosen < len(value.items):
        return value.items[chosen]
    try:
        return index(value, chosen)
    except EngineError as problem:
        return _report(problem, value, chosen, Span(key.span.source, source.span.end, expression.span.end), run)


def _follow(value: Value, steps: Iterable[Step], run: Evaluation) -> Value:
    for step in steps:
        key: Any = step.key
        if (type(value) is Object or type(value) is Map) and key in value.items:
            value = value.items[key]
            continue
        if type(key) is int and (type(value) is Tuple or type(value) is List) and 0 <= key < len(value.items):
            value = value.items[key]
            continue
        try:
            value = get_attribute(value, str(key)) if step.is_attribute else index(value, key)
        except EngineError as problem:
            return _report(problem, value, key, step.span, run)
    return value


def _report(problem: EngineError, value: Value, key: Value, span: Span, run: Evaluation) -> Value:
    """A marked value or key is none of the classes here, so a hint never gives one away."""
    hint = ""
    if isinstance(key, str) and not run.quiet and len(run.problems) < _MOST_HINTS:
        if isinstance(value, Keyed) and len(value.items) <= _MOST_HINT_CANDIDATES:
            hint = suggest(key, value.items)
        elif isinstance(value, Unknown) and isinstance(value.type, ObjectType):
            hint = suggest(key, value.type.attributes)
    first = problem.diagnostics[0]
    return run.fail(first.summary, first.detail + hint, span)


@evaluates(SplatItem)
def _splat_item(_: SplatItem, run: Evaluation) -> Value:
    return run.splat_item


@evaluates(Splat)
def _splat(expression: Splat, run: Evaluation) -> Value:
    errors = len(run.problems)
    marked = run.value(expression.source)
    if len(run.problems) > errors:
        return UNKNOWN
    if not isinstance(marked, Marked):
        return _splat_of(expression, marked, run)
    # The items carry no marks, so a hint could give their keys away.
    was_quiet, run.quiet = run.quiet, True
    result = _splat_of(expression, marked, run)
    run.quiet = was_quiet
    return result


def _splat_of(expression: Splat, marked: Value, run: Evaluation) -> Value:
    source, marks = unmark(marked)
    if isinstance(source, Sequential):
        each = expression.each
        if len(source.items) >= LARGE and type(each.source if isinstance(each, Access) else each) is SplatItem:
            return mark(remembered(expression, [source], run, lambda: _splat_of_known(expression, source, run)), marks)
        return mark(_splat_of_known(expression, source, run), marks)
    is_sequence = isinstance(source, (Null, Unknown)) and isinstance(source.type, (ListType, SetType, TupleType))
    if isinstance(source, Null):
        if is_sequence:
            return run.fail("Splat of null value", f"This {source.type.kind} is null.", expression.source.span)
        return mark(Tuple(()), marks)
    if isinstance(source, Unknown) and is_sequence:
        type_ = _splat_type(expression, source.type, run)
        return mark(
            refined(type_, replace(source.refinement, not_null=True) if type_.kind == "list" else NOT_NULL), marks
        )
    if isinstance(source, Unknown) and source.type is DYNAMIC:
        return marked
    # Anything else stands for a tuple of one item, or of none if it turns out to be null.
    result = _splat_of_known(expression, Tuple([marked]), run)
    return mark(UNKNOWN if isinstance(source, Unknown) and not source.refinement.not_null else result, marks)


def _splat_of_known(expression: Splat, source: Sequential, run: Evaluation) -> Value:
    errors = len(run.problems)
    items = _each(expression, source.items, run)
    if len(run.problems) > errors:
        return Unknown(_splat_type(expression, source.type, run))
    if isinstance(source, Tuple):
        return Tuple(items)
    if not items:
        (element,) = parts_of(_splat_type(expression, source.type, run))
        return List(element, ())
    types = set(map(type_of, items))
    if len(types) > 1:
        detail = "The results for a list or set must all have one type, and these don't. Use a for expression instead."
        return run.fail("Invalid nested splat expressions", detail, expression.each.span)
    return List(types.pop(), items)


def _splat_type(expression: Splat, source: Type, run: Evaluation) -> Type:
    types = [type_of(item) for item in _each(expression, map(Unknown, parts_of(source)), run)]
    return tuple_of(types) if isinstance(source, TupleType) else list_of(types[0])


def _each(expression: Splat, items: Iterable[Value], run: Evaluation) -> list[Value]:
    each = expression.each
    handler = HANDLERS[type(each)]
    results = []
    # `each` starts from the item, so it has read it before a splat further inside can replace it.
    for item in items:
        run.splat_item = item
        results.append(handler(each, run))
    return results
