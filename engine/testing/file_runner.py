"""Running one test file, and destroying what it made."""

from __future__ import annotations

import time
from collections.abc import Mapping
from functools import partial

from msgspec import Struct, field

from engine.config.model import Configuration
from engine.project import Project
from engine.testing.mock_provider import is_mocked
from engine.testing.model import RunBlock, TestFile
from engine.testing.results import FileResult, Observer, RunResult
from engine.testing.states import States, TestState
from engine.testing.substitutes import Substitutes, unmatched_overrides
from engine.testing.trial import Trial
from engine.testing.variables import FileScope, RunScope
from engine.testing.verdicts import Judge
from language.diagnostics import Diagnostic, EngineError, error, suggest, warning
from language.values.model import Object


class Interrupts:
    """After one, no more runs start. After two, nothing is cleaned up either."""

    def __init__(self, observer: Observer) -> None:
        self.count = 0
        self._observer = observer
        self._announced = False

    def note(self) -> None:
        """Runs in a signal handler."""
        self.count += 1

    def collect(self, trial: Trial | None = None) -> None:
        """A walk takes the signals for itself while it runs."""
        while trial and trial.substitutes.walks:
            self.count += trial.substitutes.walks.pop().scheduler.interrupts
        if self.count and not self._announced:
            self._announced = True
            self._observer.interrupted()


class _Slot(Struct, eq=False):
    """One state, with the runs that have applied to it, and the runs whose outputs those used."""

    state: TestState
    trials: dict[str, Trial] = field(default_factory=dict)
    used: set[str] = field(default_factory=set)


class FileRunner(Struct):
    project: Project
    file: TestFile
    scope: FileScope
    configurations: Mapping[RunBlock, Configuration]
    states: States
    observer: Observer
    interrupts: Interrupts
    # By state key, with the one that was applied to last at the end.
    _slots: dict[str, _Slot] = field(default_factory=dict)

    def run(self) -> FileResult:
        file, observer = self.file, self.observer
        result = FileResult(file.name, diagnostics=list(unmatched_overrides(file, self.configurations)))
        observer.file_progress(file.name, "starting")
        try:
            for run in file.runs.values():
                skipped = self.interrupts.count or result.status == "error"
                result.runs.append(RunResult(run.name) if skipped else self._run(run))
                observer.run_finished(file.name, result.runs[-1])
                result.runs[-1].plan = result.runs[-1].state = None
            if all(each.status in ("pass", "fail") for each in result.runs):
                self._check_unused_variables(result)
            observer.file_progress(file.name, "teardown")
        finally:
            self._clean_up(result)
        observer.file_finished(result)
        return result

    def _run(self, run: RunBlock) -> RunResult:
        self.observer.run_progress(self.file.name, run.name, "starting")
        result, started = RunResult(run.name, started=time.time()), time.monotonic()
        judge, trial = Judge(run, result, self.observer.secrets), None
        configuration = self.configurations[run]
        if run.state_key not in self._slots:
            self._slots[run.state_key] = _Slot(self.states.new(self.file.name, run.name))
        try:
            self.scope.used = set()
            own = self.scope.own_values(run)
            values = self.scope.values_for(configuration.root, run, own)
            self.observer.secrets.learn(Object(own | values))
            self.observer.secrets.learn_variables(configuration, values)
            result.diagnostics += _undeclared(run, configuration)
            scope = RunScope(self.scope, own)
            substitutes = Substitutes(self.file, run, configuration, scope)
            trial = Trial(self.project, substitutes, values, self._slots[run.state_key].state.store, judge.listen)
            self.scope.outputs[run.name] = judge.carry_out(trial, scope, partial(self._before_apply, run, trial))
        except EngineError as failure:
            result.diagnostics += failure.diagnostics
            result.status = "error"
        self.interrupts.collect(trial)
        if self.interrupts.count and result.status == "error":
            result.status = "skip"
            result.diagnostics = [each for each in result.diagnostics if each.summary != "Interrupted"]
        result.seconds = time.monotonic() - started
        return result

    def _before_apply(self, run: RunBlock, trial: Trial) -> None:
        if self.interrupts.count:
            raise error("Interrupted")
        slot = self._slots[run.state_key] = self._slots.pop(run.state_key)
        slot.state.hold()
        slot.trials[run.name] = trial
        slot.used |= self.scope.used

    def _check_unused_variables(self, result: FileResult) -> None:
        spans = {name: each.span for name, each in (self.file.declared | self.file.variables).items()}
        try:
            for name, span in spans.items():
                self.scope.variable(name, span)
        except EngineError as failure:
            result.diagnostics += failure.diagnostics

    def _clean_up(self, result: FileResult) -> None:
        """The state that was applied to last goes first, but never before one that used its outputs."""
        slots = [each for each in reversed(self._slots.values()) if each.trials]
        while slots:
            free = (a for a in slots if all(a is b or b.used.isdisjoint(a.trials) for b in slots))
            slot = next(free, slots[0])
            slots.remove(slot)
            name = next(reversed(slot.trials))
            try:
                self._destroy(slot, name)
            except EngineError as failure:
                result.diagnostics += failure.diagnostics
            if leftover := slot.state.release():
                self.observer.left_behind(self.file.name, name, leftover)
                result.diagnostics.append(Diagnostic("Objects were left behind", f"Their state is {leftover.path}."))

    def _destroy(self, slot: _Slot, name: str) -> None:
        state = slot.state.store.read()
        managed = (each for address, each in state.objects.items() if address.resource.mode == "managed")
        real = {each.provider for each in managed if not is_mocked(each)}
        # A later run may have mocked the provider that really made something.
        able = [each for each in slot.trials.values() if not any(map(each.substitutes.is_mock, real))]
        trial = (able or [slot.trials[name]])[-1]
        trial.listener = None
        self.observer.run_progress(self.file.name, name, "teardown")
        while self.interrupts.count < 2:
            before = self.interrupts.count
            try:
                trial.destroy()
                return
            except EngineError:
                self.interrupts.collect(trial)
                if self.interrupts.count == before:
                    raise


def _undeclared(run: RunBlock, configuration: Configuration) -> list[Diagnostic]:
    declared = configuration.root.variables
    return [
        warning("Value for an undeclared variable", f'The module has no "{name}".{suggest(name, declared)}', each.span)
        for name, each in run.variables.items()
        if name not in declared and f"var.{name}" not in run.text
    ]
