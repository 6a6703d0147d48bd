"""Destroying what a test file made."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec import Struct, field

from engine.testing.interrupts import Interrupts
from engine.testing.mock_provider import is_mocked
from engine.testing.results import FileResult, Observer
from engine.testing.states import TestState
from engine.testing.trial import Trial
from language.diagnostics import Diagnostic, EngineError


class Slot(Struct, eq=False):
    """One state, with the runs that have applied to it, and the runs whose outputs those used."""

    state: TestState
    trials: dict[str, Trial] = field(default_factory=dict)
    used: set[str] = field(default_factory=set)


def tear_down(slots: Sequence[Slot], result: FileResult, observer: Observer, interrupts: Interrupts) -> None:
    """`slots` are in the order of their last applies. The last goes first, but never before one that used it."""
    waiting = [each for each in reversed(slots) if each.trials]
    while waiting:
        free = (a for a in waiting if all(a is b or b.used.isdisjoint(a.trials) for b in waiting))
        slot = next(free, waiting[0])
        waiting.remove(slot)
        run = next(reversed(slot.trials))
        observer.run_progress(result.name, run, "teardown")
        try:
            _destroy(_able_trial(slot), interrupts)
        except EngineError as failure:
            result.diagnostics += failure.diagnostics
        release(slot.state, run, result, observer)


def release(state: TestState, run: str, result: FileResult, observer: Observer) -> None:
    """Whatever goes wrong here, the file's other states still get their turn."""
    try:
        if leftover := state.release():
            observer.left_behind(result.name, run, leftover)
            result.diagnostics.append(Diagnostic("Objects were left behind", f"Their state is {leftover.path}."))
    except EngineError as failure:
        result.diagnostics += failure.diagnostics


def _able_trial(slot: Slot) -> Trial:
    """The last one, unless it mocks a provider that really made something."""
    state = slot.state.store.read()
    managed = [each for address, each in state.objects.items() if address.resource.mode == "managed"]
    managed += [each.planned for each in state.pending.values()]
    real = {each.provider for each in managed if not is_mocked(each)}
    trials = list(slot.trials.values())
    return ([each for each in trials if not any(map(each.substitutes.is_mock, real))] or trials)[-1]


def _destroy(trial: Trial, interrupts: Interrupts) -> None:
    """A first interrupt stops the walk, but not the clean-up, which starts again."""
    trial.listener = None
    while interrupts.count < 2:
        before = interrupts.count
        try:
            trial.destroy()
            return
        except EngineError:
            interrupts.collect(trial)
            if interrupts.count == before:
                raise
        finally:
            interrupts.collect(trial)
