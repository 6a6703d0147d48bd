"""The values of variables, outputs and module calls."""

from __future__ import annotations

from engine.config.model import ModuleCall, Output, Variable, marks_of
from engine.graph.model import Node
from engine.walk.frame import Frame
from engine.walk.repetition import assemble
from language.diagnostics import EngineError, Span, error
from language.evaluator import evaluate
from language.values.constraints import Constraint
from language.values.marks import mark, unmark
from language.values.model import EPHEMERAL, SENSITIVE, UNKNOWN, Null, Object, Value, check_depth, traits


def variable_value(variable: Variable, given: Value | None, span: Span) -> Value:
    """`span` is where the value was given."""
    subject = f"variable {variable.name}"
    if given is not None and traits(given) & EPHEMERAL and not variable.ephemeral:
        raise error("Ephemeral value not allowed", f"The {subject} must say ephemeral = true to take this value.", span)
    if given is None or (not variable.nullable and isinstance(unmark(given)[0], Null)):
        if variable.default is None:
            reason = "has no default, and was given no value" if given is None else "can't be null"
            raise error("Required variable not set", f"The {subject} {reason}.", span)
        return mark(variable.default, marks_of(variable))
    return mark(_converted(variable.constraint, given, variable.sensitive, subject, span), marks_of(variable))


def output_value(output: Output, frame: Frame) -> Value:
    value = evaluate(output.expression, frame)
    subject = f"output {output.name}"
    if not frame.address:
        try:
            check_depth(value)
        except EngineError as failure:
            raise failure.at(output.expression.span) from None
    if output.constraint:
        value = _converted(output.constraint, value, output.sensitive, subject, output.expression.span)
    if traits(value) & EPHEMERAL and not output.ephemeral:
        way_out = "must say ephemeral = true to pass it on" if frame.address else "would store it in the state"
        raise error("Ephemeral value not allowed", f"The {subject} {way_out}.", output.expression.span)
    if traits(value) & SENSITIVE and not output.sensitive and not frame.address:
        detail = f"The {subject} would show a sensitive value. If it is meant to hold one, add sensitive = true."
        raise error("Output refers to sensitive values", detail, output.span)
    return mark(value, marks_of(output))


def _converted(constraint: Constraint, value: Value, sensitive: bool, subject: str, span: Span) -> Value:
    try:
        return constraint.apply(value)
    except EngineError as failure:
        # Even the keys on the way to the fault may be secret.
        reason = "." if sensitive or traits(value) & SENSITIVE else f": {failure.reason}"
        raise error(f"Invalid value for {subject}", f"It doesn't fit the declared type{reason}", span) from None


def call_value(call: ModuleCall, outputs: list[Node], frame: Frame) -> Value:
    """A module as its caller sees it, with only these outputs."""
    if call.name not in frame.children:
        return UNKNOWN
    named = [(node.name.removeprefix("output."), node) for node in outputs]
    return assemble(
        call.repetition,
        {
            key: Object({name: child.values.get(node, UNKNOWN) for name, node in named})
            for key, child in frame.children[call.name].items()
        },
    )
