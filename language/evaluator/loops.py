"""`for` expressions."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from language.evaluator.evaluation import HANDLERS, Evaluation, evaluates
from language.evaluator.memo import any_large, is_pure, remembered
from language.functions import lookup
from language.syntax.nodes import Call, Expression, For
from language.syntax.references import calls, traversals
from language.values.marks import mark, unmark
from language.values.model import (
    UNKNOWN,
    Keyed,
    List,
    Null,
    Object,
    Sequential,
    Tuple,
    Unknown,
    Value,
    loop_entries,
    type_of,
)
from language.values.strings import go_quoted
from language.values.types import BOOL, DYNAMIC, PRIMITIVES, STRING, Type

_HIDDEN = "The details are hidden, as the loop is over a sensitive value."


@evaluates(For)
def _for(expression: For, run: Evaluation) -> Value:
    collection, marks = unmark(run.value(expression.collection))
    if not isinstance(collection, (Keyed, Sequential)):
        span, type_ = expression.collection.span, type_of(collection)
        if isinstance(collection, Null):
            return run.fail("Iteration over null value", "A for expression can't loop over null.", span)
        if type_.kind in PRIMITIVES:
            detail = f"A for expression needs a collection, and this is a {type_.kind}."
            return run.fail("Iteration over non-iterable value", detail, span)
        if type_ is DYNAMIC:
            return UNKNOWN
    if any_large([collection]) and (inputs := _inputs(expression, run)) is not None:
        return remembered(expression, inputs, run, lambda: _loop(expression, collection, marks, run))
    return _loop(expression, collection, marks, run)


def counts_up(expression: Expression) -> bool:
    """Whether it is `range(n)`, whose items are held as positions are."""
    return type(expression) is Call and expression.name == "range" and len(expression.arguments) == 1


def _inputs(expression: For, run: Evaluation) -> list[Value] | None:
    """All that a loop's result depends on. None if it calls a function that may answer otherwise next time."""
    if not all(is_pure(call, lookup(call.name)) for call in calls(expression)):
        return None
    attempts = [run.attempt(traversal) for traversal in traversals(expression)]
    return None if any(problems for _, problems in attempts) else [value for value, _ in attempts]


def _loop(expression: For, collection: Value, marks: int, run: Evaluation) -> Value:
    outer = run.symbols, run.positions
    run.symbols = symbols = dict(run.symbols)
    run.positions -= {expression.key_name, expression.value_name}
    if expression.key_name and isinstance(collection, (List, Tuple)):
        run.positions |= {expression.key_name}
    if counts_up(expression.collection):
        run.positions |= {expression.value_name}
    if run.resolved is None:
        run.resolved = {}
    errors = len(run.problems)
    result = _Loop(expression, run, symbols).over(collection)
    run.symbols, run.positions = outer
    if marks:
        # Inside the loop the items carry no marks, so a message may have quoted one.
        run.problems[errors:] = [replace(problem, detail=_HIDDEN) for problem in run.problems[errors:]]
    return mark(result, marks)


class _Loop:
    __slots__ = ("expression", "known", "marks", "run", "symbols")

    def __init__(self, expression: For, run: Evaluation, symbols: dict[str, Value]) -> None:
        self.expression = expression
        self.run = run
        self.symbols = symbols
        self.known = True
        self.marks = 0

    def over(self, collection: Value) -> Value:
        condition = self.expression.condition
        marks = self._try_condition(condition) if condition else 0
        if marks is None or isinstance(collection, Unknown):
            return mark(UNKNOWN, marks or 0)
        key = self.expression.key
        result = self._object(loop_entries(collection), key) if key else self._tuple(loop_entries(collection))
        return mark(result if self.known else UNKNOWN, self.marks)

    def _try_condition(self, condition: Expression) -> int | None:
        """The marks that a condition has whatever the item. None if it is always wrong, even with no items."""
        run = self.run
        self.symbols[self.expression.key_name or ""] = self.symbols[self.expression.value_name] = UNKNOWN
        errors = len(run.problems)
        marks = run.required(run.value(condition), BOOL, "Invalid 'for' condition", condition.span)[1]
        return marks if len(run.problems) == errors else None

    def _tuple(self, entries: Iterable[tuple[Value, Value]]) -> Value:
        run, symbols, loop = self.run, self.symbols, self.expression
        key_name, value_name, condition, body = loop.key_name or "", loop.value_name, loop.condition, loop.value
        evaluate_body = HANDLERS[type(body)]
        items = []
        for symbols[key_name], symbols[value_name] in entries:
            if condition is None or self._includes(condition):
                items.append(evaluate_body(body, run))
        return Tuple(items)

    def _object(self, entries: Iterable[tuple[Value, Value]], key: Expression) -> Value:
        run, symbols, loop = self.run, self.symbols, self.expression
        key_name, value_name, condition, body = loop.key_name or "", loop.value_name, loop.condition, loop.value
        evaluate_key, evaluate_body = HANDLERS[type(key)], HANDLERS[type(body)]
        items: dict[str, Any] = {}
        for symbols[key_name], symbols[value_name] in entries:
            if condition is not None and not self._includes(condition):
                continue
            written = evaluate_key(key, run)
            name = written if type(written) is str else self._settled(written, STRING, "Invalid object key", key)
            if type(name) is not str:
                continue
            value = evaluate_body(body, run)
            if loop.grouped:
                items.setdefault(name, []).append(value)
            elif name not in items:
                items[name] = value
            else:
                shown = "the same key" if self.marks else f"the key {go_quoted(name)}"
                detail = f"Two items produce {shown}. To group their values, write ... after the value."
                run.fail("Duplicate object key", detail, key.span)
        return Object({name: Tuple(group) for name, group in items.items()} if loop.grouped else items)

    def _includes(self, condition: Expression) -> bool:
        answer = HANDLERS[type(condition)](condition, self.run)
        if type(answer) is bool:
            return answer
        return self._settled(answer, BOOL, "Invalid 'for' condition", condition) is True

    def _settled(self, value: Value, type_: Type, summary: str, written: Expression) -> Value | None:
        """A key or condition decides the shape of the result, which so takes its marks, or is unknown with it."""
        bare, marks = unmark(value)
        self.marks |= marks
        errors = len(self.run.problems)
        # Of unknown values, HCL checks the type of only one: the condition of a loop that builds an object.
        unchecked = isinstance(bare, Unknown) and (type_ is STRING or self.expression.key is None)
        converted = bare if unchecked else self.run.required(bare, type_, summary, written.span)[0]
        if not self.known:
            # With the result already in doubt, a further fault is left for when all is known.
            del self.run.problems[errors:]
        self.known &= isinstance(converted, (str, bool))
        return converted
