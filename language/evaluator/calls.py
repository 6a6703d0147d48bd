"""Function calls, and the few functions that take expressions instead of values."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from language.diagnostics import Diagnostic, EngineError, Span
from language.evaluator.evaluation import HANDLERS, Evaluation, evaluates
from language.evaluator.memo import any_large, is_pure, remembered
from language.evaluator.scope import ConstantScope
from language.functions import ArgumentError, Function
from language.syntax.nodes import Call, Expression, Literal
from language.values.convert import convert
from language.values.marks import mark, strip, unmark
from language.values.model import MARKS, UNKNOWN, Null, Sequential, Unknown, Value, is_known, traits, type_of
from language.values.types import BOOL, type_name, without_optional


@evaluates(Call)
def _call(call: Call, run: Evaluation) -> Value:
    if call.name in _SPECIAL_FORMS and not isinstance(run.scope, ConstantScope):
        return _SPECIAL_FORMS[call.name](call, run)
    scope = run.scope
    try:
        function = scope.function(call.name, call.span)
    except EngineError as problem:
        return run.report(problem, call.span)
    errors = len(run.problems)
    arguments = [each.value if type(each) is Literal else HANDLERS[type(each)](each, run) for each in call.arguments]
    if len(run.problems) > errors or (call.expand_last and not _expand_last(arguments, call.arguments[-1].span, run)):
        return UNKNOWN
    try:
        if any_large(arguments) and is_pure(call, function):
            return remembered(call, arguments, run, lambda: function.call(arguments, scope.environment))
        return function.call(arguments, scope.environment, scope.function)
    except ArgumentError as problem:
        return _report_argument(problem, function, call, run)
    except EngineError as problem:
        return run.report(problem, call.span)


def _expand_last(arguments: list[Value], span: Span, run: Evaluation) -> bool:
    """Replace the last argument with its items, if they are known."""
    last, marks = unmark(arguments.pop())
    if isinstance(last, Sequential):
        arguments += [mark(item, marks) for item in last.items] if marks else last.items
        return True
    if not isinstance(last, Unknown) or last.type.kind not in ("list", "set", "tuple", "dynamic"):
        found = "null" if isinstance(last, Null) else type_name(type_of(last))
        run.fail("Invalid expanding argument value", f"Only a list, set or tuple can be expanded, not {found}.", span)
    return False


def _report_argument(problem: ArgumentError, function: Function, call: Call, run: Evaluation) -> Value:
    span = call.arguments[min(problem.index, len(call.arguments) - 1)].span if call.arguments else call.span
    name = function.parameter(problem.index).name
    return _invalid_argument(call, name, problem.message, span, run)


def _invalid_argument(call: Call, parameter: str, reason: str, span: Span, run: Evaluation) -> Value:
    detail = f'Invalid value for "{parameter}" in the call to {call.name}: {reason.rstrip(".")}.'
    return run.fail("Invalid function argument", detail, span)


def _try(call: Call, run: Evaluation) -> Value:
    arguments = _written_out(call, run) if call.expand_last else call.arguments
    if not arguments:
        return UNKNOWN if arguments is None else _misused(call, "one or more expressions", run)
    failures: list[Diagnostic] = []
    for argument in arguments:
        value, problems = run.attempt(argument)
        if not problems:
            # What is unknown may yet make this argument fail.
            return value if is_known(value) else UNKNOWN
        failures.append(problems[0])
    reasons = "" if run.quiet else "".join(f"\n- {failure}" for failure in failures)
    return run.fail("Error in function call", f"Every argument of try failed:{reasons}", call.span)


def _can(call: Call, run: Evaluation) -> Value:
    arguments = _written_out(call, run) if call.expand_last else call.arguments
    if arguments is None or len(arguments) != 1:
        return UNKNOWN if arguments is None else _misused(call, "one expression", run)
    value, problems = run.attempt(arguments[0])
    return not problems and (is_known(value) or Unknown(BOOL))


def _written_out(call: Call, run: Evaluation) -> Sequence[Expression] | None:
    """The arguments, with a literal for each item of the last one. None if those aren't known."""
    *others, last = call.arguments
    items = [run.value(last)]
    return [*others, *(Literal(last.span, item) for item in items)] if _expand_last(items, last.span, run) else None


def _convert(call: Call, run: Evaluation) -> Value:
    from language.values.constraints import parse_constraint

    if call.expand_last or len(call.arguments) != 2:
        return _misused(call, "a value and a type", run)
    errors = len(run.problems)
    value = run.value(call.arguments[0])
    try:
        constraint = parse_constraint(call.arguments[1], shorthand=False)
    except EngineError as problem:
        return run.report(problem, call.span)
    if len(run.problems) > errors:
        return UNKNOWN
    bare, marks = strip(value), traits(value) & MARKS
    if isinstance(bare, Unknown):
        return mark(Unknown(without_optional(constraint.type)), marks)
    try:
        # Unlike a variable, this converts the value before it fills in the defaults.
        return mark(constraint.apply(convert(bare, constraint.type)), marks)
    except EngineError as problem:
        reason = "it doesn't suit the type" if marks else problem.diagnostics[0].detail
        return _invalid_argument(call, "value", reason, call.arguments[0].span, run)


def _misused(call: Call, takes: str, run: Evaluation) -> Value:
    return run.fail("Wrong function arguments", f'"{call.name}" takes {takes}.', call.span)


_SPECIAL_FORMS: dict[str, Callable[[Call, Evaluation], Value]] = {
    prefix + name: form
    for name, form in {"try": _try, "can": _can, "convert": _convert}.items()
    for prefix in ("", "core::")
}
