"""A run's `assert` blocks, and the names that they can use."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress

from engine.config.model import Condition, marks_of
from engine.testing.results import RunResult, worst
from engine.testing.trial import EPHEMERAL_OUTPUT
from engine.walk.conditions import evaluate_condition
from engine.walk.frame import Frame
from language.diagnostics import Diagnostic, EngineError, Span, error, suggest
from language.evaluator import Scope, evaluate
from language.functions import Function
from language.syntax.nodes import Traversal
from language.syntax.references import traversals
from language.values.display import display
from language.values.marks import mark
from language.values.model import EPHEMERAL, UNKNOWN, Value
from state.snapshot import StoredOutput

_LONGEST_VALUE = 400
_UNKNOWN_DETAIL = (
    "It uses a value that this run didn't come to. In a plan, what a provider computes is known only after apply: "
    "use command = apply, or mock the value with override_during = plan."
)


def outputs_of(frame: Frame, stored: Mapping[str, StoredOutput]) -> dict[str, Value]:
    """A stored output wins, since evaluating it again may give another timestamp or UUID."""
    module = frame.names.module
    values = {node.name: value for node, value in frame.values.items()}
    outputs = {name: values.get(f"output.{name}", UNKNOWN) for name in module.outputs}
    outputs |= {name: mark(stored[name].value, marks_of(module.outputs[name])) for name in outputs.keys() & stored}
    for name in module.locals:
        if name.startswith(EPHEMERAL_OUTPUT):
            outputs[name.removeprefix(EPHEMERAL_OUTPUT)] = mark(values.get(f"local.{name}", UNKNOWN), EPHEMERAL)
    return outputs


class AssertionScope(Scope):
    """The module's own names and outputs, and behind them the test's."""

    def __init__(self, frame: Frame, outputs: Mapping[str, Value], test: Scope) -> None:
        self.environment = frame.environment
        self._frame = frame
        self._outputs = outputs
        self._test = test

    def resolve(self, traversal: Traversal) -> tuple[Value, int]:
        root, name = traversal.root, str(traversal.steps[0].key) if traversal.steps else ""
        if root == "run" or (root == "var" and name not in self._frame.names.module.variables):
            return self._test.resolve(traversal)
        if root != "output":
            return self._frame.resolve(traversal)
        if name not in self._outputs:
            detail = f'The module has no output "{name}".{suggest(name, self._outputs)}'
            raise error("Reference to undeclared output", detail, traversal.span)
        return self._outputs[name], 1

    def function(self, name: str, span: Span) -> Function:
        return self._frame.function(name, span)


def check_assertion(assertion: Condition, scope: Scope, result: RunResult) -> None:
    try:
        # try() and can() must not hide a misspelt name.
        for traversal in traversals(assertion.condition):
            scope.resolve(traversal)
        status, message = evaluate_condition(assertion, scope, {})
    except EngineError as failure:
        result.diagnostics += failure.diagnostics
        result.status = "error"
        return
    if status != "pass":
        texts = ("Test assertion failed", message) if status == "fail" else ("Unknown condition value", _UNKNOWN_DETAIL)
        values = tuple(dict(_values_in(assertion, scope)).items())
        result.diagnostics.append(Diagnostic(*texts, assertion.condition.span, values=values))
        result.status = worst([result.status, "fail" if status == "fail" else "error"])


def _values_in(assertion: Condition, scope: Scope) -> Iterator[tuple[str, str]]:
    for traversal in traversals(assertion.condition):
        with suppress(EngineError):
            text = " ".join(line.strip() for line in display(evaluate(traversal, scope)).splitlines())
            yield traversal.span.text, text if len(text) <= _LONGEST_VALUE else "too long to show"
