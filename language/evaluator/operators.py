"""Arithmetic, comparison and logic."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from language.diagnostics import EngineError
from language.evaluator.evaluation import HANDLERS, Evaluation, evaluates
from language.evaluator.loops import counts_up
from language.syntax.nodes import Access, Binary, Call, Expression, Index, Literal, Parenthesized, Traversal, Unary
from language.values import numbers
from language.values.marks import mark, unmark
from language.values.model import NOT_NULL, Null, Unknown, Value
from language.values.numbers import Number, Real, compare
from language.values.operations import UNKNOWN_BOOL, equals
from language.values.types import BOOL, NUMBER
from language.values.unknowns import bounds_of

_ARITHMETIC: dict[str, Callable[..., Number]] = {
    "+": numbers.add,
    "-": numbers.subtract,
    "*": numbers.multiply,
    "/": numbers.divide,
    "%": numbers.modulo,
}
_ON_INTS: dict[str, Callable[[int, int], Value]] = {
    **{symbol: function for symbol, function in _ARITHMETIC.items() if symbol != "/"},
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_RESULT_PRECISIONS = {
    **dict.fromkeys(("length", "index", "parseint", "signum", "timecmp"), numbers.COUNT_PRECISION),
    **dict.fromkeys(("pow", "log"), numbers.FLOAT_PRECISION),
}
_UNKNOWN_NUMBER = Unknown(NUMBER, NOT_NULL)


@evaluates(Unary)
def _unary(expression: Unary, run: Evaluation) -> Value:
    errors = len(run.problems)
    written = expression.operand
    value = HANDLERS[type(written)](written, run)
    type_ = BOOL if expression.operator == "!" else NUMBER
    if type(value) is bool and type_ is BOOL and not run.problems:
        return not value
    operand: Any
    operand, marks = run.required(value, type_, "Invalid operand", written.span)
    if len(run.problems) > errors:
        return Unknown(type_)
    if isinstance(operand, Unknown):
        return Unknown(type_, NOT_NULL)
    return mark(not operand if type_ is BOOL else numbers.negate(operand), marks)


@evaluates(Binary)
def _binary(expression: Binary, run: Evaluation) -> Value:
    errors = len(run.problems)
    first = expression.left
    if type(first) is not Binary:
        return _apply(expression, HANDLERS[type(first)](first, run), errors, run)
    # A chain of operators leans left, and may be of any length.
    chain = [expression]
    while type(first) is Binary:
        chain.append(first)
        first = first.left
    value = HANDLERS[type(first)](first, run)
    for link in reversed(chain):
        value = _apply(link, value, errors, run)
    return value


def _apply(expression: Binary, left: Value, errors: int, run: Evaluation) -> Value:
    """`errors` is how many there were before the left side was evaluated."""
    symbol, written = expression.operator, expression.right
    if symbol == "&&" or symbol == "||":
        return _logic(expression, left, errors, run)
    right = written.value if type(written) is Literal else HANDLERS[type(written)](written, run)
    result_type = NUMBER if symbol in _ARITHMETIC else BOOL
    try:
        if len(run.problems) == errors:
            if type(left) is int and type(right) is int and symbol != "/":
                return _ON_INTS[symbol](left, right)
            if symbol == "==" or symbol == "!=":
                plain = type(left) is str and (type(right) is str or type(right) is Null)
                answer = left == right if plain else equals(left, right)
                return answer if symbol == "==" else _negated(answer)
        if symbol == "==" or symbol == "!=":
            return mark(Unknown(BOOL), unmark(left)[1] | unmark(right)[1])
        first, first_marks = run.required(left, NUMBER, "Invalid operand", expression.left.span)
        second, second_marks = run.required(right, NUMBER, "Invalid operand", written.span)
        if len(run.problems) > errors:
            return mark(Unknown(result_type), 0 if first is None or second is None else first_marks | second_marks)
        result = (
            _arithmetic(expression, first, second, run) if result_type is NUMBER else _ordering(symbol, first, second)
        )
    except EngineError as problem:
        return run.report(problem, expression.span, Unknown(result_type))
    return mark(result, first_marks | second_marks)


def _negated(answer: Value) -> Value:
    if type(answer) is bool:
        return not answer
    bare, marks = unmark(answer)
    return mark(not bare, marks) if type(bare) is bool else answer


def _arithmetic(expression: Binary, first: Any, second: Any, run: Evaluation) -> Value:
    if isinstance(first, Unknown) or isinstance(second, Unknown):
        return _UNKNOWN_NUMBER
    precision = first.precision if isinstance(first, Real) else _whole_precision(expression.left, run)
    if expression.operator != "%" and precision < numbers.PRECISION:
        precision = max(
            precision, second.precision if isinstance(second, Real) else _whole_precision(expression.right, run)
        )
    return _ARITHMETIC[expression.operator](first, second, precision)


def _whole_precision(expression: Expression, run: Evaluation) -> int:
    """An `int` can't remember how many bits cty gives it, so they are read from the expression that made it."""
    precision = 0
    pending = [expression]
    while pending and precision < numbers.PRECISION:
        match pending.pop():
            case Binary(left=left, right=right):
                pending += left, right
            case Parenthesized(inner=inner) | Unary(operand=inner):
                pending.append(inner)
            case Call(name="abs" | "ceil" | "floor" | "min" | "max", arguments=arguments):
                pending += arguments
            case Call(name=name) if name in _RESULT_PRECISIONS:
                precision = max(precision, _RESULT_PRECISIONS[name])
            case Access(source=source) | Index(source=source) if counts_up(source):
                precision = max(precision, numbers.COUNT_PRECISION)
            case Traversal(root=root) if root == "count" or root in run.positions:
                precision = max(precision, numbers.COUNT_PRECISION)
            case _:
                precision = numbers.PRECISION
    return precision


