"""Remembering the last result of work on a large collection.

`element(a[*].id, count.index)` and `[for k in b : index(keys(m), k)]` repeat the same work for every instance or item.
Values are immutable, so an expression whose inputs are the very same objects as last time has the same result.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from language.evaluator.evaluation import Evaluation
from language.functions import Function
from language.syntax.nodes import Call, Expression
from language.values.model import Keyed, List, Map, Marked, Null, Object, Set, Tuple, Value

LARGE = 32
_COLLECTIONS = frozenset((Tuple, List, Set, Object, Map))
_MOST_ENTRIES = 256
_last: dict[Expression, tuple[Sequence[Value], Value]] = {}


def any_large(values: Sequence[Any]) -> bool:
    for value in values:
        if type(value) is Marked:
            value = value.value
        if type(value) in _COLLECTIONS and len(value.items) >= LARGE:
            return True
    return False


def is_pure(call: Call, function: Function | None) -> bool:
    """A provider's function may be another one in the next run, and the environment leads to files and clocks."""
    return "::" not in call.name and not (function and function.uses_environment)


def remembered(expression: Expression, inputs: Sequence[Value], run: Evaluation, work: Callable[[], Value]) -> Value:
    """`work` must depend on nothing but `inputs`."""
    last = _last.get(expression)
    if last and _all_identical(last[0], inputs):
        return last[1]
    errors = len(run.problems)
    result = work()
    if len(run.problems) == errors:
        if len(_last) >= _MOST_ENTRIES:
            _last.clear()
        _last[expression] = inputs, result
    return result


def _all_identical(first: Sequence[Value], second: Sequence[Value]) -> bool:
    return len(first) == len(second) and all(map(_identical, first, second))


def _identical(first: Any, second: Any) -> bool:
    """Small values are often built afresh, as the `[""]` of `concat(a, [""])` is, so those are looked into."""
    kind = type(first)
    if first is second or kind is not type(second):
        return first is second
    if kind is Marked:
        return first.marks == second.marks and _identical(first.value, second.value)
    if kind not in _COLLECTIONS:
        return kind in (str, int, Null) and first == second
    if len(first.items) >= LARGE or (kind not in (Tuple, Object) and first.element is not second.element):
        return False
    if isinstance(first, Keyed):
        return list(first.items) == list(second.items) and all(
            map(_identical, first.items.values(), second.items.values())
        )
    return _all_identical(first.items, second.items)
