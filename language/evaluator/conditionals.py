"""Conditionals. Both results are evaluated, since both decide the type, but only the chosen one's errors count."""

from __future__ import annotations

from functools import cmp_to_key, partial

from language.diagnostics import Span
from language.evaluator.evaluation import HANDLERS, Evaluation, evaluates
from language.evaluator.memo import any_large, remembered
from language.syntax.nodes import Conditional, Literal
from language.values.marks import mark, unmark
from language.values.model import MARKS, NULL, UNKNOWN, Marked, Null, Refinement, Unknown, Value, traits, type_of
from language.values.numbers import compare
from language.values.strings import go_quoted
from language.values.types import BOOL, DYNAMIC, NUMBER, CollectionType, ObjectType, TupleType, Type, type_name
from language.values.unify import unify
from language.values.unknowns import bounds_of, refined

_PLAIN = (str, int, bool)
_INCONSISTENT = "Inconsistent conditional result types"


@evaluates(Conditional)
def _conditional(expression: Conditional, run: Evaluation) -> Value:
    written = expression.condition
    condition: Value | None = HANDLERS[type(written)](written, run)
    marks = 0
    if type(condition) is not bool and condition is not None:
        condition, marks = unmark(condition)
        if not isinstance(condition, Unknown):
            condition = run.required(condition, BOOL, "Invalid condition", written.span)[0]
    taken, left = (
        (expression.if_false, expression.if_true) if condition is False else (expression.if_true, expression.if_false)
    )
    decided = type(condition) is bool
    chosen = HANDLERS[type(taken)](taken, run) if decided else run.attempt(taken)[0]
    other = left.value if type(left) is Literal else run.attempt(left)[0]
    if decided and not marks:
        if other is NULL or other is UNKNOWN or (type(chosen) is type(other) and type(chosen) in _PLAIN):
            return chosen
        if chosen is NULL and type(other) is not Marked:
            return Null(type_of(other))

    if_true, if_false = (other, chosen) if condition is False else (chosen, other)
    type_ = _result_type(if_true, if_false)
    if type_ is None:
        secret = (traits(chosen) | traits(other)) & MARKS
        reason = "their types differ" if secret else _difference(type_of(if_true), type_of(if_false))
        return run.fail(_INCONSISTENT, f"Both results must convert to one type, but {reason}.", expression.span)
    other, other_marks = unmark(other)
    if condition is None:
        return Unknown(type_)
    if not decided:
        chosen, chosen_marks = unmark(chosen)
        return mark(_either(chosen, other, type_), marks | chosen_marks | other_marks)
    if type_ is DYNAMIC and DYNAMIC not in (type_of(chosen), type_of(other)):
        return mark(UNKNOWN, marks | other_marks | unmark(chosen)[1])
    if type_of(chosen) is not type_:
        conversion = partial(_converted, chosen, type_, taken.span, run)
        chosen = remembered(expression, [chosen, Null(type_)], run, conversion) if any_large([chosen]) else conversion()
    return mark(chosen, marks | other_marks)


def _converted(chosen: Value, type_: Type, span: Span, run: Evaluation) -> Value:
    result = run.converted(chosen, type_, _INCONSISTENT, span)
    return Unknown(type_) if result is None else result


def _result_type(if_true: Value, if_false: Value) -> Type | None:
    first, second = type_of(if_true), type_of(if_false)
    if first is DYNAMIC and isinstance(if_true, Null):
        return second
    if second is DYNAMIC and isinstance(if_false, Null):
        return first
    return DYNAMIC if first is DYNAMIC or second is DYNAMIC else unify((first, second))


def _either(first: Value, second: Value, type_: Type) -> Value:
    """An unknown value, refined by what is certain of both."""
    if isinstance(first, Null) and isinstance(second, Null):
        return Null(type_)
    one, two = bounds_of(first), bounds_of(second)
    not_null = one.not_null and two.not_null
    if type_of(first) is type_of(second):
        if type_ is NUMBER:
            size = cmp_to_key(compare)
            lower = one.lower and two.lower and min(one.lower, two.lower, key=lambda end: (size(end[0]), not end[1]))
            upper = one.upper and two.upper and max(one.upper, two.upper, key=lambda end: (size(end[0]), end[1]))
            return refined(type_, Refinement(not_null, lower=lower, upper=upper))
        if isinstance(type_, CollectionType):
            most = None if one.max_length is None or two.max_length is None else max(one.max_length, two.max_length)
            return refined(type_, Refinement(not_null, min_length=min(one.min_length, two.min_length), max_length=most))
    return refined(type_, Refinement(not_null))


def _difference(first: Type, second: Type, place: str = "") -> str:
    """Where the type of the true result parts from that of the false one."""
    within = f"at {place}, " if place else ""
    inner: list[tuple[str, Type, Type]] = []
    if isinstance(first, ObjectType) and isinstance(second, ObjectType):
        if lone := sorted(first.attributes.keys() ^ second.attributes.keys()):
            return f"{within}only the {str(lone[0] in first.attributes).lower()} one has {go_quoted(lone[0])}"
        inner = [(f"[{go_quoted(name)}]", each, second.attributes[name]) for name, each in first.attributes.items()]
    elif isinstance(first, TupleType) and isinstance(second, TupleType):
        if len(first.elements) != len(second.elements):
            return f"{within}the true one has length {len(first.elements)} and the false one {len(second.elements)}"
        inner = [(f"[{position}]", each, second.elements[position]) for position, each in enumerate(first.elements)]
    elif isinstance(first, CollectionType) and isinstance(second, CollectionType) and first.kind == second.kind:
        inner = [("[*]", first.element, second.element)]
    for step, one, two in inner:
        if unify((one, two)) is None:
            return _difference(one, two, place + step)
    return f"{within}the true one is {type_name(first)} and the false one is {type_name(second)}"
