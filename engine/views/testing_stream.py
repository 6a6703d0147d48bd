"""Tests as Terraform's machine-readable UI."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from engine.testing.results import FileResult, Leftover, RunResult
from engine.testing.suite import SuiteResult
from engine.views.plan_json import plan_document
from engine.views.state_json import state_document
from engine.views.stream import StreamView, diagnostic_message, message
from engine.views.terminal import Terminal
from engine.views.testing import INTERRUPTED, PROGRESS, TestView, summary_line, verdict
from language.diagnostics import Diagnostic, plural

_PLAN_PARTS = ("output_changes", "resource_changes", "resource_drift", "relevant_attributes")


class TestStream(TestView):
    def __init__(self, terminal: Terminal, verbose: bool) -> None:
        # It begins the stream, and sends every diagnostic there.
        StreamView(terminal)
        super().__init__(terminal, verbose)

    def found(self, runs_by_file: Mapping[str, Sequence[str]]) -> None:
        runs = sum(map(len, runs_by_file.values()))
        text = f"Found {plural(len(runs_by_file), 'file')} and {plural(runs, 'run block')}"
        self._send("test_abstract", text, dict(runs_by_file))

    def file_progress(self, file: str, progress: str) -> None:
        self._send("test_file", f"{file}... {PROGRESS[progress]}", {"path": file, "progress": progress}, file)

    def run_progress(self, file: str, run: str, progress: str) -> None:
        body = {"path": file, "run": run, "progress": progress, "elapsed": 0}
        self._send("test_run", f'  "{run}"... {PROGRESS[progress]}', body, file, run)

    def run_finished(self, file: str, result: RunResult) -> None:
        run = result.name
        body: dict[str, Any] = {"path": file, "run": run, "progress": "complete", "status": result.status}
        self._send("test_run", f'  "{run}"... {verdict(result.status)}', body, file, run)
        self._diagnostics(result.diagnostics, file, run)
        if self.verbose and result.plan:
            plan = plan_document(result.plan)
            body = {"plan_format_version": plan["format_version"]} | {n: plan[n] for n in _PLAN_PARTS if n in plan}
            self._send("test_plan", "The run's plan", body, file, run)
        elif self.verbose and result.state:
            state = state_document(result.state, result.schemas)
            body = {"state_format_version": state["format_version"], **state.get("values", {})}
            self._send("test_state", "The run's state", body, file, run)

    def left_behind(self, file: str, run: str, leftover: Leftover) -> None:
        body = {"failed_resources": [{"instance": str(each)} for each in leftover.addresses], "state": leftover.path}
        self._send("test_cleanup", f"{file}/{run} was not cleaned up. {leftover.advice}", body, file, run, "error")

    def file_finished(self, result: FileResult) -> None:
        body = {"path": result.name, "progress": "complete", "status": result.status}
        self._diagnostics(result.diagnostics, result.name)
        self._send("test_file", f"{result.name}... {verdict(result.status)}", body, result.name)

    def interrupted(self) -> None:
        self.terminal.write(message("log", INTERRUPTED))

    def summary(self, result: SuiteResult) -> None:
        counts = {"passed": "pass", "failed": "fail", "errored": "error", "skipped": "skip"}
        statuses = [run.status for file in result.files for run in file.runs]
        body = {"status": result.status} | {name: sum(each == it for each in statuses) for name, it in counts.items()}
        self._send("test_summary", summary_line(result), body)

    def _diagnostics(self, diagnostics: Sequence[Diagnostic], file: str, run: str = "") -> None:
        for each in diagnostics:
            self.terminal.write(diagnostic_message(self.terminal.scrub(each), _place(file, run)))

    def _send(self, type_: str, text: str, body: object, file: str = "", run: str = "", level: str = "info") -> None:
        self.terminal.write(message(type_, text, level, **_place(file, run), **{type_: body}))


def _place(file: str, run: str) -> dict[str, str]:
    return {name: value for name, value in (("@testfile", file), ("@testrun", run)) if value}