def _ordering(symbol: str, first: Any, second: Any) -> Value:
    if symbol[0] == ">":
        first, second = second, first
    less = _is_less(first, second)
    if len(symbol) == 1 or less is True:
        return less
    equal = equals(first, second)
    return less if equal is False else equal


def _is_less(first: Any, second: Any) -> Value:
    if not isinstance(first, Unknown) and not isinstance(second, Unknown):
        return compare(first, second) < 0
    one, two = bounds_of(first), bounds_of(second)
    if one.upper and two.lower and compare(one.upper[0], two.lower[0]) < 0:
        return True
    if one.lower and two.upper and compare(one.lower[0], two.upper[0]) > 0:
        return False
    return UNKNOWN_BOOL


def _logic(expression: Binary, left: Value, errors: int, run: Evaluation) -> Value:
    """Either side can settle the answer, and the other's errors are then dropped. Its type and marks still count."""
    deciding = expression.operator == "||"
    right, right_problems = run.attempt(expression.right, quiet=left is deciding)
    if type(left) is bool and type(right) is bool and not right_problems and len(run.problems) == errors:
        return left or right if deciding else left and right
    left_problems = run.problems[errors:]
    first = run.converted(left, BOOL, "Invalid operand", expression.left.span)
    second = run.converted(right, BOOL, "Invalid operand", expression.right.span)
    if first is None or second is None:
        run.problems += right_problems
        return Unknown(BOOL)
    (first, first_marks), (second, second_marks) = unmark(first), unmark(second)
    one, two = _truth(first), _truth(second)
    answer: Value = UNKNOWN_BOOL
    if one is None and two is None and left_problems:
        kept = left_problems + right_problems
    elif one is deciding or two is deciding:
        answer, kept = deciding, left_problems if one is deciding else right_problems
    elif one is None or two is None:
        kept = left_problems if one is None else right_problems
    else:
        answer, kept = not deciding, left_problems + right_problems
        if not kept and (isinstance(first, Null) or isinstance(second, Null)):
            side = expression.left if isinstance(first, Null) else expression.right
            return run.fail(
                "Invalid operand", "A bool is required here, but this value is null.", side.span, Unknown(BOOL)
            )
    run.problems[errors:] = kept
    return mark(answer, first_marks | second_marks)


def _truth(value: Value) -> bool | None:
    """None if it is unknown. Where it can settle an answer, null counts as false."""
    return None if isinstance(value, Unknown) else value is True
