"""Literals, tuples and objects."""

from __future__ import annotations

from language.evaluator.evaluation import HANDLERS, Evaluation, evaluates
from language.syntax.nodes import Interpolation, Literal, ObjectConstructor, Parenthesized, Traversal, TupleConstructor
from language.values.marks import mark
from language.values.model import UNKNOWN, Object, Tuple, Value
from language.values.types import STRING


@evaluates(Literal)
def _literal(expression: Literal, _: Evaluation) -> Value:
    return expression.value


@evaluates(Interpolation)
@evaluates(Parenthesized)
def _wrapped(expression: Interpolation | Parenthesized, run: Evaluation) -> Value:
    inner = expression.inner
    return HANDLERS[type(inner)](inner, run)


@evaluates(TupleConstructor)
def _tuple(expression: TupleConstructor, run: Evaluation) -> Value:
    return Tuple([HANDLERS[type(item)](item, run) for item in expression.items])


@evaluates(ObjectConstructor)
def _object(expression: ObjectConstructor, run: Evaluation) -> Value:
    items: dict[str, Value] = {}
    marks = 0
    known = True
    for key, item in expression.items:
        name: Value | None = key.value if type(key) is Literal else None
        if type(key) is Traversal:
            detail = (
                "To use this reference's value as the key, put it in parentheses. To use its text, put it in quotes."
            )
            run.fail("Ambiguous attribute key", detail, key.span)
        elif type(name) is not str:
            errors = len(run.problems)
            name, key_marks = run.required(run.value(key), STRING, "Invalid object key", key.span)
            marks |= key_marks
            known &= len(run.problems) == errors
        value = item.value if type(item) is Literal else HANDLERS[type(item)](item, run)
        if type(name) is str:
            items[name] = value
        else:
            known = False
    return mark(Object(items), marks) if known else UNKNOWN
