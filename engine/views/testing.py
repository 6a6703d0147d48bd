"""Tests as people see them, and what that shares with the JSON stream."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping, Sequence

from engine.events import Event, Warned
from engine.explain.secrets import Secrets
from engine.testing.results import FileResult, Leftover, Observer, RunResult, Status
from engine.testing.suite import SuiteResult
from engine.views.style import PLAIN, Colour, Style, printable
from engine.views.terminal import Terminal
from language.diagnostics import Diagnostic

PROGRESS = {"starting": "in progress", "teardown": "tearing down"}
INTERRUPTED = "Interrupted. No more runs start, and what was made is destroyed. Interrupt again to skip that."
_COLOURS: dict[Status, Colour] = {"pass": "green", "fail": "red", "error": "red", "skip": "dim", "pending": "dim"}


def verdict(status: Status, style: Style = PLAIN) -> str:
    return style("fail" if status == "error" else status, _COLOURS[status])


def summary_line(result: SuiteResult, style: Style = PLAIN) -> str:
    word = style("Success!", "green") if result.succeeded else style("Failure!", "red")
    if result.only_cleaned_up:
        return f"{word} {'Nothing is' if result.succeeded else 'Objects may still be'} left behind."
    skipped = f", {result.count('skip')} skipped" if result.count("skip") else ""
    return f"{word} {result.count('pass')} passed, {result.count('fail') + result.count('error')} failed{skipped}."


class TestView(Observer):
    def __init__(self, terminal: Terminal, verbose: bool) -> None:
        self.terminal = terminal
        self.verbose = verbose
        self.secrets = Secrets()
        terminal.scrub = self.secrets.scrub_diagnostic

    def listen(self, events: Sequence[Event]) -> None:
        self.warn([each.diagnostic for each in events if isinstance(each, Warned)])

    def warn(self, diagnostics: Sequence[Diagnostic]) -> None:
        self.terminal.report(diagnostics)

    @abstractmethod
    def summary(self, result: SuiteResult) -> None: ...


class TestText(TestView):
    def found(self, runs_by_file: Mapping[str, Sequence[str]]) -> None:
        """Each is named when its turn comes."""

    def file_progress(self, file: str, progress: str) -> None:
        self.terminal.line(f"{printable(file)}... {self.terminal.style(PROGRESS[progress], 'dim')}")

    def run_progress(self, file: str, run: str, progress: str) -> None:
        """A run gets its line once it has a verdict."""

    def run_finished(self, file: str, result: RunResult) -> None:
        style = self.terminal.style
        self.terminal.line(f'  run "{result.name}"... {verdict(result.status, style)}')
        if self.verbose and result.plan:
            from engine.views.plan_text import render_plan

            self.terminal.line(render_plan(result.plan, style, self.secrets))
        elif self.verbose and result.state:
            from engine.views.state_text import render_objects, render_outputs

            text = render_objects(result.state, result.schemas, style, self.secrets) or "The state has no objects.\n"
            outputs = render_outputs(result.state.outputs, self.secrets)
            self.terminal.line(f"\n{text}" + (f"\nOutputs:\n\n{outputs}" if outputs else ""))
        self.terminal.report(result.diagnostics)

    def left_behind(self, file: str, run: str, leftover: Leftover) -> None:
        self.terminal.write_error(printable(f"\n{file}/{run} was not cleaned up. {leftover.advice}\n\n"))

    def file_finished(self, result: FileResult) -> None:
        self.terminal.line(f"{printable(result.name)}... {verdict(result.status, self.terminal.style)}")
        self.terminal.report(result.diagnostics)

    def interrupted(self) -> None:
        self.terminal.write_error(f"\n{INTERRUPTED}\n\n")

    def summary(self, result: SuiteResult) -> None:
        self.terminal.line(f"\n{summary_line(result, self.terminal.style)}")
