"""The state of one evaluation, and the table of what evaluates each kind of expression.

An error doesn't stop evaluation. It is noted, and a stand-in takes the place of the result: independent errors are
then reported together, and a branch that fails but isn't chosen still has a say in the type of a conditional.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Any, TypeVar

from language.diagnostics import Diagnostic, EngineError, Span, error
from language.evaluator.scope import Scope
from language.syntax.nodes import Expression, Literal, Traversal
from language.values.convert import convert
from language.values.marks import unmark
from language.values.model import UNKNOWN, Null, Value
from language.values.types import Type

_Handler = TypeVar("_Handler", bound=Callable[..., Value])

# Hot paths index this themselves, which saves a call for each node.
HANDLERS: dict[type, Callable[[Any, Evaluation], Value]] = {}
_NO_POSITIONS: frozenset[str] = frozenset()
_NO_SYMBOLS: Mapping[str, Value] = MappingProxyType({})


class Evaluation:
    __slots__ = ("positions", "problems", "quiet", "resolved", "scope", "splat_item", "symbols")
    splat_item: Value

    def __init__(self, scope: Scope, symbols: Mapping[str, Value]) -> None:
        self.scope = scope
        self.symbols = symbols
        # The symbols that stand for a position in a list.
        self.positions = _NO_POSITIONS
        self.problems: list[Diagnostic] = []
        # Whether errors are going to be dropped, so that hints are not worth their cost.
        self.quiet = False
        # Once a loop has begun, the scope is asked about each reference only once.
        self.resolved: dict[Traversal, Value] | None = None

    def value(self, expression: Expression) -> Value:
        return HANDLERS[type(expression)](expression, self)

    def attempt(self, expression: Expression, quiet: bool = True) -> tuple[Value, list[Diagnostic]]:
        """An expression's value, and its errors, which are the caller's to report or drop."""
        problems, was_quiet = self.problems, self.quiet
        found: list[Diagnostic] = []
        self.problems, self.quiet = found, quiet or was_quiet
        value = HANDLERS[type(expression)](expression, self)
        self.problems, self.quiet = problems, was_quiet
        return value, found

    def fail(self, summary: str, detail: str, span: Span, stand_in: Value = UNKNOWN) -> Value:
        self.problems.append(Diagnostic(summary, detail, span))
        return stand_in

    def report(self, problem: EngineError, span: Span, stand_in: Value = UNKNOWN) -> Value:
        self.problems += problem.at(span).diagnostics
        return stand_in

    def required(self, value: Value, type_: Type, summary: str, span: Span) -> tuple[Value | None, int]:
        """A value as `type_`, apart from its marks. It is None, and the error is noted, if it is null or unsuitable."""
        bare, marks = unmark(value)
        if isinstance(bare, Null):
            self.fail(summary, f"A {type_.kind} is required here, but this value is null.", span)
            return None, marks
        return self.converted(bare, type_, summary, span), marks

    def converted(self, value: Value, type_: Type, summary: str, span: Span) -> Value | None:
        try:
            return convert(value, type_)
        except EngineError as problem:
            self.fail(summary, f"This value is unsuitable: {problem.diagnostics[0].detail}.", span)
            return None


def evaluates(kind: type[Expression]) -> Callable[[_Handler], _Handler]:
    def register(handler: _Handler) -> _Handler:
        HANDLERS[kind] = handler
        return handler

    return register


def evaluate(expression: Expression, scope: Scope, symbols: Mapping[str, Value] = _NO_SYMBOLS) -> Value:
    """A name is looked for in `symbols` first, and then in the scope."""
    if type(expression) is Literal:
        return expression.value
    run = Evaluation(scope, symbols)
    try:
        value = HANDLERS[type(expression)](expression, run)
    except RecursionError:
        detail = "This expression, or a value that it uses, has too many levels."
        raise error("Nested too deeply", detail, expression.span) from None
    if run.problems:
        # A loop meets the same fault once for each item.
        first: dict[object, Diagnostic] = {}
        for problem in run.problems:
            first.setdefault((problem.summary, problem.span), problem)
        from language.evaluator.used_values import with_values

        raise EngineError(*(with_values(each, expression, scope, symbols, each.span) for each in first.values()))
    return value
