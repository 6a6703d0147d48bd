"""Running one test file, and destroying what it made."""

from __future__ import annotations

import time
from collections.abc import Mapping
from functools import partial

from msgspec import Struct, field

from engine.config.model import Configuration
from engine.events import Listener
from engine.project import Project
from engine.testing.faults import faults_in
from engine.testing.interrupts import Interrupts
from engine.testing.model import RunBlock, TestFile
from engine.testing.origin import Origin, packed
from engine.testing.results import FileResult, Observer, RunResult
from engine.testing.states import States, TestState
from engine.testing.substitutes import Substitutes, unmatched_overrides
from engine.testing.teardown import Slot, tear_down
from engine.testing.trial import Trial
from engine.testing.variables import FileScope, RunScope
from engine.testing.verdicts import Judge
from language.diagnostics import Diagnostic, EngineError, error, suggest, warning
from language.values.model import Object


class FileRunner(Struct):
    project: Project
    file: TestFile
    scope: FileScope
    main: Configuration
    configurations: Mapping[RunBlock, Configuration]
    states: States
    observer: Observer
    interrupts: Interrupts
    # By state key, with the one that was applied to last at the end.
    _slots: dict[str, Slot] = field(default_factory=dict)

    def run(self) -> FileResult:
        file, observer = self.file, self.observer
        faults = faults_in(file, [self.main, *self.configurations.values()], self.project.catalog)
        result = FileResult(file.name, diagnostics=[*faults, *unmatched_overrides(file, self.configurations)])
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
            tear_down(list(self._slots.values()), result, observer, self.interrupts)
        observer.file_finished(result)
        return result

    def trial(self, run: RunBlock, state: TestState, listener: Listener | None) -> Trial:
        configuration, own = self.configurations[run], self.scope.own_values(run)
        values = self.scope.values_for(configuration.root, run, own)
        self.observer.secrets.learn(Object(own | values))
        self.observer.secrets.learn_variables(configuration, values)
        substitutes = Substitutes(self.file, run, configuration, RunScope(self.scope, own))
        return Trial(self.project, substitutes, values, state.store, listener)

    def _run(self, run: RunBlock) -> RunResult:
        self.observer.run_progress(self.file.name, run.name, "starting")
        result, started = RunResult(run.name, started=time.time()), time.monotonic()
        judge, trial = Judge(run, result, self.observer.secrets), None
        if run.state_key not in self._slots:
            self._slots[run.state_key] = Slot(self.states.new(self.file.name, run.name))
        try:
            self.scope.used = set()
            trial = self.trial(run, self._slots[run.state_key].state, judge.listen)
            result.diagnostics += _undeclared(run, self.configurations[run])
            self.scope.outputs[run.name] = judge.carry_out(trial, partial(self._before_apply, run, trial))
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
        slot.used |= self.scope.used
        runs = list(slot.trials | {run.name: trial})
        slot.state.record(Origin(self.file.name, runs, slot.used, time.time(), packed(self.scope.outputs)))
        slot.trials[run.name] = trial

    def _check_unused_variables(self, result: FileResult) -> None:
        spans = {name: each.span for name, each in (self.file.declared | self.file.variables).items()}
        try:
            for name, span in spans.items():
                self.scope.variable(name, span)
        except EngineError as failure:
            result.diagnostics += failure.diagnostics


def _undeclared(run: RunBlock, configuration: Configuration) -> list[Diagnostic]:
    declared = configuration.root.variables
    return [
        warning("Value for an undeclared variable", f'The module has no "{name}".{suggest(name, declared)}', each.span)
        for name, each in run.variables.items()
        if name not in declared and f"var.{name}" not in run.text
    ]
