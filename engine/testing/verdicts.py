"""Carrying out one run, and judging it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import cast

from engine.events import Event, Warned
from engine.explain.secrets import Secrets
from engine.planning.planner import Planner
from engine.testing.assertions import AssertionScope, check_assertion, outputs_of
from engine.testing.model import RunBlock
from engine.testing.results import RunResult
from engine.testing.trial import Trial
from engine.walk.connected import ConnectedWalk
from engine.walk.frame import Frame
from engine.walk.from_state import StateWalk
from engine.walk.scheduler import Task
from language.diagnostics import Diagnostic, EngineError, warning
from language.values.model import Object

_ONLY_PLANNED = "The failure was expected, but it came while planning, so nothing was applied. Use command = plan."


class Judge:
    def __init__(self, run: RunBlock, result: RunResult, secrets: Secrets) -> None:
        self._run = run
        self._result = result
        self._secrets = secrets

    def listen(self, events: Sequence[Event]) -> None:
        """A failed check block is judged from its result, not from its warning."""
        warnings = (each.diagnostic for each in events if isinstance(each, Warned))
        self._result.diagnostics += [each for each in warnings if not each.is_condition]

    def carry_out(self, trial: Trial, before_apply: Callable[[], None]) -> Object:
        """The module's outputs. An error that the run didn't expect is raised."""
        run, result = self._run, self._result
        try:
            self._apply(trial, before_apply) if run.applies else self._plan(trial)
            failures = []
        except EngineError as failure:
            if not any(each.is_condition for each in failure.diagnostics):
                raise
            failures = list(failure.diagnostics)
        walk = trial.substitutes.walks[-1]
        if run.applies and failures and isinstance(walk, Planner):
            expected = any(map(self._expectations, failures))
            raise EngineError(
                *[warning("Expected failure while planning", _ONLY_PLANNED, run.span)] * expected, *failures
            )
        failures += _failed_checks(walk)
        # The walk has each instance's failure, where the error has only the first of a kind.
        met = {name for each in (*failures, *walk.scheduler.errors) for name in self._expectations(each)}
        missing = [
            Diagnostic("Missing expected failure", f"{name} was expected to fail, but it didn't.", span)
            for name, span in run.expected_failures.items()
            if name not in met
        ]
        unexpected = [each for each in failures if not self._expectations(each)]
        if unexpected or (missing and not run.applies):
            raise EngineError(*unexpected, *missing)
        result.diagnostics += missing
        result.status = "fail" if missing else "pass"

        frame = trial.applied_frame(cast(StateWalk, walk)) if run.applies else _planned_frame(walk)
        if run.applies:
            result.state = trial.state()
        outputs = outputs_of(frame, result.state.outputs if result.state else {})
        scope = AssertionScope(frame, outputs, trial.substitutes.scope)
        for value in frame.values.values():
            self._secrets.learn(value)
        for assertion in run.assertions:
            check_assertion(assertion, scope, result)
        return Object(outputs)

    def _plan(self, trial: Trial) -> None:
        plan = self._result.plan = trial.planned(self._run.options)
        self._secrets.learn_plan(plan)
        self._result.diagnostics += [
            warning("Part of the plan is deferred", f"{each.address} is not planned, as {each.explanation}.", each.span)
            for each in plan.deferred
            if each.reason != "deferred_prereq"
        ]

    def _apply(self, trial: Trial, before_apply: Callable[[], None]) -> None:
        trial.substitutes.begin(trial.state(), destroying=False)
        for plan in trial.rounds(self._run.options):
            self._secrets.learn_plan(plan)
            self._result.schemas = plan.schemas
            before_apply()
            trial.apply(plan)

    def _expectations(self, failure: Diagnostic) -> list[str]:
        """The entries of `expect_failures` that a diagnostic meets."""
        address = failure.address if failure.is_condition and failure.address else ""
        return [name for name in self._run.expected_failures if name == address or address.startswith(f"{name}[")]


def _failed_checks(walk: ConnectedWalk) -> Iterator[Diagnostic]:
    """In a test, a check block must pass. One that the plan can't decide fails too."""
    for node in walk.graph.nodes:
        for result in walk.checks.results([node], lambda _: False) if node.kind == "check" else ():
            for address, (status, messages) in (result.instances or {}).items():
                if status == "unknown":
                    summary, detail = "Check block assertion known after apply", "This run can't decide it."
                else:
                    summary, detail = "Check block assertion failed", "\n".join(messages)
                if status != "pass":
                    yield Diagnostic(summary, detail, node.span, address=address, is_condition=True)


def _planned_frame(walk: ConnectedWalk) -> Frame:
    """An object that failed its postcondition was planned all the same."""
    root = walk.frames[()]
    changes = walk.changes if isinstance(walk, Planner) else {}
    unfinished = {node for node in walk.graph.resources.values() if node in root.instances and node not in root.values}
    for address, change in changes.items() if unfinished else ():
        node = walk.graph.resources.get(address.config)
        if node in unfinished and address.key in root.instances[node]:
            root.instances[node][address.key] = change.after
    for node in unfinished:
        walk.assemble(root, node)
    # A plan gathers only those outputs of a call that the module uses.
    for result in walk.graph.named[()].values():
        if result.kind == "result" and result not in root.values:
            walk.visit_result(root, result, Task())
    return root
