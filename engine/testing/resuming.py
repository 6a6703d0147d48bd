"""Destroying what earlier commands left behind, as the runs that made it would have."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence

from engine.testing.file_runner import FileRunner
from engine.testing.interrupts import Interrupts
from engine.testing.model import TestFile
from engine.testing.origin import Origin
from engine.testing.results import FileResult, Observer
from engine.testing.states import States, TestState
from engine.testing.teardown import Slot, release, tear_down
from language.diagnostics import Diagnostic, EngineError, error


def clean_up(
    states: States,
    files: Mapping[str, TestFile],
    only: Sequence[str],
    runner_for: Callable[[TestFile], FileRunner],
    observer: Observer,
    interrupts: Interrupts,
) -> Iterator[FileResult]:
    """With `only`, other files' states stay."""
    by_file: dict[str, list[tuple[Origin, TestState]]] = {}
    for state in states.abandoned():
        try:
            origin, is_empty = state.recorded(), not state.tracks_something()
        except EngineError as failure:
            result = FileResult(state.path, diagnostics=list(failure.diagnostics))
            result.diagnostics.append(Diagnostic("Nothing was destroyed", f"Mend the file. {state.last_resort}"))
            release(state, "", result, observer)
            observer.file_finished(result)
            yield result
            continue
        if (not only or origin.file in files) and not is_empty:
            by_file.setdefault(origin.file, []).append((origin, state))
        else:
            state.release()
    for name, found in sorted(by_file.items()):
        observer.file_progress(name, "teardown")
        result, slots = FileResult(name), []
        for origin, state in sorted(found, key=lambda each: each[0].applied):
            try:
                slots.append(_slot(origin, state, files.get(name), runner_for))
            except EngineError as failure:
                # In the order in which they should be destroyed.
                result.diagnostics[:0] = failure.diagnostics
        if result.diagnostics:
            # One state may need another, so none goes unless all can be tried.
            for origin, state in found:
                release(state, origin.runs[-1], result, observer)
        else:
            tear_down(slots, result, observer, interrupts)
        observer.file_finished(result)
        yield result


def _slot(
    origin: Origin, state: TestState, file: TestFile | None, runner_for: Callable[[TestFile], FileRunner]
) -> Slot:
    runs = [file.runs[name] for name in origin.runs if name in file.runs] if file else []
    if not file or not runs:
        detail = f'{origin.file} no longer has the run "{origin.runs[-1]}". Put it back. {state.last_resort}'
        raise error("The run that made these objects is gone", detail)
    runner = runner_for(file)
    runner.scope.outputs = origin.run_outputs()
    return Slot(state, {run.name: runner.trial(run, state, None) for run in runs}, origin.used)
